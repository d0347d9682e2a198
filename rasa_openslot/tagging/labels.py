"""The tags that the network predicts for each word."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from rasa_openslot.tagging.examples import Example, Span
from rasa_openslot.text.words import Word

OUTSIDE = 0
FORBIDDEN = -1e4


class Kind(NamedTuple):
    """What a value is."""

    entity: str
    role: str | None = None
    group: str | None = None

    @classmethod
    def of(cls, span: Span) -> "Kind":
        """The kind of a labelled value."""
        return cls(span.entity, span.role, span.group)


class TagSet:
    """IOB tags: 0 is outside, and kind `k` begins with `2k + 1` and continues with `2k + 2`."""

    def __init__(self, kinds: Iterable[Kind]) -> None:
        self.kinds = list(kinds)
        self._index = {kind: index for index, kind in enumerate(self.kinds)}

    @classmethod
    def learn(cls, examples: Iterable[Example]) -> "TagSet":
        """Every entity, with each combination of the roles and groups that it was given."""
        roles, groups = defaultdict(set), defaultdict(set)
        for example in examples:
            for span in example.spans:
                roles[span.entity].add(span.role)
                groups[span.entity].add(span.group)
        kinds = (
            Kind(entity, role, group)
            for entity in roles
            for role, group in product(roles[entity], groups[entity])
        )
        return cls(sorted(kinds, key=repr))

    def __len__(self) -> int:
        return 2 * len(self.kinds) + 1

    def encode(self, words: Sequence[Word], spans: Iterable[Span]) -> list[int]:
        """One tag a word. A word belongs to a span that covers any of it."""
        tags = [OUTSIDE] * len(words)
        for span in spans:
            tag = begin = 2 * self._index[Kind.of(span)] + 1
            for position, word in enumerate(words):
                if word.start < span.end and word.end > span.start:
                    tags[position], tag = tag, begin + 1
        return tags

    def decode(self, tags: Sequence[int]) -> list[tuple[int, int, Kind]]:
        """The first word, last word and kind of each value in a valid sequence of tags."""
        values: list[tuple[int, int, Kind]] = []
        for position, tag in enumerate(tags):
            if tag % 2:
                values.append((position, position, self.kinds[tag // 2]))
            elif tag != OUTSIDE:
                values[-1] = (values[-1][0], position, values[-1][2])
        return values

    def asked_for(self, kinds: Iterable[Kind]) -> np.ndarray:
        """`[kinds + 1]`: 1 for each kind that answers a form's question, and lastly for any."""
        asked = np.zeros(len(self.kinds) + 1, dtype=np.float32)
        for kind in kinds:
            if kind in self._index:
                asked[self._index[kind]] = 1
            else:
                asked[:-1] += [known.entity == kind.entity for known in self.kinds]
        asked[-1] = asked.any()
        return asked.clip(max=1)

    def constraints(self, unbroken: Collection[str] = ()) -> np.ndarray:
        """`[previous, next]`: `FORBIDDEN` where a value would continue without having begun.

        A value of an `unbroken` entity also never begins where another of its kind ends.
        """
        previous, following = np.indices((len(self), len(self)))
        continues = (following % 2 == 0) & (following != OUTSIDE)
        same_value = (previous == following) | (previous == following - 1)
        moves = np.where(continues & ~same_value, FORBIDDEN, 0).astype(np.float32)
        for index, kind in enumerate(self.kinds):
            if kind.entity in unbroken:
                moves[2 * index + 1 : 2 * index + 3, 2 * index + 1] = FORBIDDEN
        return moves

    def traits(self) -> np.ndarray:
        """`[tags, traits]`: what tags share, so that a role or an entity is learned only once."""
        names: list[list[tuple[object, ...]]] = [[("outside",)]]
        for kind, position in product(self.kinds, "BI"):
            shared = [(field, value) for field, value in kind._asdict().items() if value]
            names.append([(position,), (position, kind), *shared])
        columns = {name: i for i, name in enumerate(dict.fromkeys(n for ns in names for n in ns))}
        traits = np.zeros((len(self), len(columns)), dtype=np.float32)
        for tag, own in enumerate(names):
            traits[tag, [columns[name] for name in own]] = 1
        return traits
