"""All of a bot's knowledge bases: the archive's snapshot, kept up to date from the files."""

import dataclasses
import json
import logging
import threading
import time
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from rasa_openslot.errors import OpenSlotError
from rasa_openslot.knowledge.indexer import LARGE_BYTES, index_file
from rasa_openslot.knowledge.records import read_list
from rasa_openslot.knowledge.sources import SUFFIXES, Source, digest_of, list_files
from rasa_openslot.knowledge.table import Table, index_source
from rasa_openslot.knowledge.unreadable import Unreadable
from rasa_openslot.options import closest
from rasa_openslot.storage import read_arrays, read_json, write_arrays, write_json

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.25
# An export may write its header long before its rows, and an editor may save by deleting, so a
# file must stay empty or absent for this long.
EMPTIED_SECONDS = 10.0
# Every Rasa project has these folders, so their names do not show that they are the bot's own.
_COMMON_FOLDERS = (".", "data")
_INDEX = "knowledge.json"

Stamp = tuple[int, int, int]


class Loaded(NamedTuple):
    digest: str
    tables: tuple[Table, ...]  # the records', then one for each of the source's `columns`


class Library:
    """`tables` is replaced whole on a change, so a reader needs no lock.

    `keys` are the bot's own. `folders` are those of the files that have an entry to themselves,
    each with its inode at training.
    """

    def __init__(
        self,
        sources: Sequence[Source],
        files: Mapping[Source, Loaded],
        keys: Sequence[str] = (),
        folders: Mapping[str, int] | None = None,
    ) -> None:
        self.sources = list(sources)
        self.tables = _tables_of(files)
        self._keys, self._folders = tuple(keys), dict(folders or {})
        self._reported: set[str] = set()
        # Runs on the loading thread, so that no message pays for what follows from new tables.
        self.before_change: Callable[[tuple[Table, ...]], object] = lambda tables: None
        self._files = dict(files)
        self._root = Path.cwd()
        self._seen: dict[Source, Stamp] = {}
        self._tried: dict[Source, Stamp] = {}
        self._absent_since: dict[Source, float] = {}
        self._loading: set[Source] = set()
        self._lock = threading.Lock()
        self._slot_tables = lru_cache(maxsize=256)(_index_slot)

    @classmethod
    def read(cls, sources: Sequence[Source], keys: Sequence[str] = ()) -> "Library":
        """Indexes the files, from the working directory. Any fault is an error."""
        paths = [Path(source.path) for source in sources if source.path]
        for path in paths:
            if not path.exists():
                cure = "Give a file or folder, relative to where `rasa train` runs."
                raise Unreadable(path, None, f"it does not exist. {cure}")
        listing = list_files(sources, Path())
        _warn_of_skipped(listing.skipped)
        files = {}
        for file in listing.files:
            path = Path(file.path or "")
            tables = index_file(path, file, keys)
            files[file] = Loaded(digest_of(path), tables)
        for source in sources:
            _check_columns(source, files)
        folders = [path.parent for path in paths if path.is_file()]
        return cls(sources, files, keys, {path.as_posix(): path.stat().st_ino for path in folders})

    def save(self, folder: Path) -> None:
        files: list[dict[str, Any]] = []
        for source, (digest, tables) in self._files.items():
            for table in tables:
                write_arrays(folder / f"knowledge-{len(files)}.safetensors", table.arrays)
                files.append(
                    {"source": dataclasses.asdict(source), "digest": digest, **table.facts}
                )
        sources = [dataclasses.asdict(source) for source in self.sources]
        write_json(folder / _INDEX, {"sources": sources, "files": files, "folders": self._folders})

    @classmethod
    def load(cls, folder: Path, keys: Sequence[str] = ()) -> "Library":
        index = read_json(folder / _INDEX)
        files: dict[Source, Loaded] = {}
        for number, facts in enumerate(index["files"]):
            source, digest = Source(**facts.pop("source")), facts.pop("digest")
            table = Table(facts, read_arrays(folder / f"knowledge-{number}.safetensors"))
            earlier = files[source].tables if source in files else ()
            files[source] = Loaded(digest, (*earlier, table))
        sources = [Source(**source) for source in index["sources"]]
        return cls(sources, files, keys, index.get("folders"))

    def tables_of_slots(self, slots: Mapping[str, Any]) -> tuple[Table, ...]:
        """The knowledge bases that one conversation's slots hold."""
        contents = (
            (source, json.dumps(slots[source.slot], default=str))
            for source in self.sources
            if source.slot and slots.get(source.slot) is not None
        )
        return tuple(table for each in contents for table in self._slot_tables(*each, self._keys))

    def watch(self) -> None:
        """Catches up with deletions and small files now, and follows the files from then on."""
        if not any(source.path for source in self.sources):
            return
        stamps = self._stamps()
        self._drop_deleted(self._files.keys() - stamps.keys(), stamps)
        for source, stamp in stamps.items():
            if stamp[0] < LARGE_BYTES:
                self._tried[source] = stamp
                self._reload(source, stamp)
        watcher = threading.Thread(target=_follow, args=[weakref.ref(self)], daemon=True)
        watcher.start()

    def poll(self) -> list[threading.Thread]:
        """Starts to load each file that changed, and has been still since the poll before."""
        before, self._seen = self._seen, self._stamps()
        now, absent = time.monotonic(), list(self._files.keys() - self._seen.keys())
        self._absent_since = {source: self._absent_since.get(source, now) for source in absent}
        overdue = [s for s, since in self._absent_since.items() if now - since >= EMPTIED_SECONDS]
        self._drop_deleted(overdue, self._seen)
        started = []
        for source, stamp in self._seen.items():
            if (
                before.get(source) == stamp != self._tried.get(source)
                and source not in self._loading
            ):
                self._tried[source] = stamp
                self._loading.add(source)
                started.append(
                    threading.Thread(target=self._reload, args=[source, stamp], daemon=True)
                )
                started[-1].start()
        return started

    def _drop_deleted(self, absent: Iterable[Source], present: Iterable[Source]) -> None:
        for source in absent:
            if self._is_deleted(source, present):
                self._tried.pop(source, None)
                with self._lock:
                    self._publish({s: file for s, file in self._files.items() if s != source})
                logger.warning(f"Knowledge base '{source.path}' is gone, and its records with it.")

    def _is_deleted(self, file: Source, present: Iterable[Source]) -> bool:
        """The file is missing and its folder is there. Without the folder, the snapshot serves."""
        path = Path(file.path or "")
        entries = (Path(entry.path) for entry in self.sources if entry.path)
        in_use = (Path(other.path or "").parent for other in present)
        try:
            has_folder = (
                any((self._root / each).is_dir() for each in entries if path.is_relative_to(each))
                or path.parent in in_use
                or self._is_as_in_training(path.parent.as_posix())
            )
            return has_folder and not (self._root / path).is_file()
        except OSError:  # A folder that may not be read tells nothing.
            return False

    def _is_as_in_training(self, folder: str) -> bool:
        if folder not in self._folders or not (self._root / folder).is_dir():
            return False
        is_same = (self._root / folder).stat().st_ino == self._folders[folder]
        return is_same or folder not in _COMMON_FOLDERS

    def _publish(self, files: dict[Source, Loaded]) -> None:
        tables = _tables_of(files)
        self.before_change(tables)
        self._files, self.tables = files, tables

    def _stamps(self) -> dict[Source, Stamp]:
        try:
            files, skipped = list_files(self.sources, self._root)
            _warn_of_skipped(path for path in skipped if path not in self._reported)
            self._reported = set(skipped)
            return {file: self._stamp(file) for file in files}
        except OSError:  # A file went away between being listed and being looked at.
            return {}

    def _stamp(self, source: Source) -> Stamp:
        status = (self._root / (source.path or "")).stat()
        return status.st_size, status.st_ctime_ns, status.st_ino

    def _reload(self, source: Source, stamp: Stamp) -> None:
        path, old = self._root / (source.path or ""), self._files.get(source)
        try:
            digest = digest_of(path)
            if old and digest == old.digest:
                return
            loaded = Loaded(digest, index_file(path, source, self._keys, while_serving=True))
            count = len(loaded.tables[0])
            if source in self.sources:
                _check_columns(source, {source: loaded})
            settled_at = stamp[1] / 1e9 + (EMPTIED_SECONDS if old and not count else 0)
            while self._stamp(source) == stamp and 0 < settled_at - time.time() <= EMPTIED_SECONDS:
                time.sleep(POLL_SECONDS)
            if self._stamp(source) != stamp:
                return  # It changed while it was read, so a later poll will read it again.
            with self._lock:
                self._publish({**self._files, source: loaded})
            logger.info(f"Knowledge base '{source.path}' now has {count} records.")
        except (OpenSlotError, OSError) as error:
            logger.warning(f"{error} The last good data stays in use.")
        finally:
            self._loading.discard(source)


def _follow(reference: "weakref.ref[Library]") -> None:
    while (library := reference()) is not None:
        library.poll()
        del library
        time.sleep(POLL_SECONDS)


def _tables_of(files: Mapping[Source, Loaded]) -> tuple[Table, ...]:
    return tuple(table for loaded in files.values() for table in loaded.tables)


def _warn_of_skipped(paths: Iterable[str]) -> None:
    for path in paths:
        logger.warning(
            f"'{path}' is not read as a knowledge base. A folder's are files in one of the "
            f"formats {', '.join(SUFFIXES)}, other than a README, LICENSE or NOTICE."
        )


def _check_columns(entry: Source, files: Mapping[Source, Loaded]) -> None:
    """A misspelt column would be an empty closed type, to which every value is unknown."""
    filled = [tables for file, (_, tables) in files.items() if entry.covers(file) and tables[0]]
    for number, column in enumerate(entry.columns, 1):
        if filled and not any(tables[number] for tables in filled):
            similar = closest(column, filled[0][0].record(0)["attributes"])
            cure = f"Did you mean '{similar}'?" if similar else "Add the field."
            problem = f"`columns` names '{column}', and no record has a value there. {cure}"
            raise Unreadable(entry.path or "", None, problem)


def _index_slot(source: Source, content: str, keys: Sequence[str]) -> tuple[Table, ...]:
    items = json.loads(content)
    try:
        records = read_list(items if isinstance(items, list) else [items], source, keys)
        return tuple(Table(*part) for part in index_source(records, f"slot {source.slot}", source))
    except Unreadable as error:
        logger.warning(
            f"The slot '{source.slot}' is not used as a knowledge base. Each of its items must be "
            f"a name, or a mapping with '{source.name_field}'."
        )
        logger.debug(error)
        return ()
