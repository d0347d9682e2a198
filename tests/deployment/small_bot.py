"""A bot with all three components that is as small as one can be."""

from tests.support import write_files

CONFIG = """\
recipe: default.v1
assistant_id: small
language: en
pipeline:
  - name: WhitespaceTokenizer
  - name: rasa_openslot.OpenSlotExtractor
    pretrained: {pretrained}
  - name: rasa_openslot.KeyResolver
    pretrained: {pretrained}
    knowledge_bases: [data/cities.csv]
policies:
  - name: rasa_openslot.CarryoverPolicy
    pretrained: {pretrained}
    slots:
      weather_city:
      hotel_city:
  - name: RulePolicy
"""

FILES = {
    "domain.yml": """\
        version: "3.1"
        intents: [ask_weather, find_hotel]
        entities: [city]
        slots:
          weather_city:
            type: text
            influence_conversation: false
            mappings: [{type: from_entity, entity: city, intent: ask_weather}]
          hotel_city:
            type: text
            influence_conversation: false
            mappings: [{type: from_entity, entity: city, intent: find_hotel}]
        forms:
          hotel_form:
            required_slots: [hotel_city]
        responses:
          utter_weather: [{text: "Sunny in {weather_city}."}]
          utter_ask_hotel_city: [{text: "Which city?"}]
          utter_booked: [{text: "Booked in {hotel_city}."}]
        """,
    "data/nlu.yml": """\
        version: "3.1"
        nlu:
          - intent: ask_weather
            examples: |
              - weather in [Lyon](city)
              - will it rain in [Wien](city)
              - forecast for [Quito](city) please
              - is it warm in [Hanoi](city)
          - intent: find_hotel
            examples: |
              - a hotel in [Bari](city)
              - book a room in [Lagos](city) please
              - I need a hotel there
              - book a room
        """,
    "data/rules.yml": """\
        version: "3.1"
        rules:
          - rule: weather
            steps: [{intent: ask_weather}, {action: utter_weather}]
          - rule: start
            steps: [{intent: find_hotel}, {action: hotel_form}, {active_loop: hotel_form}]
          - rule: finish
            condition: [{active_loop: hotel_form}]
            steps:
              - action: hotel_form
              - active_loop: null
              - slot_was_set: [{requested_slot: null}]
              - action: utter_booked
        """,
    "data/cities.csv": "name,aliases\nVienna,Wien\nNaples,Napoli\n",
}


def write_small_bot(folder, pretrained="auto"):
    config = CONFIG.format(pretrained=pretrained)
    return write_files(folder, {"config.yml": config, **FILES})


def assert_all_components_work(say):
    """The extractor finds the city, the resolver names it and the policy carries it."""
    assert say("will it rain in Wien") == ["Sunny in Vienna."]
    assert say("I need a hotel there") == ["Booked in Vienna."]
