"""The dialogue encoder that the package ships. `pretraining/encoder` trains it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from rasa_openslot.storage import read_arrays, read_json
from rasa_openslot.text.pieces import PieceTokenizer

SHIPPED = Path(__file__).parent / "data" / "encoder"
LICENCE = "encoder.LICENSE"


@dataclass(frozen=True)
class DialogueEncoder:
    """Its folder is that of a `FrozenEncoder`, with the heads that give its cues beside it."""

    folder: Path = SHIPPED

    def tokenizer(self) -> PieceTokenizer:
        return PieceTokenizer.load(self.folder)

    def shape(self) -> dict[str, Any]:
        """The fields of its `TransformerShape`."""
        return read_json(self.folder / "encoder.json")["shape"]

    def weights(self) -> dict[str, np.ndarray]:
        """Those of the `Transformer`, in eight bits."""
        return read_arrays(self.folder / "transformer.safetensors")

    def cue_weights(self) -> dict[str, np.ndarray]:
        """Those of the `CueHeads`."""
        return read_arrays(self.folder / "cues.safetensors")
