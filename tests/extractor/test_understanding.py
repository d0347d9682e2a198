"""What a bot trained with the defaults understands. No message here is in its training data."""

import uuid

import pytest
import yaml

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
        ("take 2.5ml", [("2.5", "dose"), ("ml", "unit")]),
        ("learn .NET", [(".NET", "skill")]),
        ("pay a hundred and ten dollars", [("a hundred and ten dollars", "amount")]),
        (
            "pay Bo two thousand and six euros",
            [("Bo", "person"), ("two thousand and six euros", "amount")],
        ),
        ("message Ivan saying hello", [("Ivan", "person"), ("hello", "body")]),
        ("a collar in any colour", []),
        ("a leash in the same size", []),
        ("tell Ben that Lucy is pregnant", [("Ben", "person"), ("Lucy is pregnant", "body")]),
    ],
)
def test_values(agent, text, expected):
    parsed = parse(agent, text)
    assert values(parsed) == expected
    assert parsed["intent"]["name"] != "nlu_fallback"


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("don't pay Lisa", "pay"),
        ("don't tell Priya I quit", "send_message"),
        ("no need to open Ali's chart", "open_chart"),
    ],
)
def test_a_negated_request_is_not_that_request(agent, text, intent):
    assert parse(agent, text)["intent"]["name"] != intent


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("don't forget to pay Lisa", "pay"),
        ("tell Priya don't wait for me", "send_message"),
        ("my device C200 does not charge", "report_fault"),
    ],
)
def test_a_request_may_hold_a_negation(agent, text, intent):
    assert parse(agent, text)["intent"]["name"] == intent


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


def test_the_words_outrank_the_role_that_was_asked_for(agent):
    tracker = converse(agent, "book a trip", "to Graz")
    assert (tracker.get_slot("origin"), tracker.get_slot("destination")) == (None, "Graz")


@pytest.mark.parametrize("text", ["the same city", "that one", "wherever"])
def test_a_reference_fills_no_slot(agent, text):
    tracker = converse(agent, "book a trip", text)
    assert (tracker.get_slot("origin"), tracker.get_slot("destination")) == (None, None)
    assert last_intent(tracker) != "nlu_fallback"


def test_a_refusal_is_no_answer(agent):
    assert converse(agent, "sign me up", "don't call me Lisa").get_slot("name") is None


@pytest.mark.parametrize("text", ["tell Zoe I have left", "see you there"])
def test_a_free_text_answer_is_taken_whole(agent, text):
    tracker = converse(agent, '/send_message{"person": "Ben"}', text)
    assert (tracker.get_slot("name"), tracker.get_slot("body")) == ("Ben", text)


def test_a_request_for_the_same_person_gives_only_its_body(agent):
    tracker = converse(agent, '/send_message{"person": "Ben"}', "tell Ben I have left")
    assert (tracker.get_slot("name"), tracker.get_slot("body")) == ("Ben", "I have left")


def last_entities(tracker):
    message = [event for event in tracker.events if event.type_name == "user"][-1]
    return [entity["value"] for entity in message.entities]


def test_an_ignored_intent_keeps_its_entities_while_free_text_is_awaited(agent):
    tracker = converse(agent, '/send_message{"person": "Ben"}', "weather in Turku")
    assert (last_intent(tracker), last_entities(tracker)) == ("weather", ["Turku"])
    assert tracker.get_slot("body") is None


def test_a_form_that_has_just_declined_a_message_awaits_no_free_text(agent):
    tracker = converse(agent, "report a fault on Z204", "/stop", "pay Tendai")
    assert (last_entities(tracker), tracker.get_slot("description")) == (["Tendai"], None)


def passes_end_to_end(agent, folder, steps):
    from rasa.core.test import test as evaluate

    stories = folder / "test_stories.yml"
    content = {"version": "3.1", "stories": [{"story": "a form", "steps": steps}]}
    stories.write_text(yaml.safe_dump(content))
    options = {"e2e": True, "fail_on_prediction_errors": True, "disable_plotting": True}
    return run(evaluate(str(stories), agent, **options))["accuracy"] == 1


def test_a_bare_answer_passes_in_a_test_story(agent, tmp_path):
    steps = [{"intent": "sign_up"}, {"action": "sign_up_form"}, {"active_loop": "sign_up_form"}]
    steps += [{"user": "[Thandeka](person)", "intent": "inform"}, {"action": "sign_up_form"}]
    assert passes_end_to_end(agent, tmp_path, steps)


@pytest.mark.parametrize("named", [[{"slot_was_set": [{"requested_slot": "description"}]}], []])
def test_a_test_story_is_read_as_a_conversation_is(agent, named, tmp_path):
    """Outside the form this message has an entity, as the next test shows."""
    text = "same fault as K377"
    live = last_intent(converse(agent, "report a fault on Z204", text))
    steps = [{"user": "report a fault on [Z204](device)", "intent": "report_fault"}]
    steps += [{"action": "fault_form"}, {"active_loop": "fault_form"}, *named]
    steps += [{"user": text, "intent": live}, {"action": "fault_form"}]
    assert passes_end_to_end(agent, tmp_path, steps)


def test_a_value_inside_free_text_fills_no_other_slot(agent):
    assert ("K377", "device") in values(parse(agent, "same fault as K377"))
    tracker = converse(agent, "report a fault on Z204", "same fault as K377")
    assert tracker.get_slot("device") == "Z204"
    assert tracker.get_slot("description") == "same fault as K377"


def test_two_extractors_give_one_entity(agent):
    assert converse(agent, "it's bo@example.org").get_slot("email") == "bo@example.org"
