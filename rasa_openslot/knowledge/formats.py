"""Parsing the file formats of a knowledge base into rows, each with its line."""

import csv
import io
import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import yaml

from rasa_openslot.errors import OpenSlotError
from rasa_openslot.text.names import fold

MAX_DEPTH = 20
# The header must be among this many lines; a title and notes may stand above it.
_HEADER_LINES = 50
_SEPARATORS = ",;\t|"


class Unreadable(OpenSlotError):
    """A knowledge base that cannot be understood."""

    def __init__(self, origin: Path | str, line: int | None, problem: str) -> None:
        where = f", line {line}" if line else ""
        super().__init__(f"Knowledge base '{origin}'{where}: {problem}")


class Row(dict[str, Any]):
    """A record's fields, and the line on which they start."""

    line: int | None = None


def no_name_field(
    origin: Path | str, line: int | None, wanted: str, found: list[str]
) -> Unreadable:
    fields = ", ".join(repr(field[:30]) for field in found[:12]) or "none"
    return Unreadable(
        origin,
        line,
        f"there is no field '{wanted}' (found: {fields}). Add it, or say which field holds the "
        "names with `name_field` in this entry of `knowledge_bases`.",
    )


def table_rows(path: Path, file: TextIO, name_field: str) -> Iterator[tuple[int, dict[str, str]]]:
    """The non-empty rows below the header of a CSV or TSV file."""
    separator, header_line, header = _find_header(path, file, name_field)
    file.seek(0)
    reader = csv.reader(
        islice(file, header_line, None), delimiter=separator, skipinitialspace=True, strict=True
    )
    fields = [cell or f"column {number}" for number, cell in enumerate(header, 1)]
    folded = [fold(field) or field for field in fields]
    if repeated := [f for f, key in zip(fields, folded, strict=True) if folded.count(key) > 1]:
        raise Unreadable(path, header_line, f"two columns are called '{repeated[0]}'. Rename one.")
    line = header_line + 1
    try:
        for raw in reader:
            cells = [cell.strip() for cell in raw]
            if len(cells) > len(fields) and any(cells[len(fields) :]):
                raise Unreadable(
                    path,
                    line,
                    f"the row has {len(cells)} cells and the header has {len(fields)}. Put "
                    f"double quotes around a value that holds {separator!r}.",
                )
            if any(cells) and cells != header:
                yield line, dict(zip(fields, cells, strict=False))
            line = header_line + reader.line_num + 1
    except csv.Error as error:
        cure = 'Close each quoted value, and write a quote inside one as "".'
        raise Unreadable(path, line, f"{error}. {cure}") from error


def _find_header(path: Path, file: TextIO, name_field: str) -> tuple[str, int, list[str]]:
    """The separator, line and cells of the widest row that has the name field."""
    separators = "\t" + _SEPARATORS if path.suffix.lower() == ".tsv" else _SEPARATORS
    rows = []
    for number, line in enumerate(islice(file, _HEADER_LINES), 1):
        for separator in separators:
            try:
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            except csv.Error as error:
                raise Unreadable(path, number, f"{error}. Save it as CSV in UTF-8.") from error
            rows.append((separator, number, [cell.strip() for cell in cells]))
    rows.sort(key=lambda row: (-sum(map(bool, row[2])), row[1], -len(row[2])))
    for row in rows:
        if fold(name_field) in map(fold, row[2]):
            return row
    if not rows or not any(rows[0][2]):
        raise Unreadable(path, 1, f"the file is empty. Start it with a header, '{name_field}'.")
    _, number, cells = min((row for row in rows if any(row[2])), key=lambda row: row[1])
    raise no_name_field(path, number, name_field, cells)


def parse_json(path: Path, text: str, first_line: int = 1) -> Any:
    try:
        return _JSON.decode(text)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise Unreadable(path, line, f"{error.msg}. Mend the JSON there.") from error
    except (RecursionError, ValueError) as error:
        raise too_deep(path, first_line) from error


_JSON = json.JSONDecoder(parse_constant=lambda _: None)


def too_deep(origin: Path | str, line: int | None) -> Unreadable:
    problem = f"a value is huge, or nested more than {MAX_DEPTH} deep. Flatten the records."
    return Unreadable(origin, line, problem)


def parse_yaml(path: Path, text: str) -> Any:
    """The document, with every mapping a `Row`. `007`, `no` and `1.10` stay text."""
    try:
        return _build(path, text)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or "this is not text"
        raise Unreadable(
            path, mark.line + 1 if mark else 1, f"{problem}. Mend the YAML."
        ) from error


def _build(path: Path, text: str) -> Any:
    """Builds values from the parser's events, which lets depth and expansion be bounded."""
    documents: list[Any] = []
    open_nodes: list[tuple[Any, list[Any], int]] = []  # start event, children, size at the start
    anchors: dict[str, tuple[Any, int]] = {}
    size = 0
    value: Any
    for event in yaml.parse(io.StringIO(text), getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
        line, start, size_before = event.start_mark.line + 1, event, size
        if isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((event, [], size))
            size += 1
            if len(open_nodes) > MAX_DEPTH:
                raise too_deep(path, line)
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            start, value, size_before = open_nodes.pop()
            if isinstance(event, yaml.MappingEndEvent):
                value = _row(value, start.start_mark.line + 1)
        elif isinstance(event, yaml.ScalarEvent):
            value = event.value if event.style else _plain_scalar(event.value)
            size += 1 + len(event.value)
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise Unreadable(path, line, f"*{event.anchor} is not defined above. Define it.")
            value, alias_size = anchors[event.anchor]
            size += alias_size
            if size > 100 * len(text):
                raise too_deep(path, line)
        else:
            continue
        if start.anchor:
            anchors[start.anchor] = value, size - size_before
        (open_nodes[-1][1] if open_nodes else documents).append(value)
    documents = [document for document in documents if document is not None]
    return documents[0] if len(documents) == 1 else documents or None


def _row(children: list[Any], line: int) -> Row:
    row = Row(zip(map(str, children[::2]), children[1::2], strict=True))
    merged = row.pop("<<", [])
    for defaults in merged if isinstance(merged, list) else [merged]:
        if isinstance(defaults, dict):
            row = Row({**defaults, **row})
    row.line = line
    return row


def _plain_scalar(text: str) -> Any:
    """A number or truth value only if it would be written back just as it is."""
    if text in ("", "~"):
        return None
    try:
        value = _JSON.decode(text)
    except ValueError:
        return text
    return value if json.dumps(value) == text else text
