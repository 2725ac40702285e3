import json
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from scipy.stats import binom

from conceptmine import Library, mine
from streaming.trending import LEAST_RISE, rises

FIRST_DAY = date(2026, 3, 2)
DAYS = 28
STEADY = {"red sofa": [60] * DAYS}


def log(users_by_day):
    return [
        {"query": query, "user_id": f"user-{user}", "timestamp": str(FIRST_DAY + timedelta(day))}
        for query, days in users_by_day.items()
        for day, users in enumerate(days)
        for user in range(users)
    ]


def lately(usual, recent):
    return [usual] * (DAYS - 2) + [recent] * 2


@pytest.fixture
def trending(plain_miner, location):
    def names(rows):
        mine(rows, store=location)
        with Library(location) as library:
            return [trend.concept for trend in library.trending()]

    return names


@pytest.mark.on_a_server
def test_new_and_rising_concepts_trend_and_small_counts_and_weekends_do_not(trending):
    rows = log(
        {
            **STEADY,
            "new year films": lately(0, 25),
            "snow shovel": lately(2, 20),
            "desk lamp": lately(1, 3),
            "rare stamps": lately(0, 2),
            "brunch places": [1, 1, 1, 1, 1, 30, 30] * 4,
        }
    )
    one_eager_user = [{**rows[-1], "query": "spam phrase", "user_id": f"user-{n % 2}"} for n in range(20)]
    wrong_clock = [{"query": "snow shovel", "user_id": "user-1", "timestamp": "2099-01-01"}]
    assert trending(rows + one_eager_user + wrong_clock) == ["new year films", "snow shovel"]


def test_nothing_trends_when_all_traffic_rises(trending):
    assert trending(log({"red sofa": lately(10, 50), "desk lamp": lately(5, 25)})) == []


def test_a_log_of_one_day_has_no_trends(trending):
    assert trending(log({"red sofa": [40]})) == []


def test_the_command_lists_trends_and_a_concept_has_counts_by_day(plain_miner, cli):
    assert "No concept has risen" in cli("concepts", "list", "--trending").err
    mine(log({**STEADY, "new year films": lately(0, 25)}), store="conceptmine.db")
    assert "new year films" in cli("concepts", "list", "--trending").out
    (trend,) = map(json.loads, cli("concepts", "list", "--trending", "--out", "-").out.splitlines())
    assert (trend["concept"], trend["recent"], trend["expected"]) == ("new year films", 50, 0)
    with Library("conceptmine.db") as library:
        days = [(counts.day, counts.audience) for counts in library.counts_by_day("new year films")]
    assert days == [(date(2026, 3, 28), 25), (date(2026, 3, 29), 25)]


def test_strength_never_overstates_the_exact_binomial_tail():
    random = np.random.default_rng(0)
    audience = random.poisson(random.uniform(0, 8, (300, 1)) * ([1] * 8 + [4] * 2))
    counts = pl.DataFrame(
        {"key": np.repeat(range(300), 10), "day": np.tile(range(10), 300), "audience": audience.ravel()}
    )
    traffic = pl.DataFrame({"day": range(10), "rows": [1000] * 10, "is_recent": [False] * 8 + [True] * 2})
    strength = rises(counts, traffic).sort("key")["strength"].to_numpy()
    chance = 2 * LEAST_RISE / (2 * LEAST_RISE + 8)
    exact = -np.log10(binom.sf(audience[:, 8:].sum(axis=1) - 1, audience.sum(axis=1), chance))
    assert (strength <= exact + 0.01).all()
    assert np.median(strength / np.maximum(exact, 0.01)) > 0.5
