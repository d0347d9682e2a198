"""Reading the two ends of a range together, so that the end is not before the start."""

from datetime import date, timedelta
from itertools import product

from rasa_openslot.resolution.values.days import Day, OpenDay, settled
from rasa_openslot.resolution.values.times import NOON, WHOLE_DAY, Times

_HALF_A_YEAR = timedelta(183)


def date_range(start: Day | None, end: Day | None, today: date) -> tuple[date | None, date | None]:
    last = settled(end, today)
    if isinstance(start, OpenDay) and not start.year and last and _leads(end, start, today):
        return start.nearest(last, step=-1), last
    first = settled(start, today)
    return first, end_after(first, end, today) if first else last


def end_after(start: date, end: Day | None, today: date) -> date | None:
    """None if the words put the end before `start`."""
    last = settled(end, start)
    if not last or last < start:
        return None
    # `20 May to 18 May` is likelier a slip than a stay of a year.
    return None if last - start > _HALF_A_YEAR and last != settled(end, today) else last


def time_range(start: Times, end: Times) -> tuple[Times, Times]:
    """The shortest reading: `9 to 5` ends at 17:00, and `7 to 9pm` starts at 19:00."""
    lengths = {
        (first, last): (last - first) % WHOLE_DAY or WHOLE_DAY
        for first, last in product(start, end)
        if first <= last or last < NOON <= first  # over midnight
    }
    if not lengths:
        return start, () if start else end
    shortest = [pair for pair, length in lengths.items() if length == min(lengths.values())]
    firsts, lasts = zip(*shortest, strict=True)
    return firsts, lasts


def _leads(end: Day | None, start: OpenDay, today: date) -> bool:
    """The end gives the start its month or year, as in `3 to 6 May`, or shows it to be past."""
    if isinstance(end, OpenDay):
        return bool(start.day and (end.year or (end.month and not start.month)))
    return end is not None and end <= today
