"""Bringing a value's words into the plain English that the grammars read."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from text_to_num import alpha2digit

from rasa_openslot.resolution.values.glossaries import CLOCK_IDIOMS, PHRASES

MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
ORDINAL_ENDING = r"(?:st|nd|rd|th|\.|er|ème|e|º|°)"

_PLAIN = str.maketrans(
    {"’": "'", "–": "-", "—": "-", "−": "-", "½": " 1/2", "¼": " 1/4", "¾": " 3/4"}
)
_FOREIGN_DIGIT = re.compile(r"(?![0-9])\d")
_UNITS = ("year", "month", "week", "day", "hour", "minute", "second")
# dateparser's meanings, and ours. `Next week` is a whole week, not the day in seven days.
_MEANINGS = {
    **{word: word for word in (*MONTHS, *WEEKDAYS, *_UNITS, "ago", "in", "am", "pm")},
    **{f"0 {unit} ago": f"this {unit}" for unit in _UNITS[:3]},
    **{f"1 {unit} ago": f"last {unit}" for unit in _UNITS[:3]},
    **{f"in 1 {unit}": f"next {unit}" for unit in _UNITS[:3]},
    **{"0 day ago": "today", "1 day ago": "yesterday", "in 1 day": "tomorrow"},
    **{"2 day ago": "2 day ago", "in 2 day": "in 2 day", "0 second ago": "now"},
}


def any_of(phrases: Iterable[str]) -> str:
    """A pattern for the longest of `phrases`, not inside a word. It may touch a digit."""
    options = "|".join(map(re.escape, sorted(phrases, key=len, reverse=True)))
    return rf"(?<![^\W\d])(?:{options})(?![^\W\d])"


def plain(text: str) -> str:
    """`text` in lower case, with single spaces, and ASCII digits and dashes."""
    text = unicodedata.normalize("NFC", text).lower().translate(_PLAIN)
    return " ".join(_FOREIGN_DIGIT.sub(lambda digit: str(int(digit[0])), text).split())


class Language:
    def __init__(self, code: str) -> None:
        self.code = code
        self.has_number_words = False
        with suppress(ValueError):  # text2num lacks the language
            self.has_number_words = bool(alpha2digit("1", code))
        self._glossary = {} if code == "en" else self._read_glossary()
        self._phrase = re.compile(any_of(self._glossary))

    def gloss(self, text: str) -> str:
        """`text`, plain and in English word for word. Number words stay as they are."""
        text = plain(text)
        if not self._glossary:
            return text
        return " ".join(self._phrase.sub(lambda found: self._glossary[found[0]], text).split())

    def with_digits(self, text: str) -> str:
        """`twenty-first of may` is `21st of may`."""
        return alpha2digit(text, self.code, threshold=0) if self.has_number_words else text

    def with_english_clock(self, text: str) -> str:
        """`halb 7` is `30 to 7`."""
        for idiom, english in CLOCK_IDIOMS.get(self.code, ()):
            text = re.sub(idiom, english, text)
        return text

    def _read_glossary(self) -> dict[str, str]:
        meanings = defaultdict(set)
        for english, phrases in _dictionary(self.code).items():
            for phrase in map(plain, phrases):
                # `m` may be minutes, and the French `sept` is a number before it is a month.
                is_letter = len(phrase) == 1 and phrase.isascii()
                if not is_letter and not self.with_digits(phrase).isdigit():
                    meanings[phrase].add(english)
        glossary = {phrase: found.pop() for phrase, found in meanings.items() if len(found) == 1}
        for english, joined in PHRASES.get(self.code, {}).items():
            glossary |= dict.fromkeys(joined.split("|"), english)
        return {_unaccented(phrase): english for phrase, english in glossary.items()} | glossary


def _unaccented(text: str) -> str:
    return re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))


def _dictionary(code: str) -> dict[str, list[str]]:
    """dateparser's words. Its parser is not used, since it guesses: `18 Uhr` is the 18th."""
    from dateparser.languages.loader import default_loader

    try:
        info = default_loader.get_locale(code).info
    except ValueError:
        return {}
    words = {**info, **info.get("relative-type", {})}
    return {ours: words.get(theirs, []) for theirs, ours in _MEANINGS.items()}
