"""Which of a table's words are inflections of a typed one. All words are folded."""

from collections import defaultdict
from functools import lru_cache
from typing import Protocol

from rasa_openslot.knowledge.wordnet import WordNet
from rasa_openslot.knowledge.words import WordIndex
from rasa_openslot.text.names import singular_forms

_SNOWBALL = {
    **{"da": "danish", "de": "german", "es": "spanish", "fi": "finnish", "fr": "french"},
    **{"hu": "hungarian", "it": "italian", "nb": "norwegian", "nl": "dutch", "no": "norwegian"},
    **{"pt": "portuguese", "ro": "romanian", "ru": "russian", "sv": "swedish"},
}
_SHORTEST_WORD = 3
# A stemmer also strips the suffixes that make another word, and those are longer.
_LONGEST_ENDING = 3


class Inflection(Protocol):
    def forms(self, word: str, listed: WordIndex) -> list[str]:
        """The listed words, other than `word`, that are inflections of it or it of them."""

    def are_forms(self, one: str, other: str) -> bool: ...


def inflection_of(language: str, wordnet: WordNet) -> Inflection:
    """`language` is a two-letter code."""
    if language == "en":
        return Plurals(wordnet)
    return Stems(_SNOWBALL[language]) if language in _SNOWBALL else Uninflected()


class Uninflected:
    def forms(self, word: str, listed: WordIndex) -> list[str]:
        return []

    def are_forms(self, one: str, other: str) -> bool:
        return False


class Plurals:
    """English. Its stemmers miss `scarves`, and join `universe` with `university`."""

    def __init__(self, wordnet: WordNet) -> None:
        self._singulars = {**wordnet.irregular_plurals(), "people": "person"}
        self._plurals = defaultdict(list)
        for plural, singular in self._singulars.items():
            self._plurals[singular].append(plural)
        self._other_number = lru_cache(maxsize=16_384)(self._forms_of)

    def forms(self, word: str, listed: WordIndex) -> list[str]:
        forms = self._other_number(word)
        return listed.known(forms) if forms else []

    def are_forms(self, one: str, other: str) -> bool:
        return other in self._other_number(one)

    def _forms_of(self, word: str) -> list[str]:
        guesses = [*singular_forms(word)[1:], word[:-1], self._singulars.get(word, "")]
        singulars = [guess for guess in guesses if word in self._plurals_of(guess)]
        return sorted({*singulars, *self._plurals_of(word)} - {word})

    def _plurals_of(self, word: str) -> list[str]:
        if len(word) < _SHORTEST_WORD or not word.isalpha():
            return []
        if word.endswith(("s", "x", "z", "sh")):
            regular = [word + "es"]
        elif word.endswith(("ch", "o")):
            regular = [word + "es", word + "s"]
        elif word.endswith("y") and word[-2] not in "aeiou":
            regular = [word[:-1] + "ies", word + "s"]
        else:
            regular = [word + "s", *([word[:-2] + "en"] if word.endswith("man") else [])]
        return regular + self._plurals.get(word, [])


class Stems:
    """Any language for which NLTK has a Snowball stemmer."""

    def __init__(self, language: str) -> None:
        from nltk.stem.snowball import SnowballStemmer  # Seconds to import, so not for English.

        self._stem = SnowballStemmer(language).stem
        self._roots = lru_cache(maxsize=16_384)(self._roots_of)

    def forms(self, word: str, listed: WordIndex) -> list[str]:
        roots = self._roots(word)
        similar = listed.starting_with(min(roots, key=len)) if roots else []
        similar = [other for other in similar if abs(len(other) - len(word)) <= _LONGEST_ENDING]
        return [other for other in similar if self.are_forms(word, other)]

    def are_forms(self, one: str, other: str) -> bool:
        return one != other and not self._roots(one).isdisjoint(self._roots(other))

    def _roots_of(self, word: str) -> frozenset[str]:
        """The word itself is one: a stemmer may cut a name that has no ending."""
        if len(word) < _SHORTEST_WORD or not word.isalpha():
            return frozenset()
        unfolded = [word, word[:-1] + "й"] if word.endswith("и") else [word]
        shortest = max(2, len(word) - _LONGEST_ENDING)
        return frozenset(
            root for root in (word, *map(self._stem, unfolded)) if len(root) >= shortest
        )
