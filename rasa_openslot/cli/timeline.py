"""Sort a conversation's events into turns, in the words that the terminal and the page share."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from rasa.shared.constants import DEFAULT_NLU_FALLBACK_INTENT_NAME
from rasa.shared.core.constants import ACTION_LISTEN_NAME, ACTION_SESSION_START_NAME
from rasa.shared.core.events import (
    ActionExecuted,
    AllSlotsReset,
    BotUttered,
    Event,
    Restarted,
    SessionStarted,
    SlotSet,
    UserUtteranceReverted,
    UserUttered,
)
from rasa.shared.core.trackers import DialogueStateTracker

from rasa_openslot.carryover.outcomes import METADATA_KEY, Decision, Report

_RECORDED = ("outcome", "source", "attribute", "confidence", "reason", "by")
_MILESTONES = {
    AllSlotsReset: "All slots were reset.",
    Restarted: "The conversation restarted.",
    SessionStarted: "A new session started.",
    UserUtteranceReverted: "The conversation was rewound.",
}


def quote(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def _record(record: Mapping[str, Any]) -> str:
    number = "" if record.get("id") in (None, record["name"]) else f", id {record['id']}"
    return f"{record['type']} {quote(record['name'])}{number}, score {record['score']:.2f}"


@dataclass(frozen=True)
class Entity:
    label: str
    value: Any
    start: int | None
    end: int | None
    confidence: float | None
    keys: Sequence[Mapping[str, Any]]
    knowledge: Mapping[str, Any] | None
    candidates: Sequence[Mapping[str, Any]]
    unknown: bool

    @classmethod
    def of(cls, entity: Mapping[str, Any]) -> "Entity":
        return cls(
            ".".join(str(entity[part]) for part in ("entity", "role", "group") if entity.get(part)),
            entity.get("value"),
            entity.get("start"),
            entity.get("end"),
            entity.get("confidence_entity", entity.get("confidence")),
            entity.get("keys") or [],
            entity.get("knowledge"),
            entity.get("candidates") or [],
            bool(entity.get("unknown")),
        )

    @property
    def statement(self) -> str:
        return f"{self.label} = {quote(self.value)}"

    @property
    def match(self) -> str:
        if self.knowledge:
            return _record(self.knowledge)
        if self.candidates:
            cause = "several fit" if len(self.candidates) > 1 else "one is only similar"
            records = "; ".join(map(_record, self.candidates))
            return f"{'unknown: ' * self.unknown}{cause}, so none is chosen: {records}"
        cause = "it is not in its closed type, or cannot be read as a value"
        return f"unknown: {cause}" if self.unknown else ""

    @property
    def attributes(self) -> str:
        pairs = ((self.knowledge or {}).get("attributes") or {}).items()
        return "; ".join(f"{name}: {value}" for name, value in pairs)


@dataclass(frozen=True)
class Ruling:
    """A decision, and whether the tracker shows that it took effect."""

    decision: Decision
    applied: bool = True

    @property
    def effect(self) -> str:
        decision = self.decision
        if decision.outcome == "carry":
            source = ".".join(filter(None, (decision.source, decision.attribute)))
            return f"gets {quote(decision.value)}" + (f" from {source}" if source else "")
        if decision.outcome == "drop" and decision.previous is not None:
            return f"loses {quote(decision.previous)}"
        return "stays empty" if decision.value is None else f"stays {quote(decision.value)}"

    @property
    def reason(self) -> str:
        aside = "" if self.applied else " (Not applied: `mode: log`, or another model was serving.)"
        return f"{self.decision.reason}{aside}"


@dataclass
class Turn:
    message: UserUttered
    parse: Mapping[str, Any]
    filled: list[str] = field(default_factory=list)
    rulings: dict[str, Ruling] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    actions: list[str] = field(default_factory=list)
    replies: list[str] = field(default_factory=list)
    milestones: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return self.message.text or f"/{self.intent}"

    @property
    def intent(self) -> str:
        return (self.parse.get("intent") or {}).get("name") or "no intent"

    @property
    def confidence(self) -> float | None:
        return (self.parse.get("intent") or {}).get("confidence")

    @property
    def best_guess(self) -> str:
        """The intent that a fallback turned away."""
        ranking = self.parse.get("intent_ranking") or []
        if self.intent != DEFAULT_NLU_FALLBACK_INTENT_NAME or len(ranking) < 2:
            return ""
        return f"in place of {ranking[1]['name']} ({ranking[1]['confidence']:.2f})"

    @property
    def entities(self) -> list[Entity]:
        return [Entity.of(entity) for entity in self.parse.get("entities") or []]

    @property
    def marks(self) -> list[Entity]:
        """The entities that have a place in the text, which those of `/intent{...}` lack."""
        placed = [each for each in self.entities if each.start is not None and each.end]
        return [] if self.text.startswith("/") else placed


@dataclass(frozen=True)
class Conversation:
    title: str
    turns: list[Turn]


def build_turns(
    events: Sequence[Event], reports: Sequence[Report] | None, story: bool = False
) -> list[Turn]:
    """One turn for each user message. `reports` has the policy's account of each, if there is one.

    A tracker records carries and drops, and what it records stands. The policy adds the keeps.
    """
    turns: list[Turn] = []
    state = DialogueStateTracker("", slots=None)
    replaying = False  # a new session sets the old one's slots again, with their metadata
    for event in events:
        if isinstance(event, UserUttered):
            turns.append(Turn(event, event.parse_data))
            replaying = False
        elif isinstance(event, SessionStarted):
            replaying = True
        if turns and not (replaying and isinstance(event, SlotSet)):
            _add(turns[-1], event, state)
        state.update(event)
    if reports is not None:
        for turn, report in zip(turns, reports, strict=True):
            _add_report(turn, report, story)
    return turns


def _add(turn: Turn, event: Event, state: DialogueStateTracker) -> None:
    if isinstance(event, SlotSet):
        if record := event.metadata.get(METADATA_KEY):
            known = {name: record.get(name) for name in _RECORDED}
            previous = state.get_slot(event.key)
            decision = Decision(slot=event.key, value=event.value, previous=previous, **known)
            turn.rulings[event.key] = Ruling(decision)
        elif not turn.actions and _was_said(event.value, turn):
            turn.filled.append(f"{event.key} = {quote(event.value)}")
    elif isinstance(event, ActionExecuted):
        if event.action_name not in (ACTION_LISTEN_NAME, ACTION_SESSION_START_NAME):
            turn.actions.append(event.action_name or event.action_text or "")
    elif isinstance(event, BotUttered) and event.text:
        turn.replies.append(event.text)
    elif type(event) in _MILESTONES and _MILESTONES[type(event)] not in turn.milestones:
        turn.milestones.append(_MILESTONES[type(event)])


def _was_said(value: Any, turn: Turn) -> bool:
    """Other values may be secrets that an action set, so they are not shown."""
    said = [turn.message.text, *(entity.value for entity in turn.entities)]
    values = value if isinstance(value, list) else [value]
    return bool(values) and all(each is not None and each in said for each in values)


def _add_report(turn: Turn, report: Report, story: bool) -> None:
    for decision in report.decisions:
        turn.rulings.setdefault(decision.slot, Ruling(decision, story or not decision.changes))
    turn.problems += map(str, report.mismatches)
