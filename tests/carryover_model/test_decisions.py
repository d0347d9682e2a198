"""What the shipped weights decide."""

from dataclasses import replace

import pytest

from rasa_openslot.carryover.situation import Outcome, Slot, Source
from tests.carryover_model.situations import OSLO, hotel, said, turn, values


@pytest.mark.parametrize("message", ["find me a hotel there", "hotels?", "a room nearby", ""])
def test_a_city_is_carried_to_the_next_task(model, message):
    (decision,) = model.decide(hotel(message))
    assert (decision.outcome, decision.value) == (Outcome.CARRY, "Oslo")
    assert decision.source == "weather_city"
    assert "weather_city" in decision.reason


@pytest.mark.parametrize(
    "message",
    [
        "find a hotel somewhere else",
        "a hotel in another city",
        "hotel, not Oslo",
        "hotel in zwolle",
        pytest.param(
            "Zwolle hotels",
            marks=pytest.mark.xfail(strict=True, reason="a name before a noun gives no cue"),
        ),
        "I don't want to stay there",
        "a hotel for a separate trip",
    ],
)
def test_the_users_words_outweigh_the_prior(model, message):
    (decision,) = model.decide(hotel(message))
    assert (decision.outcome, decision.value, decision.opposed) == (Outcome.DROP, None, True)


def test_nothing_is_carried_past_a_name_before_a_noun(model):
    (decision,) = model.decide(hotel("Zwolle hotels"))
    assert (decision.outcome, decision.value) == (Outcome.DROP, None)


@pytest.mark.parametrize(
    "message", ["ein Hotel irgendwo anders", "a hotel there " + "and so " * 60]
)
def test_nothing_is_carried_on_a_message_that_was_not_read(model, message):
    assert values(model, hotel(message)) == {"hotel_city": None}


@pytest.mark.parametrize("rerun", [False, True])
def test_a_follow_up_changes_only_what_it_states(model, rerun):
    situation = turn(
        "and tomorrow?", "ask_weather", ["weather_city"], OSLO, {"day": "tomorrow"}, rerun=rerun
    )
    assert model.decide(situation)[0].outcome is Outcome.KEEP


@pytest.mark.parametrize("mentions", [(), ("Zwolle",)])
def test_a_value_that_filled_no_slot_does_not_leave_the_old_one(model, mentions):
    leeds = [said("weather_city", "Leeds", "ask_weather")]
    situation = turn("weather in Zwolle", "ask_weather", ["weather_city"], leeds)
    assert values(model, replace(situation, mentions=mentions)) == {"weather_city": None}


@pytest.mark.parametrize(
    ("message", "stated", "expected"),
    [
        ("a bus to get there from Linz", {"origin": "Linz"}, {"destination": "Graz"}),
        ("a bus from there to Linz", {"destination": "Linz"}, {"origin": "Graz"}),
        ("a bus from there", {}, {"origin": "Graz", "destination": None}),
        ("a bus to Linz", {"destination": "Linz"}, {"origin": None}),
        ("a bus there", {}, {"origin": None, "destination": "Graz"}),
    ],
)
def test_direction(model, message, stated, expected):
    graz = [said("concert_city", "Graz", "find_concert")]
    assert values(model, turn(message, "find_bus", list(expected), graz, stated)) == expected


def test_a_record_supplies_its_address(model):
    attributes = {"cuisine": "Georgian", "address": "12 Fenkle Street", "phone": "555-0142"}
    place = said(
        "restaurant", "Supra", "choose", knowledge_type="restaurant", attributes=attributes
    )
    (decision,) = model.decide(turn("get me a cab there", "order_cab", ["dest"], [place]))
    assert (decision.value, decision.source) == ("12 Fenkle Street", "restaurant")
    assert decision.attribute == "address"


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("send money", {"payee": None, "amount": None}),
        ("send her some more", {"payee": "Ines", "amount": None}),
        ("the same transfer again", {"payee": "Ines", "amount": "40"}),
    ],
)
def test_a_second_run_inherits_only_what_the_user_refers_to(model, message, expected):
    answers = [said("payee", "Ines", "transfer", age=2), said("amount", "40", "transfer")]
    situation = turn(message, "transfer", list(expected), answers, required=True, rerun=True)
    assert values(model, situation) == expected


def test_a_new_topic_loses_the_filters_and_a_refinement_keeps_them(model):
    colour, boots = said("colour", "red", "search"), said("product", "boots", "search")
    replaced = [colour, replace(boots, cleared=True)]
    hats = turn("show me hats", "search", ["colour"], replaced, {"product": "hats"})
    assert values(model, hats) == {"colour": None}
    sized = turn("in size 9?", "search", ["colour", "product"], [colour, boots], {"size": "9"})
    assert values(model, sized) == {"colour": "red", "product": "boots"}


@pytest.mark.parametrize(("key", "expected"), [("city", "Raymond"), ("person", None)])
def test_the_resolvers_key_changes_a_carry(model, key, expected):
    topic = said("topic", "Raymond", "look_up", keys=((key, 0.95),))
    situation = turn("what's the weather there", "ask_weather", ["weather_city"], [topic])
    assert values(model, situation) == {"weather_city": expected}


def test_an_old_city_is_found_among_two_hundred_newer_values(model):
    noise = [Source(Slot(f"option_{n}"), f"level {n % 9}", 1 + n % 3) for n in range(200)]
    sources = [*noise, replace(OSLO[0], age=4)]
    situation = turn("a hotel in that city", "find_hotel", ["hotel_city"], sources)
    assert values(model, situation) == {"hotel_city": "Oslo"}


def test_a_carried_value_takes_the_allowed_spelling(model):
    slot = Slot("hotel_city", type="categorical", allowed=("OSLO", "BERGEN"))
    assert values(model, turn("a hotel there", "find_hotel", [slot], OSLO)) == {
        "hotel_city": "OSLO"
    }


def test_a_destination_that_becomes_the_origin_is_not_kept(model):
    trip = [said("origin", "Linz", "bus", cleared=True), said("destination", "Graz", "bus")]
    situation = turn("and from Graz?", "bus", ["destination"], trip, {"origin": "Graz"})
    assert values(model, situation)["destination"] != "Graz"


def test_a_bare_second_run_under_another_intent_inherits_nothing(model):
    payee = [said("payee", "Tendai", "transfer", age=2)]
    situation = turn("quick pay", "quick_pay", ["payee"], payee, required=True, rerun=True)
    assert values(model, situation) == {"payee": None}
