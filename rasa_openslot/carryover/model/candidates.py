"""The values that a turn could use, and which of them are proposed for which slot."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any, Protocol

import numpy as np

from rasa_openslot.carryover.bot import SlotSpec
from rasa_openslot.carryover.model.naming import plain_words, spoken, value_text
from rasa_openslot.carryover.model.profiles import TextVectors, profile_of
from rasa_openslot.carryover.situation import Situation, Slot, Source, Target
from rasa_openslot.carryover.values import fitted

Keys = tuple[tuple[str, float], ...]

MAX_CANDIDATES = 24  # besides the targets' own values
MAX_PROPOSALS = 10  # for one target
_MAX_ATTRIBUTES = 16
_MAX_SOURCES = 256
_AGE_PENALTY = 0.1


class Candidate:
    """A slot's value, or one attribute of the record that the value names."""

    __slots__ = ("attribute", "keys", "profile", "source", "text", "value", "words")

    def __init__(self, source: Source, attribute: str | None = None) -> None:
        self.source, self.attribute = source, attribute
        self.value, self.keys, slot = source.value, source.keys, source.slot
        if attribute:  # It reads as a slot of its own.
            owner = source.knowledge_type or slot.name
            slot = Slot(f"{owner} {attribute}", intents=(owner, *slot.intents))
            self.value, self.keys = source.attributes[attribute], ()
        elif source.knowledge_type and not source.keys:
            self.keys = ((source.knowledge_type, 1.0),)
        self.text = value_text(self.value)
        self.words = plain_words(self.text)
        self.profile = profile_of(slot, "" if slot.intents else source.intent)

    @property
    def key(self) -> str:
        """The best key, in words."""
        return spoken(self.keys[0][0]) if self.keys else ""

    def is_current(self, target: Target) -> bool:
        """Whether this is the value that `target` holds now."""
        return self.source is target.current and not self.attribute


class Proposer(Protocol):
    """Says which candidates are worth judging for which targets."""

    def __call__(self, targets: Sequence[Target], candidates: Sequence[Candidate]) -> np.ndarray:
        """A boolean `[targets, candidates]`."""


class KeyProposer:
    """Proposes the values whose keys, or whose slots, are nearest to the target."""

    def __init__(self, vectors: TextVectors) -> None:
        self._vectors = vectors

    def __call__(self, targets: Sequence[Target], candidates: Sequence[Candidate]) -> np.ndarray:
        """A boolean `[targets, candidates]`."""
        if len(candidates) <= MAX_PROPOSALS:
            return np.ones((len(targets), len(candidates)), dtype=bool)
        nearness = _nearness(targets, candidates, self._vectors)
        return nearness >= np.sort(nearness, axis=1)[:, -MAX_PROPOSALS, None]


def gather(
    situation: Situation, vectors: TextVectors, keys_of: Callable[[str], Keys]
) -> list[Candidate]:
    """The targets' own values, then the likeliest others, each with keys.

    A value's keys are the resolver's where it gave any, and otherwise those of `keys_of`.
    """
    own = [Candidate(target.current) for target in situation.targets if target.current]
    held = {candidate.source.slot.name for candidate in own}
    others = [s for s in situation.sources if s.cleared or s.slot.name not in held]
    others = sorted(others, key=lambda s: (s.age, s.cleared, s.slot.name))[:_MAX_SOURCES]
    candidates = [Candidate(source) for source in others]
    for source in (*(candidate.source for candidate in own), *others[:MAX_CANDIDATES]):
        candidates.extend(_attributes(source))
    if len(candidates) > MAX_CANDIDATES:
        nearness = _nearness(situation.targets, candidates, vectors)
        rank = (-nearness).argsort(axis=1, kind="stable").argsort(axis=1).min(axis=0)
        chosen = rank.argsort(kind="stable")[:MAX_CANDIDATES]
        candidates = [candidates[index] for index in sorted(chosen)]
    for candidate in (*own, *candidates):
        candidate.keys = candidate.keys or keys_of(candidate.text)
    return [*own, *candidates]


def permitted(
    targets: Sequence[Target], candidates: Sequence[Candidate], proposed: np.ndarray
) -> np.ndarray:
    """`[targets, candidates]`: a target's own value, and the proposed ones that it may take."""
    return np.array(
        [
            [
                candidate.is_current(target)
                or (wanted and target.may_carry and converted(candidate, target.slot) is not None)
                for candidate, wanted in zip(candidates, row, strict=True)
            ]
            for target, row in zip(targets, proposed.tolist(), strict=True)
        ],
        dtype=bool,
    )


def converted(candidate: Candidate, slot: Slot) -> Any:
    """The candidate's value as `slot` would hold it, or None if it does not fit."""
    return fitted(candidate.value, _spec(slot.type, slot.allowed), candidate.source.slot.type)


@lru_cache(maxsize=1024)
def _spec(slot_type: str, allowed: tuple[str, ...]) -> SlotSpec:
    return SlotSpec("", slot_type, allowed)


def _attributes(source: Source) -> Iterator[Candidate]:
    for name, value in list(source.attributes.items())[:_MAX_ATTRIBUTES]:
        if name and value not in (None, ""):
            yield Candidate(source, name)


def _nearness(
    targets: Sequence[Target], candidates: Sequence[Candidate], vectors: TextVectors
) -> np.ndarray:
    """The best cosine of a target's texts with a candidate's key or slot, less a toll for age."""
    profiles = [profile_of(target.slot) for target in targets]
    wanted = vectors([text for p in profiles for text in (p.head, p.description)])
    offered = vectors([c.profile.head for c in candidates] + [c.key for c in candidates])
    cosines = (wanted @ offered.T).reshape(len(targets), 2, 2, len(candidates)).max(axis=(1, 2))
    return cosines - _AGE_PENALTY * np.log1p([c.source.age for c in candidates])
