"""Reading a message as the answer to a form's question."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from rasa_openslot.tagging.decoding import Value
from rasa_openslot.tagging.labels import Kind
from rasa_openslot.tagging.schema import Schema
from rasa_openslot.tagging.tagger import Reading
from rasa_openslot.text.names import fold

OUT_OF_SCOPE_WITHOUT_VALUES = 0.7
SURELY_AN_ANSWER = 0.8
# Before a whole request, the encoder takes these for filler and not for a correction.
_SECOND_THOUGHTS = ("no", "nope", "nah", "wait", "actually", "oops", "instead", "rather")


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
    """What a form is waiting for."""

    ways: Sequence[Way] = ()
    trigger: str | None = None  # the intent that started the form
    others: Collection[Kind] = ()  # the entities that would fill another slot
    # Those that the form has had, each with its value and the user's words for it.
    answered: Mapping[Kind, str] = field(default_factory=dict)
    ignored: Collection[str] = ()  # the form's `ignored_intents`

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
    asked = [kind for kind in question.kinds if kind in schema.tags.kinds]
    if is_dictated(text, reading, question, schema):
        return _as_dictated(text, reading, question, confidences, schema)
    fits_no_intent = reading.bare_answer + reading.out_of_scope > 0.5
    is_one_value = any(text[v.start : v.end] == text.strip() for v in reading.values)
    refuses = "negate" in reading.acts and fits_no_intent and not is_one_value
    if refuses and not _free_text_way(question, schema):
        return confidences, []  # Asked whom to pay, `don't pay Lisa` names nobody.
    values = _as_asked(text, reading, asked, schema)
    refers = reading.refers and reading.bare_answer > reading.out_of_scope
    found = {value.kind for value in values}
    answered = [way for way in question.ways if way.kind in found]
    answered += [way for way in question.ways if way.kind is None or refers]
    if answered:
        if intent := _answer_intent(answered[0], question, confidences, schema):
            confidences[intent] += reading.bare_answer + reading.out_of_scope
    elif reading.out_of_scope > OUT_OF_SCOPE_WITHOUT_VALUES:
        values = []
    return confidences, values


def _free_text_way(question: Question, schema: Schema) -> Way | None:
    return next((w for w in question.ways if not w.kind or w.kind.entity in schema.prose), None)


def is_dictated(text: str, reading: Reading, question: Question, schema: Schema) -> bool:
    """Whether free text only looks like the form's own request, made for another person.

    Asked what to tell Ben, `ask your mum if you can come` is the message, and not one to mum.
    """
    return (
        _free_text_way(question, schema) is not None
        and schema.intents[reading.intents.argmax()] == question.trigger
        and question.trigger not in question.ignored
        and reading.acts.isdisjoint(("correct", "deny"))
        and fold(text[:20]).partition(" ")[0] not in _SECOND_THOUGHTS
        and any(value.kind.entity in schema.prose for value in reading.values)
        and any(
            _is_another(text[value.start : value.end], question.answered[value.kind])
            for value in reading.values
            if value.kind in question.answered and reading.types.get(value.start) == "person"
        )
    )


def _is_another(said: str, held: str) -> bool:
    return set(fold(said).split()).isdisjoint(fold(held).split())


def _as_dictated(
    text: str,
    reading: Reading,
    question: Question,
    confidences: dict[str, float],
    schema: Schema,
) -> tuple[dict[str, float], list[Value]]:
    """The whole text is the answer: as the entity that was asked for, or else as text."""
    way = _free_text_way(question, schema)
    assert way and question.trigger
    share = confidences[question.trigger] + reading.bare_answer + reading.out_of_scope
    intent = question.trigger
    if not way.allows(intent):
        intent = _answer_intent(way, question, confidences, schema) or intent
    confidences[question.trigger] = 0.0
    confidences[intent] += share
    start = len(text) - len(text.lstrip())
    return confidences, [Value(start, len(text.rstrip()), way.kind, share)] if way.kind else []


def _as_asked(text: str, reading: Reading, asked: Sequence[Kind], schema: Schema) -> list[Value]:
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
    is_value = not reading.refers or asked[0].entity in schema.prose
    if bare and is_value and not reading.values and reading.bare_answer > SURELY_AN_ANSWER:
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
