"""Indexing a file, in a child process if it is large.

A thread would hold the interpreter's lock for most of that time, and messages would wait.
"""

import dataclasses
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from rasa_openslot.errors import OpenSlotError
from rasa_openslot.knowledge.records import read_file
from rasa_openslot.knowledge.sources import Source
from rasa_openslot.knowledge.table import Table, index_records

LARGE_BYTES = 200_000
_REPORT = "report.json"


def index_file(path: Path, source: Source) -> Table:
    return Table.of(read_file(path, source), path, source)


def index_file_aside(path: Path, source: Source) -> Table:
    """Like `index_file`, but leaves this process free to serve."""
    if path.stat().st_size < LARGE_BYTES:
        return index_file(path, source)
    with tempfile.TemporaryDirectory(prefix="openslot-") as scratch:
        child = subprocess.run(
            [sys.executable, "-m", __name__, path, json.dumps(dataclasses.asdict(source)), scratch],
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        if child.returncode:
            cause = child.stderr.strip().rpartition("\n")[2] or f"status {child.returncode}"
            raise OpenSlotError(f"Indexing the knowledge base '{path}' failed: {cause}")
        report = json.loads((Path(scratch) / _REPORT).read_bytes())
        if "error" in report:
            raise OpenSlotError(report["error"])
        # NumPy reads its own format without holding the lock, which safetensors does not.
        return Table(report, {file.stem: np.load(file) for file in Path(scratch).glob("*.npy")})


def _index_into(path: Path, source: Source, folder: Path) -> None:
    try:
        report, arrays = index_records(read_file(path, source), path, source)
    except OpenSlotError as error:
        report, arrays = {"error": str(error)}, {}
    for name, array in arrays.items():
        np.save(folder / name, array)
    (folder / _REPORT).write_text(json.dumps(report))


if __name__ == "__main__":
    _index_into(Path(sys.argv[1]), Source(**json.loads(sys.argv[2])), Path(sys.argv[3]))
