"""Values for the entities that every written bot has, made by rule or drawn from public lists."""

import csv
import json
import random
import re
import string
from collections.abc import Callable
from pathlib import Path

TYPES = {
    **{name: name for name in ("date", "time", "duration", "frequency", "money", "email")},
    **dict.fromkeys(("city", "country", "place", "address"), "place"),
    **dict.fromkeys(("person", "artist"), "person"),
    **dict.fromkeys(("song", "film"), "work"),
    **dict.fromkeys(("phone", "code"), "code"),
    **dict.fromkeys(("message", "task", "title"), "text"),
    "number": "quantity",
    "company": "organisation",
}
_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
).split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_ORDINALS = (
    "first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|eleventh|twelfth|"
    "thirteenth|fifteenth|eighteenth|twentieth|twenty first|twenty-third|twenty sixth|thirtieth"
)
# `$name` is one of that name's wordings, or a number that `_NUMBERS` draws.
_GRAMMAR = {
    "weekday": "Monday|Tuesday|Wednesday|Thursday|Friday|Saturday|Sunday|" * 4
    + "mon|tues|wed|thurs|fri|sat",
    "month": "January|February|March|April|May|June|July|August|September|October|November|"
    "December|jan|feb|mar|apr|aug|sept|oct|nov|dec",
    "which": "next|this|last|next|this coming|this",
    "ordinal": "$nth|$nth|$nth|$spelled_ordinal",
    "spelled_ordinal": _ORDINALS,
    "period": "week|month|year|weekend|week|month|quarter|summer",
    "periods": "days|weeks|months|days|weeks|years",
    "part_of_day": "morning|afternoon|evening|night",
    "date": "$weekday|$weekday|$weekday|$weekday|$which $weekday|$which $weekday|today|tomorrow|"
    "tomorrow|yesterday|$relative_day|the $ordinal|the $ordinal|$nth|the $ordinal of $month|"
    "$nth of $month|$day $month|$nth $month|$month $day|$month $nth|$month the $ordinal|$month|"
    "$which $period|$which $period|$day/$twelve|$numeric_date|$numeric_date|$day $month $year|"
    "$month $day, $year|$weekday the $nth|$weekday $day $month|$weekday $which week|"
    "$few $periods ago|$loose_date",
    "relative_day": "the day after tomorrow|day after tomorrow|the day before yesterday|tonight|"
    "tmrw|a week on $weekday|the $weekday after next|a week from today",
    "numeric_date": "$day/$twelve/$year|$twelve/$day/$year|$year-$twelve-$day|$day.$twelve.$year",
    "loose_date": "the end of $month|the start of $which month|the weekend|$year|$month $year|"
    "the last $few $periods|the past $period|Christmas|New Year's Eve|Easter|mid $month|"
    "$weekday $part_of_day|tomorrow $part_of_day|in $few $periods",
    "hour": "$twelve|$twelve|$spelled_twelve",
    "half": "am|pm|pm| am| pm| pm| a.m.| p.m.",
    "time": "$twelve$half|$twelve$half|$twelve$half|$twelve:$minute$half|$twelve:$minute|"
    "$twenty_three:$minute|$twenty_three:$minute|$twelve.$minute$half|$hour o'clock|$hour|"
    "half past $hour|quarter $past $hour|a quarter $past $hour|$few $past $hour|half $hour|"
    "$spelled_twelve thirty|$spelled_twelve pm|$hour in the morning|$hour in the evening|"
    "$twelve:$minute in the afternoon|$loose_time|$loose_time",
    "past": "past|to",
    "loose_time": "noon|midnight|midday|now|lunchtime|asap|in $few minutes|in an hour|right now",
    "few": "$twelve|$twelve|$spelled_twelve|$spelled_twelve|$day|ten|twenty",
    "duration": "$few $units|$few $units|$few $units|an hour|a week|one night|half an hour|a month|"
    "an hour and a half|$twelve hours $day minutes|a couple of $units|a fortnight|$twelve.5 hours|"
    "$day min|two and a half $units",
    "units": "minutes|hours|days|nights|weeks|months|years|mins|hrs|seconds",
    "frequency": "every $weekday|every day|daily|weekly|monthly|every $few $periods|once a $period|"
    "twice a day|every other $period|every $part_of_day|each $period|yearly|$few times a week",
    "number": "$nine|$nine|$nine|$nine|$spelled_nine|$spelled_nine|$spelled_nine|$day|$day|$large|"
    "$spelled_large|$spelled_large|$rare_number",
    "rare_number": "a dozen|a couple|$nine.$nine|half a dozen|$day,000|two and a half|0.$nine",
    "amount": "$large|$large|$large|$day|$day|$large.$minute|$day.99|$nine,$hundreds|$dayk",
    "sign": "£|$$|€|$$|£",
    "currency": "pounds|dollars|euros|pounds|dollars|euro|quid|bucks|usd|EUR|gbp|rupees|yen|cents",
    "money": "$sign$amount|$sign$amount|$sign$amount|$amount $currency|$amount $currency|"
    "$amount$sign|$amount|$spelled_large $currency|$spelled_large $currency|$spelled_large|"
    "$spelled_twelve $currency|$spelled_twelve pounds fifty|$day dollars and $minute cents",
    "street": "Street|Road|Avenue|Lane|St|Rd.|Drive|Way|Close|Boulevard|Ave|Square|Crescent|Place",
    "address": "$large $surname $street|$day $surname $street|$day $surname $street, $city|"
    "Flat $nine, $day $surname $street|$large $surname $street, Apt $day, $city|"
    "$day $surname $street $city $digits|$surname $street $day",
    "host": "example.com|example.org|mail.example.net|$surname.example|$surname-mail.example",
    "email": "$first_name@$host|$first_name.$surname@$host|$first_name$day@$host",
    "phone": "0$digits$digits|$hundreds-$hundreds-$hundreds$nine|+$day $hundreds $digits|"
    "0$hundreds $hundreds $hundreds",
    "code": "$digits|$digits|$letters$digits|$letters-$digits|#$digits|$letters$day$letters|"
    "$letters-$hundreds-$letters|$digits$digits|$letters$hundreds",
    "person": "$first_name|$first_name|$first_name|$first_name $surname",
    "place": "$surname Park|$city station|the $surname Hotel|$city airport|$surname $street|"
    "the $surname Centre|$first_name's Bar|St $first_name's School|the $city office",
}
_NUMBERS: dict[str, Callable[[random.Random], object]] = {
    "nine": lambda rng: rng.randint(1, 9),
    "twelve": lambda rng: rng.randint(1, 12),
    "twenty_three": lambda rng: f"{rng.randint(0, 23):02}",
    "day": lambda rng: rng.randint(1, 31),
    "dayk": lambda rng: f"{rng.randint(1, 31)}k",
    "nth": lambda rng: _nth(rng.randint(1, 31)),
    "minute": lambda rng: f"{rng.choice([0, 15, 30, 45, 30, rng.randint(1, 59)]):02}",
    "year": lambda rng: rng.randint(2005, 2032),
    "hundreds": lambda rng: rng.randint(100, 999),
    "large": lambda rng: _large(rng),
    "digits": lambda rng: rng.randint(1000, 999_999),
    "letters": lambda rng: "".join(rng.choices(string.ascii_uppercase, k=rng.randint(1, 3))),
    "spelled_nine": lambda rng: number_in_words(rng.randint(1, 9)),
    "spelled_twelve": lambda rng: number_in_words(rng.randint(1, 12)),
    "spelled_large": lambda rng: _loosely(number_in_words(_large(rng)), rng),
}
_NAME = re.compile(r"\$(\$|[a-z_]+)")
_WELL_KNOWN_CITIES = 0.5


class Values:
    """Draws a value of a built-in entity."""

    def __init__(self, data: Path, known_cities: list[str]) -> None:
        """`known_cities` are those that people name often, as the dialogue sets show."""
        knowledge = data / "knowledge"
        cities = _table(knowledge / "cities/world-cities.csv")
        films = json.loads((knowledge / "films/movies-2010s.json").read_bytes())
        music = json.loads((knowledge / "music/ChinookData.json").read_bytes())
        people = sorted({name for film in films for name in film["cast"]})
        names = [parts for name in people if len(parts := name.split()) == 2 and name.istitle()]
        self._known_cities = known_cities
        self._lists = {
            "city": [city["name"] for city in cities],
            "country": sorted({city["country"] for city in cities}),
            "company": [
                row["Security"] for row in _table(knowledge / "companies/constituents.csv")
            ],
            "film": [film["title"] for film in films],
            "song": [track["Name"] for track in music["Track"]],
            "artist": [artist["Name"] for artist in music["Artist"]],
            "first_name": sorted({first for first, _ in names if first.isalpha()}),
            "surname": sorted({last for _, last in names if last.isalpha()}),
        }
        for name, listed in self._lists.items():
            self._lists[name] = [
                value for value in listed if re.fullmatch(r"[\w .'&-]{2,35}", value)
            ]

    def draw(self, name: str, rng: random.Random) -> str:
        if name == "$":
            return name
        if name == "city" and rng.random() < _WELL_KNOWN_CITIES:
            return rng.choice(self._known_cities)
        if name in self._lists:
            return rng.choice(self._lists[name])
        if name in _NUMBERS:
            return str(_NUMBERS[name](rng))
        wording = rng.choice(_GRAMMAR[name].split("|"))
        return _NAME.sub(lambda found: self.draw(found[1], rng), wording)


def number_in_words(number: int) -> str:
    """`412` is "four hundred and twelve"."""
    if number < 20:
        return _SMALL[number]
    if number < 100:
        return _TENS[number // 10 - 2] + f" {_SMALL[number % 10]}" * bool(number % 10)
    unit, name = (100, "hundred") if number < 1000 else (1000, "thousand")
    count, rest = divmod(number, unit)
    tail = f"{' and' * (rest < 100)} {number_in_words(rest)}" if rest else ""
    return f"{number_in_words(count)} {name}{tail}"


def _loosely(spelled: str, rng: random.Random) -> str:
    if rng.random() < 0.5:
        spelled = re.sub(r"^one (?=\w)", "a ", spelled)
    if rng.random() < 0.3:
        spelled = re.sub(r"ty (?!thousand)", "ty-", spelled)
    return spelled.replace(" and", "") if rng.random() < 0.25 else spelled


def _large(rng: random.Random) -> int:
    return max(10, round(int(10 ** rng.uniform(1, 3.7)), -rng.randint(0, 2)))


def _nth(day: int) -> str:
    suffix = "th" if 4 <= day % 100 <= 20 else {1: "st", 2: "nd", 3: "rd"}.get(day % 10, "th")
    return f"{day}{suffix}"


def _table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
