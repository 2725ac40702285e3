"""Opening the SQLite file of a store, and refusing any other file."""

import sqlite3
import time
from contextlib import closing
from pathlib import Path

from conceptmine.storage import FORMAT_VERSION, check_format
from conceptmine.storage.mounts import is_on_network
from miner.errors import ConceptMineError
from streaming.store import StoreUnavailable

APPLICATION_ID = int.from_bytes(b"cmin")
# A writer holds the lock for one batch, so this is reached only when another process hangs.
LOCK_WAIT_SECONDS = 120
# Records run to hundreds of bytes, and load twice as fast into these as into pages of 4 kB.
PAGE_BYTES = 16384
CACHE_KILOBYTES = 32768
# Otherwise the log keeps the size of the largest batch for as long as any process has the store open.
LOG_BYTES_KEPT = 256 << 20
# The first that takes more than 999 values in a statement.
OLDEST_SQLITE = (3, 32)
PASSING_CODES = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_PROTOCOL)


def check_path(path: Path) -> None:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise ConceptMineError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and a store in a file needs "
            f"{'.'.join(map(str, OLDEST_SQLITE))} or later. Use a newer Python build, or a search server."
        )
    if path.is_dir():
        raise ConceptMineError(f"{path} is a folder. A store is a file, such as {path / 'conceptmine.db'}.")
    if not path.parent.is_dir():
        advice = " A server's address begins with http:// or https://." * (":" in path.parent.name)
        raise ConceptMineError(f"Cannot keep a store in {path.parent}: there is no such folder.{advice}")


def is_blank(path: Path) -> bool:
    """Whether `connect` would make a new store there."""
    if not path.exists() or not path.stat().st_size:
        return True
    try:
        with closing(sqlite3.connect(path, timeout=LOCK_WAIT_SECONDS)) as connection:
            return path.stat().st_size > 1 and not any(_identify(connection))
    except sqlite3.DatabaseError as error:
        raise explain(error, path) from None


def connect(path: Path) -> sqlite3.Connection:
    """A connection in autocommit mode. A missing or empty file becomes a store."""
    if not path.exists():
        # It will hold users' queries and the key to their hashed ids.
        path.touch(mode=0o600)
    if path.stat().st_size == 1:
        # SQLite would take it for an empty database, and write over it.
        raise _foreign(path)
    connection = sqlite3.connect(
        path.resolve(), timeout=LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False
    )
    try:
        _check_or_create(connection, path)
        connection.execute(f"PRAGMA cache_size = -{CACHE_KILOBYTES}")
        connection.execute(f"PRAGMA journal_size_limit = {LOG_BYTES_KEPT}")
    except BaseException:
        connection.close()
        raise
    return connection


def explain(error: sqlite3.Error, path: Path) -> ConceptMineError:
    if _kind_of(error) == sqlite3.SQLITE_NOTADB:
        return _foreign(path)
    may_pass = _kind_of(error) in PASSING_CODES
    return (StoreUnavailable if may_pass else ConceptMineError)(f"Cannot use the store {path}: {error}.")


def _kind_of(error: sqlite3.Error) -> int:
    """Python gives extended codes, such as `SQLITE_BUSY_RECOVERY`, and none for its own errors."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _foreign(path: Path) -> ConceptMineError:
    return ConceptMineError(f"{path} is not a conceptmine store. Name another file with --store.")


def _identify(connection: sqlite3.Connection) -> tuple[int, int, int]:
    application, version, tables = connection.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    return application, version, tables


def _check_or_create(connection: sqlite3.Connection, path: Path) -> None:
    application, version, tables = _identify(connection)
    if (application, version, tables) == (0, 0, 0):
        connection.execute(f"PRAGMA page_size = {PAGE_BYTES}")
        _choose_journal(connection, path)
        connection.executescript(
            f"BEGIN IMMEDIATE; PRAGMA application_id = {APPLICATION_ID};"
            f"PRAGMA user_version = {FORMAT_VERSION}; COMMIT"
        )
    elif application != APPLICATION_ID:
        raise _foreign(path)
    check_format(version, path)
    # The file may have been moved there.
    if is_on_network(path):
        _choose_journal(connection, path)


def _choose_journal(connection: sqlite3.Connection, path: Path) -> None:
    """A write-ahead log lets readers go on during a write. Shared between machines, it corrupts the file.

    When two processes race here, SQLite fails one without waiting.
    """
    mode = "DELETE" if is_on_network(path) else "WAL"
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    while True:
        try:
            connection.execute(f"PRAGMA journal_mode = {mode}")
            return
        except sqlite3.OperationalError as error:
            if _kind_of(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
