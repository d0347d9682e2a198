"""A span that holds both a date and a time, of which the entity wants one: `Friday at 7pm`."""

import re
from collections.abc import Iterator

from rasa_openslot.resolution.values.dates import read_day
from rasa_openslot.resolution.values.days import Day
from rasa_openslot.resolution.values.setting import Setting
from rasa_openslot.resolution.values.times import MERIDIEM, PART_OF_DAY, Times, read_time

# Without one of these, the 7 of `May 7` would pass for a time.
_SURELY_A_TIME = re.compile(
    rf"^at |\d:\d|\dh|(?:\d|\b){MERIDIEM}|clock|noon\b|midnight|past |{PART_OF_DAY}"
)
_PART_OF_DAY = re.compile(rf"\b{PART_OF_DAY}\b")


def day_in(text: str, setting: Setting, edge: int | None = None) -> Day | None:
    return read_day(text, setting, edge) or next((day for day, _ in _splits(text, setting)), None)


def time_in(text: str, setting: Setting) -> Times:
    return read_time(text, setting) or next((times for _, times in _splits(text, setting)), ())


def _splits(text: str, setting: Setting) -> Iterator[tuple[Day, Times]]:
    words = text.split()
    halves = [(" ".join(words[:at]), " ".join(words[at:])) for at in range(1, len(words))]
    for date_words, time_words in (*halves, *((second, first) for first, second in halves)):
        # In `Friday evening at 7` the evening is the time's too.
        time_words = " ".join([time_words.strip(","), *_PART_OF_DAY.findall(date_words)])
        times = read_time(time_words, setting) if _SURELY_A_TIME.search(time_words) else ()
        if times and (day := read_day(date_words, setting)):
            yield day, times
