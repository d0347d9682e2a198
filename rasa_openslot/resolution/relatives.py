"""Names that are relative to the user: the record `mum` is not meant in `Sam's mum`."""

import regex

from rasa_openslot.knowledge.table import Match
from rasa_openslot.resolution.likeness import Likeness
from rasa_openslot.resolution.nouns import Sort
from rasa_openslot.resolution.profile import FUNCTION_WORD, Rarity
from rasa_openslot.text.names import Phrase, fold

_REACH = 80  # characters
_MAX_ADJECTIVES = 2
_PRONOUNS = frozenset(["his", "her", "their", "your", "ur", "whose"])
_CONTRACTION = regex.compile(r"(it|he|she|that|t?here|let|who|what|where|when|why|how)s")
_WORD = regex.compile(r"\w+(?:['’`´ʼ]\w*)*")
_POSSESSIVE = regex.compile(r"(?i).*(?:['’`´ʼ]s|s['’`´ʼ])")
_IN_LAW = regex.compile(r"(?i)[- ]in[- ]law\b")
_OF_SOMEBODY = regex.compile(r" of (?:\p{Lu}\w*|(?:my|his|her|a) \w+)")
_OWNED = regex.compile(r"(?i)(?:['’`´ʼ]s?)? +(\w+)(?:[ -](\w+))?")
_ARTICLE = regex.compile(r"(?i)\bthe ")
_OWN = regex.compile(r"^(the|my|our) ")


class Relatives:
    def __init__(self, likeness: Likeness, rarity: Rarity) -> None:
        self._nouns, self._rarity = likeness.nouns, rarity
        self._is_english = likeness.language == "en"

    def with_owner(self, text: str, phrase: Phrase) -> Phrase | None:
        """The phrase together with the words that make it another's, if there are any."""
        if not self._is_english:
            return None
        start, end = self._start_of_owner(text, phrase.start), phrase.end
        article = _ARTICLE.search(text, max(0, phrase.start - 4), phrase.start + 4)
        if after := _IN_LAW.match(text, end) or (article and _OF_SOMEBODY.match(text, end)):
            end = after.end()
        return None if (start, end) == phrase[:2] else Phrase(start, end, fold(text[start:end]))

    def is_relative(self, typed: str, match: Match, sort: Sort) -> bool:
        """Tells whether the record goes by these words only for the user."""
        words = {_OWN.sub("", each) for each in (typed, match.spelling)}
        nouns = [word for word in words if " " not in word]
        if sort not in (Sort.PEOPLE, Sort.PLACES):
            return sort is Sort.UNKNOWN and any(map(self._nouns.can_mean_a_relative, nouns))
        name = fold(match.record()["name"])
        is_alias = not set(match.spelling.split()) <= set(name.split())
        if sort is Sort.PLACES:
            return is_alias and any(map(self._nouns.is_noun, nouns))
        return is_alias or any(map(self._nouns.can_mean_a_person, nouns))

    def owns_a_person(self, text: str, phrase: Phrase) -> bool:
        """Tells whether `phrase` is the `Sam` of `Sam's mum`, who is not the one meant."""
        owned = _OWNED.match(text, phrase.end) if self._is_english else None
        if not owned or not _POSSESSIVE.fullmatch(text[phrase.start : owned.start(1)].rstrip()):
            return False
        nouns, words = self._nouns, [fold(word) for word in owned.groups() if word]
        return nouns.means_a_person(words[0]) or any(map(nouns.can_mean_a_relative, words))

    def _start_of_owner(self, text: str, start: int) -> int:
        """Where `Sam's` or `his` starts, if only adjectives follow it. Otherwise `start`."""
        edge, words = start, list(_WORD.finditer(text, max(0, start - _REACH), start))
        for word in reversed(words[-1 - _MAX_ADJECTIVES :]):
            if text[word.end() : edge].strip(" -"):
                break
            if self._is_owner(word[0]):
                return word.start()
            if fold(word[0]) != "own" and self._rarity(fold(word[0])) < FUNCTION_WORD:
                break
            edge = word.start()
        return start

    def _is_owner(self, word: str) -> bool:
        folded = fold(word)
        if folded in _PRONOUNS or _CONTRACTION.fullmatch(folded):
            return folded in _PRONOUNS
        lacks_apostrophe = (
            folded.endswith("s")
            and not self._rarity.is_word(folded)
            and (word.istitle() or self._rarity.is_word(folded[:-1]))
        )
        return lacks_apostrophe or bool(_POSSESSIVE.fullmatch(word))
