"""Which slots a turn may judge, and which it drops without asking the model."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from rasa_openslot.carryover.flows import QUESTIONS, Flows
from rasa_openslot.carryover.history import Held, History, Progress, Run
from rasa_openslot.carryover.options import SlotOptions
from rasa_openslot.carryover.outcomes import Authority, Decision
from rasa_openslot.carryover.values import identity

# A finished form that ended on a question awaits its answer for this many messages.
CONFIRMATION_TURNS = 3


@dataclass(frozen=True)
class Cue:
    """What only the host can tell of a turn."""

    entities: tuple[str, ...] = ()  # those that other policies see
    # An active form gets each message first. Until it declines, the turn is the form's alone.
    taken_by_loop: bool = False
    filled_by_start: Callable[[str], Mapping[str, Any]] = lambda form: {}
    started: str = ""  # a form that is about to start, perhaps with no rule or story to say so


class Scope:
    """The listed slots of one turn, sorted by who decides about them."""

    def __init__(
        self, flows: Flows, options: Mapping[str, SlotOptions], history: History, cue: Cue
    ) -> None:
        self._flows, self._options, self.history = flows, options, history
        forms = flows.bot.forms
        self.at = at = flows.position(history, cue.entities)
        steps = [] if cue.taken_by_loop else flows.likely_steps(at, None)
        courses = flows.courses(steps, at.loop)
        self.starts = flows.starts(at, steps)
        self.used = set() if cue.taken_by_loop else flows.used(at.intent, courses)
        self.fresh = set(history.touched)
        self._closed: set[str] = set()  # judged, but no value may be carried in
        if cue.started:
            self._narrow_to(cue.started)
        # A form's start fills more slots from the message: those mapped under its name.
        self.pending = {s: v for form in self.starts for s, v in cue.filled_by_start(form).items()}
        self.fresh.update(self.pending)
        self.required = {slot for form in self.starts for slot in forms[form].required}

        self._in_use = self._answers_in_use()
        self._awaiting = self._awaited_confirmation()
        self._on_hold = set(forms[self._awaiting.form].answers if self._awaiting else ())
        if self._on_hold and not self._is_reply():
            # A new task may judge them, provided that it can ask for them.
            self._on_hold.difference_update(*(forms[form].answers for form in self.starts))
            self._on_hold.difference_update(*(course.asks for course in courses))

        self.drops: dict[str, Decision] = {}
        for slot in sorted((flows.timed | self.required | self.used) - self.fresh):
            if (held := history.current.get(slot)) and (cause := self._cause_to_drop(held)):
                initial = flows.bot.slots[slot].initial
                self.drops[slot] = Decision(slot, "drop", initial, held.value, *cause)
        self.shielded = (self._in_use | self._on_hold) - self.drops.keys()
        self.targets = sorted(self.used - self.fresh - self.shielded)

    def _narrow_to(self, form: str) -> None:
        """Only the unforeseen form's own slots matter, and none if it was foreseen after all."""
        history, answers = self.history, set(self._flows.bot.forms[form].answers)
        foreseen = form in self.starts and not history.now.answered_form
        self.starts = set() if foreseen else {form}
        required = self._flows.bot.forms[form].required
        stated = {s: named for s in required if (named := self._options[s].intents) is not None}
        self._closed = {slot for slot, named in stated.items() if self.at.intent not in named}
        self.used = {slot for slot in required if stated.get(slot) != ()}
        # An action that clears some of the answers is managing them all.
        if foreseen or not answers.isdisjoint(history.cleared):
            self.used = set()
        self.fresh.update(
            slot
            for slot, held in history.current.items()
            if held.run and held.run.progress is Progress.FINISHED and held.run.end == history.turn
        )

    def _answers_in_use(self) -> set[str]:
        """The answers of forms that are running or interrupted."""
        slots: set[str] = set()
        for run in self.history.runs.values():
            answers = self._flows.bot.forms[run.form].answers
            if run.progress is Progress.RUNNING and run.form not in self.starts:
                slots.update(answers)
            elif run.progress is Progress.DISPLACED:
                slots.update(self.history.current.keys() & answers)
        return slots

    def _awaited_confirmation(self) -> Run | None:
        history = self.history
        run = history.latest_run
        if not run or run.progress is not Progress.FINISHED:
            return None
        patience = CONFIRMATION_TURNS if history.turns[run.end].asks else 1
        if history.turn - run.end > patience:
            return None
        answers = self._flows.bot.forms[run.form].answers
        acted_on = any(
            self._flows.usage.get(exchange.message.intent, set()).intersection(answers)
            for exchange in history.turns[run.end + 1 : -1]
        )
        return None if acted_on else run

    def _is_reply(self) -> bool:
        """Whether the intent only ever answers the bot, as it now answers the form's last words."""
        run, intent = self._awaiting, self.at.intent
        return bool(
            run
            and self.history.turns[run.end].asks
            and intent != run.intent
            and not self._flows.fills_slots(intent)
            and (steps := self._flows.steps_of(intent))
            and all(step.after for step in steps)
            and any(step.after == self.at.after for step in steps)
        )

    def _cause_to_drop(self, held: Held) -> tuple[str, Authority] | None:
        slot, options = held.slot, self._options[held.slot]
        if options.lasts_the_session:
            return None
        if not options.carry and slot in self.required and not self._resumes(held):
            return "it has `carry: false`, and its form starts anew", "option"
        if slot in self._in_use:
            return None
        if slot in self.used and self.is_abandoned(held):
            return "it was an answer to a form that was cancelled", "form"
        if self.has_expired(held) and not self._is_being_confirmed(slot):
            return f"its lifetime of {options.lifetime} is over", "lifetime"
        return None

    def _resumes(self, held: Held) -> bool:
        """Whether the bot is going back to the form, as against the user asking for it again."""
        run = held.run
        return bool(
            run
            and run.progress is Progress.DISPLACED
            and run.form in self.starts
            and run.intent != self.at.intent
        )

    def _is_being_confirmed(self, slot: str) -> bool:
        run = self._awaiting
        if not run or slot not in self._on_hold:
            return False
        return self.history.turns[run.end].asks or slot in self.used

    def is_abandoned(self, held: Held) -> bool:
        """Whether it was given to an unfinished run of a form that now starts anew."""
        run = held.run
        return bool(
            run
            and run.form in self.starts
            and run.progress in (Progress.CANCELLED, Progress.RUNNING)
            and not self._flows.story_keeps(self.at, held.slot)
        )

    def last_abandoned(self, slot: str, value: Any) -> int:
        """The turn in which `slot` took this value for a run that was then cancelled, or -1."""
        history, key = self.history, identity(value)
        turns = (
            held.turn
            for held in (*history.earlier, history.current.get(slot))
            if held and held.slot == slot and held.key == key and held.run
            if held.run.progress is Progress.CANCELLED or self.is_abandoned(held)
        )
        return max(turns, default=-1)

    def has_expired(self, held: Held) -> bool:
        lifetime = self._options[held.slot].lifetime
        if not lifetime or not lifetime.is_finite:
            return False
        # A new session replays values without their age, so they may be of any age.
        return (
            held.inherited
            or self.history.turn - held.turn > lifetime.turns
            or self.history.now.message.time - held.time > lifetime.seconds
        )

    def is_rerun(self, held: Held) -> bool:
        """Whether it is left from an earlier run of a form that now starts anew."""
        return any(
            held.slot in self._flows.bot.forms[form].answers
            and held.turn <= (run.end if (run := self.history.runs.get(form)) else 0)
            for form in self.starts
        )

    def may_carry(self, slot: str) -> bool:
        return self._options[slot].carry and slot not in self._closed

    def model_may_drop(self, slot: str) -> bool:
        # An answer to a story's question adds to the earlier answers and replaces none of them.
        answering = (
            self.at.after.startswith(QUESTIONS)
            and self.at.after.split("_", 2)[2] in self.fresh
            and not self.starts
        )
        return self._options[slot].lifetime is None and not answering
