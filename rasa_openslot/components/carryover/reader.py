"""Asking Rasa's own code how it would fill and featurize the listed slots."""

import copy
from collections.abc import Iterable
from typing import Any

from rasa.core.actions.action import (
    ActionExtractSlots,
    extract_slot_value_from_predefined_mapping,
)
from rasa.shared.core.constants import REQUESTED_SLOT, SHOULD_NOT_BE_SET, SlotMappingType
from rasa.shared.core.domain import Domain
from rasa.shared.core.events import ActiveLoop, SlotSet, UserUttered
from rasa.shared.core.slot_mappings import SlotMapping
from rasa.shared.core.slots import ListSlot
from rasa.shared.core.trackers import DialogueStateTracker

from rasa_openslot.carryover.bot import Bot, Feature
from rasa_openslot.carryover.scope import Cue


class Reader:
    """A domain, with the listed slots at hand."""

    def __init__(self, domain: Domain, bot: Bot) -> None:
        self.domain, self.bot = domain, bot
        self.slots = {slot.name: copy.copy(slot) for slot in domain.slots if slot.name in bot.slots}
        self._extraction = ActionExtractSlots(None)

    def feature(self, name: str, value: Any) -> Feature:
        """The slot as the other policies would see it with this value."""
        slot = self.slots[name]
        slot.value = None if value == SHOULD_NOT_BE_SET else value
        feature = slot.as_feature()
        slot.reset()
        return tuple(map(float, feature)) if any(feature) else ()

    def entities(self, message: UserUttered) -> tuple[str, ...]:
        """The entities that the other policies see."""
        return tuple(sorted(self.domain._get_featurized_entities(message)))

    def cue(self, message: UserUttered, taken_by_loop: bool = False, started: str = "") -> Cue:
        return Cue(
            self.entities(message),
            taken_by_loop,
            lambda form: self.extract(message, self.bot.forms[form].answers, form),
            started,
        )

    def extract(
        self, message: UserUttered, slots: Iterable[str], loop: str, requested: Any = None
    ) -> dict[str, Any]:
        """What Rasa's own mappings take from a message while `loop` is active."""
        present = {entity.get("entity") for entity in message.entities}
        ways = [
            (name, mapping)
            for name in slots
            for mapping in self.slots[name].mappings
            if mapping["type"] != "from_entity" or mapping["entity"] in present
        ]
        if not ways:
            return {}
        events = [message, ActiveLoop(loop or None), SlotSet(REQUESTED_SLOT, requested)]
        tracker = DialogueStateTracker.from_events("", events)
        found = {}
        for name, mapping in ways:
            if name not in found and (values := self._values(name, mapping, tracker)):
                found[name] = values if isinstance(self.slots[name], ListSlot) else values[-1]
        return found

    def _values(
        self, slot: str, mapping: dict[str, Any], tracker: DialogueStateTracker
    ) -> list[Any]:
        kind = SlotMappingType(mapping["type"])
        values = extract_slot_value_from_predefined_mapping(kind, mapping, tracker)
        applies = (
            values
            and SlotMapping.intent_is_desired(mapping, tracker, self.domain)
            and self._extraction._verify_mapping_conditions(mapping, tracker, slot)
            and not self._extraction._fails_unique_entity_mapping_check(
                slot, mapping, tracker, self.domain
            )
        )
        return values if applies else []
