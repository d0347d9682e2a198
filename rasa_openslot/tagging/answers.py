"""Reading a message as the answer to a form's question."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from rasa_openslot.tagging.decoding import Value
from rasa_openslot.tagging.labels import Kind
from rasa_openslot.tagging.schema import Schema
from rasa_openslot.tagging.tagger import Reading

OUT_OF_SCOPE_WITHOUT_VALUES = 0.7
SURELY_AN_ANSWER = 0.8


@dataclass(frozen=True)
class Way:
    """One way to fill the requested slot: from an entity of `kind`, or from the whole text."""

    kind: Kind | None
    intents: Sequence[str] = ()
    not_intents: Sequence[str] = ()

    def allows(self, intent: str | None) -> bool:
        """Whether a message of this intent fills the slot."""
        return intent in self.intents if self.intents else intent not in self.not_intents


@dataclass(frozen=True)
class Question:
    """What a form is waiting for, and the intent that started the form."""

    ways: Sequence[Way] = ()
    trigger: str | None = None

    @property
    def kinds(self) -> list[Kind]:
        """The entities that answer the question."""
        return [way.kind for way in self.ways if way.kind]

    def takes_text(self, intent: str | None) -> bool:
        """Whether the slot takes the whole of a message of this intent."""
        return any(way.kind is None and way.allows(intent) for way in self.ways)


def interpret(
    text: str, reading: Reading, question: Question, schema: Schema
) -> tuple[dict[str, float], list[Value]]:
    """Each intent's confidence, and the values, given the question, which may be empty.

    The confidences sum to less than 1 by the chance that the message is out of scope. An answer
    is in scope whatever its words, so that chance goes to the intent that answers have.
    """
    confidences = dict(zip(schema.intents, reading.intents.tolist(), strict=True))
    values = _as_asked(
        text, reading, [kind for kind in question.kinds if kind in schema.tags.kinds]
    )
    found = {value.kind for value in values}
    answered = [way for way in question.ways if way.kind in found]
    answered += [way for way in question.ways if way.kind is None]
    if answered:
        if intent := _answer_intent(answered[0], question, confidences, schema):
            confidences[intent] += reading.bare_answer + reading.out_of_scope
    elif reading.out_of_scope > OUT_OF_SCOPE_WITHOUT_VALUES:
        values = []
    return confidences, values


def _as_asked(text: str, reading: Reading, asked: Sequence[Kind]) -> list[Value]:
    """A bare answer has no context to give it a role, so it takes the one that was asked for."""
    if not asked or any(value.kind in asked for value in reading.values):
        return reading.values
    bare = text.strip().rstrip(".!?。").strip()
    start = text.find(bare)
    whole = (start, start + len(bare))
    for value in reading.values:
        for kind in asked:
            if (value.start, value.end) == whole and kind.entity == value.kind.entity:
                return [replace(value, kind=kind)]
    if bare and not reading.values and reading.bare_answer > SURELY_AN_ANSWER:
        return [Value(*whole, asked[0], reading.bare_answer)]
    return reading.values


def _answer_intent(
    way: Way, question: Question, confidences: Mapping[str, float], schema: Schema
) -> str | None:
    usual = schema.answer_intents.get(way.kind.entity if way.kind else "", [])
    candidates = [*usual, *way.intents, question.trigger]
    allowed = [intent for intent in candidates if intent in confidences and way.allows(intent)]
    likely = (intent for intent in allowed if intent and confidences[intent] > 0.3)
    return next(likely, allowed[0] if allowed else None)
