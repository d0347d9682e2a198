"""A conversation's events, reduced to what bears on the listed slots."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any

LISTEN = "action_listen"


@dataclass(slots=True)
class Message:
    """A user message. Its text is empty if it has no words, as with a button."""

    text: str
    intent: str
    entities: Sequence[Mapping[str, Any]] = ()
    time: float = 0.0


@dataclass(slots=True)
class Action:
    name: str


@dataclass(slots=True)
class Reply:
    text: str
    asks: bool


@dataclass(slots=True)
class Assignment:
    """A listed slot is set. `note` is there if the policy did it."""

    slot: str
    value: Any
    time: float = 0.0
    note: Mapping[str, Any] | None = None


@dataclass(slots=True)
class Loop:
    """A form or other loop starts or, with no name, ends."""

    name: str


class Signal(Enum):
    SESSION = "a session starts"
    RESET = "all slots are reset"
    REJECTION = "an action declined to run"
    REWIND = "the last user message is undone"
    UNDO = "the last action is undone"


Entry = Message | Action | Reply | Assignment | Loop | Signal


def without_undone(entries: Iterable[Entry]) -> list[Entry]:
    """Remove what rewinds and undos took back, exactly as Rasa does."""
    kept: list[Entry] = []
    for entry in entries:
        if entry is Signal.REWIND:
            # Rasa forgets the messages that a form took as answers, so it rewinds past them.
            while (turn := _pop_until(Message, kept)) and _answered_a_loop(kept, turn):
                pass
            _pop_until(Action, kept)
        elif entry is Signal.UNDO:
            _pop_until(Action, kept)
        else:
            kept.append(entry)
    return kept


def _pop_until(kind: type, entries: list[Entry]) -> list[Entry]:
    """Remove the last entry of this kind and all after it. Returns them, in order."""
    popped = []
    while entries:
        popped.append(entries.pop())
        if type(popped[-1]) is kind:
            break
    return popped[::-1]


def _answered_a_loop(earlier: list[Entry], turn: list[Entry]) -> bool:
    """Whether the loop that had just asked was the first to act on this turn's message."""
    first = next((e for e in turn if isinstance(e, Action) or e is Signal.REJECTION), None)
    if not isinstance(first, Action):
        return False
    acted = False
    for entry in reversed(earlier):
        if isinstance(entry, Loop):
            return entry.name == first.name
        if not acted and isinstance(entry, Action) and entry.name != LISTEN:
            if entry.name != first.name:
                return False
            acted = True
    return False
