"""Which values count as held, and what they become in another slot."""

import pytest

from rasa_openslot.carryover.bot import Bot, SlotSpec
from rasa_openslot.carryover.entries import Assignment, Message
from rasa_openslot.carryover.history import History
from rasa_openslot.carryover.values import fitted


@pytest.mark.parametrize(
    ("value", "held"),
    [
        (None, False),
        ("", False),
        (" ", False),
        ([], False),
        ([""], False),
        (0, True),
        (False, True),
    ],
)
def test_a_blank_value_is_no_source(value, held):
    bot = Bot({"city": SlotSpec("city", "any")}, {}, {}, ())
    history = History(bot, [Message("hello", "greet"), Assignment("city", value)])
    assert ("city" in history.current) is held


@pytest.mark.parametrize(
    ("value", "number"),
    [
        ("4", 4),
        (" 4.0 ", 4),
        (4.0, 4),
        ("2.5", 2.5),
        ("9007199254740993", 9007199254740993),
        ("four", None),
        ("inf", None),
        (True, None),
    ],
)
def test_a_number_is_carried_exactly_or_not_at_all(value, number):
    assert repr(fitted(value, SlotSpec("count", "float"), "text")) == repr(number)
