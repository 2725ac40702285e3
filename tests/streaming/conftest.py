import random
from collections import Counter, defaultdict
from contextlib import suppress
from itertools import count

import polars as pl
import pytest

from conceptmine.storage import open_store
from conceptmine.storage.sqlite import SqliteStore
from miner.logs import open_logs
from streaming.concepts import CONCEPTS
from streaming.counts import unpack
from streaming.files import ingest_files
from streaming.queries import QUERIES
from streaming.store import read_all

QUERY_TEXTS = ["red sofa", "Red Sofa", "red sofas", "best red sofa", "desk lamp", "best desk lamps", "ikea"]
TITLES = ["Red Sofa", "A desk lamp", "see: floor lamp", "see: red sofa", None]


@pytest.fixture(autouse=True)
def _without_language(plain_miner, monkeypatch):
    """These tests run the loop hundreds of times, and what a phrase means is no part of them."""
    monkeypatch.setattr("streaming.identity.variant_key", lambda phrases: phrases.str.strip_suffix("s"))
    monkeypatch.setattr("streaming.publishing.is_sensitive", lambda phrases: phrases.is_null())


@pytest.fixture
def random_clicks():
    def make(seed, rows=40):
        rng = random.Random(seed)
        return [
            {
                "query": rng.choice(QUERY_TEXTS),
                "title": rng.choice(TITLES),
                "user_id": f"person-{rng.randrange(8)}",
                "timestamp": f"2026-03-0{rng.randrange(1, 5)}T10:{rng.randrange(60):02}:00Z",
                "clicks": rng.randrange(1, 4),
            }
            for _ in range(rows)
        ]

    return make


@pytest.fixture
def ingest():
    """Ingests paths and lists of rows. A list is parsed only the first time."""
    parsed = {}

    def source_of(log):
        if not isinstance(log, list):
            return open_logs(log)[0]
        if repr(log) not in parsed:
            parsed[repr(log)] = source = open_logs(log)[0]
            source.batches = list(source.batches()).__iter__
        return parsed[repr(log)]

    return lambda store, *logs, **options: ingest_files(store, [source_of(log) for log in logs], **options)


@pytest.fixture
def new_store(tmp_path, request):
    """Makes another SQLite store, which `prepare` has filled. That is run only once."""
    numbers, prepared = count(), {}

    def make(prepare=None):
        path = tmp_path / f"other-{next(numbers)}.db"
        if prepare and prepare not in prepared:
            with open_store(path) as first:
                prepare(first)
            prepared[prepare] = path.read_bytes()
        path.write_bytes(prepared.get(prepare, b""))
        store = SqliteStore(path)
        request.addfinalizer(store.close)
        return store

    return make


@pytest.fixture
def contents():
    """All that a user could learn from a store's findings and concepts."""

    def read(store):
        queries = read_all(store, QUERIES).drop_nulls("audience")
        concepts = read_all(store, CONCEPTS).drop_nulls("status").drop("version", "is_news")
        return (
            queries.select("key", "query", "concept", "score", "audience").sort("key").rows(),
            concepts.with_columns(pl.col("queries", "merged").list.sort()).sort("key").rows(),
        )

    return read


@pytest.fixture
def stored_clicks():
    """Clicks by query key."""

    def read(store):
        sums = unpack(read_all(store, QUERIES), "counts").group_by("key").agg(pl.col("clicks").sum())
        return dict(sums.iter_rows())

    return read


@pytest.fixture
def clicks_in():
    """Clicks by query key, counted the plain way."""

    def add_up(*logs):
        sums = Counter()
        for row in (row for log in logs for row in log):
            sums[row["query"].lower().replace(" ", "")] += row.get("clicks", 1)
        return dict(sums)

    return add_up


class CrashError(Exception):
    pass


class Meddled:
    """A store as awkward as the protocol allows, which calls `before_write` with the number of each write.

    Its listings show nothing new until `catch_up`, and it writes a batch in two halves.
    """

    def __init__(self, store, before_write=lambda number: None):
        self.get, self.close, self.writes = store.get, store.close, 0
        self._store, self._before_write = store, before_write
        self._unlisted = defaultdict(set)

    def put(self, collection, records):
        halves = [half for half in (records[: len(records) // 2], records[len(records) // 2 :]) if len(half)]
        self._unlisted[collection.name].update(records["key"])
        versions = [self._write(self._store.put, collection, half) for half in halves]
        return pl.concat([pl.Series("version", dtype=pl.Int64), *versions])

    def delete(self, collection, records):
        self._write(self._store.delete, collection, records)

    def scan(self, collection, where=()):
        unlisted = list(self._unlisted[collection.name])
        return (batch.filter(~pl.col("key").is_in(unlisted)) for batch in self._store.scan(collection, where))

    def count(self, collection, where=()):
        return sum(map(len, self.scan(collection, where)))

    def catch_up(self, collection):
        self._store.catch_up(collection)
        self._unlisted[collection.name].clear()

    def _write(self, write, collection, records):
        self.writes += 1
        self._before_write(self.writes)
        return write(collection, records)


@pytest.fixture
def interrupted(new_store):
    """For each write that `work` makes, yields a store in which `interruption` came just before that write.

    With no interruption, the work crashes there.
    """

    def each(prepare, work, interruption=None):
        for moment in count(1):
            store = new_store(prepare)

            def interrupt(number, moment=moment, store=store):
                if number == moment:
                    if interruption is None:
                        raise CrashError
                    interruption(store)

            meddled = Meddled(store, interrupt)
            with suppress(CrashError):
                work(meddled)
            if meddled.writes < moment:
                assert moment > 3
                return
            yield store

    return each
