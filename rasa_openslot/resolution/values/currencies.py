"""The words and signs for currencies, from the Unicode CLDR."""

import re
from collections import defaultdict
from collections.abc import Iterator

from babel import Locale
from babel.core import get_global
from babel.numbers import get_currency_name, get_territory_currencies

from rasa_openslot.resolution.values.language import Language, any_of, plain

# What `dollars` and `pounds` mean where the locale has none of its own.
_MAJOR = ("USD", "EUR", "GBP", "JPY")
_OTHER_NAMES = {
    **dict.fromkeys(("buck", "bucks", "$"), "dollars"),
    **dict.fromkeys(("sterling", "pound sterling", "pounds sterling"), "gbp"),
    **{"quid": "gbp", "us$": "usd"},
}
_NOUN_FIRST = ("fr", "es", "it", "pt", "ca", "ro")


class Currencies:
    def __init__(self, language: Language, locale: Locale) -> None:
        local = get_territory_currencies(locale.territory) if locale.territory else []
        self._preferred = (*local, *_MAJOR)
        self._codes: dict[str, set[str]] = defaultdict(set)
        in_use = _currencies_in_use()
        unmistakable = set()
        for code in in_use:
            for name, is_short in _names(code, language, locale):
                self._codes[name].add(code)
                # `real`, `won` and `try` are currencies only inside an amount.
                if not is_short or name.endswith("s") or code in self._preferred:
                    unmistakable.add(name)
        for other, name in _OTHER_NAMES.items():
            self._codes[other] |= self._codes[name]
        self._codes["¥"].add("CNY")
        self.pattern = re.compile(f"({any_of(self._codes)})")
        self.unmistakable = any_of(unmistakable | set(_OTHER_NAMES))

    def code_of(self, names: list[str]) -> str | None:
        """The one currency that all of `names` mean here. `$` with `CAD` is CAD."""
        codes = set.intersection(*(self._codes[name] for name in names))
        if len(codes) == 1:
            return codes.pop()
        return next((code for code in self._preferred if code in codes), None)


def _currencies_in_use() -> set[str]:
    territories = get_global("territory_currencies")
    return {code for territory in territories for code in get_territory_currencies(territory)}


def _names(code: str, language: Language, locale: Locale) -> Iterator[tuple[str, bool]]:
    """Each name as a glossed message has it, and whether it is short for the full one."""
    yield code.lower(), True
    for source in {locale, Locale("en")}:
        symbol = plain(source.currency_symbols.get(code, code))
        yield symbol, symbol.isalpha()
    for tongue in {language.code, "en"}:
        for count in (1, 2):
            name = plain(get_currency_name(code, count, tongue))
            words = re.findall(r"[^\W\d]+", name)
            yield language.gloss(name), name == code.lower()
            yield words[0 if tongue in _NOUN_FIRST else -1], True
