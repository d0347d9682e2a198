"""The entries of the `knowledge_bases` option, and the files that they stand for."""

import dataclasses
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from rasa_openslot.errors import OpenSlotError
from rasa_openslot.options import parse_options

SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".yml", ".yaml")
_OWNER = "An entry of KeyResolver's `knowledge_bases`"


@dataclass(frozen=True)
class Source:
    """A file, a folder or a list slot, and how to read its records."""

    path: str | None = None
    slot: str | None = None
    type: str | None = None
    name_field: str = "name"
    closed: bool = False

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

    @property
    def default_type(self) -> str:
        return self.type or self.slot or Path(self.path or "").stem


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
    """One source for each file that exists below `root`. A file's own entry beats its folder's."""
    paths = [(source, root / source.path) for source in sources if source.path]
    named = {path.resolve() for _, path in paths}
    found = []
    for source, path in paths:
        if path.is_file():
            found.append(source)
        elif path.is_dir():
            for file in sorted(path.rglob("*")):
                inner = file.relative_to(path)
                if _is_data(inner) and file.is_file() and file.resolve() not in named:
                    listed = (Path(source.path or "") / inner).as_posix()
                    found.append(dataclasses.replace(source, path=listed))
    return list(dict.fromkeys(found))


def _is_data(path: Path) -> bool:
    """Hidden files and the lock files of editors and spreadsheets are not."""
    is_hidden = any(part.startswith((".", "~$")) for part in path.parts)
    return path.suffix.lower() in SUFFIXES and not is_hidden


def digest_of(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()
