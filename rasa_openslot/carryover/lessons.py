"""Turning what training stories claim into labels, and into examples for the model."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from rasa_openslot.carryover.flows import Flows
from rasa_openslot.carryover.history import History
from rasa_openslot.carryover.judge import Model
from rasa_openslot.carryover.labels import (
    LABEL_CONTEXT_TURNS,
    Label,
    offered,
    values_of,
    wording,
)
from rasa_openslot.carryover.options import SlotOptions
from rasa_openslot.carryover.outcomes import Decision
from rasa_openslot.carryover.scope import Cue, Scope
from rasa_openslot.carryover.situation import LabelledSituation, Situation, Source, Target
from rasa_openslot.carryover.staging import Stage
from rasa_openslot.carryover.values import ANY_VALUE, agrees, same

MAX_EXAMPLES = 500


class Lessons:
    """Collects the labels of the stories that it is shown."""

    def __init__(self, flows: Flows, options: Mapping[str, SlotOptions], model: Model) -> None:
        self._flows, self._options, self._model = flows, options, model
        self._stage = Stage(flows, options, None)
        self._examples: dict[tuple[Any, ...], LabelledSituation] = {}
        self.labels: list[Label] = []
        self.conflicts: dict[str, None] = {}

    def study(
        self, story: str, history: History, cue: Cue, claims: Mapping[str, Any]
    ) -> list[Decision]:
        """Learn from one user step. Returns the changes that options and forms make on it."""
        scope = Scope(self._flows, self._options, history, cue)
        if not claims:
            return list(scope.drops.values())
        situation = self._stage.situation(scope, lambda slot: True)
        targets = {target.slot.name: target for target in situation.targets}
        context = self._flows.context(history, LABEL_CONTEXT_TURNS)
        stated = tuple(sorted(source.slot.name for source in situation.stated))
        values, labels = {}, []
        for slot, claimed in claims.items():
            target = targets.get(slot)
            source = None if claimed is None else self._source(situation, target, claimed)
            if not self._is_permitted(slot, target, source, claimed):
                self._note_conflict(story, scope, slot, claimed)
            elif source or (claimed is None and (situation.sources or slot in history.current)):
                origin = source.slot.name if source else None
                depth = offered(situation, slot, origin).index(source) if source and origin else 0
                said, held = wording(situation.message), values_of(situation)
                labels.append(
                    Label(situation.intent, slot, origin, depth, said, context, stated, held)
                )
                values[slot] = source.value if source else None
        if labels:
            self.labels += labels
            likeness = tuple(replace(label, context=context[-1:], values=()) for label in labels)
            self._examples.setdefault(likeness, LabelledSituation(situation, values))
        return list(scope.drops.values())

    def examples(self) -> list[LabelledSituation]:
        """Distinct labelled situations, or none if the model already gets them all right."""
        examples = list(self._examples.values())
        examples = examples[:: len(examples) // MAX_EXAMPLES + 1]
        for example in examples:
            for verdict in self._model.decide(example.situation):
                if not same(verdict.value, example.values.get(verdict.slot, verdict.value)):
                    return examples
        return []

    def _source(self, situation: Situation, target: Target | None, claimed: Any) -> Source | None:
        """Where a claimed value comes from. If from nowhere, the user gave it: it is no label."""
        if target is None:
            return None
        if target.current and agrees(claimed, target.current.value):
            return target.current
        matches = [source for source in situation.sources if agrees(claimed, source.value)]
        exact = [s for s in matches if same(claimed, s.value) and not same(claimed, ANY_VALUE)]
        if exact or not matches:
            return min(exact, key=lambda source: (source.age, source.cleared), default=None)
        # The story names no value, so the model says which source fits.
        question = replace(situation, targets=(target,), sources=tuple(matches), message="")
        verdict = self._model.decide(question)[0]
        return next((source for source in matches if source.slot.name == verdict.source), None)

    def _is_permitted(
        self, slot: str, target: Target | None, source: Source | None, claimed: Any
    ) -> bool:
        if target is None:
            return False
        if claimed is None:
            return target.current is None or self._options[slot].lifetime is None
        return target.may_carry or (source is not None and source is target.current)

    def _note_conflict(self, story: str, scope: Scope, slot: str, claimed: Any) -> None:
        history = scope.history
        value = None if slot in scope.drops or slot not in history.current else history.values[slot]
        earlier = (*history.current.values(), *history.earlier)
        is_ours = claimed is None or any(same(claimed, held.value) for held in earlier)
        if is_ours and slot not in scope.fresh and not agrees(claimed, value):
            note = (
                f"The story '{story}' changes the slot '{slot}' after the intent "
                f"'{scope.at.intent}', which CarryoverPolicy will not do: the slot's `intents`, "
                "`lifetime` or `carry` forbid it, or it is an answer to a form that is in use."
            )
            self.conflicts[note] = None
