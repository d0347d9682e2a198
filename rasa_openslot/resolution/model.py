"""The pretrained key model as it is served: how well a value in its context fits each key."""

import logging
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rasa_openslot.knowledge.wordnet import WordNet
from rasa_openslot.resolution.streams import TAGS, VALUE_ROW, Key, Mention, Streams
from rasa_openslot.runtime.graph import Graph
from rasa_openslot.storage import read_json, write_json
from rasa_openslot.text.checkpoint import is_english
from rasa_openslot.text.frozen import FrozenEncoder

__all__ = ["Key", "KeyModel", "Mention"]

logger = logging.getLogger(__name__)

SHIPPED = Path(__file__).parent / "data"
GRAPHS = ("mentions", "keys", "matcher")
# The weights suit one encoder, which is recognised by its vector for this text.
PROBE_TEXT = "a table for two in Lisbon"
_FOLDER = "key_model"
_SETTINGS = "key_model.json"
_LICENCE = "key_model.LICENSE"


class Reading(NamedTuple):
    """A mention's streams and their code, which no key changes."""

    context: np.ndarray
    features: np.ndarray
    code: np.ndarray


class KeyModel:
    """Scores mentions against keys that it may never have seen. Both sides are cached.

    Without `graphs`, as for a language or an encoder that the network was not trained on, a score
    rests on the similarity of the encoder's vectors and on the records' types.
    """

    def __init__(
        self,
        encoder: FrozenEncoder,
        wordnet: WordNet | None,
        graphs: Mapping[str, Graph],
        threshold: float,
    ) -> None:
        self.streams = Streams(encoder, wordnet)
        self.threshold = threshold
        self._graphs = graphs
        self.read = lru_cache(maxsize=512)(self._read)
        # Short answers to the bot's questions recur from one conversation to the next.
        self.row = lru_cache(maxsize=1024)(lambda mention, keys: self.logits([mention], keys)[0])
        self._encode_key = lru_cache(maxsize=8192)(self._run_key_encoder)
        self._encode_keys = lru_cache(maxsize=64)(self._stack_keys)

    @classmethod
    def shipped(cls, encoder: FrozenEncoder, language: str | None = "en") -> "KeyModel":
        """The package's model. Call this at training time, and keep the result with `save`."""
        settings = read_json(SHIPPED / _SETTINGS)
        if not is_english(language):
            return cls(encoder, None, {}, settings["threshold"])
        probe = np.array(settings["probe"])
        if encoder.width != len(probe) or encoder.embed([PROBE_TEXT])[0] @ probe < 0.97:
            logger.warning(
                "The shipped key model needs the dialogue encoder, and `pretrained` names "
                "another. Keys are scored by similarity alone, which is less accurate."
            )
            return cls(encoder, None, {}, settings["threshold"])
        graphs = {name: Graph.load(SHIPPED, name) for name in GRAPHS}
        return cls(encoder, WordNet.load(), graphs, settings["threshold"])

    def save(self, folder: Path) -> None:
        """Writes all but the encoder into the subfolder `key_model`."""
        target = folder / _FOLDER
        target.mkdir(parents=True, exist_ok=True)
        for name, graph in self._graphs.items():
            graph.save(target, name)
        if self.has_network:
            (target / _LICENCE).write_bytes((SHIPPED / _LICENCE).read_bytes())
        if self.wordnet:
            self.wordnet.save(target)
        parts = {"graphs": list(self._graphs), "wordnet": self.wordnet is not None}
        write_json(target / _SETTINGS, {"threshold": self.threshold, **parts})

    @classmethod
    def load(cls, folder: Path, encoder: FrozenEncoder) -> "KeyModel":
        source = folder / _FOLDER
        settings = read_json(source / _SETTINGS)
        wordnet = WordNet.load(source) if settings["wordnet"] else None
        graphs = {name: Graph.load(source, name) for name in settings["graphs"]}
        return cls(encoder, wordnet, graphs, settings["threshold"])

    @property
    def wordnet(self) -> WordNet | None:
        return self.streams.wordnet

    @property
    def has_network(self) -> bool:
        return bool(self._graphs)

    def prepare(self, keys: Sequence[Key]) -> None:
        """Encodes `keys` and starts the runtime now, so that no message pays for it."""
        self.logits([Mention.of(PROBE_TEXT)], keys)

    def logits(self, mentions: Sequence[Mention], keys: Sequence[Key]) -> np.ndarray:
        """`[mentions, keys]`: the log-odds of each key against "none of these".

        A key's number does not depend on the other keys. Above 0, it more likely fits than not.
        """
        if not mentions or not keys:
            return np.zeros((len(mentions), len(keys)), dtype=np.float32)
        context, features, codes = map(np.array, zip(*map(self.read, mentions), strict=True))
        key_rows, key_codes = self._encode_keys(tuple(keys))
        links = np.array([self.streams.links(mention, keys) for mention in mentions])
        if not self.has_network:
            cosines = context[:, VALUE_ROW, :-TAGS] @ key_rows[:, :, :-TAGS].mean(axis=1).T
            return 4 * cosines + 3 * links[..., 0] - 2
        return self._graphs["matcher"].run(
            context=context[None],
            features=features[None],
            codes=codes[None],
            key_rows=key_rows[None],
            key_codes=key_codes[None],
            links=links[None],
        )[0][0]

    def _read(self, mention: Mention) -> Reading:
        context = self.streams.context(mention)
        features = self.streams.features(mention, context)
        return Reading(
            context, features, self._code("mentions", context=context, features=features)
        )

    def _run_key_encoder(self, key: Key) -> tuple[np.ndarray, np.ndarray]:
        rows = self.streams.key(key)
        return rows[:2].copy(), self._code("keys", rows=rows)

    def _stack_keys(self, keys: tuple[Key, ...]) -> tuple[np.ndarray, np.ndarray]:
        rows, codes = zip(*map(self._encode_key, keys), strict=True)
        return np.array(rows), np.array(codes)

    def _code(self, graph: str, **streams: np.ndarray) -> np.ndarray:
        if not self.has_network:
            return np.zeros(0, dtype=np.float32)
        return self._graphs[graph].run(**{name: rows[None] for name, rows in streams.items()})[0][0]
