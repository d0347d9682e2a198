"""What the active form is asking for, read from the slot's own mappings."""

from collections.abc import Iterator, Mapping
from itertools import takewhile
from typing import Any

from rasa.shared.core.constants import REQUESTED_SLOT
from rasa.shared.core.events import ActiveLoop, SlotSet, UserUttered
from rasa.shared.core.slot_mappings import SlotMapping
from rasa.shared.core.trackers import DialogueStateTracker

from rasa_openslot.tagging.answers import Question, Way
from rasa_openslot.tagging.labels import Kind

Forms = Mapping[str, Any]  # as in the domain


def open_question(tracker: DialogueStateTracker | None, forms: Forms) -> Question:
    """The form's question, or an empty one outside a form."""
    if tracker is None or not tracker.active_loop_name or REQUESTED_SLOT not in tracker.slots:
        return Question()
    form = forms.get(tracker.active_loop_name) or {}
    requested = _requested_slot(tracker, form)
    if not isinstance(requested, str):
        return Question()
    mappings = tracker.slots[requested].mappings if requested in tracker.slots else []
    ignored = SlotMapping.to_list(form.get("ignored_intents") or None)
    # Once a form has declined a message, Rasa skips this slot's mappings that have conditions. The
    # next one is then not taken as text, but an entity in it still has the role that was asked for.
    declined = tracker.is_active_loop_rejected
    ways = [
        Way(
            _kind(mapping) if mapping["type"] == "from_entity" else None,
            SlotMapping.to_list(mapping.get("intent")),
            [*SlotMapping.to_list(mapping.get("not_intent")), *ignored],
        )
        for mapping in mappings
        if mapping.get("type") in ("from_entity", "from_text")
        if _applies(mapping, tracker, requested)
        if mapping["type"] == "from_entity" or not (mapping.get("conditions") and declined)
    ]
    # A custom mapping does not say what it reads, so expect the entity of the slot's name.
    ways = ways or [Way(Kind(requested), not_intents=ignored)]
    asked = {way.kind for way in ways}
    others = [pair for pair in _other_slots(tracker, requested) if pair[0] not in asked]
    required = SlotMapping.to_list(form.get("required_slots") or None)
    held = {kind: tracker.get_slot(slot) for kind, slot in others if slot in required}
    return Question(
        ways,
        _trigger(tracker),
        others={kind for kind, _ in others},
        answered={kind: _wordings(value, tracker) for kind, value in held.items() if value},
        ignored=ignored,
    )


def _requested_slot(tracker: DialogueStateTracker, form: Mapping[str, Any]) -> object:
    """A test story need not name it. Its form then asks for the first slot that is empty.

    A story does not fill every kind of slot, so this is known only while each answer fills one.
    """
    requested = tracker.get_slot(REQUESTED_SLOT)
    if requested is not None or not tracker.sender_source:
        return requested
    required = SlotMapping.to_list(form.get("required_slots") or None)
    run = list(takewhile(lambda event: not isinstance(event, ActiveLoop), reversed(tracker.events)))
    filled = {event.key for event in run if isinstance(event, SlotSet) and event.key in required}
    if sum(isinstance(event, UserUttered) for event in run) > len(filled):
        return None
    return next((slot for slot in required if tracker.get_slot(slot) is None), None)


def _wordings(value: object, tracker: DialogueStateTracker) -> str:
    """A slot's value, and the words that a synonym or a knowledge base last turned into it."""
    for message in (event for event in reversed(tracker.events) if isinstance(event, UserUttered)):
        for entity in message.entities:
            if entity.get("value") == value:
                said = (message.text or "")[entity.get("start", 0) : entity.get("end", 0)]
                return f"{value} {said}"
    return str(value)


def _other_slots(tracker: DialogueStateTracker, requested: str) -> Iterator[tuple[Kind, str]]:
    """The entities that would now fill a slot other than the requested one, each with its slot."""
    for name, slot in tracker.slots.items():
        if name != requested:
            for mapping in slot.mappings:
                if mapping.get("type") == "from_entity" and _applies(mapping, tracker, requested):
                    yield _kind(mapping), name


def _kind(mapping: Mapping[str, Any]) -> Kind:
    return Kind(mapping.get("entity", ""), mapping.get("role"), mapping.get("group"))


def _applies(mapping: Mapping[str, Any], tracker: DialogueStateTracker, requested: str) -> bool:
    return not mapping.get("conditions") or any(
        condition.get("active_loop") == tracker.active_loop_name
        and condition.get(REQUESTED_SLOT) in (None, requested)
        for condition in mapping["conditions"]
    )


def _trigger(tracker: DialogueStateTracker) -> str | None:
    started = False
    for event in reversed(tracker.events):
        started = started or isinstance(event, ActiveLoop)
        if started and isinstance(event, UserUttered):
            return event.intent_name
    return None
