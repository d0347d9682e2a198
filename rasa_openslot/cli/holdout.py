"""Split examples so that the test part holds both seen values and values that training lacks."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence

from rasa_openslot.cli.scoring import mentions
from rasa_openslot.tagging.examples import Example

_FEWEST_TO_TRAIN_ON = 2


def hold_out(examples: Sequence[Example], fraction: float, seed: int) -> set[int]:
    """Choose the test examples: about `fraction` of each intent, and never half a repeated text.

    Values are held out first, with all their examples, until they make up half of each entity's
    share. Examples drawn at random fill the rest. Training keeps at least two examples of an
    intent and half the examples of an entity.
    """
    split = _Split(examples, fraction)
    shuffle = random.Random(seed).shuffle

    holders = defaultdict(set)
    for at, found in enumerate(split.mentions):
        for mention in found:
            holders[mention.value].add(at)
    values = sorted({(each.label, each.value) for found in split.mentions for each in found})
    shuffle(values)
    for label, value in values:
        if split.taken["entity", label] < split.sizes["entity", label] * fraction / 2:
            split.take(holders[value])

    order = list(range(len(examples)))
    shuffle(order)
    for at in order:
        split.take({at})
    return split.test


def wording(text: str) -> str:
    """What two examples share if they are the same message."""
    return " ".join(text.casefold().split())


class _Split:
    """The test part so far, and how much of each intent and entity it may take."""

    def __init__(self, examples: Sequence[Example], fraction: float) -> None:
        self.mentions = [mentions(example) for example in examples]
        self.strata = [
            {("intent", example.intent or ""), *(("entity", each.label) for each in found)}
            for example, found in zip(examples, self.mentions, strict=True)
        ]
        self.sizes = Counter(stratum for strata in self.strata for stratum in strata)
        self.limits = {
            (kind, name): size // 2
            if kind == "entity"
            else min(max(1, round(size * fraction)), size - _FEWEST_TO_TRAIN_ON)
            for (kind, name), size in self.sizes.items()
        }
        self.wordings = [wording(example.text) for example in examples]
        self.twins = defaultdict(set)
        for at, text in enumerate(self.wordings):
            self.twins[text].add(at)
        self.taken: Counter[tuple[str, str]] = Counter()
        self.test: set[int] = set()

    def take(self, wanted: set[int]) -> None:
        """Move these examples and their twins to the test part, if all of them fit."""
        moving = {twin for at in wanted for twin in self.twins[self.wordings[at]]} - self.test
        counts = Counter(stratum for at in moving for stratum in self.strata[at])
        if all(self.taken[each] + count <= self.limits[each] for each, count in counts.items()):
            self.taken.update(counts)
            self.test |= moving
