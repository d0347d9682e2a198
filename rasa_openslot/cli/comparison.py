"""What two trials on one split show: figures, a verdict, and the messages that they parse apart."""

import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from rasa_openslot.cli.scoring import (
    Estimate,
    Mention,
    median,
    mentions,
    score,
    score_gain,
    values_of,
)
from rasa_openslot.cli.terminal import listing
from rasa_openslot.tagging.examples import Example

if TYPE_CHECKING:
    from rasa_openslot.cli.trial import Prediction, Trial

# Resampling a handful of values gives an interval that is too narrow, or has no width at all.
_FEWEST_TO_JUDGE = 10


@dataclass(frozen=True)
class Accuracy:
    """One measure of both configs, and the number of gold messages or values that it rests on."""

    name: str
    count: int
    old: Estimate | None
    new: Estimate | None
    gain: Estimate | None

    @property
    def trend(self) -> str:
        """`better` or `worse` where the gain's interval leaves out zero."""
        if self.gain is None:
            return "unmeasured"
        if self.count < _FEWEST_TO_JUDGE:
            return "scarce"
        if self.gain.low <= 0 <= self.gain.high:
            return "unclear"
        return "better" if self.gain.low > 0 else "worse"


@dataclass(frozen=True)
class Cost:
    name: str
    unit: str
    old: float
    new: float
    intervals: tuple[Estimate, Estimate] | None = None


@dataclass(frozen=True)
class Difference:
    """A message that the configs parse differently: `fixed`, `broken`, or wrong in `both`."""

    kind: str
    gold: Example
    old: "Prediction"
    new: "Prediction"

    def expected(self, seen: set[str]) -> dict[Mention, str]:
        return {each: "seen" if each.value in seen else "unseen" for each in mentions(self.gold)}

    def graded(self, prediction: "Prediction") -> dict[Mention, str]:
        """Each value found as `right` or `wrong`, and as `missed` those that none touches."""
        wanted, found = mentions(self.gold), mentions(prediction.example)
        grades = {each: "right" if each in wanted else "wrong" for each in found}
        for each in wanted:
            if not any(other.start < each.end and each.start < other.end for other in found):
                grades[each] = "missed"
        return grades


@dataclass(frozen=True)
class Comparison:
    accuracies: list[Accuracy]
    entities: list[Accuracy]
    costs: list[Cost]
    differences: list[Difference]
    fallbacks: tuple[int, int]
    seen: set[str]

    @property
    def verdict(self) -> str:
        sentences = [
            f"{opening} {listing(names)}."
            for trend, opening in (
                ("better", "The new config is better in"),
                ("worse", "The new config is worse in"),
                ("unclear", "There is no clear difference in"),
                ("scarce", "There are too few cases to judge"),
            )
            if (names := [row.name for row in self.accuracies if row.trend == trend])
        ]
        return " ".join(sentences)


def compare_trials(
    old: "Trial", new: "Trial", train: Sequence[Example], test: Sequence[Example]
) -> Comparison:
    """Score both trials, on the entities that the examples annotate and no others."""
    annotated = {span.entity for example in (*train, *test) for span in example.spans}
    before, after = ([_within(annotated, each) for each in t.predictions] for t in (old, new))
    predicted = [[prediction.example for prediction in side] for side in (before, after)]
    scores = [score(test, side, train) for side in predicted]
    scores.append(score_gain(test, predicted[0], predicted[1], train))

    seen = values_of(train)
    gold = [mention for example in test for mention in mentions(example)]
    unseen = sum(mention.value not in seen for mention in gold)
    accuracies = [
        Accuracy(name, count, *(getattr(each, field) if count else None for each in scores))
        for name, field, count in (
            ("intent accuracy", "intent_accuracy", sum(bool(each.intent) for each in test)),
            ("slot F1", "slot_f1", len(gold)),
            ("seen-value F1", "seen_f1", len(gold) - unseen),
            ("unseen-value F1", "unseen_f1", unseen),
        )
    ]
    entities = [
        Accuracy(label, count, *(each.entities[label] for each in scores))
        for label, count in sorted(Counter(mention.label for mention in gold).items())
    ]
    differences = [
        Difference(_kind(expected, first.example, second.example), expected, first, second)
        for expected, first, second in zip(test, before, after, strict=True)
        if not _agree(first.example, second.example)
    ]
    differences.sort(key=lambda each: ("broken", "fixed", "both").index(each.kind))
    fallbacks = sum(each.fell_back for each in before), sum(each.fell_back for each in after)
    return Comparison(accuracies, entities, _costs(old, new), differences, fallbacks, seen)


def _within(entities: set[str], prediction: "Prediction") -> "Prediction":
    spans = tuple(span for span in prediction.example.spans if span.entity in entities)
    return replace(prediction, example=replace(prediction.example, spans=spans))


def _agree(one: Example, other: Example) -> bool:
    return one.intent == other.intent and mentions(one) == mentions(other)


def _kind(gold: Example, old: Example, new: Example) -> str:
    return "fixed" if _agree(gold, new) else "broken" if _agree(gold, old) else "both"


def _costs(old: "Trial", new: "Trial") -> list[Cost]:
    times = [[each.milliseconds for each in trial.predictions] for trial in (old, new)]
    medians = median(times[0]), median(times[1])
    slowest = [statistics.quantiles(each, n=20, method="inclusive")[-1] for each in times]
    first, second = old.training, new.training
    costs = [
        Cost("training time", "s", first.seconds, second.seconds),
        Cost("median latency", "ms", medians[0].value, medians[1].value, medians),
        Cost("95th-percentile latency", "ms", slowest[0], slowest[1]),
        Cost("archive", "MB", first.archive_megabytes, second.archive_megabytes),
    ]
    if first.peak_megabytes and second.peak_megabytes:
        costs.append(Cost("memory in training", "MB", first.peak_megabytes, second.peak_megabytes))
    return costs
