"""Lessons as padded tensors."""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from rasa_openslot.tagging import upstream
from rasa_openslot.tagging.augmentation import Lesson
from rasa_openslot.tagging.examples import Example
from rasa_openslot.tagging.features import SHAPE_WIDTH, UNKNOWN_CHARACTER, spelling_arrays
from rasa_openslot.tagging.network import Inputs
from rasa_openslot.tagging.schema import Schema
from rasa_openslot.text.words import split_words

NO_CLASS = -100
CHARACTER_NOISE = 0.02
PIECE_MASKING = 0.08
HINT_DROPOUT = 0.2
UPSTREAM_DROPOUT = 0.3
POOL_BATCHES = 4


class Batch(NamedTuple):
    """A batch's inputs, its classes `[B]`, its tags `[B, T]`, and whose tags count `[B]`."""

    inputs: Inputs
    classes: Tensor
    tags: Tensor
    tagged: Tensor


def batch_indices(lengths: Sequence[int], size: int, rng: random.Random) -> Iterator[list[int]]:
    """Endless batches that go through all examples, each of broadly similar lengths."""
    waiting: list[int] = []
    while True:
        while len(waiting) < size * POOL_BATCHES:
            waiting += rng.sample(range(len(lengths)), len(lengths))
        pool = [waiting.pop(0) for _ in range(size * POOL_BATCHES)]
        if len(lengths) >= len(pool):
            pool.sort(key=lambda index: lengths[index] * rng.uniform(0.7, 1.3))
        else:
            rng.shuffle(pool)
        for start in rng.sample(range(0, len(pool), size), POOL_BATCHES):
            yield pool[start : start + size]


class Collator:
    """Builds batches. With `rng`, it also drops some of the inputs that could be relied on."""

    def __init__(
        self, schema: Schema, features: Sequence[upstream.Upstream | None], device: torch.device
    ) -> None:
        self._schema, self._upstream, self._device = schema, features, device
        self._classes = {intent: index for index, intent in enumerate(schema.intents)}

    def __call__(self, lessons: Sequence[Lesson], rng: random.Random | None = None) -> Batch:
        schema = self._schema
        sentences = [split_words(lesson.example.text) for lesson in lessons]
        shape = (len(lessons), max(map(len, sentences)))
        word_ids, first, last, tags = np.zeros((4, *shape), dtype=np.int64)
        flags = np.zeros((*shape, schema.flag_count), dtype=np.float32)
        extra = np.zeros((shape[0], shape[1] + 1, upstream.WIDTH * schema.upstream), np.float32)
        spellings: dict[tuple[int, ...], int] = {}
        pieces: list[int] = []
        piece_counts = []
        for row, (lesson, words) in enumerate(zip(lessons, sentences, strict=True)):
            features, n = schema.reader.read(lesson.example.text, words), len(words)
            word_ids[row, :n] = [
                spellings.setdefault(s, len(spellings)) for s in features.spellings
            ]
            flags[row, :n] = features.flags
            tags[row, :n] = schema.tags.encode(words, lesson.example.spans)
            if features.pieces.ids:
                first[row, :n] = np.add(features.pieces.first, len(pieces))
                last[row, :n] = np.add(features.pieces.last, len(pieces))
            pieces += self._masked(features.pieces.ids, rng)
            piece_counts.append(len(features.pieces.ids))
            if rng and rng.random() < HINT_DROPOUT:
                flags[row, :, SHAPE_WIDTH:] = 0
            known = None if lesson.origin is None else self._upstream[lesson.origin]
            if known and schema.upstream and not (rng and rng.random() < UPSTREAM_DROPOUT):
                extra[row, : n + 1] = known.dense(words)

        characters, word_lengths = spelling_arrays(list(spellings))
        if rng:
            noise = np.random.default_rng(rng.getrandbits(32)).random(characters.shape)
            characters[noise < CHARACTER_NOISE] = UNKNOWN_CHARACTER
        asked = [schema.tags.asked_for([one.asked] if one.asked else []) for one in lessons]
        fields = (
            *(characters, word_lengths, flags, np.stack(asked), np.array(pieces, dtype=np.int64)),
            *(first, last, extra, word_ids, list(map(len, sentences)), piece_counts),
            *([self._class_of(lesson) for lesson in lessons], tags),
            [lesson.tagged for lesson in lessons],
        )
        *inputs, classes, gold, tagged = (
            torch.as_tensor(field, device=self._device) for field in fields
        )
        return Batch(Inputs(*inputs), classes, gold, tagged)

    def as_written(
        self, examples: Sequence[Example], size: int
    ) -> Iterator[tuple[list[int], Batch]]:
        """Every example once and unchanged, shortest first, with each batch's indices."""
        order = sorted(range(len(examples)), key=lambda index: len(examples[index].text))
        for at in range(0, len(order), size):
            indices = order[at : at + size]
            yield indices, self([Lesson(examples[index], origin=index) for index in indices])

    def _masked(self, ids: list[int], rng: random.Random | None) -> list[int]:
        """The pieces, a few of them hidden. The encoder's two markers stay."""
        tokenizer = self._schema.reader.tokenizer
        if not (rng and tokenizer and tokenizer.mask_id):
            return ids
        inner = [tokenizer.mask_id if rng.random() < PIECE_MASKING else i for i in ids[1:-1]]
        return [ids[0], *inner, ids[-1]]

    def _class_of(self, lesson: Lesson) -> int:
        if lesson.purpose:
            return self._schema.class_count + lesson.purpose.value
        return self._classes.get(lesson.example.intent or "", NO_CLASS)
