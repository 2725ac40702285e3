"""What is particular to the store on a search server, and copies between stores."""

import random
from datetime import date

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from conceptmine import ConceptMineError, Library, copy_store, mine
from conceptmine.storage import FORMAT_VERSION, copying, open_store
from streaming.store import ABSENT, Collection, Order, Where, keys_of, read_all
from streaming.users import user_key

FIELDS = {
    "name": pl.String(),
    "count": pl.Int64(),
    "weight": pl.Float64(),
    "day": pl.Date(),
    "flag": pl.Boolean(),
}
ITEMS = Collection("items", pl.Schema(FIELDS), listed=tuple(FIELDS))
VALUES = {
    "name": ["", "a*b", "a?b", "a\\b", "aXb", "Zoo", "省油", "🚗", "\uffee"],
    "count": [-(2**62), -1, 0, 7, 2**62 + 1],
    "weight": [-1.5, 0.0, 0.1, 1e300],
    "day": [date(1969, 1, 1), date(2026, 1, 1)],
    "flag": [False, True],
}


def items(*keys):
    return pl.DataFrame([{"key": key, "version": ABSENT} for key in keys], ITEMS.schema)


def clicks(*queries):
    return [{"query": query, "title": query, "user_id": f"u{user}"} for query in queries for user in range(3)]


def contents(location):
    with open_store(location) as store:
        declared = copying.declared_collections()
        return {
            name: read_all(store, each).drop("version").sort("key").rows() for name, each in declared.items()
        }


def test_listings_agree_with_sqlite_also_past_the_servers_limit(new_index, tmp_path, monkeypatch):
    monkeypatch.setattr("conceptmine.storage.search.MAX_HITS", 40)
    monkeypatch.setattr("conceptmine.search.server.MAX_HITS", 13)
    monkeypatch.setattr("conceptmine.search.server.FIRST_PAGE_HITS", 7)
    rng = random.Random(1)
    keys = ["", "#", "1" + "长" * 12_000, *map(str, range(90))]
    rows = [{name: rng.choice([None, *values]) for name, values in VALUES.items()} for _ in keys]
    records = items(*keys).update(pl.DataFrame(rows, FIELDS))
    with open_store(new_index.url) as server, open_store(tmp_path / "reference.db") as reference:
        for store in (server, reference):
            store.put(ITEMS, records)
        for _ in range(40):
            field = rng.choice(list(FIELDS))
            test = rng.choice(["==", "<", ">=", *(["contains"] * 3 if field == "name" else [])])
            where = rng.choice([[], [Where(field, test, rng.choice(VALUES[field]))]])
            order = Order(rng.choice(["key", *FIELDS]), rng.random() < 0.5)
            span = {"limit": rng.choice([0, 5, 100]), "offset": rng.choice([0, 3, 45, 200])}
            pages = [store.page(ITEMS, where, order, **span).drop("version") for store in (server, reference)]
            assert_frame_equal(*pages, check_exact=True)
            assert server.count(ITEMS, where) == reference.count(ITEMS, where)


def test_the_longest_query_can_be_searched_for(new_index):
    texts = ["a" * 1_000, "省油的汽车" * 200, "red sofa " * 111]
    with open_store(new_index.url) as store:
        store.put(ITEMS, items("0", "1", "2").with_columns(name=pl.Series(texts)))
        for key, text in enumerate(texts):
            assert store.page(ITEMS, [Where("name", "contains", text)], limit=5)["key"].to_list() == [
                str(key)
            ]
            assert store.count(ITEMS, [Where("name", "contains", text[:-1] + "!")]) == 0


def test_a_newer_format_and_a_foreign_index_are_refused(new_index):
    with open_store(new_index.url) as store:
        store.put(ITEMS, items("a"))
    mark = {"conceptmine": {"format": FORMAT_VERSION + 1, "collection": "items"}}
    new_index.call("PUT", ".items/_mapping", {"_meta": mark})
    with pytest.raises(ConceptMineError, match="newer conceptmine"):
        open_store(new_index.url)
    new_index.call("PUT", "-b.products")
    with pytest.raises(ConceptMineError, match="not a conceptmine store"):
        open_store(f"{new_index.url}-b")


def test_a_deleted_index_is_neither_read_as_empty_nor_made_again(new_index):
    with open_store(new_index.url) as store:
        store.put(ITEMS, items("a"))
        new_index.call("DELETE", ".items.data")
        with pytest.raises(ConceptMineError, match="no such index"):
            store.get(ITEMS, keys_of("a"))
        with pytest.raises(ConceptMineError, match="no such index"):
            store.put(ITEMS, items("b"))
    assert new_index.call("GET", "*/_alias") == {}


def test_a_store_survives_the_way_to_a_server_and_back(new_index, cli, plain_miner):
    log = clicks("red sofas", "desk lamps")
    mine(log, store="first.db")
    with Library("first.db") as library:
        library.rename("red sofas", "crimson sofas")
        key = user_key(library.store)
    assert cli("store", "copy", "first.db", new_index.url).code == 0
    assert "already" in cli("store", "copy", "first.db", new_index.url).err
    assert cli("--store", new_index.url, "store", "copy", "second.db").code == 0
    assert contents("second.db") == contents("first.db")
    assert "crimson sofas" in cli("--store", new_index.url, "concepts", "list").out
    with open_store("second.db") as copy:
        assert user_key(copy) == key
    assert mine(log, store=new_index.url).summary.rows_new == 0


@pytest.mark.on_a_server
def test_a_failed_copy_is_no_store_and_can_be_run_again(location, tmp_path, plain_miner):
    source = tmp_path / "source.db"
    mine(clicks("red sofas"), store=source)

    def fail(step, done, total):
        if step == "Copying queries":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        copy_store(source, location, progress=fail)
    if isinstance(location, str):
        with pytest.raises(ConceptMineError, match="has not finished"):
            open_store(location)
    else:
        assert not any(path.name.endswith("store.db") or path.is_dir() for path in tmp_path.iterdir())
    copy_store(source, location)
    assert contents(location) == contents(source)


def test_a_copy_of_a_store_in_use_is_consistent(tmp_path, plain_miner):
    source, target = tmp_path / "source.db", tmp_path / "target.db"
    mine(clicks("red sofas"), store=source)

    def mine_meanwhile(step, done, total):
        if step == "Copying concepts":
            mine(clicks("best red sofas", "desk lamps"), store=source)

    assert copy_store(source, target, progress=mine_meanwhile).was_in_use
    with Library(target) as library:
        assert {(each.concept, each.clicks) for each in library.list_concepts()} == {
            ("red sofas", 6),
            ("desk lamps", 3),
        }


def test_a_copy_neither_overwrites_a_file_nor_drops_records(tmp_path):
    source, target = tmp_path / "source.db", tmp_path / "target.db"
    with pytest.raises(ConceptMineError, match="no store at"):
        copy_store(source, target)
    with open_store(source) as store:
        user_key(store)
        with pytest.raises(ConceptMineError, match="exists already"):
            copy_store(source, source)
        store.put(ITEMS, items("a"))
    with pytest.raises(ConceptMineError, match="does not know: items"):
        copy_store(source, target)
    assert not target.exists()
