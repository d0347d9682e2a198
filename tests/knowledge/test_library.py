import gc
import weakref

import pytest

from rasa_openslot.knowledge.indexer import LARGE_BYTES
from rasa_openslot.knowledge.library import Library
from rasa_openslot.knowledge.sources import Source
from tests.support import write_files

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


@pytest.mark.parametrize("content", ["", "na", "name,ci", GOOD[:24], 'name,city\n"Ada', "\0\0"])
def test_a_broken_file_leaves_the_last_good_data(library, tmp_path, caplog, content):
    (tmp_path / "kb/people.csv").write_text(content)
    catch_up(library)
    assert names(library) == ["Ada", "Bo", "Cy"]
    assert "people.csv" in caplog.text and "last good data" in caplog.text
    (tmp_path / "kb/people.csv").write_text("name\nEve\n")
    catch_up(library)
    assert names(library) == ["Eve"]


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
    assert names(library) == ["Ada", "Bo", "Cy"]
    (tmp_path / "kb/people-2.csv").write_text("name\nEve\n")
    catch_up(library)
    catch_up(library)
    assert names(library) == ["Eve"]


def test_a_large_file_is_indexed_by_another_process(library, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("rasa_openslot.knowledge.indexer.index_records", None)
    monkeypatch.setattr("rasa_openslot.knowledge.table.index_records", None)
    content = "name\n" + "".join(f"person {number:06}\n" for number in range(LARGE_BYTES // 13))
    for ending in ("", "one,too many\n"):
        (tmp_path / "kb/people.csv").write_text(content + ending)
        catch_up(library)
        assert len(library.tables[0]) == LARGE_BYTES // 13
    assert f"line {LARGE_BYTES // 13 + 2}" in caplog.text


def test_the_snapshot_serves_without_the_files_and_catches_up_with_them(library, tmp_path):
    library.save(tmp_path)
    (tmp_path / "kb/people.csv").unlink()
    loaded = Library.load(tmp_path)
    loaded.watch()
    assert names(loaded) == ["Ada", "Bo", "Cy"]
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
