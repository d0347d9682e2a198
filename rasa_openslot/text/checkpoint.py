"""Finding a pretrained encoder's files, in a folder or on the model hub."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rasa_openslot.errors import OpenSlotError
from rasa_openslot.text.pieces import PieceTokenizer

ORIGINAL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"  # The dialogue encoder began as this.
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_REVISIONS = {
    ORIGINAL_ENCODER: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    MULTILINGUAL_ENCODER: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}
_ORIGINAL_WEIGHTS = "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"
_FILES = ("config.json", "tokenizer.json", "model.safetensors")


def is_english(language: str | None) -> bool:
    """Whether a bot's `language` is English, which is also Rasa's default."""
    return (language or "en").lower().replace("_", "-").split("-")[0] in ("en", "eng", "english")


def extractor_encoder(pretrained: str | None, language: str | None) -> str | None:
    """What the extractor's `pretrained` means for a bot. `auto` stays for the dialogue encoder."""
    return MULTILINGUAL_ENCODER if pretrained == "auto" and not is_english(language) else pretrained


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
            return PieceTokenizer(json.loads(self.tokenizer_file.read_bytes()))
        except Exception as error:  # The tokenizers library raises plain Exception.
            raise OpenSlotError(
                f"'{self.tokenizer_file}' cannot be read ({error}). Download it again."
            ) from error

    def is_original(self) -> bool:
        """Whether this is a copy of the encoder that the dialogue encoder began as."""
        return hashlib.sha256(self.weights_file.read_bytes()).hexdigest() == _ORIGINAL_WEIGHTS

    def fingerprint(self) -> str:
        """A hash that changes when one of the files does."""
        files = [self.config_file, self.tokenizer_file, self.weights_file]
        facts = [(str(f.resolve()), f.stat().st_size, f.stat().st_mtime_ns) for f in files]
        return hashlib.sha256(repr(facts).encode()).hexdigest()


def _hub_file(name: str, file: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    revision = _REVISIONS.get(name)
    try:
        if isinstance(cached := try_to_load_from_cache(name, file, revision=revision), str):
            return Path(cached)
        return Path(hf_hub_download(name, file, revision=revision))
    except Exception as error:  # The hub's client raises many kinds, which vary by version.
        raise OpenSlotError(
            f"The pretrained encoder '{name}' is not a folder, and its {file} could not be "
            f"downloaded ({type(error).__name__}). Check the name and train once with network "
            f"access; or copy {', '.join(_FILES)} from the model's page into a folder and set "
            "`pretrained` to that folder. In English, `pretrained: auto` needs no download. For "
            "OpenSlotExtractor alone, `pretrained: null` trains a less accurate model from scratch."
        ) from error
