"""The records of a knowledge base, from a file or from a list slot."""

import logging
import math
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from rasa_openslot.knowledge import formats
from rasa_openslot.knowledge.formats import Unreadable
from rasa_openslot.knowledge.sources import SUFFIXES, Source
from rasa_openslot.text.names import fold, same_name

logger = logging.getLogger(__name__)

_THOUSANDS = re.compile(r"[\s'’%]|(?<!^0),(?=\d{3}(\D|$))|\.(?=\d{3}[.,])|(?<=\.\d{3})\.(?=\d{3})")
_SYNONYMS = {"alias": "aliases"}
_UNDERSTOOD = ("type", "id", "aliases", "popularity")


class Record(NamedTuple):
    type: str
    id: Any
    name: str
    aliases: tuple[str, ...]
    popularity: float
    attributes: dict[str, Any]


def read_file(path: Path, source: Source) -> Iterator[Record]:
    """Yields the records of a file, or raises `Unreadable`."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            yield from _read(path, file, source)
    except UnicodeDecodeError as error:
        with path.open(encoding="utf-8", errors="replace") as file:
            line = next((number for number, text in enumerate(file, 1) if "\ufffd" in text), None)
        raise Unreadable(path, line, "the text is not UTF-8. Save the file as UTF-8.") from error
    except OSError as error:
        raise Unreadable(
            path, None, f"{error.strerror}. Check the file's path and mode."
        ) from error


def read_list(items: list[Any], source: Source) -> Iterator[Record]:
    """Yields the records of a list slot: names, or mappings like the records of a file."""
    rows = ((None, item) for item in items)
    return _records(f"slot {source.slot}", rows, source, source.type)


def _read(path: Path, file: TextIO, source: Source) -> Iterator[Record]:
    suffix = path.suffix.lower()
    if suffix in (".csv", ".tsv"):
        rows = formats.table_rows(path, file, source.name_field)
        yield from _records(path, rows, source, source.type)
    elif suffix in (".jsonl", ".ndjson"):
        lines = ((number, text.strip()) for number, text in enumerate(file, 1) if text.strip())
        values = ((number, formats.parse_json(path, text, number)) for number, text in lines)
        yield from _records(path, values, source, source.type)
    elif suffix == ".json":
        yield from _from_json(path, file.read(), source)
    elif suffix in (".yml", ".yaml"):
        yield from _from_document(path, formats.parse_yaml(path, file.read()), source)
    else:
        raise Unreadable(path, None, f"the format is unknown. Save it as {', '.join(SUFFIXES)}.")


def _from_json(path: Path, text: str, source: Source) -> Iterator[Record]:
    document = formats.parse_json(path, text)
    try:
        yield from _from_document(path, document, source)
    except Unreadable:
        # Only the YAML parser, which reads JSON too, can say on which line the record is.
        try:
            with_lines = formats.parse_yaml(path, text) if len(text) < 5_000_000 else []
        except Unreadable:
            with_lines = []
        list(_from_document(path, with_lines, source))
        raise


def _from_document(path: Path, document: Any, source: Source) -> Iterator[Record]:
    """A list of records, or lists under their types as in Rasa's `InMemoryKnowledgeBase`."""
    if isinstance(document, list):
        yield from _records(path, _with_lines(document), source, source.type)
        return
    entries = document.items() if isinstance(document, dict) else []
    lists = {kind: rows for kind, rows in entries if isinstance(rows, list)}
    if not lists:
        cure = "Write a list of records, or a mapping from each type to such a list."
        raise Unreadable(path, 1, f"the file holds no list. {cure}")
    lists = {k: rows for k, rows in lists.items() if same_name(k, source.type or "")} or lists
    named = {kind: rows for kind, rows in lists.items() if _have_names(rows, source)}
    if named and (unnamed := [kind for kind, rows in lists.items() if rows and kind not in named]):
        logger.warning(
            f"Knowledge base '{path}': left out {', '.join(unnamed)}, whose records have no "
            f"field '{source.name_field}'. To read one, add an entry with `type` and `name_field`."
        )
    for kind, rows in (named or lists).items():
        yield from _records(path, _with_lines(rows), source, source.type or kind)


def _with_lines(rows: list[Any]) -> Iterator[tuple[int | None, Any]]:
    return ((getattr(row, "line", None), row) for row in rows)


def _have_names(rows: list[Any], source: Source) -> bool:
    return any(
        not isinstance(row, dict) or "name" in _roles(tuple(row), source.name_field, True)
        for row in rows
    )


@lru_cache(maxsize=256)
def _roles(fields: tuple[str, ...], name_field: str, has_type: bool) -> dict[str, str]:
    """For `name` and each other understood field, what these records call it."""
    spelt = {_SYNONYMS.get(fold(field), fold(field)): field for field in reversed(fields)}
    roles = {role: spelt[role] for role in _UNDERSTOOD if role in spelt}
    if has_type:
        roles.pop("type", None)
    if fold(name_field) in spelt:
        roles["name"] = spelt[fold(name_field)]
    return roles


def _records(
    origin: Path | str, rows: Iterable[tuple[int | None, Any]], source: Source, kind: str | None
) -> Iterator[Record]:
    """`kind` is the type of all rows, and makes a field called `type` an attribute."""
    default_type = kind or source.default_type
    for number, (line, row) in enumerate(rows, 1):
        if row in (None, "", {}):
            continue
        fields = row if isinstance(row, dict) else {source.name_field: row}
        roles = _roles(tuple(fields), source.name_field, kind is not None)
        if "name" not in roles:
            raise formats.no_name_field(origin, line, source.name_field, list(fields))
        name = _text(fields[roles["name"]])
        if not name:
            problem = f"record {number} has no text as its '{roles['name']}'. Name or remove it."
            raise Unreadable(origin, line, problem)
        given = {role: fields[field] for role, field in roles.items() if fields[field] != ""}
        taken = roles.values()
        attributes = {k: v for k, v in fields.items() if k not in taken and v != ""}
        if _depth(attributes) > formats.MAX_DEPTH:
            raise formats.too_deep(origin, line)
        yield Record(
            _text(given["type"]) or default_type if "type" in given else default_type,
            given.get("id"),
            name,
            _aliases(given["aliases"]) if "aliases" in given else (),
            _popularity(given["popularity"], origin, line) if "popularity" in given else 0.0,
            attributes,
        )


def _text(value: Any) -> str:
    if isinstance(value, str):
        return " ".join(value.split())
    return "" if value is None or isinstance(value, list | dict) else str(value)


def _aliases(value: Any) -> tuple[str, ...]:
    listed = value if isinstance(value, list) else _text(value).split("|")
    return tuple(filter(None, map(_text, listed)))


def _popularity(value: Any, origin: Path | str, line: int | None) -> float:
    try:
        number = float(_THOUSANDS.sub("", _text(value)).replace(",", ".") or 0)
    except ValueError:
        number = math.nan
    if not abs(number) < 1e30:
        problem = f"the popularity {str(value)[:30]!r} is no number. Give one, or leave it empty."
        raise Unreadable(origin, line, problem)
    return number


def _depth(attributes: dict[str, Any]) -> int:
    level: list[Any] = [attributes]
    depth = 0
    while level and depth <= formats.MAX_DEPTH:
        depth += 1
        level = [
            child
            for node in level
            for child in (node.values() if isinstance(node, dict) else node)
            if isinstance(child, (list, dict))
        ]
    return depth
