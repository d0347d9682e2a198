"""Checking that a turn's changes leave the bot working."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from rasa_openslot.carryover.bot import Feature, State, Step, Variation
from rasa_openslot.carryover.flows import Flows, Position
from rasa_openslot.carryover.values import same

UNCOVERED = "no story or rule covers the turn with that change"
BLANK = "a response would then lack a value"
_SILENCE = "(no variation applies)"

Objector = Callable[[Mapping[str, Any]], str | None]


class Guard:
    """Knows which states the stories and rules cover, and what the responses print."""

    def __init__(self, flows: Flows) -> None:
        self._flows = flows
        self._through: dict[tuple[Any, ...], set[State]] = defaultdict(set)
        self._states: dict[tuple[Any, ...], set[State]] = defaultdict(set)
        for steps in flows.stories.values():
            for step in steps:
                self._through[_place(step), step.before].add(step.state)
                self._through[_place(step), step.state].add(step.state)
                self._states[_place(step)].add(step.state)
                self._states[step.intent, step.loop, step.entities].add(step.state)
                self._states[step.intent, step.loop, None].add(step.state)

    def objector(self, at: Position, values: Mapping[str, Any]) -> Objector:
        """A function that says why some changes to `values` must not be made, or None."""
        flows = self._flows
        before = flows.state(at, values)
        blanks = self.blanks(at, values, before)

        def objection(changes: Mapping[str, Any]) -> str | None:
            after = flows.state(at, changes, before)
            if after != before and not self.covers(at, before, after):
                return UNCOVERED
            return None if self.blanks(at, {**values, **changes}, after) <= blanks else BLANK

        return objection

    def covers(self, at: Position, before: State, after: State) -> bool:
        """Whether the other policies know what to do in the state `after`."""
        flows = self._flows
        if through := self._through.get((_place(at), before)):
            return after in through
        rules = flows.matching_rules(at, after)
        if not flows.stories.get(at.intent):
            return bool(rules) or not flows.matching_rules(at, before)
        # A rule vouches for the slots that it tests or that its form fills. Stories that go on
        # from this intent must have met the others in their new state.
        vouched = {slot for rule in rules for slot, _ in rule.state}
        for course in flows.courses(rules, at.loop):
            vouched.update(flows.bot.forms[course.form].required if course.form else ())
        old, new = dict(before), dict(after)
        moved = [slot for slot in {*old, *new} - vouched if old.get(slot) != new.get(slot)]
        wanted = [new.get(slot) for slot in moved]
        states = self._states.get((at.intent, at.loop, None if rules else at.entities), ())
        return not moved or any(_features(state, moved) == wanted for state in states)

    def to_undo(
        self, at: Position, values: Mapping[str, Any], former: Mapping[str, Any]
    ) -> list[str]:
        """The fewest slots that must get their `former` values for the turn to have a story."""
        flows, states = self._flows, self._states
        state = flows.state(at, values)
        if any(rule.certain for rule in flows.matching_rules(at, state)):
            return []
        now, then = dict(state), dict(flows.state(at, former, state))
        stories = states.get(_place(at)) or states.get((at.intent, at.loop, None)) or set()
        ways = []
        for story in map(dict, stories):
            differing = [slot for slot in flows.seen_by_stories if now.get(slot) != story.get(slot)]
            if all(then.get(slot) == story.get(slot) for slot in differing):
                ways.append(sorted(differing))
        return min(sorted(ways), key=len, default=[])

    def blanks(self, at: Position, values: Mapping[str, Any], state: State) -> set[str]:
        """The empty slots that the turn may print, and the responses that it may fail to give."""
        flows = self._flows
        found: set[str] = set()
        for course in flows.courses(flows.likely_steps(at, state), at.loop):
            required = flows.bot.forms[course.form].required if course.form else ()
            for actions, refilled in ((course.leading, ()), (course.following, required)):
                unknown = {slot for slot in refilled if values[slot] is None}
                for action in actions:
                    variations = flows.bot.responses.get(action, ())
                    possible = list(_possible(variations, values, unknown))
                    if variations and not possible:
                        found.add(action + _SILENCE)
                    printed = {slot for variation in possible for slot in variation.prints}
                    found.update(slot for slot in printed - unknown if values[slot] is None)
        return found


def _place(at: Step | Position) -> tuple[Any, ...]:
    return at.intent, at.loop, at.context, at.entities


def _features(state: State, slots: list[str]) -> list[Feature | None]:
    features = dict(state)
    return [features.get(slot) for slot in slots]


def _possible(
    variations: tuple[Variation, ...], values: Mapping[str, Any], unknown: set[str]
) -> Iterator[Variation]:
    """The variations that Rasa may choose. A form has yet to fill the `unknown` slots."""
    settled: set[str | None] = set()  # channels on which a conditional variation surely applies
    for variation in variations:
        conditions = variation.conditions
        if variation.conditional and all(
            value is not None if slot in unknown else same(values[slot], value)
            for slot, value in conditions
        ):
            yield variation
            if variation.certain and not any(slot in unknown for slot, _ in conditions):
                settled.add(variation.channel)
    for variation in variations:
        if not variation.conditional and variation.channel not in settled:
            yield variation
