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
    AllSlotsReset,
    Event,
    Restarted,
    SessionStarted,
    SlotSet,
    UserUtteranceReverted,
    UserUttered,
)
from rasa.shared.core.trackers import DialogueStateTracker

from rasa_openslot.carryover.bot import Bot
from rasa_openslot.carryover.entries import Loop
from rasa_openslot.carryover.history import History
from rasa_openslot.carryover.judge import Judge
from rasa_openslot.carryover.outcomes import Decision, Report
from rasa_openslot.components.carryover.events import KIND, note_of, session_entries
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
            elif kind is SlotSet and (note := note_of(event)):
                self.decided |= note.get("by") != "lifetime"

    def decide(
        self, judge: Judge, reader: Reader, taken_by_loop: bool, read: Callable[[], History]
    ) -> list[Decision]:
        """The decisions that are due on the message, before any action."""
        if self.message is None or self.action is not None or self.decided:
            return []
        if not judge.may_act(self.message.intent_name or "", taken_by_loop):
            return []
        return judge.decide(read(), reader.cue(self.message, taken_by_loop))

    def decide_before(
        self, form: str, judge: Judge, reader: Reader, read: Callable[[], History]
    ) -> list[Decision]:
        """The changes that are due before `form` runs, if no rule or story foretold its start."""
        if self.message is None or not reader.bot.forms[form].required:
            return []
        if self.action is None and judge.flows.always_starts(self.message.intent_name or "", form):
            return []
        if self.started == form and self.action and self.action.action_name != form:
            # A custom action made it the active loop. Its first run is still to come.
            entries = session_entries(self.events, reader.slots)
            loops = [n for n, entry in enumerate(entries) if type(entry) is Loop]
            entries = [entry for n, entry in enumerate(entries) if n not in loops[-1:]]
            history = History(reader.bot, entries)
        else:
            history = read()
        if not history.turn or history.loop == form:
            return []
        decisions = judge.decide(history, reader.cue(self.message, started=form))
        return [decision for decision in decisions if decision.changes]


def resets_to_repeat(tracker: DialogueStateTracker, bot: Bot) -> list[Decision]:
    """Rasa replays each `SlotSet` into a new session, but not an `AllSlotsReset` that undid it."""
    held: set[str] = set()
    reset: set[str] = set()
    for event in tracker.applied_events():
        if isinstance(event, AllSlotsReset):
            reset |= held
        elif isinstance(event, SlotSet) and event.key in bot.slots:
            held.add(event.key)
            reset.discard(event.key)
    reason = "all slots were reset, and a new session would bring its value back"
    empty = bot.initial_values
    return [Decision(s, "drop", empty[s], empty[s], reason, "session") for s in sorted(reset)]


def judge_conversation(events: Sequence[Event], judge: Judge, reader: Reader) -> list[Report]:
    """What the policy decides on each message of a conversation that has taken place."""
    reports: list[Report] = []
    heard, waiting = 0, False
    for end, event in enumerate([*events, None]):
        if waiting and (
            event is None or note_of(event) or isinstance(event, (*_ACTS, UserUttered))
        ):
            read = partial(_history, events[:end], reader)
            taken = _is_taken(read().loop, events[end:])
            reports[-1].decisions.extend(Moment(events[:end]).decide(judge, reader, taken, read))
            waiting = False
        if isinstance(event, UserUttered):
            reports.append(Report())
            heard, waiting = end, True
        elif (
            reports and isinstance(event, ActionExecuted) and event.action_name in reader.bot.forms
        ):
            # Leave out the changes that were made for this very start.
            changed = {decision.slot for decision in reports[-1].decisions if decision.changes}
            turn: Sequence[Any] = events[heard:end]
            past = [*events[:heard], *(e for e in turn if not note_of(e) or e.key in changed)]
            read = partial(_history, past, reader)
            form = str(event.action_name)
            reports[-1].decisions.extend(Moment(past).decide_before(form, judge, reader, read))
    return reports


def _history(events: Sequence[Event], reader: Reader) -> History:
    return History(reader.bot, session_entries(events, reader.slots))


def _is_taken(loop: str, following: Sequence[Event]) -> bool:
    """Whether the active loop took the message, going by what happened next."""
    first = next((event for event in following if isinstance(event, _ACTS)), None)
    return bool(loop) and (
        first is None or (type(first) is ActionExecuted and first.action_name == loop)
    )
