"""From the network's scores to one decision for each target."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rasa_openslot.carryover.model.candidates import Candidate, converted
from rasa_openslot.carryover.model.labels import Cue
from rasa_openslot.carryover.model.naming import value_words
from rasa_openslot.carryover.situation import Decision, Outcome, Situation, Slot, Target

KEEP_THRESHOLD = 0.5
CARRY_THRESHOLD = 0.6  # a wrong carry costs more than a question
_NEGLIGIBLE = 1e-3
_PLACE_KEYS = ("city", "country", "street address", "airport")


@dataclass(frozen=True)
class Judgement:
    """What the network made of a situation."""

    candidates: Sequence[Candidate]
    scores: np.ndarray  # [targets, candidates], against 0 for none; -inf where ruled out
    cues: np.ndarray  # [targets, cues], probabilities

    @property
    def unopposed(self) -> np.ndarray:
        """`[targets]`. The user's words are a veto, which no prior or adaptation can outweigh."""
        return 1 - self.cues[:, Cue.OTHER] - self.cues[:, Cue.NEW]


def with_none(scores: np.ndarray) -> np.ndarray:
    """Softmax over the last axis and one more option of score 0, which is left out."""
    top = scores.max(axis=-1, keepdims=True, initial=0.0)
    weights = np.exp(scores - top)
    return weights / (weights.sum(axis=-1, keepdims=True) + np.exp(-top))


def decode(situation: Situation, judgement: Judgement) -> list[Decision]:
    """Give values to targets, surest first, so that no value is carried into two of them."""
    targets, cues = situation.targets, judgement.cues
    unopposed = judgement.unopposed
    allowing = np.repeat(unopposed[:, None], len(judgement.candidates), axis=1)
    if not situation.stated and not situation.mentions:
        # A bare request for a second run inherits only what it refers back to.
        for row, target in enumerate(targets):
            own = [target.rerun and c.is_current(target) for c in judgement.candidates]
            allowing[row, np.flatnonzero(own)] = cues[row, Cue.SAME]
    chances = with_none(judgement.scores) * allowing
    likeliest = [Cue(index) for index in cues.argmax(axis=1).tolist()]
    options = [
        (chance, row, candidate)
        for row, target in enumerate(targets)
        for chance, candidate in _pooled(target, judgement.candidates, chances[row], cues[row])
    ]
    # A number that is stated or kept bars no carry: there may be two rooms for two people.
    taken = {value_words(source.value) for source in situation.stated}
    taken |= {value_words(t.current.value) for t in targets if t.current and not t.may_drop}
    taken = {words for words in taken if not _is_number(words)}
    filled = [(source.slot, value_words(source.value)) for source in situation.stated]
    decided: dict[int, Decision] = {}
    for chance, row, candidate in sorted(options, key=lambda option: -option[0]):
        target, cue = targets[row], likeliest[row]
        if row in decided:
            continue
        if candidate.is_current(target):
            if chance < KEEP_THRESHOLD or _has_moved(candidate, filled):
                continue
            verb = "refers back to" if cue is Cue.SAME else "continues with"
            decided[row] = _keep(target, chance, f"the message {verb} it")
            if not _is_number(candidate.words):
                taken.add(candidate.words)
        elif chance >= CARRY_THRESHOLD and candidate.words not in taken:
            decided[row] = _carry(target, candidate, chance, cue)
            taken.add(candidate.words)
            filled.append((target.slot, candidate.words))
    doubts = [max((o[0] for o in options if o[1] == row), default=0.0) for row in range(len(cues))]
    return [
        decided.get(row)
        or replace(
            _leave(target, 1 - doubts[row], likeliest[row]),
            opposed=bool(unopposed[row] < 0.5),
        )
        for row, target in enumerate(targets)
    ]


def _pooled(
    target: Target, candidates: Sequence[Candidate], chances: np.ndarray, cues: np.ndarray
) -> list[tuple[float, Candidate]]:
    """Each distinct value's total chance, with the target's own copy or else the likeliest."""
    groups: dict[tuple[str, ...], list[tuple[float, Candidate]]] = {}
    for chance, candidate in zip(chances.tolist(), candidates, strict=True):
        if chance > _NEGLIGIBLE:
            groups.setdefault(candidate.words, []).append((chance, candidate))
    pooled = []
    for group in groups.values():
        _, best = max(group, key=lambda member: (member[1].is_current(target), member[0]))
        understood = 1.0 if best.is_current(target) else 1 - float(cues[Cue.FOREIGN])
        pooled.append((understood * sum(chance for chance, _ in group), best))
    return pooled


def _has_moved(own: Candidate, filled: Sequence[tuple[Slot, tuple[str, ...]]]) -> bool:
    """Whether this turn put the value into a like slot of the same task, as origin and goal are."""
    slot = own.source.slot
    return not (_is_number(own.words) or isinstance(own.value, bool)) and any(
        words == own.words
        and not set(slot.intents).isdisjoint(other.intents)
        and (own.key in _PLACE_KEYS or not set(slot.entities).isdisjoint(other.entities))
        for other, words in filled
    )


def _is_number(words: tuple[str, ...]) -> bool:
    return len(words) == 1 and words[0].isdigit()


_DROP_REASONS = {
    Cue.OTHER: "the message asks for a different one",
    Cue.NEW: "the message seems to give a value that was not extracted",
    Cue.FOREIGN: "the model cannot read the message",
}


def _keep(target: Target, confidence: float, reason: str) -> Decision:
    assert target.current is not None
    return Decision(
        target.slot.name, Outcome.KEEP, target.current.value, _rounded(confidence), reason
    )


def _carry(target: Target, candidate: Candidate, confidence: float, cue: Cue) -> Decision:
    source = candidate.source
    origin = f"'{source.slot.name}'"
    if candidate.attribute:
        origin = f"the '{candidate.attribute}' of {origin}"
    elif source.cleared:
        origin = f"an earlier value of {origin}"
    reason = f"the message refers back to {origin}"
    if cue is not Cue.SAME:
        reason = f"{origin} fits, and the message says nothing against it"
    value = converted(candidate, target.slot)
    name, sure = target.slot.name, _rounded(confidence)
    carry = Decision(name, Outcome.CARRY, value, sure, reason, source.slot.name)
    return replace(carry, attribute=candidate.attribute, referred=cue is Cue.SAME)


def _leave(target: Target, confidence: float, cue: Cue) -> Decision:
    """The decision for a target that no value won."""
    if target.current and not target.may_drop:
        return _keep(target, 1 - confidence, "the model may not drop it here")
    if cue in _DROP_REASONS:
        reason = _DROP_REASONS[cue]
    elif target.current is None:
        reason = "no earlier value is clearly meant"
    elif target.rerun:
        reason = "the form starts anew, and the message does not refer back to it"
    else:
        reason = "the message starts something new, and does not refer back to it"
    return Decision(target.slot.name, Outcome.DROP, None, _rounded(confidence), reason)


def _rounded(confidence: float) -> float:
    return round(min(max(confidence, 0.0), 1.0), 4)
