"""Dates: `tomorrow`, `last Friday`, `the 3rd of May`, `9/2`, `in two weeks`, `end of June`."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import date, datetime, time, timedelta

from dateutil.relativedelta import relativedelta

from rasa_openslot.resolution.values.days import LAST, Day, OpenDay, settled
from rasa_openslot.resolution.values.durations import read_length, read_offset, shifted
from rasa_openslot.resolution.values.language import MONTHS, ORDINAL_ENDING, WEEKDAYS
from rasa_openslot.resolution.values.setting import Setting

FIRST = 1

_MONTHS = {name[:cut]: n for n, name in enumerate(MONTHS, 1) for cut in (3, None)} | {"sept": 9}
_WEEKDAYS = {name[:cut]: n for n, name in enumerate(WEEKDAYS) for cut in (3, None)}
_WEEKDAYS |= {"tues": 1, "weds": 2, "thur": 3, "thurs": 3}
_FROM_TODAY = {"yesterday": -1, "today": 0, "tomorrow": 1, "tmrw": 1, "tmr": 1, "tomorow": 1}
_FROM_TODAY |= {"tommorow": 1, "tommorrow": 1}
_HOLIDAYS = {
    **dict.fromkeys(("christmas", "christmas day", "xmas"), OpenDay(25, 12)),
    **dict.fromkeys(("valentines", "valentines day"), OpenDay(14, 2)),
    "christmas eve": OpenDay(24, 12),
    "boxing day": OpenDay(26, 12),
    "new years eve": OpenDay(31, 12),
    "new years day": OpenDay(1, 1),
    "halloween": OpenDay(31, 10),
}
_STEPS = {"last": -1, "previous": -1, "this": 0, "current": 0, "next": 1, "coming": 1}
# A year of two digits is in the past if it would be further ahead than this.
_YEARS_AHEAD = 20

_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})\.?"
_WEEKDAY = rf"(?P<weekday>{'|'.join(_WEEKDAYS)})\.?"
_DAY = rf"(?P<day>\d\d?){ORDINAL_ENDING}?"
_YEAR = r"(?P<year>(?:19|2[01]) ?\d\d)"
_STEP = rf"(?P<step>{'|'.join(_STEPS)})"
_WHICH = "(?P<which>this coming|this past|this|coming|upcoming|next|last|past|previous)"

_FILLER = re.compile(r"\b(?:the|on|of|for)\b|[,']")
_PART_OF_DAY = re.compile(r"\b(?:in |at )?(?:morning|afternoon|evening|night)\b")
_TODAY = re.compile(r"\b(?:tonight|this (?:morning|afternoon|evening|night)|later today)\b")
_MONTH_OR_YEAR = re.compile(
    rf"(?:(?P<which>this|next|last) (?=[a-z]+$))?(?:{_MONTH}[ /-]?)?"
    rf"(?:{_YEAR}|{_STEP} (?P<unit>month|year))?"
)


def read_day(text: str, setting: Setting, edge: int | None = None) -> Day | None:
    """`edge` is the day, FIRST or LAST, that a whole month or year stands for. Else it is none."""
    text = _TODAY.sub("today", text).replace("last night", "yesterday")
    text = re.sub(r"\b(week|fortnight) on ", r"\1 from ", text)
    text = " ".join(_PART_OF_DAY.sub("", _FILLER.sub(_blank, text)).split())
    return _Grammar(setting).day(setting.language.with_digits(text), edge)


def _blank(filler: re.Match[str]) -> str:
    return "" if filler[0] == "'" else " "


class _Grammar:
    """One method for each form in `_FORMS`. Those that hold another date call `day` for it."""

    def __init__(self, setting: Setting) -> None:
        self.setting, self.today = setting, setting.today
        self._days: dict[tuple[str, int | None], Day | None] = {}

    def day(self, text: str, edge: int | None = None) -> Day | None:
        """Remembered, or forms within forms would take exponential time on `mon mon mon …`."""
        if (text, edge) not in self._days:
            self._days[text, edge] = self._read(text, edge)
        return self._days[text, edge]

    def _read(self, text: str, edge: int | None) -> Day | None:
        if text in _FROM_TODAY:
            return self.today + timedelta(_FROM_TODAY[text])
        if text in _HOLIDAYS:
            return _HOLIDAYS[text]
        if moment := read_offset(text, self.setting):
            return moment.date()
        if edge and (day := self._edge_of(text, edge)):
            return day
        for pattern, form in _FORMS:
            if (found := pattern.fullmatch(text)) and (day := form(self, found)):
                return day
        return None

    def since(self, found: re.Match[str]) -> Day | None:
        day = self.day(found["rest"], FIRST)
        if not isinstance(day, OpenDay):
            return day
        return day.nearest(self.today - timedelta(day.is_weekday), step=-1)

    def bound(self, found: re.Match[str]) -> Day | None:
        edge = FIRST if found["first"] else LAST if found["last"] else None
        return self.day(found["rest"], edge)

    def end_of_period(self, found: re.Match[str]) -> Day | None:
        return self._edge_of(found["rest"], FIRST if found["first"] else LAST)

    def year_first(self, found: re.Match[str]) -> Day | None:
        return OpenDay(int(found["day"]), int(found["month"]), int(found["year"]))

    def in_digits(self, found: re.Match[str]) -> Day | None:
        one, other, year = int(found["one"]), int(found["other"]), self._year(found["year"])
        orders = [OpenDay(one, other, year), OpenDay(other, one, year)]
        conventions = self.setting.conventions
        if not conventions.is_day_first:
            orders.reverse()
        possible = [day for day in dict.fromkeys(orders) if day.exists()]
        is_ambiguous = len(possible) > 1 and conventions.is_undecided
        return possible[0] if possible and not is_ambiguous else None

    def day_of_month(self, found: re.Match[str]) -> Day | None:
        """`5th`, `5 May 2023`, `5th next month`."""
        day = OpenDay(int(found["day"]))
        return self._in_month(day, found["rest"]) if found["rest"] else day

    def month_then_day(self, found: re.Match[str]) -> Day | None:
        return self._in_month(OpenDay(int(found["day"])), f"{found['month']}{found['rest'] or ''}")

    def nth_weekday(self, found: re.Match[str]) -> Day | None:
        nth = int(found["nth"]) if found["nth"] else LAST
        day = OpenDay(weekday=_WEEKDAYS[found["weekday"]], nth=nth)
        return self._in_month(day, found["rest"])

    def weekday(self, found: re.Match[str]) -> Day | None:
        return OpenDay(weekday=_WEEKDAYS[found["weekday"]])

    def weekday_after_next(self, found: re.Match[str]) -> Day | None:
        coming = settled(self.weekday(found), self.today)
        return coming and coming + timedelta(weeks=1)

    def weekday_of_week(self, found: re.Match[str]) -> Day | None:
        return self._in_week(_WEEKDAYS[found["weekday"]], _STEPS[found["step"]])

    def weekday_in_weeks(self, found: re.Match[str]) -> Day | None:
        """`Friday in two weeks` is in the week that `in two weeks` leads to."""
        moment = read_offset(found["rest"], self.setting)
        if not moment:
            return None
        return moment.date() + timedelta(_WEEKDAYS[found["weekday"]] - moment.weekday())

    def which(self, found: re.Match[str]) -> Day | None:
        day, which = self.day(found["rest"]), found["which"].split()[-1]
        if not isinstance(day, OpenDay):
            return None
        if which in ("last", "past", "previous"):
            return day.nearest(self.today - timedelta(1), step=-1)
        if which == "next" and day.is_weekday and day.weekday is not None:
            return self._in_week(day.weekday, 1)
        return day.nearest(self.today + timedelta(which != "this"), step=1)

    def weekday_and_date(self, found: re.Match[str]) -> Day | None:
        day, weekday = self.day(found["rest"]), _WEEKDAYS[found["weekday"]]
        if isinstance(day, OpenDay):
            return replace(day, weekday=weekday) if day.weekday is None else None
        return day if day and day.weekday() == weekday else None

    def distance(self, found: re.Match[str]) -> Day | None:
        """`day after tomorrow`, `2 weeks from Friday`."""
        words = found["length"]
        length = read_length("1 day" if words == "day" else words, self.setting)
        start = settled(self.day(found["rest"]), self.today) if length else None
        if not length or not start:
            return None
        sign = -1 if found["way"] == "before" else 1
        moment = shifted(datetime.combine(start, time(12)), length, sign)
        return moment and moment.date()

    def _in_week(self, weekday: int, weeks: int) -> date:
        return self.today + timedelta(weekday - self.today.weekday(), weeks=weeks)

    def _in_month(self, day: OpenDay, text: str) -> Day | None:
        if text == "month":
            return day
        month, year = self._period(text.removeprefix("in ")) or (None, None)
        return replace(day, month=month, year=year) if month else None

    def _edge_of(self, text: str, edge: int) -> Day | None:
        step, _, unit = text.partition(" ")
        if unit == "week" and step in _STEPS:  # A week may end on Friday or on Sunday.
            return self._in_week(0, _STEPS[step]) if edge == FIRST else None
        if text == "month":
            return OpenDay(edge)
        if not (period := (None, None) if text == "year" else self._period(text)):
            return None
        return OpenDay(edge, period[0] or (1 if edge == FIRST else 12), period[1])

    def _period(self, text: str) -> tuple[int | None, int | None] | None:
        """The month and the year in `May`, `May 2023`, `next month`, `last May` or `2023`."""
        found = _MONTH_OR_YEAR.fullmatch(text) if text else None
        if not found:
            return None
        month, year = _MONTHS.get(found["month"]), self._year(found["year"])
        step = _STEPS[found["step"] or found["which"] or "this"]
        if unit := found["unit"]:
            if unit == "year":
                return month, self.today.year + step
            first = self.today + relativedelta(months=step)
            return None if month else (first.month, first.year)
        if month and step:
            is_this_year = (month - self.today.month) * step > 0
            return month, self.today.year + (0 if is_this_year else step)
        return month, year

    def _year(self, digits: str | None) -> int | None:
        if not digits:
            return None
        year = int(digits.replace(" ", ""))
        latest = self.today.year + _YEARS_AHEAD
        return year if year > 99 else latest - (latest - year) % 100


_REST = "(?P<rest>.+)"
_Form = Callable[[_Grammar, re.Match[str]], Day | None]
_PATTERNS: list[tuple[str, _Form]] = [
    (rf"since {_REST}", _Grammar.since),
    (
        rf"(?:(?P<first>starting(?: from| in)?)|(?P<last>until|till|through)|from|by|at) {_REST}",
        _Grammar.bound,
    ),
    (rf"(?:(?P<first>start|beginning|1st day)|end|last day) {_REST}", _Grammar.end_of_period),
    (rf"{_YEAR}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?:t[\d:.+z-]+)?", _Grammar.year_first),
    (
        r"(?P<one>\d\d?)(?P<mark>[-/.])(?P<other>\d\d?)"
        r"(?:\.|(?P=mark)(?P<year>(?:19|2[01])?\d\d))?",
        _Grammar.in_digits,
    ),
    (rf"{_DAY}(?:(?:[ /-]|(?=[a-z]))(?P<rest>[a-z].*))?", _Grammar.day_of_month),
    (rf"{_MONTH}[ /-]?{_DAY}(?P<rest> .+)?", _Grammar.month_then_day),
    (_WEEKDAY, _Grammar.weekday),
    (rf"{_WEEKDAY} after next", _Grammar.weekday_after_next),
    (rf"{_WEEKDAY} {_STEP} week", _Grammar.weekday_of_week),
    (rf"{_STEP} weeks? {_WEEKDAY}", _Grammar.weekday_of_week),
    (rf"{_WEEKDAY} (?P<rest>.+ (?:weeks?|fortnight)(?: ago| time)?)", _Grammar.weekday_in_weeks),
    (rf"(?:(?P<nth>[1-4]){ORDINAL_ENDING}|last) {_WEEKDAY} {_REST}", _Grammar.nth_weekday),
    (rf"{_WHICH} {_REST}", _Grammar.which),
    (rf"(?P<rest>[a-z]+) {_WHICH}", _Grammar.which),
    (rf"{_WEEKDAY} {_REST}", _Grammar.weekday_and_date),
    (rf"{_REST} {_WEEKDAY}", _Grammar.weekday_and_date),
    (rf"(?P<length>.+?) (?P<way>after|before|from) {_REST}", _Grammar.distance),
]
_FORMS = [(re.compile(pattern), form) for pattern, form in _PATTERNS]
