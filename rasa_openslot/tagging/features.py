"""Turning text into the network's inputs, the same way in training and in serving."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from rasa_openslot.tagging.hints import Hints
from rasa_openslot.text.pieces import Pieces, PieceTokenizer
from rasa_openslot.text.words import Word

SHAPE_WIDTH = 10
UNKNOWN_CHARACTER = 1
MAX_WORD_CHARACTERS = 10
_NO_PIECES = Pieces([], [], [])


@dataclass
class Features:
    """One message's inputs."""

    spellings: list[tuple[int, ...]]  # each word's character ids
    flags: np.ndarray  # [words, SHAPE_WIDTH + hints]
    pieces: Pieces


@dataclass
class Reader:
    """Everything that is needed to compute `Features`."""

    alphabet: str
    hints: Hints
    tokenizer: PieceTokenizer | None

    def __post_init__(self) -> None:
        self._character_ids = {char: i + 2 for i, char in enumerate(self.alphabet)}
        self._character_ids.update(dict.fromkeys("123456789", self._character_ids["0"]))

    def read(self, text: str, words: Sequence[Word]) -> Features:
        """The inputs for `text`, whose words are `words`."""
        pieces = self.tokenizer.encode(text, words) if self.tokenizer else _NO_PIECES
        flags = np.concatenate([_shapes(text, words, pieces), self.hints.mark(text, words)], axis=1)
        return Features([self._spell(word.text.lower()) for word in words], flags, pieces)

    def _spell(self, word: str) -> tuple[int, ...]:
        if len(word) > MAX_WORD_CHARACTERS:
            word = word[: MAX_WORD_CHARACTERS // 2] + word[-MAX_WORD_CHARACTERS // 2 :]
        return tuple([self._character_ids.get(char, UNKNOWN_CHARACTER) for char in word])


def learn_alphabet(texts: Iterable[str]) -> str:
    """The characters that occur more than once. As in the paper, all digits count as one."""
    counts = Counter(char for text in texts for char in text.lower() if char not in "0123456789")
    return "0" + "".join(sorted(char for char, count in counts.items() if count > 1))


def spelling_arrays(spellings: Sequence[Sequence[int]]) -> tuple[np.ndarray, np.ndarray]:
    """Character ids `[words, longest]`, padded with 0, and each word's length."""
    lengths = [len(spelling) for spelling in spellings]
    longest = max(lengths)
    padded = [(*spelling, *(0,) * (longest - len(spelling))) for spelling in spellings]
    return np.array(padded, dtype=np.int64), np.array(lengths, dtype=np.int64)


def _shapes(text: str, words: Sequence[Word], pieces: Pieces) -> np.ndarray:
    """What lower-casing and splitting hid. A message in capitals reads as one in lower case."""
    cased = not text.isupper()
    rare = [last > first for first, last in zip(pieces.first, pieces.last, strict=True)]
    rows = [
        (
            cased and word[0].isupper(),
            cased and word.isupper() and len(word) > 1,
            word.isdigit(),
            not word[0].isalnum(),
            "@" in word[1:],
            "." in word[1:] and "@" not in word,
            start > 0 and not text[start - 1].isspace(),
            end < len(text) and not text[end].isspace(),
            in_pieces,
            in_pieces and cased and word[0].isupper(),
        )
        for (word, start, end), in_pieces in zip(words, rare or [False] * len(words), strict=True)
    ]
    return np.array(rows, dtype=np.float32).reshape(len(words), SHAPE_WIDTH)
