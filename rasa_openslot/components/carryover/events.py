"""Between Rasa's events and the policy's own entries."""

from collections.abc import Collection, Iterable, Mapping, Reversible
from typing import Any

from rasa.shared.core import events as rasa
from rasa.shared.core.constants import EXTERNAL_MESSAGE_PREFIX, SHOULD_NOT_BE_SET

from rasa_openslot.carryover.entries import (
    Action,
    Assignment,
    Entry,
    Loop,
    Message,
    Reply,
    Signal,
    without_undone,
)
from rasa_openslot.carryover.flows import QUESTIONS
from rasa_openslot.carryover.outcomes import METADATA_KEY, Decision

_SIGNALS = {
    rasa.AllSlotsReset: Signal.RESET,
    rasa.ActionExecutionRejected: Signal.REJECTION,
    rasa.UserUtteranceReverted: Signal.REWIND,
    rasa.ActionReverted: Signal.UNDO,
}
_KINDS = (
    rasa.ActionExecuted,
    rasa.SlotSet,
    rasa.UserUttered,
    rasa.BotUttered,
    rasa.ActiveLoop,
    rasa.SessionStarted,
    rasa.Restarted,
    *_SIGNALS,
)


class _Kinds(dict[type, type | None]):
    """The kind of event that each class is. `isinstance` is slow on Rasa's abstract classes."""

    def __missing__(self, event_class: type) -> type | None:
        self[event_class] = next((kind for kind in _KINDS if issubclass(event_class, kind)), None)
        return self[event_class]


KIND = _Kinds()


def session_entries(events: Reversible[rasa.Event], listed: Collection[str]) -> list[Entry]:
    """The latest session, less what was undone. Events of unlisted slots are never read."""
    entries: list[Entry] = []
    has_signals = False
    event: Any
    for event in reversed(events):
        kind = KIND[type(event)]
        if kind is rasa.ActionExecuted:
            entries.append(Action(event.action_name or event.action_text))
        elif kind is rasa.SlotSet:
            if event.key in listed:
                note = event.metadata.get(METADATA_KEY)
                entries.append(Assignment(event.key, event.value, event.timestamp, note))
        elif kind is rasa.UserUttered:
            entries.append(message_of(event))
        elif kind is rasa.BotUttered:
            text, name = event.text or "", event.metadata.get("utter_action") or ""
            entries.append(Reply(text, is_question(name, text, event.data)))
        elif kind is rasa.ActiveLoop:
            entries.append(Loop(loop_name(event)))
        elif kind is rasa.SessionStarted or kind is rasa.Restarted:
            entries.append(Signal.SESSION)
            break
        elif kind is not None:
            entries.append(_SIGNALS[kind])
            has_signals = True
    return without_undone(reversed(entries)) if has_signals else entries[::-1]


def note_of(event: rasa.Event) -> Mapping[str, Any] | None:
    """What the policy recorded, if this is one of its changes."""
    return event.metadata.get(METADATA_KEY) if KIND[type(event)] is rasa.SlotSet else None


def message_of(event: rasa.UserUttered) -> Message:
    text = (event.text or "").strip()
    has_words = not text.startswith(("/", EXTERNAL_MESSAGE_PREFIX))
    return Message(
        text if has_words else "", event.intent_name or "", event.entities, event.timestamp
    )


def loop_name(event: rasa.ActiveLoop) -> str:
    return "" if event.name in (None, SHOULD_NOT_BE_SET) else str(event.name)


def is_question(response: str, text: str, parts: Mapping[str, Any]) -> bool:
    marked = "?" in text or "\uff1f" in text or "\u061f" in text  # Latin, CJK and Arabic
    return marked or bool(parts.get("buttons")) or response.startswith(QUESTIONS)


def slot_events(decisions: Iterable[Decision]) -> list[rasa.Event]:
    return [
        rasa.SlotSet(decision.slot, decision.value, metadata={METADATA_KEY: decision.note()})
        for decision in decisions
        if decision.changes
    ]
