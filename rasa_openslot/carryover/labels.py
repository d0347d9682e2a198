"""The outcomes that training stories state, remembered so that they always hold."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from rasa_openslot.carryover.bot import CONTEXT_TURNS
from rasa_openslot.carryover.situation import Situation, Source
from rasa_openslot.carryover.values import identity

LABEL_CONTEXT_TURNS = 8


@dataclass(frozen=True)
class Label:
    """What one story step says of one slot."""

    intent: str
    slot: str
    source: str | None  # the slot whose value it takes, its own for a keep; None for a drop
    depth: int  # which of the source's values: 0 for the latest, 1 for the one before
    wording: str  # empty if the step has no text
    context: tuple[str, ...]  # the story's previous intents
    stated: tuple[str, ...]  # the slots that the message fills
    values: tuple[tuple[str, str], ...]  # what the slots had held


def wording(text: str) -> str:
    """A text without its letter case, punctuation and spacing."""
    return " ".join(re.findall(r"\w+", text.casefold())) or text.strip()


def values_of(situation: Situation) -> tuple[tuple[str, str], ...]:
    return tuple(sorted({(s.slot.name, str(identity(s.value))) for s in situation.sources}))


def offered(situation: Situation, slot: str, source: str) -> list[Source]:
    """The values that `source` offers to the target `slot`, the latest first."""
    own = [t.current for t in situation.targets if t.slot.name == slot == source and t.current]
    held = [s for s in situation.sources if s.slot.name == source and not (own and not s.cleared)]
    return own + sorted(held, key=lambda s: (s.cleared, s.age))


class Labels:
    """Finds the label of the story that a conversation is following."""

    def __init__(self, labels: Iterable[Label] = ()) -> None:
        self.all = tuple(dict.fromkeys(labels))
        self._index: dict[tuple[str, str, tuple[str, ...]], list[Label]] = defaultdict(list)
        for label in self.all:
            self._index[label.intent, label.slot, label.context[-CONTEXT_TURNS:]].append(label)

    def find(self, situation: Situation, slot: str, context: tuple[str, ...]) -> Label | None:
        """The closest story's label, unless an equally close one disagrees."""
        said = wording(situation.message)
        candidates = [
            label
            for tail in {context[len(context) - n :] for n in range(CONTEXT_TURNS + 1)}
            for label in self._index.get((situation.intent, slot, tail), ())
            if label.wording in ("", said) or not said
        ]
        if not candidates:
            return None
        stated = tuple(sorted(source.slot.name for source in situation.stated))
        values = set(values_of(situation))
        slots = {name for name, _ in values}

        def closeness(label: Label) -> tuple[int, ...]:
            return (
                label.wording == said,
                _shared_tail(label.context, context),
                label.context == context,
                label.stated == stated,
                -len(slots.symmetric_difference(name for name, _ in label.values)),
                values == set(label.values),
            )

        ranks = [closeness(label) for label in candidates]
        best = max(ranks)
        closest = [label for label, rank in zip(candidates, ranks, strict=True) if rank == best]
        agreed = len({(label.source, label.depth) for label in closest}) == 1
        return closest[0] if agreed else None


def _shared_tail(one: tuple[str, ...], other: tuple[str, ...]) -> int:
    pairs = list(zip(reversed(one), reversed(other), strict=False))
    return next((n for n, (a, b) in enumerate(pairs) if a != b), len(pairs))
