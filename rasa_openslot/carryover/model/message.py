"""The user's message, word by word. `L` counts its words."""

from collections.abc import Sequence

import numpy as np

from rasa_openslot.carryover.model.naming import plain_word, stem
from rasa_openslot.carryover.model.profiles import TextVectors
from rasa_openslot.text.words import split_words

MAX_WORDS = 100
_MAX_CHARACTERS = 2000


class Message:
    """The words of the message. One without any reads as a single blank word."""

    def __init__(self, text: str, vectors: TextVectors) -> None:
        words = [word.text for word in split_words(text[:_MAX_CHARACTERS])]
        self.truncated = len(words) > MAX_WORDS or len(text) > _MAX_CHARACTERS
        self.words = words[:MAX_WORDS] or [""]
        self._plain = tuple(plain_word(word) for word in self.words)
        self._stems = [stem(word) for word in self.words]
        known = vectors.known_words
        self._rare = [len(w) > 2 and w.isalpha() and w not in known for w in self._plain]
        self.vectors = vectors([""])
        if words:
            raw = vectors.encoder.embed_words([self.words])[0]
            self.vectors = raw / np.linalg.norm(raw, axis=1, keepdims=True)

    def places(self, phrases: Sequence[tuple[str, ...]]) -> np.ndarray:
        """`[phrases, L]`: where each stands in the message."""
        found = np.zeros((len(phrases), len(self.words)), dtype=bool)
        for row, words in enumerate(phrases):
            if words and words[0] in self._plain:
                for start in range(len(self.words)):
                    if self._plain[start : start + len(words)] == words:
                        found[row, start : start + len(words)] = True
        return found

    def has_stem(self, sets: Sequence[frozenset[str]]) -> np.ndarray:
        """`[sets, L]`."""
        return _among(self._stems, sets)

    def has_word(self, sets: Sequence[frozenset[str]]) -> np.ndarray:
        """`[sets, L]`."""
        return _among(self._plain, sets)

    def flags(self, covered: np.ndarray, spelled: np.ndarray) -> np.ndarray:
        """`[L, 8]`. The first column is 1, which tells words from padding."""
        last = len(self.words) - 1
        shapes = [
            (True, i > 0 and word.istitle() and word != "I", plain.isdigit(), i == 0, i == last)
            for i, (word, plain) in enumerate(zip(self.words, self._plain, strict=True))
        ]
        return np.column_stack([shapes, self._rare, covered, spelled])


def _among(words: Sequence[str], sets: Sequence[frozenset[str]]) -> np.ndarray:
    found = np.zeros((len(sets), len(words)), dtype=bool)
    for row, members in enumerate(sets):
        if not members.isdisjoint(words):
            found[row] = [word in members for word in words]
    return found
