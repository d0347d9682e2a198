"""What all three components need from their host, Rasa."""

import hashlib
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from rasa.engine.graph import ExecutionContext, GraphModelConfiguration
from rasa.engine.storage.storage import ModelStorage
from rasa.graph_components.providers.domain_provider import DomainProvider
from rasa.shared.core.trackers import DialogueStateTracker
from rasa.shared.exceptions import InvalidConfigException

from rasa_openslot.errors import OpenSlotError
from rasa_openslot.text.checkpoint import Checkpoint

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
    configuration = _training_configuration()
    return configuration.language if configuration else None


def trained_beside(class_name: str) -> list[Config]:
    """The options of each component of this class that the same archive will hold."""
    configuration = _training_configuration()
    nodes = configuration.predict_schema.nodes.values() if configuration else ()
    return [node.config for node in nodes if node.uses.__name__ == class_name]


def conversation_of(tracker: DialogueStateTracker | None) -> DialogueStateTracker | None:
    """The conversation that a message continues.

    `rasa test` parses a story's messages with an empty tracker, while it holds the real one.
    """
    if tracker is not None and tracker.events:
        return tracker
    story = _caller_variable("partial_tracker")
    return story if isinstance(story, DialogueStateTracker) and story.sender_source else tracker


def stored_forms(storage: ModelStorage, context: ExecutionContext) -> dict[str, Any]:
    """The `forms` of the domain in a model that is being loaded. An NLU model has none.

    A component that takes the domain as an input cannot be trained by `rasa train nlu`.
    """
    for node in context.graph_schema.nodes.values():
        if node.uses is DomainProvider and node.resource:
            with storage.read_from(node.resource) as folder:
                # As text, or an intent called `no` would be false.
                domain = yaml.load((folder / "domain.yml").read_bytes(), yaml.BaseLoader)
            return domain.get("forms") or {}
    return {}


def _training_configuration() -> GraphModelConfiguration | None:
    found = _caller_variable("model_configuration")
    return found if isinstance(found, GraphModelConfiguration) else None


def _caller_variable(name: str) -> object:
    """The local variable `name` of the nearest of Rasa's functions that called us and has one."""
    frame = inspect.currentframe()
    while frame:
        if name in frame.f_code.co_varnames and frame.f_globals["__name__"].startswith("rasa."):
            return frame.f_locals.get(name)
        frame = frame.f_back
    return None


def frozen_encoder_name(config: Config) -> str:
    """The resolver's or the policy's `pretrained`."""
    return str(config.get("pretrained", "auto"))


@user_errors()
def training_fingerprint(
    config: Config, encoder_name: Callable[[Config], str | None], *subpackages: str
) -> dict[str, Any] | None:
    """For `fingerprint_addon`: what training rests on besides the options and the data."""
    if "output" in config:  # Rasa's stand-in for a node that it restored from its cache.
        return None
    encoder = encoder_name(config)
    if encoder and encoder != "auto" and Path(encoder).expanduser().is_dir():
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
