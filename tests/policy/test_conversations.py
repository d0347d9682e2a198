"""Everyday conversations, with the shipped model."""

import pytest

from tests.policy.assistant import SECRETS

CASA_LUME = {"type": "restaurant", "id": "1", "name": "Casa Lume", "score": 1.0}


def test_a_follow_up_carries_the_city_and_then_changes_only_the_date(chat):
    chat.say("find_hotel", "hotels in [Porto](city)")
    chat.say("inform", "[Friday](date)")
    chat.say("ask_weather", "weather there?")
    assert chat["weather_city"] == "Porto"
    assert chat.say("ask_weather", "and [tomorrow](date)?") == "Sunny in Porto."
    assert chat["weather_date"] == "tomorrow"


def test_a_form_skips_the_carried_slot(chat):
    chat.say("ask_weather", "what's the weather in [Zwolle](city)?")
    assert chat.say("find_hotel", "find me a hotel there") == "Which day?"
    (change,) = chat.changes()
    note = change.metadata["openslot"]
    assert (change.key, change.value) == ("hotel_city", "Zwolle")
    assert (note["outcome"], note["source"], note["by"]) == ("carry", "weather_city", "model")
    assert 0.5 < note["confidence"] <= 1
    assert "weather_city" in note["reason"]


def test_the_city_goes_to_the_destination(chat):
    chat.say("find_concerts", "concerts in [Graz](city)")
    origin = '[Linz]{"entity": "city", "role": "origin"}'
    assert chat.say("find_bus", f"a bus to get there from {origin}") == "Bus from Linz to Graz."


def test_a_cab_goes_to_the_restaurants_address(chat):
    record = CASA_LUME | {"attributes": {"cuisine": "Portuguese", "address": "12 Mill Lane"}}
    chat.say("choose_restaurant", "let's eat at [Casa Lume](restaurant)", knowledge=record)
    assert chat.say("order_cab", "get me a cab there") == "Cab to 12 Mill Lane."
    assert chat.changes()[-1].metadata["openslot"]["attribute"] == "address"


def test_somewhere_else_is_asked_for(chat):
    chat.say("ask_weather", "weather in [Oslo](city)")
    assert chat.say("find_hotel", "find a hotel somewhere else") == "Which city?"
    chat.say("cancel", "never mind")
    assert chat.say("find_hotel", "a hotel") == "Which city?"


def test_a_second_transfer_asks_again(chat):
    chat.say("send_money", "send [40](number) to [Tendai](person)")
    assert chat.say("affirm", "yes") == "Sent 40 to Tendai."
    assert chat.say("send_money", "send money") == "To whom?"
    assert chat.say("inform", "[Mia](person)") == "How much?"


def test_a_second_run_inherits_what_the_user_refers_back_to(chat):
    chat.say("send_money", "send [40](number) to [Tendai](person)")
    chat.say("affirm", "yes")
    assert chat.say("send_money", "send some more to the same person") == "How much?"


def test_a_cancelled_forms_answers_are_gone(chat):
    chat.say("send_money", "pay [Tendai](person)")
    chat.say("cancel", "never mind")
    chat.say("greet", "hi")
    assert chat.say("send_money", "send money") == "To whom?"


def test_a_missed_value_is_not_replaced_by_an_old_one(chat):
    chat.say("ask_weather", "weather in [Leeds](city)")
    assert chat.say("ask_weather", "weather in Zwolle") == "Weather where?"


def test_a_value_that_the_user_turned_down_does_not_come_back(chat):
    chat.say("ask_weather", "weather in [Leeds](city)")
    chat.say("ask_weather", "and somewhere else?")
    assert chat.say("ask_weather", "what about [tomorrow](date)?") == "Weather where?"


def test_a_new_topic_drops_the_colour(chat):
    assert chat.say("search", "[red](colour) [boots](item)") == "Found red boots."
    assert chat.say("search", "show me [hats](item)") == "Found None hats."


def test_nothing_survives_a_logout(chat):
    chat.say("find_concerts", "concerts in [Graz](city)")
    chat.say("log_out", "log me out")
    assert chat.say("ask_weather", "weather there?") == "Weather where?"


@pytest.mark.parametrize("trouble", ["gibberish", "nlu_fallback", "back"])
def test_unlisted_slots_are_left_alone(chat, trouble):
    chat.say("log_in", "log me in")
    chat.say("find_concerts", "concerts in [Graz](city)")
    chat.say("greet", "hi")
    chat.say(trouble, "xkcq vvb")
    chat.say("ask_weather", "weather there?")
    assert [change.key for change in chat.changes()] == ["weather_city"]
    assert {slot: chat[slot] for slot in SECRETS} == SECRETS
