"""A situation as arrays.

`T` counts targets, `L` the message's words, and `S` values: the candidates, then what the
message stated, which cannot be chosen but tells the network what the turn is about.

Archives hold the graph that they were trained with, so an array never changes its width or its
meaning. A new feature goes into a new array, which older graphs ignore.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import log1p
from typing import Any, TypeVar

import numpy as np

from rasa_openslot.carryover.model.candidates import Candidate
from rasa_openslot.carryover.model.message import MAX_WORDS, Message
from rasa_openslot.carryover.model.naming import plain_words, spoken, stem, value_words
from rasa_openslot.carryover.model.profiles import SlotProfile, TextVectors, profile_of
from rasa_openslot.carryover.situation import Setter, Situation, Slot, Target

NOUN, NAME, HEAD, DESCRIPTION, TASK, VALUE, KEY = range(7)  # a slot's texts, and its value's
Array = TypeVar("Array", bound=Any)  # of NumPy or of PyTorch
_MAX_STATED = 8
_MAX_EARLIER_CHARACTERS = 300
_ANAPHORS = (
    {"same", "again", "ditto", "before", "previous"},
    {"there", "nearby", "then", "that", "those", "this", "these", "it", "them", "him", "her", "us"},
)
# Like texts with like, then the value and its key with the target's texts.
_WANTED, _OFFERED = np.array(
    [
        *((text, text) for text in (NAME, HEAD, DESCRIPTION, TASK)),
        *((wanted, offered) for offered in (VALUE, KEY) for wanted in (NAME, HEAD, DESCRIPTION)),
    ]
).T


@dataclass(frozen=True)
class Features:
    """The network's inputs. Training keeps the slots' texts, to store each vector only once."""

    target_texts: list[tuple[str, ...]]  # [T, 5]
    value_texts: list[tuple[str, ...]]  # [S, 7]: the slot's five, the value and its key
    slot_vectors: dict[str, np.ndarray]
    arrays: dict[str, np.ndarray]
    truncated: bool  # the message was too long to read to its end

    def inputs(self) -> dict[str, np.ndarray]:
        """A batch of one."""
        return {name: array[None] for name, array in (self.arrays | self.slot_vectors).items()}


def featurize(
    situation: Situation, candidates: Sequence[Candidate], vectors: TextVectors
) -> Features:
    """The features of a situation that has at least one target and one candidate."""
    stated = [Candidate(source) for source in situation.stated[:_MAX_STATED]]
    values = [*candidates, *stated]
    targets = situation.targets
    profiles = [profile_of(target.slot) for target in targets]
    target_texts: list[tuple[str, ...]] = [profile.texts for profile in profiles]
    value_texts: list[tuple[str, ...]] = [(*c.profile.texts, c.text, c.key) for c in candidates]
    value_texts += [(*c.profile.texts, "", "") for c in stated]
    target_vectors, value_vectors = _stack(target_texts, vectors), _stack(value_texts, vectors)

    message = Message(situation.message, vectors)
    spelled = message.places([value.words for value in values])
    covered = spelled[len(candidates) :].any(axis=0)
    # An entity that filled no listed slot may be a target's value under a wrong name, so
    # entities count only where a stated value is not spelled as it was typed.
    if not spelled[len(candidates) :].any(axis=1).all():
        mentions = [plain_words(mention) for mention in situation.mentions[:MAX_WORDS]]
        covered |= message.places(mentions).any(axis=0)
    spelled &= ~covered
    timeline = _Timeline(situation)
    arrays = {
        "word_vectors": message.vectors,
        "words": message.flags(covered, spelled.any(axis=0)),
        "targets": [_target_flags(t, situation, timeline, covered) for t in targets],
        "precedents": [_precedent(t, p, situation) for t, p in zip(targets, profiles, strict=True)],
        "values": [_value_flags(value, situation, timeline) for value in values],
        "links": _links(situation, values),
        "target_words": _target_words(message, profiles, target_vectors),
        "value_words": _value_words(message, values, value_vectors, spelled),
        "pairs": np.concatenate(
            [
                _pair_flags(targets, profiles, values, stated),
                _pair_cosines(target_vectors, value_vectors),
            ],
            axis=-1,
        ),
    }
    floats = {name: np.ascontiguousarray(array, dtype=np.float32) for name, array in arrays.items()}
    slot_vectors = vector_inputs(target_vectors, value_vectors)
    return Features(target_texts, value_texts, slot_vectors, floats, message.truncated)


def vector_inputs(targets: Array, values: Array) -> dict[str, Array]:
    """The inputs that the vectors `[..., texts, width]` of targets and values make up."""
    return {
        "target_nouns": targets[..., NOUN, :],
        "target_vectors": targets[..., NAME:, :],
        "value_nouns": values[..., NOUN, :],
        "value_vectors": values[..., NAME:, :],
    }


def _stack(texts: Sequence[Sequence[str]], vectors: TextVectors) -> np.ndarray:
    return vectors([text for row in texts for text in row]).reshape(len(texts), len(texts[0]), -1)


class _Timeline:
    """How long ago values were last in play, in turns and in tasks."""

    def __init__(self, situation: Situation) -> None:
        self.recent_intents = [turn.intent for turn in reversed(situation.history)]
        self._latest: dict[str, int] = {}  # the age of each intent's newest value
        self.slot_ages: dict[str, int] = {}  # the age of each slot's newest value
        for source in situation.sources:
            age, name = source.age, source.slot.name
            self._latest[source.intent] = min(age, self._latest.get(source.intent, age))
            self.slot_ages[name] = min(age, self.slot_ages.get(name, age))
        stated = {source.slot.name: value_words(source.value) for source in situation.stated}
        self.replaced = {
            source.slot.name
            for source in situation.sources
            if source.slot.name in stated and value_words(source.value) != stated[source.slot.name]
        }

    def flags(self, value: Candidate) -> tuple[float, ...]:
        """Its age, when a turn last used it, and how many other tasks have set values since."""
        source = value.source
        users = {source.intent, *(() if source.cleared else source.slot.intents)}
        uses = (back for back, name in enumerate(self.recent_intents, 1) if name in users)
        idle = min(source.age, next(uses, source.age))
        tasks = sum(age < idle and name not in users for name, age in self._latest.items())
        superseded = self.slot_ages.get(source.slot.name, source.age) < source.age
        return log1p(min(source.age, 30)) / 2, log1p(min(idle, 30)) / 2, log1p(tasks), superseded


def _target_flags(
    target: Target, situation: Situation, timeline: _Timeline, covered: np.ndarray
) -> tuple[float, ...]:
    slot = target.slot
    return (
        True,  # not padding
        target.current is not None,
        target.rerun,
        target.required,
        slot.type == "bool",
        slot.type == "float" or any(value.isdigit() for value in slot.allowed),
        timeline.recent_intents[:1] == [situation.intent],
        not situation.message.strip(),
        bool(situation.stated),
        bool(timeline.replaced),
        float(covered.mean()),
    )


def _precedent(target: Target, profile: SlotProfile, situation: Situation) -> tuple[bool, ...]:
    """Whether this task has had turns since another set the target, and if they referred back.

    A kept value leaves no event, so only those words tell "on the same day" from a leftover.
    """
    held = target.current
    if held is None or held.intent == situation.intent or held.age < 2:
        return (False,) * 5
    turns = [t for t in situation.history[1 - held.age :] if t.intent == situation.intent]
    words = {word for t in turns for word in plain_words(t.message[:_MAX_EARLIER_CHARACTERS])}
    return (
        bool(turns),
        bool(words),
        *(not words.isdisjoint(anaphors) for anaphors in _ANAPHORS),
        not profile.head_stems.isdisjoint(map(stem, words)),
    )


def _value_flags(value: Candidate, situation: Situation, timeline: _Timeline) -> tuple[float, ...]:
    source, words = value.source, value.words
    digits = sum(word.isdigit() for word in words)
    return (
        True,  # not padding
        source.age == 0,
        source.age == 0 and source.slot.name in timeline.replaced,
        *timeline.flags(value),
        source.cleared,
        source.set_by is Setter.ACTION,
        source.intent == situation.intent,
        situation.intent in source.slot.intents,
        value.attribute is not None,
        digits == len(words),
        0 < digits < len(words),
        log1p(len(words)) / 2,
        isinstance(value.value, bool) or words in (("true",), ("false",)),
        value.keys[0][1] if value.keys else 0.0,
        bool(source.keys or source.knowledge_type) and not value.attribute,
    )


def _links(situation: Situation, values: Sequence[Candidate]) -> list[tuple[bool, bool]]:
    """Whether each value is from this task's sisters, or from a task that shares a name with it.

    A dinner in the concert's town is likely to be on the concert's day.
    """
    ours = [situation.intent in value.source.slot.intents for value in values]
    own = [value for value, is_ours in zip(values, ours, strict=True) if is_ours]
    sisters = {intent for value in own for intent in value.source.slot.intents}
    names = {value.words for value in own if not any(map(str.isdigit, value.words))}
    others = [value for value, is_ours in zip(values, ours, strict=True) if not is_ours]
    sharing = [value.source for value in others if value.words in names]
    linked = {intent for source in sharing for intent in (source.intent, *source.slot.intents)}
    return [(value.source.intent in sisters, value.source.intent in linked) for value in values]


def _target_words(
    message: Message, profiles: Sequence[SlotProfile], target_vectors: np.ndarray
) -> np.ndarray:
    """`[T, L, 9]`: how much each word sounds like the target, or like one of its values."""
    name, head, description = target_vectors[:, NAME:TASK].transpose(1, 0, 2) @ message.vectors.T
    heads = [profile.head_stems for profile in profiles]
    every_head = frozenset().union(*heads)
    columns = [
        2 * name,
        2 * head,
        2 * description,
        4 * (head - head.mean(axis=1, keepdims=True)),
        4 * (head - head.max(axis=0, keepdims=True)),
        message.has_stem(heads),
        message.has_stem([profile.topic_stems for profile in profiles]),
        message.has_stem([every_head - own for own in heads]),
        message.has_word([profile.allowed_words for profile in profiles]),
    ]
    return np.array(columns).transpose(1, 2, 0)


def _value_words(
    message: Message, values: Sequence[Candidate], value_vectors: np.ndarray, spelled: np.ndarray
) -> np.ndarray:
    """`[S, L, 4]`: how much each word sounds like the value's slot or task, or spells it."""
    name, task = (2 * (value_vectors[:, text] @ message.vectors.T) for text in (NAME, TASK))
    named = message.has_stem([value.profile.topic_stems for value in values])
    return np.array([name, task, named, spelled]).transpose(1, 2, 0)


def _pair_cosines(target_vectors: np.ndarray, value_vectors: np.ndarray) -> np.ndarray:
    """`[T, S, 10]`."""
    wanted = target_vectors.transpose(1, 0, 2)[_WANTED]
    return 2 * (wanted @ value_vectors.transpose(1, 2, 0)[_OFFERED]).transpose(1, 2, 0)


def _pair_flags(
    targets: Sequence[Target],
    profiles: Sequence[SlotProfile],
    values: Sequence[Candidate],
    stated: Sequence[Candidate],
) -> np.ndarray:
    """`[T, S, 9]`. Nearly all are 0, so only the others are written."""
    flags = np.zeros((len(targets), len(values), 9), dtype=np.float32)
    just_said = {value.words for value in stated}
    held = [value_words(target.current.value) if target.current else None for target in targets]
    rows: dict[tuple[int, str], list[int]] = defaultdict(list)  # by column and what it compares
    for row, (target, profile) in enumerate(zip(targets, profiles, strict=True)):
        for trait in _traits(target.slot, profile):
            rows[trait].append(row)
        for name in {profile.name, profile.head, *profile.entities}:
            rows[8, name].append(row)
    named = {target.slot.name: row for row, target in enumerate(targets)}
    for column, value in enumerate(values):
        cells, slot = flags[:, column], value.source.slot
        if slot.name in named and not value.attribute:
            row = named[slot.name]
            cells[row, :2] = value.is_current(targets[row]), True
        if value.words in held:
            cells[:, 2:4] = [(words == value.words, words != value.words) for words in held]
        if value.words in just_said:
            cells[:, 4] = True
        for trait in rows.keys() & _traits(slot, value.profile):
            for row in rows[trait]:
                cells[row, trait[0]] = True
        for key, score in value.keys:
            for row in rows.get((8, spoken(key)), ()):
                cells[row, 8] = max(cells[row, 8], score)
    return flags


@lru_cache(maxsize=8192)
def _traits(slot: Slot, profile: SlotProfile) -> frozenset[tuple[int, str]]:
    """What two slots can have in common, each with the column of `_pair_flags` that says so."""
    groups = enumerate((profile.head_stems, profile.entities, slot.intents), 5)
    return frozenset((column, member) for column, group in groups for member in group)
