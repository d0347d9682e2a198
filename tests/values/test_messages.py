"""Values among other words, entities and slots. Today is Tuesday, 5 January 2027."""

import logging

import pytest

from rasa_openslot.resolution.message import Turn
from rasa_openslot.resolution.values.reader import MAX_VALUES
from tests.values.reading import UNKNOWN, parse, read, reader

WEDNESDAY, FRIDAY, NEXT_WEDNESDAY = "2027-01-06", "2027-01-08", "2027-01-13"


@pytest.mark.parametrize(
    ("message", "value"),
    [
        ("it was last [Friday](date)", "2027-01-01"),
        ("since the [20th](date)", "2026-12-20"),
        ("[Friday](date) next week", "2027-01-15"),
        ("the day after [tomorrow](date)", "2027-01-07"),
        ("in [3 days](date)", FRIDAY),
        ("[3 days](date) ago", "2027-01-02"),
        ("the [9th](date) of May 2029", "2029-05-09"),
        ("the [9th](date) may work", "2027-01-09"),
        ("on [9 May](date) 2000 people come", "2027-05-09"),
        ("is this [tomorrow](date)", WEDNESDAY),
        ("check in [Friday](date)", FRIDAY),
        ("my statement from [May](date)", UNKNOWN),
        ("tonight at [7](time)", "19:00"),
        ("at [7](time) tomorrow morning", "07:00"),
        ("half past [7](time) pm", "19:30"),
        ("good morning, at [7](time) among friends", ("07:00", "19:00")),
        ("$[20](money)", (20, "USD")),
        ("[5](money)k euros", (5000, "EUR")),
        ("[50](money) cents.", (0.5, None)),
        ("[3](money) euros 50, please", (3.5, "EUR")),
        ("[3](money) euros 10 times", (3, "EUR")),
        ("send [20](money) real quick", (20, None)),
        ("[20](money) pesos", UNKNOWN),
        ("[5](number) thousand", 5000),
        ("for [3](duration) nights", 3 * 86400),
    ],
)
def test_the_words_beside_a_span_count(message, value):
    assert read(message) == [value]


@pytest.mark.parametrize(
    ("message", "values"),
    [
        ("from [Friday](date) to [Wednesday](date)", [FRIDAY, NEXT_WEDNESDAY]),
        ("between [Friday](date) and [Wednesday](date)", [FRIDAY, NEXT_WEDNESDAY]),
        ("movies from [Friday](date) till [Friday](date)", [FRIDAY, "2027-01-15"]),
        ("in on [Friday](check_in), out on [Wednesday](check_out)", [FRIDAY, NEXT_WEDNESDAY]),
        ("until [Wednesday](date:to), from [Friday](date:from)", [NEXT_WEDNESDAY, FRIDAY]),
        ("[Friday](date:arrival), leaving [Wed](date:departure)", [FRIDAY, NEXT_WEDNESDAY]),
        ("[Wed](date:departure), landing [Friday](date:arrival)", [WEDNESDAY, FRIDAY]),
        ("[3](date)-[6 May](date)", ["2027-05-03", "2027-05-06"]),
        ("[28 May](date) to the [3rd](date)", ["2027-05-28", "2027-06-03"]),
        ("[30 Dec](date) to [2 Jan 2020](date)", ["2019-12-30", "2020-01-02"]),
        ("from [November](date) to [February](date)", ["2027-11-01", "2028-02-29"]),
        ("from [Monday](date) until [today](date)", ["2027-01-04", "2027-01-05"]),
        ("[Friday](date) until [tomorrow](date)", [FRIDAY, UNKNOWN]),
        ("[20 May](date) to [18 May](date)", ["2027-05-20", UNKNOWN]),
        ("[soon](date) to [Friday](date)", [UNKNOWN, FRIDAY]),
        ("[7](time)-[9pm](time)", ["19:00", "21:00"]),
        ("[9am](time) to [5](time)", ["09:00", "17:00"]),
        ("[10pm](time) to [2](time)", ["22:00", "02:00"]),
        ("[5pm](time) to [3pm](time)", ["17:00", UNKNOWN]),
    ],
)
def test_a_range_ends_after_its_start(message, values):
    assert read(message) == values


@pytest.mark.parametrize(
    "message",
    [
        "move it from [Friday](date) to [Wednesday](date)",
        "[Friday](date), not [Wednesday](date)",
        "[Friday](date) and [Wednesday](date)",
    ],
)
def test_two_dates_need_not_be_a_range(message):
    assert read(message) == [FRIDAY, WEDNESDAY]


@pytest.mark.parametrize(
    ("asked", "message", "value"),
    [
        ("hotel_departure", "[Wednesday](date)", NEXT_WEDNESDAY),
        ("hotel_departure", "[tomorrow](date:departure)", UNKNOWN),
        ("hotel_departure", "no, I arrive on [Wednesday](date:arrival)", WEDNESDAY),
        ("cab_departure", "[Wednesday](date)", WEDNESDAY),
    ],
)
def test_a_forms_answer_ends_the_range_that_a_slot_starts(asked, message, value):
    slots = {"requested_slot": asked, "guests": 2, "hotel_arrival": FRIDAY}
    turn = Turn(slots=slots, asked_entities={"date": {"role": "departure"}})
    assert read(message, turn) == [value]


def test_a_synonym_is_read_in_place_of_the_words():
    text, [entity] = parse("[me and my wife](number)")
    assert reader().read(text, [entity | {"value": "2"}])[0]["value"] == 2


def test_an_entity_needs_no_span():
    assert reader().read("last", [{"entity": "date", "value": "Friday"}])[0]["value"] == FRIDAY


@pytest.mark.parametrize("fields", [{"entity": "city"}, {"unknown": True}, {"value": 8.5}])
def test_other_entities_and_earlier_verdicts_stand(fields):
    text, [entity] = parse("[7](number)")
    assert reader().read(text, [entity | fields]) == [entity | fields]


def test_too_long_a_span_and_too_many_values_are_unknown():
    assert read(f"[{'0' * 200}7](number)") == [UNKNOWN]
    assert read("[7](number), " * (MAX_VALUES + 1)) == [7] * MAX_VALUES + [UNKNOWN]


def test_no_value_is_logged(caplog):
    with caplog.at_level(logging.INFO):
        assert read("[4711](number) [sesame](date)") == [4711, UNKNOWN]
    assert caplog.text == ""
