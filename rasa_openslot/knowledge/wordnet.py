"""The nouns of WordNet 3.0 and their hypernyms, from the index that the package ships."""

import gzip
import json
from functools import cached_property, lru_cache
from pathlib import Path

from rasa_openslot.text.names import singular_forms

SHIPPED = Path(__file__).parent / "data"
INDEX_FILE = "wordnet.json.gz"
LICENCE_FILE = "wordnet.LICENSE"

# The paper's limits on the traversal (its appendix D).
HYPERNYM_DEPTH = 2
MAX_HYPERNYMS = 9
# Senses are listed by frequency, and the later ones mostly mislead.
COMMON_SENSES = 3


class WordNet:
    """Looks up folded nouns. A sense is the number of a synset."""

    def __init__(self, packed: bytes) -> None:
        self._packed = packed
        index = json.loads(gzip.decompress(packed))
        # Lists of senses stay strings until asked for, which halves load time and memory.
        self._names: list[str] = index["names"]
        self._parents: list[str] = index["parents"]
        self._senses: dict[str, str] = index["senses"]
        self._singulars: dict[str, str] = index["singulars"]
        self.lineage = lru_cache(maxsize=8192)(self._lineage)

    @staticmethod
    def load(folder: Path = SHIPPED) -> "WordNet":
        """Returns the index in `folder`. Equal indexes share one instance."""
        return _shared((folder / INDEX_FILE).read_bytes())

    def save(self, folder: Path) -> None:
        (folder / INDEX_FILE).write_bytes(self._packed)
        (folder / LICENCE_FILE).write_bytes((SHIPPED / LICENCE_FILE).read_bytes())

    def nouns(self) -> list[str]:
        return list(self._senses)

    def name(self, sense: int) -> str:
        return self._names[sense]

    def parents(self, sense: int) -> list[int]:
        return [int(parent) for parent in self._parents[sense].split()]

    def singular(self, noun: str) -> str | None:
        """Returns the form under which `noun` is listed, a singular if there is one."""
        plural, *forms = singular_forms(noun)
        if noun.endswith(("ss", "us", "is")) or len(noun) <= 3:
            forms = []
        # The longest first: "bases" is "base" rather than "bas".
        forms = [self._singulars.get(noun, ""), *sorted(forms, key=len, reverse=True), plural]
        return next((form for form in forms if form in self._senses), None)

    def irregular_plurals(self) -> dict[str, str]:
        """Returns each with its singular."""
        return self._singulars

    def senses(self, noun: str) -> list[int]:
        """Returns the common senses of a noun, singular or plural, the most frequent first."""
        forms = dict.fromkeys([self.singular(noun) or noun, noun])
        listed = (self._senses.get(form, "").split()[:COMMON_SENSES] for form in forms)
        return [int(sense) for senses in listed for sense in senses]

    def all_senses(self, noun: str) -> list[int]:
        return [int(sense) for sense in self._senses.get(self.singular(noun) or noun, "").split()]

    @cached_property
    def classes(self) -> frozenset[int]:
        """The senses that have others below them. One named person has none."""
        return frozenset(map(int, set(" ".join(self._parents).split())))

    def hypernyms(self, noun: str) -> list[str]:
        """Returns the names of the nearest kinds of `noun`, level by level, without repeats."""
        level, names = self.senses(noun), []
        for _ in range(HYPERNYM_DEPTH):
            level = [parent for sense in level for parent in self.parents(sense)]
            names += [self.name(sense) for sense in level]
        return list(dict.fromkeys(names))[:MAX_HYPERNYMS]

    def kinds(self, noun: str) -> frozenset[int]:
        """Returns the senses of `noun` and everything above them."""
        return frozenset().union(*map(self.lineage, self.senses(noun)))

    def _lineage(self, sense: int) -> frozenset[int]:
        return frozenset([sense]).union(*map(self.lineage, self.parents(sense)))


_shared = lru_cache(maxsize=1)(WordNet)
