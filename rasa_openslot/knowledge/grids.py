"""Reading cells under a header: CSV and TSV files, text files, and the sheets of a workbook."""

import csv
import datetime
import logging
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from python_calamine import CalamineError, SheetVisibleEnum, load_workbook

from rasa_openslot.knowledge.records import Rows, field_called
from rasa_openslot.knowledge.unreadable import Unreadable, no_name_field, not_utf8

logger = logging.getLogger(__name__)

MAX_WORKBOOK_BYTES = 200_000_000  # once unpacked
# The header must be among this many rows; a title and notes may stand above it.
_HEADER_ROWS = 50
_SEPARATORS = ",;\t|"
# Excel's way to declare the separator.
_DECLARATION = re.compile(r'"?sep=(.)"?[,;\t]*[\r\n]*', re.IGNORECASE)
_NUMBER = re.compile(r"[\d.,]+")


class GridRow(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


def table_rows(path: Path, file: TextIO, name_field: str) -> Rows:
    """The records' rows in a file of separated values."""
    first = file.readline()
    if "\0" in first:
        raise not_utf8(path, 1)
    declared = _DECLARATION.fullmatch(first)
    separators = "\t" + _SEPARATORS if path.suffix.lower() != ".csv" else _SEPARATORS
    heads = {
        separator: _head(file, separator, skipped=bool(declared))
        for separator in (declared[1] if declared else separators)
    }
    separator = max(heads, key=lambda each: _fitness(heads[each], name_field))
    header = _header(path, heads[separator], name_field)
    file.seek(0)
    rows = _split(path, islice(file, header.line - 1, None), separator, header.line)
    return _under_header(path, rows, separator)


def text_rows(path: Path, file: TextIO, name_field: str) -> Rows:
    """One name a line, unless there are tabs or the first line is a header."""
    head = list(islice(file, _HEADER_ROWS))
    first = next((line for line in head if line.strip()), "")
    has_header = field_called(name_field, re.split(f"[{_SEPARATORS}]", first)) is not None
    is_table = any("\t" in line.strip() or "\0" in line for line in head)
    if is_table or (has_header and field_called(name_field, [first]) is None):
        file.seek(0)
        return table_rows(path, file, name_field)
    lines = enumerate(map(str.strip, chain(head, file)), 1)
    return islice(lines, head.index(first) + 1 if has_header else 0, None)


def sheet_rows(path: Path, name_field: str) -> dict[str, Rows]:
    """The records' rows in each visible sheet that has the name field."""
    grids = _sheets(path)
    named = [name for name, grid in grids.items() if _named(grid[:_HEADER_ROWS], name_field)]
    if not named:
        raise _no_header(path, next(iter(grids.values()), []), name_field)
    sheets = {}
    for name, grid in grids.items():
        origin = f"{path}, sheet {name}"
        if name in named:
            header = _header(origin, grid[:_HEADER_ROWS], name_field)
            sheets[name] = _under_header(origin, iter(grid[grid.index(header) :]), "")
        else:
            logger.warning(f"Knowledge base '{origin}' is left out: it has no '{name_field}'.")
    return sheets


def _sheets(path: Path) -> dict[str, list[GridRow]]:
    """The visible sheets that are not empty."""
    grids = {}
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_WORKBOOK_BYTES:
                problem = f"it unpacks to over {MAX_WORKBOOK_BYTES // 10**6} MB. Save it as CSV."
                raise Unreadable(path, None, problem)
        with path.open("rb") as file, load_workbook(file) as workbook:
            for sheet in workbook.sheets_metadata:
                if sheet.visible != SheetVisibleEnum.Visible:
                    logger.warning(
                        f"Knowledge base '{path}': the hidden sheet '{sheet.name}' is left out."
                    )
                    continue
                cells = workbook.get_sheet_by_name(sheet.name)
                top = cells.start[0] + 1 if cells.start else 1
                rows = enumerate(cells.to_python(), top)
                grids[sheet.name] = [GridRow(line, list(map(_shown, row))) for line, row in rows]
    except (CalamineError, zipfile.BadZipFile) as error:
        cure = "Save it again, without a password."
        raise Unreadable(path, None, f"it is no readable workbook ({error}). {cure}") from error
    return {name: grid for name, grid in grids.items() if any(row.filled for row in grid)}


def _shown(cell: Any) -> str:
    """A workbook's cell as text, so that it equals the same cell of a CSV file."""
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else f"{cell:.15g}"
    if isinstance(cell, datetime.date):
        return str(cell).removesuffix(" 00:00:00")
    return str(cell).upper() if isinstance(cell, bool) else str(cell).strip()


def _head(file: TextIO, separator: str, skipped: int) -> list[GridRow]:
    """The first rows, as far as they can be read with this separator."""
    file.seek(0)
    lines, rows = islice(file, skipped, None), []
    with suppress(Unreadable):
        for row in islice(_split("", lines, separator, skipped + 1, strict=False), _HEADER_ROWS):
            rows.append(row)
    return rows


def _split(
    origin: Path | str, lines: Iterable[str], separator: str, first_line: int, strict: bool = True
) -> Iterator[GridRow]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    line = first_line
    try:
        for cells in reader:
            yield GridRow(line, [cell.strip() for cell in cells])
            line = first_line + reader.line_num
    except csv.Error as error:
        cure = 'Close each quoted value, and write a quote inside one as "".'
        raise Unreadable(origin, line, f"{error}. {cure}") from error


def _named(head: Sequence[GridRow], name_field: str) -> list[GridRow]:
    return [row for row in head if field_called(name_field, row.cells) is not None]


def _fitness(head: Sequence[GridRow], name_field: str) -> tuple[int, ...]:
    """The right separator finds the name field, and splits its row and the others most."""
    named = _named(head, name_field)
    widths = [len(row.cells) for row in named or head]
    rows_as_wide = sum(len(row.cells) == max(widths) > 1 for row in head)
    return bool(named), rows_as_wide, max(widths, default=0)


def _header(origin: Path | str, head: Sequence[GridRow], name_field: str) -> GridRow:
    """The first row with the name field, unless that is a title or a note above a wider one."""
    named = _named(head, name_field)
    if not named:
        raise _no_header(origin, head, name_field)
    first = named[0]
    wider = (row for row in named if row.filled > first.filled)
    rival = next((row for row in wider if not any(map(_NUMBER.fullmatch, row.cells))), None)
    if rival is None:
        return first
    above = [row for row in head if first.line <= row.line < rival.line]
    is_note = (field_called(name_field, first.cells) or "").endswith(":")
    if is_note or all(row.filled <= 1 for row in above):
        return rival
    if not above[-1].filled:
        problem = f"both this row and line {rival.line} look like the header."
        raise Unreadable(origin, first.line, f"{problem} Remove the notes, or the empty row.")
    return first


def _no_header(origin: Path | str, head: Sequence[GridRow], name_field: str) -> Unreadable:
    widest = max(head, key=lambda row: row.filled, default=None)
    if widest is None or not widest.filled:
        return Unreadable(origin, 1, f"the file is empty. Start it with a header, '{name_field}'.")
    return no_name_field(origin, widest.line, name_field, widest.cells)


def _under_header(origin: Path | str, rows: Iterator[GridRow], separator: str) -> Rows:
    """`rows` starts with the header. Empty rows and repeats of the header are no records."""
    header = next(rows)
    fields = [" ".join(cell.split()) or f"column {n}" for n, cell in enumerate(header.cells, 1)]
    counts = Counter(map(str.casefold, fields))
    if repeated := [field for field in fields if counts[field.casefold()] > 1]:
        problem = f"two columns are called '{repeated[0]}'. Rename one."
        raise Unreadable(origin, header.line, problem)
    repeat = header.cells if header.filled > 1 else None  # A song may be called `Name`.
    for line, cells in rows:
        if len(cells) > len(fields) and any(cells[len(fields) :]):
            raise Unreadable(
                origin,
                line,
                f"the row has {len(cells)} cells and the header has {len(fields)}. Put "
                f"double quotes around a value that holds {separator!r}.",
            )
        if any(cells) and cells != repeat:
            yield line, dict(zip(fields, cells, strict=False))
