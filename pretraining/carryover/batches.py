"""Examples as padded tensors."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from pretraining.carryover.scripts import Example
from rasa_openslot.carryover.model.candidates import KeyProposer, gather, permitted
from rasa_openslot.carryover.model.features import featurize
from rasa_openslot.carryover.model.keys import ValueKeys
from rasa_openslot.carryover.model.labels import KINDS, ROLES
from rasa_openslot.carryover.model.profiles import TextVectors

UNLABELLED = -1
Row = dict[str, np.ndarray]
Batch = dict[str, torch.Tensor]


@dataclass
class Corpus:
    """A row of arrays for each example. Rows hold texts as indices into `table`."""

    rows: list[Row]
    table: np.ndarray


def encode(examples: Iterable[Example], vectors: TextVectors, keys: ValueKeys) -> Corpus:
    """Run the frozen parts once, exactly as serving does."""
    indices = {"": 0}
    rows = [row for example in examples if (row := _row(example, vectors, keys, indices))]
    return Corpus(rows, vectors(list(indices)))


def _row(
    example: Example, vectors: TextVectors, keys: ValueKeys, indices: dict[str, int]
) -> Row | None:
    situation, step, targets = example.situation, example.step, example.situation.targets
    candidates = gather(situation, vectors, keys) if targets else []
    if not candidates:
        return None
    features = featurize(situation, candidates, vectors)
    names = [target.slot.name for target in targets]
    allowed = permitted(targets, candidates, KeyProposer(vectors)(targets, candidates))
    right = allowed & [[c.text.lower() in step.right.get(n, ()) for c in candidates] for n in names]
    empty = np.array([step.right.get(name) == frozenset() for name in names])
    # An attribute is not of the kind of the slot that it hangs from.
    holders = [None if c.attribute else c.source.slot.name for c in candidates]

    def classes(slots: Sequence[str | None]) -> np.ndarray:
        known = (example.script.classes.get(slot or "") for slot in slots)
        return np.array(
            [(KINDS.index(c[0]), ROLES.index(c[1])) if c else (UNLABELLED,) * 2 for c in known]
        )

    def numbered(texts: Sequence[Sequence[str]]) -> np.ndarray:
        return np.array([[indices.setdefault(t, len(indices)) for t in row] for row in texts])

    return {
        **{name: array.astype(np.float16) for name, array in features.arrays.items()},
        "target_texts": numbered(features.target_texts),
        "value_texts": numbered(features.value_texts),
        "allowed": allowed,
        "right": right,
        "empty": empty,
        # Labels count from 1 here, so that padding with 0 leaves a place unlabelled.
        "cues": 1 + np.array([step.cues.get(name, UNLABELLED) for name in names]),
        "target_classes": 1 + classes(names),
        "value_classes": 1
        + classes([*holders, *[None] * (len(features.value_texts) - len(holders))]),
    }


def batched(rows: Sequence[Row], size: int, rng: random.Random) -> list[Batch]:
    """Batches of rows with like numbers of targets, values and words, so that little is padding."""

    def shape(row: Row) -> tuple[float, ...]:
        targets, values, words = (len(row[name]) for name in ("targets", "values", "words"))
        return (targets + 1) // 2, values // 6, words // 10, rng.random()

    ordered = sorted(rows, key=shape)
    return [_padded(ordered[start : start + size]) for start in range(0, len(ordered), size)]


def _padded(rows: Sequence[Row]) -> Batch:
    batch = {}
    for name, first in rows[0].items():
        shape = np.max([row[name].shape for row in rows], axis=0)
        padded = np.zeros((len(rows), *shape), dtype=first.dtype)
        for place, row in zip(padded, rows, strict=True):
            place[tuple(map(slice, row[name].shape))] = row[name]
        batch[name] = torch.from_numpy(padded)
    return batch
