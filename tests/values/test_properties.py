import json
import re
from datetime import date, timedelta

from babel.dates import format_date
from babel.numbers import format_decimal
from hypothesis import given, settings
from hypothesis import strategies as st

from rasa_openslot.resolution.values.options import KINDS
from tests.values.reading import UNKNOWN, entity_of, read, value_of
from tests.values.test_kinds import TABLES

quick = settings(derandomize=True, max_examples=200, deadline=None, database=None)
LOCALES = st.sampled_from(["en_GB", "en_US", "en_IN", "de_DE", "fr_FR", "es_ES"])
DAYS = st.dates(date(2020, 1, 1), date(2040, 1, 1))
WORDS = sorted(
    {
        word
        for table in TABLES.values()
        for texts in table.values()
        for word in re.split("[| ]", texts)
    }
)
SOUP = st.lists(st.sampled_from(WORDS), max_size=6).map(" ".join) | st.text(max_size=30)
DATE_WORDS = st.sampled_from("|".join(TABLES["date"].values()).split("|"))
FORMS = {"date": r"\d{4}-\d\d-\d\d", "time": r"([01]\d|2[0-3]):[0-5]\d"}


@quick
@given(SOUP, st.sampled_from(["en", "de", "fr", "es"]))
def test_any_text_gives_plain_json_of_its_kind_or_is_unknown(text, language):
    for kind in KINDS:
        entity = entity_of(kind, text, language=language)
        assert json.loads(json.dumps(entity, allow_nan=False)) == entity
        if entity.get("unknown"):
            assert entity["value"] == text
        elif kind in FORMS:
            assert re.fullmatch(FORMS[kind], entity["value"])
        else:
            assert type(entity["value"]) is (float if entity["value"] % 1 else int)


@quick
@given(st.decimals(-(10**9), 10**9, places=3), LOCALES)
def test_a_number_is_read_as_its_locale_writes_it(number, locale):
    assert value_of("number", format_decimal(number, locale=locale), locale=locale) == float(number)


@quick
@given(DAYS, LOCALES, st.sampled_from(["short", "long", "full"]))
def test_a_date_is_read_as_its_locale_writes_it(day, locale, length):
    text = format_date(day, length, locale)
    assert value_of("date", text, language=locale[:2], locale=locale) == day.isoformat()


@quick
@given(DAYS, st.integers(1, 6), st.sampled_from(["EEEE", "d MMMM", "'the' d"]))
def test_a_date_without_a_year_is_the_next_one_unless_it_looks_back(today, distance, form):
    for prefix, day in [("", today + timedelta(distance)), ("since ", today - timedelta(distance))]:
        text = prefix + format_date(day, form, "en")
        assert value_of("date", text, now=today.isoformat()) == day.isoformat()


@quick
@given(DATE_WORDS, DATE_WORDS)
def test_the_end_of_a_range_is_never_before_its_start(first, second):
    start, end = read(f"from [{first}](date) to [{second}](date)")
    assert UNKNOWN in (start, end) or start <= end
