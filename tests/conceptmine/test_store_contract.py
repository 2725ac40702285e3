"""What every back end must do."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from conceptmine.storage import open_store
from streaming.store import ABSENT, Collection, Order, Where, keys_of, read_all

PART = pl.Struct({"day": pl.Date(), "sizes": pl.List(pl.Int64())})
THINGS = Collection(
    "things",
    pl.Schema(
        {
            "name": pl.String(),
            "count": pl.Int64(),
            "weight": pl.Float64(),
            "day": pl.Date(),
            "flag": pl.Boolean(),
            "note": pl.String(),
            "parts": pl.List(PART),
        }
    ),
    listed=("name", "count", "weight", "day", "flag"),
    index=("flag", "count"),
)

AWKWARD = [
    "'; DROP TABLE things; --",
    '"quoted" \\ back',
    "100%",
    "_",
    "*",
    "省油的汽车 🚗",
    "007",
    "null",
    "长" * 1000,
]


def things(*rows):
    return pl.DataFrame([{"version": ABSENT, **row} for row in rows], THINGS.schema)


def listed(store, *where, order=None, limit=100, offset=0):
    store.catch_up(THINGS)
    return store.page(THINGS, where, order, limit=limit, offset=offset)["key"].to_list()


@pytest.fixture
def filled(store):
    rows = [
        {"key": "a", "name": "red sofa", "count": 3, "weight": 0.5, "day": date(2026, 1, 3), "flag": True},
        {
            "key": "b",
            "name": "100% wool",
            "count": 10,
            "weight": 0.25,
            "day": date(2026, 1, 1),
            "flag": False,
        },
        {"key": "c", "name": "sofa bed", "count": 3, "weight": 2.0, "day": date(2026, 1, 2), "flag": True},
        {"key": "d"},
    ]
    store.put(THINGS, things(*rows))
    return store


def test_an_unused_collection_is_empty(store):
    assert store.get(THINGS, keys_of("a")).schema == THINGS.schema
    assert (len(store.get(THINGS, keys_of("a"))), store.count(THINGS), listed(store)) == (0, 0, [])
    assert list(store.scan(THINGS)) == []
    assert store.put(THINGS, THINGS.empty()).is_empty()


def test_records_come_back_as_they_were_put(store):
    parts = [{"day": date(1969, 12, 31), "sizes": [2**62, -1]}, {"day": None, "sizes": []}]
    records = things(
        *({"key": text, "name": text, "note": text + "\n\x00\t", "parts": []} for text in AWKWARD),
        {
            "key": "full",
            "count": 2**62,
            "weight": 0.1,
            "day": date(2099, 1, 1),
            "flag": False,
            "parts": parts,
        },
        {"key": "bare"},
    )
    versions = store.put(THINGS, records)
    found = store.get(THINGS, pl.concat([records["key"], keys_of("missing", "full")]))
    assert_frame_equal(found.sort("key"), records.with_columns(versions).sort("key"), check_exact=True)


def test_a_record_of_many_megabytes_comes_back_beside_small_ones(store):
    texts = Collection("texts", pl.Schema({"lines": pl.List(pl.String())}))
    lines = [f"省油的汽车 {number} {'fuel-efficient cars ' * 10}" for number in range(100_000)]
    records = pl.DataFrame({"key": ["large", "small"], "version": ABSENT, "lines": [lines, ["_zstd"]]})
    assert not store.put(texts, records).has_nulls()
    assert store.get(texts, records["key"]).sort("key")["lines"].to_list() == [lines, ["_zstd"]]


def test_records_last_after_closing(location):
    with open_store(location) as store:
        store.put(THINGS, things({"key": "a", "count": 1}))
    with open_store(location) as store:
        assert store.get(THINGS, keys_of("a"))["count"].to_list() == [1]


def test_only_records_with_a_stale_version_are_rejected(filled):
    read = filled.get(THINGS, keys_of("a", "b")).sort("key")
    filled.put(THINGS, read.head(1).with_columns(count=4))
    attempts = pl.concat([read, things({"key": "c"}, {"key": "e"}, {"key": "f", "version": 7})])
    versions = filled.put(THINGS, attempts.with_columns(count=pl.lit(99, pl.Int64)))
    assert versions.is_not_null().to_list() == [False, True, False, True, False]
    counts = dict(read_all(filled, THINGS).select("key", "count").iter_rows())
    assert counts == {"a": 4, "b": 99, "c": 3, "d": None, "e": 99}


def test_deleting_checks_the_version(filled):
    read = filled.get(THINGS, keys_of("a", "b")).sort("key")
    filled.put(THINGS, read.head(1))
    filled.delete(THINGS, read)
    assert listed(filled) == ["a", "c", "d"]


def test_an_old_version_does_not_fit_a_record_that_was_made_again(filled):
    old = filled.get(THINGS, keys_of("a"))
    filled.delete(THINGS, old)
    filled.put(THINGS, things({"key": "a"}))
    assert filled.put(THINGS, old).to_list() == [None]


def test_collections_do_not_share_keys(filled):
    others = Collection("others", pl.Schema({"note": pl.String()}))
    filled.put(others, pl.DataFrame([("a", ABSENT, "other")], others.schema, orient="row"))
    assert filled.get(others, keys_of("a", "b"))["note"].to_list() == ["other"]
    assert filled.get(THINGS, keys_of("a"))["name"].to_list() == ["red sofa"]


@pytest.mark.parametrize(
    ("where", "keys"),
    [
        ([Where("count", "==", 3)], "ac"),
        ([Where("count", ">", 3)], "b"),
        ([Where("weight", "<=", 0.5)], "ab"),
        ([Where("day", ">=", date(2026, 1, 2)), Where("weight", "<", 1)], "a"),
        ([Where("day", "in", [date(2026, 1, 1)])], "b"),
        ([Where("flag", "==", False)], "b"),
        ([Where("key", "in", ["d", "b", "z"])], "bd"),
        ([Where("name", "in", [])], ""),
        ([Where("name", "contains", "sofa")], "ac"),
        ([Where("name", "contains", "%")], "b"),
        ([Where("name", "contains", "s_fa")], ""),
        ([Where("name", "contains", "' OR 1 --")], ""),
    ],
)
def test_listings_agree_on_a_filter(filled, where, keys):
    assert listed(filled, *where) == list(keys)
    assert sorted(read_all(filled, THINGS, where)["key"]) == list(keys)
    assert filled.count(THINGS, where) == len(keys)


def test_pages_are_sorted_with_ties_by_key_and_nulls_last(filled):
    assert listed(filled, order=Order("count")) == list("acbd")
    assert listed(filled, order=Order("count", descending=True)) == list("bacd")
    assert listed(filled, order=Order("day"), limit=2, offset=1) == list("ca")


def test_some_fields_can_be_read_without_the_others(store):
    store.put(
        THINGS, things({"key": "a", "name": "sofa", "count": 3, "note": "soft"}, {"key": "b", "count": 9})
    )
    found = read_all(store, THINGS.only("note", "count"), [Where("count", "<", 5)])
    assert found.drop("version").rows(named=True) == [{"key": "a", "note": "soft", "count": 3}]


def test_a_scan_meets_each_record_once_while_they_are_rewritten(store):
    keys = pl.int_range(45_000, eager=True).cast(pl.String).alias("key")
    store.put(THINGS, things({"count": 0}).drop("key").join(keys.to_frame(), how="cross"))
    store.catch_up(THINGS)
    met = []
    for batch in store.scan(THINGS, [Where("count", "<", 5)]):
        met += batch["key"].to_list()
        store.put(THINGS, batch.with_columns(pl.col("count") + 1))
    assert sorted(met) == sorted(keys)


def test_writers_at_once_lose_no_update(location):
    def add_twenty(_):
        with open_store(location) as store:
            added = 0
            while added < 20:
                stored = store.get(THINGS, keys_of("a"))
                record = things({"key": "a", "count": 0}) if stored.is_empty() else stored
                added += store.put(THINGS, record.with_columns(pl.col("count") + 1)).count()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_twenty, range(4)))
    with open_store(location) as store:
        assert store.get(THINGS, keys_of("a"))["count"].item() == 80
