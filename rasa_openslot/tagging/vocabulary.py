"""Words of the bot's language, taken from the encoder's vocabulary."""

import math
import unicodedata
from collections import Counter
from collections.abc import Iterable

from rasa_openslot.text.pieces import PieceTokenizer
from rasa_openslot.text.words import split_words

_WORDS = 20_000
_MULTILINGUAL_PIECES = 100_000
_WORDS_OF_ONE_LANGUAGE = 3_000


def is_multilingual(tokenizer: PieceTokenizer) -> bool:
    return tokenizer.size >= _MULTILINGUAL_PIECES


def bot_vocabulary(tokenizer: PieceTokenizer, texts: Iterable[str]) -> list[str]:
    """Words, most frequent first. Of many languages' words, those spelled most like `texts`."""
    if not is_multilingual(tokenizer):
        return tokenizer.common_words(_WORDS)
    known = {word.text.lower() for text in texts for word in split_words(text)}
    scripts = {_script(word) for word in known}
    counts = Counter(gram for word in known for gram in _trigrams(word))

    def likeness(word: str) -> float:
        grams = _trigrams(word)
        return sum(math.log(counts[gram] + 0.2) for gram in grams) / len(grams)

    words = dict.fromkeys(word.lower() for word in tokenizer.common_words(tokenizer.size))
    candidates = [word for word in words if _script(word) in scripts]
    best = set(sorted(candidates, key=likeness, reverse=True)[:_WORDS_OF_ONE_LANGUAGE])
    return [word for word in candidates if word in best]


def _script(word: str) -> str:
    return unicodedata.name(word[0], "").partition(" ")[0]


def _trigrams(word: str) -> list[str]:
    padded = f" {word} "
    return [padded[start : start + 3] for start in range(len(word))]
