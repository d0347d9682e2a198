"""How a locale writes numbers and dates, from the Unicode CLDR."""

from dataclasses import dataclass

from babel import Locale, UnknownLocaleError
from babel.numbers import get_decimal_symbol


def find_locale(name: str) -> Locale | None:
    try:
        return Locale.parse(name.replace("-", "_"))
    except (ValueError, UnknownLocaleError):
        return None


@dataclass(frozen=True)
class Conventions:
    decimal_symbol: str
    is_day_first: bool
    # English without a country, whose writers disagree about `9/2` and `€1.200`.
    is_undecided: bool

    @classmethod
    def of(cls, locale: Locale) -> "Conventions":
        pattern = locale.date_formats["short"].pattern
        return cls(
            get_decimal_symbol(locale),
            pattern.find("d") < pattern.find("M"),
            locale.language == "en" and not locale.territory,
        )
