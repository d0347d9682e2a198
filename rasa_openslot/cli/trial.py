"""Train a config through Rasa's own command, then parse test messages with the archive."""

import asyncio
import json
import os
import re
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rasa.core.agent import Agent
from rasa.core.channels.channel import UserMessage
from rasa.nlu.classifiers import fallback_classifier
from rasa.shared.core.constants import ACTION_LISTEN_NAME, REQUESTED_SLOT
from rasa.shared.core.events import ActionExecuted, ActiveLoop, Event, SlotSet
from rasa.shared.core.slots import AnySlot
from rasa.shared.core.trackers import DialogueStateTracker
from rasa.shared.nlu.training_data.message import Message
from rasa.shared.nlu.training_data.training_data import TrainingData
from rasa.shared.utils.io import write_yaml

from rasa_openslot.cli import measure
from rasa_openslot.errors import OpenSlotError
from rasa_openslot.tagging.examples import Example, Span

_DEFAULTS = {"recipe": "default.v1", "language": "en", "assistant_id": "trial"}
# An importer would read the bot's own files, test messages included.
_LEFT_OUT = ("policies", "importers", "imports")
_WARM_UP_MESSAGES = 3
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")


@dataclass(frozen=True)
class Training:
    """A trained archive and its cost. Times include Rasa's start-up."""

    archive: Path
    seconds: float
    cpu_seconds: float
    peak_megabytes: float | None  # Windows does not report it
    archive_megabytes: float


@dataclass(frozen=True)
class Prediction:
    """One parsed message. Intent and confidence are the classifier's, from before any fallback."""

    example: Example
    confidence: float
    fell_back: bool
    milliseconds: float
    parse: dict[str, Any]


@dataclass(frozen=True)
class Trial:
    training: Training
    predictions: list[Prediction]

    @property
    def predicted(self) -> list[Example]:
        return [prediction.example for prediction in self.predictions]


def run_trial(
    config: Mapping[str, Any],
    train: Sequence[Example] | TrainingData,
    test: Sequence[Example],
    folder: Path,
) -> Trial:
    """Train `config` on `train` and parse `test`. The archive and the log stay in `folder`."""
    training = train_nlu(config, train, folder)
    return Trial(training, parse_examples(Agent.load(training.archive), test))


def train_nlu(
    config: Mapping[str, Any], train: Sequence[Example] | TrainingData, folder: Path
) -> Training:
    """Run `rasa train nlu` with an empty cache, in the current working directory."""
    folder = folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    archive, log = folder / "model.tar.gz", folder / "training.log"
    archive.unlink(missing_ok=True)
    with tempfile.TemporaryDirectory() as name, log.open("wb") as output:
        scratch = Path(name)
        _write_inputs(config, train, scratch)
        command = [sys.executable, measure.__file__, str(scratch / "cost")]
        command += [sys.executable, "-m", "rasa", "train", "nlu", "--fixed-model-name", "model"]
        command += ["--config", str(scratch / "config.yml"), "--nlu", str(scratch / "data")]
        status = subprocess.call(
            [*command, "--out", str(folder)],
            env={**os.environ, "RASA_CACHE_DIRECTORY": str(scratch / "cache")},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
        if status or not archive.exists():
            raise OpenSlotError(f"`rasa train nlu` failed: {_last_words(log, status)}")
        cost = json.loads((scratch / "cost").read_text(encoding="utf-8"))
    return Training(archive, **cost, archive_megabytes=archive.stat().st_size / 1e6)


def parse_examples(agent: Agent, examples: Sequence[Example]) -> list[Prediction]:
    """Parse and time each message. One with `asked` is parsed as the answer to a form."""
    with closing(asyncio.new_event_loop()) as loop:
        for example in examples[:_WARM_UP_MESSAGES]:
            loop.run_until_complete(_predict(agent, example))
        return [loop.run_until_complete(_predict(agent, example)) for example in examples]


def spans_of(entities: Sequence[Mapping[str, Any]]) -> tuple[Span, ...]:
    """The spans of Rasa's entities, less those that have no place in the text."""
    return tuple(
        Span(each["start"], each["end"], each["entity"], each.get("role"), each.get("group"))
        for each in entities
        if each.get("start") is not None and each.get("end") is not None
    )


def _as_message(example: Example) -> Message:
    entities = []
    for span in example.spans:
        entity = {
            "start": span.start,
            "end": span.end,
            "value": example.text[span.start : span.end],
            "entity": span.entity,
            "role": span.role,
            "group": span.group,
        }
        entities.append({key: value for key, value in entity.items() if value is not None})
    return Message.build(example.text, example.intent, entities)


def _write_inputs(
    config: Mapping[str, Any], train: Sequence[Example] | TrainingData, folder: Path
) -> None:
    kept = {key: value for key, value in config.items() if key not in _LEFT_OUT}
    write_yaml({**_DEFAULTS, **kept}, folder / "config.yml")
    if not isinstance(train, TrainingData):
        train = TrainingData([_as_message(example) for example in train])
    (folder / "data").mkdir()
    # JSON keeps offsets exact, whereas YAML's inline markup misreads a text with brackets.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FutureWarning)
        train.persist_nlu(str(folder / "data" / "nlu.json"))
    if train.responses:
        train.persist_nlg(str(folder / "data" / "responses.yml"))


def _last_words(log: Path, status: int) -> str:
    """The error that ended a log, without the traceback above it."""
    text = _COLOUR_CODE.sub("", log.read_text(encoding="utf-8", errors="replace"))
    errors = list(re.finditer(r"^[\w.]*(Error|Exception): ", text, re.MULTILINE))
    causes = [error for error in errors if "GraphComponentException" not in error[0]] or errors
    if causes:
        cause = causes[-1]
        start = cause.end() if cause[1] == "Exception" else cause.start()  # Rasa's need no name
        return text[start:].split("\n\n")[0].strip()
    return "\n".join([f"exit status {status}", *text.strip().splitlines()[-3:]])


async def _predict(agent: Agent, example: Example) -> Prediction:
    assert agent.processor is not None
    events: list[Event] = []
    if example.asked:
        asking = [ActiveLoop("form"), SlotSet(REQUESTED_SLOT, example.asked)]
        events = [ActionExecuted("form"), *asking, ActionExecuted(ACTION_LISTEN_NAME)]
    tracker = DialogueStateTracker.from_events("trial", events, [AnySlot(REQUESTED_SLOT, [])])
    message = UserMessage(example.text, sender_id=tracker.sender_id)
    message.text = example.text  # Rasa strips it, which would shift the offsets

    started = time.perf_counter()
    parse = await agent.processor.parse_message(message, tracker)
    milliseconds = 1000 * (time.perf_counter() - started)

    fell_back = fallback_classifier.is_fallback_classifier_prediction(parse)
    intent = (fallback_classifier.undo_fallback_prediction(parse) if fell_back else parse)["intent"]
    predicted = Example(example.text, intent["name"], spans_of(parse["entities"]), example.asked)
    return Prediction(predicted, float(intent["confidence"]), fell_back, milliseconds, parse)
