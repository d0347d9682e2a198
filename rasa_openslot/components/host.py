"""What all three components need from their host, Rasa."""

import hashlib
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from rasa.engine.graph import GraphModelConfiguration
from rasa.shared.exceptions import InvalidConfigException

from rasa_openslot.errors import OpenSlotError
from rasa_openslot.text.checkpoint import DEFAULT_ENCODER, Checkpoint

Config = dict[str, Any]

_PACKAGE = Path(__file__).parent.parent


@contextmanager
def user_errors() -> Iterator[None]:
    """Turn our errors into the kind that Rasa prints without a traceback."""
    try:
        yield
    except OpenSlotError as error:
        raise InvalidConfigException(str(error)) from error


def training_language() -> str | None:
    """The `language` of the bot that is being trained, or None if it has none.

    Rasa gives the language only to the provider of NLU data, which `rasa train core` lacks, and
    gives `fingerprint_addon` no view of the graph, so a changed language would find a stale model
    in the cache. Both that method and `train` run below the trainer, which has the whole config.
    """
    frame = inspect.currentframe()
    while frame:
        if "model_configuration" in frame.f_code.co_varnames:
            configuration = frame.f_locals.get("model_configuration")
            if isinstance(configuration, GraphModelConfiguration):
                return configuration.language
        frame = frame.f_back
    return None


def frozen_encoder_name(config: Config) -> str:
    """The encoder that the resolver's or the policy's `pretrained` stands for."""
    name = str(config.get("pretrained", "auto"))
    return DEFAULT_ENCODER if name == "auto" else name


@user_errors()
def training_fingerprint(
    config: Config, encoder_name: Callable[[Config], str | None], *subpackages: str
) -> dict[str, Any] | None:
    """For `fingerprint_addon`: what training rests on besides the options and the data."""
    if "output" in config:  # Rasa's stand-in for a node that it restored from its cache.
        return None
    encoder = encoder_name(config)
    if encoder and Path(encoder).expanduser().is_dir():
        encoder = Checkpoint.find(encoder).fingerprint()
    source = _source_fingerprint(*subpackages)
    return {"source": source, "encoder": encoder, "language": training_language()}


@cache
def _source_fingerprint(*subpackages: str) -> str:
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
