import json

import pytest

from rasa_openslot.errors import OpenSlotError
from rasa_openslot.knowledge.files import read_file
from rasa_openslot.knowledge.library import Library
from rasa_openslot.knowledge.records import Record
from rasa_openslot.knowledge.sources import Source, files_of, parse_sources
from tests.support import SHARED, write_files

AGENTS = [
    Record("agents", "007", "Zoë Bond", ("Zo", "the spy"), 1200.0, {"city": "Leeds, UK"}),
    Record("agents", "008", "No", (), 0.0, {}),
]
ROWS = [
    {"id": "007", "name": "Zoë Bond", "aliases": ["Zo", "the spy"], "popularity": 1200}
    | {"city": "Leeds, UK"},
    {"id": "008", "name": "No"},
]


def read(folder, name, content, **options):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_file(path, Source(str(path), **options)))


@pytest.mark.parametrize(
    ("suffix", "content"),
    [
        (
            "csv",
            'id,name,aliases,popularity,city\n007,Zoë Bond,Zo|the spy,1200,"Leeds, UK"\n008,No',
        ),
        (
            "CSV",
            "\ufeffOur agents, by name;;;;\r\n;;;;\r\n ID ;Name;Aliases;Popularity;city;\r\n"
            "007; Zoë  Bond ;Zo | the spy;1.200,0;Leeds, UK;\r\n;;;;\r\n\r\n008;No;;;;\r\n",
        ),
        (
            "tsv",
            "id\tNAME\talias\tpopularity\tcity\n"
            "007\tZoë Bond\tZo|the spy\t1,200\tLeeds, UK\n008\tNo\n",
        ),
        ("json", json.dumps(ROWS)),
        ("json", json.dumps({"agents": ROWS})),
        ("jsonl", "\n\n".join(map(json.dumps, ROWS))),
        (
            "yml",
            "- {id: 007, name: Zoë Bond, aliases: [Zo, the spy],\n"
            "   popularity: 1200, city: 'Leeds, UK'}\n"
            "- id: 008\n  name: No\n",
        ),
    ],
)
def test_every_format_gives_the_same_records(tmp_path, suffix, content):
    assert read(tmp_path, f"agents.{suffix}", content) == AGENTS


def test_a_type_comes_from_the_entry_then_the_record_then_the_stem(tmp_path):
    content = "name,type\nRaymond,town\nAcme,\n"
    assert [r.type for r in read(tmp_path, "things.csv", content)] == ["town", "things"]
    first = read(tmp_path, "things.csv", content, type="place")[0]
    assert (first.type, first.attributes) == ("place", {"type": "town"})


def test_lists_under_types_keep_their_types_and_one_can_be_picked(tmp_path):
    content = json.dumps(
        {"hotel": [{"id": 0, "name": "Ritz", "wifi": True}], "Album": [{"Title": "X"}]}
    )
    assert read(tmp_path, "kb.json", content) == [Record("hotel", 0, "Ritz", (), 0, {"wifi": True})]
    picked = read(tmp_path, "kb.json", content, type="album", name_field="title")
    assert [(record.type, record.name) for record in picked] == [("album", "X")]


def test_yaml_may_list_bare_names_and_share_defaults(tmp_path):
    content = "- inbox\n- &base {name: a, size: 3, open: true}\n- {<<: *base, name: b}\n"
    records = read(tmp_path, "folders.yaml", content)
    assert [record.name for record in records] == ["inbox", "a", "b"]
    assert records[2].attributes == {"size": 3, "open": True}


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("name", "content", "line", "cure"),
    [
        ("a.csv", "title,year\nUp,2009\n", 1, "name_field"),
        ("a.csv", "", 1, "header"),
        ("a.csv", "name,city\nAda,Leeds\nBo,Leeds, UK\n", 3, "quotes"),
        ("a.csv", 'name,city\nAda,Leeds\n"Bo,Leeds\nCy,York\n', 3, "Close each quoted"),
        ("a.csv", "name,city\n\n,Leeds\n", 3, "Name or remove"),
        ("a.csv", "name,Name\nAda,Bo\n", 1, "Rename"),
        ("a.csv", "name,popularity\nAda,high\n", 2, "no number"),
        ("a.csv", "name\nAda\nZoë\n".encode("latin-1"), 3, "UTF-8"),
        ("a.json", '[\n{"name": "Ada"},\n{"name": }]', 3, "Mend the JSON"),
        ("a.json", '[\n{"name": "Ada"},\n{"id": 2}]', 3, "name_field"),
        ("a.json", '{"name": "Ada"}', 1, "list of records"),
        ("a.json", "[" * 5000, 1, "nested"),
        ("a.jsonl", '{"name": "Ada"}\n{"name"\n', 2, "Mend the JSON"),
        ("a.yml", "- name: Ada\n- city: Leeds\n", 2, "name_field"),
        ("a.yml", "- name: Ada\n- name: 'Bo\n", 3, "Mend the YAML"),
        ("a.yml", "[" * 5000, 1, "nest"),
        ("a.yml", BOMB, 14, "huge"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_an_error_gives_the_file_the_line_and_the_cure(tmp_path, name, content, line, cure):
    with pytest.raises(OpenSlotError, match=rf"{name}', line {line}: .*{cure}"):
        read(tmp_path, name, content)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"path": "a", "close": True}, "Did you mean 'closed'"),
        ({"type": "city"}, "either `path` or `slot`"),
        ({"path": "a", "closed": "no"}, "true or false"),
        ({"path": "a", "columns": [3]}, "List fields"),
        ({"path": "a", "lists_hold": "x"}, "aliases or names"),
        (7, "as text"),
    ],
)
def test_a_wrong_entry_is_refused(entry, message):
    with pytest.raises(OpenSlotError, match=message):
        parse_sources([entry])


def test_a_missing_path_is_refused(tmp_path):
    with pytest.raises(OpenSlotError, match="does not exist"):
        Library.read(parse_sources(str(tmp_path / "nowhere")))


def test_a_folder_gives_its_data_files_and_yields_to_their_own_entries(tmp_path):
    names = ["a.csv", "b.csv", "sub/c.json", "README.md", ".hidden.csv", "~$a.csv"]
    write_files(tmp_path, {f"kb/{name}": "" for name in names})
    files = files_of(parse_sources(["kb", {"path": "kb/b.csv", "closed": True}]), tmp_path)
    assert [(file.path, file.closed) for file in files] == [
        ("kb/a.csv", False),
        ("kb/sub/c.json", False),
        ("kb/b.csv", True),
    ]


@pytest.mark.skipif(not SHARED.is_dir(), reason="needs the public data sets")
@pytest.mark.parametrize(
    ("folder", "name_field", "count"),
    [("cities", "name", 34_032), ("companies", "Security", 503), ("music", "name", 3826)],
)
def test_public_lists_load(folder, name_field, count):
    source = Source(str(SHARED / "data/knowledge" / folder), name_field=name_field)
    assert sum(map(len, Library.read([source]).tables)) == count
