"""A day as far as the words fix it: `Friday`, `the 5th`, `3 May`."""

from calendar import monthrange
from dataclasses import dataclass
from datetime import date, timedelta

LAST = -1
# 29 February can be this far away.
_SEARCHED_DAYS = 8 * 366
_LEAP_YEAR = 2000


@dataclass(frozen=True)
class OpenDay:
    day: int | None = None  # of the month, or LAST
    month: int | None = None
    year: int | None = None
    weekday: int | None = None  # beside `day`, it is only checked
    nth: int | None = None  # which such weekday of the month, or LAST

    @property
    def is_weekday(self) -> bool:
        return self.day is None and self.nth is None

    def exists(self) -> bool:
        if self.month is not None and not 1 <= self.month <= 12:
            return False
        length = monthrange(self.year or _LEAP_YEAR, self.month or 1)[1]
        return self.day in (None, LAST) or 1 <= (self.day or 0) <= length

    def after(self, start: date) -> date | None:
        """The next such day. `Friday` on a Friday is a week later; `the 5th` on the 5th is not."""
        return self.nearest(start + timedelta(self.is_weekday), step=1)

    def nearest(self, start: date, step: int) -> date | None:
        """The first such day from `start`, forwards or backwards. None if its weekday is wrong."""
        if not self.exists():
            return None
        if self.year:
            start, step = date(self.year, self.month or 1, 1), 1
        days = (start + timedelta(step * distance) for distance in range(_SEARCHED_DAYS))
        found = next(filter(self._fits, days), None)
        return found if found and self.weekday in (None, found.weekday()) else None

    def _fits(self, day: date) -> bool:
        if self.month not in (None, day.month):
            return False
        if self.day is not None:
            return day.day == self.day or (self.day == LAST and _is_among_last(1, day))
        if day.weekday() != self.weekday:
            return False
        return self.nth in (None, (day.day + 6) // 7) or (
            self.nth == LAST and _is_among_last(7, day)
        )


Day = date | OpenDay


def settled(day: Day | None, today: date) -> date | None:
    return day.after(today) if isinstance(day, OpenDay) else day


def _is_among_last(count: int, day: date) -> bool:
    return (day + timedelta(count)).month != day.month
