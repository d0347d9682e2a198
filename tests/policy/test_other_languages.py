"""A German bot, whose messages the shipped model cannot read."""

import pytest

from tests.policy.bots import build, config, form_rules, rule

SLOTS = {
    "wetter_ort": None,
    "hotel_ort": None,
    "bad_ort": None,
    "rabatt": {"lifetime": {"turns": 1}},
}

FILES = {
    "config.yml": config("MemoizationPolicy", "RulePolicy", slots=SLOTS).replace('"en"', '"de"'),
    "domain.yml": """
        version: "3.1"
        intents: [wetter, hotel, bad, antwort]
        entities: [ort, rabatt]
        slots:
          wetter_ort: &ort
            type: text
            influence_conversation: false
            mappings: [{type: from_entity, entity: ort, intent: wetter}]
          hotel_ort:
            <<: *ort
            mappings: [{type: from_entity, entity: ort, intent: [hotel, antwort]}]
          bad_ort: {<<: *ort, mappings: [{type: custom}]}
          rabatt: {<<: *ort, mappings: [{type: from_entity, entity: rabatt}]}
        forms: {hotel_form: {required_slots: [hotel_ort]}}
        responses:
          utter_wetter: [text: "Sonne in {wetter_ort}."]
          utter_ask_hotel_ort: [text: "Wo?"]
          utter_hotel: [text: "Hotel in {hotel_ort}."]
          utter_bad: [text: "Bäder in {bad_ort}."]
        """,
    "data/rules.yml": 'version: "3.1"\nrules:'
    + rule("wetter", "utter_wetter")
    + form_rules("hotel", "hotel_form", "utter_hotel"),
    "data/stories.yml": """
        version: "3.1"
        stories:
          - story: ein Bad am selben Ort
            steps:
              - {intent: wetter, entities: [ort: Ulm]}
              - action: utter_wetter
              - {intent: bad, user: ein Bad dort}
              - slot_was_set: [bad_ort: Ulm]
              - action: utter_bad
        """,
}


@pytest.fixture(scope="module")
def agent(tmp_path_factory):
    """With no NLU data Rasa trains only the policies, in a graph that lacks the language."""
    return build(tmp_path_factory.mktemp("german"), FILES)


@pytest.fixture
def chat(chat):
    chat.say("wetter", "Wetter in [Köln](ort)")
    return chat


@pytest.mark.parametrize("text", ["ein Hotel woanders", "ein Hotel dort", "a hotel there", None])
def test_nothing_is_carried_on_a_guess(chat, text):
    assert chat.say("hotel", text) == "Wo?"


def test_a_labelled_story_carries(chat):
    assert chat.say("bad", "Ein Bad dort!") == "Bäder in Köln."


def test_a_follow_up_keeps_its_value_and_a_lifetime_ends(chat):
    chat.say("wetter", "und mit [Code7](rabatt)?")
    assert [chat.say("wetter", "und morgen?") for _ in range(2)] == ["Sonne in Köln."] * 2
    assert chat["rabatt"] is None


def test_a_second_run_of_a_form_asks_again(chat):
    assert chat.say("hotel", "ein Hotel in [Graz](ort)") == "Hotel in Graz."
    assert chat.say("hotel", "noch ein Hotel") == "Wo?"
