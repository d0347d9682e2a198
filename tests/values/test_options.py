import subprocess
import sys
from datetime import datetime, timezone

import pytest

from rasa_openslot.errors import OpenSlotError
from rasa_openslot.resolution.values.options import ValueOptions
from rasa_openslot.resolution.values.reader import ValueReader
from tests.support import ROOT
from tests.values.reading import parse, reader, value_of


@pytest.mark.parametrize(
    ("options", "cure"),
    [
        ({"values": ["date"]}, "Give each entity's name its kind"),
        ({"values": {"guests": "numbr"}}, "Did you mean 'number'"),
        ({"values": {"guests": None}}, "The kinds are: number, money"),
        ({"timezone": "Europe/Berln"}, "Did you mean 'Europe/Berlin'"),
        ({"timezone": 2}, "no IANA time zone"),
        ({"locale": "british"}, "as in `en_GB`"),
        ({"locale": False}, "as in `en_GB`"),
        ({"now": "teatime"}, "Give an ISO date"),
        ({"now": datetime(2027, 1, 5, 9)}, 'in quotes: `now: "2027-01-05T09:00:00"`'),
    ],
)
def test_a_wrong_option_is_refused_with_its_cure(options, cure):
    with pytest.raises(OpenSlotError, match=cure):
        ValueOptions.parse(**{"values": None, **options})


@pytest.mark.parametrize(
    ("now", "zone", "today"),
    [
        ("2027-01-05", None, "2027-01-05"),
        ("2027-01-05T23:00Z", "Asia/Tokyo", "2027-01-06"),
        ("2027-01-05T23:00-08:00", None, "2027-01-05"),
        ("2027-01-05 23:00", "Asia/Tokyo", "2027-01-05"),
    ],
)
def test_today_is_that_of_the_time_zone(now, zone, today):
    assert value_of("date", "today", now=now, timezone=zone) == today


def test_hours_run_through_a_change_of_the_clocks():
    options = {"now": "2027-03-28T01:30", "timezone": "Europe/Berlin"}
    assert value_of("time", "in an hour", **options) == "03:30"


def test_without_now_the_clock_runs():
    options = ValueOptions.parse({}, "Asia/Tokyo")
    assert datetime.now(timezone.utc) <= options.clock() <= datetime.now(timezone.utc)


def test_the_language_is_stored(tmp_path):
    reader("de").save(tmp_path)
    loaded = ValueReader.load(ValueOptions.parse({"number": "number"}), tmp_path)
    assert loaded.read(*parse("[zwölf](number)"))[0]["value"] == 12


def test_a_misspelt_entity_is_named(caplog):
    ValueReader(ValueOptions.parse({"guest": "number"}), "en").warn_of_strangers({"guests", "city"})
    assert "Did you mean 'guests'" in caplog.text


def test_a_bot_without_values_imports_none_of_the_libraries():
    script = (
        "import sys; from rasa_openslot.resolution.values.options import ValueOptions; "
        "ValueOptions.parse(None); print({'babel', 'dateparser', 'text_to_num'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT).strip() == b"set()"
