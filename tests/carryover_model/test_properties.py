"""What holds for any situation, whatever the weights."""

import json
from dataclasses import asdict

from hypothesis import given, settings
from hypothesis import strategies as st

from rasa_openslot.carryover.situation import Outcome, Situation, Slot, Source, Target

SLOTS = [
    Slot("weather_city"),
    Slot("dest"),
    Slot("hotel_city", type="categorical", allowed=("Oslo", "Lima")),
    Slot("guests", type="float"),
    Slot("seats"),
    Slot("ok", type="bool"),
    Slot("城市", type="any"),
    Slot("_1"),
]
VALUES = ["Oslo", "Tartu", "TARTU", "4", 4.0, True, ["Oslo", "Lima"], {"a": 1}, " ", "x" * 500]
MESSAGES = st.sampled_from(["", "go there", "same again", "somewhere else", "👍"]) | st.text()


@st.composite
def situations(draw):
    held = draw(st.dictionaries(st.sampled_from(SLOTS), st.sampled_from(VALUES)))
    sources = {slot: Source(slot, value, draw(st.integers(1, 300))) for slot, value in held.items()}
    targets = tuple(
        Target(
            slot,
            sources.get(slot),
            *draw(st.tuples(*[st.booleans()] * 4)),
        )
        for slot in draw(st.lists(st.sampled_from(SLOTS), unique=True))
    )
    stated = (Source(Slot("origin"), "Tartu", 0),) * draw(st.integers(0, 1))
    return Situation(draw(MESSAGES), "travel", targets, tuple(sources.values()), stated)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(situations())
def test_decisions_respect_every_limit(model, situation):
    decisions = model.decide(situation)
    assert [d.slot for d in decisions] == [target.slot.name for target in situation.targets]
    carried = [str(d.value).lower() for d in decisions if d.outcome is Outcome.CARRY]
    assert len(carried) == len(set(carried))
    assert not (situation.stated and "tartu" in carried)
    for target, decision in zip(situation.targets, decisions, strict=True):
        json.dumps(asdict(decision), allow_nan=False)
        assert 0 <= decision.confidence <= 1
        assert "oslo" not in decision.reason.lower()
        if decision.outcome is Outcome.KEEP:
            assert decision.value is target.current.value
        elif decision.outcome is Outcome.DROP:
            assert decision.value is None
            assert target.may_drop or target.current is None
        else:
            assert target.may_carry
            assert not target.slot.allowed or decision.value in target.slot.allowed
            assert target.slot.type != "float" or decision.value == 4


def test_the_order_of_sources_changes_nothing(model):
    sources = [Source(Slot(f"city_{name}"), name, 1) for name in ("Oslo", "Lima", "Graz")]
    forward, backward = (
        model.decide(Situation("go there", "travel", (Target(Slot("dest")),), tuple(order)))
        for order in (sources, sources[::-1])
    )
    assert forward == backward
