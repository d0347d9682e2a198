"""The words of a table's spellings: which exist, and which spellings hold them."""

from array import array
from collections.abc import Iterator, Sequence

import numpy as np

# Words are compared by this many bytes, so whoever needs more checks the spelling itself.
_WIDTH = 32
_WORD = f"S{_WIDTH}"
_CHUNK_BYTES = 1 << 20
_MAX_COMPLETIONS = 300


class WordIndex:
    """A sorted vocabulary, and for each word the rising numbers of the spellings that have it."""

    def __init__(self, arrays: dict[str, np.ndarray]) -> None:
        self._words = arrays["words"].view(_WORD)
        self._bounds, self._postings = arrays["word_bounds"], arrays["word_postings"]

    def known(self, words: Sequence[str]) -> list[str]:
        if not len(self._words):
            return []
        wanted = _packed(words)
        found = self._words.take(self._words.searchsorted(wanted), mode="clip") == wanted
        return [word for word, is_found in zip(words, found.tolist(), strict=True) if is_found]

    def starting_with(self, prefix: str) -> list[str]:
        encoded = prefix.encode()
        first, stop = self._words.searchsorted(np.array([encoded, encoded + b"\xff"], _WORD))
        words = self._words[first : min(stop, first + _MAX_COMPLETIONS)].tolist()
        return [word.decode(errors="ignore") for word in words]

    def holding(self, words: Sequence[str]) -> np.ndarray:
        """The spellings that have all of `words`, in any order. Each is listed once."""
        if not words or len(self.known(words)) < len(words):
            return np.zeros(0, dtype=np.int32)
        places = self._words.searchsorted(_packed(words)).tolist()
        postings = [self._postings[self._bounds[at] : self._bounds[at + 1]] for at in places]
        shared, *others = sorted(postings, key=len)
        for other in others:
            shared = shared[other.take(other.searchsorted(shared), mode="clip") == shared]
        return shared


def index_words(spellings: np.ndarray) -> dict[str, np.ndarray]:
    """The arrays of a `WordIndex`. `spellings` is their UTF-8, between line feeds."""
    numbers: dict[bytes, int] = {}
    words, holders = array("i"), array("i")
    for holder, spelling in enumerate(_lines(spellings.tobytes())):
        for word in {word[:_WIDTH] for word in spelling.split()}:
            words.append(numbers.setdefault(word, len(numbers)))
            holders.append(holder)
    vocabulary = np.array(list(numbers), dtype=_WORD)
    del numbers
    order = vocabulary.argsort()
    ranks = order.argsort().astype(np.int32)[np.asarray(words)]
    return {
        "words": vocabulary[order].view(np.uint8),
        "word_bounds": np.append(0, np.bincount(ranks, minlength=len(order)).cumsum()),
        "word_postings": np.asarray(holders)[ranks.argsort(kind="stable")],
    }


def _lines(text: bytes) -> Iterator[bytes]:
    """A chunk at a time, so that a million lines are never held as objects."""
    start = 0
    while start < len(text) - 1:
        end = text.index(b"\n", min(start + _CHUNK_BYTES, len(text) - 1))
        yield from text[start + 1 : end].split(b"\n")
        start = end


def _packed(words: Sequence[str]) -> np.ndarray:
    return np.array([word.encode() for word in words], dtype=_WORD)
