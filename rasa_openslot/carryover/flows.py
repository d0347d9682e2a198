"""What the bot's rules and stories do on a turn, and which slots that takes."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from rasa_openslot.carryover.bot import ANY_LOOP, CONTEXT_TURNS, Bot, Feature, State, Step
from rasa_openslot.carryover.history import History
from rasa_openslot.carryover.options import SlotOptions

DEACTIVATE = "action_deactivate_loop"
QUESTIONS = ("utter_ask_", "action_ask_")


@dataclass(frozen=True)
class Position:
    """Where a turn stands, in the terms of `Step`."""

    intent: str
    loop: str
    after: str
    context: tuple[str, ...]
    entities: tuple[str, ...]


@dataclass(frozen=True)
class Course:
    """What a step's actions amount to."""

    form: str  # the one that it starts anew, if any
    leading: tuple[str, ...]  # actions before that form
    following: tuple[str, ...]  # the form's questions, and the actions once it is done
    slots: frozenset[str]  # those that it requires, prints, tests or asks for
    asks: frozenset[str]  # those that it asks for when they are empty
    custom: bool  # a custom action runs, and may read any slot


class Flows:
    """The bot's steps, indexed for quick look-up."""

    def __init__(
        self,
        bot: Bot,
        options: Mapping[str, SlotOptions],
        feature: Callable[[str, Any], Feature],
    ) -> None:
        self.bot = bot
        self.feature = feature
        self.course = cache(self._course)
        self.rules: dict[str, list[Step]] = defaultdict(list)
        self.stories: dict[str, list[Step]] = defaultdict(list)
        self._near: dict[tuple[Any, ...], dict[tuple[Any, ...], Step]] = defaultdict(dict)
        self._influencing = {name for name, slot in bot.slots.items() if slot.influences}
        self._stateful = {step.intent for step in bot.steps if step.state or not step.rule}
        self.timed = {n for n, slot in options.items() if slot.lifetime and slot.lifetime.is_finite}
        self._derived = {name for name, slot in options.items() if slot.intents is None}
        self._stated: dict[str, set[str]] = defaultdict(set)
        self._named: dict[str, set[str]] = defaultdict(set)
        self._filled: dict[str, set[str]] = defaultdict(set)
        self._kept = {(s.intent, s.context, slot) for s in bot.steps for slot in s.keeps}
        self._in_forms = {slot for form in bot.forms.values() for slot in form.answers}
        for name, slot in options.items():
            for intent in slot.intents or ():
                self._stated[intent].add(name)
            for intent in bot.slots[name].intents:
                self._filled[intent].add(name)
        for step in bot.steps:
            (self.rules if step.rule else self.stories)[step.intent].append(step)
            self._named[step.intent].update(step.names)
            self._filled[step.intent].update(step.fills)
            if not step.rule:
                for key in _ever_wider(step):
                    self._near[key].setdefault((step.actions, step.state), step)
        # What each intent may use, whatever the conversation so far.
        self.usage: dict[str, set[str]] = {}
        self.busy_intents: set[str] = set()  # those that bear on any listed slot
        self._forms: dict[str, set[str]] = {}
        for intent in {*self._stated, *self._filled}:
            courses = self.courses(self.steps_of(intent), "")
            self.usage[intent] = self.used(intent, courses)
            self._forms[intent] = {course.form for course in courses}
            if self.usage[intent] or any(course.slots for course in courses):
                self.busy_intents.add(intent)
        # Rasa hides a slot from the stories' policies if only rules have it set.
        in_stories = {slot for step in bot.steps if not step.rule for slot, _ in step.state}
        in_rules = {slot for step in bot.steps if step.rule for slot in step.names + step.fills}
        self.seen_by_stories = self._influencing - (in_rules - in_stories)
        if self.seen_by_stories:
            self.busy_intents.update(self.stories)

    def steps_of(self, intent: str) -> list[Step]:
        return self.rules.get(intent, []) + self.stories.get(intent, [])

    def always_starts(self, intent: str, form: str) -> bool:
        return self._forms.get(intent) == {form}

    def story_keeps(self, at: Position, slot: str) -> bool:
        return (at.intent, at.context, slot) in self._kept

    def fills_slots(self, intent: str) -> bool:
        return bool(self._filled.get(intent))

    def context(self, history: History, turns: int) -> tuple[str, ...]:
        """The previous intents that stories can see: not a form's answers or a rule's asides."""
        intents: list[str] = []
        for number in range(history.turn - 1, 0, -1):
            exchange = history.turns[number]
            if not exchange.answered_form and exchange.message.intent in self.stories:
                intents.append(exchange.message.intent)
                if len(intents) == turns:
                    break
        return tuple(reversed(intents))

    def position(self, history: History, entities: tuple[str, ...]) -> Position:
        now = history.now
        context = self.context(history, CONTEXT_TURNS) if self.stories else ()
        return Position(now.message.intent, now.loop, now.after, context, entities)

    def state(self, at: Position, values: Mapping[str, Any], base: State = ()) -> State:
        """The influencing slots as other policies see them, once `values` are laid over `base`."""
        if at.intent not in self._stateful:
            return ()
        features = dict(base)
        for slot in self._influencing.intersection(values):
            features[slot] = () if values[slot] is None else self.feature(slot, values[slot])
        return tuple(sorted(item for item in features.items() if item[1]))

    def matching_rules(self, at: Position, state: State | None) -> list[Step]:
        """The rules that may apply in this state or, given None, in some state."""
        features = dict(state or ())
        rules = [
            rule
            for rule in self.rules.get(at.intent, ())
            if rule.loop in (ANY_LOOP, at.loop)
            and rule.after in ("", at.after)
            and rule.entities in ((), at.entities)
            and (state is None or all(features.get(s, ()) == f for s, f in rule.state))
        ]
        if state is None:
            return rules
        # As in RulePolicy, the rule that says most wins.
        floor = max((_detail(rule) for rule in rules if rule.certain), default=0)
        return [rule for rule in rules if not rule.certain or _detail(rule) >= floor]

    def likely_steps(self, at: Position, state: State | None) -> list[Step]:
        """The steps that the bot may follow from here."""
        rules = self.matching_rules(at, state)
        if any(rule.certain and (state is not None or not rule.state) for rule in rules):
            return rules
        for key in _ever_wider(at):
            if stories := self._near.get(key):
                return rules + _closest(list(stories.values()), state)
        return rules

    def courses(self, steps: Iterable[Step], loop: str) -> set[Course]:
        return {self.course(step.actions, loop) for step in steps}

    def starts(self, at: Position, steps: list[Step]) -> set[str]:
        """The forms that the turn starts anew."""
        placed = [step for step in steps if step.rule or step.after == at.after]
        forms = {course.form for course in self.courses(placed or steps, at.loop)}
        # Stories that stand elsewhere say something only if they agree.
        return forms - {""} if placed or len(forms) == 1 else set()

    def used(self, intent: str, courses: Iterable[Course]) -> set[str]:
        """The listed slots that a turn on one of these courses uses."""
        slots, custom = set(self._named.get(intent, ())), False
        for course in courses:
            slots |= course.slots
            custom |= course.custom
        filled = self._filled.get(intent, set())
        # A mapping may be there only so that this intent can answer a form.
        slots |= filled if custom else filled - self._in_forms
        return (slots & self._derived) | self._stated.get(intent, set())

    def _course(self, actions: tuple[str, ...], loop: str) -> Course:
        bot = self.bot
        leading: list[str] = []
        form = ""
        for action in self._with_sequels(actions):
            if action in bot.forms:
                form = action if action != loop or DEACTIVATE in leading else ""
                break
            leading.append(action)
        following = []
        if form:
            ending = self._with_sequels(bot.sequels.get(form, ()))
            following = [*bot.forms[form].questions, *(a for a in ending if a not in bot.forms)]
        slots = set(bot.forms[form].answers if form else ())
        asks = {
            action.removeprefix(prefix)
            for action in leading
            for prefix in QUESTIONS
            if action.startswith(prefix)
        } & bot.slots.keys()
        for action in leading + following:
            for variation in bot.responses.get(action, ()):
                slots.update(variation.prints, (slot for slot, _ in variation.conditions))
                if variation.asks and action in leading:
                    asks.update(slot for slot, value in variation.conditions if value is None)
        custom = any(action in bot.custom_actions for action in leading + following)
        return Course(
            form, tuple(leading), tuple(following), frozenset(slots | asks), frozenset(asks), custom
        )

    def _with_sequels(self, actions: tuple[str, ...]) -> list[str]:
        chain = list(actions)
        for action in chain:  # grows as it is read
            if action not in self.bot.forms:
                chain.extend(a for a in self.bot.sequels.get(action, ()) if a not in chain)
        return chain


def _ever_wider(at: Step | Position) -> Iterator[tuple[Any, ...]]:
    """Keys for the stories that stand at this place, the closest first."""
    yield at.intent, at.loop, at.after, at.context, at.entities
    yield at.intent, at.loop, at.after, at.context[-1:]
    yield at.intent, at.loop, at.after
    yield at.intent, at.loop


def _detail(rule: Step) -> int:
    return len(rule.state) + len(rule.entities) + bool(rule.after) + (rule.loop != ANY_LOOP)


def _closest(stories: list[Step], state: State | None) -> list[Step]:
    """The stories whose slots differ least from this state."""
    if state is None or len(stories) == 1:
        return stories
    features = set(state)
    distances = [len(features.symmetric_difference(story.state)) for story in stories]
    least = min(distances)
    return [story for story, distance in zip(stories, distances, strict=True) if distance == least]
