"""Intent accuracy and slot F1, with bootstrap confidence intervals.

Every measure is a ratio of two sums over messages: accuracy is right / all, and micro F1 is
2 * matched / (gold + predicted). So one resampling of the messages serves them all.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rasa_openslot.tagging.examples import Example

RESAMPLES = 1000
_INTERVAL = (2.5, 97.5)

_Measure = tuple[str, str | None]  # a field of `Scores`, and an entity label or None for all
_Tally = dict[_Measure, list[tuple[int, int, int]]]  # rows of message, numerator, denominator


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% interval. Scores are in percent, and gains in points."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.1f} ({self.low:.1f} to {self.high:.1f})"


@dataclass(frozen=True)
class Scores:
    """The figures of one model. One is None where there was nothing to score."""

    intent_accuracy: Estimate | None
    slot_f1: Estimate | None
    seen_f1: Estimate | None
    unseen_f1: Estimate | None
    entities: dict[str, Estimate]


class Mention(NamedTuple):
    """A span as it is scored: trimmed, with its role and group joined to its label."""

    start: int
    end: int
    label: str
    value: str


def trim(text: str) -> str:
    """`text` from its first letter or digit to its last."""
    return text.strip("".join(character for character in text if not character.isalnum()))


def mentions(example: Example) -> set[Mention]:
    """An example's spans, trimmed, with their values in lower case."""
    found = set()
    for span in example.spans:
        if value := trim(example.text[span.start : span.end]):
            start = example.text.index(value, span.start)
            label = ".".join(filter(None, (span.entity, span.role, span.group)))
            found.add(Mention(start, start + len(value), label, value.lower()))
    return found


def values_of(examples: Iterable[Example]) -> set[str]:
    """The values that count as seen after training on `examples`."""
    return {mention.value for example in examples for mention in mentions(example)}


def score(
    gold: Sequence[Example], predicted: Sequence[Example], train: Iterable[Example]
) -> Scores:
    """Score `predicted` against `gold`, message by message; `train` says which values are seen."""
    return _summarise(_resample(_tally(gold, predicted, values_of(train)), len(gold)))


def score_gain(
    gold: Sequence[Example],
    old: Sequence[Example],
    new: Sequence[Example],
    train: Iterable[Example],
) -> Scores:
    """The points that `new` gains over `old`, with intervals from the same resamples of both."""
    seen = values_of(train)
    before, after = (_resample(_tally(gold, side, seen), len(gold)) for side in (old, new))
    return _summarise({key: after[key] - before[key] for key in after if key in before})


def median(values: Sequence[float]) -> Estimate:
    """The median of latencies or the like, with its interval."""
    samples = [np.median(np.repeat(values, weights)) for weights in _weights(len(values))]
    return _estimate(np.array(samples))


def _tally(gold: Sequence[Example], predicted: Sequence[Example], seen: set[str]) -> _Tally:
    tally: _Tally = defaultdict(list)
    for row, (expected, actual) in enumerate(zip(gold, predicted, strict=True)):
        if expected.intent:
            tally["intent_accuracy", None].append((row, int(expected.intent == actual.intent), 1))
        wanted, found = mentions(expected), mentions(actual)
        for mention in wanted | found:
            counts = (row, 2, 2) if mention in wanted and mention in found else (row, 0, 1)
            tally["slot_f1", None].append(counts)
            tally["slot_f1", mention.label].append(counts)
            tally["seen_f1" if mention.value in seen else "unseen_f1", None].append(counts)
    return tally


def _weights(size: int) -> Iterator[np.ndarray]:
    """How often each message is drawn: once at first, then as in each seeded resample."""
    yield np.ones(size, dtype=int)
    random = np.random.default_rng(0)
    for _ in range(RESAMPLES):
        yield np.bincount(random.integers(size, size=size), minlength=size)


def _resample(tally: _Tally, size: int) -> dict[_Measure, np.ndarray]:
    """Each measure on the messages as they are, then on each resample; NaN where it is 0 / 0."""
    if not tally:
        return {}
    measure = np.repeat(np.arange(len(tally)), [len(rows) for rows in tally.values()])
    message, numerator, denominator = np.concatenate(list(tally.values())).T
    with np.errstate(invalid="ignore"):
        ratios = [
            np.bincount(measure, weights[message] * numerator)
            / np.bincount(measure, weights[message] * denominator)
            for weights in _weights(size)
        ]
    return dict(zip(tally, 100 * np.array(ratios).T, strict=True))


def _estimate(samples: np.ndarray) -> Estimate:
    return Estimate(float(samples[0]), *np.nanpercentile(samples[1:], _INTERVAL).tolist())


def _summarise(samples: dict[_Measure, np.ndarray]) -> Scores:
    estimates = {key: _estimate(values) for key, values in samples.items()}
    entities = {label: estimate for (_, label), estimate in estimates.items() if label}
    return Scores(
        intent_accuracy=estimates.get(("intent_accuracy", None)),
        slot_f1=estimates.get(("slot_f1", None)),
        seen_f1=estimates.get(("seen_f1", None)),
        unseen_f1=estimates.get(("unseen_f1", None)),
        entities=dict(sorted(entities.items())),
    )
