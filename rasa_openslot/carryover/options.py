"""The policy's options, and those of each listed slot."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from rasa_openslot.carryover.proposal import propose_slots
from rasa_openslot.errors import OpenSlotError
from rasa_openslot.options import closest, parse_options

OWNER = "CarryoverPolicy"


@dataclass(frozen=True)
class Lifetime:
    """How long a value lasts. With neither limit, it lasts for the session."""

    turns: float = math.inf
    seconds: float = math.inf

    @property
    def is_finite(self) -> bool:
        return min(self.turns, self.seconds) < math.inf

    def __str__(self) -> str:
        limits = {"turn": self.turns, "second": self.seconds}
        return " or ".join(
            f"{n:g} {unit}{'s' * (n != 1)}" for unit, n in limits.items() if n < math.inf
        )

    @classmethod
    def parse(cls, given: Any, owner: str) -> "Lifetime":
        if given == "session":
            return cls()
        if given and isinstance(given, Mapping):
            lifetime = parse_options(cls, given, f"The lifetime of {owner}")
            if all(_is_number(limit) and limit >= 0 for limit in given.values()):
                return lifetime
        raise OpenSlotError(
            f"The lifetime of {owner} is {given!r}. Write `session`, `{{turns: 3}}` or "
            "`{seconds: 600}`, with a number that is not negative."
        )


@dataclass
class SlotOptions:
    """What the config says of one listed slot."""

    description: str = ""
    intents: tuple[str, ...] | None = None  # None: derived from the bot's files
    lifetime: Lifetime | None = None  # None: the model decides
    carry: bool = True

    @property
    def lasts_the_session(self) -> bool:
        return self.lifetime is not None and not self.lifetime.is_finite

    @classmethod
    def parse(cls, name: str, given: Any) -> "SlotOptions":
        owner = f"{OWNER}'s slot '{name}'"
        if given is None:
            return cls()
        if not isinstance(given, Mapping):
            raise OpenSlotError(
                f"{owner} is set to {given!r}. Leave it empty, or give it options such as "
                "`{description: city where the hotel is}`."
            )
        slot = parse_options(cls, {k: v for k, v in given.items() if v is not None}, owner)
        _require(isinstance(slot.description, str), owner, "description", given, "a text")
        _require(isinstance(slot.carry, bool), owner, "carry", given, "true or false")
        if slot.intents is not None:
            intents = [slot.intents] if isinstance(slot.intents, str) else slot.intents
            _require(_is_names(intents), owner, "intents", given, "a list of intents")
            slot.intents = tuple(intents)
        if slot.lifetime is not None:
            slot.lifetime = Lifetime.parse(slot.lifetime, owner)
        return slot


@dataclass
class PolicyOptions:
    """The policy's entry in config.yml."""

    slots: dict[str, SlotOptions]
    mode: str = "apply"
    pretrained: str = "auto"
    language: str | None = None  # None: the config's own
    priority: int = 7

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> "PolicyOptions":
        listed = _as_mapping(given.get("slots") or {})
        slots = {name: SlotOptions.parse(name, options) for name, options in listed.items()}
        options = parse_options(cls, {**given, "slots": slots}, OWNER)
        _require(options.mode in ("apply", "log"), OWNER, "mode", given, "`apply` or `log`")
        _require(
            isinstance(options.pretrained, str),
            OWNER,
            "pretrained",
            given,
            "`auto`, a model hub name or a folder",
        )
        _require(isinstance(options.language, str | None), OWNER, "language", given, "a code")
        _require(_is_number(options.priority), OWNER, "priority", given, "a number")
        return options

    def check_against(self, domain: Mapping[str, Any], intents: Collection[str]) -> None:
        """Refuse slots and intents that the domain, given as its YAML's mapping, lacks."""
        known = [name for name in domain.get("slots") or {} if name != "requested_slot"]
        if not self.slots:
            raise OpenSlotError(
                f"{OWNER} needs `slots`: the slots that it may read and write. {_offer(domain)}"
            )
        for name, slot in self.slots.items():
            if name not in known:
                cause = "forms keep for themselves" if name == "requested_slot" else "domain lacks"
                guess = f" Did you mean '{closest(name, known)}'?" if known else ""
                raise OpenSlotError(
                    f"{OWNER} lists the slot '{name}', which the {cause}.{guess} {_offer(domain)}"
                )
            for intent in slot.intents or ():
                if intent not in intents:
                    raise OpenSlotError(
                        f"{OWNER}'s slot '{name}' names the intent '{intent}', which the domain "
                        f"lacks. Did you mean '{closest(intent, intents)}'?"
                    )


def _offer(domain: Mapping[str, Any]) -> str:
    proposal = propose_slots(domain)
    if proposal.slots:
        return f"This list suits your domain:\n\n  - name: rasa_openslot.{OWNER}\n" + (
            proposal.as_yaml(indent=4)
        )
    names = ", ".join(f"{name} ({why})" for name, why in proposal.left_out.items())
    return (
        f"None of the domain's slots is clearly safe to list: {names or 'it has none'}. "
        "Choose some yourself, as in `slots: [city, date]`, or remove the policy."
    )


def _as_mapping(slots: Any) -> dict[str, Any]:
    """The listed slots by name. A YAML list of names or of mappings means the same."""
    listed: dict[str, Any] = {}
    for item in slots if isinstance(slots, list) else [slots]:
        if not isinstance(item, str | Mapping):
            raise OpenSlotError(f"{OWNER}'s `slots` holds {item!r}, which is no slot's name.")
        listed.update({item: None} if isinstance(item, str) else item)
    return listed


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _is_names(value: Any) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(name, str) for name in value)


def _require(holds: bool, owner: str, option: str, given: Mapping[str, Any], wanted: str) -> None:
    if not holds:
        raise OpenSlotError(f"{owner} has `{option}: {given.get(option)!r}`. It must be {wanted}.")
