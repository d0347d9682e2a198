"""Turning the rows of a file, or the items of a list slot, into records."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from rasa_openslot.knowledge.sources import Source
from rasa_openslot.knowledge.unreadable import MAX_DEPTH, Unreadable, no_name_field, too_deep
from rasa_openslot.text.names import fold, same_name

_THOUSANDS = re.compile(r"[\s'’%]|(?<!^0),(?=\d{3}(\D|$))|\.(?=\d{3}[.,])|(?<=\.\d{3})\.(?=\d{3})")
_ALIAS_SEPARATORS = tuple(map(re.compile, [r"\|", r"[;\r\n]", r"(?<!\d),|,(?!\d)"]))
_UNDERSTOOD = {
    "type": ["type"],
    "id": ["id"],
    "aliases": ["aliases", "alias"],
    "popularity": ["popularity"],
}

# Each row is a name or a mapping of fields, with its line if that is known.
Rows = Iterable[tuple[int | None, Any]]


class Record(NamedTuple):
    type: str
    id: Any
    name: str
    aliases: tuple[str, ...]
    popularity: float
    attributes: dict[str, Any]
    columns: tuple[tuple[str, ...], ...] = ()  # its values in each of the source's `columns`


def read_list(items: list[Any], source: Source, keys: Sequence[str] = ()) -> Iterator[Record]:
    """Yields the records of a list slot: names, or mappings like the records of a file."""
    rows = ((None, item) for item in items)
    return records_of(f"slot {source.slot}", rows, source, source.type, keys)


def field_called(wanted: str, fields: Sequence[str]) -> str | None:
    """The field written as `wanted`, or else the first that differs only in case or punctuation."""
    if wanted in fields:
        return wanted
    return next((field for field in fields if fold(field) == fold(wanted)), None)


def is_key(name: str, keys: Sequence[str]) -> bool:
    return any(same_name(name, key) for key in keys)


def records_of(
    origin: Path | str, rows: Rows, source: Source, kind: str | None, keys: Sequence[str]
) -> Iterator[Record]:
    """`kind` is the type of all rows, and makes a field called `type` an attribute."""
    default_type = kind or source.default_type
    is_type = _type_test(source, kind, keys)
    for number, (line, row) in enumerate(rows, 1):
        if row in (None, "", {}):
            continue
        fields = row if isinstance(row, dict) else {source.name_field: row}
        roles, columns = _roles(tuple(fields), source.name_field, source.columns)
        if "name" not in roles:
            raise no_name_field(origin, line, source.name_field, list(fields))
        name = _text(fields[roles["name"]])
        if not name:
            problem = f"record {number} has no text as its '{roles['name']}'. Name or remove it."
            raise Unreadable(origin, line, problem)
        if "type" in roles and not is_type(_text(fields[roles["type"]])):
            roles = {role: field for role, field in roles.items() if role != "type"}
        given = {role: fields[field] for role, field in roles.items() if fields[field] != ""}
        taken = roles.values()
        attributes = {k: v for k, v in fields.items() if k not in taken and v != ""}
        if _depth(attributes) > MAX_DEPTH:
            raise too_deep(origin, line)
        yield Record(
            _text(given["type"]) or default_type if "type" in given else default_type,
            given.get("id"),
            name,
            _aliases(given["aliases"]) if "aliases" in given else (),
            _popularity(given["popularity"], origin, line) if "popularity" in given else 0.0,
            attributes,
            tuple(_values(fields.get(column)) for column in columns) if columns else (),
        )


def _type_test(source: Source, kind: str | None, keys: Sequence[str]) -> Callable[[str], bool]:
    """Tells a type from an attribute, such as `Mobile` in a file that is named after a key."""
    if kind or field_called("type", source.columns):
        return lambda value: False
    if is_key(source.default_type, keys):
        return lru_cache(maxsize=1024)(lambda value: is_key(value, keys))
    return lambda value: True


@lru_cache(maxsize=256)
def _roles(
    fields: tuple[str, ...], name_field: str, columns: tuple[str, ...]
) -> tuple[dict[str, str], list[str | None]]:
    """What these records call `name` and each other understood field, and each of `columns`."""
    roles = {
        role: field
        for role, names in {**_UNDERSTOOD, "name": [name_field]}.items()
        for name in reversed(names)
        if (field := field_called(name, fields)) is not None
    }
    return roles, [field_called(column, fields) for column in columns]


def _text(value: Any) -> str:
    if isinstance(value, str):
        return " ".join(value.split())
    return "" if value is None or isinstance(value, list | dict) else str(value)


def _aliases(value: Any) -> tuple[str, ...]:
    """A cell is split at its strongest separator, so `Washington, D.C.|DC` is two aliases."""
    if isinstance(value, str):
        cell = value.strip()
        separator = next((found for found in _ALIAS_SEPARATORS if found.search(cell)), None)
        value = separator.split(cell) if separator else [cell]
    return _values(value)


def _values(value: Any) -> tuple[str, ...]:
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
    while level and depth <= MAX_DEPTH:
        depth += 1
        level = [
            child
            for node in level
            for child in (node.values() if isinstance(node, dict) else node)
            if isinstance(child, (list, dict))
        ]
    return depth
