"""The resolver's output feeds the policy."""

import pytest
from rasa.core.test import test as run_stories

from tests.policy.bots import build, config, form_rules, rule
from tests.support import run, say, write_files

PIPELINE = [
    {"name": "WhitespaceTokenizer"},
    {"name": "KeywordIntentClassifier"},
    {"name": "RegexEntityExtractor"},
    {"name": "rasa_openslot.KeyResolver", "knowledge_bases": ["data/restaurants.csv"]},
]

FILES = {
    "config.yml": config(
        "RulePolicy", pipeline=PIPELINE, slots={"restaurant": None, "cab_destination": None}
    ),
    "domain.yml": """
        version: "3.1"
        intents: [choose_restaurant, order_cab]
        entities: [restaurant]
        slots:
          restaurant: {type: text, mappings: [{type: from_entity, entity: restaurant}]}
          cab_destination: {type: text, mappings: [{type: custom}]}
        forms: {cab_form: {required_slots: [cab_destination]}}
        responses:
          utter_table: [text: "A table at {restaurant}."]
          utter_ask_cab_destination: [text: "To where?"]
          utter_cab: [text: "Cab to {cab_destination}."]
        """,
    "data/nlu.yml": """
        version: "3.1"
        nlu:
          - intent: choose_restaurant
            examples: |
              - a table
              - dinner at [Luigi's](restaurant)
          - intent: order_cab
            examples: |
              - cab
              - taxi
          - lookup: restaurant
            examples: |
              - Casa Lume
              - Blue Heron
        """,
    "data/rules.yml": 'version: "3.1"\nrules:'
    + rule("choose_restaurant", "utter_table")
    + form_rules("order_cab", "cab_form", "utter_cab"),
    "data/restaurants.csv": "name,cuisine,address\nCasa Lume,Portuguese,12 Mill Lane\n",
}


@pytest.fixture(scope="module")
def agent(tmp_path_factory):
    return build(tmp_path_factory.mktemp("resolver"), FILES)


def cab_after(agent, message):
    say(agent, message, sender=message)
    return say(agent, "get me a cab there", sender=message)


def test_a_known_restaurant_gives_the_cab_its_address_and_an_unknown_one_cannot(agent):
    assert cab_after(agent, "a table at Casa Lume") == ["Cab to 12 Mill Lane."]
    assert cab_after(agent, "a table at Blue Heron") in (["Cab to Blue Heron."], ["To where?"])


def test_a_button_bypasses_the_resolver_and_gets_the_address_too(agent):
    payload = '/choose_restaurant{"restaurant": "Casa Lume"}'
    assert cab_after(agent, payload) == ["Cab to 12 Mill Lane."]


def test_a_test_story_can_assert_the_address(agent, tmp_path):
    story = """
        version: "3.1"
        stories:
          - story: a cab to dinner
            steps:
              - {intent: choose_restaurant, user: "a table at [Casa Lume](restaurant)"}
              - action: utter_table
              - {intent: order_cab, user: get me a cab there}
              - slot_was_set: [cab_destination: 12 Mill Lane]
              - action: cab_form
              - active_loop: cab_form
              - active_loop: null
              - action: utter_cab
        """
    path = str(write_files(tmp_path, {"test_cab.yml": story}) / "test_cab.yml")
    run(run_stories(path, agent, fail_on_prediction_errors=True, disable_plotting=True))
