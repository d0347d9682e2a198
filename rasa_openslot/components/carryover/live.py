"""Finding the moments of a live conversation at which the policy decides."""

from collections import OrderedDict
from collections.abc import Callable, Reversible, Sequence
from functools import partial
from itertools import islice
from typing import Any

from rasa.shared.core.events import (
    ActionExecuted,
    ActionExecutionRejected,
    ActionReverted,
    ActiveLoop,
    Event,
    Restarted,
    SessionStarted,
    SlotSet,
    UserUtteranceReverted,
    UserUttered,
)
from rasa.shared.core.trackers import DialogueStateTracker

from rasa_openslot.carryover.history import History
from rasa_openslot.carryover.judge import Judge
from rasa_openslot.carryover.outcomes import METADATA_KEY, Decision, Report
from rasa_openslot.components.carryover.events import KIND, session_entries
from rasa_openslot.components.carryover.reader import Reader

MIN_REMEMBERED_EVENTS = 100
MAX_REMEMBERED_CONVERSATIONS = 128
_ACTS = (ActionExecuted, ActionExecutionRejected)
_BREAKS = {ActionReverted, UserUtteranceReverted, Restarted, SessionStarted}


class Histories:
    """Reads a tracker's history, and picks a long one up where the last reading stopped.

    This saves time and nothing else: a server that has never seen a conversation reads it whole.
    """

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._read: OrderedDict[str, tuple[int, tuple[Any, ...], History]] = OrderedDict()

    def of(self, tracker: DialogueStateTracker) -> History:
        events, listed = tracker.events, self._reader.slots
        count, mark, history = self._read.pop(tracker.sender_id, (0, (), None))
        new = list(islice(events, count, None))
        if (
            history
            and count <= len(events)
            and mark == _mark(events, count)
            and _BREAKS.isdisjoint(map(type, new))
        ):
            history.extend(session_entries(new, listed))
        else:
            history = History(self._reader.bot, session_entries(events, listed))
        corrected = history.correct({name: tracker.slots[name].value for name in listed})
        if len(events) >= MIN_REMEMBERED_EVENTS and not corrected:
            self._read[tracker.sender_id] = len(events), _mark(events, len(events)), history
            if len(self._read) > MAX_REMEMBERED_CONVERSATIONS:
                self._read.popitem(last=False)
        return history


def _mark(events: Sequence[Event], count: int) -> tuple[Any, ...]:
    """Tells the first `count` events from those of another conversation with the same sender."""
    return tuple((events[n].type_name, events[n].timestamp) for n in (0, count // 2, count - 1))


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
            kind = KIND[type(event)]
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
        self, judge: Judge, reader: Reader, taken_by_loop: bool, read: Callable[[], History]
    ) -> list[Decision]:
        """The decisions that are due now."""
        if self.message is None or self.decided:
            return []
        if self.action is not None:
            return self._after_unforeseen_form(self.message, judge, reader)
        if not judge.may_act(self.message.intent_name or "", taken_by_loop):
            return []
        return judge.decide(read(), reader.cue(self.message, taken_by_loop))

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
        history = _history(events[:start], reader)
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
    waiting = False
    for end, event in enumerate([*events, None]):
        is_ours = isinstance(event, SlotSet) and METADATA_KEY in event.metadata
        if reports and (is_ours or event is None or isinstance(event, (*_ACTS, UserUttered))):
            moment = Moment(events[:end])
            read = partial(_history, events[:end], reader)
            if waiting or moment.started:
                taken = waiting and _is_taken(read().loop, events[end:])
                reports[-1].decisions.extend(moment.decide(judge, reader, taken, read))
            waiting = False
        if isinstance(event, UserUttered):
            reports.append(Report())
            waiting = True
    return reports


def _history(events: Sequence[Event], reader: Reader) -> History:
    return History(reader.bot, session_entries(events, reader.slots))


def _is_taken(loop: str, following: Sequence[Event]) -> bool:
    """Whether the active loop took the message, going by what happened next."""
    first = next((event for event in following if isinstance(event, _ACTS)), None)
    return bool(loop) and (
        first is None or (type(first) is ActionExecuted and first.action_name == loop)
    )
