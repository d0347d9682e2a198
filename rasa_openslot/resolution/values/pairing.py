"""Which dates and times are the two ends of one range."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date
from itertools import pairwise
from typing import Any

from rasa_openslot.resolution.values.language import Language
from rasa_openslot.resolution.values.mentions import Mention
from rasa_openslot.text.names import spell_out

# The words by which the names of a start and of its end differ. A guest arrives first and a train
# departs first, so of those two the start is the one that was given first.
_ENDS = [
    *(("from", end) for end in ("to", "until", "till")),
    *((start, "end") for start in ("start", "begin")),
    *((start, "return") for start in ("departure", "depart", "outbound", "pickup")),
    *(("in", "out"), ("checkin", "checkout"), ("pickup", "dropoff"), ("first", "last")),
    *(("arrival", "departure"), ("departure", "arrival")),
]
_LONGEST_LINK = 20
_LINK = re.compile(r",? ?(?:-|to|until|till|til|through|thru|through to|up to|at)(?: the)?")
_AND = re.compile(r"(?:and|et|y)(?: the)?")
_BETWEEN = re.compile(r"\bbetween(?: the)?$")
# `Move it from Friday to Wednesday` is no range.
_CHANGE = re.compile(
    r"\b(?:(?:chang|mov|reschedul|postpon)(?:e|ed|ing)|(?:switch|shift|push|rebook)(?:ed|ing)?"
    r"|bring)\b.*\b(?:from|of)(?: the)?$"
)


def ranges(
    text: str, mentions: Sequence[Mention], language: Language
) -> Iterator[tuple[Mention, Mention]]:
    """Each start with its end. A mention is in one range at most."""
    for kind in ("date", "time"):
        alike = sorted((m for m in mentions if m.kind == kind), key=lambda m: m.start)
        taken = None
        for first, second in pairwise(alike):
            if first is not taken and (pair := _as_range(text, first, second, language)):
                taken = second
                yield pair


def start_in_slots(asked: str, slots: Mapping[str, Any]) -> date | None:
    """The date in the slot that starts what the slot `asked` ends: `check_in` for `check_out`."""
    for name, value in slots.items():
        if isinstance(value, str) and _are_ends(name, asked):
            with suppress(ValueError):
                return date.fromisoformat(value)
    return None


def _as_range(
    text: str, first: Mention, second: Mention, language: Language
) -> tuple[Mention, Mention] | None:
    if first.entity.get("group") != second.entity.get("group"):
        return None
    if first.kind == "date":
        for start, end in ((first, second), (second, first)):
            if _are_ends(_label(start), _label(end)):
                return start, end
    if not 0 <= second.start - first.end <= _LONGEST_LINK or _CHANGE.search(first.before):
        return None
    link = language.gloss(text[first.end : second.start])
    # `à` and `a` are glossed `at`, which in English links nothing.
    is_linked = _LINK.fullmatch(link) and not (language.code == "en" and "at" in link.split())
    is_between = _AND.fullmatch(link) and _BETWEEN.search(first.before)
    return (first, second) if is_linked or is_between else None


def _label(mention: Mention) -> str:
    return f"{mention.entity['entity']} {mention.entity.get('role') or ''}"


def _are_ends(start: str, end: str) -> bool:
    one, other = set(spell_out(start).split()), set(spell_out(end).split())
    return any((one - other, other - one) == ({first}, {last}) for first, last in _ENDS)
