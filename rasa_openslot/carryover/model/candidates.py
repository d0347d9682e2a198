"""The values that a turn could use, and which of them are proposed for which slot."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from rasa_openslot.carryover.bot import SlotSpec
from rasa_openslot.carryover.model.naming import name_words, plain_words, value_text
from rasa_openslot.carryover.model.profiles import SlotProfile, TextVectors, profile_of
from rasa_openslot.carryover.situation import Situation, Slot, Source, Target
from rasa_openslot.carryover.values import fitted

Keys = tuple[tuple[str, float], ...]

MAX_CANDIDATES = 24  # besides the targets' own values
MAX_PROPOSALS = 10  # for one target
_MAX_ATTRIBUTES = 16
_MAX_SOURCES = 256
_AGE_PENALTY = 0.1


@dataclass(frozen=True)
class Candidate:
    """A slot's value, or one attribute of the record that the value names."""

    source: Source
    attribute: str | None = None
    keys: Keys = ()

    @property
    def value(self) -> Any:
        """What a target would receive."""
        return self.source.attributes[self.attribute] if self.attribute else self.source.value

    @cached_property
    def text(self) -> str:
        """The value as the model reads it."""
        return value_text(self.value)

    @cached_property
    def words(self) -> tuple[str, ...]:
        """The value as it is compared with others."""
        return plain_words(self.text)

    @cached_property
    def profile(self) -> SlotProfile:
        """The slot that holds the value; an attribute reads as a slot of its own."""
        slot = self.source.slot
        if self.attribute:
            owner = self.source.knowledge_type or slot.name
            slot = Slot(f"{owner} {self.attribute}", intents=(owner, *slot.intents))
        return profile_of(slot, "" if slot.intents else self.source.intent)

    @property
    def key(self) -> str:
        """The best key, in words."""
        return " ".join(name_words(self.keys[0][0])) if self.keys else ""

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
    candidates = [Candidate(source, keys=_resolved_keys(source)) for source in others]
    for source in (*(candidate.source for candidate in own), *others[:MAX_CANDIDATES]):
        candidates.extend(_attributes(source))
    if len(candidates) > MAX_CANDIDATES:
        nearness = _nearness(situation.targets, candidates, vectors)
        rank = (-nearness).argsort(axis=1, kind="stable").argsort(axis=1).min(axis=0)
        chosen = rank.argsort(kind="stable")[:MAX_CANDIDATES]
        candidates = [candidates[index] for index in sorted(chosen)]
    return [with_keys(candidate, keys_of) for candidate in (*own, *candidates)]


def with_keys(candidate: Candidate, keys_of: Callable[[str], Keys]) -> Candidate:
    """`candidate` with the resolver's keys or, failing those, the key model's."""
    resolved = () if candidate.attribute else _resolved_keys(candidate.source)
    return replace(candidate, keys=resolved or keys_of(candidate.text))


def permitted(
    targets: Sequence[Target], candidates: Sequence[Candidate], proposed: np.ndarray
) -> np.ndarray:
    """`[targets, candidates]`: a target's own value, and the proposed ones that it may take."""
    return np.array(
        [
            [
                candidate.is_current(target)
                or (
                    wanted
                    and target.may_carry
                    and candidate.source.slot.name not in target.barred
                    and converted(candidate, target.slot) is not None
                )
                for candidate, wanted in zip(candidates, row, strict=True)
            ]
            for target, row in zip(targets, proposed.tolist(), strict=True)
        ],
        dtype=bool,
    )


def converted(candidate: Candidate, slot: Slot) -> Any:
    """The candidate's value as `slot` would hold it, or None if it does not fit."""
    spec = SlotSpec(slot.name, slot.type, slot.allowed)
    return fitted(candidate.value, spec, candidate.source.slot.type)


def _resolved_keys(source: Source) -> Keys:
    return source.keys or (((source.knowledge_type, 1.0),) if source.knowledge_type else ())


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
