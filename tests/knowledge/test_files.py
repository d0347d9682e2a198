"""Files as people, spreadsheets and APIs save them."""

import csv
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rasa_openslot.errors import OpenSlotError
from rasa_openslot.knowledge.files import read_file
from rasa_openslot.knowledge.sources import Source
from tests.knowledge.workbooks import write_ods, write_xlsx

KEYS = ["dish", "drink", "client"]


@pytest.fixture
def read(tmp_path):
    def read(name, content=None, **options):
        path = tmp_path / name
        if content is not None:
            text = content if isinstance(content, str | bytes) else json.dumps(content)
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return list(read_file(path, Source(str(path), **options), KEYS))

    return read


def names(records):
    return [record.name for record in records]


def typed(records):
    return [(record.type, record.name) for record in records]


@pytest.mark.parametrize(
    ("cell", "aliases"),
    [
        ("fries, frites", ("fries", "frites")),
        ("fries;frites, thin", ("fries", "frites, thin")),
        ("fries\nfrites", ("fries", "frites")),
        ("fries; salted|frites", ("fries; salted", "frites")),
        ("fries, thin|", ("fries, thin",)),
        ("1,000 fries", ("1,000 fries",)),
    ],
)
def test_aliases_are_split_at_the_strongest_separator(read, cell, aliases):
    assert read("dishes.csv", f'name,aliases\nChips,"{cell}"\n')[0].aliases == aliases


SOUP = [{"name": "Soup"}]


@pytest.mark.parametrize(
    ("file", "document", "kind"),
    [
        ("dishes", {"total": 1, "next": None, "matches": SOUP, "errors": []}, "dishes"),
        ("starters", {"ok": True, "data": SOUP}, "starters"),
        ("starters", {"response": {"page": 1, "items": SOUP}}, "starters"),
        ("export", {"data": {"drinks": SOUP}}, "drinks"),
        ("dishes", {"names": ["Soup"]}, "dishes"),
        ("export", {"version": 2, "starter": SOUP}, "starter"),
        ("export", {"starter": ["Soup"]}, "starter"),
    ],
)
def test_a_wrapper_is_no_type(read, file, document, kind):
    assert typed(read(f"{file}.json", document)) == [(kind, "Soup")]


def test_lists_beside_one_of_a_key_stay_types(read):
    records = read("dishes.json", {"dish": SOUP, "waiter": [{"name": "Ida"}]})
    assert typed(records) == [("dish", "Soup"), ("waiter", "Ida")]


def test_a_mapping_to_bare_names_needs_its_reading(read, caplog):
    content = "Chips: [fries, frites]\nSoup: []\n"
    with pytest.raises(OpenSlotError, match=r"'Chips' may be.*hold: aliases.*hold: names"):
        read("dishes.yml", content)
    records = read("dishes.yml", content, lists_hold="aliases")
    assert [(r.name, r.aliases) for r in records] == [("Chips", ("fries", "frites")), ("Soup", ())]
    records = read("dishes.yml", content, lists_hold="names")
    assert typed(records) == [("dishes", "fries"), ("dishes", "frites")]
    assert read("menu.yml", content)[0].type == "Chips" and "lists_hold" in caplog.text


def test_a_type_that_is_no_key_is_an_attribute_in_a_file_named_after_one(read):
    content = "name,TYPE\nIda,Retail\nCola,drinks\n"
    first, second = read("Clients.csv", content)
    assert (first.type, first.attributes) == ("Clients", {"TYPE": "Retail"})
    assert (second.type, second.attributes) == ("drinks", {})
    assert read("export.csv", content)[0].type == "Retail"
    assert read("export.csv", content, columns=["type"])[0].columns == (("Retail",),)


@pytest.mark.parametrize(
    "content",
    [
        "Soup\nFish, fried\n",
        "\ufeff\r\n Soup \r\n\r\nFish, fried",
        "Name\nSoup\nFish, fried\n",
        "name\tprice\nSoup\t3\nFish, fried\t9\n",
        "price;name\n3;Soup\n9;Fish, fried\n",
    ],
)
def test_a_text_file_is_a_list_or_a_table(read, content):
    assert names(read("dishes.txt", content)) == ["Soup", "Fish, fried"]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("suffix", ["txt", "csv"])
def test_another_encoding_is_named(read, suffix, encoding):
    with pytest.raises(OpenSlotError, match=r"not UTF-8.*UTF-16"):
        read(f"dishes.{suffix}", "name\r\nSoup\r\n".encode(encoding))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("name,,\nSoup,hot,\nName,cold,new\nPie,,\n", ["Soup", "Name", "Pie"]),
        ("name,heat,\nName,cold,new\nPie,,\n", ["Name", "Pie"]),
        ("name,heat,\nSoup,hot,\n\nName,cold,12\n", ["Soup", "Name"]),
        ("Name\nSoup\nName\n", ["Soup", "Name"]),
        ("Name,,\nas of May,,\nname,heat,price\nSoup,hot,3\n", ["Soup"]),
        ("Name:,Menu\nBy:,Ida\n\nname,heat,price\nSoup,hot,3\n", ["Soup"]),
        ("name,heat\nSoup,hot\nname,heat\nPie,hot\n", ["Soup", "Pie"]),
        ("sep=|\r\nname\r\nFish, fried; cold\r\n", ["Fish, fried; cold"]),
        ('\ufeff"SEP=;"\nname;heat\nSoup;hot\n', ["Soup"]),
        ('"Net\nweight";Name\n3,5;Soup\n', ["Soup"]),
    ],
)
def test_the_header_is_found(read, content, expected):
    assert names(read("dishes.csv", content)) == expected


def test_two_possible_headers_are_refused(read):
    with pytest.raises(OpenSlotError, match="line 1: both this row and line 4"):
        read("dishes.csv", "Name,Menu,\nBy,Ida,\n,,\nname,heat,price\nSoup,hot,3\n")


def test_columns_that_differ_only_in_symbols_are_both_kept(read):
    [soup] = read("dishes.csv", 'name,Fat %,Fat,"Net\r\nweight"\nSoup,2,5,300\n', columns=["Fat"])
    assert soup.attributes == {"Fat %": "2", "Fat": "5", "Net weight": "300"}
    assert soup.columns == (("5",),)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(st.tuples(*[st.text('ab ,;|\t"\né', min_size=1, max_size=6)] * 2), max_size=5),
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n"]),
)
def test_what_a_spreadsheet_writes_is_read_back(tmp_path_factory, rows, separator, newline):
    rows = [("x" + name, note) for name, note in rows]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=newline)
    writer.writerows([("name", "note"), *rows])
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_bytes(text.getvalue().encode())
    assert [(r.name, r.attributes.get("note", "")) for r in read_file(path, Source(str(path)))] == [
        (" ".join(name.split()), note.strip()) for name, note in rows
    ]


@pytest.mark.parametrize(("suffix", "write"), [("xlsx", write_xlsx), ("ods", write_ods)])
def test_a_workbook_gives_what_its_csv_gives(read, tmp_path, suffix, write):
    rows = [["Menu"], [""], ["id", "Name", "price"], ["007", "Soup", 3], [8, 1664, 2.5]]
    write(tmp_path / f"dishes.{suffix}", {"Tabelle1": rows})
    as_text = "".join(",".join(map(str, row)) + "\n" for row in rows)
    assert read(f"dishes.{suffix}") == read("dishes.csv", as_text)


@pytest.mark.parametrize(
    ("file", "sheets", "kinds"),
    [
        ("menu", ["Drinks", "Starters"], ["Drinks", "Starters"]),
        ("menu", ["Sheet1", "Sheet2"], ["menu", "menu"]),
        ("menu", ["Export"], ["menu"]),
        ("dishes", ["Lunch", "Dinner"], ["dishes", "dishes"]),
    ],
)
def test_sheets_are_types_where_their_names_say_so(read, tmp_path, file, sheets, kinds):
    write_xlsx(tmp_path / f"{file}.xlsx", dict.fromkeys(sheets, (["name"], ["Soup"])))
    assert [record.type for record in read(f"{file}.xlsx")] == kinds


def test_a_workbooks_faults_are_named(read, tmp_path, caplog, monkeypatch):
    sheets = {"Old": [["name"], ["Gruel"]], "New": [[], ["name", "price"], ["", 3]]}
    write_xlsx(tmp_path / "dishes.xlsx", sheets, hidden=["Old"])
    with pytest.raises(OpenSlotError, match=r"sheet New', line 3: .*Name or remove"):
        read("dishes.xlsx")
    assert "hidden" in caplog.text
    with pytest.raises(OpenSlotError, match=r"no field 'title' \(found: 'name'"):
        read("dishes.xlsx", name_field="title")
    monkeypatch.setattr("rasa_openslot.knowledge.grids.MAX_WORKBOOK_BYTES", 100)
    with pytest.raises(OpenSlotError, match="Save it as CSV"):
        read("dishes.xlsx")
