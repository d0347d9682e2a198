"""The frozen encoder that the resolver and the policy share."""

import hashlib
import shutil
import tempfile
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

import numpy as np

from rasa_openslot.errors import OpenSlotError
from rasa_openslot.runtime.graph import Graph
from rasa_openslot.storage import read_json, write_json
from rasa_openslot.text.checkpoint import ORIGINAL_ENCODER, Checkpoint
from rasa_openslot.text.dialogue import LICENCE, SHIPPED
from rasa_openslot.text.pieces import PieceTokenizer
from rasa_openslot.text.words import Word

if TYPE_CHECKING:
    from rasa_openslot.text.transformer import Transformer

MAX_CHARACTERS = 4000
_FOLDER = "encoder"
_loaded: "WeakValueDictionary[str, FrozenEncoder]" = WeakValueDictionary()


class FrozenEncoder:
    """A pretrained encoder in eight bits. A text's vectors never depend on other texts."""

    def __init__(self, tokenizer: PieceTokenizer, graph: Graph, digest: str) -> None:
        self.digest = digest
        self.width = len(graph.weights["norm.weight"])
        self._tokenizer = tokenizer
        self._graph = graph
        # Both components read the latest message, so they share its pass.
        self._piece_vectors = lru_cache(maxsize=64)(
            lambda ids: graph.run(ids=np.array(ids, dtype=np.int64))[0]
        )

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """Sentence vectors of unit length, `[texts, width]`."""
        vectors = np.empty((len(texts), self.width), dtype=np.float32)
        for row, text in enumerate(texts):
            ids = self._tokenizer.encode(text[:MAX_CHARACTERS]).ids
            vectors[row] = self._piece_vectors(tuple(ids)).mean(axis=0)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def embed_words(self, sentences: Sequence[Sequence[str]]) -> list[np.ndarray]:
        """For each list of words, their contextual vectors, `[words, width]`."""
        return [self._word_vectors(sentence) for sentence in sentences]

    def common_words(self, limit: int) -> list[str]:
        """Whole words of the vocabulary, roughly from the most frequent down."""
        return self._tokenizer.common_words(limit)

    def _word_vectors(self, sentence: Sequence[str]) -> np.ndarray:
        words, start = [], 0
        for text in sentence:
            words.append(Word(text, start, start + len(text)))
            start += len(text) + 1
        pieces = self._tokenizer.encode(" ".join(sentence)[:MAX_CHARACTERS], words)
        vectors = self._piece_vectors(tuple(pieces.ids))
        return (vectors[pieces.first] + vectors[pieces.last]) / 2

    def save(self, folder: Path) -> None:
        """Write the encoder into the subfolder `encoder`."""
        target = folder / _FOLDER
        target.mkdir(parents=True, exist_ok=True)
        self.save_network(target)
        write_json(target / "encoder.json", {"digest": self.digest})
        if self.digest == read_json(SHIPPED / "encoder.json")["digest"]:
            shutil.copyfile(SHIPPED / LICENCE, target / LICENCE)

    def save_network(self, folder: Path) -> None:
        """Write the tokenizer and the graph."""
        self._tokenizer.save(folder)
        self._graph.save(folder, "transformer")

    @classmethod
    def load(cls, folder: Path) -> "FrozenEncoder":
        """Read what `save` wrote, or return the equal encoder that is already in memory."""
        source = folder / _FOLDER
        digest = read_json(source / "encoder.json")["digest"]
        encoder = _loaded.get(digest)
        if encoder is None:
            encoder = cls(PieceTokenizer.load(source), Graph.load(source, "transformer"), digest)
            _loaded[digest] = encoder
        return encoder

    @classmethod
    def fetch(cls, name: str = "auto") -> "FrozenEncoder":
        """The dialogue encoder, or that of a hub name or a folder, converted once and cached.

        The shipped models need the dialogue encoder, so it also stands in for its original.
        """
        if (
            name in ("auto", ORIGINAL_ENCODER)
            or (checkpoint := Checkpoint.find(name)).is_original()
        ):
            return cls.load(SHIPPED.parent)
        from huggingface_hub import cached_assets_path

        try:
            cache = cached_assets_path("rasa_openslot", "frozen-1", checkpoint.fingerprint()[:24])
            if not (cache / _FOLDER).is_dir():
                with tempfile.TemporaryDirectory(dir=cache) as scratch:
                    cls._convert(checkpoint).save(Path(scratch))
                    shutil.move(Path(scratch) / _FOLDER, cache)
            return cls.load(cache)
        except (OSError, OpenSlotError):  # The cache is read-only, damaged, or being filled.
            return cls._convert(checkpoint)

    @classmethod
    def _convert(cls, checkpoint: Checkpoint) -> "FrozenEncoder":
        from rasa_openslot.text.transformer import load_transformer

        return cls.of(load_transformer(checkpoint), checkpoint)

    @classmethod
    def of(cls, transformer: "Transformer", checkpoint: Checkpoint) -> "FrozenEncoder":
        """Freeze `transformer`, which reads the checkpoint's pieces. This changes it."""
        import torch

        from rasa_openslot.runtime.export import export_graph
        from rasa_openslot.runtime.int8 import quantise

        quantise(transformer)
        graph = export_graph(transformer, {"ids": torch.arange(3)}, ["vectors"], {"ids": [0]})
        digest = hashlib.sha256(checkpoint.tokenizer_file.read_bytes())
        for name in sorted(graph.weights):
            digest.update(graph.weights[name].tobytes())
        return cls(checkpoint.tokenizer(), graph, digest.hexdigest())
