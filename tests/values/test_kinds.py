"""Each kind of value in English, alone in its message. Today is Tuesday, 5 January 2027."""

import pytest

from tests.values.reading import UNKNOWN, entity_of, value_of

NUMBERS = {
    7: "7|seven|007|٧|7 years old|about 7|7.0|the 7th|7 please|#7",
    2: "a couple|a couple of people|the two of us|2 nights",
    6: "half a dozen|a party of six|Six people",
    110: "a hundred and ten|one hundred ten",
    1200: "1,200|1 200|1'200|twelve hundred|12 hundred|1.2k",
    120000: "1,20,000",
    2500000: "2.5 million|two and a half million|2.500.000",
    2.5: "2.5|2,5|two point five|two and a half|2½|2 1/2|2.5ml|2.5%",
    1200.5: "1,200.50|1.200,5",
    0: "0|zero|none",
    -5: "-5|−5|minus five",
    UNKNOWN: "a lot|a few|twenty fiv|5 thousnd|2 adults and a child|3 or 4|3-4|one two three|nan|"
    "two thirds|5m|1e5|2²|two more|1,2,3|a million and a half|5 zillion|1/0|9999999999999999|"
    "under 5|3万|" + "9" * 40 + " and a half",
}
MONEY = {
    (20, "USD"): "$20|20$|$ 20.|US$20|20 usd|twenty dollars|20 bucks|20 US dollars",
    (20, "CAD"): "$20 CAD|CA$20|20 Canadian dollars",
    (20, "GBP"): "£20|20 quid|20 pounds sterling",
    (3.5, "EUR"): "€3.50|3,50 €|3 euros 50|three euros and fifty cents",
    (0.5, "GBP"): "50p|fifty pence",
    (2000000, "USD"): "$2m|$2 million|two million dollars",
    (-5, "USD"): "-$5|$-5",
    (1000, None): "1000|a grand|1k",
    UNKNOWN: "20 pesos|20-30 euros|€20 $30|20$ 30$|3 euros 5|20 zorkmids|euros|twelve fifty|"
    "under 50 euros|1.200 €",
}
DURATIONS = {
    5400: "90 minutes|an hour and a half|hour and a half|1h30|1h 30m|1.5 hours|01:30:00",
    1800: "half an hour|a half hour|30-minute|for thirty mins",
    2700: "three quarters of an hour|forty-five minutes",
    30: "thirty seconds|half a minute",
    2 * 86400: "2 nights|a couple of days",
    14 * 86400: "a fortnight|1 week and 7 days",
    30 * 86400: "a month",
    UNKNOWN: "3|days|a few days|1:30|2-3 days|2 days 3 nights|-5 minutes|3 business days",
}
TIMES = {
    "18:30": "18:30|6:30pm|6.30 p.m.|18h30|1830|eighteen thirty|half past six in the evening|"
    "6 30 tonight|tomorrow at 6:30 PM|Friday evening at half 6",
    "06:35": "06:35|25 to 7 am|twenty-five to seven in the morning",
    "12:00": "noon|12pm|midday",
    "00:00": "midnight|12am|24:00|12 at night",
    "23:45": "quarter to midnight|a quarter to 12 at night",
    "02:00": "2 at night",
    "09:20": "in 20 minutes",
    "08:00": "an hour ago",
    ("07:00", "19:00"): "7|at seven|7 o'clock|7ish|7:00",
    ("06:35", "18:35"): "25 to 7",
    ("07:05", "19:05"): "seven oh five|5 past 7",
    ("12:50", "00:50"): "ten to one",
    UNKNOWN: "25:00|7:75|15am|evening|9 to 5|from 5 to 7|5-6pm|7 or 8|7pm EST|May 7|2 hours|"
    "7pm in the morning",
}
DATES = {
    "2027-01-05": "today|tonight|this morning|this Tuesday|the 5th|5 January|since the 5th",
    "2027-01-06": "tomorrow|tomorrow morning|tomorrow, Wednesday|tomorrow at 7pm|7pm tomorrow",
    "2027-01-07": "the day after tomorrow|in two days|2 days from now|in 48 hours",
    "2027-01-08": "Friday|on fri.|this coming Friday|Friday the 8th|Fri, Jan 8|Friday at noon",
    "2027-01-12": "Tuesday|in a week|a week from today|in a week's time",
    "2027-01-15": "next Friday|Friday next week|next week Friday|a week on Friday|Friday in a week",
    "2027-01-04": "yesterday|last night|last Monday|since Monday|a day ago",
    "2026-12-29": "last Tuesday|a week ago",
    "2026-12-25": "last Christmas|since 25 December",
    "2027-01-29": "the last Friday of the month",
    "2027-01-31": "the end of the month|the 31st",
    "2027-02-02": "the second|the 2nd of the month|2nd of next month",
    "2027-02-13": "13/2|2/13|13.02.27|2027-02-13|13-Feb-2027|the thirteenth of February",
    "2027-02-28": "end of February|until February|the last day of next month",
    "2027-06-07": "the first Monday in June",
    "2027-12-31": "New Year's Eve|the end of the year",
    "2026-03-01": "since March",
    "2028-01-03": "3 Jan|January third twenty twenty-eight|3rd of January next year",
    "2028-02-29": "29 February",
    "1985-02-13": "13/2/85|February 13th, 1985",
    UNKNOWN: "9/2|30 February|29 Feb 2027|2027-13-04|the 32nd|Friday the 9th|next week|May|2028|"
    "this weekend|soon|the same day|the next day|Monday or Tuesday|Monday to Friday|3-5 May|"
    "every Monday|some days ago|in 3 business days|in 999999 years|in half a week|3 days",
}
TABLES = {"number": NUMBERS, "money": MONEY, "duration": DURATIONS, "time": TIMES, "date": DATES}


@pytest.mark.parametrize(
    ("kind", "text", "value"),
    [
        (kind, text, value)
        for kind, table in TABLES.items()
        for value, texts in table.items()
        for text in texts.split("|")
    ],
)
def test_the_words_give_the_value(kind, text, value):
    found = value_of(kind, text)
    assert (found, type(found)) == (value, type(value))


def test_what_is_read_names_the_resolver_and_keeps_its_span():
    assert entity_of("money", "20 euros") == {
        **{"entity": "money", "start": 0, "end": 8, "value": 20},
        **{"additional_info": {"unit": "EUR"}, "processors": ["KeyResolver"]},
    }


def test_what_is_unreadable_keeps_its_text():
    entity = {"entity": "date", "start": 0, "end": 4, "value": "Soon", "unknown": True}
    assert entity_of("date", "Soon") == entity
