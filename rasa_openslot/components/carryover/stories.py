"""Replaying a story as a live conversation would go.

A story is not a tracker. Rasa fills its slots without regard to the mappings' intents, runs no
action in it, and does not say whether a `slot_was_set` is the user's doing or a claim on ours.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from rasa.shared.core.constants import ACTION_VALIDATE_SLOT_MAPPINGS, REQUESTED_SLOT
from rasa.shared.core.events import ActionExecuted, ActiveLoop, Event, SlotSet, UserUttered
from rasa.shared.core.slot_mappings import SlotMapping

from rasa_openslot.carryover.entries import Action, Assignment, Loop, Reply
from rasa_openslot.carryover.history import History
from rasa_openslot.carryover.judge import Judge
from rasa_openslot.carryover.outcomes import Decision, Mismatch, Report
from rasa_openslot.carryover.scope import Cue
from rasa_openslot.carryover.values import ANY_VALUE, agrees, same
from rasa_openslot.components.carryover.events import (
    KIND,
    is_question,
    message_of,
    session_entries,
)
from rasa_openslot.components.carryover.reader import Reader


@dataclass
class StoryTurn:
    """A user step and the steps up to the next one. The first turn has no message."""

    message: UserUttered | None = None
    automatic: list[SlotSet] = field(default_factory=list)  # Rasa's, from the entities
    written: list[SlotSet] = field(default_factory=list)  # `slot_was_set` right after the message
    rest: list[Event] = field(default_factory=list)

    @property
    def actions(self) -> list[str]:
        return [
            event.action_name or event.action_text or ""
            for event in self.rest
            if isinstance(event, ActionExecuted)
        ]


def split_turns(events: Iterable[Event], reader: Reader) -> list[StoryTurn]:
    """Split the events of a story's tracker."""
    turns, automatic = [StoryTurn()], 0
    event: Any
    for event in events:
        kind, turn = KIND[type(event)], turns[-1]
        if kind is UserUttered:
            turns.append(StoryTurn(event))
            automatic = (
                len(reader.domain.slots_for_entities(event.entities)) if event.entities else 0
            )
        elif kind is SlotSet and turn.message is not None and not turn.rest:
            (turn.automatic if len(turn.automatic) < automatic else turn.written).append(event)
        else:
            turn.rest.append(event)
    return turns


class Replay:
    """Builds the history of a story, turn by turn."""

    def __init__(self, reader: Reader, responses: Mapping[str, Any]) -> None:
        self._reader, self._responses = reader, responses
        self.history = History(reader.bot)
        self._requested = None
        self._met: list[Any] = []  # the values of listed slots so far

    def play(self, turns: Iterable[StoryTurn]) -> Iterator[tuple[StoryTurn, Cue, dict[str, Any]]]:
        """Pause after each message, with the story's claims, for the caller to `settle` it."""
        for turn in turns:
            if (message := turn.message) is not None:
                claims = self._hear(turn, message)
                yield turn, self._reader.cue(message, self._is_taken_by_loop(turn)), claims
            self._act(turn)

    def settle(self, decisions: Iterable[Decision], claims: Mapping[str, Any]) -> list[Mismatch]:
        """Apply the decisions, and go on with the story's values where they differ."""
        history = self.history
        history.extend(Assignment(d.slot, d.value, note=d.note()) for d in decisions if d.changes)
        mismatches = []
        for slot, claimed in claims.items():
            actual = history.values[slot]
            # `null` also stands for a slot that is back at its initial value.
            if not agrees(claimed, actual) and (claimed is not None or slot in history.current):
                mismatches.append(Mismatch(slot, claimed, actual))
                history.extend([Assignment(slot, claimed, note={"by": "story"})])
        return mismatches

    def _hear(self, turn: StoryTurn, message: UserUttered) -> dict[str, Any]:
        reader, history = self._reader, self.history
        entry = message_of(message)
        entry.time = 0.0
        history.extend([entry])
        fills = reader.extract(message, reader.slots, history.loop, self._requested)
        fills = {slot: ANY_VALUE if value in ("", [""]) else value for slot, value in fills.items()}
        claims = {}
        for event in turn.written:
            slot, value = event.key, event.value
            if slot == REQUESTED_SLOT:
                self._requested = value
            if slot not in reader.slots:
                continue
            if slot in fills and self._is_name_only(slot, value):
                continue
            if self._is_the_users(message, slot, value, fills):
                fills[slot] = value
            else:
                claims[slot] = value
        history.extend(Assignment(slot, value) for slot, value in fills.items())
        self._met.extend(fills.values())
        return claims

    def _is_name_only(self, slot: str, value: Any) -> bool:
        if self._reader.bot.slots[slot].type in ("text", "list"):
            return same(value, ANY_VALUE)
        return value is None

    def _is_the_users(
        self, message: UserUttered, slot: str, value: Any, fills: Mapping[str, Any]
    ) -> bool:
        """Whether a `slot_was_set` may record what the message itself filled."""
        reader = self._reader
        forms = [name for name, form in reader.bot.forms.items() if slot in form.answers]
        actions = reader.bot.custom_actions
        validators = {ACTION_VALIDATE_SLOT_MAPPINGS, *(f"validate_{form}" for form in forms)}
        validated = not validators.isdisjoint(actions)
        if slot in fills:
            return validated or agrees(value, fills[slot])
        if self.history.loop in forms:
            intents = (SlotMapping.to_list(m.get("intent")) for m in reader.slots[slot].mappings)
            return validated or any(not named or message.intent_name in named for named in intents)
        if value is None or any(same(value, met) for met in self._met):
            return False
        for form in forms:  # starting a form fills slots once more
            if agrees(value, reader.extract(message, [slot], form).get(slot)):
                return True
        if any(
            mapping["type"] == "custom"
            and (mapping.get("action") or ACTION_VALIDATE_SLOT_MAPPINGS in actions)
            for mapping in reader.slots[slot].mappings
        ):
            return True
        # Stories often leave entities out.
        text = message_of(message).text
        return str(value).casefold() in text.casefold() if text else not self._met

    def _is_taken_by_loop(self, turn: StoryTurn) -> bool:
        history = self.history
        form = self._reader.bot.forms.get(history.loop)
        if turn.actions or not form:
            return bool(history.loop) and turn.actions[:1] in ([], [history.loop])
        return not history.touched.isdisjoint(form.answers)

    def _act(self, turn: StoryTurn) -> None:
        reader, history = self._reader, self.history
        for event in turn.rest:
            if isinstance(event, SlotSet) and event.key == REQUESTED_SLOT:
                self._requested = event.value
            if isinstance(event, ActiveLoop):
                self._requested = None
        for entry in session_entries(turn.rest, reader.slots):
            starts = isinstance(entry, Loop) and entry.name != history.loop and entry.name
            if isinstance(entry, Assignment):
                entry.time = 0.0
                self._met.append(entry.value)
            history.extend([entry])
            if isinstance(entry, Action) and (variations := self._responses.get(entry.name)):
                text = variations[-1].get("text") or ""
                asks = is_question(entry.name, text, variations[-1])
                history.extend([Reply(_filled_in(text, history.values), asks)])
            elif starts in reader.bot.forms and turn.message is not None:
                fills = reader.extract(turn.message, reader.bot.forms[starts].answers, starts)
                history.extend(Assignment(slot, value) for slot, value in fills.items() if value)
                self._met.extend(fills.values())


def _filled_in(text: str, values: Mapping[str, Any]) -> str:
    for slot, value in values.items() if "{" in text else ():
        text = text.replace(f"{{{slot}}}", str(value or ""))
    return text


def judge_story(turns: list[StoryTurn], judge: Judge, reader: Reader) -> list[Report]:
    """What the policy would decide on each user step, and the claims that this disproves."""
    replay, reports = Replay(reader, reader.domain.responses), []
    for _, cue, claims in replay.play(turns):
        decisions = judge.decide(replay.history, cue)
        reports.append(Report(decisions, replay.settle(decisions, claims)))
    return reports
