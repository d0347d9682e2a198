"""What a bot's training data says about its keys and its ordinary words."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple

from rasa_openslot.storage import read_json, write_json
from rasa_openslot.text.checkpoint import is_english
from rasa_openslot.text.names import Phrase, fold, phrases

# Words below this rarity, such as `the` and `to`, name nothing.
FUNCTION_WORD = 6.0
_MAX_VALUES = 2000
_MAX_ORDINARY = 50_000
_FILE = "profile.json"


class Value(NamedTuple):
    start: int
    end: int
    key: str


@dataclass(frozen=True)
class Annotated:
    """A training example."""

    text: str
    intent: str | None
    values: tuple[Value, ...] = ()
    meanings: tuple[tuple[str, str], ...] = ()  # each entity's name and annotated `value`

    def ordinary_phrases(self) -> list[Phrase]:
        """The runs of up to three words that touch no value."""
        return [
            phrase
            for phrase in phrases(self.text, 3)
            if not any(phrase.overlap(start, end) for start, end, _ in self.values)
        ]


@dataclass(frozen=True)
class Profile:
    """Counts from the training data. Values and phrases are folded."""

    values: dict[str, dict[str, int]]  # for each key
    keys_of_intent: dict[str, list[str]]
    ordinary: dict[str, int]  # phrases outside every value
    messages: int
    free_text: list[str]  # keys whose values are prose, such as a message's body
    synonym_values: list[str] = field(default_factory=list)  # what synonyms map to, as written
    synonym_owners: dict[str, list[str]] = field(default_factory=dict)  # each folded, with its keys
    language: str | None = None  # two letters; archives of 0.2.0 have none

    @classmethod
    def of(
        cls, examples: Iterable[Annotated], synonyms: Mapping[str, str], language: str | None = None
    ) -> "Profile":
        values: dict[str, Counter[str]] = defaultdict(Counter)
        intents: dict[str, set[str]] = defaultdict(set)
        ordinary: Counter[str] = Counter()
        meanings: set[tuple[str, str]] = set()
        messages = 0
        for example in examples:
            messages += 1
            meanings.update(example.meanings)
            ordinary.update(phrase.folded for phrase in example.ordinary_phrases())
            for start, end, key in example.values:
                values[key][fold(example.text[start:end])] += 1
                intents[base_intent(example.intent)].add(key)
        return cls(
            {key: dict(values[key].most_common(_MAX_VALUES)) for key in sorted(values)},
            {intent: sorted(keys) for intent, keys in intents.items()},
            dict(ordinary.most_common(_MAX_ORDINARY)),
            messages,
            [key for key, seen in values.items() if _is_prose(seen)],
            sorted({str(to) for said, to in synonyms.items() if said.lower() != str(to).lower()}),
            _synonym_owners(synonyms, values, meanings),
            "en" if is_english(language) else re.split("[-_]", str(language).lower())[0],
        )

    def expected_keys(self, intent: str | None) -> set[str]:
        return set(self.keys_of_intent.get(base_intent(intent), ()))

    def has_value(self, key: str, folded: str) -> bool:
        return folded in self.values.get(key, ())

    def save(self, folder: Path) -> None:
        write_json(folder / _FILE, asdict(self))

    @classmethod
    def load(cls, folder: Path) -> "Profile":
        return cls(**read_json(folder / _FILE))


def base_intent(intent: str | None) -> str:
    return (intent or "").partition("/")[0]


def _synonym_owners(
    synonyms: Mapping[str, str], values: Mapping[str, Counter[str]], meanings: set[tuple[str, str]]
) -> dict[str, list[str]]:
    """The keys annotated with each synonym's value, or failing that with one of its phrases."""
    phrases_of = defaultdict(set)
    for phrase, value in synonyms.items():
        phrases_of[fold(str(value))].add(fold(phrase))
    annotated = {(key, fold(meaning)) for key, meaning in meanings}
    return {
        value: [key for key in values if value in values[key] or (key, value) in annotated]
        or [key for key in values if any(phrase in values[key] for phrase in said)]
        for value, said in phrases_of.items()
    }


def _is_prose(values: Counter[str]) -> bool:
    return sum(len(value.split()) for value in values) >= 2.75 * len(values)


class Rarity:
    """How unlikely a phrase is as ordinary words, in nats: 2 for `the`, 10 for `tomorrow`.

    `common_words` is a vocabulary by falling frequency. If it `is_complete` for the bot's language,
    any other word is rare; if not, longer words count as rarer.
    """

    UNKNOWN_WORD = 14.0
    # Words that stand together predict each other, so all but the rarest count for less.
    _LATER_WORDS = 0.6

    def __init__(self, profile: Profile, common_words: Sequence[str], is_complete: bool) -> None:
        self._is_complete = is_complete
        self._ordinary = profile.ordinary
        self._log_words = math.log(10 * max(profile.messages, 100))
        self._ranks = {word: rank for rank, word in enumerate(common_words, 1)}

    def __call__(self, folded: str) -> float:
        words = sorted(map(self._of_word, folded.split()))
        rarity = words[-1] + self._LATER_WORDS * sum(words[:-1]) if words else 0.0
        return min(rarity, self._in_training(folded))

    def is_word(self, word: str) -> bool:
        """Tells whether `word` is a word or a name in its own right, and so no typo."""
        return word in self._ranks or word in self._ordinary

    def is_in_vocabulary(self, word: str) -> bool:
        return word in self._ranks

    def _of_word(self, word: str) -> float:
        if word.isdigit():
            general = 3.0 + 1.5 * len(word)
        elif word in self._ranks:
            general = math.log(10 * self._ranks[word])  # Zipf's law
        elif self._is_complete and word.isascii() and len(word) > 3:
            general = self.UNKNOWN_WORD
        else:
            general = 3.0 + len(word.encode())
        return min(general, self.UNKNOWN_WORD, self._in_training(word))

    def _in_training(self, folded: str) -> float:
        count = self._ordinary.get(folded)
        return self._log_words - math.log(count) if count else math.inf
