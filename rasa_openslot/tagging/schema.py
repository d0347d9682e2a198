"""Everything about a trained model except its network."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rasa_openslot.storage import read_json, write_json
from rasa_openslot.tagging.features import SHAPE_WIDTH, Reader
from rasa_openslot.tagging.hints import Hints
from rasa_openslot.tagging.labels import Kind, TagSet
from rasa_openslot.text.pieces import PieceTokenizer

_FILE = "schema.json"


@dataclass
class Schema:
    """A model's inputs and labels."""

    intents: list[str]
    tags: TagSet
    reader: Reader
    upstream: bool  # whether the network reads earlier featurizers' features
    split_by_comma: dict[str, bool]  # for the entities whose examples settle the question
    answer_intents: dict[str, list[str]]
    prose: list[str]  # the entities that are free text, such as a message
    whole_numbers: bool  # whether no example cuts a number such as `2.5`
    encoder_shape: dict[str, Any] | None = None  # to rebuild the encoder for fine-tuning

    @property
    def class_count(self) -> int:
        """The intents, "out of scope" and "a bare answer to a form"."""
        return len(self.intents) + 2

    @property
    def flag_count(self) -> int:
        """The number of yes-or-no features of a word."""
        return SHAPE_WIDTH + self.reader.hints.width

    def save(self, folder: Path) -> None:
        """Write the schema into a model's folder."""
        if self.reader.tokenizer:
            self.reader.tokenizer.save(folder)
        content = {
            "intents": self.intents,
            "kinds": self.tags.kinds,
            "alphabet": self.reader.alphabet,
            "hints": self.reader.hints.to_json(),
            "encoder_shape": self.encoder_shape,
            "upstream": self.upstream,
            "split_by_comma": self.split_by_comma,
            "answer_intents": self.answer_intents,
            "prose": self.prose,
            "whole_numbers": self.whole_numbers,
        }
        write_json(folder / _FILE, content)

    @classmethod
    def load(cls, folder: Path) -> "Schema":
        """Read what `save` wrote."""
        stored = read_json(folder / _FILE)
        tokenizer = PieceTokenizer.load(folder) if stored["encoder_shape"] else None
        return cls(
            stored["intents"],
            TagSet(Kind(*kind) for kind in stored["kinds"]),
            Reader(stored["alphabet"], Hints(**stored["hints"]), tokenizer),
            stored["upstream"],
            stored["split_by_comma"],
            stored["answer_intents"],
            stored.get("prose", []),
            stored.get("whole_numbers", False),
            stored["encoder_shape"],
        )
