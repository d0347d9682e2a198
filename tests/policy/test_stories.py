"""A bot made of stories, whose slots influence the conversation."""

import json
import logging

import pytest
from rasa.core.test import WrongPredictionException
from rasa.core.test import test as run_stories
from rasa.shared.core.events import SlotSet

from tests.policy.bots import Chat, build, carry_cities, config, drop_all, keep_all
from tests.support import run, write_files

DOMAIN = """
version: "3.1"
intents: [ask_weather, find_hotel, find_museum, find_gym, find_pool, order_cab, inform, greet,
  find_zoo]
entities: [city, town]
slots:
  weather_city: {type: text, mappings: [{type: from_entity, entity: city, intent: ask_weather}]}
  hotel_city: {type: text, mappings: [{type: from_entity, entity: town, intent: inform}]}
  museum_city: {type: text, mappings: [{type: custom}]}
  gym_city: {type: text, mappings: [{type: custom}]}
  zoo_city: {type: text, mappings: [{type: custom}]}
  pool_city: {type: text, influence_conversation: false, mappings: [{type: custom}]}
  cab_city: {type: text, influence_conversation: false, mappings: [{type: custom}]}
  mood: {type: text, influence_conversation: false, mappings: [{type: custom}]}
responses:
  utter_greet: [text: Hello.]
  utter_default: [text: Pardon.]
  utter_weather: [text: "Sunny in {weather_city}."]
  utter_ask_hotel_city: [text: "Which city?"]
  utter_hotels: [text: "Hotels in {hotel_city}."]
  utter_ask_museum_city: [text: "Museums where?"]
  utter_museums: [text: "Museums in {museum_city}."]
  utter_ask_gym_city: [text: "Gyms where?"]
  utter_gyms: [text: "Gyms in {gym_city}."]
  utter_zoos: [text: "Zoos in {zoo_city}."]
  utter_pools: [text: Pools.]
  utter_cab: [text: A cab.]
"""

WEATHER = """
    - intent: ask_weather
      entities: [city: Porto]
    - action: utter_weather"""

STORIES = """
version: "3.1"
stories:
  - story: weather
    steps:WEATHER
    - checkpoint: after_weather
  - story: the hotel's city is asked for
    steps:
    - checkpoint: after_weather
    - intent: find_hotel
    - action: utter_ask_hotel_city
    - intent: inform
      entities: [town: Braga]
    - action: utter_hotels
  - story: museums there
    steps:
    - checkpoint: after_weather
    - intent: find_museum
      user: museums there
    - slot_was_set: [museum_city: Porto]
    - action: utter_museums
  - story: museums elsewhere
    steps:
    - checkpoint: after_weather
    - intent: find_museum
    - action: utter_ask_museum_city
  - story: pools are always nearby
    steps:
    - checkpoint: after_weather
    - or: [intent: find_pool, intent: greet]
    - slot_was_set: [pool_city: Porto]
    - action: utter_pools
  - story: cabs never are
    steps:WEATHER
    - intent: order_cab
    - slot_was_set: [cab_city: null]
    - action: utter_cab
""".replace("WEATHER", WEATHER)

RULES = """
version: "3.1"
rules:
  - rule: weather
    steps: [intent: ask_weather, action: utter_weather]
  - rule: zoos
    steps: [intent: find_zoo, action: utter_zoos]
  - rule: gyms in a known city
    condition: [slot_was_set: [gym_city]]
    steps: [intent: find_gym, action: utter_gyms]
  - rule: gyms with no city
    condition: [slot_was_set: [gym_city: null]]
    steps: [intent: find_gym, action: utter_ask_gym_city]
"""

SLOTS = [f"{task}_city" for task in ("weather", "hotel", "museum", "gym", "zoo", "pool", "cab")]
SLOTS.append("mood")


def files(*policies, stories=STORIES, **options):
    return {
        "config.yml": config(*policies, "RulePolicy", slots=SLOTS, **options),
        "domain.yml": DOMAIN,
        "data/stories.yml": stories,
        "data/rules.yml": RULES,
    }


class Notes(logging.Handler):
    def __init__(self):
        super().__init__()
        self.lines = []

    def emit(self, record):
        self.lines.append(record.getMessage())


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder, notes = tmp_path_factory.mktemp("stories"), Notes()
    logging.getLogger("rasa_openslot").addHandler(notes)
    agent = build(folder, files("MemoizationPolicy"))
    logging.getLogger("rasa_openslot").removeHandler(notes)
    return agent, folder, notes.lines


@pytest.fixture
def agent(trained):
    return trained[0]


@pytest.fixture
def chat(agent):
    """A conversation that has had the weather in Leeds."""
    chat = Chat(agent)
    assert chat.say("ask_weather", "weather in [Leeds](city)") == "Sunny in Leeds."
    return chat


@pytest.mark.parametrize("reckless", [False, True])
def test_a_story_that_asks_for_the_city_holds(chat, model, reckless):
    if reckless:
        model(carry_cities)
    assert chat.say("find_hotel", "find me a hotel there") == "Which city?"
    assert chat.say("inform", "[York](town)") == "Hotels in York."


def test_training_names_the_carries_that_stories_rule_out_and_the_unused_slots(trained):
    unused, ruled_out = trained[2]
    assert "uses 'mood', so" in unused
    assert "'the hotel's city is asked for' rules out a carry into 'hotel_city'" in ruled_out


def test_memoization_sees_a_carry_in_the_same_turn(chat, model):
    model(carry_cities)
    assert chat.say("find_museum", "any galleries?") == "Museums in Leeds."
    assert chat.tracker.events[-3].policy == "MemoizationPolicy"


def test_where_stories_cover_both_states_the_words_decide(chat):
    assert chat.say("find_museum", "museums in another town") == "Museums where?"


@pytest.mark.parametrize(
    ("choose", "reply"), [(carry_cities, "Gyms in Leeds."), (drop_all, "Gyms where?")]
)
def test_rules_see_a_carry_in_the_same_turn(chat, model, choose, reply):
    model(choose)
    assert chat.say("find_gym", "gyms") == reply


@pytest.mark.parametrize("aside", ["find_gym", "find_zoo"])
def test_a_carry_on_a_rules_turn_does_not_cost_a_later_story(chat, model, aside):
    model(carry_cities)
    assert chat.say("find_hotel") == "Which city?"
    assert chat.say(aside).endswith("in Leeds.")
    assert chat.say("inform", "[York](town)") == "Hotels in York."
    # Rasa hides a slot that rules test from the stories, so that one may stay.
    assert (chat["gym_city"], chat["zoo_city"]) == ("Leeds" if aside == "find_gym" else None, None)


def cleared(tracker, slot):
    tracker.update(SlotSet(slot, None))
    return tracker


def test_a_rule_and_a_story_that_has_the_slot_set_allow_a_carry(agent, model):
    model(lambda situation, target: situation.sources[0])
    chat = Chat(agent)
    chat.say("ask_weather", "[York](city)")
    run(agent.tracker_store.save(cleared(chat.tracker, "weather_city")))
    assert chat.say("ask_weather", "weather there") == "Sunny in York."


def test_ted_sees_a_carry_in_the_same_turn(tmp_path, model):
    opening = [
        {"intent": "ask_weather", "entities": [{"city": "Porto"}]},
        {"action": "utter_weather"},
    ]
    endings = {
        "there": [{"slot_was_set": [{"museum_city": "Porto"}]}, {"action": "utter_museums"}],
        "elsewhere": [{"action": "utter_ask_museum_city"}],
    }
    stories = [
        {"story": name, "steps": [*opening, {"intent": "find_museum", "user": name}, *ending]}
        for name, ending in endings.items()
    ]
    ted = {"name": "TEDPolicy", "epochs": 40, "random_seed": 1, "max_history": 1}
    ted |= {"number_of_transformer_layers": {"dialogue": 0}, "entity_recognition": False}
    ted |= {"learning_rate": 0.01, "connection_density": 1}
    bot = files(ted, stories=f'version: "3.1"\nstories: {json.dumps(stories)}')
    agent = build(tmp_path, bot)
    for choose, reply in [(carry_cities, "Museums in Leeds."), (keep_all, "Museums where?")]:
        model(choose, agent)
        chat = Chat(agent)
        chat.say("ask_weather", "[Leeds](city)")
        assert chat.say("find_museum", "any galleries?") == reply
        assert chat.tracker.events[-3].policy == "TEDPolicy"


@pytest.mark.parametrize(
    ("intent", "text", "slot", "against", "value"),
    [
        ("find_museum", "Museums there!", "museum_city", drop_all, "Leeds"),
        ("find_pool", "I fancy a swim", "pool_city", drop_all, "Leeds"),
        ("greet", None, "pool_city", drop_all, "Leeds"),
        ("order_cab", "a cab there", "cab_city", carry_cities, None),
    ],
)
def test_a_label_holds_against_the_model(chat, model, intent, text, slot, against, value):
    model(against)
    chat.say(intent, text)
    assert chat[slot] == value


def test_words_outweigh_a_label_that_has_none(chat):
    chat.say("find_pool", "a pool somewhere else")
    assert chat["pool_city"] is None


def test_editing_a_labelled_text_retrains_the_policy(trained, tmp_path, model):
    edited = STORIES.replace("user: museums there", "user: old paintings")
    agent = build(tmp_path, files("MemoizationPolicy", stories=edited))
    model(drop_all, agent)
    chat = Chat(agent)
    chat.say("ask_weather", "[Leeds](city)")
    assert chat.say("find_museum", "old paintings") == "Museums in Leeds."


def story(folder, *steps):
    opening = ["intent: ask_weather, user: 'weather in [Leeds](city)'", "action: utter_weather"]
    lines = "".join(f"    - {{{step}}}\n" for step in [*opening, *steps])
    text = f'version: "3.1"\nstories:\n  - story: mine\n    steps:\n{lines}'
    return str(write_files(folder, {"test_mine.yml": text}) / "test_mine.yml")


def check(agent, path):
    run(run_stories(path, agent, fail_on_prediction_errors=True, disable_plotting=True))


GYM = "intent: find_gym, user: a gym there"


def test_the_training_stories_pass_as_tests(trained):
    check(trained[0], str(trained[1] / "data/stories.yml"))


@pytest.mark.parametrize(
    "steps",
    [
        [GYM, "slot_was_set: [gym_city: Leeds]", "action: utter_gyms"],
        [GYM, "slot_was_set: [gym_city, weather_city: leeds]", "action: utter_gyms"],
        [
            "intent: find_hotel",
            "slot_was_set: [hotel_city: null]",
            "action: utter_ask_hotel_city",
            "intent: inform, user: '[Hull](town)'",
            "slot_was_set: [hotel_city: Hull]",
            "action: utter_hotels",
        ],
    ],
)
def test_a_right_assertion_passes(agent, model, tmp_path, steps):
    model(carry_cities)
    check(agent, story(tmp_path, *steps))


@pytest.mark.parametrize(
    ("choose", "claim", "action", "message"),
    [
        (carry_cities, "Porto", "utter_gyms", "expected 'Porto', but it is 'Leeds'"),
        (carry_cities, "null", "utter_ask_gym_city", "expected None, but it is 'Leeds'"),
        (drop_all, "Leeds", "utter_gyms", "expected 'Leeds', but it is None"),
    ],
)
def test_a_wrong_assertion_fails(agent, model, tmp_path, caplog, choose, claim, action, message):
    model(choose)
    path = story(tmp_path, GYM, f"slot_was_set: [gym_city: {claim}]", f"action: {action}")
    with pytest.raises(WrongPredictionException):
        check(agent, path)
    assert f"slot 'gym_city': {message}" in caplog.text


def test_a_story_that_names_no_slot_passes_as_it_did_and_is_told_of_the_carry(
    agent, model, tmp_path, caplog
):
    model(carry_cities)
    check(agent, story(tmp_path, GYM, "action: utter_ask_gym_city"))
    assert "live, the policy would carry 'gym_city'" in caplog.text


def test_log_mode_reports_and_changes_nothing(tmp_path, model, caplog):
    agent = build(tmp_path, files("MemoizationPolicy", mode="log"))
    model(carry_cities, agent)
    chat = Chat(agent)
    chat.say("ask_weather", "[Leeds](city)")
    with caplog.at_level(logging.INFO, "rasa_openslot"):
        assert chat.say("find_gym", "gyms") == "Gyms where?"
    assert chat.changes() == []
    assert "would carry 'gym_city' from 'weather_city'" in caplog.text
    assert "Leeds" not in caplog.text
    check(agent, story(tmp_path, GYM, "slot_was_set: [gym_city: Hull]", "action: utter_gyms"))
