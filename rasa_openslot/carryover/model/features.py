"""A situation as arrays.

`T` counts targets, `L` the message's words, and `S` values: the candidates, then what the
message stated, which cannot be chosen but tells the network what the turn is about.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log1p

import numpy as np

from rasa_openslot.carryover.model.candidates import Candidate
from rasa_openslot.carryover.model.naming import (
    name_words,
    plain_word,
    plain_words,
    stem,
    value_words,
)
from rasa_openslot.carryover.model.profiles import SlotProfile, TextVectors, profile_of
from rasa_openslot.carryover.situation import Setter, Situation, Target
from rasa_openslot.text.words import split_words

MAX_WORDS = 100
_MAX_CHARACTERS = 2000
_MAX_STATED = 8


@dataclass(frozen=True)
class Features:
    """The network's inputs. Training keeps the slots' texts, to store each vector only once."""

    target_texts: list[tuple[str, ...]]  # [T, 4]
    value_texts: list[tuple[str, ...]]  # [S, 6]: the slot's four, the value and its key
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
    profiles = [profile_of(target.slot) for target in situation.targets]
    target_texts: list[tuple[str, ...]] = [profile.texts for profile in profiles]
    value_texts: list[tuple[str, ...]] = [(*c.profile.texts, c.text, c.key) for c in candidates]
    value_texts += [(*c.profile.texts, "", "") for c in stated]
    target_vectors, value_vectors = _stack(target_texts, vectors), _stack(value_texts, vectors)

    message = _Message(situation.message, vectors)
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
        "targets": [_target_flags(t, situation, timeline, covered) for t in situation.targets],
        "values": [_value_flags(value, situation, timeline) for value in values],
        "target_words": _target_words(message, profiles, target_vectors),
        "value_words": _value_words(message, values, value_vectors, spelled),
        "pairs": np.concatenate(
            [
                _pair_flags(situation.targets, profiles, values, stated),
                _pair_cosines(target_vectors, value_vectors),
            ],
            axis=-1,
        ),
    }
    floats = {name: np.ascontiguousarray(array, dtype=np.float32) for name, array in arrays.items()}
    slot_vectors = {"target_vectors": target_vectors, "value_vectors": value_vectors}
    return Features(target_texts, value_texts, slot_vectors, floats, message.truncated)


def _stack(texts: Sequence[Sequence[str]], vectors: TextVectors) -> np.ndarray:
    return vectors([text for row in texts for text in row]).reshape(len(texts), len(texts[0]), -1)


class _Message:
    """The words of the message. One without any reads as a single blank word."""

    def __init__(self, text: str, vectors: TextVectors) -> None:
        words = [word.text for word in split_words(text[:_MAX_CHARACTERS])]
        self.truncated = len(words) > MAX_WORDS or len(text) > _MAX_CHARACTERS
        self.words = words[:MAX_WORDS] or [""]
        self._plain = tuple(plain_word(word) for word in self.words)
        self._stems = [stem(word) for word in self.words]
        known = vectors.known_words
        self._rare = [len(w) > 2 and w.isalpha() and w not in known for w in self._plain]
        self.vectors = vectors([""])
        if words:
            raw = vectors.encoder.embed_words([self.words])[0]
            self.vectors = raw / np.linalg.norm(raw, axis=1, keepdims=True)

    def places(self, phrases: Sequence[tuple[str, ...]]) -> np.ndarray:
        """`[phrases, L]`: where each stands in the message."""
        found = np.zeros((len(phrases), len(self.words)), dtype=bool)
        for row, words in enumerate(phrases):
            if words and words[0] in self._plain:
                for start in range(len(self.words)):
                    if self._plain[start : start + len(words)] == words:
                        found[row, start : start + len(words)] = True
        return found

    def has_stem(self, sets: Sequence[frozenset[str]]) -> np.ndarray:
        """`[sets, L]`."""
        return _among(self._stems, sets)

    def has_word(self, sets: Sequence[frozenset[str]]) -> np.ndarray:
        """`[sets, L]`."""
        return _among(self._plain, sets)

    def flags(self, covered: np.ndarray, spelled: np.ndarray) -> np.ndarray:
        """`[L, 8]`. The first column is 1, which tells words from padding."""
        last = len(self.words) - 1
        shapes = [
            (True, i > 0 and word.istitle() and word != "I", plain.isdigit(), i == 0, i == last)
            for i, (word, plain) in enumerate(zip(self.words, self._plain, strict=True))
        ]
        return np.column_stack([shapes, self._rare, covered, spelled])


def _among(words: Sequence[str], sets: Sequence[frozenset[str]]) -> np.ndarray:
    found = np.zeros((len(sets), len(words)), dtype=bool)
    for row, members in enumerate(sets):
        if not members.isdisjoint(words):
            found[row] = [word in members for word in words]
    return found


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


def _target_words(
    message: _Message, profiles: Sequence[SlotProfile], target_vectors: np.ndarray
) -> np.ndarray:
    """`[T, L, 9]`: how much each word sounds like the target, or like one of its values."""
    name, head, description = target_vectors[:, :3].transpose(1, 0, 2) @ message.vectors.T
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
    message: _Message, values: Sequence[Candidate], value_vectors: np.ndarray, spelled: np.ndarray
) -> np.ndarray:
    """`[S, L, 4]`: how much each word sounds like the value's slot or task, or spells it."""
    name, task = (2 * (value_vectors[:, text] @ message.vectors.T) for text in (0, 3))
    named = message.has_stem([value.profile.topic_stems for value in values])
    return np.array([name, task, named, spelled]).transpose(1, 2, 0)


def _pair_cosines(target_vectors: np.ndarray, value_vectors: np.ndarray) -> np.ndarray:
    """`[T, S, 10]`: like texts with like, then the value and its key with the target's texts."""
    texts = [(0, 0), (1, 1), (2, 2), (3, 3), (0, 4), (1, 4), (2, 4), (0, 5), (1, 5), (2, 5)]
    cosines = [target_vectors[:, wanted] @ value_vectors[:, offered].T for wanted, offered in texts]
    return 2 * np.array(cosines).transpose(1, 2, 0)


def _pair_flags(
    targets: Sequence[Target],
    profiles: Sequence[SlotProfile],
    values: Sequence[Candidate],
    stated: Sequence[Candidate],
) -> np.ndarray:
    """`[T, S, 9]`."""
    just_said = {value.words for value in stated}
    held = [value_words(target.current.value) if target.current else None for target in targets]
    keys = [{" ".join(name_words(key)): score for key, score in value.keys} for value in values]
    flags: list[float] = []
    for target, profile, current in zip(targets, profiles, held, strict=True):
        names = {profile.name, profile.head, *profile.entities}
        intents = set(target.slot.intents)
        for value, scores in zip(values, keys, strict=True):
            slot, words = value.source.slot, value.words
            own = slot.name == target.slot.name and not value.attribute
            flags += (
                own and value.is_current(target),
                own,
                words == current,
                words != current and words in held,
                words in just_said,
                not profile.head_stems.isdisjoint(value.profile.head_stems),
                not profile.entities.isdisjoint(value.profile.entities),
                not intents.isdisjoint(slot.intents),
                0.0 if names.isdisjoint(scores) else max(scores.get(name, 0.0) for name in names),
            )
    return np.fromiter(flags, np.float32).reshape(len(targets), len(values), -1)
