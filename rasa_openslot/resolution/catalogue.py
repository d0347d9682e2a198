"""The knowledge bases as one bot sees them: each type's key, and how far it can be trusted.

Trust is measured on the training data whenever a table is loaded, so it follows live edits.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary

from rasa_openslot.knowledge import typos
from rasa_openslot.knowledge.table import Match, Table, hash_all
from rasa_openslot.resolution.profile import Profile
from rasa_openslot.resolution.relations import Relations
from rasa_openslot.resolution.streams import Key
from rasa_openslot.text.names import Phrase, same_name

# A type that lists this share of an entity's training values is where that entity's values live.
_SUPPLIES = 0.4
_COMPLETE = 0.7
_AUDITED_VALUES = 300


@dataclass(frozen=True)
class Kind:
    """All records of one key."""

    key: str
    size: int
    closed: bool
    # The trained keys that the records are values of, each with the share of its values listed.
    supplies: dict[str, float]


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
    ) -> None:
        self._tables = tables
        self._auditor = auditor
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
        self.kinds = {
            key: Kind(key, size, key in closed, self._supplies(key, listed[key], relations))
            for key, size in sizes.items()
        }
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
