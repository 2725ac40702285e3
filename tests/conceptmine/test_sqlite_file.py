import sqlite3
from contextlib import closing

import pytest

from conceptmine import ConceptMineError, Library
from conceptmine.storage import FORMAT_VERSION


def test_a_store_of_a_newer_format_is_refused(tmp_path):
    with Library(tmp_path / "new.db") as library:
        library.add_to_block_list("casino")
    with closing(sqlite3.connect(tmp_path / "new.db")) as connection:
        connection.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    with pytest.raises(ConceptMineError, match="Upgrade"):
        Library(tmp_path / "new.db")


def test_other_files_are_refused_and_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as connection:
        connection.execute("CREATE TABLE orders (id)")
    (tmp_path / "clicks.csv").write_text("query,title\nred sofa,Red Sofa\n")
    (tmp_path / "short.txt").write_text("x")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for path in before:
        with pytest.raises(ConceptMineError, match="not a conceptmine store"):
            Library(path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(("name", "cause"), [(".", "is a folder"), ("nowhere/store.db", "no such folder")])
def test_a_path_that_cannot_hold_a_store_is_explained(tmp_path, name, cause):
    with pytest.raises(ConceptMineError, match=cause):
        Library(tmp_path / name)


def test_reading_makes_no_file_and_writing_makes_a_private_one(tmp_path):
    with Library(tmp_path / "store.db") as library:
        assert library.list_concepts() == []
        assert list(tmp_path.iterdir()) == []
        library.add_to_block_list("casino")
    assert (tmp_path / "store.db").stat().st_mode & 0o077 == 0


def test_the_password_in_a_url_is_not_printed():
    with pytest.raises(ConceptMineError) as refusal:
        Library("redis://admin:hunter2@localhost")
    assert "hunter2" not in str(refusal.value)
