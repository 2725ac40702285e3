import sqlite3
from contextlib import closing

import pytest

from conceptmine import ConceptMineError, Library
from conceptmine.storage import FORMAT_VERSION
from conceptmine.storage.sqlite_file import explain
from streaming.store import StoreUnavailable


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


def test_a_store_that_is_moved_to_a_network_file_system_gives_up_its_write_ahead_log(tmp_path, monkeypatch):
    def journal_with(mounts):
        (tmp_path / "mounts").write_text(f"/dev/sda / ext4 rw 0 0\n{mounts}")
        with Library(folder / "store.db") as library:
            library.add_to_block_list("casino")
        with closing(sqlite3.connect(folder / "store.db")) as connection:
            return connection.execute("PRAGMA journal_mode").fetchone()[0]

    monkeypatch.setattr("conceptmine.storage.mounts.MOUNTS", tmp_path / "mounts")
    (folder := tmp_path / "my disk").mkdir()
    remote = f"files:/home {tmp_path} nfs4 rw 0 0\n"
    assert journal_with(f"{remote}/dev/sdb {tmp_path}/my\\040disk xfs rw 0 0\n") == "wal"
    assert journal_with(remote) == "delete"


def test_every_kind_of_being_busy_is_waited_out(tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.db", isolation_level=None)) as reader:
        reader.executescript("PRAGMA journal_mode = WAL; CREATE TABLE t (a); BEGIN; SELECT * FROM t")
        with closing(sqlite3.connect(tmp_path / "a.db")) as writer:
            writer.executescript("INSERT INTO t VALUES (1)")
        with pytest.raises(sqlite3.OperationalError) as stale:
            reader.execute("INSERT INTO t VALUES (2)")
    assert stale.value.sqlite_errorname == "SQLITE_BUSY_SNAPSHOT"
    assert isinstance(explain(stale.value, tmp_path), StoreUnavailable)


def test_a_sqlite_that_is_too_old_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 26, 0))
    with pytest.raises(ConceptMineError, match=r"3\.32 or later"):
        Library(tmp_path / "store.db")


def test_the_password_in_a_url_is_not_printed():
    with pytest.raises(ConceptMineError) as refusal:
        Library("redis://admin:hunter2@localhost")
    assert "hunter2" not in str(refusal.value)
