import io
import json
import re
import shutil
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from tests.support import load_agent, run, say, train_bot, write_files

CITIES = ["Oslo", "Lima", "Graz", "Porto", "Turku", "Leeds"]
WEATHER = "".join(f"    - weather in [{city}](city)\n" for city in CITIES)
HOTEL = "".join(f"    - {verb} a hotel there\n" for verb in ("find", "book", "get", "want"))
BOT = {
    "config.yml": """
        assistant_id: explained
        language: en
        pipeline:
          - name: WhitespaceTokenizer
          - {name: rasa_openslot.OpenSlotExtractor, pretrained: null, epochs: 40}
          - {name: rasa_openslot.KeyResolver, knowledge_bases: [data/cities.csv]}
        policies:
          - {name: rasa_openslot.CarryoverPolicy, slots: {weather_city: , hotel_city: }}
          - name: RulePolicy
        """,
    "domain.yml": """
        intents: [weather, hotel]
        entities: [city]
        actions: [action_book]
        slots:
          weather_city:
            type: text
            influence_conversation: false
            mappings: [{type: from_entity, entity: city, intent: weather}]
          hotel_city:
            type: text
            influence_conversation: false
            mappings: [{type: from_entity, entity: city, intent: hotel}]
        responses:
          utter_weather: [{text: "Sunny in {weather_city}."}]
          utter_hotel: [{text: "A hotel in {hotel_city}."}]
        """,
    "data/rules.yml": """
        rules:
          - {rule: w, steps: [{intent: weather}, {action: utter_weather}]}
          - {rule: h, steps: [{intent: hotel}, {action: action_book}, {action: utter_hotel}]}
        """,
    "data/nlu.yml": f"nlu:\n- intent: weather\n  examples: |\n{WEATHER}"
    f"- intent: hotel\n  examples: |\n{HOTEL}",
    "data/cities.csv": "name,id,country\nPorto,007,Portugal\nOslo,008,Norway\n",
    "stories.yml": """
        stories:
          - story: a wrong carry
            steps:
              - {intent: weather, user: "weather in [Porto](city)"}
              - action: utter_weather
              - {intent: hotel, user: find a hotel there}
              - slot_was_set: [{hotel_city: Leeds}]
              - action: action_book
          - story: a wrong label
            steps:
              - {intent: hotel, user: "weather in [Porto](city)"}
              - action: action_book
        """,
}
MESSAGES = ["weather in Porto", "find a hotel there", "book a hotel there"]
CARRY = r'carry +hotel_city gets "Porto" from weather_city \(\d\.\d\d\) *\n +because +\w'
KEEP = r'keep +hotel_city stays "Porto"'
MARKUP = "<script>alert(1)</script> [bold]\x1b[2J"


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = write_files(tmp_path_factory.mktemp("bot"), BOT)
    agent = load_agent(train_bot(folder))
    for message in MESSAGES:
        say(agent, message, "ann")
    tracker = run(agent.tracker_store.retrieve("ann"))
    saved = {"sender_id": "ann", "events": [event.as_dict() for event in tracker.events]}
    return write_files(folder, {"tracker.json": json.dumps(saved)})


@pytest.fixture
def bot(trained, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(trained, tmp_path / "bot"))


@pytest.fixture
def empty(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_typed_messages_in_the_terminal_and_in_a_browser(bot, openslot, in_browser, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("\n\n".join([*MESSAGES, MARKUP, "/stop", "x"])))
    result = openslot("explain")
    assert (result.status, result.err) == (0, "")
    for line in (
        r'entity +city = "Porto"',
        r"keys +city \d",
        r'knowledge +city "Porto", id 007, score 1.00 *\n +country: Portugal',
        CARRY,
        KEEP,
        r"bot +A hotel in Porto",
        "not run: action_book",
        re.escape("[bold]\N{REPLACEMENT CHARACTER}[2J"),
    ):
        assert re.search(line, result.out), line

    turns = in_browser(
        Path("openslot-explain.html"),
        """return shown(".timeline > li").map((turn) => Object.fromEntries(
          [".said", "mark", ".score span", ".rulings .badge", ".reply"].map((part) =>
            [part, [...turn.querySelectorAll(part)].map((each) => each.innerText)])));""",
    )
    assert len(turns) == 4
    assert (turns[0]["mark"], turns[0][".score span"][0]) == (["Portocity"], "city")
    assert [turn[".rulings .badge"] for turn in turns[:3]] == [[], ["carry"], ["keep"]]
    assert turns[1][".reply"] == ["A hotel in Porto."]
    assert "script" in turns[3][".said"][0]


class Actions(BaseHTTPRequestHandler):
    def do_POST(self):
        call = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        text = f"Booked in {call['tracker']['slots']['hotel_city']}."
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"events": [], "responses": [{"text": text}]}).encode())


def test_actions_run_on_request_and_a_restart_loses_no_turn(bot, openslot):
    with HTTPServer(("127.0.0.1", 0), Actions) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        endpoints = f"action_endpoint: {{url: 'http://127.0.0.1:{server.server_port}'}}"
        Path("own.yml").write_text(endpoints)
        out = openslot(
            "explain", *MESSAGES[:2], "/restart", "/weather", "--endpoints", "own.yml"
        ).out
        server.shutdown()
    assert "Booked in Porto." in out and "not run" not in out
    assert re.search(r"3 +/restart.*conversation restarted.*4 +/weather", out, re.DOTALL)


def test_stories_show_failed_assertions_and_wrong_labels(bot, openslot):
    result = openslot("explain", "--story", "stories.yml", "--name", "WRONG")
    assert result.err == "" and "fills" not in result.out
    first, second = result.out.split("a wrong label")
    assert re.search(CARRY, first) and "country: Portugal" in first
    assert re.findall("mismatch +(.*?) *\n", first) == [
        "slot 'hotel_city': expected 'Leeds', but it is 'Porto'"
    ]
    assert re.search('mismatch +The story has hotel, city = "Porto"', second)


def test_a_tracker_needs_the_model_only_for_keeps(bot, openslot):
    out = openslot("explain", "--tracker", "tracker.json").out
    assert re.search(CARRY, out) and re.search(KEEP, out) and "Not applied" not in out
    shutil.rmtree("models")
    out = openslot("explain", "--tracker", "tracker.json").out
    assert re.search(CARRY, out) and not re.search(KEEP, out)


def test_a_tracker_shows_a_drop_once_and_no_secret(empty, openslot):
    note = {"outcome": "drop", "confidence": 0.8, "reason": "The topic changed.", "by": "model"}
    drop = {"event": "slot", "name": "colour", "value": None, "metadata": {"openslot": note}}
    events = [
        {"event": "slot", "name": "colour", "value": "red"},
        {"event": "user", "text": "hats", "parse_data": {"intent": {"name": "browse"}}},
        {"event": "slot", "name": "token", "value": "s3cret"},
        drop,
        {"event": "user", "text": "hello", "parse_data": {}},
        {"event": "session_started"},
        drop,
    ]
    # As PowerShell's `>` saves it.
    (empty / "events.json").write_text(json.dumps(events), encoding="utf-16")
    out = openslot("explain", "--tracker", "events.json").out
    assert re.findall("drop +(.*?) *\n", out) == ['colour loses "red" (0.80)']
    assert "A new session started" in out
    assert "s3cret" not in out + (empty / "openslot-explain.html").read_text()


def test_unknown_and_ambiguous_values_are_named(empty, openslot):
    people = [{"type": "payee", "name": name, "score": 0.9} for name in ("Jon Aas", "Joan Aas")]
    entities = [
        {"entity": "payee", "value": "Jo Aas", "candidates": people},
        {"entity": "account", "value": "moon", "unknown": True},
        {"entity": "payee", "value": "Jan Aas", "candidates": people[:1], "unknown": True},
    ]
    events = [{"event": "user", "text": "pay", "parse_data": {"entities": entities}}]
    (empty / "events.json").write_text(json.dumps(events))
    out = openslot("explain", "--tracker", "events.json").out
    assert re.search('none is chosen: payee "Jon Aas".*"Joan Aas"', out)
    assert re.search('"moon" *\nknowledge +unknown', out)
    assert 'unknown: one is only similar, so none is chosen: payee "Jon Aas"' in out


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", ["hello"], "Run `rasa train`"),
        ("", ["a.json"], "Put --tracker before it"),
        ("", ["hello", "--tracker", "a.json"], "only one of them"),
        ("", ["--story", "gone.yml"], "gone.yml does not exist"),
        ("", ["hello", "--model", "a.json"], "a.json"),
        ('{"events": [', ["--tracker", "a.json"], "is not JSON"),
        ("[" * 100_000, ["--tracker", "a.json"], "is not JSON"),
        ("7", ["--tracker", "a.json"], "no list of Rasa `events`"),
        ('{"slots": {}}', ["--tracker", "a.json"], "no list of Rasa `events`"),
        ('{"events": []}', ["--tracker", "a.json"], "no user message"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_is_one_message(empty, openslot, text, options, message):
    (empty / "a.json").write_text(text)
    result = openslot("explain", *options)
    assert result.status == 1 and message in result.err and "--debug" not in result.err
