"""Reading identifiers such as `custCity_2` as words, and comparing words and values."""

from functools import lru_cache
from typing import Any

import regex

from rasa_openslot.text.words import split_words

_NAME_WORD = regex.compile(r"\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{Lo}\p{M}]+")

# What programmers shorten. The encoder learned from prose, and knows few of these.
_ABBREVIATIONS = {
    "acc": "account", "acct": "account", "addr": "address", "amt": "amount",
    "appt": "appointment", "arr": "arrival", "bal": "balance", "cat": "category",
    "ccy": "currency", "cnt": "count", "ctry": "country", "cur": "currency", "curr": "currency",
    "cust": "customer", "dep": "departure", "dept": "department", "desc": "description",
    "dest": "destination", "dob": "birth date", "doc": "document", "dst": "destination",
    "dt": "date", "dur": "duration", "emp": "employee", "env": "environment", "evt": "event",
    "lang": "language", "loc": "location", "msg": "message", "n": "number", "nbr": "number",
    "nm": "name", "no": "number", "nr": "number", "num": "number", "org": "organisation",
    "orig": "origin", "pax": "passengers", "ph": "phone", "pkg": "package", "ppl": "people",
    "prod": "product", "qty": "quantity", "rcpt": "recipient", "ref": "reference",
    "resto": "restaurant", "src": "source", "svc": "service", "sz": "size", "tel": "phone",
    "tgt": "target", "tix": "tickets", "tkt": "ticket", "tm": "time", "txn": "transaction",
    "usr": "user", "wx": "weather", "yr": "year",
}  # fmt: skip
_NUMERALS = "zero one two three four five six seven eight nine ten eleven twelve"
_DIGITS = {word: str(number) for number, word in enumerate(_NUMERALS.split())}
_STEM_LENGTH = 5
MAX_VALUE_CHARACTERS = 100


@lru_cache(maxsize=4096)
def name_words(identifier: str) -> tuple[str, ...]:
    """The lower-case words of a slot's, intent's or key's name, with abbreviations written out."""
    words = (word.lower() for word in _NAME_WORD.findall(identifier))
    return tuple(" ".join(_ABBREVIATIONS.get(word, word) for word in words).split())


@lru_cache(maxsize=4096)
def spoken(identifier: str) -> str:
    """A name as a phrase."""
    return " ".join(name_words(identifier))


@lru_cache(maxsize=4096)
def stem(word: str) -> str:
    """A crude stem, enough to match `hotels` with `hotel` and `colour` with `color`."""
    return word.lower().replace("our", "or").removesuffix("s")[:_STEM_LENGTH]


def plain_word(word: str) -> str:
    """The form in which a word of a message is compared with a word of a value."""
    lowered = word.casefold()
    return _DIGITS.get(lowered, lowered)


def value_text(value: Any) -> str:
    """As much of a slot's value as the model reads."""
    if isinstance(value, str):
        return value[:MAX_VALUE_CHARACTERS]
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = ", ".join(map(str, value[:10])) if isinstance(value, list) else str(value)
    return text[:MAX_VALUE_CHARACTERS]


@lru_cache(maxsize=4096)
def plain_words(text: str) -> tuple[str, ...]:
    """A value's words, such that `Two` equals `2`."""
    return tuple(plain_word(word.text) for word in split_words(text))


def value_words(value: Any) -> tuple[str, ...]:
    """The form in which two values are compared."""
    return plain_words(value_text(value))
