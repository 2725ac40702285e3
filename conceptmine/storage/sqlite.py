"""The store in SQLite: a table for each collection, a column for each listed field, JSON for the rest."""

import json
import secrets
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec
import polars as pl

from conceptmine.storage.sqlite_file import check_path, connect, explain
from streaming.store import ABSENT, Collection, Order, Where

# Bounds the Python objects alive at once, in a scan and in a put.
BATCH_RECORDS = 20_000
# Many rows to a statement load nearly twice as fast as one. SQLite allows it 32,766 values.
STATEMENT_ROWS = 100
AMONG = "IN (SELECT value FROM json_each(?))"
EPOCH = date(1970, 1, 1)


class SqliteStore:
    """Safe to share between threads, and to open from several processes on one machine."""

    def __init__(self, path: Path) -> None:
        check_path(path)
        self._path = path
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._tables: set[str] = set()
        if path.exists():
            with self._connected():
                pass

    def get(self, collection: Collection, keys: pl.Series) -> pl.DataFrame:
        if keys.is_empty() or not self._has_table(collection):
            return collection.empty()
        return _decode(
            collection, self._select(collection, f"WHERE key {AMONG}", [_json_array(keys.to_list())])
        )

    def put(self, collection: Collection, records: pl.DataFrame) -> pl.Series:
        if records.is_empty():
            return pl.Series("version", dtype=pl.Int64)
        # Unlike a count, a random version cannot come back after its record is deleted and made again.
        version = 1 + secrets.randbits(46)
        # Encoding comes before the lock, which other threads and processes may be waiting for.
        rows = _encode(collection, records)
        with self._transaction() as connection:
            is_new_table = not self._has_table(collection)
            if is_new_table:
                connection.execute(_table_definition(collection))
            current = records["version"] == _stored_versions(connection, collection, records["key"])
            _write(connection, collection, rows if current.all() else rows.filter(current), version)
            if is_new_table and collection.index:
                connection.execute(_index_definition(collection))
        return pl.select(version=pl.when(current).then(pl.lit(version, pl.Int64))).to_series()

    def delete(self, collection: Collection, records: pl.DataFrame) -> None:
        if records.is_empty() or not self._has_table(collection):
            return
        statement = f'DELETE FROM "{collection.name}" WHERE key = ? AND version = ?'
        with self._transaction() as connection:
            connection.executemany(statement, records.select("key", "version").iter_rows())

    def page(
        self,
        collection: Collection,
        where: Sequence[Where] = (),
        order: Order | None = None,
        *,
        limit: int,
        offset: int = 0,
    ) -> pl.DataFrame:
        order = order or Order()
        condition, values = _condition(collection, where)
        direction = "DESC" if order.descending else "ASC"
        ordering = f"ORDER BY {_column(collection, order.field)} {direction} NULLS LAST, key"
        # Choosing the rows first keeps the bodies of all the others out of the sort.
        chosen = f'SELECT rowid FROM "{collection.name}" WHERE {condition} {ordering} LIMIT ? OFFSET ?'
        clauses = f"WHERE rowid IN ({chosen}) {ordering}"
        return _decode(collection, self._select(collection, clauses, [*values, limit, offset]))

    def scan(self, collection: Collection, where: Sequence[Where] = ()) -> Iterator[pl.DataFrame]:
        condition, values = _condition(collection, where)
        # No cursor stays open between batches. By way of an index, each batch would sort all matches anew.
        clauses = f"NOT INDEXED WHERE rowid > ? AND {condition} ORDER BY rowid LIMIT {BATCH_RECORDS}"
        last_row = 0
        while rows := self._select(collection, clauses, [last_row, *values]):
            last_row = rows[-1][0]
            yield _decode(collection, rows)

    def count(self, collection: Collection, where: Sequence[Where] = ()) -> int:
        condition, values = _condition(collection, where)
        if not self._has_table(collection):
            return 0
        # Without a WHERE clause, SQLite counts by the page.
        statement = f'SELECT count(*) FROM "{collection.name}"' + (f" WHERE {condition}" if where else "")
        with self._connected() as connection:
            return int(connection.execute(statement, values).fetchone()[0])

    def catch_up(self, collection: Collection) -> None:
        """Listings never lag here."""

    def close(self) -> None:
        with self._lock:
            if self._connection is not None:
                self._connection.close()
                self._connection = None

    def collection_names(self) -> list[str]:
        """Those that have been written to."""
        if not self._path.exists():
            return []
        with self._connected() as connection:
            tables = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
            return [name for (name,) in tables if not name.startswith("sqlite_")]

    def _select(self, collection: Collection, clauses: str, values: list[Any]) -> list[tuple[Any, ...]]:
        if not self._has_table(collection):
            return []
        statement = (
            f'SELECT rowid, version, {_names(_columns(collection))} FROM "{collection.name}" {clauses}'
        )
        with self._connected() as connection:
            return connection.execute(statement, values).fetchall()

    def _has_table(self, collection: Collection) -> bool:
        if collection.name not in self._tables:
            self._tables = set(self.collection_names())
        return collection.name in self._tables

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                self._connection = self._connection or connect(self._path)
                yield self._connection
            except sqlite3.ProgrammingError:
                raise
            except sqlite3.DatabaseError as error:
                raise explain(error, self._path) from error

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._connected() as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection


def _columns(collection: Collection) -> list[str]:
    # The body comes last, so that a listing passes over a record without reading it.
    return ["key", *collection.listed, "_body"]


def _names(columns: Sequence[str]) -> str:
    return ", ".join(f'"{name}"' for name in columns)


def _column(collection: Collection, field: str) -> str:
    if field != "key" and field not in collection.listed:
        raise ValueError(f"{collection.name} cannot be listed by {field!r}")
    return f'"{field}"'


def _table_definition(collection: Collection) -> str:
    fields = _names(_columns(collection)[1:])
    return f'CREATE TABLE "{collection.name}" (key TEXT NOT NULL UNIQUE, version INTEGER NOT NULL, {fields})'


def _index_definition(collection: Collection) -> str:
    return f'CREATE INDEX "{collection.name} index" ON "{collection.name}" ({_names(collection.index)}, key)'


def _encode(collection: Collection, records: pl.DataFrame) -> pl.DataFrame:
    fields = list(_body_fields(collection))
    # As bytes, the JSON reaches SQLite without being decoded and encoded again by Python.
    body = pl.struct(fields).struct.json_encode().cast(pl.Binary) if fields else pl.lit(None)
    listed = [pl.col(name).to_physical() for name in collection.listed]
    return records.select("key", *listed, body.alias("_body"))


def _write(connection: sqlite3.Connection, collection: Collection, rows: pl.DataFrame, version: int) -> None:
    rows = rows.sort("key")
    size = STATEMENT_ROWS * rows.width
    for batch in rows.iter_slices(BATCH_RECORDS):
        values: list[object] = [None] * (batch.height * batch.width)
        for place, column in enumerate(batch):
            values[place :: batch.width] = column.to_list()
        for start in range(0, len(values), size):
            part = values[start : start + size]
            connection.execute(_upsert(collection, len(part) // rows.width), [version, *part])


@lru_cache
def _upsert(collection: Collection, rows: int) -> str:
    columns = _columns(collection)
    row = f"(?1, {'?, ' * (len(columns) - 1)} CAST(? AS TEXT))"
    updates = ", ".join(f'"{name}" = excluded."{name}"' for name in ["version", *columns[1:]])
    return (
        f'INSERT INTO "{collection.name}" (version, {_names(columns)}) VALUES {", ".join([row] * rows)} '
        f"ON CONFLICT (key) DO UPDATE SET {updates}"
    )


def _stored_versions(connection: sqlite3.Connection, collection: Collection, keys: pl.Series) -> pl.Series:
    statement = f'SELECT key, version FROM "{collection.name}" WHERE key {AMONG}'
    wanted = keys.to_list()
    stored = dict(connection.execute(statement, [_json_array(wanted)]).fetchall())
    return pl.Series([stored.get(key, ABSENT) for key in wanted], dtype=pl.Int64)


def _condition(collection: Collection, where: Sequence[Where]) -> tuple[str, list[Any]]:
    tests, values = ["true"], []
    for condition in where:
        column, value = _column(collection, condition.field), condition.value
        if condition.test == "in":
            tests.append(f"{column} {AMONG}")
            values.append(json.dumps(value, default=_plain))
        else:
            tests.append(
                f"instr({column}, ?)" if condition.test == "contains" else f"{column} {condition.test} ?"
            )
            values.append(_plain(value))
    return " AND ".join(tests), values


def _plain(value: object) -> Any:
    return (value - EPOCH).days if isinstance(value, date) else value


def _json_array(values: object) -> str:
    return msgspec.json.encode(values).decode()


def _body_fields(collection: Collection) -> dict[str, pl.DataType]:
    return {name: dtype for name, dtype in collection.fields.items() if name not in collection.listed}


def _decode(collection: Collection, rows: list[tuple[Any, ...]]) -> pl.DataFrame:
    if not rows:
        return collection.empty()
    _, *values = zip(*rows, strict=True)
    names = ["version", *_columns(collection)]
    records = pl.DataFrame(dict(zip(names, values, strict=True)))
    if fields := _body_fields(collection):
        records = records.with_columns(pl.col("_body").str.json_decode(pl.Struct(fields)).struct.unnest())
    return records.select(pl.col(name).cast(dtype) for name, dtype in collection.schema.items())
