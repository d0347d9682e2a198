"""What training notes of the bot's own files. It is stored as JSON."""

from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

Feature = tuple[float, ...]  # a slot as other policies see it; () if it is empty
State = tuple[tuple[str, Feature], ...]  # sorted by slot

ANY_LOOP = "*"
CONTEXT_TURNS = 2  # Memoization's default history of five actions spans about two turns


@dataclass(frozen=True)
class SlotSpec:
    """A listed slot as the domain declares it."""

    name: str
    type: str = "text"
    allowed: tuple[str, ...] = ()
    bounds: tuple[float, float] | None = None
    initial: Any = None
    influences: bool = False
    entities: tuple[str, ...] = ()
    intents: tuple[str, ...] = ()  # those that its mappings name, outside forms


@dataclass(frozen=True)
class Form:
    """A form's listed slots."""

    required: tuple[str, ...]
    answers: tuple[str, ...]  # the required ones, and those that are filled only while it runs
    questions: tuple[str, ...]  # the responses that it asks with


@dataclass(frozen=True)
class Variation:
    """One variation of a response. Only listed slots appear here."""

    prints: tuple[str, ...]
    conditions: tuple[tuple[str, Any], ...]
    conditional: bool
    certain: bool  # no unlisted slot decides whether it applies
    channel: str | None
    asks: bool


@dataclass(frozen=True)
class Step:
    """A user step of a story or rule, and what the bot does until the next one."""

    intent: str
    actions: tuple[str, ...]
    rule: bool = False
    certain: bool = True  # False if a rule also depends on what the policy does not read
    loop: str = ""  # the active form; ANY_LOOP if a rule does not say
    after: str = ""  # the bot's previous action; empty at the start, or if a rule does not say
    context: tuple[str, ...] = ()  # the story's previous intents
    entities: tuple[str, ...] = ()  # those that other policies see
    before: State = ()  # a story's influencing slots before its `slot_was_set`
    state: State = ()  # and after it; a rule's conditions
    fills: tuple[str, ...] = ()  # the slots that its entities fill
    names: tuple[str, ...] = ()  # the slots of its labels or conditions
    keeps: tuple[str, ...] = ()  # those that its labels leave as they are
    title: str = field(default="", compare=False)


@dataclass(frozen=True)
class Bot:
    """The listed slots, and the parts of the bot that bear on them."""

    slots: dict[str, SlotSpec]
    forms: dict[str, Form]
    responses: dict[str, tuple[Variation, ...]]
    custom_actions: tuple[str, ...]
    steps: tuple[Step, ...] = ()
    # What may follow an action with no user step in between: a form's ending, for one.
    sequels: dict[str, tuple[str, ...]] = field(default_factory=dict)

    @cached_property
    def initial_values(self) -> dict[str, Any]:
        return {name: slot.initial for name, slot in self.slots.items()}

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Bot":
        return cls(
            slots={name: restore(SlotSpec, slot) for name, slot in stored["slots"].items()},
            forms={name: restore(Form, form) for name, form in stored["forms"].items()},
            responses={
                name: tuple(restore(Variation, variation) for variation in variations)
                for name, variations in stored["responses"].items()
            },
            custom_actions=tuple(stored["custom_actions"]),
            steps=tuple(restore(Step, step) for step in stored["steps"]),
            sequels={name: tuple(actions) for name, actions in stored["sequels"].items()},
        )


def restore(kind: type, fields: dict[str, Any]) -> Any:
    """Rebuild a dataclass whose tuples JSON turned into lists. Slot values keep their lists."""
    rebuilt = {name: _tuples(value) for name, value in fields.items()}
    if "initial" in fields:
        rebuilt["initial"] = fields["initial"]
    return kind(**rebuilt)


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value
