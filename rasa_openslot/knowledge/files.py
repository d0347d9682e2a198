"""Reading a file of any format into records, and deciding what its labels mean.

`keys` are the bot's entity names and declared keys. They tell a type from another label.
"""

import logging
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TextIO

from rasa_openslot.knowledge import grids
from rasa_openslot.knowledge.documents import parse_json, parse_yaml
from rasa_openslot.knowledge.records import Record, Rows, field_called, is_key, records_of
from rasa_openslot.knowledge.sources import SUFFIXES, WORKBOOKS, Source
from rasa_openslot.knowledge.unreadable import Unreadable, not_utf8
from rasa_openslot.text.names import same_name

logger = logging.getLogger(__name__)

# What an API's reply calls its payload.
_WRAPPERS = (
    *("result", "data", "item", "record", "row", "value", "entry", "element", "object", "hit"),
    *("content", "response", "payload", "body", "list", "name", "embedded"),
)
_MAX_BYTES_TO_LOCATE = 5_000_000
_BOTH_READINGS = (
    "'{}' may be a name with its aliases, or a label over a list of names. Say which with "
    "`lists_hold: aliases` or `lists_hold: names` in this file's entry of `knowledge_bases`."
)


def read_file(path: Path, source: Source, keys: Sequence[str] = ()) -> Iterator[Record]:
    """Yields the records of a file, or raises `Unreadable`."""
    reader = _Reader(path, source, keys)
    try:
        if path.suffix.lower() in WORKBOOKS:
            yield from reader.workbook()
        else:
            with path.open(encoding="utf-8-sig", newline="") as file:
                yield from reader.text(file)
    except UnicodeDecodeError as error:
        with path.open(encoding="utf-8", errors="replace") as file:
            line = next((number for number, text in enumerate(file, 1) if "\ufffd" in text), None)
        raise not_utf8(path, line) from error
    except OSError as error:
        problem = f"{error.strerror}. Check the file's path and mode."
        raise Unreadable(path, None, problem) from error


class _Reader:
    def __init__(self, path: Path, source: Source, keys: Sequence[str]) -> None:
        self.path, self.source, self.keys = path, source, keys
        self.has_own_type = source.type is not None or is_key(source.default_type, keys)

    def text(self, file: TextIO) -> Iterator[Record]:
        path, suffix = self.path, self.path.suffix.lower()
        if suffix in (".csv", ".tsv"):
            return self._records(grids.table_rows(path, file, self.source.name_field))
        if suffix == ".txt":
            return self._records(grids.text_rows(path, file, self.source.name_field))
        if suffix in (".jsonl", ".ndjson"):
            lines = ((number, text.strip()) for number, text in enumerate(file, 1) if text.strip())
            return self._records((number, parse_json(path, text, number)) for number, text in lines)
        if suffix == ".json":
            return self._json(file.read())
        if suffix in (".yml", ".yaml"):
            return self._document(parse_yaml(path, file.read()))
        raise Unreadable(path, None, f"the format is unknown. Save it as {', '.join(SUFFIXES)}.")

    def workbook(self) -> Iterator[Record]:
        """Several sheets are types, unless their names are only numbered, as `Sheet2` is."""
        sheets = self._picked(grids.sheet_rows(self.path, self.source.name_field))
        are_types = self._are_types(sheets)
        for name, rows in sheets.items():
            is_telling = is_key(name, self.keys) or (len(sheets) > 1 and not name[-1:].isdigit())
            kind = name if are_types and is_telling else None
            yield from self._records(rows, kind, origin=f"{self.path}, sheet {name}")

    def _records(self, rows: Rows, kind: str | None = None, origin: str = "") -> Iterator[Record]:
        source = self.source
        return records_of(origin or self.path, rows, source, source.type or kind, self.keys)

    def _json(self, text: str) -> Iterator[Record]:
        document = parse_json(self.path, text)
        try:
            yield from self._document(document)
        except Unreadable:
            # Only the YAML parser, which reads JSON too, can say on which line the record is.
            try:
                with_lines = parse_yaml(self.path, text) if len(text) < _MAX_BYTES_TO_LOCATE else []
            except Unreadable:
                with_lines = []
            list(self._document(with_lines))
            raise

    def _document(self, document: Any) -> Iterator[Record]:
        """A list of records, or labelled lists, as in Rasa's `InMemoryKnowledgeBase`."""
        if isinstance(document, list):
            yield from self._records(_with_lines(document))
            return
        if self.source.lists_hold == "aliases" and isinstance(document, dict):
            named = ({self.source.name_field: n, "aliases": rest} for n, rest in document.items())
            yield from self._records((None, row) for row in named)
            return
        lists = self._with_names(self._picked(_lists_in(document)))
        if not lists:
            cure = "Write a list of records, or a mapping from each type to such a list."
            raise Unreadable(self.path, 1, f"the file holds no list. {cure}")
        self._check_that_lists_hold_names(lists)
        are_types = self._are_types(lists)
        for label, rows in lists.items():
            is_wrapper = is_key(label, _WRAPPERS) and not is_key(label, self.keys)
            kind = label if are_types and not is_wrapper else None
            yield from self._records(_with_lines(rows), kind)

    def _picked(self, groups: Mapping[str, Any]) -> Mapping[str, Any]:
        """The lists or sheets that the entry's `type` names, or else all."""
        wanted = self.source.type or ""
        return {label: rows for label, rows in groups.items() if same_name(label, wanted)} or groups

    def _are_types(self, groups: Mapping[str, Any]) -> bool:
        """In a file that is named after a key, labels that are no keys only group its records."""
        return not self.has_own_type or any(is_key(label, self.keys) for label in groups)

    def _with_names(self, lists: Mapping[str, list[Any]]) -> Mapping[str, list[Any]]:
        field = self.source.name_field
        named = {
            label: rows
            for label, rows in lists.items()
            if any(not isinstance(row, dict) or field_called(field, list(row)) for row in rows)
        }
        if named and (unnamed := [k for k, rows in lists.items() if rows and k not in named]):
            logger.warning(
                f"Knowledge base '{self.path}': left out {', '.join(unnamed)}, whose records have "
                f"no field '{field}'. To read one, add an entry with `type` and `name_field`."
            )
        return named or lists

    def _check_that_lists_hold_names(self, lists: Mapping[str, list[Any]]) -> None:
        """`{"New York": ["NYC"]}` and `{"Europe": ["Paris"]}` have one shape and two meanings."""
        known = (*self.keys, *_WRAPPERS, self.source.default_type)
        if (
            self.source.lists_hold
            or not any(lists.values())
            or any(isinstance(row, dict) for rows in lists.values() for row in rows)
            or any(is_key(label, known) for label in lists)
        ):
            return
        problem = _BOTH_READINGS.format(next(iter(lists))[:30])
        if self.has_own_type:
            raise Unreadable(self.path, 1, problem)
        if any(label[:1].isupper() for label in lists):
            logger.warning(f"Knowledge base '{self.path}' is read as lists of types. {problem}")


def _lists_in(document: Any) -> dict[str, list[Any]]:
    """The lists of a mapping. Those inside a wrapper, as in `{"data": {…}}`, come instead."""
    if not isinstance(document, dict):
        return {}
    lists = {label: rows for label, rows in document.items() if isinstance(rows, list)}
    if any(lists.values()):
        return lists
    wrapped = (_lists_in(inner) for label, inner in document.items() if is_key(label, _WRAPPERS))
    return next(filter(None, wrapped), lists)


def _with_lines(rows: list[Any]) -> Rows:
    return ((getattr(row, "line", None), row) for row in rows)
