"""What the model reads of a slot: five short texts, and their cached vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from rasa_openslot.carryover.model.naming import name_words, plain_words, spoken, stem
from rasa_openslot.carryover.situation import Slot
from rasa_openslot.text.frozen import FrozenEncoder

_INTENTS_READ = 2
_KNOWN_WORDS = 30_000
_NO_NOUNS = {"at", "by", "for", "from", "in", "of", "on", "to"}
_NO_NOUNS |= {"code", "id", "name", "number", "reference", "type"}


@dataclass(frozen=True)
class SlotProfile:
    """A slot in words. For `hotel_city`, used by `book_hotel`, the head is `city`."""

    name: str
    head: str  # the name without the words that only say which task it belongs to
    description: str  # failing that, the slot's entity or its head
    task: str
    noun: str  # the name's last telling word, whatever cryptic words precede it
    head_stems: frozenset[str]
    topic_stems: frozenset[str]  # of the name and the task
    entities: frozenset[str]
    allowed_words: frozenset[str]

    @property
    def texts(self) -> tuple[str, ...]:
        """The texts whose vectors the network reads."""
        return self.noun, self.name, self.head, self.description, self.task


@lru_cache(maxsize=8192)
def profile_of(slot: Slot, intent: str = "") -> SlotProfile:
    """The profile of `slot`. `intent` stands in for its task if no intent is known to use it."""
    words = name_words(slot.name)
    task = [
        word for name in (slot.intents or (intent,))[:_INTENTS_READ] for word in name_words(name)
    ]
    task_stems = {stem(word) for word in task}
    head = [word for word in words if stem(word) not in task_stems] or list(words[-1:])
    nouns = [word for word in (*words, *head) if word not in _NO_NOUNS and len(word) > 1]
    entities = list(map(spoken, slot.entities))
    return SlotProfile(
        name=" ".join(words),
        head=" ".join(head),
        description=slot.description.lower() or " ".join(entities[:1] or head),
        task=" ".join(dict.fromkeys(task)),
        noun=" ".join((nouns or head)[-1:]),
        head_stems=frozenset(stem(word) for word in head if len(word) > 2),
        topic_stems=frozenset(stem(word) for word in (*words, *task) if len(word) > 2),
        entities=frozenset(entities),
        allowed_words=frozenset(word for value in slot.allowed for word in plain_words(value)),
    )


class TextVectors:
    """The frozen encoder's sentence vectors, remembered. The empty text is the zero vector."""

    def __init__(self, encoder: FrozenEncoder, capacity: int | None = 8192) -> None:
        self.encoder = encoder
        self.known_words = frozenset(encoder.common_words(_KNOWN_WORDS))
        zero = np.zeros(encoder.width, dtype=np.float32)
        self._vector = lru_cache(capacity)(lambda text: encoder.embed([text])[0] if text else zero)

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        """`[texts, width]`."""
        return np.array([self._vector(text) for text in texts])
