"""Finding the moments of a live conversation at which the policy decides."""

from collections.abc import Reversible, Sequence
from typing import Any

from rasa.shared.core.events import (
    ActionExecuted,
    ActionExecutionRejected,
    ActiveLoop,
    Event,
    SlotSet,
    UserUttered,
)

from rasa_openslot.carryover.history import History
from rasa_openslot.carryover.judge import Judge
from rasa_openslot.carryover.outcomes import METADATA_KEY, Decision, Report
from rasa_openslot.components.carryover.events import kind_of, session_entries
from rasa_openslot.components.carryover.reader import Reader


class Moment:
    """The end of a list of events: the latest message, and what has happened since."""

    def __init__(self, events: Reversible[Event]) -> None:
        self.events = events
        self.message: UserUttered | None = None
        self.action: ActionExecuted | None = None  # the latest since the message
        self.started = ""  # the loop which that action started
        self.decided = False  # the policy has done more than end lifetimes since either
        event: Any
        for event in reversed(events):
            kind = kind_of(type(event))
            if kind is UserUttered:
                self.message = event
                break
            if self.action is not None:
                continue
            if kind is ActionExecuted:
                self.action = event
            elif kind is ActiveLoop:
                self.started = event.name or self.started
            elif kind is SlotSet and (note := event.metadata.get(METADATA_KEY)):
                self.decided |= note.get("by") != "lifetime"

    def decide(
        self, judge: Judge, reader: Reader, taken_by_loop: bool, slots: Any = None
    ) -> list[Decision]:
        """The decisions that are due now. `slots` are the tracker's, if there is one."""
        if self.message is None or self.decided:
            return []
        if self.action is not None:
            return self._after_unforeseen_form(self.message, judge, reader)
        if not judge.may_act(self.message.intent_name or "", taken_by_loop):
            return []
        history = History(reader.bot, session_entries(self.events, reader.slots))
        if slots is not None:
            history.correct({name: slots[name].value for name in reader.slots})
        return judge.decide(history, reader.cue(self.message, taken_by_loop))

    def _after_unforeseen_form(
        self, message: UserUttered, judge: Judge, reader: Reader
    ) -> list[Decision]:
        """A custom action or TED can start a form that no rule or story foretold.

        It has then run once on whatever its slots held, and nothing has yet acted on them.
        """
        form = self.started
        if form not in reader.bot.forms or not reader.bot.forms[form].required:
            return []
        if judge.flows.always_starts(message.intent_name or "", form):
            return []
        events = list(self.events)
        start = next(n for n in reversed(range(len(events))) if events[n] is self.action)
        history = History(reader.bot, session_entries(events[:start], reader.slots))
        if not history.turn or history.loop == form:
            return []
        changed = {
            event.key
            for event in events[start:]
            if isinstance(event, SlotSet) and event.key in reader.slots
            if event.value != history.values[event.key]
        }
        decisions = judge.decide(history, reader.cue(message, started=form))
        return [d for d in decisions if d.changes and d.slot not in changed]


def judge_conversation(events: Sequence[Event], judge: Judge, reader: Reader) -> list[Report]:
    """What the policy decides on each message of a conversation that has taken place."""
    reports: list[Report] = []
    waiting, loop = False, None
    for end, event in enumerate([*events, None]):
        is_ours = isinstance(event, SlotSet) and METADATA_KEY in event.metadata
        acts = event is None or isinstance(
            event, ActionExecuted | ActionExecutionRejected | UserUttered
        )
        if waiting and (acts or is_ours):
            following = (
                e for e in events[end:] if isinstance(e, ActionExecuted | ActionExecutionRejected)
            )
            first = next(following, None)
            loop = History(reader.bot, session_entries(events[:end], reader.slots)).loop
            taken = bool(loop) and (
                first is None or (isinstance(first, ActionExecuted) and first.action_name == loop)
            )
            reports[-1].decisions.extend(Moment(events[:end]).decide(judge, reader, taken))
            waiting = False
        elif reports and (acts or is_ours) and (moment := Moment(events[:end])).started:
            reports[-1].decisions.extend(moment.decide(judge, reader, False))
        if isinstance(event, UserUttered):
            reports.append(Report())
            waiting = True
    return reports
