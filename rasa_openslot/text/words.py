"""Splitting raw text into words that keep their exact offsets."""

from typing import NamedTuple

import regex

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_LETTER = rf"[\p{{L}}--{_UNSPACED}]"
_ADDRESS = (
    r"[A-Za-z0-9][A-Za-z0-9._%+\-]{0,63}+@[A-Za-z0-9\-]{1,63}+(?:\.[A-Za-z0-9\-]{1,63}+){1,8}"
    r"|(?i:https?://|www\.)[!-~]{0,2000}[A-Za-z0-9/=]"
)
_WORD = regex.compile(
    rf"{_ADDRESS}|"
    rf"{_LETTER}[{_LETTER}\p{{M}}\u200c\u200d]*|\p{{Nd}}+(?!\p{{M}})|(?=[^\s\p{{Cc}}\p{{Cf}}])\X",
    regex.VERSION1,
)
# A number with a point, a colon or thousands, an area code, or a name that starts with a dot.
_NUMBER = regex.compile(
    r"(?<![\d,])\d{1,3}(?:,\d{3})++(?:\.\d+)?(?!,?\d)|(?<!\d)\d++(?:[.:]\d+)+"
    r"|\(\d++\)(?=[ -]?\d)|(?<!\S)\.\w"
)


class Word(NamedTuple):
    """A run of letters, a run of digits, or one other character; `text == raw[start:end]`."""

    text: str
    start: int
    end: int


def split_words(text: str) -> list[Word]:
    """Split `text` finely enough that any value is a run of whole words.

    `500mg` is two words and `C++` three. In scripts that join words or particles without
    spaces, each character is a word. An e-mail or web address is one word. Only white space and
    control characters are left out.
    """
    return [Word(match[0], *match.span()) for match in _WORD.finditer(text)]


def inside_numbers(text: str) -> set[int]:
    """The offsets that lie within the likes of `2.5`, `10:30`, `1,200`, `(020)` and `.NET`."""
    return {at for found in _NUMBER.finditer(text) for at in range(found.start() + 1, found.end())}


def lower_in_place(text: str) -> str:
    """`text` in lower case, with every character at its old offset."""
    lowered = text.lower()
    return lowered if len(lowered) == len(text) else "".join(char.lower()[0] for char in text)
