"""The pretrained encoder's word pieces, aligned with our words."""

import json
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import regex
from tokenizers import Tokenizer

from rasa_openslot.storage import read_json, write_json
from rasa_openslot.text.words import Word, lower_in_place

MAX_PIECES = 512
_FILE = "pieces.json"
_SURROGATE = regex.compile(r"\p{Cs}")
# Pieces keep no spaces, so to an encoder `learn .NET` would be one name like `asp.net`.
_LEADING_DOT = regex.compile(r"(?<!\S)\.(?=\p{L})")
_EMOJI = regex.compile(r"(?=\p{Extended_Pictographic})\X")


class Pieces(NamedTuple):
    """A text's piece ids, and for each word the positions of its first and last piece."""

    ids: list[int]
    first: list[int]
    last: list[int]


class PieceTokenizer:
    """An encoder's tokenizer. It reads lower case, so that letter case changes no vector."""

    def __init__(self, definition: dict[str, Any]) -> None:
        self._tokenizer = Tokenizer.from_str(json.dumps(_portable(definition)))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_PIECES)
        self.mask_id = self._tokenizer.token_to_id("[MASK]") or self._tokenizer.token_to_id(
            "<mask>"
        )

    @property
    def size(self) -> int:
        """The number of pieces in the vocabulary."""
        return self._tokenizer.get_vocab_size()

    def encode(self, text: str, words: Sequence[Word] = ()) -> Pieces:
        """The pieces of `text`. A word that has none of its own gets a neighbour's."""
        text, words = _with_emoji_named(_SURROGATE.sub("?", text), words)
        encoding = self._tokenizer.encode(_LEADING_DOT.sub(" ", lower_in_place(text)))
        ids = encoding.ids
        # The first and last pieces are the encoder's markers, which cover no text.
        offsets = encoding.offsets[1:-1]
        starts, ends = [start for start, _ in offsets], [end for _, end in offsets]
        first = [bisect_right(ends, word.start) + 1 for word in words]
        last = [bisect_left(starts, word.end) for word in words]
        return Pieces(ids, first, last)

    def common_words(self, limit: int) -> list[str]:
        """Whole words of the vocabulary, roughly from the most frequent down."""
        ids = range(min(self.size, 2 * limit))
        tokens = [self._tokenizer.id_to_token(index) or "" for index in ids]
        marked = [token[1:] for token in tokens if token.startswith(("▁", "Ġ"))]
        words = marked if len(marked) > len(tokens) // 10 else tokens
        return [word for word in words if len(word) > 1 and word.isalpha()][:limit]

    def save(self, folder: Path) -> None:
        """Write the tokenizer into a model's folder."""
        write_json(folder / _FILE, {"tokenizer": json.loads(self._tokenizer.to_str())})

    @classmethod
    def load(cls, folder: Path) -> "PieceTokenizer":
        """Read what `save` wrote."""
        return cls(read_json(folder / _FILE)["tokenizer"])


def _portable(definition: dict[str, Any]) -> dict[str, Any]:
    """A `tokenizer.json` in the spelling that every release of `tokenizers` since 0.15 reads."""

    def portable_step(step: Any) -> Any:
        if step and step["type"] == "Sequence":
            return {**step, "pretokenizers": list(map(portable_step, step["pretokenizers"]))}
        if step and step["type"] == "Metaspace":
            return {"add_prefix_space": step.get("prepend_scheme") != "never", **step}
        return step

    model = dict(definition["model"])
    if "merges" in model:
        model["merges"] = [m if isinstance(m, str) else " ".join(m) for m in model["merges"]]
    splitter = portable_step(definition.get("pre_tokenizer"))
    return {**definition, "model": model, "pre_tokenizer": splitter, "decoder": None}


def _with_emoji_named(text: str, words: Sequence[Word]) -> tuple[str, Sequence[Word]]:
    """Encoders know no emoji, but they know "thumbs up sign". The words move with the text."""
    if text.isascii():
        return text, words
    ends, shifts = [0], [0]

    def name(match: "regex.Match[str]") -> str:
        named = f" {unicodedata.name(match[0][0], 'emoji')} "
        ends.append(match.end())
        shifts.append(shifts[-1] + len(named) - len(match[0]))
        return named

    def moved(offset: int) -> int:
        return offset + shifts[bisect_right(ends, offset) - 1]

    text = _EMOJI.sub(name, text)
    return text, [Word(word.text, moved(word.start), moved(word.end)) for word in words]
