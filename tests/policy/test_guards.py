"""What holds whatever the model says. A reckless one stands in for it."""

import time

import pytest
from rasa.shared.core.events import SlotSet

from tests.policy.assistant import NO_HOTELS
from tests.policy.bots import carry_cities, drop_all, keep_all


def test_a_slot_that_the_turn_does_not_use_is_left_alone(chat, model):
    model(drop_all)
    chat.say("ask_weather", "in [Oslo](city)")
    chat.say("greet")
    chat.say("search", "[hats](item)")
    assert chat.changes() == []


def test_a_slot_that_a_response_prints_is_not_dropped(chat, model):
    model(drop_all)
    chat.say("find_concerts", "in [Graz](city)")
    assert chat.say("find_concerts") == "Concerts in Graz."


def test_a_dropped_value_returns_rather_than_print_as_none(chat, model):
    model(drop_all)
    chat.say("search", "[red](colour) [boots](item)")
    assert chat.say("search", "[hats](item)") == "Found None hats."
    assert chat.say("recap") == "You asked about red things."


def test_a_rejected_value_is_left_out_of_a_response_that_cannot_ask_for_it(chat, model):
    model(keep_all)
    chat.say("search", "[red](colour) [boots](item)")
    chat.say("search", "[boots](item) in something else")
    assert chat.say("recap") == "You asked about things."
    assert chat["colour"] is None


def test_a_response_that_would_print_a_rejected_value_asks_for_it(chat, model):
    model(carry_cities)
    chat.say("find_hotel", "[Porto](city) [today](date)")
    chat.say("find_hotel", "somewhere else")
    chat.say("cancel")
    assert chat.say("ask_price") == "Which city?"


def test_neither_an_option_nor_a_lifetime_makes_a_response_print_none(chat):
    chat.say("note", "[SPRING](promo)")
    assert chat.say("offers") == "Offers for SPRING."
    chat.say("send_money", "[40](number) [Tendai](person)")
    chat.say("send_money", "[Mia](person)")
    chat.say("cancel")
    assert (chat.say("receipt"), chat.say("offers")) == ("You sent euros.", "Offers for.")


def test_a_slot_that_the_policy_did_not_empty_prints_as_in_stock_rasa(chat):
    assert chat.say("ask_price") == "Rooms in None are cheap."


@pytest.mark.parametrize("start", ["find_hotel", "quick_stay", "loop_stay"])
def test_a_value_turned_down_for_an_empty_slot_stays_out_until_it_is_repeated(chat, model, start):
    model(carry_cities)
    chat.say("ask_weather", "[Oslo](city)")
    assert chat.say(start, "somewhere else") == "Which city?"
    chat.say("cancel")
    assert chat.say("find_concerts") == "Concerts in Oslo."
    assert chat.say(start, "there") == "Which city?"
    chat.say("cancel")
    chat.say("ask_weather", "[Oslo](city)")
    assert chat.say(start) == "Which day?"


def test_back_undoes_a_rejection(chat, model):
    model(carry_cities)
    chat.say("find_concerts", "[Graz](city)")
    chat.say("ask_weather", "somewhere else")
    chat.say("back")
    assert chat.say("ask_weather") == "Sunny in Graz."


def test_a_carry_that_would_make_a_response_print_none_is_not_made(chat, model):
    model(lambda situation, target: situation.sources[0] if target.slot.name == "course" else None)
    chat.say("search", "[cake](item)")
    assert chat.say("ask_recipes", "[vegan](diet)") == "vegan recipes."


def test_a_running_forms_answers_are_not_judged(chat, model):
    model(drop_all)
    chat.say("send_money", "[Tendai](person)")
    assert chat.say("affirm") == "Sent None to Tendai. How much?"
    assert chat.say("inform", "[5](number)") == "Send 5 to Tendai?"


def test_an_interruption_gets_its_carry_and_is_not_swallowed(chat, model):
    model(carry_cities)
    chat.say("find_hotel", "[Porto](city)")
    assert chat.say("ask_weather") == "Sunny in Porto. Which day?"
    assert chat["weather_city"] == "Porto"


def test_a_form_that_another_interrupted_resumes_with_its_answers(chat, model):
    model(drop_all)
    chat.say("find_hotel", "[Porto](city)")
    assert chat.say("order_cab", "[the zoo](place)") == "Cab to the zoo."
    assert chat.say("find_hotel") == "Which day?"


def test_an_interrupted_form_that_is_not_resumed_counts_as_cancelled(chat, model):
    model(keep_all)
    chat.say("find_hotel", "[Porto](city)")
    chat.say("order_cab", "[the zoo](place)")
    for _ in range(3):
        chat.say("greet")
    assert chat.say("find_hotel") == "Which city?"


@pytest.mark.parametrize("asides", [0, 2])
def test_a_yes_acts_on_what_the_user_saw(chat, model, asides):
    model(drop_all)
    assert chat.say("send_money", "[40](number) [Tendai](person)") == "Send 40 to Tendai?"
    for _ in range(asides):
        chat.say("greet")
    assert chat.say("affirm", "yes") == "Sent 40 to Tendai."


def test_a_cancelled_forms_answers_are_neither_kept_nor_sources(chat, model):
    model(carry_cities)
    chat.say("find_hotel", "[Porto](city)")
    chat.say("cancel")
    assert chat.say("find_hotel") == "Which city?"
    chat.say("cancel")
    assert chat.say("ask_weather") == "Weather where?"


@pytest.mark.parametrize(("text", "reply"), [("a hotel", "Which city?"), ("there", "Which day?")])
def test_a_cancelled_answer_that_another_slot_holds_needs_a_reference(chat, model, text, reply):
    model(carry_cities)
    chat.say("ask_weather", "[Oslo](city)")
    assert chat.say("find_hotel") == "Which day?"
    chat.say("cancel")
    assert chat.say("find_hotel", text) == reply


def test_carry_false_is_dropped_when_the_form_starts_anew_unless_it_is_given(chat, model):
    model(keep_all)
    chat.say("send_money", "[40](number) [Tendai](person)")
    assert chat.say("send_money", "[7](number)") == "Send 7 to Tendai?"
    assert chat.say("send_money") == "How much?"


def test_nothing_moves_into_or_out_of_a_slot_with_carry_false(chat, model):
    model(lambda situation, target: next(iter(situation.sources), None))
    chat.say("search", "[red](colour) [boots](item)")
    assert chat.say("send_money", "[Tendai](person)") == "How much?"
    chat.say("inform", "[40](number)")
    chat.say("order_cab")
    assert chat["cab_destination"] == "Tendai"


def test_a_form_that_an_action_starts_does_not_inherit_either(chat, model):
    model(keep_all)
    chat.say("send_money", "[40](number) [Tendai](person)")
    chat.say("affirm")
    assert chat.say("quick_pay") == "How much?"
    assert chat.say("inform", "[5](number)") == "Send 5 to Tendai?"
    assert [d.slot for d in chat.explain()[2].decisions] == ["amount"]


@pytest.mark.parametrize("start", ["quick_stay", "loop_stay"])
@pytest.mark.parametrize(
    ("city", "reply"), [("Graz", "Which day?"), (NO_HOTELS, "No hotels there. Which city?")]
)
def test_a_form_that_an_action_starts_gets_a_validated_carry(chat, model, start, city, reply):
    model(carry_cities)
    chat.say("find_concerts", f"[{city}](city)")
    assert chat.say(start) == reply


def test_an_action_that_clears_one_answer_keeps_the_others(chat, model):
    model(drop_all)
    chat.say("find_hotel", "[Porto](city) [today](date)")
    assert chat.say("move_stay") == "Which day?"
    assert chat.changes() == []


def test_a_dropped_slot_is_not_given_to_the_validator(chat, model):
    model(drop_all)
    chat.say("find_hotel", "[Porto](city) [today](date)")
    assert chat.say("find_hotel") == "Which city?"


def test_a_carried_value_is_validated_and_a_rejected_one_is_not_tried_again(chat, model):
    model(carry_cities)
    chat.say("find_concerts", f"[{NO_HOTELS}](city)")
    assert chat.say("find_hotel") == "No hotels there. Which city?"
    chat.say("cancel")
    assert chat.say("find_hotel") == "Which city?"


def test_a_rejected_answer_is_no_source(chat, model):
    model(carry_cities)
    chat.say("find_hotel", f"[{NO_HOTELS}](city)")
    chat.say("cancel")
    assert chat.say("ask_weather") == "Weather where?"


def test_a_corrected_answer_is_no_source(chat, model):
    model(lambda situation, target: next(reversed(situation.sources), None))
    chat.say("find_hotel", "[Porto](city)")
    chat.say("find_hotel", "no, [Braga](city)")
    chat.say("ask_weather")
    assert chat["weather_city"] == "Braga"


@pytest.mark.parametrize(
    ("said", "guests", "room"),
    [("2", 2, None), ("9", None, None), ("double", None, "Double"), ("red", None, None)],
)
def test_a_carried_value_fits_its_slot(chat, model, said, guests, room):
    model(lambda situation, target: situation.sources[0])
    chat.say("search", f"[{said}](item)")
    chat.say("find_hotel", "[Porto](city) [today](date)")
    assert (chat["hotel_guests"], chat["hotel_room"]) == (guests, room)


def test_many_values_of_one_kind_do_not_crowd_out_an_old_one_of_another(chat, model):
    offered = []
    model(lambda situation, target: offered.append([source.value for source in situation.sources]))
    chat.say("choose_restaurant", "[Casa Lume](restaurant)")
    for number in range(33):
        chat.say("find_concerts", f"[town{number}](city)")
    chat.say("order_cab")
    assert offered[-1] == ["town32", "town31", "town30", "town29", "Casa Lume"]


def test_a_cleared_value_stays_a_source(chat, model):
    model(carry_cities)
    chat.say("ask_weather", "[Oslo](city)")
    chat.say("forget_weather")
    assert chat.say("find_concerts") == "Concerts in Oslo."


@pytest.mark.parametrize("end", ["log_out", "restart", "session_start", "back"])
def test_a_value_does_not_outlive(chat, model, end):
    model(carry_cities)
    chat.say("greet")
    chat.say("find_concerts", "[Graz](city)")
    chat.say(end)
    assert chat.say("ask_weather") == "Weather where?"


def test_a_new_session_does_not_revive_a_source_from_before_a_logout(chat, model):
    model(carry_cities)
    chat.say("find_concerts", "[Graz](city)")
    chat.say("log_out")
    chat.say("session_start")
    assert chat.say("ask_weather") == "Weather where?"


@pytest.mark.parametrize("expires", [False, True])
def test_a_new_session_does_not_refill_a_slot_that_a_logout_emptied(chat, monkeypatch, expires):
    chat.say("ask_weather", "[Oslo](city)")
    chat.say("log_out")
    chat.say("find_concerts", "[Graz](city)")
    if expires:
        clock = time.time
        monkeypatch.setattr(time, "time", lambda: clock() + 7200)
    chat.say("greet" if expires else "session_start")
    assert (chat["weather_city"], chat["concert_city"]) == (None, "Graz")


def test_back_undoes_a_carry(chat, model):
    model(carry_cities)
    chat.say("find_concerts", "[Graz](city)")
    chat.say("ask_weather")
    chat.say("back")
    assert chat["weather_city"] is None


def test_back_in_a_form_undoes_all_that_rasa_undoes(chat, model):
    model(lambda situation, target: next(iter(situation.sources), None))
    chat.say("greet")
    chat.say("find_bus", '[Linz]{"entity": "city", "role": "destination"}')
    chat.say("inform", "[Graz](city)")
    chat.say("back")
    assert chat["bus_destination"] is None
    assert chat.say("order_cab") == "Cab to where?"


def test_the_two_stage_fallback_replays_a_message_and_its_carry_is_made_once(chat, model):
    model(carry_cities)
    chat.say("find_concerts", "[Graz](city)")
    chat.say("nlu_fallback", "wthr thr")
    assert chat.say("ask_weather", "weather there") == "Sunny in Graz."
    assert [change.value for change in chat.changes()] == ["Graz"]


def test_a_value_outlasts_exactly_its_turns(chat):
    chat.say("note", "[SPRING](promo)")
    values = [(chat.say("greet"), chat["promo"])[1] for _ in range(3)]
    assert values == ["SPRING", "SPRING", None]
    assert chat.changes()[0].metadata["openslot"]["by"] == "lifetime"


def test_a_forms_turns_count_towards_a_lifetime_and_a_fallbacks_do_not(chat):
    chat.say("note", "[SPRING](promo)")
    chat.say("gibberish")
    chat.say("find_hotel", "a hotel")
    chat.say("inform", "[Porto](city)")
    assert chat["promo"] == "SPRING"
    assert chat.say("greet") == "Hello. Which day?"
    assert chat["promo"] is None


def test_an_expired_value_is_no_source(chat, model, monkeypatch):
    model(lambda situation, target: next(iter(situation.sources), None))
    chat.say("note", "[4711](code)")
    chat.say("greet")
    assert chat["code"] == "4711"
    clock = time.time
    monkeypatch.setattr(time, "time", lambda: clock() + 61)
    assert chat.say("order_cab") == "Cab to where?"
    assert chat["code"] is None


def test_a_new_session_does_not_renew_a_lifetime(chat):
    chat.say("note", "[SPRING](promo)")
    chat.say("session_start")
    chat.say("greet")
    assert chat["promo"] is None


def test_a_session_lifetime_overrides_the_model(chat, model):
    model(drop_all)
    chat.say("ask_recipes", "[vegan](diet)")
    assert chat.say("ask_recipes") == "vegan recipes."


def test_explain_repeats_the_changes_and_adds_the_keeps(chat, model):
    model(carry_cities)
    chat.say("find_hotel", "[Porto](city)")
    chat.say("ask_weather")
    chat.say("inform", "[today](date)")
    chat.say("find_concerts")
    chat.say("find_concerts")
    reports = [{d.slot: d.outcome for d in report.decisions} for report in chat.explain()]
    assert reports[1:] == [
        {"weather_city": "carry", "weather_date": "keep"},
        {},
        {"concert_city": "carry"},
        {"concert_city": "keep"},
    ]
    assert chat.changes() == [SlotSet("weather_city", "Porto"), SlotSet("concert_city", "Porto")]
