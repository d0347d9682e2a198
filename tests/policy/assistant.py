"""A bot of rules, forms and custom actions, which most tests of the policy talk to."""

from rasa.shared.core.events import ActiveLoop, AllSlotsReset, FollowupAction, SlotSet
from rasa_sdk import Tracker

from tests.policy.bots import config, form_rules, rule

SLOTS = {
    "weather_city": None,
    "weather_date": None,
    "hotel_city": {"description": "city where the hotel is"},
    "hotel_date": None,
    "hotel_guests": None,
    "hotel_room": None,
    "concert_city": None,
    "bus_origin": None,
    "bus_destination": None,
    "restaurant": {"intents": []},
    "cab_destination": None,
    "payee": None,
    "amount": {"carry": False},
    "colour": {"intents": ["search"]},
    "item": {"intents": ["search"]},
    "promo": {"lifetime": {"turns": 2}},
    "code": {"lifetime": {"seconds": 60}},
    "diet": {"lifetime": "session"},
    "course": None,
}


def _slot(name, entity, intent, form=None, role=None, kind="type: text"):
    mapping = f"type: from_entity, entity: {entity}" + (f", role: {role}" if role else "")
    mappings = f"{{{mapping}, intent: {intent}}}"
    if form:
        condition = f"[{{active_loop: {form}, requested_slot: {name}}}]"
        mappings += (
            f", {{type: from_entity, entity: {entity}, intent: inform, conditions: {condition}}}"
        )
    return f"  {name}: {{{kind}, influence_conversation: false, mappings: [{mappings}]}}"


_NUMBER = "type: float, min_value: 1, max_value: 6"
_ROOM = "type: categorical, values: [Single, Double]"
_SLOT_LINES = "\n".join(
    [
        _slot("weather_city", "city", "ask_weather"),
        _slot("weather_date", "date", "ask_weather"),
        _slot("hotel_city", "city", "find_hotel", "hotel_form"),
        _slot("hotel_date", "date", "find_hotel", "hotel_form"),
        _slot("hotel_guests", "number", "find_hotel", kind=_NUMBER),
        _slot("hotel_room", "room", "find_hotel", kind=_ROOM),
        _slot("concert_city", "city", "find_concerts"),
        _slot("bus_origin", "city", "find_bus", "bus_form", role="origin"),
        _slot("bus_destination", "city", "find_bus", "bus_form", role="destination"),
        _slot("restaurant", "restaurant", "choose_restaurant"),
        _slot("cab_destination", "place", "order_cab", "cab_form"),
        _slot("payee", "person", "send_money", "transfer_form"),
        _slot("amount", "number", "send_money", "transfer_form"),
        _slot("colour", "colour", "search"),
        _slot("item", "item", "search"),
        _slot("promo", "promo", "note"),
        _slot("code", "code", "note"),
        _slot("diet", "diet", "ask_recipes"),
    ]
)

DOMAIN = f"""
version: "3.1"
intents: [greet, cancel, affirm, inform, ask_weather, find_hotel, find_concerts, find_bus, search,
  choose_restaurant, order_cab, send_money, quick_pay, note, ask_recipes, recap, log_in, log_out,
  forget_weather, quick_stay, loop_stay, move_stay, ask_price, receipt, offers, gibberish,
  nlu_fallback, out_of_scope]
entities: [{{city: {{roles: [origin, destination]}}}}, date, number, room, restaurant, place,
  person, colour, item, promo, code, diet]
slots:
{_SLOT_LINES}
  course: {{type: text, influence_conversation: false, mappings: [{{type: custom}}]}}
  authenticated: {{type: bool, influence_conversation: false, mappings: [{{type: custom}}]}}
  user_id: {{type: text, influence_conversation: false, mappings: [{{type: custom}}]}}
  secret_city: {{type: text, influence_conversation: false, mappings: [{{type: custom}}]}}
forms:
  hotel_form: {{required_slots: [hotel_city, hotel_date]}}
  bus_form: {{required_slots: [bus_destination, bus_origin]}}
  cab_form: {{required_slots: [cab_destination]}}
  transfer_form: {{required_slots: [payee, amount]}}
actions: [validate_hotel_form, action_search, action_transfer, action_quick_pay, action_log_in,
  action_log_out, action_forget_weather, action_quick_stay, action_loop_stay, action_move_stay]
responses:
  utter_greet: [text: Hello.]
  utter_ok: [text: OK.]
  utter_default: [text: Pardon.]
  utter_ask_rephrase: [text: Say that again.]
  utter_weather:
    - condition: [{{type: slot, name: weather_city, value: null}}]
      text: Weather where?
    - text: Sunny in {{weather_city}}.
  utter_ask_hotel_city: [text: "Which city?"]
  utter_ask_hotel_date: [text: "Which day?"]
  utter_hotel:
    - text: Hotel in {{hotel_city}} on {{hotel_date}}.
    - condition:
        - {{type: slot, name: hotel_room, value: Double}}
        - {{type: slot, name: hotel_guests, value: 2}}
      text: A room for two in {{hotel_city}}.
  utter_concerts: [text: "Concerts in {{concert_city}}."]
  utter_ask_bus_origin: [text: "From where?"]
  utter_ask_bus_destination: [text: "To where?"]
  utter_bus: [text: "Bus from {{bus_origin}} to {{bus_destination}}."]
  utter_ask_cab_destination: [text: "Cab to where?"]
  utter_cab: [text: "Cab to {{cab_destination}}."]
  utter_ask_payee: [text: "To whom?"]
  utter_ask_amount: [text: "How much?"]
  utter_confirm: [text: "Send {{amount}} to {{payee}}?"]
  utter_sent: [text: "Sent."]
  utter_recipes:
    - condition: [{{type: slot, name: diet, value: null}}]
      text: Any recipes.
    - text: "{{diet}} recipes."
    - condition: [{{type: slot, name: course, value: cake}}]
      text: "A cake for {{weather_date}}."
  utter_recap: [text: "You asked about {{colour}} things."]
  utter_price: [text: "Rooms in {{hotel_city}} are cheap."]
  utter_receipt: [text: "You sent {{amount}} euros."]
  utter_offers: [text: "Offers for {{promo}}."]
session_config: {{session_expiration_time: 60, carry_over_slots_to_new_session: true}}
"""

RULES = 'version: "3.1"\nrules:\n' + "".join(
    [
        rule("greet", "utter_greet"),
        rule("note", "utter_ok"),
        rule("choose_restaurant", "utter_ok"),
        rule("ask_weather", "utter_weather"),
        rule("find_concerts", "utter_concerts"),
        rule("ask_recipes", "utter_recipes"),
        rule("recap", "utter_recap"),
        rule("search", "action_search"),
        rule("affirm", "action_transfer"),
        rule("quick_pay", "action_quick_pay"),
        rule("quick_stay", "action_quick_stay"),
        rule("loop_stay", "action_loop_stay"),
        rule("move_stay", "action_move_stay"),
        rule("ask_price", "utter_price"),
        rule("receipt", "utter_receipt"),
        rule("offers", "utter_offers"),
        rule("log_in", "action_log_in"),
        rule("log_out", "action_log_out"),
        rule("forget_weather", "action_forget_weather"),
        form_rules("find_hotel", "hotel_form", "utter_hotel"),
        form_rules("find_bus", "bus_form", "utter_bus"),
        form_rules("order_cab", "cab_form", "utter_cab"),
        form_rules("send_money", "transfer_form", "utter_confirm"),
        """
- rule: cancel
  steps: [intent: cancel, action: action_deactivate_loop, active_loop: null, action: utter_ok]
- rule: two-stage fallback
  steps:
    - intent: nlu_fallback
    - action: action_two_stage_fallback
    - active_loop: action_two_stage_fallback
""",
    ]
)

FILES = {
    "config.yml": config(
        "RulePolicy", slots=SLOTS | {"payee": {"intents": ["send_money", "affirm"]}}
    ),
    "domain.yml": DOMAIN,
    "data/rules.yml": RULES,
}

NO_HOTELS = "Atlantis"
CRASH = "A validator was given no value."
SECRETS = {"authenticated": True, "user_id": "u-4711", "secret_city": "Xanadu"}


def _validate_hotel_form(tracker):
    """As the SDK's `FormValidationAction` does, with methods that expect a value."""
    candidates = Tracker.from_dict(tracker).slots_to_validate()
    if None in candidates.values():
        return [CRASH]
    if candidates.get("hotel_city") == NO_HOTELS:
        return [SlotSet("hotel_city", None), "No hotels there."]
    return [SlotSet(slot, value) for slot, value in candidates.items()]


ACTIONS = {
    "validate_hotel_form": _validate_hotel_form,
    "action_search": lambda tracker: ["Found {colour} {item}.".format(**tracker["slots"])],
    "action_transfer": lambda tracker: ["Sent {amount} to {payee}.".format(**tracker["slots"])],
    "action_quick_pay": lambda tracker: [FollowupAction("transfer_form")],
    "action_quick_stay": lambda tracker: [FollowupAction("hotel_form")],
    "action_loop_stay": lambda tracker: [ActiveLoop("hotel_form")],
    "action_move_stay": lambda tracker: [SlotSet("hotel_date", None), FollowupAction("hotel_form")],
    "action_log_in": lambda tracker: [SlotSet(slot, value) for slot, value in SECRETS.items()],
    "action_log_out": lambda tracker: [AllSlotsReset()],
    "action_forget_weather": lambda tracker: [SlotSet("weather_city", None)],
}
