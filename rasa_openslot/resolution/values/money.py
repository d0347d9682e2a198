"""Amounts of money: `£82.55`, `a thousand euros`, `3 dollars and 50 cents`, `$2m`."""

import re
from decimal import Decimal
from typing import NamedTuple

from babel.numbers import get_currency_precision

from rasa_openslot.resolution.values.currencies import Currencies
from rasa_openslot.resolution.values.numbers import read_number
from rasa_openslot.resolution.values.setting import Setting

CENTS = r"(?:cents?|¢|c|pence|penny|p)"

_IN_CENTS = re.compile(rf"(?P<count>.+?)(?: |(?<=\d))(?P<name>{CENTS})")
_JOINER = re.compile(r"^(?:and|y|con|et|,) | of$")
_MILLIONS = re.compile(r"(?<=\d) ?(?:m|mn|mio)$")
_THREE_DECIMALS = re.compile(r"(?<![\d,.])[1-9]\d{0,2}\.\d{3}(?![\d,.])")


class Money(NamedTuple):
    amount: Decimal
    currency: str | None  # None if the words name none


def read_money(text: str, currencies: Currencies, setting: Setting) -> Money | None:
    pieces = currencies.pattern.split(text)
    names = pieces[1::2]
    currency = currencies.code_of(names) if names else None
    if names and not currency:
        return None
    has_thousandths = get_currency_precision(currency or "") == 3
    if setting.conventions.is_undecided and _THREE_DECIMALS.search(text) and not has_thousandths:
        return None
    parts = [part for piece in pieces[::2] if (part := _JOINER.sub("", piece.strip()))]
    match parts:
        case ["-", number]:
            amount = _units(f"-{number}", setting)
        case [number] if found := _IN_CENTS.fullmatch(number):
            amount = _hundredths(found["count"], setting)
            currency = currency or ("GBP" if found["name"].startswith("p") else None)
        case [number]:
            amount = _units(number, setting)
        case [number, cents] if len(names) == 1 and get_currency_precision(currency or "") == 2:
            amount = _units_and_cents(number, cents, setting)
        case _:
            amount = None
    return None if amount is None else Money(amount, currency)


def _units(text: str, setting: Setting) -> Decimal | None:
    return read_number(_MILLIONS.sub(" million", text), setting)


def _hundredths(text: str, setting: Setting) -> Decimal | None:
    count = read_number(text, setting)
    return None if count is None else count / 100


def _units_and_cents(units: str, cents: str, setting: Setting) -> Decimal | None:
    named = _IN_CENTS.fullmatch(cents)
    whole = read_number(units, setting)
    part = _hundredths(named["count"] if named else cents, setting)
    if whole is None or part is None or whole < 0 or whole % 1 or not 0 <= part < 1:
        return None
    # `3 euros 5` may be 3.05 or 3.50.
    return whole + part if named or part >= Decimal("0.1") or cents.startswith("0") else None
