"""Schema-Guided Dialogue as scripts, under any of its wordings and several ways to name slots."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pretraining.carryover.scripts import Script, Step, labels
from pretraining.sgd import read_schema
from rasa_openslot.carryover.situation import Slot

WORDINGS = 6  # the original, and the five of SGD-X
NO_INTENT = "none"
_BOT_ACTS = ("OFFER", "INFORM", "CONFIRM")

# The kind and role of the training split's slots, by their original names. The first match wins.
_KINDS = {
    "address": r"address|Calendar.*location|RideSharing.*destination",
    "venue": r"station|airport|venue|_location$(?<!from_location)(?<!to_location)"
    r"|(hotel|restaurant|theater|attraction|property|stylist)_name",
    "city": r"city|location|origin|destination|where_to|area",
    "date": r"date|year",
    "duration": r"duration|wait_time|number_of_days",
    "time": r"time",
    "party": r"travelers|group_size|passengers|party_size|_(seats|tickets|adults|riders)",
    "phone": r"phone",
    "level": r"price_range",
    "money": r"balance|amount|fare$|price|rent$",
    "quantity": r"number_|rating|transfers|precipitation|humidity|wind|temperature",
    "account": r"account_type",
    "person": r"(recipient_account|dentist|doctor)_name|artist|directed_by",
    "item": r"_name|title|album",
    "flag": r"has_|is_|serves_|offers_|pets_|refundable|furnished|subtitles|shared|free_|good_",
    "choice": r"",
}
_ROLES = {
    "end": r"return_|check_out|dropoff|inbound|arrival|end_time",
    "start": r"(leaving|departure|check_in|pickup)_(date|time)|start_time",
    "from": r"origin|from_",
    "to": r"(Buses|Flights|RideSharing).*(destination|to_)",
    "plain": r"",
}
_SHARED_NAMES = {"city": "city", "date": "date", "party": "people"}


@dataclass(frozen=True)
class Naming:
    """How a bot's author has named things."""

    wording: int = 0
    described: bool = True
    prefix: str = "service"  # `hotels_4_location`; or "domain", or "shared" for none at all
    entities: bool = True  # each slot is filled from an entity of its own name
    glued_intents: bool = False  # `searchhotel`


class Bot:
    """The slots and intents of a split's services under one naming."""

    def __init__(self, folder: Path, split: str, naming: Naming) -> None:
        original = read_schema(folder / split / "schema.json")
        reworded = folder / "sgd_x" / f"v{naming.wording}-{split}-schema.json"
        worded = read_schema(reworded) if naming.wording else original
        self.naming = naming
        self.intent_names: dict[tuple[str, str], str] = {}
        self.slot_names: dict[tuple[str, str], str] = {}
        self.uses: dict[tuple[str, str], list[str]] = {}  # original names throughout
        self.optional: dict[str, set[str]] = {}  # by the bot's names
        self.transactions: set[str] = set()
        self.classes: dict[str, tuple[str, str]] = {}
        self._slots: dict[str, list[Slot]] = {}
        for service, words in zip(original, worded, strict=True):
            self._add(service, words)

    def slots(self, services: Sequence[str] = ()) -> dict[str, Slot]:
        """The slots of `services`, or of all. Services that share a name share the slot."""
        merged: dict[str, Slot] = {}
        for service in services or self._slots:
            for slot in self._slots[service]:
                if slot.name in merged:
                    intents = merged[slot.name].intents + slot.intents
                    slot = Slot(slot.name, intents=intents, entities=slot.entities)
                merged[slot.name] = slot
        return merged

    def _add(self, service: dict[str, Any], words: dict[str, Any]) -> None:
        name, naming = service["service_name"], self.naming
        prefix = f"{name if naming.prefix == 'service' else domain_of(name)}_".lower()
        for intent, worded in zip(service["intents"], words["intents"], strict=True):
            text = re.sub(
                r"(?<=[a-z])(?=[A-Z])", "" if naming.glued_intents else "_", worded["name"]
            )
            self.intent_names[name, intent["name"]] = prefix + text.lower()
            self.uses[name, intent["name"]] = [*intent["required_slots"], *intent["optional_slots"]]
        self._slots[name] = []
        for slot, worded in zip(service["slots"], words["slots"], strict=True):
            kind, role = (_first_match(t, f"{name}.{slot['name']}") for t in (_KINDS, _ROLES))
            own = prefix + worded["name"].lower()
            if naming.prefix == "shared" and role in ("plain", "to"):
                own = _SHARED_NAMES.get(kind, own)
            self.slot_names[name, slot["name"]] = own
            self.classes[own] = kind, role
            intents = tuple(
                self.intent_names[key]
                for key, used in self.uses.items()
                if key[0] == name and slot["name"] in used
            )
            description = worded["description"] if naming.described else ""
            entities = (own,) if naming.entities else ()
            self._slots[name].append(Slot(own, description, intents=intents, entities=entities))
        for intent in service["intents"]:
            own = self.intent_names[name, intent["name"]]
            self.optional[own] = {self.slot_names[name, s] for s in intent["optional_slots"]}
            if intent["is_transactional"]:
                self.transactions.add(own)


def domain_of(service: str) -> str:
    """`Hotels` for `Hotels_4`."""
    return service.split("_")[0]


def is_held_out(dialogue: dict[str, Any]) -> bool:
    """One training dialogue in twenty is kept back, to measure the model on keys that it saw."""
    return int(dialogue["dialogue_id"].split("_")[1]) % 20 == 0


def _first_match(table: dict[str, str], name: str) -> str:
    return next(label for label, pattern in table.items() if re.search(pattern, name))


def script_of(dialogue: dict[str, Any], bot: Bot) -> Script:
    """A dialogue's steps. Those that are decisions of the `carry` suite score their open slots."""
    reader = _Reader(bot)
    for turn in dialogue["turns"]:
        if turn["speaker"] == "USER":
            reader.user(turn)
        else:
            reader.bot(turn)
    services = dialogue["services"]
    domains = frozenset(map(domain_of, services))
    return Script(bot.slots(services), reader.steps, bot.classes, domains)


class _Reader:
    def __init__(self, bot: Bot) -> None:
        self.steps: list[Step] = []
        self._bot = bot
        self._seen: dict[str, dict[str, set[str]]] = defaultdict(dict)  # held or offered
        self._current: dict[str, str] = {}
        self._active = ("", "")

    def bot(self, turn: dict[str, Any]) -> None:
        self.steps[-1].reply = turn["utterance"]
        for frame in turn["frames"]:
            for action in frame["actions"]:
                for value in action["values"] if action["act"] in _BOT_ACTS else ():
                    self._see(frame["service"], action["slot"], [value])
                    name = self._bot.slot_names[frame["service"], action["slot"]]
                    self.steps[-1].offered.append((name, value))
                    self._current[name] = value

    def user(self, turn: dict[str, Any]) -> None:
        frames = sorted(turn["frames"], key=lambda frame: frame["service"] != self._active[0])
        for frame in frames:
            step = self._step(turn["utterance"], frame)
            if frame is frames[-1] or step.scored or not self.steps:
                self.steps.append(step)
            else:  # What the user accepts while closing a service belongs to that service's turn.
                self.steps[-1].offered.extend({**step.stated, **step.settled}.items())

    def _step(self, message: str, frame: dict[str, Any]) -> Step:
        service, state = frame["service"], frame["state"]["slot_values"]
        active = service, frame["state"]["active_intent"]
        names = self._bot.slot_names
        step = Step(message, self._bot.intent_names.get(active, NO_INTENT))
        for action in frame["actions"]:
            if action["act"] == "INFORM":
                step.stated[names[service, action["slot"]]] = action["values"][0]
        others = [slots for other, slots in self._seen.items() if other != service]
        elsewhere = {value for slots in others for values in slots.values() for value in values}
        decision = active != self._active and bool(elsewhere)
        for slot in self._bot.uses.get(active, ()):
            name, values = names[service, slot], labels(*state.get(slot, ()))
            if name in step.stated:
                continue
            if slot not in self._seen[service]:
                step.right[name] = values if values & elsewhere else labels()
                step.scored += (name,) if decision else ()
                if not values and self._current.pop(name, None):
                    step.settled[name] = None
            elif values:
                step.right[name] = values
        self._current.update(step.stated)
        for slot, values in state.items():
            name = names[service, slot]
            if self._current.get(name) not in values:
                step.settled[name] = self._current[name] = values[0]
            self._see(service, slot, values)
        self._active = active
        return step

    def _see(self, service: str, slot: str, values: Sequence[str]) -> None:
        self._seen[service].setdefault(slot, set()).update(labels(*values))
