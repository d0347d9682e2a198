"""What all three components need from their host, Rasa."""

import hashlib
import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from rasa.engine.graph import GraphNode
from rasa.shared.exceptions import InvalidConfigException

from rasa_openslot.errors import OpenSlotError

_PACKAGE = Path(__file__).parent.parent


@contextmanager
def user_errors() -> Iterator[None]:
    """Turn our errors into the kind that Rasa prints without a traceback."""
    try:
        yield
    except OpenSlotError as error:
        raise InvalidConfigException(str(error)) from error


def training_language() -> str | None:
    """The `language` of the bot whose NLU is being trained, or None if it has none.

    Rasa gives the language only to the graph's data provider, and gives `fingerprint_addon` no
    view of the graph, so a changed language would find a stale model in the cache. Both that
    method and `train` run inside a graph node, which knows the graph.
    """
    frame = inspect.currentframe()
    while frame:
        if frame.f_code is GraphNode.__call__.__code__:
            nodes = frame.f_locals["self"]._execution_context.graph_schema.nodes
            provider = nodes.get("nlu_training_data_provider")
            return provider.config.get("language") if provider else None
        frame = frame.f_back
    return None


@cache
def source_fingerprint(*subpackages: str) -> str:
    """A hash of the code and weights that a component rests on.

    Rasa's cache hashes only the component's class, so it would outlive an upgrade.
    """
    files = set(_PACKAGE.glob("*.py"))
    for name in ("runtime", "text", *subpackages):
        files.update(path for path in (_PACKAGE / name).rglob("*") if path.is_file())
    digest = hashlib.sha256()
    for path in sorted(files):
        if path.suffix != ".pyc":
            digest.update(path.read_bytes())
    return digest.hexdigest()
