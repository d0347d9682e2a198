"""An entity's words, with those beside its span that belong to its value: `last [Friday]`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from rasa_openslot.resolution.values.currencies import Currencies
from rasa_openslot.resolution.values.durations import UNIT
from rasa_openslot.resolution.values.language import MONTHS, WEEKDAYS, Language, any_of
from rasa_openslot.resolution.values.money import CENTS
from rasa_openslot.resolution.values.numbers import SCALES
from rasa_openslot.resolution.values.times import MERIDIEM, PART_OF_DAY

MAX_CHARACTERS = 100
# How far to look on each side of a span.
_NEARBY = 60

_HEDGE = re.compile(
    r"^(?:(?:about|around|approximately|approx\.?|roughly|exactly|just|only|for|maybe) |~ ?)+"
    r"|(?:,? please| or so)?[!?,;]*(?:\.|(?<!\.))$"
)
_NOTHING = "(?!)"
_SCALE = any_of(SCALES)
_MONTH = any_of(MONTHS)
_PAUSE = r"(?=[.,!?]?$|[.,!?] | (?:to|until|at|please)\b)"
_BEFORE_DATE = (
    r"\b(?:(?:since|starting|until|till|through)(?: the)?(?: last| next| this)?"
    rf"|(?:last|next|this)(?: week)?|this past|day after|day before|in|{_MONTH}(?: the)?)$"
)
# `May` may be a verb, and four digits an amount.
_AFTER_DATE = (
    r"(?:of )?(?:last|next|this) (?:week|month|year)\b|(?:of the month|after next|ago|from now)\b"
    rf"|(?:of {_MONTH}|may{_PAUSE}|(?!may){_MONTH})(?: \d{{4}}{_PAUSE})?|\d{{4}}{_PAUSE}"
)
_BEFORE_TIME = (
    rf"(?<!good )\b{PART_OF_DAY}(?=(?: (?:at|around|about|by|from))*$)"
    r"|(?:\b[\w-]+ past|\bquarter to|\bin)$"
)
_DAY = rf"(?:(?:on )?{any_of(WEEKDAYS)}|tomorrow|yesterday|today|this|last|in the|at)"
_AFTER_TIME = rf"(?:o'clock )?(?:{MERIDIEM}|(?:{_DAY} )?{PART_OF_DAY}\b)|(?:ago|from now)\b"


@dataclass(frozen=True)
class Mention:
    """All of its words are glossed."""

    entity: Mapping[str, Any]
    kind: str
    # The wordings to try: with the neighbours that qualify it, then without. Empty if too long.
    wordings: tuple[str, ...]
    before: str
    start: int
    end: int


class MentionFinder:
    def __init__(self, language: Language, currencies: Currencies | None) -> None:
        self._language = language
        qualifiers = {
            "number": (r"\bminus$", _SCALE),
            "money": _money_qualifiers(currencies.unmistakable if currencies else _NOTHING),
            # `vendredi dernier`. In English the word belongs to what follows.
            "date": (_BEFORE_DATE, _AFTER_DATE + ("" if language.code == "en" else r"|last\b")),
            "time": (_BEFORE_TIME, _AFTER_TIME),
            "duration": (_NOTHING, rf"{UNIT}(?: and a half)?"),
        }
        self._qualifiers = {
            kind: (re.compile(before), re.compile(after))
            for kind, (before, after) in qualifiers.items()
        }

    def mention(self, text: str, entity: Mapping[str, Any], kind: str) -> Mention:
        start, end = entity.get("start") or 0, entity.get("end") or 0
        value = entity.get("value")
        # A synonym's value is read in place of the user's words.
        words = value if isinstance(value, str) else text[start:end]
        if len(words) > MAX_CHARACTERS:
            return Mention(entity, kind, (), "", start, end)
        gloss = self._language.gloss
        words = _HEDGE.sub("", gloss(words))
        before = gloss(text[max(0, start - _NEARBY) : start])
        after = gloss(text[end : end + _NEARBY]) if end else ""
        leading, trailing = self._qualifiers[kind]
        left = found[0] if (found := leading.search(before)) else ""
        right = found[0] if (found := trailing.match(after)) else ""
        wider = [f"{left} {words} {right}", f"{words} {right}", f"{left} {words}", words]
        if kind == "money":  # Without its unreadable currency, an amount would pass for any.
            wider = wider[:1]
        wordings = tuple(dict.fromkeys(each.strip() for each in wider)) if words else ()
        return Mention(entity, kind, wordings, before, start, end)


def _money_qualifiers(currency: str) -> tuple[str, str]:
    """A currency that touches another number is that number's."""
    cents = rf"{CENTS}(?![./'-]?\w)"
    and_cents = rf" (?:and )?\d\d?(?: ?{cents}|{_PAUSE})"
    after = rf"{_SCALE}(?: {currency})?|{currency}(?!\d)(?:{and_cents})?|{cents}"
    return rf"(?<!\d)(?<!\d ){currency}$", after
