"""What training tells the author about the listed slots."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from rasa_openslot.carryover.bot import ANY_LOOP, Step
from rasa_openslot.carryover.flows import Flows, Position
from rasa_openslot.carryover.guard import Guard
from rasa_openslot.carryover.options import SlotOptions


def advice(flows: Flows, options: Mapping[str, SlotOptions]) -> Iterator[str]:
    used = set().union(*flows.usage.values())
    if idle := [
        name for name, slot in options.items() if name not in used and slot.intents is None
    ]:
        yield (
            f"CarryoverPolicy found no intent that uses {_listing(idle)}, so its model has no turn "
            "to judge. If a custom action reads such a slot, name the intents under the slot's "
            "`intents`. If the slot is only a source, or only has a lifetime, write `intents: []`."
        )
    guard = Guard(flows)
    for intent, slots in sorted(flows.usage.items()):
        for slot in sorted(slots):
            if options[slot].carry and (title := _rules_out(flows, guard, intent, slot)):
                yield (
                    f"'{title}' rules out a carry into '{slot}' on the intent '{intent}': the slot "
                    "influences the conversation, and no story or rule has it set there. To allow "
                    "the carry, add one with `slot_was_set` after that user step, or give the slot "
                    "`influence_conversation: false`."
                )
    for slot, options_of_slot in options.items():
        lifetime = options_of_slot.lifetime
        if lifetime and lifetime.is_finite and (intents := _printers(flows, guard, slot)):
            yield (
                f"Once the lifetime of '{slot}' is over, a response to {_listing(intents)} lacks "
                "its value, so the bot asks for it or leaves a gap. To choose the words, add a "
                "variation whose condition is that the slot is null."
            )


def _rules_out(flows: Flows, guard: Guard, intent: str, slot: str) -> str | None:
    """A story or rule that passes through the intent with the slot empty, and has no twin."""
    if not flows.bot.slots[slot].influences:
        return None
    features = {f for step in flows.bot.steps for s, f in step.state if s == slot and f}
    twins = defaultdict(list)
    for step in flows.steps_of(intent):
        twins[_position(step), step.state].append(step)
    for (at, state), steps in twins.items():
        others = tuple((s, f) for s, f in state if s != slot and f)
        if dict(state).get(slot) or slot in steps[0].fills:
            continue
        # A story's first turn is also how the bot handles the intent later on.
        at = at if at.context else Position(at.intent, at.loop, at.after, ("",), at.entities)
        filled = (tuple(sorted([*others, (slot, f)])) for f in features or {(1.0,)})
        if not any(guard.covers(at, others, after) for after in filled):
            return steps[0].title
    return None


def _printers(flows: Flows, guard: Guard, slot: str) -> list[str]:
    """The intents whose responses may print the slot while it is empty."""
    values = dict.fromkeys(flows.bot.slots, "") | {slot: flows.bot.slots[slot].initial}
    return [
        intent
        for intent, slots in sorted(flows.usage.items())
        if slot in slots
        and any(
            slot in guard.blanks(at, values, tuple(pair for pair in state if pair[0] != slot))
            for at, state in {(_position(s), s.state) for s in flows.steps_of(intent)}
        )
    ]


def _position(step: Step) -> Position:
    loop = "" if step.loop == ANY_LOOP else step.loop
    return Position(step.intent, loop, step.after, step.context, step.entities)


def _listing(names: list[str]) -> str:
    return ", ".join(f"'{name}'" for name in names)
