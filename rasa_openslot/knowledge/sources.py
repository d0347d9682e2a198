"""The entries of the `knowledge_bases` option, and the files that they stand for."""

import dataclasses
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from rasa_openslot.errors import OpenSlotError
from rasa_openslot.options import parse_options

WORKBOOKS = (".xlsx", ".ods")
SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOKS, ".json", ".jsonl", ".ndjson", ".yml", ".yaml")
# A text file of such a name is prose, and no list.
_NOTES = ("readme", "license", "licence", "notice")
_OWNER = "An entry of KeyResolver's `knowledge_bases`"


@dataclass(frozen=True)
class Source:
    """A file, a folder or a list slot, and how to read its records."""

    path: str | None = None
    slot: str | None = None
    type: str | None = None
    name_field: str = "name"
    closed: bool = False
    # Fields whose distinct values are closed types of their own.
    columns: tuple[str, ...] = ()
    # For a mapping to lists of bare names: `aliases` of each label, or `names` of records.
    lists_hold: str | None = None

    def __post_init__(self) -> None:
        if (self.path is None) == (self.slot is None):
            raise OpenSlotError(
                f"{_OWNER} needs either `path` or `slot`, as in `- path: data/knowledge`."
            )
        for option in ("path", "slot", "type", "name_field"):
            value = getattr(self, option)
            is_unset = value is None and option != "name_field"
            if not is_unset and not (isinstance(value, str) and value.strip()):
                raise OpenSlotError(f"{_OWNER} has `{option}: {value!r}`. Give it as text.")
        if not isinstance(self.closed, bool):
            raise OpenSlotError(f"{_OWNER} has `closed: {self.closed!r}`. Write true or false.")
        columns = self.columns if isinstance(self.columns, list | tuple) else [self.columns]
        if not all(isinstance(column, str) and column.strip() for column in columns):
            raise OpenSlotError(
                f"{_OWNER} has `columns: {self.columns!r}`. List fields, as in `[brand, colour]`."
            )
        object.__setattr__(self, "columns", tuple(dict.fromkeys(columns)))
        if self.lists_hold not in (None, "aliases", "names"):
            raise OpenSlotError(
                f"{_OWNER} has `lists_hold: {self.lists_hold!r}`. Write aliases or names."
            )

    @property
    def default_type(self) -> str:
        return self.type or self.slot or Path(self.path or "").stem

    def covers(self, file: "Source") -> bool:
        """Tells whether `file` is this entry's own file, or is read with it from its folder."""
        is_below = self.path and Path(file.path or "").is_relative_to(self.path)
        return bool(is_below) and dataclasses.replace(file, path=self.path) == self


class Listing(NamedTuple):
    files: list[Source]  # one for each file that is read
    skipped: list[str]  # the other paths in the folders


def parse_sources(entries: object) -> list[Source]:
    """Reads the option: a list of paths and mappings, or a single one."""
    if entries is None:
        return []
    listed = entries if isinstance(entries, list | tuple) else [entries]
    return [
        parse_options(Source, entry if isinstance(entry, Mapping) else {"path": entry}, _OWNER)
        for entry in listed
    ]


def files_of(sources: Sequence[Source], root: Path) -> list[Source]:
    return list_files(sources, root).files


def list_files(sources: Sequence[Source], root: Path) -> Listing:
    """What exists below `root`. A file's own entry beats its folder's."""
    paths = [(source, root / source.path) for source in sources if source.path]
    named = {path.resolve() for _, path in paths}
    found, skipped = [], []
    for source, path in paths:
        if path.is_file():
            found.append(source)
        for file in sorted(path.rglob("*")) if path.is_dir() else ():
            inner = file.relative_to(path)
            if _is_hidden(inner) or file.resolve() in named:
                continue
            listed = (Path(source.path or "") / inner).as_posix()
            if _is_data(file):
                found.append(dataclasses.replace(source, path=listed))
            elif file.is_symlink() or not file.is_dir():
                skipped.append(listed)
    return Listing(list(dict.fromkeys(found)), skipped)


def _is_hidden(path: Path) -> bool:
    """Hidden files, and the lock files of editors and spreadsheets."""
    return any(part.startswith((".", "~$")) for part in path.parts)


def _is_data(path: Path) -> bool:
    suffix = path.suffix.lower()
    is_note = suffix == ".txt" and path.stem.lower() in _NOTES
    return suffix in SUFFIXES and not is_note and path.is_file()


def digest_of(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()
