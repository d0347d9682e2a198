"""One knowledge base, indexed. All its data is in a few flat arrays, whatever its size."""

import json
from array import array
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from rasa_openslot.knowledge import typos
from rasa_openslot.knowledge.records import Record
from rasa_openslot.knowledge.sources import Source
from rasa_openslot.knowledge.unreadable import Unreadable
from rasa_openslot.knowledge.words import WordIndex, index_words
from rasa_openslot.text.names import fold

MAX_TYPES = 200
# Up to this many names, a typo is compared with every one.
SMALL = 5000
_MAX_NAMESAKES = 50
_SAMPLE = 2000

Indexed = tuple[dict[str, Any], dict[str, np.ndarray]]  # the facts and arrays of a `Table`


class Match(NamedTuple):
    """A record whose name or alias, `spelling`, is `edits` letters away from what was typed."""

    table: "Table"
    row: int
    spelling: str
    edits: int = 0

    @property
    def type(self) -> str:
        return self.table.types[self.table.arrays["type"][self.row]]

    @property
    def popularity(self) -> float:
        return float(self.table.arrays["popularity"][self.row])

    def record(self) -> dict[str, Any]:
        """A new `{id, name, attributes}`."""
        return self.table.record(self.row)


class Table:
    """Finds records by their folded names and aliases, which are called spellings here."""

    def __init__(self, facts: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
        if "words" not in arrays:  # The snapshots of 0.2.0 have no index of words.
            arrays = arrays | index_words(arrays["spellings"])
        self.facts, self.arrays = facts, arrays
        self.words = WordIndex(arrays)
        self.types: list[str] = facts["types"]
        self.sizes: list[int] = facts["sizes"]
        self.longest: int = facts["longest"]
        self.closed: bool = facts["closed"]
        self._all_spellings: list[str] = []
        self._grams = None
        if len(arrays["owner"]) <= SMALL:
            self._all_spellings = arrays["spellings"].tobytes().decode().split("\n")[1:-1]
        else:
            self._grams = typos.GramIndex(arrays["spellings"], arrays["spelling_starts"])

    @classmethod
    def of(cls, records: Iterable[Record], origin: Path | str, source: Source) -> "Table":
        return cls(*index_records(records, origin, source))

    def __len__(self) -> int:
        return len(self.arrays["type"])

    @property
    def is_small(self) -> bool:
        return self._grams is None

    def record(self, row: int) -> dict[str, Any]:
        start, end = self.arrays["record_starts"][row : row + 2]
        identifier, name, attributes = json.loads(self.arrays["records"][start:end].tobytes())
        return {"id": identifier, "name": name, "attributes": attributes}

    def exact(self, spellings: Sequence[str], hashes: np.ndarray) -> dict[int, list[Match]]:
        """For the index of each spelling that is known, its records, the most popular first."""
        known, owner = self.arrays["hashes"], self.arrays["owner"]
        if not len(known):
            return {}
        firsts = known.searchsorted(hashes)
        found = {}
        for index in np.flatnonzero(known.take(firsts, mode="clip") == hashes).tolist():
            stop = min(known.searchsorted(hashes[index], "right"), firsts[index] + _MAX_NAMESAKES)
            numbers = self.arrays["by_hash"][firsts[index] : stop]
            pairs = zip(owner[numbers].tolist(), self._spellings(numbers), strict=True)
            rows = [row for row, spelling in pairs if spelling == spellings[index]]
            if rows:
                found[index] = [Match(self, row, spellings[index]) for row in rows]
        return found

    def near(self, typed: str) -> list[Match]:
        """The records within one edit more than `typed` may have: those meant, and their rivals."""
        limit = typos.allowed_edits(typed)
        if not limit:
            return []
        choices = self._all_spellings
        if self._grams is not None:
            choices = self._spellings(self._grams.shortlist(typed))
            if len(typed) <= 8:
                edits = typos.one_edit_away(typed)
                choices += [edits[index] for index in self.exact(edits, hash_all(edits))]
        close = process.extract(
            typed, choices, scorer=OSA.distance, score_cutoff=limit + 1, limit=_MAX_NAMESAKES
        )
        distances = {name: d for name, d, _ in close if typos.same_numbers(typed, name)}
        names = list(distances)[:10]
        return [
            match._replace(edits=distances[match.spelling])
            for matches in self.exact(names, hash_all(names)).values()
            for match in matches
        ]

    def containing(self, part: str, types: Collection[str]) -> Iterator[Match]:
        """The spellings of these types with all words of `part` in order, most popular first."""
        words = part.split()
        numbers = self.words.holding(words)
        rows = self.arrays["owner"][numbers]
        wanted = np.array([name in types for name in self.types])[self.arrays["type"][rows]]
        numbers, rows = numbers[wanted], rows[wanted]
        order = np.argsort(-self.arrays["popularity"][rows], kind="stable")
        for start in range(0, len(order), _MAX_NAMESAKES):
            batch = order[start : start + _MAX_NAMESAKES]
            for row, name in zip(
                rows[batch].tolist(), self._spellings(numbers[batch]), strict=True
            ):
                remaining = iter(name.split())
                if all(word in remaining for word in words):
                    yield Match(self, row, name, len(name) - len(part))

    def categories(self, row: int) -> list[str]:
        """The record's values in the fields that many records share, such as a genre."""
        fields = self.facts["categories"]
        attributes = self.record(row)["attributes"] if fields else {}
        return [value for field in fields if isinstance(value := attributes.get(field), str)]

    def _spellings(self, numbers: np.ndarray) -> list[str]:
        starts, text = self.arrays["spelling_starts"], self.arrays["spellings"].data
        bounds = zip(starts[numbers].tolist(), starts[numbers + 1].tolist(), strict=True)
        return [str(text[start + 1 : end], "utf-8") for start, end in bounds]


def hash_all(spellings: Sequence[str]) -> np.ndarray:
    return np.array([crc32(spelling.encode()) for spelling in spellings], dtype=np.uint32)


def index_source(records: Iterable[Record], origin: Path | str, source: Source) -> list[Indexed]:
    """The records' table, then for each of the source's `columns` a closed one of its values."""
    seen: list[dict[str, None]] = [{} for _ in source.columns]

    def noting_columns() -> Iterator[Record]:
        for record in records:
            for values, own in zip(seen, record.columns, strict=True):
                values.update(dict.fromkeys(own))
            yield record

    tables = [index_records(noting_columns() if seen else records, origin, source)]
    for column, values in zip(source.columns, seen, strict=True):
        names: dict[str, str] = {}
        for value in values:
            names.setdefault(fold(value), value)
        listed = (Record(column, None, name, (), 0.0, {}) for key, name in names.items() if key)
        tables.append(index_records(listed, origin, replace(source, type=column, closed=True)))
    return tables


def index_records(records: Iterable[Record], origin: Path | str, source: Source) -> Indexed:
    """The facts and arrays of a `Table`, in one pass that holds no record for long."""
    packed, spellings = bytearray(), bytearray()
    record_starts, spelling_starts = array("q", [0]), array("q", [0])
    types, popularity, owner, hashes = array("B"), array("f"), array("i"), array("I")
    type_numbers: dict[str, int] = {}
    values: dict[str, Counter[str]] = defaultdict(Counter)
    encode = json.JSONEncoder(separators=(",", ":"), default=str).encode
    longest = 1
    for row, record in enumerate(records):
        types.append(type_numbers.setdefault(record.type, len(type_numbers)))
        if len(type_numbers) > MAX_TYPES:
            cure = "Give `type` in its entry, which makes the field an attribute."
            raise Unreadable(origin, None, f"it has more than {MAX_TYPES} types. {cure}")
        popularity.append(record.popularity)
        packed += encode([record.id, record.name, record.attributes]).encode()
        record_starts.append(len(packed))
        for spelling in dict.fromkeys(map(fold, (record.name, *record.aliases))):
            if encoded := spelling.encode():
                spellings += b"\n" + encoded
                spelling_starts.append(len(spellings))
                owner.append(row)
                hashes.append(crc32(encoded))
                longest = max(longest, spelling.count(" ") + 1)
        if row < _SAMPLE:
            for field, value in record.attributes.items():
                if isinstance(value, str):
                    values[field][value] += 1
    spellings += b"\n"
    arrays = {
        "records": np.frombuffer(packed, dtype=np.uint8),
        "record_starts": np.asarray(record_starts),
        "type": np.asarray(types),
        "popularity": np.asarray(popularity),
        "spellings": np.frombuffer(spellings, dtype=np.uint8),
        "spelling_starts": np.asarray(spelling_starts),
        "owner": np.asarray(owner),
    }
    order = np.lexsort((-arrays["popularity"][arrays["owner"]], hashes))
    arrays |= {"by_hash": order.astype(np.int32), "hashes": np.asarray(hashes)[order]}
    arrays |= index_words(arrays["spellings"])
    facts = {
        "types": list(type_numbers) or [source.default_type],
        "sizes": np.bincount(arrays["type"], minlength=1).tolist(),
        "longest": longest,
        "closed": source.closed,
        "categories": [field for field, seen in values.items() if _is_category(seen)][:2],
    }
    return facts, arrays


def _is_category(values: Counter[str]) -> bool:
    are_words = all(len(value) <= 30 and value.replace(" ", "").isalpha() for value in values)
    return are_words and len(values) <= min(100, values.total() / 2)
