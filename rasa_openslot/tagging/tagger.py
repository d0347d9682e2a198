"""The trained model, as it serves."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path

import numpy as np

from rasa_openslot.runtime.graph import Graph
from rasa_openslot.storage import read_arrays, write_arrays
from rasa_openslot.tagging import upstream as upstream_features
from rasa_openslot.tagging.decoding import Value, apply_commas, find_values, with_numbers_joined
from rasa_openslot.tagging.features import spelling_arrays
from rasa_openslot.tagging.labels import Kind
from rasa_openslot.tagging.schema import Schema
from rasa_openslot.tagging.upstream import Upstream
from rasa_openslot.tagging.windows import Window, windows
from rasa_openslot.text.cues import ACTS, NO_VALUES, WORD_CUES
from rasa_openslot.text.words import split_words

MAX_CHARACTERS = 20_000
MAX_WORDS = 4_000
_ARRAYS = "labels.safetensors"


@dataclass(frozen=True)
class Reading:
    """What a message says. The intents' probabilities and the next two fields sum to 1."""

    intents: np.ndarray
    out_of_scope: float
    bare_answer: float
    values: list[Value]
    # The dialogue encoder's cues: what the message does, and the type of the word at each offset.
    acts: Set[str] = frozenset()
    types: Mapping[int, str] = field(default_factory=dict)

    @property
    def refers(self) -> bool:
        """Whether it speaks of a value without giving it, as in "the same day"."""
        return any(kind in NO_VALUES[1:] for kind in self.types.values())


class Tagger:
    """Finds a message's intent and values. `arrays` holds the weights that the graph lacks."""

    def __init__(self, schema: Schema, graph: Graph, arrays: dict[str, np.ndarray]) -> None:
        self.schema, self.graph, self.arrays = schema, graph, arrays

    def read(
        self,
        text: str,
        asked: Sequence[Kind] = (),
        upstream: Upstream | None = None,
        split_by_comma: bool | Mapping[str, bool] | None = None,
    ) -> Reading:
        """Read `text`, up to the limits above. `asked` is what a form is waiting for."""
        text = text[:MAX_CHARACTERS]
        words = split_words(text)[:MAX_WORDS]
        if not words:
            return Reading(np.zeros(len(self.schema.intents)), 1.0, 0.0, [])
        question = self.schema.tags.asked_for(asked)
        chances, tag_scores, acts, types = [], [], set[str](), dict[int, str]()
        for window in windows(text, words):
            class_scores, scores, _, *cues = self.graph.run(
                **network_inputs(self.schema, window, question, upstream)
            )
            if cues and cues[1].size:
                names = WORD_CUES["type"]
                likeliest = cues[0][0, window.decides, : len(names)].argmax(1)
                starts = (word.start for word in window.original[window.decides])
                types.update(zip(starts, (names[index] for index in likeliest), strict=True))
                acts.update(compress(ACTS, cues[1][0] > 0.5))
            odds = np.exp(class_scores[0].astype(np.float64) - class_scores.max())
            chances.append(odds / odds.sum())
            tag_scores.append(scores[0, window.decides])
        classes = max(chances, key=lambda window_chances: window_chances[:-2].max(initial=0))
        scores = np.concatenate(tag_scores)
        if self.schema.whole_numbers:
            words, scores = with_numbers_joined(text, words, scores)
        values = find_values(words, scores, self.arrays["transitions"], self.schema.tags)
        if isinstance(split_by_comma, bool):
            split_by_comma = {value.kind.entity: split_by_comma for value in values}
        splits = {**self.schema.split_by_comma, **(split_by_comma or {})}
        values = apply_commas(text, values, splits)
        return Reading(classes[:-2], float(classes[-2]), float(classes[-1]), values, acts, types)

    def save(self, folder: Path) -> None:
        """Write everything that serving and fine-tuning need."""
        self.schema.save(folder)
        self.graph.save(folder, "network")
        write_arrays(folder / _ARRAYS, self.arrays)

    @classmethod
    def load(cls, folder: Path) -> "Tagger":
        """Read what `save` wrote."""
        schema = Schema.load(folder)
        return cls(schema, Graph.load(folder, "network"), read_arrays(folder / _ARRAYS))


def network_inputs(
    schema: Schema, window: Window, asked: np.ndarray, upstream: Upstream | None
) -> dict[str, np.ndarray]:
    """The network's inputs for one window, in the order of its arguments."""
    features = schema.reader.read(window.text, window.words)
    characters, word_lengths = spelling_arrays(features.spellings)
    if upstream and schema.upstream:
        extra = upstream.dense(window.original)
    else:
        width = upstream_features.WIDTH * schema.upstream
        extra = np.zeros((len(window.words) + 1, width), dtype=np.float32)
    return {
        "characters": characters,
        "word_lengths": word_lengths,
        "flags": features.flags[None],
        "asked": asked[None],
        "pieces": np.array(features.pieces.ids, dtype=np.int64),
        "first_piece": np.array([features.pieces.first], dtype=np.int64),
        "last_piece": np.array([features.pieces.last], dtype=np.int64),
        "upstream": extra[None],
    }
