"""`KeyResolver` in a real Rasa bot, after the real extractor."""

import json
import time

import pytest
from rasa.shared.core.events import SlotSet, UserUttered
from rasa.shared.exceptions import InvalidConfigException

from rasa_openslot import KeyResolver
from tests.resolution import bot
from tests.support import inside, load_agent, parse, run, say, train_bot, write_files

RESOLVER = {"name": "rasa_openslot.KeyResolver", "knowledge_bases": bot.SOURCES, "keys": bot.KEYS}
TOKENIZER = {"name": "WhitespaceTokenizer"}


def bot_files(*pipeline, intents=tuple(bot.FRAMES)):
    nlu = "".join(
        f"- intent: {intent}\n  examples: |\n"
        + "".join(f"    - {line}\n" for line in bot.marked_up(intent))
        for intent in intents
    )
    config = {"recipe": "default.v1", "language": "en", "assistant_id": "test"}
    config |= {"pipeline": pipeline, "policies": [{"name": "RulePolicy"}]}
    return {**bot.FILES, "config.yml": json.dumps(config), "data/nlu.yml": f"nlu:\n{nlu}"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    filled = {"type": "text", "influence_conversation": False}
    slots = {
        name: {**filled, "mappings": [{"type": "from_entity", "entity": name}]}
        for name in ("pharmacy", "folder")
    }
    slots["my_folders"] = {**filled, "type": "list", "mappings": [{"type": "custom"}]}
    domain = {
        "intents": list(bot.FRAMES),
        "entities": [*bot.VALUES, *bot.KEYS],
        "slots": slots,
        "responses": {"utter_way": [{"text": "To {pharmacy}."}]},
    }
    rules = "rules:\n- rule: way\n  steps:\n  - intent: directions\n  - action: utter_way\n"
    files = bot_files(TOKENIZER, {"name": "rasa_openslot.OpenSlotExtractor"}, RESOLVER)
    files |= {"domain.yml": json.dumps(domain), "data/rules.yml": rules}
    return write_files(tmp_path_factory.mktemp("bot"), files)


@pytest.fixture(scope="module")
def agent(folder):
    archive = train_bot(folder)
    with inside(folder):
        return load_agent(archive)


def only_entity(agent, text):
    [entity] = parse(agent, text)["entities"]
    return entity


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("play Clint Eastwood", "song"),
        ("films with Clint Eastwood", "actor"),
        ("weather in Raymond", "city"),
        ("directions to Lindqvist Apotek", "pharmacy"),
    ],
)
def test_the_context_chooses_the_key_and_the_record(agent, text, key):
    entity = only_entity(agent, text)
    assert entity["entity"] == entity["keys"][0]["key"] == entity["knowledge"]["type"] == key


def test_a_key_with_no_example_fills_a_slot(agent):
    assert say(agent, "directions to lindqvist apotek") == ["To Lindqvist Apotek."]


def test_a_common_noun_needs_no_knowledge_base(agent):
    assert only_entity(agent, "add kohlrabi")["keys"][0]["key"] == "vegetable"


def test_an_ordinary_word_is_no_song(agent):
    for entity in parse(agent, "weather tomorrow")["entities"]:
        assert "knowledge" not in entity
        assert "song" not in [entity["entity"], *(key["key"] for key in entity["keys"])]


def test_a_typo_in_a_closed_type_is_mended(agent):
    entity = only_entity(agent, "my savngs acount")
    assert entity["value"] == "savings account" and entity["knowledge"]["score"] < 1
    assert "my savngs acount"[entity["start"] : entity["end"]] == "savngs acount"


def test_neither_of_two_near_names_is_chosen(agent):
    entity = only_entity(agent, "pay Jo Berg")
    assert entity["value"] == "Jo Berg" and "knowledge" not in entity


def test_a_value_outside_a_closed_type_is_unknown(agent):
    assert only_entity(agent, "add moon cheese")["unknown"] is True


def test_a_list_slot_is_knowledge_for_its_conversation_alone(agent):
    tracker = run(agent.processor.fetch_tracker_and_update_session("owner"))
    tracker.update(SlotSet("my_folders", ["Walrus"]))
    run(agent.tracker_store.save(tracker))
    known = {}
    for sender in ("owner", "stranger"):
        say(agent, "open walrus", sender)
        events = run(agent.tracker_store.retrieve(sender)).events
        [entities] = [event.entities for event in events if isinstance(event, UserUttered)]
        known[sender] = [
            entity["knowledge"]["name"] for entity in entities if "knowledge" in entity
        ]
    assert known == {"owner": ["Walrus"], "stranger": []}


def test_an_edit_reaches_the_running_bot(agent, folder):
    def is_known():
        return any("knowledge" in entity for entity in parse(agent, "open narwhal")["entities"])

    assert not is_known()
    write_files(folder, {"kb/folders.csv": bot.FILES["kb/folders.csv"] + "narwhal\n"})
    deadline = time.monotonic() + 60
    while not is_known() and time.monotonic() < deadline:
        time.sleep(0.2)
    assert only_entity(agent, "open narwhal")["knowledge"]["type"] == "folder"


def test_the_policy_can_look_up_a_slots_value(agent):
    resolver = KeyResolver.serving(agent.model_id)
    assert resolver.knowledge_of("sampa", "city")["name"] == "São Paulo"


@pytest.fixture(scope="module")
def retrained(tmp_path_factory):
    """With stock components only, and served where the files are not."""
    tmp_path = tmp_path_factory.mktemp("edited")
    pipeline = [TOKENIZER, {"name": "CRFEntityExtractor"}, RESOLVER]
    source = write_files(tmp_path / "bot", bot_files(*pipeline, intents=["open", "greet"]))
    train_bot(source, fixed_model_name="first")
    write_files(source, {"kb/folders.csv": "name\nWalrus\n"})
    archive = train_bot(source, fixed_model_name="second")
    with inside(tmp_path):
        return load_agent(archive)


def test_retraining_after_an_edit_gives_an_archive_with_the_edit(retrained):
    resolver = KeyResolver.serving(retrained.model_id)
    assert resolver.knowledge_of("walrus", "folder")["name"] == "Walrus"


@pytest.mark.xfail(strict=True, reason="the key model doubts a listed word that is untypical")
def test_a_listed_word_that_the_extractor_missed_is_added(retrained):
    assert only_entity(retrained, "open walrus")["knowledge"]["name"] == "Walrus"


def test_the_bots_entities_language_and_synonyms_reach_the_resolver(tmp_path):
    nlu = """
        nlu:
        - intent: order
          examples: |
            - eine [Hose](artikel) in [maxi]{"entity": "size", "value": "XL"}
            - für [Ida](kunde)
        - {lookup: artikel, examples: "- Jacken"}
        - {lookup: kunde, examples: "- Max"}
        - {synonym: XL, examples: "- max"}
        """
    stock = [{"name": "RegexEntityExtractor"}, {"name": "EntitySynonymMapper"}]
    pipeline = [TOKENIZER, *stock, {"name": RESOLVER["name"], "knowledge_bases": ["kb"]}]
    config = {"recipe": "default.v1", "language": "de", "assistant_id": "a", "pipeline": pipeline}
    files = {"config.yml": json.dumps(config), "data/nlu.yml": nlu}
    archive = train_bot(write_files(tmp_path, {**files, "kb/artikel.csv": "name,type\nJacke,Sale"}))
    with inside(tmp_path):
        agent = load_agent(archive)
    record = only_entity(agent, "zwei Jacken")["knowledge"]
    assert (record["type"], record["attributes"]) == ("artikel", {"type": "Sale"})
    assert only_entity(agent, "für Max")["value"] == "Max"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"knowledge_base": ["kb"]}, "Did you mean 'knowledge_bases'"),
        ({"keys": {"pharmacy": 3}}, "name and a description"),
        ({"knowledge_bases": ["kb"], "pretrained": None}, "needs an encoder"),
        ({"knowledge_bases": ["broken.csv"]}, r"broken.csv', line 1: .*name_field"),
    ],
)
def test_a_mistake_stops_training_with_its_cure(tmp_path, options, message):
    files = bot_files(TOKENIZER, {"name": RESOLVER["name"], **options}, intents=["open", "greet"])
    with pytest.raises(InvalidConfigException, match=message):
        train_bot(write_files(tmp_path, {**files, "broken.csv": "title\nUp\n"}))
