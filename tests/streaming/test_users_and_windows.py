import random
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

from streaming.users import SKETCH_SIZE, count_users, merge_sketches, user_tokens
from streaming.window import last_days, latest_busy_day, record_traffic


def sketch_of(users, key=b"one"):
    tokens = user_tokens(pl.Series(list(users), dtype=pl.String), key)
    return merge_sketches(tokens.implode(), np.zeros(1, np.int64), 1)


@pytest.mark.parametrize("seed", range(5))
def test_merged_sketches_hold_the_smallest_tokens_of_their_group(seed):
    rng = random.Random(seed)
    lists = [[rng.randrange(300) for _ in range(rng.choice([0, 1, 5, 90]))] for _ in range(30)]
    groups = [rng.randrange(12) for _ in lists]
    expected = [set() for _ in range(13)]
    for group, tokens in zip(groups, lists, strict=True):
        expected[group].update(tokens)
    merged = merge_sketches(pl.Series(lists, dtype=pl.List(pl.Int64)), np.array(groups), 13)
    assert merged.to_list() == [sorted(tokens)[:SKETCH_SIZE] for tokens in expected]


@pytest.mark.parametrize("users", [0, 1, 2, 3, SKETCH_SIZE - 1])
def test_small_numbers_of_users_are_exact(users):
    assert count_users(sketch_of([f"u{number}" for number in range(users)] * 3)).item() == users


def test_large_numbers_are_close_and_the_same_under_any_key():
    errors = []
    for users in (100, 300, 1_000, 3_000, 10_000, 30_000):
        for prefix in ("", "u", "session-"):
            names = [f"{prefix}{number}" for number in range(users)]
            estimate = count_users(sketch_of(names)).item()
            assert estimate == count_users(sketch_of(names, b"another")).item()
            errors.append(abs(estimate / users - 1))
    assert np.median(errors) < 0.15


def test_tokens_differ_from_store_to_store():
    assert set(sketch_of("abc").item()).isdisjoint(sketch_of("abc", b"another").item())


def test_the_window_ends_at_the_latest_busy_day(store):
    assert last_days(store) is None
    record_traffic(store, "old log", {date(2006, 3, 1) + timedelta(day): 500 for day in range(60)})
    strays = {date(2015, 1, 1) + timedelta(day): 1 for day in range(100)}
    record_traffic(store, "wrong clocks", strays | {date(2099, 1, 1): 1})
    assert last_days(store) == (date(2006, 3, 31), date(2006, 4, 29))


def test_one_event_in_the_future_does_not_move_the_window_of_a_tiny_log(store, ingest):
    ingest(store, [{"query": "red sofa", "time": day} for day in ("2026-03-01", "2026-03-02", "2099-01-01")])
    assert latest_busy_day(store) == date(2026, 3, 2)
