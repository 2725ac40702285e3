"""The statistics that a model takes from a whole log: patterns, title boilerplate and spellings."""

from dataclasses import replace
from functools import partial

import polars as pl

from miner.boilerplate import learn_boilerplate, site_names
from miner.bootstrapping import bootstrap
from miner.cleaning import normalise
from miner.languages import SUPPORTED, word_lists
from miner.misspellings import learn_spellings
from miner.model import MinerModel
from miner.patterns import count_captures
from miner.threads import both

# The statistics settle well before this many queries, and their cost stays the same for any log.
SAMPLE_SIZE = 25_000


def refresh(model: MinerModel, queries: pl.DataFrame) -> MinerModel:
    """The model with new statistics from rows of `query`, `titles` and `searches`."""
    rows = normalise(sample(queries))
    seeds = [*(seed for language in SUPPORTED for seed in word_lists(language).seeds), *model.user_patterns]

    def with_patterns_and_boilerplate() -> MinerModel:
        learned, boilerplate = bootstrap(rows, seeds), learn_boilerplate(rows)
        return replace(
            model,
            learned_patterns=learned,
            pattern_counts=count_captures(rows["query"], [*seeds, *learned]),
            boilerplate=boilerplate,
            site_names=site_names(rows, boilerplate),
        )

    refreshed, spellings = both(with_patterns_and_boilerplate, partial(learn_spellings, rows))
    return replace(refreshed, spellings=spellings)


def sample(queries: pl.DataFrame) -> pl.DataFrame:
    """The most searched queries, whatever the order of the rows."""
    return queries.select("query", "titles", "searches").top_k(
        SAMPLE_SIZE, by=["searches", pl.col("query").hash()]
    )
