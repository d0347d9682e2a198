"""MultiWOZ as scripts, for a bot whose domains share four slots or one whose domains share none."""

from collections import defaultdict
from collections.abc import Sequence

from pretraining.carryover.scripts import Script, Step, labels
from pretraining.multiwoz import Exchange, State
from rasa_openslot.carryover.situation import Slot

SHARED = ("area", "pricerange", "day", "people")
NO_INTENT = "other"
_DOMAINS = {
    "restaurant": (*SHARED, "food", "name", "time"),
    "hotel": (*SHARED, "name", "stars", "stay"),
    "attraction": ("area", "name", "type"),
    "train": ("day", "people", "departure", "destination"),
    "taxi": ("departure", "destination"),
}
_KINDS = {
    "area": "area", "pricerange": "level", "day": "date", "people": "party", "food": "choice",
    "name": "venue", "time": "time", "stars": "quantity", "stay": "duration", "type": "choice",
    "train": "city", "taxi": "address",
}  # fmt: skip
_ROLES = {"departure": "from", "destination": "to"}


def slots_of(shared: bool, intent: str = "{}") -> dict[str, Slot]:
    """The bot's slots. `intent` is the pattern of its intents' names."""
    if shared:
        users = {s: [domain for domain, used in _DOMAINS.items() if s in used] for s in SHARED}
    else:
        users = {f"{domain}_{s}": [domain] for domain, used in _DOMAINS.items() for s in used}
    return {
        name: Slot(name, intents=tuple(map(intent.format, domains)), entities=(name,))
        for name, domains in users.items()
    }


def script_of(
    dialogue: Sequence[Exchange], shared: bool = True, intent: str = "{}", live: bool = False
) -> Script:
    """A step for each domain that a turn changes; those of the `keep-or-drop` suite are scored.

    With `live`, slots change as under the policy: a shared slot that a domain does not take is
    emptied, and one that it keeps is not set again.
    """
    slots = slots_of(shared, intent)
    steps: list[Step] = []
    before: State = defaultdict(dict)
    held: dict[str, str | None] = {}
    for number, exchange in enumerate(dialogue):
        changed = [domain for domain in _DOMAINS if exchange.state[domain] != before[domain]]
        for domain in changed:
            step = Step(exchange.message, intent.format(domain), reply=exchange.reply)
            for slot in _DOMAINS[domain]:
                name = slot if shared else f"{domain}_{slot}"
                if name in slots:
                    values = [later.state[domain].get(slot) for later in dialogue[number:]]
                    _label(step, name, before, domain, slot, values)
                    if live and values[0] != held.get(name) and name not in step.stated:
                        step.settled[name] = values[0]
                    elif live:
                        step.settled.pop(name, None)
                    held[name] = values[0]
            steps.append(step)
        if not changed:
            steps.append(Step(exchange.message, NO_INTENT, reply=exchange.reply))
        before = exchange.state
    return Script(slots, steps, {name: _class_of(name) for name in slots})


def _label(
    step: Step, name: str, before: State, domain: str, slot: str, values: list[str | None]
) -> None:
    """Label one slot, given its values from this turn on."""
    value, held = values[0], before[domain].get(slot)
    origin = "name" if domain == "taxi" else slot
    elsewhere = {s[origin] for other, s in before.items() if other != domain and origin in s}
    scored = slot in SHARED and held is None and bool(elsewhere)
    if value is None:
        eventual = next(filter(None, values), None)
        if eventual not in elsewhere:
            step.right[name] = labels()
            step.scored += (name,) if scored and eventual else ()
    elif value == held:
        step.right[name] = labels(value)
    elif value in elsewhere and value not in step.message.lower():
        step.right[name], step.settled[name] = labels(value), value
        step.scored += (name,) if scored else ()
    elif slot == "name" and value not in step.message.lower():
        step.offered.append((name, value))
    else:
        step.stated[name] = value


def _class_of(name: str) -> tuple[str, str]:
    domain, _, slot = name.rpartition("_")
    return _KINDS[domain if slot in _ROLES else slot], _ROLES.get(slot, "plain")
