"""The key model's three input streams: context (C), features (F) and keys (H).

Each stream is a fixed number of rows. A row is a unit vector of the frozen encoder followed by a
one-hot tag that says what the row is, and an absent row is all zeros. Training and serving build
them with this same code.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import regex

from rasa_openslot.knowledge.wordnet import MAX_HYPERNYMS, WordNet
from rasa_openslot.text.frozen import FrozenEncoder
from rasa_openslot.text.names import fold, singular_forms, spell_out
from rasa_openslot.text.words import split_words

TAGS = 4
# C: the bot's question, the whole message, words to the left, the value, words to the right.
LEFT_WORDS, RIGHT_WORDS = 6, 4
PROMPT_ROW, MESSAGE_ROW, VALUE_ROW = 0, 1, 2 + LEFT_WORDS
CONTEXT_ROWS = VALUE_ROW + 1 + RIGHT_WORDS
# F: the value, then related terms. The paper's limit.
FEATURE_ROWS = 10
KIND_TAG, ATTRIBUTE_TAG, HYPERNYM_TAG = 1, 2, 3
# H: the name, the description, their words, the name's hypernyms.
KEY_WORDS = 13
KEY_ROWS = 2 + KEY_WORDS + MAX_HYPERNYMS
LINKS = 5

# A long text is read in blocks with a margin, so that the values in one block share a pass.
_BLOCK_WORDS, _MARGIN_WORDS = 48, 16
_MAX_PROMPT_CHARACTERS = 200
_SENTENCE_END = regex.compile(r"(?<=[.!?])\s+")
# Words that end a key's name without saying what its values are.
_LABEL_WORDS = frozenset(["name", "title", "type", "id", "the"])


@dataclass(frozen=True)
class Key:
    """A kind of value: an entity, a slot or a knowledge base's type."""

    name: str
    description: str = ""


@dataclass(frozen=True)
class Mention:
    """The value `text[start:end]`, with what is known around it.

    `prompt` is the bot's message before `text`. `kinds` are the types of the records that have
    this name, and `attributes` are those records' categories, such as a genre.
    """

    text: str
    start: int
    end: int
    prompt: str = ""
    kinds: tuple[str, ...] = ()
    attributes: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, value: str, context: str = "", prompt: str = "", kinds: Sequence[str] = ()
    ) -> "Mention":
        """The mention of `value` in `context`, or of the value alone if the context lacks it."""
        pattern = rf"(?<!\w){regex.escape(value)}(?!\w)"
        found = regex.search(pattern, context, regex.IGNORECASE) if context else None
        text, (start, end) = (context, found.span()) if found else (value, (0, len(value)))
        return cls(text, start, end, prompt, tuple(kinds))

    @property
    def value(self) -> str:
        return self.text[self.start : self.end]


class KeyMeaning(NamedTuple):
    """What a key's values are: the words that may name their kind, and WordNet's senses."""

    names: frozenset[str]
    senses: frozenset[int]
    described_senses: frozenset[int]


class Streams:
    """Builds the streams. Without `wordnet`, no row or link comes from it."""

    def __init__(self, encoder: FrozenEncoder, wordnet: WordNet | None) -> None:
        self.encoder = encoder
        self.wordnet = wordnet
        self.term = lru_cache(maxsize=4096)(lambda text: encoder.embed([text])[0])
        self.meaning = lru_cache(maxsize=4096)(self._meaning)
        self._noun = lru_cache(maxsize=4096)(self._look_up_noun)
        self._words = lru_cache(maxsize=8)(split_words)

    def context(self, mention: Mention) -> np.ndarray:
        """`[CONTEXT_ROWS, width + TAGS]`. The value's tags give its length and its digits."""
        words = self._words(mention.text)
        rows = self._blank(CONTEXT_ROWS)
        if question := _question(mention.prompt):
            self._fill(rows[PROMPT_ROW], self.term(question), 0)
        first = bisect_right(words, mention.start, key=lambda word: word.end)
        last = bisect_left(words, mention.end, key=lambda word: word.start)
        if first >= last:
            return rows
        block = first - first % _BLOCK_WORDS
        offset = max(0, block - _MARGIN_WORDS)
        read = words[offset : block + _BLOCK_WORDS + _MARGIN_WORDS]
        vectors = self.encoder.embed_words([[word.text for word in read]])[0]
        first, last = first - offset, last - offset
        left, right = vectors[:first][-LEFT_WORDS:], vectors[last:][:RIGHT_WORDS]
        self._fill(rows[MESSAGE_ROW], vectors.sum(axis=0), 0)
        self._fill(rows[VALUE_ROW - len(left) : VALUE_ROW], left, 0)
        self._fill(rows[VALUE_ROW + 1 : VALUE_ROW + 1 + len(right)], right, 0)
        self._fill(rows[VALUE_ROW], vectors[first:last].sum(axis=0), 1)
        rows[VALUE_ROW, -2] = np.log(min(last - first, 12))
        rows[VALUE_ROW, -1] = any(word.text.isdigit() for word in read[first:last])
        return rows

    def features(self, mention: Mention, context: np.ndarray) -> np.ndarray:
        """`[FEATURE_ROWS, width + TAGS]`. The user's knowledge comes before WordNet's."""
        terms = [(spell_out(kind), KIND_TAG) for kind in mention.kinds]
        terms += [(attribute, ATTRIBUTE_TAG) for attribute in mention.attributes]
        terms += [(hypernym, HYPERNYM_TAG) for hypernym in self._noun(mention.value)[0]]
        rows = self._blank(FEATURE_ROWS)
        rows[0, :-TAGS], rows[0, -TAGS] = context[VALUE_ROW, :-TAGS], 1
        for row, (term, tag) in zip(rows[1:], terms, strict=False):
            row[:-TAGS], row[tag - TAGS] = self.term(term), 1
        return rows

    def key(self, key: Key) -> np.ndarray:
        """`[KEY_ROWS, width + TAGS]`."""
        name = spell_out(key.name) or key.name
        described = f"{name}: {key.description}" if key.description else name
        words = [word.text for word in split_words(described)][:KEY_WORDS]
        rows = self._blank(KEY_ROWS)
        self._fill(rows[0], self.term(name), 0)
        self._fill(rows[1], self.term(key.description or name), 1)
        if words:
            self._fill(rows[2 : 2 + len(words)], self.encoder.embed_words([words])[0], 2)
        hypernyms = self.wordnet.hypernyms(_head(name)) if self.wordnet else []
        for row, hypernym in zip(rows[2 + KEY_WORDS :], hypernyms, strict=False):
            self._fill(row, self.term(hypernym), 3)
        return rows

    def links(self, mention: Mention, keys: Sequence[Key]) -> np.ndarray:
        """`[keys, LINKS]`: facts that vectors only approximate, each 0 or 1.

        A record's type is the key; it is a kind of the key; an attribute is the key; the value is
        a kind of the key; the value is a kind of something in the key's description.
        """
        types = [self.meaning(Key(kind)) for kind in mention.kinds]
        type_names = {name for kind in types for name in kind.names}
        type_kinds = {up for kind in types for up in self.lineages(kind.senses)}
        attributes = {form for text in mention.attributes for form in singular_forms(fold(text))}
        kinds = self._noun(mention.value)[1]
        return np.array(
            [
                (
                    not names.isdisjoint(type_names),
                    not senses.isdisjoint(type_kinds),
                    not names.isdisjoint(attributes),
                    not senses.isdisjoint(kinds),
                    not described.isdisjoint(kinds),
                )
                for names, senses, described in map(self.meaning, keys)
            ],
            dtype=np.float32,
        ).reshape(len(keys), LINKS)

    def is_a(self, value: str, key: Key) -> bool:
        """Tells whether WordNet lists `value` as a kind or an instance of the key."""
        return not self.meaning(key).senses.isdisjoint(self._noun(value)[1])

    def lineages(self, senses: frozenset[int]) -> frozenset[int]:
        """Returns `senses` and everything above them."""
        return frozenset().union(*map(self.wordnet.lineage, senses)) if self.wordnet else senses

    def _meaning(self, key: Key) -> KeyMeaning:
        name = spell_out(key.name)
        names = frozenset([*singular_forms(name), *singular_forms(plain_name(name))])
        if self.wordnet is None:
            return KeyMeaning(names, frozenset(), frozenset())
        words = [word for word in fold(key.description).split() if word not in _LABEL_WORDS]
        return KeyMeaning(
            names,
            frozenset(self.wordnet.senses(name) or self.wordnet.senses(_head(name))),
            frozenset(s for word in words if len(word) > 2 for s in self.wordnet.senses(word)),
        )

    def _look_up_noun(self, value: str) -> tuple[list[str], frozenset[int]]:
        if self.wordnet is None:
            return [], frozenset()
        noun = fold(value)
        return self.wordnet.hypernyms(noun), self.wordnet.kinds(noun)

    def _blank(self, rows: int) -> np.ndarray:
        return np.zeros((rows, self.encoder.width + TAGS), dtype=np.float32)

    @staticmethod
    def _fill(rows: np.ndarray, vectors: np.ndarray, tag: int) -> None:
        rows[..., :-TAGS] = vectors / np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True))
        rows[..., tag - TAGS] = 1


def _question(prompt: str) -> str:
    """What the bot asked, or else its last sentence. The rest varies, and would not be cached."""
    sentences = _SENTENCE_END.split(prompt.strip()[-2 * _MAX_PROMPT_CHARACTERS :])
    asked = [sentence for sentence in sentences if sentence.endswith("?")] or sentences[-1:]
    return " ".join(asked)[-_MAX_PROMPT_CHARACTERS:]


def plain_name(name: str) -> str:
    """`movie_name` and `name of movie` are `movie`."""
    words = [word for word in spell_out(name).split() if word not in _LABEL_WORDS]
    return " ".join(words).removeprefix("of ") or name


def _head(name: str) -> str:
    """The noun that says what a key's values are: `city` in `hotel city` and `city of event`."""
    words = plain_name(name).partition(" of ")[0].split()
    return next((word for word in reversed(words) if word.isalpha()), name)
