"""Three wrappers around Rasa's methods, for what a policy cannot reach.

None of them alters a conversation of a bot that lacks the policy.
"""

import logging
import re
from collections.abc import Collection, Iterable, Mapping
from functools import wraps
from typing import Any

from rasa.core.actions.action import Action
from rasa.core.actions.forms import FormAction
from rasa.core.nlg.generator import ResponseVariationFilter
from rasa.core.nlg.response import TemplatedNaturalLanguageGenerator
from rasa.core.processor import MessageProcessor
from rasa.shared.core.domain import Domain
from rasa.shared.core.events import (
    ActionExecuted,
    ActiveLoop,
    AllSlotsReset,
    Event,
    SlotSet,
    UserUttered,
)
from rasa.shared.core.trackers import DialogueStateTracker

from rasa_openslot.components.carryover.description import placeholders
from rasa_openslot.components.carryover.events import KIND, note_of
from rasa_openslot.components.carryover.graph import component_of

logger = logging.getLogger(__name__)

_ASK = "utter_ask_"


def tell_of_next_action(policy_class: type[Any]) -> None:
    """Call the policy's `before_action` ahead of each action.

    A policy sees neither what the others predict, nor a `FollowupAction`, nor a session's start.
    """
    original = MessageProcessor._run_action

    @wraps(original)
    async def run_action(
        self: MessageProcessor,
        action: Action,
        tracker: DialogueStateTracker,
        *arguments: Any,
        **options: Any,
    ) -> bool:
        if policy := component_of(self, policy_class):
            policy.before_action(action.name(), tracker, self.domain)
        return await original(self, action, tracker, *arguments, **options)

    MessageProcessor._run_action = run_action  # type: ignore[method-assign]


def validate_what_was_carried() -> None:
    """Give `validate_<form>` every carried value, and no dropped one.

    Rasa takes each `SlotSet` since the message for an answer, so it would have None validated. And
    it validates nothing on the first run of a form that a custom action made the active loop.
    """
    original = FormAction.validate_slots

    @wraps(original)
    async def validate_slots(
        self: FormAction,
        slot_candidates: dict[str, Any],
        tracker: DialogueStateTracker,
        domain: Domain,
        *arguments: Any,
        **options: Any,
    ) -> Any:
        candidates = dict(slot_candidates)
        for slot in _set_by_policy(_since_message_or_run(tracker, self.name())):
            value = tracker.get_slot(slot)
            if value is None:
                candidates.pop(slot, None)
            elif slot in self.required_slots(domain):
                candidates[slot] = value
        return await original(self, candidates, tracker, domain, *arguments, **options)

    FormAction.validate_slots = validate_slots  # type: ignore[method-assign]


def print_no_none() -> None:
    """Where a response needs a slot that the policy emptied, ask for it or leave it out.

    The turn that drops a value does not print it, but any later one may.
    """
    original = TemplatedNaturalLanguageGenerator.generate

    @wraps(original)
    async def generate(
        self: TemplatedNaturalLanguageGenerator,
        utter_action: str,
        tracker: DialogueStateTracker,
        output_channel: str,
        **given: Any,
    ) -> dict[str, Any] | None:
        name = utter_action
        lacking = _lacking(self.responses, name, tracker, output_channel, given)
        if not lacking:
            return await original(self, name, tracker, output_channel, **given)
        logger.debug("The response '%s' needs %s, which CarryoverPolicy dropped.", name, [*lacking])
        # A slot with `carry: false` belongs to its form, which alone should ask for it.
        askable = [slot for slot, note in lacking.items() if note.get("by") != "option"]
        if not name.startswith(_ASK) and (question := _question(self.responses, askable, tracker)):
            return await generate(self, question, tracker, output_channel, **given)
        given |= dict.fromkeys(lacking, "")
        response = await original(self, name, tracker, output_channel, **given)
        if response and response.get("text"):
            response["text"] = re.sub(r"(?<=\S) +(?=[ .,]|$)", "", response["text"]).lstrip(" ")
        return response

    TemplatedNaturalLanguageGenerator.generate = generate  # type: ignore[method-assign]


def _lacking(
    responses: dict[str, Any],
    name: str,
    tracker: DialogueStateTracker,
    channel: str,
    given: Collection[str],
) -> dict[str, Any]:
    """The slots that the policy emptied, and without which a response prints None or is mute."""
    if name not in responses:
        return {}
    values = tracker.current_slot_values()
    suitable = ResponseVariationFilter(responses).responses_for_utter_action(name, channel, values)
    needed = {slot for variation in suitable for slot in placeholders(variation)}
    if not suitable:
        needed = {c["name"] for other in responses[name] for c in other.get("condition") or ()}
    empty = {slot for slot in needed if values.get(slot) is None and slot not in given}
    notes = _set_by_policy(reversed(tracker.applied_events())) if empty else {}
    return {slot: notes[slot] for slot in sorted(empty & notes.keys())}


def _question(
    responses: Mapping[str, Any], slots: list[str], tracker: DialogueStateTracker
) -> str | None:
    forms = [f"{e.name}_" for e in reversed(tracker.events) if isinstance(e, ActiveLoop)]
    names = (f"{_ASK}{form}{slot}" for slot in slots for form in ("", *forms))
    return next((name for name in names if name in responses), None)


def _since_message_or_run(tracker: DialogueStateTracker, form: str) -> Iterable[Event]:
    event: Any
    for event in reversed(tracker.events):
        kind = KIND[type(event)]
        if kind is UserUttered or (kind is ActionExecuted and event.action_name == form):
            return
        yield event


def _set_by_policy(latest_first: Iterable[Any]) -> dict[str, Any]:
    """The slots that nothing has set since the policy did, with what it recorded."""
    notes: dict[str, Any] = {}
    for event in latest_first:
        if KIND[type(event)] is AllSlotsReset:
            break
        if KIND[type(event)] is SlotSet:
            notes.setdefault(event.key, note_of(event))
    return {slot: note for slot, note in notes.items() if note}
