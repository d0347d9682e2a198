"""Sentences as tensors. All their pieces are laid end to end, and so are their words."""

import random
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, islice
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from pretraining.encoder.sentences import Part, Sentence
from rasa_openslot.text.cues import ACTS, WORD_CUES
from rasa_openslot.text.pieces import PieceTokenizer
from rasa_openslot.text.words import split_words

UNKNOWN = -100
_PIECES_A_BATCH = 1280
_POOL = 2000
_LONGEST = 64
_MASKING = 0.03


class Batch(NamedTuple):
    """B sentences, with P pieces and W words in all."""

    pieces: Tensor  # [P]
    piece_counts: Tensor  # [B]
    first_piece: Tensor  # [W]
    last_piece: Tensor  # [W]
    sentence_of_word: Tensor  # [W]
    cues: Tensor  # [W, choices of all word cues]: those that may be right
    tags: Tensor  # [W]: 0 outside, then two for each slot
    slots: Tensor  # [B, slots]: those that the sentence could have had
    intents: Tensor  # [B]
    acts: Tensor  # [B, acts]: 0, 1 or UNKNOWN


class Batcher:
    """Groups sentences of similar lengths."""

    def __init__(
        self, tokenizer: PieceTokenizer, slots: Sequence[str], intents: Sequence[tuple[str, str]]
    ) -> None:
        self._tokenizer = tokenizer
        self._slots = {slot: index for index, slot in enumerate(slots)}
        self._intents = {intent: index for index, intent in enumerate(intents)}

    def batches(self, sentences: Iterator[Sentence], rng: random.Random) -> Iterator[Batch]:
        while True:
            pool = [self._read(sentence) for sentence in islice(sentences, _POOL)]
            pool = [row for row in pool if row[1] and len(row[2].ids) <= _LONGEST]
            pool.sort(key=lambda row: len(row[2].ids) * rng.uniform(0.75, 1.25))
            groups, size = [[]], 0
            for row in pool:
                if (size := size + len(row[2].ids)) > _PIECES_A_BATCH:
                    groups.append([])
                    size = len(row[2].ids)
                groups[-1].append(row)
            whole = groups[:-1] if len(groups[-1]) < 16 else groups
            yield from (self._batch(group, rng) for group in rng.sample(whole, len(whole)))

    def _read(self, sentence: Sentence) -> tuple:
        words = split_words(text := sentence.text)
        return sentence, words, self._tokenizer.encode(text, words)

    def _batch(self, rows: Sequence[tuple], rng: random.Random) -> Batch:
        ids, first, last, owners, cues, tags = [], [], [], [], [], []
        slots = np.zeros((len(rows), len(self._slots)), dtype=bool)
        for row, (sentence, words, pieces) in enumerate(rows):
            first += [len(ids) + position for position in pieces.first]
            last += [len(ids) + position for position in pieces.last]
            mask = self._tokenizer.mask_id if len(words) > 4 else None
            inner = [mask if mask and rng.random() < _MASKING else i for i in pieces.ids[1:-1]]
            ids += [pieces.ids[0], *inner, pieces.ids[-1]]
            owners += [row] * len(words)
            slots[row, [self._slots[slot] for slot in sentence.slots]] = True
            ends = list(accumulate(len(part.text) for part in sentence.parts))
            places = [None, *(bisect_right(ends, word.start) for word in words), None]
            for before, place, after in zip(places, places[1:], places[2:], strict=False):
                part = sentence.parts[place]
                edge = ("whole", "first", "last", "inner")[2 * (before == place) + (after == place)]
                cues.append(_allowed(part._replace(text="", slot=None), edge))
                # A preposition that the source counts as part of the value is a part of its own.
                led = before == place - 1 and sentence.parts[before][1:3] == (part.slot, ())
                inside = before == place or led
                tags.append(1 + 2 * self._slots[part.slot] + inside if part.slot else 0)
        sentences = [row[0] for row in rows]
        fields = (
            *(ids, [len(row[2].ids) for row in rows], first, last, owners, np.array(cues), tags),
            slots,
            [self._intents.get((one.source, one.intent), UNKNOWN) for one in sentences],
            [[float(one.acts.get(act, UNKNOWN)) for act in ACTS] for one in sentences],
        )
        return Batch(*map(torch.as_tensor, fields))


@cache
def _allowed(part: Part, edge: str) -> np.ndarray:
    known = {**part._asdict(), "edge": (edge,) * part.is_value}
    return np.array(
        [not known[cue] or one in known[cue] for cue, ones in WORD_CUES.items() for one in ones]
    )
