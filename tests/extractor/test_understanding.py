"""What a bot trained with the defaults understands. No message here is in its training data."""

import uuid

import pytest

from tests.extractor import bot
from tests.extractor.bot import values
from tests.support import load_agent, parse, run, say, train_bot, write_files


@pytest.fixture(scope="module")
def agent(tmp_path_factory):
    files = {
        "config.yml": bot.CONFIG,
        "domain.yml": bot.DOMAIN,
        "data/nlu.yml": bot.nlu_file(bot.EXAMPLES, bot.LISTS),
        "data/rules.yml": bot.RULES,
    }
    return load_agent(train_bot(write_files(tmp_path_factory.mktemp("bot"), files)))


def converse(agent, *messages):
    sender = uuid.uuid4().hex
    for message in messages:
        say(agent, message, sender)
    return run(agent.tracker_store.retrieve(sender))


def last_intent(tracker):
    return [event.intent_name for event in tracker.events if event.type_name == "user"][-1]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("pay Tendai", [("Tendai", "person")]),
        ("i'm oluwaseun", [("oluwaseun", "person")]),
        ("I'M OLUWASEUN", [("OLUWASEUN", "person")]),
        ("new task called renew parking permit", [("renew parking permit", "title")]),
        (
            "tell Mia running late, start without me",
            [("Mia", "person"), ("running late, start without me", "body")],
        ),
        ("use j.okoro+bot@example.org.", [("j.okoro+bot@example.org", "email")]),
        ("show Growth - Nordic", [("Growth - Nordic", "fund")]),
        ("deliver to 14 Alder Rd., Flat 2, Leeds", [("14 Alder Rd., Flat 2, Leeds", "address")]),
        ("weather in Ghent,Porto,Turku", [("Ghent", "city"), ("Porto", "city"), ("Turku", "city")]),
        ("Ines O'Rourke's chart", [("Ines O'Rourke", "person")]),
        ("take 500mg", [("500", "dose"), ("mg", "unit")]),
        ("learn C++", [("C++", "skill")]),
        ("pay 20€", [("20€", "amount")]),
        ("to Oslo from Lima", [("Oslo", "city", "to"), ("Lima", "city", "from")]),
        ("a huge teal collar", [("huge", "size"), ("teal", "colour")]),
        ("a big burnt orange leash", [("big", "size"), ("burnt orange", "colour")]),
        ("hiya", []),
    ],
)
def test_values(agent, text, expected):
    parsed = parse(agent, text)
    assert values(parsed) == expected
    assert parsed["intent"]["name"] != "nlu_fallback"


def test_synonyms_are_mapped(agent):
    assert [e["value"] for e in parse(agent, "a huge teal collar")["entities"]] == ["large", "teal"]


def test_an_emoji_is_read_by_its_name(agent):
    assert parse(agent, "👍")["intent"]["name"] == "affirm"


@pytest.mark.parametrize(
    "text", ["balance a spoon on a goat", "xkcq vvb", "the committee rejected the merger", "", " "]
)
def test_nonsense_falls_back(agent, text):
    parsed = parse(agent, text)
    assert (parsed["intent"]["name"], parsed["entities"]) == ("nlu_fallback", [])


def test_output_has_diets_fields(agent):
    parsed = parse(agent, "a flight to Quito")
    (entity,) = parsed["entities"]
    assert entity["extractor"] == "OpenSlotExtractor"
    assert 0.5 < entity["confidence_entity"] <= 1
    assert 0.5 < entity["confidence_role"] <= 1
    confidences = [intent["confidence"] for intent in parsed["intent_ranking"]]
    assert len(confidences) == 10
    assert confidences == sorted(confidences, reverse=True)
    assert parsed["intent"] == parsed["intent_ranking"][0]


def test_a_value_past_the_encoders_window_is_found(agent):
    text = "hello there, " * 300 + "my email is far.away@example.org"
    assert ("far.away@example.org", "email") in values(parse(agent, text))


@pytest.mark.parametrize(("unit", "count"), [("word ", 20_000), ("x", 100_000), ("a\0😀", 300)])
def test_any_text_gets_an_answer(agent, unit, count):
    assert parse(agent, unit * count)["intent"]["name"]


@pytest.mark.parametrize("name", ["Thandeka", "bartholomew", "Wanjiru Kamau"])
def test_a_bare_answer_fills_the_requested_slot(agent, name):
    tracker = converse(agent, "sign me up", name)
    assert tracker.get_slot("name") == name
    assert last_intent(tracker) == "inform"


@pytest.mark.parametrize("text", ["cancel", "stop it"])
def test_an_interruption_is_no_answer(agent, text):
    tracker = converse(agent, "sign me up", text)
    assert (tracker.get_slot("name"), last_intent(tracker)) == (None, "stop")


def test_an_answer_takes_the_requested_role(agent):
    tracker = converse(agent, "book a trip", "Tartu")
    assert (tracker.get_slot("origin"), tracker.get_slot("destination")) == ("Tartu", None)
    tracker = converse(agent, "book a trip", "Tartu", "Oslo")
    assert (tracker.get_slot("origin"), tracker.get_slot("destination")) == ("Tartu", "Oslo")


def test_a_value_inside_free_text_fills_no_other_slot(agent):
    assert ("K377", "device") in values(parse(agent, "same fault as K377"))
    tracker = converse(agent, "report a fault on Z204", "same fault as K377")
    assert tracker.get_slot("device") == "Z204"
    assert tracker.get_slot("description") == "same fault as K377"


def test_two_extractors_give_one_entity(agent):
    assert converse(agent, "it's bo@example.org").get_slot("email") == "bo@example.org"
