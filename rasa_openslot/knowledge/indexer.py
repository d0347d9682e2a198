"""Indexing a file, in a child process if it is large or a workbook.

A thread would hold the interpreter's lock for most of that time, and messages would wait. A small
workbook can declare a sheet that no memory holds, and its reader then ends the process.
"""

import dataclasses
import json
import logging
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from logging.handlers import BufferingHandler
from pathlib import Path

import numpy as np

from rasa_openslot.errors import OpenSlotError
from rasa_openslot.knowledge.files import read_file
from rasa_openslot.knowledge.sources import WORKBOOKS, Source
from rasa_openslot.knowledge.table import Table, index_source

logger = logging.getLogger(__name__)

LARGE_BYTES = 200_000
_WORKBOOK_MEMORY = 4 << 30
_REPORT = "report.json"


def index_file(
    path: Path, source: Source, keys: Sequence[str], while_serving: bool = False
) -> tuple[Table, ...]:
    """The file's table, then one for each of the source's `columns`."""
    if path.suffix.lower() in WORKBOOKS or (while_serving and path.stat().st_size >= LARGE_BYTES):
        return _index_in_child(path, source, keys)
    parts = index_source(read_file(path, source, keys), path, source)
    return tuple(Table(facts, arrays) for facts, arrays in parts)


def _index_in_child(path: Path, source: Source, keys: Sequence[str]) -> tuple[Table, ...]:
    with tempfile.TemporaryDirectory(prefix="openslot-") as scratch:
        child = subprocess.run(
            [sys.executable, "-m", __name__, path, scratch],
            input=json.dumps([dataclasses.asdict(source), list(keys)]),
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), "RUST_BACKTRACE": "0"},
            capture_output=True,
            text=True,
        )
        if child.returncode:
            said = [line for line in child.stderr.splitlines() if not line.startswith("note: ")]
            cause = "".join(said[-1:]) or f"status {child.returncode}"
            raise OpenSlotError(
                f"Indexing the knowledge base '{path}' failed: {cause}. If it is a workbook, "
                "delete any stray cells far from its rows, or save it as CSV."
            )
        report = json.loads((Path(scratch) / _REPORT).read_bytes())
        for warning in report["warnings"]:
            logger.warning(warning)
        if report["error"]:
            raise OpenSlotError(report["error"])
        # NumPy reads its own format without holding the lock, which safetensors does not.
        return tuple(
            Table(facts, {file.stem: np.load(file) for file in Path(scratch).glob(f"{number}/*")})
            for number, facts in enumerate(report["tables"])
        )


def _index_into(path: Path, source: Source, keys: Sequence[str], folder: Path) -> None:
    if sys.platform == "linux" and path.suffix.lower() in WORKBOOKS:
        import resource

        with suppress(ValueError):  # A lower limit is in force.
            resource.setrlimit(resource.RLIMIT_DATA, (_WORKBOOK_MEMORY, _WORKBOOK_MEMORY))
    log = BufferingHandler(sys.maxsize)
    logging.getLogger().addHandler(log)
    try:
        parts, problem = index_source(read_file(path, source, keys), path, source), None
    except OpenSlotError as error:
        parts, problem = [], str(error)
    for number, (_, arrays) in enumerate(parts):
        (folder / str(number)).mkdir()
        for name, array in arrays.items():
            np.save(folder / str(number) / name, array)
    warnings = [record.getMessage() for record in log.buffer]
    report = {"tables": [facts for facts, _ in parts], "warnings": warnings, "error": problem}
    (folder / _REPORT).write_text(json.dumps(report))


if __name__ == "__main__":
    given_source, given_keys = json.load(sys.stdin)
    _index_into(Path(sys.argv[1]), Source(**given_source), given_keys, Path(sys.argv[2]))
