"""Other languages and locales. Today is Tuesday, 5 January 2027."""

import pytest

from tests.values.reading import UNKNOWN, read, value_of

# A kind and a value, then their German, French and Spanish.
ROWS = [
    ("number", 21, "einundzwanzig", "vingt et un", "veintiuno"),
    ("number", 1200, "1.200", "1 200", "1.200"),
    ("number", 2.5, "zwei Komma fünf", "2,5", "dos coma cinco"),
    ("number", 2000000, "2 Millionen", "deux millions", "dos millones"),
    ("number", 4, "vier Personen", "quatre personnes", "4 personas"),
    ("number", UNKNOWN, "ein paar", "une dizaine", "un poco"),
    ("money", (20, "EUR"), "zwanzig Euro", "vingt euros", "veinte euros"),
    ("money", (1200.5, "EUR"), "1.200,50 €", "1 200,50 €", "1.200,50 €"),
    ("money", (20, "GBP"), "20 Pfund", "20 livres", "20 libras"),
    ("date", "2027-01-07", "übermorgen", "après-demain", "pasado mañana"),
    ("date", "2027-01-06", "morgen um 18 Uhr", "demain matin", "el miercoles"),
    ("date", "2027-01-08", "nächsten Freitag", "vendredi prochain", "el próximo viernes"),
    ("date", "2027-01-01", "letzten Freitag", "vendredi dernier", "el viernes pasado"),
    ("date", "2027-05-07", "am siebten Mai", "le sept mai", "el 7 de mayo"),
    ("date", "2027-02-09", "9.2.", "9/2", "9/2"),
    ("date", "2027-01-08", "in drei Tagen", "dans trois jours", "dentro de tres días"),
    ("date", "2026-12-22", "vor zwei Wochen", "il y a deux semaines", "hace dos semanas"),
    ("date", UNKNOWN, "nächste Woche", "la semaine prochaine", "la próxima semana"),
    ("date", UNKNOWN, "18 Uhr", "18h", "a las 18:30"),
    ("time", "18:30", "um 18 Uhr 30", "18h30", "a las 18:30"),
    ("time", "18:30", "halb 7 abends", "six heures et demie du soir", "6 y media de la tarde"),
    ("time", ("06:45", "18:45"), "viertel vor 7", "7 heures moins le quart", "las 7 menos cuarto"),
    ("duration", 5400, "anderthalb Stunden", "une heure et demie", "una hora y media"),
    ("duration", 900, "eine Viertelstunde", "un quart d'heure", "un cuarto de hora"),
    ("duration", 3 * 86400, "3 Nächte", "trois nuits", "tres noches"),
]


@pytest.mark.parametrize(
    ("language", "kind", "text", "value"),
    [
        (language, kind, text, value)
        for kind, value, *texts in ROWS
        for language, text in zip(("de", "fr", "es"), texts, strict=True)
    ],
)
def test_the_words_give_the_value(language, kind, text, value):
    assert value_of(kind, text, language=language) == value


@pytest.mark.parametrize(
    ("language", "message"),
    [
        ("de", "von [Freitag](date) bis [Mittwoch](date)"),
        ("fr", "du [vendredi](date) au [mercredi](date)"),
        ("es", "del [viernes](date) al [miércoles](date)"),
    ],
)
def test_a_range_ends_after_its_start(language, message):
    assert read(message, language=language) == ["2027-01-08", "2027-01-13"]


@pytest.mark.parametrize(
    ("locale", "kind", "text", "value"),
    [
        ("en_GB", "date", "9/2", "2027-02-09"),
        ("en-US", "date", "9/2", "2027-09-02"),
        ("en_US", "date", "13/2", "2027-02-13"),
        ("en_US", "number", "1.200", 1.2),
        ("de_DE", "number", "1.200", 1200),
        ("de_DE", "number", "1,200", 1.2),
        ("de_DE", "money", "1.200 euros", (1200, "EUR")),
        ("en_CA", "money", "$5", (5, "CAD")),
        ("en_AU", "money", "five dollars", (5, "AUD")),
        ("es_MX", "money", "20 pesos", (20, "MXN")),
        ("en_IN", "money", "2 lakh rupees", (200000, "INR")),
    ],
)
def test_the_locale_decides_digits_and_currencies(locale, kind, text, value):
    assert value_of(kind, text, locale=locale) == value


@pytest.mark.parametrize("language", [None, "zh", "ru", "it", "xx", "en-GB"])
def test_digits_are_read_in_any_language(language):
    message = "[20](number), [€5](money), [2027-03-04](date), [18:30](time)"
    assert read(message, language=language) == [20, (5, "EUR"), "2027-03-04", "18:30"]


def test_a_word_that_may_be_a_number_is_not_taken_for_a_noun():
    assert value_of("number", "5 bin", language="tr") == UNKNOWN
