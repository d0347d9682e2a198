"""All of a bot's knowledge bases: the archive's snapshot, kept up to date from the files."""

import dataclasses
import json
import logging
import threading
import time
import weakref
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from rasa_openslot.errors import OpenSlotError
from rasa_openslot.knowledge.formats import Unreadable
from rasa_openslot.knowledge.indexer import LARGE_BYTES, index_file, index_file_aside
from rasa_openslot.knowledge.records import read_list
from rasa_openslot.knowledge.sources import SUFFIXES, Source, digest_of, files_of
from rasa_openslot.knowledge.table import Table, hash_all
from rasa_openslot.storage import read_arrays, read_json, write_arrays, write_json
from rasa_openslot.text.names import fold

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.25
# An export may write its header long before its rows, so a file must stay empty for this long.
EMPTIED_SECONDS = 10.0
_INDEX = "knowledge.json"
_SPREADSHEETS = (".xlsx", ".xls", ".ods", ".numbers")

Stamp = tuple[int, int, int]


class Loaded(NamedTuple):
    digest: str
    table: Table


class Library:
    """`tables` is replaced whole on a change, so a reader needs no lock."""

    def __init__(self, sources: Sequence[Source], files: Mapping[Source, Loaded]) -> None:
        self.sources = list(sources)
        self.tables = tuple(loaded.table for loaded in files.values())
        # Runs on the loading thread, so that no message pays for what follows from new tables.
        self.before_change: Callable[[tuple[Table, ...]], object] = lambda tables: None
        self._files = dict(files)
        self._root = Path.cwd()
        self._seen: dict[Source, Stamp] = {}
        self._tried: dict[Source, Stamp] = {}
        self._last_seen: dict[Source, float] = {}
        self._loading: set[Source] = set()
        self._lock = threading.Lock()
        self._slot_table = lru_cache(maxsize=256)(_index_slot)

    @classmethod
    def read(cls, sources: Sequence[Source]) -> "Library":
        """Indexes the files, from the working directory. Any fault is an error."""
        for path in (Path(source.path) for source in sources if source.path):
            if not path.exists():
                cure = "Give a file or folder, relative to where `rasa train` runs."
                raise Unreadable(path, None, f"it does not exist. {cure}")
            for file in path.rglob("*"):
                if file.suffix.lower() in _SPREADSHEETS:
                    logger.warning(f"'{file}' is not read. Save it as {', '.join(SUFFIXES)}.")
        files = {file: Path(file.path or "") for file in files_of(sources, Path())}
        tables = {file: index_file(path, file) for file, path in files.items()}
        return cls(sources, {file: Loaded(digest_of(files[file]), tables[file]) for file in files})

    def save(self, folder: Path) -> None:
        files = []
        for number, (source, (digest, table)) in enumerate(self._files.items()):
            write_arrays(folder / f"knowledge-{number}.safetensors", table.arrays)
            files.append({"source": dataclasses.asdict(source), "digest": digest, **table.facts})
        sources = [dataclasses.asdict(source) for source in self.sources]
        write_json(folder / _INDEX, {"sources": sources, "files": files})

    @classmethod
    def load(cls, folder: Path) -> "Library":
        index = read_json(folder / _INDEX)
        files = {}
        for number, facts in enumerate(index["files"]):
            source, digest = Source(**facts.pop("source")), facts.pop("digest")
            arrays = read_arrays(folder / f"knowledge-{number}.safetensors")
            files[source] = Loaded(digest, Table(facts, arrays))
        return cls([Source(**source) for source in index["sources"]], files)

    def tables_of_slots(self, slots: Mapping[str, Any]) -> tuple[Table, ...]:
        """The knowledge bases that one conversation's slots hold."""
        tables = (
            self._slot_table(source, json.dumps(slots[source.slot], default=str))
            for source in self.sources
            if source.slot and slots.get(source.slot) is not None
        )
        return tuple(table for table in tables if table is not None)

    def watch(self) -> None:
        """Catches up with small files now, and follows all files for as long as this lives."""
        if not any(source.path for source in self.sources):
            return
        for source, stamp in self._stamps().items():
            if stamp[0] < LARGE_BYTES:
                self._tried[source] = stamp
                self._reload(source, stamp)
        watcher = threading.Thread(target=_follow, args=[weakref.ref(self)], daemon=True)
        watcher.start()

    def poll(self) -> list[threading.Thread]:
        """Starts to load each file that changed, and has been still since the poll before."""
        before, self._seen = self._seen, self._stamps()
        self._drop_deleted()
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

    def _drop_deleted(self) -> None:
        """Drops a file that this process saw, once it has long been gone from a folder in use."""
        now = time.monotonic()
        self._last_seen.update(dict.fromkeys(self._seen, now))
        in_use = {Path(source.path or "").parent for source in self._seen if source in self._files}
        for source, seen_at in list(self._last_seen.items()):
            if now - seen_at > EMPTIED_SECONDS and Path(source.path or "").parent in in_use:
                del self._last_seen[source]
                self._tried.pop(source, None)
                with self._lock:
                    self._publish({s: file for s, file in self._files.items() if s != source})
                logger.info(f"Knowledge base '{source.path}' was deleted, and its records with it.")

    def _publish(self, files: dict[Source, Loaded]) -> None:
        tables = tuple(loaded.table for loaded in files.values())
        self.before_change(tables)
        self._files, self.tables = files, tables

    def _stamps(self) -> dict[Source, Stamp]:
        try:
            return {file: self._stamp(file) for file in files_of(self.sources, self._root)}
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
            table = index_file_aside(path, source)
            if old and _is_cut_short(path, table, old.table):
                cure = "If it is complete, end it with a line break."
                raise Unreadable(path, None, f"it is empty or stops inside a record. {cure}")
            settled_at = stamp[1] / 1e9 + (EMPTIED_SECONDS if old and not table else 0)
            while self._stamp(source) == stamp and 0 < settled_at - time.time() <= EMPTIED_SECONDS:
                time.sleep(POLL_SECONDS)
            if self._stamp(source) != stamp:
                return  # It changed while it was read, so a later poll will read it again.
            with self._lock:
                self._publish({**self._files, source: Loaded(digest, table)})
            logger.info(f"Knowledge base '{source.path}' now has {len(table)} records.")
        except (OpenSlotError, OSError) as error:
            logger.warning(f"{error} The last good data stays in use.")
        finally:
            self._loading.discard(source)


def _follow(reference: "weakref.ref[Library]") -> None:
    while (library := reference()) is not None:
        library.poll()
        del library
        time.sleep(POLL_SECONDS)


def _is_cut_short(path: Path, new: Table, old: Table) -> bool:
    """A format of lines parses wherever it is cut: it then ends inside a record that it had."""
    if path.suffix.lower() == ".json" or not old or len(new) > len(old):
        return False
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 1))
        if file.read() in (b"\n", b"\r"):
            return False
    if not new:
        return True
    last = new.record(len(new) - 1)
    name = [fold(last["name"])]
    is_whole = any(match.record() == last for match in old.exact(name, hash_all(name)).get(0, []))
    return len(new) < len(old) and not is_whole


def _index_slot(source: Source, content: str) -> Table | None:
    items = json.loads(content)
    try:
        records = read_list(items if isinstance(items, list) else [items], source)
        return Table.of(records, f"slot {source.slot}", source)
    except Unreadable as error:
        logger.warning(
            f"The slot '{source.slot}' is not used as a knowledge base. Each of its items must be "
            f"a name, or a mapping with '{source.name_field}'."
        )
        logger.debug(error)
        return None
