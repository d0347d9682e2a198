"""Lengths of time, `an hour and a half`, and the moments that they lead to, `3 days ago`."""

import re
from datetime import datetime, timedelta, timezone
from decimal import Decimal

from dateutil.relativedelta import relativedelta

from rasa_openslot.resolution.values.language import any_of
from rasa_openslot.resolution.values.numbers import read_number
from rasa_openslot.resolution.values.setting import Setting

_MINUTE, _HOUR, _DAY = 60, 3600, 86400
_MONTH, _YEAR = 30 * _DAY, 365 * _DAY
_NAMES = {
    1: "second seconds sec secs s",
    _MINUTE: "minute minutes min mins m",
    _HOUR: "hour hours hr hrs h",
    _DAY: "day days d night nights",
    7 * _DAY: "week weeks wk wks w",
    14 * _DAY: "fortnight fortnights",
    _MONTH: "month months",
    _YEAR: "year years yr yrs",
}
_SECONDS = {name: seconds for seconds, names in _NAMES.items() for name in names.split()}
UNIT = any_of(_SECONDS)
_FARTHEST = 200 * _YEAR

_SPLIT = re.compile(f"({UNIT})")
_AROUND_COUNT = re.compile(r"^[, ]*(?:(?:and|et|y) )?|(?: of)?(?: an?)?[ -]*$")
_STOPWATCH = re.compile(r"(\d+):([0-5]\d):([0-5]\d)")
_TAILS = {"and a half": Decimal("0.5"), "and a quarter": Decimal("0.25")}
_AHEAD = re.compile(r"in (.+?)(?:'? time| from now)?|(.+) from now")
_BACK = re.compile(r"(.+) (?:ago|back)|ago (.+)")

# How many of each unit, by the unit's seconds.
Length = dict[int, Decimal]


def read_seconds(text: str, setting: Setting) -> Decimal | None:
    length = read_length(text.removeprefix("in "), setting)
    return _total(length) if length else None


def read_length(text: str, setting: Setting) -> Length | None:
    if found := _STOPWATCH.fullmatch(text):
        return dict(zip((_HOUR, _MINUTE, 1), map(Decimal, found.groups()), strict=True))
    *pieces, tail = _SPLIT.split(text)
    tail = tail.strip()
    length: Length = {}
    for words, name in zip(pieces[::2], pieces[1::2], strict=True):
        unit, count_words = _SECONDS[name], _AROUND_COUNT.sub("", words)
        count = read_number(count_words or ("1" if tail in _TAILS else ""), setting)
        # Units go from large to small, so `2 days, 3 nights` is no sum.
        if count is None or count < 0 or any(unit >= earlier for earlier in length):
            return None
        length[unit] = count
    if not length or not tail:
        return length or None
    last = min(length)
    if tail in _TAILS:
        return length | {last: length[last] + _TAILS[tail]}
    minutes = read_number(tail, setting) if last == _HOUR else None  # 1h30
    return length | {_MINUTE: minutes} if minutes is not None and 0 <= minutes < 60 else None


def read_offset(text: str, setting: Setting) -> datetime | None:
    """The moment that `now`, `in 3 days` or `an hour ago` means."""
    if text in ("now", "right now"):
        return setting.now
    for sign, pattern in ((1, _AHEAD), (-1, _BACK)):
        found = pattern.fullmatch(text)
        if found and (length := read_length(found[1] or found[2], setting)):
            return shifted(setting.now, length, sign)
    return None


def shifted(moment: datetime, length: Length, sign: int) -> datetime | None:
    """Days and months follow the calendar, and hours run through a change of the clocks."""
    months = 12 * length.get(_YEAR, 0) + length.get(_MONTH, 0)
    days = _total({unit: n for unit, n in length.items() if _DAY <= unit < _MONTH}) / _DAY
    seconds = _total({unit: n for unit, n in length.items() if unit < _DAY})
    if _total(length) > _FARTHEST or months % 1 or days % 1:  # `in half a week` names no day
        return None
    moment += relativedelta(months=sign * int(months), days=sign * int(days))
    if not seconds:
        return moment
    later = moment.astimezone(timezone.utc) + timedelta(seconds=sign * float(seconds))
    return later.astimezone(moment.tzinfo)


def _total(length: Length) -> Decimal:
    return sum((unit * count for unit, count in length.items()), Decimal(0))
