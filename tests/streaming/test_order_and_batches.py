"""The same clicks and model give the same output."""

import random
from collections import defaultdict
from itertools import pairwise

import polars as pl
import pytest

from miner.logs import open_logs
from streaming.batch import ClickBatch
from streaming.concepts import CONCEPTS
from streaming.ingest import absorb
from streaming.queries import QUERIES
from streaming.store import read_all
from streaming.users import user_key


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.on_a_server
def test_order_and_division_into_files_do_not_matter(store, new_store, ingest, random_clicks, contents, seed):
    rng, log, other = random.Random(seed), random_clicks(seed, 80), new_store()
    ingest(store, log)
    rng.shuffle(log)
    cuts = [0, *sorted(rng.sample(range(1, 80), 3)), 80]
    for start, end in pairwise(cuts):
        ingest(other, log[start:end])
    assert contents(other) == contents(store)


@pytest.mark.parametrize("batch_rows", [20, 70])
def test_a_log_larger_than_memory_gives_the_same(
    store, new_store, ingest, random_clicks, contents, monkeypatch, batch_rows
):
    logs, other = [random_clicks(seed) for seed in range(3)], new_store()
    expected = ingest(store, *logs).queries.sort("key")
    monkeypatch.setattr("streaming.spool.BATCH_ROWS", batch_rows)
    assert ingest(other, *logs, logs[0]).queries.sort("key").equals(expected)
    assert contents(other) == contents(store)


@pytest.mark.parametrize("seed", range(3))
def test_parts_mined_side_by_side_give_the_same(
    store, new_store, ingest, random_clicks, contents, monkeypatch, seed
):
    logs, other = [random_clicks(seed), random_clicks(seed + 10)], new_store()
    expected = [ingest(other, log).queries.sort("key") for log in logs]
    monkeypatch.setattr("streaming.files.PART_QUERIES", (1, 1))
    for log, queries in zip(logs, expected, strict=True):
        assert ingest(store, log).queries.sort("key").equals(queries)
    assert contents(other) == contents(store)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.on_a_server
def test_a_stream_that_repeats_itself_gives_what_the_file_gives(
    store, new_store, ingest, random_clicks, contents, seed
):
    rng, log, other = random.Random(seed), random_clicks(seed, 60), new_store()
    ingest(store, log)
    clicks = pl.concat(open_logs([log])[0].batches())
    partition = (pl.col("offset") % 3).cast(pl.String)
    position = 0
    while position < len(clicks):
        start, position = rng.randint(0, position), position + rng.randint(5, 25)
        batch = ClickBatch.of(clicks[start:position], user_key(other))
        absorb(other, batch.from_source(partition, has_users=True))
    assert contents(other) == contents(store)


@pytest.mark.parametrize("seed", range(3))
def test_a_concepts_counts_are_those_of_its_queries(store, ingest, random_clicks, seed):
    log = random_clicks(seed)
    ingest(store, log[:20])
    ingest(store, log)
    concept_of = dict(read_all(store, QUERIES).select("key", "concept_id").iter_rows())
    rows = defaultdict(list)
    for row in log:
        rows[concept_of[row["query"].lower().replace(" ", "")]].append(row)
    expected = {
        concept: (
            sum(row["clicks"] for row in its_rows),
            len({row["user_id"] for row in its_rows}),
            min(row["timestamp"][:10] for row in its_rows),
            max(row["timestamp"][:10] for row in its_rows),
        )
        for concept, its_rows in rows.items()
        if concept
    }
    concepts = read_all(store, CONCEPTS).drop_nulls("status").with_columns(pl.col(pl.Date).cast(pl.String))
    found = concepts.select("key", "clicks", "audience", "first_seen", "last_seen").iter_rows()
    assert {key: tuple(counts) for key, *counts in found} == expected


def test_a_query_is_shown_in_its_most_frequent_spelling(store, ingest):
    spellings = ["LED Lamp", "led lamp", "LED Lamp", "ledlamp", "ＬＥＤ Lamp"]
    assert ingest(store, [{"query": each} for each in spellings]).queries["query"].to_list() == ["LED Lamp"]


def test_a_query_is_mined_again_only_when_its_input_changes(store, ingest, plain_miner):
    ingest(store, [{"query": "red sofa", "title": "Sofa"}, {"query": "desk lamp", "title": "Lamp"}])
    plain_miner.clear()
    ingest(store, [{"query": "desk lamp", "title": "Lamp"}, {"query": "red sofa", "title": "Couch"}])
    assert plain_miner == ["red sofa"]
