"""Reads the Schema-Guided Dialogue data set (Google, CC BY-SA 4.0) as its raw dictionaries."""

import gzip
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any


def read_schema(path: Path) -> list[dict[str, Any]]:
    """Returns the services of a `schema.json`, each with its `slots` and `intents`."""
    return json.loads(Path(path).read_bytes())


def read_dialogues(folder: Path) -> Iterator[dict[str, Any]]:
    """Yields the dialogues of a split's gzipped files, in order, holding one file at a time."""
    for path in sorted(Path(folder).glob("dialogues_*.json.gz")):
        yield from json.loads(gzip.decompress(path.read_bytes()))
