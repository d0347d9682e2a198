"""Dialogues with gold labels, in one form for every source, and their replay as situations."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from rasa_openslot.carryover.model.labels import Cue
from rasa_openslot.carryover.situation import (
    HISTORY_TURNS,
    Setter,
    Situation,
    Slot,
    Source,
    Target,
    Turn,
)


@dataclass
class Step:
    """A user turn. `right` holds each labelled slot's acceptable values; none means empty."""

    message: str
    intent: str
    stated: dict[str, Any] = field(default_factory=dict)
    right: dict[str, frozenset[str]] = field(default_factory=dict)
    scored: tuple[str, ...] = ()  # the slots that a benchmark counts
    cues: dict[str, Cue] = field(default_factory=dict)
    form: bool = False  # the turn starts a form
    rerun: bool = False  # and that form has run before
    settled: dict[str, Any] = field(default_factory=dict)  # gold carries and drops
    offered: list[tuple[str, Any]] = field(default_factory=list)  # what the bot's action then sets
    reply: str = ""
    facts: dict[str, dict[str, Any]] = field(default_factory=dict)  # slot -> resolver's fields


@dataclass
class Script:
    """A dialogue with its bot's slots, and the kind and role of each where they are known."""

    slots: Mapping[str, Slot]
    steps: list[Step]
    classes: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    domains: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Example:
    """A step as the model sees it."""

    situation: Situation
    step: Step
    script: Script


def labels(*values: Any) -> frozenset[str]:
    """Acceptable values, in the form in which they are compared."""
    return frozenset(str(value).lower() for value in values if value is not None)


def replay(script: Script) -> Iterator[Example]:
    """The situation of each step that has a label, with all earlier steps gold."""
    log: list[tuple[int, Source]] = []  # every value set, with the number of its step
    current: dict[str, int] = {}  # slot -> position in the log

    def record(number: int, name: str, value: Any, setter: Setter) -> None:
        step = script.steps[number]
        current.pop(name, None)
        if value is not None:
            current[name] = len(log)
            facts = step.facts.get(name, {})
            log.append((number, Source(script.slots[name], value, 0, setter, step.intent, **facts)))

    for number, step in enumerate(script.steps):
        earlier = len(log)
        for name, value in step.stated.items():
            record(number, name, value, Setter.USER)
        if step.right or step.cues:
            latest = {
                (source.slot.name, str(source.value)): replace(
                    source, age=number - when, cleared=current.get(source.slot.name) != position
                )
                for position, (when, source) in enumerate(log[:earlier])
            }
            stated = tuple(source for _, source in log[earlier:])
            yield Example(_situation(script, number, tuple(latest.values()), stated), step, script)
        for name, value in step.settled.items():
            record(number, name, value, Setter.POLICY)
        for name, value in step.offered:
            record(number, name, value, Setter.ACTION)


def _situation(
    script: Script, number: int, sources: tuple[Source, ...], stated: tuple[Source, ...]
) -> Situation:
    step = script.steps[number]
    held = {source.slot.name: source for source in sources if not source.cleared}
    targets = tuple(
        Target(slot, held.get(name), required=step.form, rerun=step.rerun and name in held)
        for name, slot in script.slots.items()
        if step.intent in slot.intents and name not in step.stated
    )
    history = script.steps[max(0, number - HISTORY_TURNS) : number]
    return Situation(
        message=step.message,
        intent=step.intent,
        targets=targets,
        sources=sources,
        stated=stated,
        history=tuple(Turn(turn.message, turn.intent, turn.reply) for turn in history),
    )
