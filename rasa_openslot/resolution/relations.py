"""How two keys' meanings relate, which decides whether one may ever replace the other."""

from functools import lru_cache
from itertools import combinations
from statistics import fmean

from rasa_openslot.resolution.streams import Key, Streams, plain_name

# No value belongs below two of these. A role or a vague name, such as `destination`, `payee` or
# `item`, is below none, and so nothing contradicts it.
_FAMILIES = {
    "buildings": ["building"],
    "shops": ["place of business"],
    "territories": ["administrative district"],
    "music": ["music"],
    "shows": ["social event"],
    "print": ["publication"],
    "living things and food": ["food", "animal", "plant part"],
    "institutions": ["institution"],
    "vehicles": ["conveyance"],
    "times": ["time unit", "time period"],
}
# Coarser, so that roles have one too: a `payee` is somebody, and a `destination` somewhere.
_REALMS = {
    "somebody": ["person", "social group"],
    "somewhere": ["location", "building", "place of business", "facility"],
    "a work": ["music", "social event", "publication"],
    "a time": ["time unit", "time period"],
}
# Names this alike are synonyms. Below the second figure, their values can be told apart: WordNet
# calls a pizzeria a shop, but the encoder knows that it is close to a restaurant.
_SYNONYM_SIMILARITY, _DISTINCT_SIMILARITY = 0.61, 0.31
# Encoders differ in how close they put any two words, so these set the similarity 0.
_UNRELATED = "city song date colour doctor airline fruit account device team street dish"


class Relations:
    def __init__(self, streams: Streams) -> None:
        self._streams = streams
        self._family_of = self._by_sense(_FAMILIES)
        self._realm_of = self._by_sense(_REALMS)
        pairs = combinations(map(streams.term, _UNRELATED.split()), 2)
        self._unrelated = fmean(one @ other for one, other in pairs)
        self.are_synonyms = lru_cache(maxsize=50_000)(self._are_synonyms)

    def _are_synonyms(self, first: str, second: str) -> bool:
        """`film` and `movie_name` are, and so are `city` and `hotel_city`."""
        one, other = self._streams.meaning(Key(first)), self._streams.meaning(Key(second))
        if one.names & other.names or one.senses & other.senses:
            return True
        return self._similarity(first, second) > _SYNONYM_SIMILARITY

    def _similarity(self, first: str, second: str) -> float:
        one, other = (self._streams.term(plain_name(key)) for key in (first, second))
        return (float(one @ other) - self._unrelated) / max(1 - self._unrelated, 1e-6)

    def includes(self, general: str, special: str) -> bool:
        """Tells whether every `special` is a `general`, as every pharmacy is a shop."""
        above = self._streams.lineages(self._streams.meaning(Key(special)).senses)
        return not above.isdisjoint(self._streams.meaning(Key(general)).senses)

    def exclude_each_other(self, first: str, second: str) -> bool:
        one, other = self._families(first), self._families(second)
        if not one or not other or one & other or self.includes(first, second):
            return False
        return self._similarity(first, second) < _DISTINCT_SIMILARITY

    def are_worlds_apart(self, first: str, second: str) -> bool:
        """A `recipient` and a `song` are, so a name that is both is likely a coincidence."""
        one, other = self._realms(first), self._realms(second)
        return bool(one and other) and one.isdisjoint(other)

    def _by_sense(self, groups: dict[str, list[str]]) -> dict[int, str]:
        wordnet = self._streams.wordnet
        return {
            sense: group
            for group, nouns in groups.items()
            for noun in nouns
            for sense in (wordnet.senses(noun) if wordnet else ())
        }

    def _realms(self, key: str) -> set[str]:
        above = self._streams.lineages(self._streams.meaning(Key(key)).senses)
        return {self._realm_of[sense] for sense in above if sense in self._realm_of}

    def _families(self, key: str) -> set[str]:
        senses = self._streams.meaning(Key(key)).senses
        above = self._streams.lineages(senses) - senses
        return {self._family_of[sense] for sense in above if sense in self._family_of}
