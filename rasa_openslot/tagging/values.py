"""What the training data says about each entity's values."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import mean

from rasa_openslot.tagging.examples import Example
from rasa_openslot.text.words import inside_numbers, split_words

COMMAS = ",，、"
_FREE_TEXT_WORDS = 3
_FEW_VALUES = 15
_MOSTLY_ANSWERS = 0.15  # the share of bare values that marks an intent such as `inform`
_MOSTLY_WORDS = 0.25  # the share of values with a digit
_OPEN_NOVELTY = 0.3


@dataclass
class EntityProfile:
    """An entity's values, and how they behave."""

    values: list[str]  # every annotation's text
    listed: Sequence[str] = ()  # values from lookup tables and synonyms
    in_lists: bool = False  # whether two values ever stand side by side, parted by a comma
    touching: bool = False  # ... or by nothing
    neutral: Sequence[str] = ()  # the values that do not name their example's intent
    distinct: list[str] = field(init=False)
    novelty: float = field(init=False)  # the chance that the next value is new (Good-Turing)
    free_text: bool = field(init=False)
    prose: bool = field(init=False)  # free text such as a message, unlike an address or a date

    def __post_init__(self) -> None:
        counts = Counter(value.lower() for value in self.values)
        self.distinct = list(dict.fromkeys(self.values))
        self.novelty = sum(count == 1 for count in counts.values()) / len(self.values)
        words = mean(map(_length_in_words, self.distinct))
        # Authors repeat a few sample names and phrases, yet users will bring others.
        if len(counts) < _FEW_VALUES:
            names = mean(value.istitle() for value in self.distinct) > 0.5
            floor = 0.6 if names or words >= _FREE_TEXT_WORDS else len(counts) / len(self.values)
            self.novelty = max(self.novelty, floor)
        self.free_text = words >= _FREE_TEXT_WORDS
        numbered = mean(any(map(str.isdigit, value)) for value in self.distinct)
        self.prose = self.free_text and numbered < _MOSTLY_WORDS

    @property
    def open(self) -> bool:
        """Whether new values are common, as with names."""
        return self.novelty > _OPEN_NOVELTY

    def could_be(self, words: int) -> bool:
        """Whether so many arbitrary words could be a value."""
        return self.free_text or (self.open and words <= _FREE_TEXT_WORDS)

    @property
    def spans_commas(self) -> bool:
        """Whether a comma may be part of one value, as in an address or a message."""
        return self.free_text or any(map(has_list_comma, self.distinct))


def _length_in_words(value: str) -> float:
    """Where a script has no spaces, a word is taken to be two characters."""
    unspaced = sum(unicodedata.east_asian_width(char) == "W" for char in value)
    return max(len(value.split()), unspaced / 2)


def has_list_comma(text: str) -> bool:
    """Whether `text` has a comma that is not inside a number."""
    return any(is_list_comma(text, index) for index in range(len(text)))


def is_list_comma(text: str, index: int) -> bool:
    """Whether `text[index]` is a comma that is not inside a number."""
    if text[index] not in COMMAS:
        return False
    return not (text[index - 1 : index].isdigit() and text[index + 1 : index + 2].isdigit())


def names_intent(value: str, intent: str | None) -> bool:
    """Whether a value may be what gives its example the intent, as `pizza` does `order_pizza`."""
    words = value.lower().split()
    return len(words) <= _FREE_TEXT_WORDS and any(
        len(word) > 3 and word.removesuffix("s") in (intent or "").lower() for word in words
    )


def cuts_a_number(example: Example) -> bool:
    """Whether a value starts or ends inside a number, as the hour of `10:30` might."""
    edges = {edge for span in example.spans for edge in (span.start, span.end)}
    return not edges.isdisjoint(inside_numbers(example.text))


def profile_entities(
    examples: Sequence[Example], lists: Mapping[str, Sequence[str]]
) -> dict[str, EntityProfile]:
    """Profile each annotated entity. `lists` holds further values under an entity's name."""
    values, in_lists, touching = defaultdict(list), set(), set()
    neutral: dict[str, list[str]] = defaultdict(list)
    for example in examples:
        for span in example.spans:
            values[span.entity].append(value := example.text[span.start : span.end])
            neutral[span.entity] += [value] * (not names_intent(value, example.intent))
        for left, right in pairwise(example.spans):
            between = example.text[left.end : right.start].strip()
            if left.entity == right.entity and between in tuple(COMMAS):
                in_lists.add(left.entity)
            elif left.entity == right.entity and not between:
                touching.add(left.entity)
    return {
        entity: EntityProfile(
            own, lists.get(entity, ()), entity in in_lists, entity in touching, neutral[entity]
        )
        for entity, own in values.items()
    }


def answer_intents(examples: Sequence[Example]) -> dict[str, list[str]]:
    """For each entity, and under "" for free text, the intents that an answer may have, best first.

    Best is an intent such as `inform`, whose examples are little more than values.
    """
    sizes: Counter[str] = Counter()
    bare: dict[str, Counter[str]] = defaultdict(Counter)
    used: dict[str, Counter[str]] = defaultdict(Counter)
    for example in examples:
        if example.intent is None:
            continue
        sizes[example.intent] += 1
        inside = sum(len(split_words(example.text[s.start : s.end])) for s in example.spans)
        is_bare = inside > 0 and inside == len(split_words(example.text.rstrip(".!? ")))
        for entity in dict.fromkeys(["", *(span.entity for span in example.spans)]):
            bare[entity][example.intent] += is_bare
            used[entity][example.intent] += bool(entity)

    def ranked(entity: str) -> list[str]:
        merit = {
            intent: (
                bare[entity][intent] if entity else 0,
                bare[""][intent] / size if bare[""][intent] / size > _MOSTLY_ANSWERS else 0,
                used[entity][intent],
            )
            for intent, size in sizes.items()
        }
        return sorted((i for i in merit if any(merit[i])), key=merit.__getitem__, reverse=True)

    return {entity: ranked(entity) for entity in list(used)}
