"""The knowledge bases as one bot sees them: each type's key, and how far it can be trusted.

Trust is measured on the training data whenever a table is loaded, so it follows live edits.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, product
from typing import NamedTuple
from weakref import WeakKeyDictionary

from rasa_openslot.knowledge import typos
from rasa_openslot.knowledge.table import Match, Table, hash_all
from rasa_openslot.resolution.likeness import Likeness
from rasa_openslot.resolution.nouns import Sort
from rasa_openslot.resolution.profile import Profile
from rasa_openslot.resolution.relations import Relations
from rasa_openslot.resolution.streams import Key
from rasa_openslot.text.names import Phrase, same_name

# A type that lists this share of an entity's training values is where that entity's values live.
_SUPPLIES = 0.4
_COMPLETE = 0.7
_AUDITED_VALUES = 300
# The most inflections of one phrase, and records with one part, that are looked at.
_MAX_VARIANTS, _MAX_WHOLES = 16, 50


@dataclass(frozen=True)
class Kind:
    """All records of one key."""

    key: str
    size: int
    closed: bool
    # The trained keys that the records are values of, each with the share of its values listed.
    supplies: dict[str, float]
    sort: Sort


class Hit(NamedTuple):
    match: Match
    kind: Kind


class Auditor:
    """Looks up the training values in a table, once for each table."""

    def __init__(self, profile: Profile) -> None:
        self.sample = {key: list(seen)[:_AUDITED_VALUES] for key, seen in profile.values.items()}
        self._values = [(key, value) for key, values in self.sample.items() for value in values]
        self._spellings = [value for _, value in self._values]
        self._hashes = hash_all(self._spellings)
        self._listed: WeakKeyDictionary[Table, dict[str, set[tuple[str, str]]]]
        self._listed = WeakKeyDictionary()

    def listed(self, table: Table) -> dict[str, set[tuple[str, str]]]:
        """For each of the table's types, the `(key, value)` pairs that it lists."""
        if table not in self._listed:
            listed: dict[str, set[tuple[str, str]]] = {name: set() for name in table.types}
            for index, matches in table.exact(self._spellings, self._hashes).items():
                for match in matches:
                    listed[match.type].add(self._values[index])
            self._listed[table] = listed
        return self._listed[table]


class Catalogue:
    """`keys` are the bot's own, trained ones first; `spellings` are further entity names."""

    def __init__(
        self,
        tables: Sequence[Table],
        keys: Sequence[Key],
        spellings: Sequence[str],
        auditor: Auditor,
        relations: Relations,
        likeness: Likeness,
    ) -> None:
        self._tables = tables
        self._auditor, self._likeness = auditor, likeness
        self._forms = lru_cache(maxsize=4096)(self._listed_forms)
        self.tables_for_typos = [table for table in tables if table.closed and table.is_small]
        self.longest = max((table.longest for table in tables), default=0)
        names = list(dict.fromkeys([*(key.name for key in keys), *spellings]))
        key_of: dict[str, str] = {}
        sizes: Counter[str] = Counter()
        listed: dict[str, set[tuple[str, str]]] = defaultdict(set)
        closed = set()
        for table in tables:
            for name, size in zip(table.types, table.sizes, strict=True):
                key = key_of[name] = _key_of(name, names)
                sizes[key] += size
                listed[key] |= auditor.listed(table)[name]
                if table.closed:
                    closed.add(key)
        self.kinds: dict[str, Kind] = {}
        for key, size in sizes.items():
            supplies = self._supplies(key, listed[key], relations)
            sorts = {likeness.nouns.sort_of(name) for name in (key, *supplies)} - {Sort.UNKNOWN}
            sort = max(sorts, default=Sort.UNKNOWN)
            self.kinds[key] = Kind(key, size, key in closed, supplies, sort)
        self._kind_of_type = {name: self.kinds[key] for name, key in key_of.items()}
        known = {key.name for key in keys}
        self.keys = (*keys, *(Key(key) for key in self.kinds if key not in known))

    def _supplies(
        self, key: str, listed: set[tuple[str, str]], relations: Relations
    ) -> dict[str, float]:
        counts = Counter(trained for trained, _ in listed)
        shares = {name: counts[name] / len(values) for name, values in self._auditor.sample.items()}
        return {
            name: share
            for name, share in shares.items()
            if name == key
            or (share >= _SUPPLIES and counts[name] > 1)
            or ((key not in shares or share >= _SUPPLIES / 4) and relations.are_synonyms(name, key))
        }

    def completeness(self, key: str) -> float:
        """The estimated chance that a new value of a trained key is listed.

        A list that holds little more than the training values proves nothing by holding them.
        """
        examples = len(self._auditor.sample.get(key, ()))
        estimates = [
            kind.supplies[key] * (1 - kind.supplies[key] * examples / max(kind.size, 1))
            for kind in self.kinds.values()
            if key in kind.supplies
        ]
        return max([0.0, *estimates])

    def is_complete(self, key: str) -> bool:
        return self.completeness(key) >= _COMPLETE

    def is_closed(self, key: str) -> bool:
        """Tells whether every value of `key` must be a record."""
        if key in self.kinds:
            return self.kinds[key].closed
        suppliers = [kind for kind in self.kinds.values() if key in kind.supplies]
        return all(kind.closed for kind in suppliers) and any(
            kind.supplies[key] >= 0.8 for kind in suppliers
        )

    def exact(self, spellings: Sequence[str]) -> dict[int, list[Hit]]:
        """For the index of each spelling that is a name or an alias, its records."""
        hashes = hash_all(spellings)
        found: dict[int, list[Hit]] = defaultdict(list)
        for table in self._tables:
            for index, matches in table.exact(spellings, hashes).items():
                found[index] += map(self._hit, matches)
        return found

    def named(self, spellings: Sequence[str]) -> dict[int, list[Hit]]:
        """Like `exact`, with the records that a spelling inflects where their type has no other."""
        variants = [
            (at, form) for at, typed in enumerate(spellings) for form in self._variants(typed)
        ]
        found = self.exact(spellings)
        exact_keys = {(at, hit.kind.key) for at, hits in found.items() for hit in hits}
        for number, hits in self.exact([form for _, form in variants]).items() if variants else ():
            at, form = variants[number]
            changes = typos.changed_words(spellings[at], form)
            for hit in hits:
                if (at, hit.kind.key) not in exact_keys and self._inflects(changes, hit):
                    found[at].append(hit)
        return found

    def wholes(self, part: str, is_wanted: Callable[[Kind], bool]) -> list[Hit]:
        """The records whose name or alias holds the words of `part`, or else their inflections."""
        types = {name for name, kind in self._kind_of_type.items() if is_wanted(kind)}
        tables = [table for table in self._tables if types.intersection(table.types)]

        def holding(words: str) -> list[Hit]:
            found = (islice(table.containing(words, types), _MAX_WHOLES) for table in tables)
            return [self._hit(match) for matches in found for match in matches]

        return holding(part) or [
            hit
            for form in self._variants(part)
            for hit in holding(form)
            if self._inflects(typos.changed_words(part, form), hit)
        ]

    def near(self, folded: str, key: str) -> list[Hit]:
        """The near matches among the records that may be values of `key`."""
        wanted = {name for name, kind in self._kind_of_type.items() if is_for(kind, key)}
        tables = [table for table in self._tables if wanted.intersection(table.types)]
        matches = [match for table in tables for match in table.near(folded)]
        return [self._hit(match) for match in matches if match.type in wanted]

    def misspelt(self, phrases: Sequence[Phrase]) -> dict[Phrase, list[Hit]]:
        """The phrases that nearly are a record of a small closed table, with as many words."""
        found = defaultdict(list)
        for table in self.tables_for_typos:
            for phrase in phrases:
                spaces = phrase.folded.count(" ")
                for match in table.near(phrase.folded) if spaces < table.longest else ():
                    is_close = match.edits <= typos.allowed_edits(phrase.folded)
                    if is_close and match.spelling.count(" ") == spaces:
                        found[phrase].append(self._hit(match))
        return found

    def _variants(self, typed: str) -> list[str]:
        """`typed` with some of its words in another listed form."""
        choices = list(map(self._forms, typed.split()))
        if not all(choices):
            return []
        variants = map(" ".join, islice(product(*choices), _MAX_VARIANTS))
        return [variant for variant in variants if variant != typed]

    def _listed_forms(self, word: str) -> list[str]:
        """The word and its inflections, as far as any record has them."""
        forms = self._likeness.inflection.forms
        found = (table.words.known([word]) + forms(word, table.words) for table in self._tables)
        return sorted({form for each in found for form in each}, key=lambda f: (f != word, f))

    def _inflects(self, changes: Sequence[tuple[str, str]], hit: Hit) -> bool:
        return self._likeness.inflects(changes, hit.match, hit.kind.sort)

    def _hit(self, match: Match) -> Hit:
        return Hit(match, self._kind_of_type[match.type])


def is_for(kind: Kind, key: str) -> bool:
    """Tells whether the records of `kind` are values of `key`."""
    return key == kind.key or key in kind.supplies


def _key_of(type_name: str, names: list[str]) -> str:
    """The known name that a type equals up to case and plural. A new one joins `names`."""
    if type_name in names:
        return type_name
    key = next((name for name in names if same_name(name, type_name)), None)
    if key is None:
        names.append(type_name)
    return key or type_name
