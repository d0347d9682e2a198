"""Scores what a tracker left in the slots against the right values."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from pretraining.carryover.scripts import Script, Step, labels, replay
from rasa_openslot.carryover.model.decider import CarryoverModel

# Gives each scored step of a script with the slots' values after the decision.
Tracker = Callable[[Script], Iterator[tuple[Step, Mapping[str, Any]]]]


@dataclass(frozen=True)
class Answer:
    """One scored slot of one turn."""

    slot: str
    right: frozenset[str]
    given: frozenset[str]

    @property
    def correct(self) -> bool:
        return bool(self.given & self.right) or not (self.given or self.right)


def model_tracker(model: CarryoverModel) -> Tracker:
    """The model alone, without Rasa."""

    def track(script: Script) -> Iterator[tuple[Step, Mapping[str, Any]]]:
        for example in replay(script):
            if example.step.scored:
                yield example.step, {d.slot: d.value for d in model.decide(example.situation)}

    return track


def answers(scripts: Iterable[Script], tracker: Tracker) -> list[Answer]:
    """The tracker's answer for every scored slot."""
    return [
        Answer(slot, step.right[slot], labels(values.get(slot)))
        for script in scripts
        for step, values in tracker(script)
        for slot in step.scored
    ]


def figures(scored: list[Answer]) -> dict[str, float]:
    """Precision, recall and F1 over values, and accuracy over slots, in per cent."""
    hits = sum(bool(answer.given & answer.right) for answer in scored)
    given, wanted = sum(bool(a.given) for a in scored), sum(bool(a.right) for a in scored)
    return {
        "precision": 100 * hits / max(given, 1),
        "recall": 100 * hits / max(wanted, 1),
        "F1": 200 * hits / max(given + wanted, 1),
        "accuracy": 100 * sum(answer.correct for answer in scored) / max(len(scored), 1),
    }


def interval(scored: list[Answer]) -> tuple[float, float]:
    """Wilson's 95% interval of the accuracy, in per cent."""
    n, z = len(scored), 1.96
    share = sum(answer.correct for answer in scored) / n
    half = z * math.sqrt(share * (1 - share) / n + z * z / (4 * n * n))
    centre, scale = share + z * z / (2 * n), 100 / (1 + z * z / n)
    return scale * (centre - half), scale * (centre + half)
