"""The resolver's options `values`, `timezone`, `locale` and `now`."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, tzinfo
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo, available_timezones

from rasa_openslot.errors import OpenSlotError
from rasa_openslot.options import closest

if TYPE_CHECKING:
    from babel import Locale

KINDS = ("number", "money", "date", "time", "duration")


@dataclass(frozen=True)
class ValueOptions:
    kinds: Mapping[str, str]  # by entity name
    timezone: tzinfo | None  # None is the machine's
    locale: "Locale | None"  # None is the bot's language
    now: datetime | None

    @classmethod
    def parse(
        cls, values: Any, timezone: Any = None, locale: Any = None, now: Any = None
    ) -> "ValueOptions":
        return cls(_kinds(values), _timezone(timezone), _locale(locale), _now(now))

    def clock(self) -> datetime:
        """The present moment. It is naive in the machine's zone, whose offset may change."""
        if self.now is None:
            return datetime.now(self.timezone)
        if self.now.tzinfo is None:
            return self.now.replace(tzinfo=self.timezone)
        return self.now.astimezone(self.timezone or self.now.tzinfo)


def _kinds(values: Any) -> dict[str, str]:
    if values is None:
        return {}
    if not isinstance(values, Mapping) or not all(isinstance(name, str) for name in values):
        raise OpenSlotError(
            f"KeyResolver's `values` is {values!r}. Give each entity's name its kind, as in "
            "`values: {guests: number, date: date}`."
        )
    for name, kind in values.items():
        if kind not in KINDS:
            raise OpenSlotError(
                f"KeyResolver's `values` gives '{name}' the kind {kind!r}. Did you mean "
                f"'{closest(kind, KINDS)}'? The kinds are: {', '.join(KINDS)}."
            )
    return dict(values)


def _timezone(name: Any) -> tzinfo | None:
    if name is None:
        return None
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, TypeError, OSError) as error:
        known = {zone.lower(): zone for zone in available_timezones()}
        raise OpenSlotError(
            f"KeyResolver's `timezone` is {name!r}, which is no IANA time zone. Did you mean "
            f"'{known.get(closest(name, known) or '', 'UTC')}'?"
        ) from error


def _locale(name: Any) -> "Locale | None":
    if name is None:
        return None
    from rasa_openslot.resolution.values.conventions import find_locale

    if not (isinstance(name, str) and (locale := find_locale(name))):
        raise OpenSlotError(
            f"KeyResolver's `locale` is {name!r}, which is no known locale. Give a language and "
            "a country, as in `en_GB`, `en_US` or `de_CH`."
        )
    return locale


def _now(given: Any) -> datetime | None:
    if given is None:
        return None
    if isinstance(given, date):
        raise OpenSlotError(
            "KeyResolver's `now` is a YAML timestamp, which Rasa cannot store in a model. Put it "
            f'in quotes: `now: "{given.isoformat()}"`.'
        )
    try:
        # Python 3.10 does not know the Z.
        return datetime.fromisoformat(str(given).replace("Z", "+00:00"))
    except ValueError as error:
        raise OpenSlotError(
            f"KeyResolver's `now` is {given!r}. Give an ISO date and time, as in "
            '`now: "2027-01-05T09:00"`, or leave it out to use the real clock.'
        ) from error
