"""Times of day: `18:30`, `half past six in the evening`, `25 to 7`, `in 20 minutes`."""

import re

from rasa_openslot.resolution.values.durations import read_offset
from rasa_openslot.resolution.values.setting import Setting

NOON, WHOLE_DAY = 12 * 60, 24 * 60
MERIDIEM = r"(?:[ap]\.? ?m\b\.?)"
PART_OF_DAY = r"(?:morning|afternoon|evening|night|tonight)"

# The hours at which each part of the day starts and ends.
_HOURS = {"morning": (0, 12), "afternoon": (12, 22), "evening": (16, 25), "night": (18, 29)}
_NAMED = {"noon": NOON, "midday": NOON, "12 noon": NOON, "midnight": 0, "12 midnight": 0}
_MINUTES = {"quarter": 15, "half": 30}

_PART = re.compile(rf"(?:\b(?:in the|at|this|last|today|on the|the) )?\b({PART_OF_DAY})\b")
_FILLER = re.compile(
    r"^(?:(?:at|about|around|by|from(?!.* to )|until|till) )+| (?:sharp|on the dot)$| ?-?ish$"
)
_WITH_MERIDIEM = re.compile(rf"(.+?)(?: |(?<=\d))({MERIDIEM})")
_O_CLOCK = re.compile(r" ?o'? ?clock\b")
_DIGITAL = re.compile(r"(\d\d?)(?:(?:[:.h -]| ?: ?| h )(\d\d)(?::00)?)?(?: ?h)?")
_MILITARY = re.compile(r"(\d\d?)(\d\d)(?: ?(?:h|hrs|hours))?")
_SPOKEN = re.compile(
    r"(?:a )?(?P<minutes>\d\d?|quarter|half)(?P<unit> min(?:ute)?s?)? "
    r"(?:(?P<past>past|after)|to|till|before|of) (?P<hour>.+)"
)

# Minutes after midnight. Where nothing says a.m. or p.m. there are two, the one as written first.
Times = tuple[int, ...]


def read_time(text: str, setting: Setting) -> Times:
    """Empty if `text` is no time."""
    if moment := read_offset(text, setting):
        return (moment.hour * 60 + moment.minute,)
    parts = {part.replace("tonight", "night") for part in _PART.findall(text)}
    clock = _FILLER.sub("", " ".join(_PART.sub("", text).split()))
    times = _on_the_clock(setting.language.with_digits(clock), setting)
    for first, last in (_HOURS[part] for part in parts):
        times = tuple(t for t in times if (t - first * 60) % WHOLE_DAY < (last - first) * 60)
    return times


def as_text(time: int) -> str:
    return f"{time // 60:02}:{time % 60:02}"


def _on_the_clock(text: str, setting: Setting) -> Times:
    meridiem = ""
    if found := _WITH_MERIDIEM.fullmatch(text):
        text, meridiem = found[1], found[2][0]
    text = _O_CLOCK.sub("", setting.language.with_english_clock(text))
    text = re.sub(r"^half (?=\d)", "half past ", text.replace(" oh ", " 0"))
    if not (found := _SPOKEN.fullmatch(text)):
        return _digital(text, meridiem)
    minutes = _MINUTES.get(found["minutes"]) or int(found["minutes"])
    is_range = not found["past"] and not found["unit"] and minutes % 5  # 9 to 5
    hours = _digital(found["hour"], meridiem)
    if is_range or not 0 < minutes < 60 or any(hour % 60 for hour in hours):
        return ()
    times = tuple((hour + (minutes if found["past"] else -minutes)) % WHOLE_DAY for hour in hours)
    # `Ten to one` is written 12:50.
    return tuple(sorted(times, key=lambda time: (time - 60) % WHOLE_DAY))


def _digital(text: str, meridiem: str) -> Times:
    if text in _NAMED:
        return (_NAMED[text],)
    found = _DIGITAL.fullmatch(text) or _MILITARY.fullmatch(text)
    if not found:
        return ()
    hour, minute = int(found[1]), int(found[2] or 0)
    time = hour * 60 + minute
    if minute > 59 or time > WHOLE_DAY or (meridiem == "a" and hour > 12):
        return ()
    if meridiem and hour <= 12:
        return (time % NOON + NOON * (meridiem == "p"),)
    if hour > 12 or found[1].startswith("0"):
        return (time % WHOLE_DAY,)
    return time, (time + NOON) % WHOLE_DAY
