"""Giving the entities that `values` names their numbers, dates and times."""

import logging
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any, TypeVar

from babel import Locale

from rasa_openslot.options import closest
from rasa_openslot.resolution.message import Entity, Turn, mark_as_changed
from rasa_openslot.resolution.values.conventions import Conventions, find_locale
from rasa_openslot.resolution.values.currencies import Currencies
from rasa_openslot.resolution.values.dates import FIRST
from rasa_openslot.resolution.values.days import LAST, Day, settled
from rasa_openslot.resolution.values.durations import read_seconds
from rasa_openslot.resolution.values.language import Language
from rasa_openslot.resolution.values.mentions import Mention, MentionFinder
from rasa_openslot.resolution.values.moments import day_in, time_in
from rasa_openslot.resolution.values.money import read_money
from rasa_openslot.resolution.values.numbers import as_json, read_count
from rasa_openslot.resolution.values.options import ValueOptions
from rasa_openslot.resolution.values.pairing import ranges, start_in_slots
from rasa_openslot.resolution.values.ranges import date_range, end_after, time_range
from rasa_openslot.resolution.values.setting import Setting
from rasa_openslot.resolution.values.times import Times, as_text
from rasa_openslot.storage import read_json, write_json

logger = logging.getLogger(__name__)

# Later ones in a message are marked unknown.
MAX_VALUES = 50
_FILE = "values.json"
_NO_TURN = Turn()

_Read = TypeVar("_Read")
# The `value` and the `additional_info` of an entity, or None for an unknown one.
Reading = tuple[int | float | str, dict[str, Any]] | None


class ValueReader:
    def __init__(self, options: ValueOptions, language: str | None) -> None:
        """`language` is the bot's. It decides the words, and the locale how digits are read."""
        self._options, self._bot_language = options, language
        spoken = find_locale(language or "en") or Locale("en")
        locale = options.locale or spoken
        self._language, self._conventions = Language(spoken.language), Conventions.of(locale)
        has_money = "money" in options.kinds.values()
        self._currencies = Currencies(self._language, locale) if has_money else None
        self._finder = MentionFinder(self._language, self._currencies)

    def save(self, folder: Path) -> None:
        """Rasa tells the language only in training."""
        write_json(folder / _FILE, {"language": self._bot_language})

    @classmethod
    def load(cls, options: ValueOptions, folder: Path) -> "ValueReader":
        return cls(options, read_json(folder / _FILE)["language"])

    def warn_of_strangers(self, known: Collection[str]) -> None:
        """No error, since another extractor may find entities that have no example."""
        for name in self._options.kinds:
            if known and name not in known:
                logger.warning(
                    f"KeyResolver's `values` names the entity '{name}', which has no training "
                    f"example. Did you mean '{closest(name, known)}'?"
                )

    def read(self, text: str, entities: Sequence[Entity], turn: Turn = _NO_TURN) -> list[Entity]:
        """Returns `entities` in their order, with the values read or marked unknown."""
        kinds = self._options.kinds
        wanted = [each for each in entities if each["entity"] in kinds and _is_unread(each)]
        mentions = [self._finder.mention(text, e, kinds[e["entity"]]) for e in wanted[:MAX_VALUES]]
        setting = Setting(self._language, self._conventions, self._options.clock())
        readings: dict[int, Reading] = dict.fromkeys(map(id, wanted[MAX_VALUES:]))
        for start, end in ranges(text, mentions, self._language):
            readings[id(start.entity)], readings[id(end.entity)] = _range(start, end, setting)
        for mention in mentions:
            if id(mention.entity) not in readings:
                readings[id(mention.entity)] = self._alone(mention, setting, turn)
        return [_with(e, readings[id(e)]) if id(e) in readings else e for e in entities]

    def _alone(self, mention: Mention, setting: Setting, turn: Turn) -> Reading:
        if mention.kind == "date":
            if start := _start_of_asked_range(mention, turn):
                return _date(end_after(start, _day(mention, setting), setting.today))
            return _date(settled(_day(mention, setting), setting.today))
        if mention.kind == "time":
            return _time(_times(mention, setting))
        if mention.kind == "money" and (currencies := self._currencies):
            money = _first(mention, lambda words: read_money(words, currencies, setting))
            return (as_json(money.amount), {"unit": money.currency}) if money else None
        read = read_count if mention.kind == "number" else read_seconds
        number = _first(mention, lambda words: read(words, setting))
        return None if number is None else (as_json(number), {})


def _is_unread(entity: Entity) -> bool:
    """A closed type's refusal stands, and so does a number that another extractor made."""
    return not entity.get("unknown") and not isinstance(entity.get("value"), int | float)


def _range(start: Mention, end: Mention, setting: Setting) -> tuple[Reading, Reading]:
    if start.kind == "time":
        firsts, lasts = time_range(_times(start, setting), _times(end, setting))
        return _time(firsts), _time(lasts)
    first, last = date_range(_day(start, setting, FIRST), _day(end, setting, LAST), setting.today)
    return _date(first), _date(last)


def _start_of_asked_range(mention: Mention, turn: Turn) -> date | None:
    """The start, if this date answers a form's question for the end of a range."""
    wanted = turn.asked_entities.get(mention.entity["entity"])
    if wanted is None or mention.entity.get("role") not in (None, wanted.get("role")):
        return None
    return start_in_slots(str(turn.slots.get("requested_slot")), turn.slots)


def _first(mention: Mention, read: Callable[[str], _Read | None]) -> _Read | None:
    return next((found for found in map(read, mention.wordings) if found is not None), None)


def _day(mention: Mention, setting: Setting, edge: int | None = None) -> Day | None:
    return _first(mention, lambda words: day_in(words, setting, edge))


def _times(mention: Mention, setting: Setting) -> Times:
    return _first(mention, lambda words: time_in(words, setting) or None) or ()


def _date(day: date | None) -> Reading:
    return (day.isoformat(), {}) if day else None


def _time(times: Times) -> Reading:
    if not times:
        return None
    return as_text(times[0]), {"alternative": as_text(times[1])} if len(times) > 1 else {}


def _with(entity: Entity, reading: Reading) -> Entity:
    if reading is None:
        return {**entity, "unknown": True}
    value, info = reading
    if not info:
        return mark_as_changed(entity, value=value)
    earlier = entity.get("additional_info")
    info = {**earlier, **info} if isinstance(earlier, Mapping) else info
    return mark_as_changed(entity, value=value, additional_info=info)
