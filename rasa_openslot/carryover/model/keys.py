"""Keys for the values that did not pass through the resolver, from the shipped key model."""

from functools import lru_cache

import numpy as np

from rasa_openslot.carryover.model.candidates import Keys
from rasa_openslot.resolution.model import Key, KeyModel, Mention

# A namespace that is the same for every bot, so each value is scored once, whatever it may fill.
_NAMES = (
    "city, country, neighbourhood, street address, restaurant, hotel, venue, airport, company, "
    "person, date, time, duration, number, amount of money, phone number, email address, "
    "reference code, bank account, product, clothing, food, medicine, plant, animal, vehicle, "
    "device, song, film, book, event, sport, genre, colour, size, language, file, message"
)
_KEYS = tuple(Key(name) for name in _NAMES.split(", "))
_KEPT = 3


class ValueKeys:
    """Gives a value's likely keys, best first."""

    def __init__(self, model: KeyModel, capacity: int | None = 8192) -> None:
        self.model = model
        self._cached = lru_cache(capacity)(self._score)

    def __call__(self, text: str) -> Keys:
        """The keys that fit `text` better than none does."""
        return self._cached(text) if self.model.has_network else ()

    def prepare(self) -> None:
        """Encode the namespace now, so that no turn pays for it."""
        if self.model.has_network:
            self.model.prepare(_KEYS)

    def _score(self, text: str) -> Keys:
        logits = self.model.logits([Mention.of(text)], _KEYS)[0]
        chances = np.exp(logits - np.logaddexp.reduce([0.0, *logits]))
        best = np.argsort(-logits)[:_KEPT]
        return tuple((_KEYS[i].name, float(chances[i])) for i in best if logits[i] > 0)
