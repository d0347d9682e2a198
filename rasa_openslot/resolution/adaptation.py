"""Adapting the pretrained key model to one bot.

A bot has too few examples to move the network without spoiling it for keys that have none. So the
network stays as it is, and a softmax regression on its inputs learns what to add to the scores of
the keys that do have examples.
"""

import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from rasa_openslot.resolution.model import Key, KeyModel, Mention
from rasa_openslot.resolution.profile import Annotated, base_intent
from rasa_openslot.resolution.streams import MESSAGE_ROW, TAGS, VALUE_ROW
from rasa_openslot.storage import read_arrays, read_json, write_arrays, write_json
from rasa_openslot.text.names import tokens

_ROWS = [VALUE_ROW, VALUE_ROW - 1, VALUE_ROW - 2, VALUE_ROW + 1, MESSAGE_ROW]
_MAX_MESSAGES = 800
_PER_KEY = 40
_PENALTY = 0.15
# A trained key may have a name that the network cannot read; its doubt counts only so far.
_FLOOR = -5.0
_NAME = "adaptation"


class Adaptation:
    """Additions to the log-odds of `keys`, from a mention's vectors and the message's intent."""

    def __init__(self, keys: list[str], intents: list[str], weights: np.ndarray) -> None:
        self.keys = keys
        self._intents = {intent: number for number, intent in enumerate(intents)}
        self._weights = weights  # [vector coordinates + intents + 1, keys]

    @classmethod
    def fit(
        cls, model: KeyModel, keys: Sequence[Key], examples: Sequence[Annotated]
    ) -> "Adaptation":
        """`keys` are those that `examples` annotate."""
        names = [key.name for key in keys]
        lessons = _lessons(examples) if keys else []
        intents = sorted({intent for _, intent, _ in lessons})
        inputs = len(_ROWS) * model.streams.encoder.width + len(intents) + 1
        adaptation = cls(names, intents, np.zeros((inputs, len(keys)), dtype=np.float32))
        if lessons:
            rows = [
                (adaptation._inputs(model, mention, intent), model.logits([mention], keys)[0])
                for mention, intent, _ in lessons
            ]
            labels = [names.index(key) if key else len(names) for _, _, key in lessons]
            features, logits = map(np.array, zip(*rows, strict=True))
            adaptation._weights = _regress(features, np.maximum(logits, _FLOOR), np.array(labels))
        return adaptation

    def apply(
        self, model: KeyModel, mention: Mention, intent: str | None, logits: np.ndarray
    ) -> np.ndarray:
        """`logits` is the model's row for `mention`, and starts with the adapted keys."""
        adapted, count = logits.copy(), len(self.keys)
        inputs = self._inputs(model, mention, base_intent(intent))
        adapted[:count] = np.maximum(logits[:count], _FLOOR) + inputs @ self._weights
        return adapted

    def _inputs(self, model: KeyModel, mention: Mention, intent: str) -> np.ndarray:
        flags = np.zeros(len(self._intents) + 1, dtype=np.float32)
        flags[[self._intents.get(intent, -1), -1]] = 1
        return np.concatenate([model.read(mention).context[_ROWS, :-TAGS].ravel(), flags])

    def save(self, folder: Path) -> None:
        write_json(folder / f"{_NAME}.json", {"keys": self.keys, "intents": list(self._intents)})
        write_arrays(folder / f"{_NAME}.safetensors", {"weights": self._weights})

    @classmethod
    def load(cls, folder: Path) -> "Adaptation":
        arrays = read_arrays(folder / f"{_NAME}.safetensors")
        return cls(**read_json(folder / f"{_NAME}.json"), weights=arrays["weights"])


def _lessons(examples: Sequence[Annotated]) -> list[tuple[Mention, str, str | None]]:
    """Mentions with their intent and key. Ordinary words and pieces of values have no key."""
    rng = random.Random(0)
    ordered = sorted(examples, key=lambda example: example.text)
    keys = {value.key for example in ordered for value in example.values}
    quota = min(_PER_KEY, max(3, _MAX_MESSAGES // len(keys)))
    taken: Counter[str | None] = Counter()
    lessons = []
    for example in rng.sample(ordered, len(ordered)):
        values: list[tuple[int, int, str | None]] = list(example.values)
        present = {key for _, _, key in values} or {None}
        if all(taken[key] >= quota for key in present):
            continue
        taken.update(present)
        wrong = [phrase[:2] for phrase in example.ordinary_phrases()]
        wrong = rng.sample(wrong, min(2, len(wrong)))
        for start, end, _ in example.values[:1]:
            pieces = tokens(example.text[start:end])
            if len(pieces) > 1:
                piece = rng.choice(pieces)
                wrong.append((start + piece.start, start + piece.end))
        for start, end, key in [*values, *((start, end, None) for start, end in wrong)]:
            lessons.append((Mention(example.text, start, end), base_intent(example.intent), key))
    return lessons


def _regress(features: np.ndarray, offsets: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Weights that minimise the cross-entropy of `offsets + features @ weights`, or none at 0."""
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    shape = features.shape[1], offsets.shape[1]
    rows = np.arange(len(labels))

    def loss_and_slope(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(shape).astype(np.float32)
        logs = log_softmax(np.pad(offsets + features @ weights, ((0, 0), (0, 1))), axis=1)
        errors = np.exp(logs)
        errors[rows, labels] -= 1
        slope = (features.T @ errors[:, :-1]).ravel() + _PENALTY * flat
        return _PENALTY / 2 * flat @ flat - logs[rows, labels].sum(dtype=float), slope

    start = np.zeros(shape).ravel()
    options = {"maxiter": 50, "maxcor": 5}
    best = minimize(loss_and_slope, start, jac=True, method="L-BFGS-B", options=options)
    return best.x.reshape(shape).astype(np.float32)
