"""Reads the validation dialogues of MultiWOZ 2.1 (Budzianowski et al., Eric et al.)."""

import json
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

TRAINING_DIALOGUES = 500
_EMPTY = {"", "not mentioned", "none", "dontcare", "dont care", "don't care"}

State = dict[str, dict[str, str]]  # domain -> slot -> value


@dataclass(frozen=True)
class Exchange:
    """A user's message, the state after it and the bot's reply."""

    message: str
    state: State
    reply: str


def read_halves(folder: Path) -> tuple[list[list[Exchange]], list[list[Exchange]]]:
    """The dialogues in order of name: those that may be trained on, and those for testing."""
    with zipfile.ZipFile(folder / "val.json.zip") as archive:
        named = json.loads(archive.read("val.json"))
    dialogues = [_exchanges(named[name]["log"]) for name in sorted(named)]
    return dialogues[:TRAINING_DIALOGUES], dialogues[TRAINING_DIALOGUES:]


def _exchanges(log: list[dict[str, Any]]) -> list[Exchange]:
    return [
        Exchange(user["text"], _state(bot["metadata"]), bot["text"])
        for user, bot in zip(log[::2], log[1::2], strict=True)
    ]


def _state(metadata: dict[str, Any]) -> State:
    return {
        domain: {
            slot: value.lower()
            for slot, value in {**parts["semi"], **parts["book"]}.items()
            if slot != "booked" and value not in _EMPTY
        }
        for domain, parts in metadata.items()
    }
