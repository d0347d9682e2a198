"""Deciding a turn: options and forms first, then labelled stories, then the model, guarded."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Protocol

from rasa_openslot.carryover import situation as seen
from rasa_openslot.carryover.flows import Flows
from rasa_openslot.carryover.guard import Guard, Objector
from rasa_openslot.carryover.history import History
from rasa_openslot.carryover.labels import LABEL_CONTEXT_TURNS, Label, Labels, offered
from rasa_openslot.carryover.options import SlotOptions
from rasa_openslot.carryover.outcomes import Authority, Decision
from rasa_openslot.carryover.scope import Cue, Scope
from rasa_openslot.carryover.situation import Outcome, Setter, Situation
from rasa_openslot.carryover.staging import Knowledge, Stage
from rasa_openslot.carryover.values import fitted, identity, same


class Model(Protocol):
    def decide(self, situation: Situation) -> list[seen.Decision]: ...


class Judge:
    """Turns a session's history into decisions. It keeps nothing between turns."""

    def __init__(
        self,
        flows: Flows,
        options: Mapping[str, SlotOptions],
        model: Model,
        labels: Labels,
        knowledge: Knowledge | None = None,
    ) -> None:
        self.flows, self.options, self.model, self.labels = flows, options, model, labels
        self.guard = Guard(flows)
        self.stage = Stage(flows, options, knowledge)

    def may_act(self, intent: str, taken_by_loop: bool) -> bool:
        """False if the turn surely needs no decision, so that its history need not be read."""
        return bool(self.flows.timed) or (not taken_by_loop and intent in self.flows.busy_intents)

    def decide(self, history: History, cue: Cue) -> list[Decision]:
        scope = Scope(self.flows, self.options, history, cue)
        drops = {
            slot: drop
            for slot, drop in scope.drops.items()
            if not cue.started or slot in scope.required
        }
        decisions = dict(drops)
        for slot in sorted(scope.used & scope.shielded & history.current.keys() - scope.fresh):
            reason = "it is an answer to a form that is running or awaits its confirmation"
            decisions[slot] = _kept(slot, history.values[slot], reason, "form")
        if scope.targets:
            values = history.values | {slot: drop.value for slot, drop in drops.items()}
            for decision in self._judge_targets(scope, values):
                slot = decision.slot
                if slot in drops and decision.outcome != "carry":
                    decisions[slot] = replace(drops[slot], rejected=decision.rejected)
                else:
                    decisions[slot] = replace(decision, previous=history.values[slot])
        if not cue.started and not cue.taken_by_loop:
            decisions |= self._taken_back(scope, decisions)
        return list(decisions.values())

    def _judge_targets(self, scope: Scope, values: dict[str, Any]) -> list[Decision]:
        objection = self.guard.objector(scope.at, values)

        def may_drop(slot: str) -> bool:
            emptied = {slot: self.flows.bot.slots[slot].initial}
            return scope.model_may_drop(slot) and not objection(emptied)

        situation = self.stage.situation(scope, may_drop)
        if not situation.sources and not any(target.current for target in situation.targets):
            reason = "there is no value to carry"
            return [_kept(slot, values[slot], reason, "guard") for slot in scope.targets]
        verdicts = self.model.decide(situation)
        context = self.flows.context(scope.history, LABEL_CONTEXT_TURNS) if self.labels.all else ()
        decisions = []
        for target, verdict in zip(situation.targets, verdicts, strict=True):
            label = self.labels.find(situation, verdict.slot, context)
            decision = label and self._labelled(label, situation, target, verdict, values)
            decision = decision or self._modelled(target, verdict, values)
            decisions.append(self._fit(decision, scope, verdict.referred))
        guarded = zip(self._guarded(decisions, objection), situation.targets, verdicts, strict=True)
        return [
            _rejection(decision, target, verdict) if verdict.opposed else decision
            for decision, target, verdict in guarded
        ]

    def _modelled(
        self, target: seen.Target, verdict: seen.Decision, values: Mapping[str, Any]
    ) -> Decision:
        slot, value = verdict.slot, values[verdict.slot]
        kept = Decision(slot, "keep", value, value, verdict.reason, "model", verdict.confidence)
        if verdict.outcome is Outcome.CARRY and target.may_carry and not same(verdict.value, value):
            carry = replace(kept, outcome="carry", value=verdict.value)
            return replace(carry, source=verdict.source, attribute=verdict.attribute)
        if verdict.outcome is Outcome.DROP and target.current and target.may_drop:
            initial = self.flows.bot.slots[slot].initial
            return replace(kept, outcome="drop", value=initial)
        return kept

    def _labelled(
        self,
        label: Label,
        situation: Situation,
        target: seen.Target,
        verdict: seen.Decision,
        values: Mapping[str, Any],
    ) -> Decision | None:
        slot = label.slot
        kept = _kept(slot, values[slot], "a training story says so", "story")
        if label.source is None:
            if not target.current:
                return kept
            if self.options[slot].lifetime:
                return None
            return replace(kept, outcome="drop", value=self.flows.bot.slots[slot].initial)
        sources = offered(situation, slot, label.source)
        if len(sources) <= label.depth:
            return None
        source = sources[label.depth]
        if not label.wording and verdict.opposed:
            return None
        if same(source.value, values[slot]):
            return kept
        if not target.may_carry:
            return None
        return replace(kept, outcome="carry", value=source.value, source=label.source)

    def _fit(self, decision: Decision, scope: Scope, referred: bool) -> Decision:
        """Give a carried value its slot's type, or turn it down."""
        if decision.outcome != "carry" or decision.source is None:
            return decision
        slots, history = self.flows.bot.slots, scope.history
        value = fitted(decision.value, slots[decision.slot], slots[decision.source].type)
        refused = history.refused.get((decision.slot, identity(decision.value)), -1)
        if decision.by != "story":
            refused = max(refused, history.turned_down.get(decision.slot, -1))
            if not referred:
                refused = max(refused, scope.last_abandoned(decision.slot, decision.value))
        origin = decision.source, decision.value, bool(decision.attribute)
        if value is None:
            why = "does not fit the slot's type or values"
        elif refused >= 0 and refused >= history.last_said(*origin):
            why = "was rejected or abandoned for this slot, or expired in it"
        else:
            return replace(decision, value=value)
        return self._instead_of_carry(decision, scope, f"the value of '{decision.source}' {why}")

    def _instead_of_carry(self, carry: Decision, scope: Scope, reason: str) -> Decision:
        """The user meant another value than the slot's own, so the bot had better ask."""
        slot = carry.slot
        kept = _kept(slot, carry.previous, reason, "guard")
        if slot in scope.drops or slot not in scope.history.current:
            return kept
        if not scope.model_may_drop(slot):
            return kept
        return replace(kept, outcome="drop", value=self.flows.bot.slots[slot].initial, by="model")

    def _guarded(self, decisions: list[Decision], objection: Objector) -> list[Decision]:
        """Make all of the model's changes, or else as many as are safe, the surest first."""
        changes = {d.slot: d.value for d in decisions if d.changes and d.by == "story"}
        proposed = [d for d in decisions if d.changes and d.by != "story"]
        if not proposed or not objection(changes | {d.slot: d.value for d in proposed}):
            return decisions
        vetoed = {}
        for change in sorted(proposed, key=lambda d: -d.confidence):
            if why := objection(changes | {change.slot: change.value}):
                reason = f"the model would {change.outcome} it, but {why}"
                vetoed[change.slot] = _kept(change.slot, change.previous, reason, "guard")
            else:
                changes[change.slot] = change.value
        return [vetoed.get(decision.slot, decision) for decision in decisions]

    def _taken_back(self, scope: Scope, decisions: Mapping[str, Decision]) -> dict[str, Decision]:
        """Undo the changes of earlier turns that would leave this one no story, or print None."""
        history, flows, at = scope.history, self.flows, scope.at
        former = {slot: held.value for slot, held in history.dropped.items()}
        for slot in flows.seen_by_stories if at.intent in flows.stories else ():
            held = history.current.get(slot)
            if held and held.set_by is Setter.POLICY and not held.run:
                former[slot] = flows.bot.slots[slot].initial
        settled = {slot for slot, d in decisions.items() if d.changes or d.by == "story"}
        settled |= scope.shielded | scope.fresh
        former = {s: v for s, v in former.items() if s not in settled and self.options[s].carry}
        if not former:
            return {}
        values = history.values | {slot: d.value for slot, d in decisions.items()}
        reason = "an earlier turn changed it, and the stories know this turn only without that"
        reasons = dict.fromkeys(self.guard.to_undo(at, values, former), reason)
        values |= {slot: former[slot] for slot in reasons}
        objection = self.guard.objector(at, values)
        for slot in sorted(self.guard.blanks(at, values, flows.state(at, values)) & former.keys()):
            if slot in history.dropped and not objection({slot: former[slot]}):
                reasons[slot] = "an earlier turn dropped it, and a response now prints it"
        return {
            slot: Decision(slot, "carry", former[slot], None, why, "guard", source=slot)
            if slot in history.dropped
            else Decision(slot, "drop", former[slot], history.values[slot], why, "guard")
            for slot, why in reasons.items()
        }


def _rejection(decision: Decision, target: seen.Target, verdict: seen.Decision) -> Decision:
    """Record that the user turned earlier values down, also where the slot was already empty."""
    if decision.outcome == "drop":
        return replace(decision, rejected=True)
    if decision.changes or target.current or not target.may_carry:
        return decision
    slot, empty, reason = decision.slot, decision.value, verdict.reason
    return Decision(slot, "drop", empty, empty, reason, "model", verdict.confidence, rejected=True)


def _kept(slot: str, value: Any, reason: str, by: Authority) -> Decision:
    return Decision(slot, "keep", value, value, reason, by)
