"""One user turn as the carryover model sees it, and what the model decides about it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any


class Outcome(str, Enum):
    """What happens to a slot that the turn is about to use."""

    KEEP = "keep"
    CARRY = "carry"
    DROP = "drop"  # also the outcome of an empty slot that stays empty


class Setter(str, Enum):
    """Who put a value into its slot."""

    USER = "user"
    ACTION = "action"
    POLICY = "policy"


@dataclass(frozen=True)
class Slot:
    """A listed slot. It is hashable, and the model caches its vectors by it."""

    name: str
    description: str = ""
    type: str = "text"  # Rasa's name: text, categorical, float, bool, list or any
    allowed: tuple[str, ...] = ()  # a categorical slot's values
    intents: tuple[str, ...] = ()  # the intents that use it
    entities: tuple[str, ...] = ()  # the entities that its mappings read


@dataclass
class Source:
    """A value that a listed slot holds, or held earlier in the session."""

    slot: Slot
    value: Any
    age: int  # user messages since it was set: 0 for this message, 1 for the previous turn
    set_by: Setter = Setter.USER
    intent: str = ""  # of the turn in which it was set
    cleared: bool = False  # the slot has since been emptied or given another value
    keys: tuple[tuple[str, float], ...] = ()  # the resolver's (key, score), best first
    knowledge_type: str = ""  # the type of the record that the resolver matched
    attributes: Mapping[str, Any] = field(default_factory=dict)  # that record's attributes


@dataclass(frozen=True)
class Target:
    """A slot to judge: the turn uses it and the user has not just filled it."""

    slot: Slot
    current: Source | None = None  # None if the slot is empty
    required: bool = False  # a form that the turn starts requires it
    rerun: bool = False  # its value is left from an earlier run of that form, done or cancelled
    may_carry: bool = True
    may_drop: bool = True


@dataclass(frozen=True)
class Turn:
    """An earlier user message and the bot's answer to it."""

    message: str
    intent: str
    reply: str = ""


@dataclass(frozen=True)
class Situation:
    """Everything that bears on one turn's decisions."""

    message: str  # empty if there are no words to read: a button, or a story step with no text
    intent: str
    targets: tuple[Target, ...]
    sources: tuple[Source, ...] = ()  # what may be carried, in any order; all have age >= 1
    stated: tuple[Source, ...] = ()  # listed slots that this message filled; all have age 0
    history: tuple[Turn, ...] = ()  # oldest first; the last `HISTORY_TURNS` are enough
    mentions: tuple[str, ...] = ()  # the raw text of every entity found in the message


HISTORY_TURNS = 6


@dataclass(frozen=True)
class Decision:
    """The outcome for one target."""

    slot: str
    outcome: Outcome
    value: Any  # what the slot holds afterwards: None after a drop
    confidence: float
    reason: str  # for people; names slots, never their values
    source: str | None = None  # after a carry, the slot that the value came from
    attribute: str | None = None  # and the knowledge attribute, if it was one
    opposed: bool = False  # the message's words speak against any earlier value
    referred: bool = False  # after a carry: the words point back to the value, as `there` does


@dataclass(frozen=True)
class LabelledSituation:
    """A situation with the right value of some of its targets; None means that it is empty."""

    situation: Situation
    values: Mapping[str, Any]
