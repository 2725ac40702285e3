"""The statistics that a model takes from a whole log: patterns, title boilerplate and spellings."""

import operator
from collections import ChainMap
from dataclasses import replace
from typing import Any

import polars as pl

from miner.boilerplate import learn_boilerplate, site_names
from miner.bootstrapping import bootstrap
from miner.cleaning import normalise
from miner.languages import SUPPORTED, word_lists
from miner.misspellings import learn_spellings
from miner.model import MinerModel
from miner.patterns import count_captures
from miner.threads import side_by_side

# The statistics settle well before this many queries, and their cost stays the same for any log.
SAMPLE_SIZE = 25_000


def refresh(model: MinerModel, queries: pl.DataFrame) -> MinerModel:
    """The model with new statistics from rows of `query`, `titles` and `searches`."""
    rows = normalise(sample(queries))
    seeds = [*(seed for language in SUPPORTED for seed in word_lists(language).seeds), *model.user_patterns]

    def patterns() -> dict[str, Any]:
        learned = bootstrap(rows, seeds)
        return {
            "learned_patterns": learned,
            "pattern_counts": count_captures(rows["query"], [*seeds, *learned]),
        }

    def titles() -> dict[str, Any]:
        boilerplate = learn_boilerplate(rows)
        return {"boilerplate": boilerplate, "site_names": site_names(rows, boilerplate)}

    studies = [lambda: {"spellings": learn_spellings(rows)}, patterns, titles]
    return replace(model, **ChainMap(*side_by_side(operator.call, studies)))


def sample(queries: pl.DataFrame) -> pl.DataFrame:
    """The most searched queries, whatever the order of the rows."""
    return queries.select("query", "titles", "searches").top_k(
        SAMPLE_SIZE, by=["searches", pl.col("query").hash()]
    )
