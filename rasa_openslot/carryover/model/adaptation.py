"""What a bot's labelled stories change: the prior of each pair of slots."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rasa_openslot.carryover.model.candidates import Candidate
from rasa_openslot.carryover.model.decoding import with_none
from rasa_openslot.carryover.situation import Situation, Target

_CONFIDENCE = 0.98  # a label stops pulling once the model is this sure of it
_STEPS = 200
_RATE = 0.5
_LIMIT = 25.0


@dataclass(frozen=True)
class Lesson:
    """One labelled target: each permitted candidate's pair, its score, and whether it is right."""

    pairs: Sequence[str]
    scores: np.ndarray
    right: np.ndarray  # all false if the target is to be empty


def pair_name(situation: Situation, target: Target, candidate: Candidate) -> str:
    """The unit that labels adapt. A slot's own value counts apart for each way it can be met."""
    source = candidate.source
    origin = f"{source.slot.name}.{candidate.attribute or ''}"
    if source.slot.name == target.slot.name and not candidate.attribute:
        stated = ",".join(sorted(value.slot.name for value in situation.stated))
        origin = f"{source.intent}>{situation.intent}({stated}){source.cleared:d}"
    return f"{target.slot.name}<{origin}{'!' if target.rerun else ''}"


def fit_offsets(lessons: Sequence[Lesson], start: dict[str, float]) -> dict[str, float]:
    """Offsets to the scores of pairs, by gradient descent on the labels' cross-entropy."""
    offsets = dict(start)
    for _ in range(_STEPS):
        gradients: dict[str, list[float]] = {}
        for lesson in lessons:
            scores = lesson.scores + [offsets.get(pair, 0.0) for pair in lesson.pairs]
            chances = with_none(scores)
            wanted = np.zeros_like(chances)
            sureness = 1 - chances.sum()
            if lesson.right.any():
                best = np.where(lesson.right, scores, -np.inf).argmax()
                wanted[best], sureness = 1.0, chances[lesson.right].sum()
            if sureness < _CONFIDENCE:
                for pair, gradient in zip(lesson.pairs, (wanted - chances).tolist(), strict=True):
                    gradients.setdefault(pair, []).append(gradient)
        if not gradients:
            break
        for pair, values in gradients.items():
            moved = offsets.get(pair, 0.0) + _RATE * sum(values) / len(values) ** 0.5
            offsets[pair] = min(max(moved, -_LIMIT), _LIMIT)
    return {pair: round(offset, 3) for pair, offset in offsets.items() if abs(offset) > 0.05}
