import gc
import os
import shutil
import sys
import weakref

import pytest

from rasa_openslot.errors import OpenSlotError
from rasa_openslot.knowledge.indexer import LARGE_BYTES
from rasa_openslot.knowledge.library import Library
from rasa_openslot.knowledge.sources import Source, parse_sources
from rasa_openslot.text.names import fold
from tests.deployment.archives import unpack
from tests.knowledge.workbooks import write_xlsx
from tests.support import ROOT, write_files

GOOD = "name,city\nAda,Leeds\nBo,York\nCy,Hull\n"


@pytest.fixture
def library(tmp_path, monkeypatch):
    monkeypatch.chdir(write_files(tmp_path, {"kb/people.csv": GOOD}))
    return Library.read([Source("kb"), Source(slot="mine")])


def names(library):
    return [table.record(row)["name"] for table in library.tables for row in range(len(table))]


def catch_up(library):
    for thread in library.poll() + library.poll():
        thread.join()


def test_edits_and_new_files_apply(library, tmp_path):
    write_files(tmp_path, {"kb/people.csv": GOOD + "Di", "kb/pets.yml": "- Rex\n"})
    catch_up(library)
    assert names(library) == ["Ada", "Bo", "Cy", "Di", "Rex"]
    (tmp_path / "kb/people.csv").write_text("name,city\nAda,Leeds")
    catch_up(library)
    assert names(library) == ["Ada", "Rex"]


def test_a_file_that_is_still_changing_is_not_read(library, tmp_path):
    for end in (20, 28):
        (tmp_path / "kb/people.csv").write_text(GOOD[:end])
        assert library.poll() == []


@pytest.mark.parametrize("content", ["", "na", 'name,city\n"Ada', "\0\0"])
def test_a_broken_file_leaves_the_last_good_data(library, tmp_path, caplog, content):
    (tmp_path / "kb/people.csv").write_text(content)
    catch_up(library)
    assert names(library) == ["Ada", "Bo", "Cy"]
    assert "people.csv" in caplog.text and "last good data" in caplog.text
    (tmp_path / "kb/people.csv").write_text("name\nEve\n")
    catch_up(library)
    assert names(library) == ["Eve"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (GOOD[:24], ["Ada", "Bo"]),
        ("name,ci", []),
        ("name,city\nAda,Leeds\nEve,Bath", ["Ada", "Eve"]),
    ],
)
def test_a_still_file_that_parses_is_taken_as_whole(
    library, tmp_path, monkeypatch, content, expected
):
    monkeypatch.setattr("rasa_openslot.knowledge.library.EMPTIED_SECONDS", 0)
    (tmp_path / "kb/people.csv").write_text(content)
    catch_up(library)
    assert names(library) == expected


def test_a_header_alone_empties_a_list_only_if_no_rows_follow(library, tmp_path, monkeypatch):
    monkeypatch.setattr("rasa_openslot.knowledge.library.EMPTIED_SECONDS", 600)
    (tmp_path / "kb/people.csv").write_text("name\n")
    [waiting] = library.poll() + library.poll()
    waiting.join(0.3)
    (tmp_path / "kb/people.csv").write_text("name,city\n")
    waiting.join()
    assert names(library) == ["Ada", "Bo", "Cy"]
    monkeypatch.setattr("rasa_openslot.knowledge.library.EMPTIED_SECONDS", 0)
    catch_up(library)
    assert names(library) == []


def test_a_replaced_file_takes_its_records_along(library, tmp_path, monkeypatch):
    monkeypatch.setattr("rasa_openslot.knowledge.library.EMPTIED_SECONDS", 0)
    catch_up(library)
    (tmp_path / "kb/people.csv").unlink()
    catch_up(library)
    assert names(library) == []
    (tmp_path / "kb/people-2.csv").write_text("name\nEve\n")
    catch_up(library)
    catch_up(library)
    assert names(library) == ["Eve"]


def test_a_large_file_is_indexed_by_another_process(library, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("rasa_openslot.knowledge.table.index_records", None)
    content = "name\n" + "".join(f"person {number:06}\n" for number in range(LARGE_BYTES // 13))
    for ending in ("", "one,too many\n"):
        (tmp_path / "kb/people.csv").write_text(content + ending)
        catch_up(library)
        assert len(library.tables[0]) == LARGE_BYTES // 13
    assert f"line {LARGE_BYTES // 13 + 2}" in caplog.text


def restarted(folder):
    loaded = Library.load(folder)
    loaded.watch()
    return loaded


def test_a_file_that_is_absent_for_a_moment_keeps_its_records(library, tmp_path):
    (tmp_path / "kb/people.csv").unlink()
    catch_up(library)
    assert names(library) == ["Ada", "Bo", "Cy"]


@pytest.mark.parametrize(
    ("entries", "deleted", "expected"),
    [
        (["kb"], "kb/people.csv", ["Rex"]),
        (["kb"], "kb/zoo", ["Ada"]),
        (["kb"], "kb", ["Ada", "Rex"]),
        (["kb/zoo/pets.txt"], "kb/zoo/pets.txt", []),
        (["kb/zoo/pets.txt"], "kb/zoo", ["Rex"]),
        (["kb", "kb/zoo/pets.txt"], "kb/zoo", ["Ada"]),
        (["ships.txt"], "ships.txt", []),
    ],
)
def test_deleted_records_stay_gone_while_their_folder_is_there(
    tmp_path, monkeypatch, entries, deleted, expected
):
    files = {"kb/people.csv": "name\nAda\n", "kb/zoo/pets.txt": "Rex\n", "ships.txt": "Argo\n"}
    monkeypatch.chdir(write_files(tmp_path, files))
    Library.read(parse_sources(entries)).save(tmp_path)
    (shutil.rmtree if (tmp_path / deleted).is_dir() else os.remove)(deleted)
    assert names(restarted(tmp_path)) == expected


@pytest.mark.parametrize(
    ("file", "expected"),
    [("ships.txt", ["Argo"]), ("data/ships.txt", ["Argo"]), ("kb/ships.txt", [])],
)
def test_folders_that_every_project_has_prove_no_deletion(tmp_path, monkeypatch, file, expected):
    monkeypatch.chdir(write_files(tmp_path / "trained", {file: "Argo"}))
    Library.read([Source(file)]).save(tmp_path)
    monkeypatch.chdir(write_files(tmp_path / "served", {"data/nlu.yml": "", "kb/.keep": ""}))
    assert names(restarted(tmp_path)) == expected


def test_a_snapshot_of_an_earlier_release_opens_whole_and_gains_parts(tmp_path, monkeypatch):
    unpack(ROOT / "tests/deployment/format_1.tar.gz", tmp_path)
    monkeypatch.chdir(write_files(tmp_path, {"data/nlu.yml": ""}))
    [table] = restarted(next(tmp_path.glob("components/*KeyResolver*"))).tables
    assert len(table) == 2
    assert list(table.containing(fold(table.record(0)["name"]), table.types))


def test_no_file_is_skipped_without_a_word(library, tmp_path, caplog):
    skipped = ["kb/old.xls", "kb/sub/notes", "kb/README.txt"]
    write_files(tmp_path, dict.fromkeys([*skipped, "kb/.hidden", "kb/~$people.xlsx"], "x"))
    for look in (lambda: Library.read([Source("kb")]), lambda: catch_up(library)):
        caplog.clear()
        look()
        assert sorted(message.split("'")[1] for message in caplog.messages) == sorted(skipped)


def test_columns_are_closed_types_that_follow_edits_and_are_saved(tmp_path, monkeypatch):
    content = "name,Finish,sizes\nDesk,Oak,S|M\nStool,oak,M\nShelf,,L\n"
    monkeypatch.chdir(write_files(tmp_path, {"kb/goods.csv": content, "kb/shops.txt": "Hub"}))
    Library.read(parse_sources({"path": "kb", "columns": ["finish", "sizes"]})).save(tmp_path)
    library = restarted(tmp_path)
    assert names(library) == ["Desk", "Stool", "Shelf", "Oak", "S", "M", "L", "Hub"]
    assert [(table.types, table.closed) for table in library.tables[:3]] == [
        (["goods"], False),
        (["finish"], True),
        (["sizes"], True),
    ]
    assert library.tables[0].record(0)["attributes"] == {"Finish": "Oak", "sizes": "S|M"}
    (tmp_path / "kb/goods.csv").write_text("name,Finish,sizes\nDesk,Ash,S\n")
    catch_up(library)
    assert names(library) == ["Desk", "Ash", "S", "Hub"]


def test_a_misspelt_column_is_refused(library):
    with pytest.raises(OpenSlotError, match=r"'citty'.*Did you mean 'city'"):
        Library.read([Source("kb", columns=("citty",))])


def test_a_workbook_is_indexed_with_its_warnings_and_errors(library, tmp_path, caplog):
    write_xlsx(tmp_path / "kb/pets.xlsx", {"Sheet1": [["name"], ["Rex"]], "Notes": [["to do"]]})
    assert names(Library.read([Source("kb")]))[-1] == "Rex"
    assert "sheet Notes' is left out" in caplog.text
    (tmp_path / "kb/pets.xlsx").write_text("name\nRex\n")
    with pytest.raises(OpenSlotError, match="no readable workbook"):
        Library.read([Source("kb")])


@pytest.mark.skipif(sys.platform != "linux", reason="the reader's memory is limited only on Linux")
def test_a_sheet_that_no_memory_holds_is_refused(library, tmp_path):
    write_xlsx(tmp_path / "kb/pets.xlsx", {"Sheet1": [["name"], ["Rex"]]}, stray_cell="ZZ1000000")
    with pytest.raises(OpenSlotError, match=r"pets.xlsx' failed: memory.*stray cells"):
        Library.read([Source("kb")])


def test_the_snapshot_serves_without_the_folder_and_catches_up_with_it(library, tmp_path):
    library.save(tmp_path)
    (tmp_path / "kb/people.csv").unlink()
    assert names(restarted(tmp_path)) == []
    (tmp_path / "kb").rmdir()
    assert names(restarted(tmp_path)) == ["Ada", "Bo", "Cy"]
    (tmp_path / "kb").mkdir()
    (tmp_path / "kb/people.csv").write_text("name\nEve\n")
    loaded = Library.load(tmp_path)
    loaded.watch()
    assert names(loaded) == ["Eve"]


def test_the_watcher_does_not_keep_a_replaced_library_alive(tmp_path):
    library = Library([Source(str(tmp_path))], {})
    library.watch()
    reference = weakref.ref(library)
    del library
    for _ in range(100):  # The watcher holds it for the moment of a poll.
        gc.collect()
        if reference() is None:
            break
    assert reference() is None


def test_a_faulty_slot_is_skipped_without_logging_its_values(library, caplog):
    assert len(library.tables_of_slots({"mine": ["a", {"name": "b"}]})[0]) == 2
    assert library.tables_of_slots({"mine": [{"secret": "hunter2"}]}) == ()
    assert "'mine'" in caplog.text and "secret" not in caplog.text
