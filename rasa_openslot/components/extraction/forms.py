"""What the active form is asking for, read from the slot's own mappings."""

from collections.abc import Iterator, Mapping
from typing import Any

from rasa.shared.core.constants import REQUESTED_SLOT
from rasa.shared.core.events import ActiveLoop, UserUttered
from rasa.shared.core.slot_mappings import SlotMapping
from rasa.shared.core.trackers import DialogueStateTracker

from rasa_openslot.tagging.answers import Question, Way
from rasa_openslot.tagging.labels import Kind


def open_question(tracker: DialogueStateTracker | None) -> Question:
    """The form's question, or an empty one outside a form."""
    if tracker is None or not tracker.active_loop_name or REQUESTED_SLOT not in tracker.slots:
        return Question()
    requested = tracker.get_slot(REQUESTED_SLOT)
    if not isinstance(requested, str):
        return Question()
    mappings = tracker.slots[requested].mappings if requested in tracker.slots else []
    ways = [
        Way(
            _kind(mapping) if mapping["type"] == "from_entity" else None,
            SlotMapping.to_list(mapping.get("intent")),
            SlotMapping.to_list(mapping.get("not_intent")),
        )
        for mapping in mappings
        if mapping.get("type") in ("from_entity", "from_text") and _applies(mapping, tracker)
    ]
    # A custom mapping does not say what it reads, so expect the entity of the slot's name.
    return Question(ways or [Way(Kind(requested))], _trigger(tracker))


def kinds_of_other_slots(tracker: DialogueStateTracker) -> Iterator[Kind]:
    """The entities that would now fill a slot other than the requested one."""
    for name, slot in tracker.slots.items():
        if name != tracker.get_slot(REQUESTED_SLOT):
            for mapping in slot.mappings:
                if mapping.get("type") == "from_entity" and _applies(mapping, tracker):
                    yield _kind(mapping)


def _kind(mapping: Mapping[str, Any]) -> Kind:
    return Kind(mapping.get("entity", ""), mapping.get("role"), mapping.get("group"))


def _applies(mapping: Mapping[str, Any], tracker: DialogueStateTracker) -> bool:
    return not mapping.get("conditions") or any(
        condition.get("active_loop") == tracker.active_loop_name
        and condition.get(REQUESTED_SLOT) in (None, tracker.get_slot(REQUESTED_SLOT))
        for condition in mapping["conditions"]
    )


def _trigger(tracker: DialogueStateTracker) -> str | None:
    started = False
    for event in reversed(tracker.events):
        started = started or isinstance(event, ActiveLoop)
        if started and isinstance(event, UserUttered):
            return event.intent_name
    return None
