"""What lookup tables, synonyms and regexes say about the words of a message."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from rasa_openslot.errors import OpenSlotError
from rasa_openslot.text.words import Word, split_words

MAX_PHRASE_WORDS = 16


def phrase_key(text: str) -> str:
    """The form in which phrases are compared: lower-case words between single spaces."""
    return " ".join(word.text.lower() for word in split_words(text))


class Hints:
    """Marks the words that a list of phrases or a pattern matches: two columns for each."""

    def __init__(self, lists: Mapping[str, Sequence[str]], patterns: Mapping[str, Sequence[str]]):
        """`lists` holds phrases in the form of `phrase_key`."""
        self._lists = dict(lists)
        self._patterns = {name: [_compile(name, p) for p in own] for name, own in patterns.items()}
        self.width = 2 * (len(lists) + len(patterns))
        self._lists_of: dict[str, tuple[int, ...]] = {}
        self._longest: dict[str, int] = {}
        for index, phrases in enumerate(lists.values()):
            own = (index,)
            for phrase in phrases:
                self._lists_of[phrase] = self._lists_of.get(phrase, ()) + own
                first, length = phrase.partition(" ")[0], phrase.count(" ") + 1
                self._longest[first] = max(self._longest.get(first, 0), length)

    @classmethod
    def learn(
        cls, lists: Mapping[str, Iterable[str]], patterns: Mapping[str, Sequence[str]]
    ) -> "Hints":
        """Index phrases as the author wrote them."""
        keyed = {name: sorted(set(map(phrase_key, own)) - {""}) for name, own in lists.items()}
        return cls(keyed, patterns)

    def mark(self, text: str, words: Sequence[Word]) -> np.ndarray:
        """`[words, width]`: whether a word begins a match, and whether it continues one."""
        marks = np.zeros((len(words), self.width), dtype=np.float32)
        for source, first, end in (*self._phrase_matches(words), *self._regex_matches(text, words)):
            if not marks[first, 2 * source + 1]:
                marks[first, 2 * source] = 1
            marks[first + 1 : end, 2 * source + 1] = 1
        return marks

    def _phrase_matches(self, words: Sequence[Word]) -> Iterable[tuple[int, int, int]]:
        lowered = [word.text.lower() for word in words]
        for first, word in enumerate(lowered):
            longest = min(self._longest.get(word, 0), MAX_PHRASE_WORDS, len(words) - first)
            for end in range(first + 1, first + longest + 1):
                for source in self._lists_of.get(" ".join(lowered[first:end]), ()):
                    yield source, first, end

    def _regex_matches(self, text: str, words: Sequence[Word]) -> Iterable[tuple[int, int, int]]:
        for source, patterns in enumerate(self._patterns.values(), start=len(self._lists)):
            for match in (match for pattern in patterns for match in pattern.finditer(text)):
                start, end = match.span()
                covered = [i for i, w in enumerate(words) if w.start < end and w.end > start]
                if covered and end > start:
                    yield source, covered[0], covered[-1] + 1

    def to_json(self) -> dict[str, Any]:
        """The arguments that rebuild this object."""
        patterns = {name: [p.pattern for p in own] for name, own in self._patterns.items()}
        return {"lists": self._lists, "patterns": patterns}


def _compile(name: str, pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern, re.IGNORECASE)
    except re.error as error:
        raise OpenSlotError(
            f"The regex '{name}' in the training data is not valid: {pattern!r} ({error})."
        ) from error
