"""Numbers in digits, in words, or in both: `1,200`, `a hundred and ten`, `2.5 million`."""

import re
from decimal import Decimal

from rapidfuzz.distance import OSA

from rasa_openslot.resolution.values.language import ORDINAL_ENDING
from rasa_openslot.resolution.values.setting import Setting

# A float holds this many digits exactly, and so does a JSON reader in any language.
_MAX_DIGITS = 15

_FRACTIONS = {
    **dict.fromkeys(("half", "a half", "one half"), "0.5"),
    **dict.fromkeys(("quarter", "a quarter", "one quarter"), "0.25"),
    **dict.fromkeys(("three quarters", "3 quarters"), "0.75"),
}
_IDIOMS = {
    **_FRACTIONS,
    **dict.fromkeys(("a", "an", "a single", "single", "once"), "1"),
    **dict.fromkeys(("a couple", "couple", "a pair", "twice"), "2"),
    **{"none": "0", "dozen": "12"},
}
SCALES = {
    **{"dozen": 12, "hundred": 100, "k": 10**3, "thousand": 10**3, "grand": 10**3},
    **{"lakh": 10**5, "lakhs": 10**5, "million": 10**6, "crore": 10**7, "crores": 10**7},
    **{"billion": 10**9, "bn": 10**9, "trillion": 10**12},
}
_NUMBER_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", *SCALES)
# Words after a number that change it, and so are no noun.
_MODIFIER = re.compile(
    r"m|b|mil|mn|mio|mrd|plus|more|less|fewer|extra|couples|point|and|or|to|halves|quarters?|half"
    r"|(?:third|fourth|fifth|sixth|eighth|tenth)s|squared|cubed|\w+ill(?:ion|iard|ón|on)\w*"
)
_ARTICLES = ("a", "an", "ein", "un", "une", "una")

_SIGNED = re.compile(r"(?P<sign>[-+] ?|minus |negative )?(?P<rest>.+)")
_NUMERAL = re.compile(r"(?P<whole>\d*)(?:[.,](?P<fraction>\d+))?")
_GROUPED = re.compile(
    r"(?P<whole>[1-9]\d{0,2}(?P<mark>[., '])(?:\d\d(?P=mark))*\d{3}(?:(?P=mark)\d{3})*)"
    r"(?:(?!(?P=mark))[.,](?P<fraction>\d+))?"
)
_VULGAR = re.compile(r"(?:(\d+) )?(\d)/(\d)")
_ORDINAL = re.compile(rf"(\d+){ORDINAL_ENDING}")
_AND_A_FRACTION = re.compile(rf"(.+) and ({'|'.join(_FRACTIONS)})")
_ARTICLE_BEFORE_SCALE = re.compile(r"^a (?=hundred|thousand|million|billion)")
_SCALED = re.compile(r"(?P<count>.+?)(?: of)?(?: a)?(?: |(?<=\d))(?P<scale>[^\W\d]+)")
_COUNTED = re.compile(
    r"(?:the |(?:a )?(?:party|group|family|total) of |number |no\. ?|[#x$€£] ?)?(?P<count>.+?)"
    r"(?: of(?: us| them)?| ?[%$€£°]|[ -]?ish)?"
)
_WITH_NOUN = re.compile(r"(?P<count>.+?)(?: of)?(?:[ -]|(?<=\d))(?P<noun>[a-zß-ÿ]+)(?: old)?")


def read_count(text: str, setting: Setting) -> Decimal | None:
    """A number with what it counts, if that is one word: `4 people`, `a party of six`, `2.5ml`."""
    if not (counted := _COUNTED.fullmatch(text)):
        return None
    if (number := read_number(counted["count"], setting)) is not None:
        return number
    found = _WITH_NOUN.fullmatch(counted["count"])
    if found and _is_noun(found["noun"], found["count"], setting):
        return read_number(found["count"], setting)
    return None


def read_number(text: str, setting: Setting) -> Decimal | None:
    """A number, and nothing besides."""
    if not (signed := _SIGNED.fullmatch(text)):
        return None
    number = _unscaled(signed["rest"], setting)
    if number is None:
        number = _scaled(signed["rest"], setting)
    if number is None or number >= 10**_MAX_DIGITS:
        return None
    return -number if signed["sign"] and signed["sign"][0] != "+" else number


def as_json(number: Decimal) -> int | float:
    return int(number) if number == number.to_integral_value() else float(number)


def _unscaled(text: str, setting: Setting) -> Decimal | None:
    if found := _AND_A_FRACTION.fullmatch(text):
        whole = _simple(found[1], setting)
        # `A million and a half` is not 1,000,000.5.
        if whole is None or whole != int(whole) or int(whole) % 100 == 0:
            return None
        return whole + Decimal(_FRACTIONS[found[2]])
    return _simple(text, setting)


def _simple(text: str, setting: Setting) -> Decimal | None:
    if text in _IDIOMS:
        return Decimal(_IDIOMS[text])
    if found := _VULGAR.fullmatch(text):
        whole, above, below = (int(part or 0) for part in found.groups())
        return whole + Decimal(above) / below if above < below else None
    found = _GROUPED.fullmatch(text)
    if found and not (found["mark"] == setting.conventions.decimal_symbol and _has_one_mark(text)):
        return Decimal(f"{found['whole'].replace(found['mark'], '')}.{found['fraction'] or 0}")
    if not any(map(str.isdigit, text)):
        text = setting.language.with_digits(_ARTICLE_BEFORE_SCALE.sub("", text))
    if found := _ORDINAL.fullmatch(text):
        return Decimal(found[1])
    if text and (found := _NUMERAL.fullmatch(text)):
        return Decimal(f"{found['whole'] or 0}.{found['fraction'] or 0}")
    return None


def _has_one_mark(numeral: str) -> bool:
    """`1.200` is a matter of locale, and `1.200.000` is not."""
    return sum(not character.isdigit() for character in numeral) == 1


def _scaled(text: str, setting: Setting) -> Decimal | None:
    if not (found := _SCALED.fullmatch(text)):
        return None
    spelled = setting.language.with_digits(found["scale"])
    scale = int(spelled) if re.fullmatch("100+", spelled) else SCALES.get(found["scale"])
    count = _unscaled(found["count"], setting)
    return count * scale if scale and count is not None else None


def _is_noun(word: str, count: str, setting: Setting) -> bool:
    """`A lot` is not 1, and `twenty fiv` is not 20."""
    if not setting.language.has_number_words or (count in _ARTICLES and word != "person"):
        return False
    if _MODIFIER.fullmatch(word) or setting.language.with_digits(word) != word:
        return False
    near = (each for each in _NUMBER_WORDS if len(each) > 2 and OSA.distance(word, each) <= 1)
    return all(read_number(f"{count} {each}", setting) is None for each in near)
