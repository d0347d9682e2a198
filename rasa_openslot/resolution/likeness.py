"""When words that are not quite a record's name still mean it: inflections, typos and parts."""

from collections.abc import Sequence

from rasa_openslot.knowledge import typos
from rasa_openslot.knowledge.inflection import inflection_of
from rasa_openslot.knowledge.table import Match
from rasa_openslot.knowledge.wordnet import WordNet
from rasa_openslot.resolution.nouns import Nouns, Sort
from rasa_openslot.resolution.profile import FUNCTION_WORD, Rarity

# Languages in which the names of people and places take case endings.
_DECLINING = ("ru", "fi", "hu")
_VOWELS = tuple("aeio")
_RUSSIAN_FEMININE = ("а", "я", "ои", "еи")  # folded
_RUSSIAN_VOWELS = tuple("аеиоуыэюя")
# The rarity below which a word before a place's name makes another place, as `New` does.
_QUALIFIER = 9.0
# Common words stand for a title only if they are at least one in this many of its words.
_SMALLEST_SHARE = 3


class Likeness:
    """`language` is a two-letter code. `typed` is always folded."""

    def __init__(self, language: str, wordnet: WordNet, rarity: Rarity) -> None:
        self.language, self._rarity = language, rarity
        self.nouns = Nouns(wordnet, rarity.is_in_vocabulary)
        self.inflection = inflection_of(language, wordnet)

    def may_be_a_person(self, match: Match, sort: Sort) -> bool:
        if sort is Sort.UNKNOWN:
            return any(map(self.nouns.is_personal_name, match.spelling.split()))
        return sort is Sort.PEOPLE

    def inflects(self, changes: Sequence[tuple[str, str]], match: Match, sort: Sort) -> bool:
        """`changes` are typed words with their listed forms. `Adams` is not `Adam`."""
        if sort is Sort.THINGS:
            return True
        if self.language in _DECLINING:
            is_nobody = sort in (Sort.PLACES, Sort.TITLES)
            return is_nobody or not any(self._may_be_a_namesake(*change) for change in changes)
        if sort is Sort.UNKNOWN:
            # Where nouns have a gender, a last vowel is all that parts Daniel from Daniela.
            is_gender = any(max(change, key=len).endswith(_VOWELS) for change in changes)
            is_name = is_gender and self.language != "en" and not match.record()["name"].islower()
            return not is_name and not self.may_be_a_person(match, sort)
        if not match.record()["name"].islower():
            return False
        return sort is not Sort.PEOPLE or all(self._is_a_role(listed) for _, listed in changes)

    def is_typo(self, typed: str, match: Match, sort: Sort) -> bool:
        """`Joan` for `Jon` is not: it is a name of its own. `Harbor` for `Harbour` is."""
        if typos.is_another_name(typed, match.spelling):
            return False
        changes = typos.changed_words(typed, match.spelling)
        inflected = [change for change in changes if self.inflection.are_forms(*change)]
        if inflected and not self.inflects(inflected, match, sort):
            return False
        real = [pair for pair in changes if pair not in inflected and self._rarity.is_word(pair[0])]
        return not real or (
            self.language == "en"
            and not self.may_be_a_person(match, sort)
            and all(self.nouns.share_a_sense(*pair) for pair in real)
        )

    def can_be_a_part(self, typed: str) -> bool:
        """`the`, `2` and an initial cannot."""
        words = typed.split()
        return len(typed) > 1 and max(map(self._rarity, words)) >= FUNCTION_WORD

    def is_short_for(self, typed: str, match: Match, sort: Sort) -> bool:
        """Tells whether a part of a name stands for it, rather than naming something else."""
        front = match.spelling.removesuffix(typed).split() if match.spelling.endswith(typed) else []
        is_qualified = bool(front) and front[-1] not in ("the", "my", "our")
        if sort is Sort.THINGS:
            return True
        if is_qualified and self.nouns.can_mean_a_relative(typed):  # `mum` in `Bo's mum`
            return False
        if sort is Sort.PEOPLE:  # `boss` in `Bo's boss`, but not `Baker` in `James Baker`
            is_surname = match.record()["name"].endswith(typed.title())
            return not is_qualified or is_surname or not self.nouns.can_mean_a_person(typed)
        if sort is Sort.PLACES:  # `York` in `New York`, but not `Vegas` in `Las Vegas`
            is_another = is_qualified and len(front) == 1 and self._rarity(front[0]) < _QUALIFIER
            return typed in match.spelling and not is_another
        is_much = _SMALLEST_SHARE * len(typed.split()) >= len(match.spelling.split())
        return is_much or not all(map(self._rarity.is_word, typed.split()))

    def _is_a_role(self, word: str) -> bool:
        """Such as `adult`."""
        nouns = self.nouns
        return (
            self.language == "en"
            and nouns.means_a_person(word)
            and not nouns.is_personal_name(word)
        )

    def _may_be_a_namesake(self, typed: str, listed: str) -> bool:
        """`Иванова` is a case of `Иванов` and also his wife. `Иванову` is only the first."""
        if self.language != "ru":
            return len(typed) < len(listed) + 2
        if listed.endswith(_RUSSIAN_FEMININE[:2]):
            return not typed.endswith(_RUSSIAN_VOWELS)
        return typed.endswith(_RUSSIAN_FEMININE)
