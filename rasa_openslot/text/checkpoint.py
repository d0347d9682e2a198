"""Finding a pretrained encoder's files, in a folder or on the model hub."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rasa_openslot.errors import OpenSlotError
from rasa_openslot.text.pieces import PieceTokenizer

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
ENGLISH_EXTRACTOR_ENCODER = "intfloat/e5-small-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_FILES = ("config.json", "tokenizer.json", "model.safetensors")


def is_english(language: str | None) -> bool:
    """Whether a bot's `language` is English, which is also Rasa's default."""
    return (language or "en").lower().replace("_", "-").split("-")[0] in ("en", "eng", "english")


def extractor_encoder(language: str | None) -> str:
    """The encoder that the extractor's `pretrained: auto` means for a bot's language."""
    return ENGLISH_EXTRACTOR_ENCODER if is_english(language) else MULTILINGUAL_ENCODER


@dataclass(frozen=True)
class Checkpoint:
    """The three files of a BERT-like model in the hub's format."""

    config_file: Path
    tokenizer_file: Path
    weights_file: Path

    @classmethod
    def find(cls, name: str) -> "Checkpoint":
        """Use the folder `name` if there is one, or else the hub's model, downloading it once."""
        folder = Path(name).expanduser()
        if not folder.is_dir():
            return cls(*(_hub_file(name, file) for file in _FILES))
        if missing := [file for file in _FILES if not (folder / file).is_file()]:
            raise OpenSlotError(
                f"The encoder folder '{name}' lacks {', '.join(missing)}. "
                f"It needs {', '.join(_FILES)}."
            )
        return cls(*(folder / file for file in _FILES))

    def config(self) -> dict[str, Any]:
        """The model's `config.json`."""
        return json.loads(self.config_file.read_bytes())

    def tokenizer(self) -> PieceTokenizer:
        """The model's tokenizer."""
        try:
            return PieceTokenizer(self.tokenizer_file.read_text(encoding="utf-8"))
        except Exception as error:  # The tokenizers library raises plain Exception.
            raise OpenSlotError(
                f"'{self.tokenizer_file}' cannot be read ({error}). Download it again."
            ) from error

    def fingerprint(self) -> str:
        """A hash that changes when one of the files does."""
        files = [self.config_file, self.tokenizer_file, self.weights_file]
        facts = [(str(f.resolve()), f.stat().st_size, f.stat().st_mtime_ns) for f in files]
        return hashlib.sha256(repr(facts).encode()).hexdigest()


def _hub_file(name: str, file: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(name, file)
        return Path(cached if isinstance(cached, str) else hf_hub_download(name, file))
    except Exception as error:  # The hub's client raises many kinds, which vary by version.
        raise OpenSlotError(
            f"The pretrained encoder '{name}' is not a folder, and its {file} could not be "
            f"downloaded ({type(error).__name__}). Check the name and train once with network "
            f"access; or copy {', '.join(_FILES)} from the model's page into a folder and set "
            "`pretrained` to that folder; or, for OpenSlotExtractor alone, set "
            "`pretrained: null` to train a less accurate model from scratch."
        ) from error
