"""Short ways to write situations."""

from rasa_openslot.carryover.situation import Situation, Slot, Source, Target, Turn


def said(name, value, intent, age=1, **fields):
    """A value that the user gave to a slot of `intent`."""
    return Source(Slot(name, intents=(intent,)), value, age, intent=intent, **fields)


def turn(message, intent, slots, sources, stated=None, **target_fields):
    """A turn of `intent`. Each of `slots`, a name or a Slot, holds its value among `sources`."""
    held = {source.slot.name: source for source in sources if not source.cleared}
    slots = [Slot(slot, intents=(intent,)) if isinstance(slot, str) else slot for slot in slots]
    return Situation(
        message,
        intent,
        tuple(Target(slot, held.get(slot.name), **target_fields) for slot in slots),
        tuple(sources),
        tuple(said(name, value, intent, age=0) for name, value in (stated or {}).items()),
        (Turn("", min(sources, key=lambda source: source.age).intent),) if sources else (),
    )


def values(model, situation):
    return {decision.slot: decision.value for decision in model.decide(situation)}


OSLO = [said("weather_city", "Oslo", "ask_weather")]


def hotel(message, **target_fields):
    return turn(message, "find_hotel", ["hotel_city"], OSLO, **target_fields)
