"""What all three components need from their host, Rasa."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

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
