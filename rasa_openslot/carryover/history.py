"""Where each listed slot's value came from, read afresh from the session's events."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Any

from rasa_openslot.carryover.bot import Bot
from rasa_openslot.carryover.entries import (
    LISTEN,
    Action,
    Assignment,
    Entry,
    Loop,
    Message,
    Reply,
    Signal,
)
from rasa_openslot.carryover.situation import Setter
from rasa_openslot.carryover.values import BLANK, identity

# A form that another one displaced counts as cancelled after this many messages outside forms.
RESUME_TURNS = 2
# Looking up a member of an enum is slow, and a long conversation has thousands of entries.
_USER, _ACTION, _POLICY = Setter.USER, Setter.ACTION, Setter.POLICY


class Progress(Enum):
    RUNNING = "running"
    DISPLACED = "displaced"
    FINISHED = "finished"
    CANCELLED = "cancelled"


@dataclass(slots=True)
class Run:
    """One run of a form."""

    form: str
    intent: str
    progress: Progress = Progress.RUNNING
    end: int = 0  # the turn in which it stopped running
    idle: int = 0  # messages outside any form since it was displaced


@dataclass(slots=True)
class Held:
    """A value that a slot holds or held."""

    slot: str
    value: Any
    key: Hashable  # the value's `identity`
    turn: int  # 0 if it was there before the session's first message
    time: float
    set_by: Setter
    entity: Mapping[str, Any] | None  # the entity that brought it
    run: Run | None = None  # the latest run that had it as an answer
    inherited: bool = False  # it came with the session's start, so its age is unknown


@dataclass(slots=True)
class Exchange:
    """A user message and what the bot did about it."""

    message: Message
    loop: str  # active when the message came
    after: str  # the bot's previous action
    reply: str = ""
    asks: bool = False  # the reply holds a question
    answered_form: bool = False


class History:
    """The state of a session. Give it entries from which the undone ones are removed."""

    def __init__(self, bot: Bot, entries: Iterable[Entry] = ()) -> None:
        self._bot = bot
        # Turn 0 stands for all that precedes the first message.
        self.turns = [Exchange(Message("", ""), "", "")]
        self.loop = ""
        self.runs: dict[str, Run] = {}  # each form's latest
        self.latest_run: Run | None = None
        self.touched: set[str] = set()  # the slots that this turn has set
        self.cleared: set[str] = set()  # those of them that an action emptied
        self._action = ""
        self._acted = True  # in this turn
        self._listening = False
        self._opening = False  # the session's start is replaying the previous one's events
        self._displaced: list[Run] = []
        self._forget()
        self.extend(entries)

    def _forget(self) -> None:
        self.values = dict(self._bot.initial_values)
        self.current: dict[str, Held] = {}
        self.earlier: list[Held] = []  # cleared or overwritten, and still usable
        self.dropped: dict[str, Held] = {}  # the model emptied the slot unasked, and it still is
        self.turned_down: dict[str, int] = {}  # the turn whose words refused a slot all old values
        # For a slot and a value, the turn in which it was rejected there or expired.
        self.refused: dict[tuple[str, Hashable], int] = {}
        self._entities: dict[Hashable, Mapping[str, Any]] = {}

    @property
    def turn(self) -> int:
        return len(self.turns) - 1

    @property
    def now(self) -> Exchange:
        return self.turns[-1]

    def extend(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            if type(entry) is Action:
                self._listening = entry.name == LISTEN
                self._opening = False
                if not self._listening:
                    if not self._acted and entry.name == self.loop == self._action:
                        self.turns[-1].answered_form = True
                    self._action = entry.name
                self._acted = True
            elif type(entry) is Assignment:
                self._assign(entry)
            elif type(entry) is Message:
                self._hear(entry)
            elif type(entry) is Reply:
                now = self.turns[-1]
                now.reply, now.asks = f"{now.reply} {entry.text}".lstrip(), now.asks or entry.asks
            elif type(entry) is Loop:
                self._switch(entry.name)
            elif entry is Signal.RESET:
                self._forget()
            elif entry is Signal.SESSION:
                self._opening = True

    def correct(self, values: Mapping[str, Any]) -> bool:
        """Take the tracker's word where its events, cut short perhaps, do not explain a value."""
        if values == self.values:
            return False
        unexplained = {slot: value for slot, value in values.items() if value != self.values[slot]}
        for slot, value in unexplained.items():
            self.values[slot] = value
            self.current.pop(slot, None)
            if value not in (None, self._bot.slots[slot].initial):
                key = identity(value)
                self.current[slot] = Held(slot, value, key, 0, 0.0, _ACTION, None, inherited=True)
        return True

    def last_said(self, slot: str, value: Any, is_attribute: bool) -> int:
        """The turn in which the user or an action last gave this value, or the record in `slot`."""
        key = identity(value)
        turns = (
            held.turn
            for held in (*self.earlier, *self.current.values())
            if (held.slot == slot if is_attribute else held.key == key)
            if held.set_by is not _POLICY
        )
        return max(turns, default=0)

    def _hear(self, message: Message) -> None:
        self.turns.append(Exchange(message, self.loop, self._action))
        self.touched, self.cleared = set(), set()
        self._acted = self._opening = False
        for entity in message.entities:
            self._entities[identity(entity.get("value"))] = entity
        if self._displaced and not self.loop:
            for run in self._displaced:
                run.idle += 1
                if run.idle > RESUME_TURNS:
                    run.progress = Progress.CANCELLED
            self._displaced = [run for run in self._displaced if run.idle <= RESUME_TURNS]

    def _switch(self, name: str) -> None:
        if name == self.loop:
            return
        if run := self.runs.get(self.loop):
            run.end = self.turn
            if name:
                run.progress, run.idle = Progress.DISPLACED, 0
                self._displaced.append(run)
            else:
                run.progress = Progress.FINISHED if self._action == run.form else Progress.CANCELLED
        self.loop = name
        if form := self._bot.forms.get(name):
            self._displaced = [run for run in self._displaced if run.form != name]
            earlier = self.runs.get(name)
            if earlier and earlier.progress is Progress.DISPLACED:
                run = earlier
                run.progress = Progress.RUNNING
            else:
                run = Run(name, self.now.message.intent)
            self.runs[name] = self.latest_run = run
            for slot in form.answers:
                if held := self.current.get(slot):
                    held.run = run

    def _assign(self, entry: Assignment) -> None:
        slot, value, note = entry.slot, entry.value, entry.note
        spec = self._bot.slots[slot]
        if spec.type == "list" and value and not isinstance(value, list):
            value = [value]  # as Rasa's list slot does
        key, old = identity(value), self.current.get(slot)
        is_restated = old is not None and old.key == key
        by_action = self._acted and not self._listening and not note
        validated = by_action and self._action in self._bot.forms
        self.values[slot] = value
        if old and validated and is_restated:
            old.value = value
            return
        turn = len(self.turns) - 1
        by = note.get("by") if note else None
        if by != "lifetime":
            self.touched.add(slot)
        self.dropped.pop(slot, None)
        set_by = _POLICY if note else _ACTION if self._acted else _USER
        entity = self._entities.get(key)
        run = self.runs.get(self.loop)
        if run and slot not in self._bot.forms[run.form].answers:
            run = None
        # A slot that is back at its initial value is empty, unless the user chose that value.
        empty = key in BLANK or (set_by is not _USER and value == spec.initial)
        rejected = note.get("rejected") if note else validated and empty
        if note and rejected:
            self.turned_down[slot] = turn
        elif empty and not note:
            self.cleared.add(slot)
        if old:
            del self.current[slot]
            corrected = set_by is _USER and run is not None and old.run is run
            if self._opening or is_restated:
                pass  # A new session replays every old event.
            elif by == "lifetime" or corrected or rejected:
                self.refused[slot, old.key] = turn
            elif validated:  # respelt
                set_by, entity = old.set_by, entity or old.entity
            else:
                self.earlier.append(old)
                if empty and by in ("model", "story"):
                    self.dropped[slot] = old
        if not empty:
            self.current[slot] = Held(
                slot, value, key, turn, entry.time, set_by, entity, run, self._opening
            )
