"""What a key's values are, and so how far a name may differ from a record and still be it."""

from collections.abc import Callable, Iterable
from enum import IntEnum
from functools import lru_cache

from rasa_openslot.knowledge.wordnet import WordNet
from rasa_openslot.text.names import singular_forms, spell_out


class Sort(IntEnum):
    """From the least to the most harm in taking one value for a similar one."""

    THINGS = 0
    UNKNOWN = 1
    TITLES = 2
    PLACES = 3
    PEOPLE = 4


# WordNet's nouns for each sort. The first sort that fits counts: a film is a product too.
_ROOTS = {
    Sort.PEOPLE: ["person", "social group"],
    Sort.PLACES: ["location"],
    Sort.TITLES: ["music", "social event", "publication"],
    Sort.THINGS: ["artifact", "food", "substance", "animal", "plant part", "visual property"],
}
# Keys for people of any kind. WordNet's common senses of most of these are something else.
_ANYBODY = frozenset(["person", "contact", "name", "firstname", "lastname", "surname", "nickname"])
_NAME_PARTS = frozenset(["first", "middle", "last", "full", "given", "family"])
_LABELS = frozenset(["name", "title", "type", "id"])


class Nouns:
    """Keys are read as English in any language, as identifiers mostly are. Words are folded."""

    def __init__(self, wordnet: WordNet, is_word: Callable[[str], bool]) -> None:
        self._wordnet, self._is_word = wordnet, is_word
        self._classes = wordnet.classes
        self._roots = {sort: self._senses(nouns) for sort, nouns in _ROOTS.items()}
        self._person, self._relative = self._senses(["person"]), self._senses(["relative"])
        self.sort_of = lru_cache(maxsize=4096)(self._sort_of)

    def _sort_of(self, key: str) -> Sort:
        if lists_anybody(key):
            return Sort.PEOPLE
        for sense in self._wordnet.senses(_head(key)):
            lineage = self._wordnet.lineage(sense)
            if sorts := [sort for sort, roots in self._roots.items() if lineage & roots]:
                return sorts[0]
        return Sort.UNKNOWN

    def is_personal_name(self, word: str) -> bool:
        """`adam` is one person in WordNet, and `ingrid` a known word that it lacks."""
        senses = self._wordnet.senses(word)
        if not senses:
            return word.isalpha() and self._is_word(word)
        return self.means_a_person(word) and senses[0] not in self._classes

    def means_a_person(self, word: str) -> bool:
        """Tells whether that is the word's first sense: `adult` and `adam`, but not `wood`."""
        senses = self._wordnet.senses(word)
        return bool(senses and self._wordnet.lineage(senses[0]) & self._person)

    def can_mean_a_person(self, word: str) -> bool:
        return bool(self._wordnet.kinds(word) & self._person)

    def can_mean_a_relative(self, word: str) -> bool:
        return bool(self._wordnet.kinds(word) & self._relative)

    def is_noun(self, word: str) -> bool:
        return bool(self._wordnet.senses(word))

    def share_a_sense(self, one: str, other: str) -> bool:
        """`harbor` and `harbour` do, and `shirt` and `skirt` do not."""
        return not set(self._wordnet.all_senses(one)).isdisjoint(self._wordnet.all_senses(other))

    def _senses(self, nouns: Iterable[str]) -> frozenset[int]:
        return frozenset(sense for noun in nouns for sense in self._wordnet.senses(noun))


def lists_anybody(key: str) -> bool:
    """`contacts` and `first_name` do, and `actor` does not."""
    head = _head(key)
    is_name_part = head in _NAME_PARTS and spell_out(key).endswith(("name", "names"))
    return is_name_part or not _ANYBODY.isdisjoint(singular_forms(head))


def _head(key: str) -> str:
    """`city` in `hotel_city`, `city_name` and `city of event`."""
    words = spell_out(key).removeprefix("name of ").partition(" of ")[0].split()
    words = [word for word in words if word.isalpha()]
    telling = [word for word in words if _LABELS.isdisjoint(singular_forms(word))]
    return (telling or words or [key])[-1]
