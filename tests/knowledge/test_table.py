import random
import string
from itertools import combinations

from hypothesis import given, settings
from hypothesis import strategies as st

from rasa_openslot.knowledge.records import read_list
from rasa_openslot.knowledge.sources import Source
from rasa_openslot.knowledge.table import SMALL, Table, hash_all
from rasa_openslot.text.names import fold


def table_of(items):
    source = Source(slot="things")
    return Table.of(read_list(items, source), "things", source)


def names_of(matches):
    return [match.record()["name"] for match in matches]


def exact(table, name):
    return names_of(table.exact([fold(name)], hash_all([fold(name)])).get(0, []))


@settings(derandomize=True, deadline=None, max_examples=100)
@given(
    st.lists(st.text("abÁ周", min_size=1, max_size=3), max_size=20), st.text("abÁ周", max_size=3)
)
def test_exact_lookup_agrees_with_a_plain_search(names, wanted):
    expected = [name for name in names if fold(name) == fold(wanted)]
    assert exact(table_of(names), wanted) == expected


NAMES = st.lists(st.sampled_from(["a", "ab", "b", "é", "x" * 40, "x" * 41]), min_size=1, max_size=4)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(NAMES, max_size=12), NAMES)
def test_parts_agree_with_a_plain_search(names, part):
    expected = [" ".join(name) for name in names if tuple(part) in combinations(name, len(part))]
    table = table_of([" ".join(name) for name in names])
    assert names_of(table.containing(fold(" ".join(part)), ["things"])) == expected


def test_names_with_one_hash_are_not_confused():
    assert hash_all(["plumless"]) == hash_all(["buckeroo"])
    assert exact(table_of(["plumless"]), "buckeroo") == []


def test_namesakes_come_most_popular_first_and_aliases_count():
    table = table_of([{"name": "Samuel", "aliases": "Sam"}, {"name": "Sam", "popularity": 5}])
    assert exact(table, "sam") == ["Sam", "Samuel"]


def test_a_wrong_digit_is_no_typo():
    table = table_of(["account 4411", "C++"])
    assert names_of(table.near("acount 4411")) == ["account 4411"]
    assert table.near("account 4412") == []


def test_a_large_table_finds_every_name_with_one_slip():
    rng = random.Random(0)
    names = [
        "".join(rng.choices(string.ascii_lowercase, k=rng.randint(5, 20))) for _ in range(SMALL + 1)
    ]
    table = table_of(names)
    assert not table.is_small
    for name in rng.sample(names, 200):
        at = rng.randrange(len(name))
        assert name in names_of(table.near(name[:at] + rng.choice(["", "q"]) + name[at + 1 :]))
