"""Learns each concept's profile: the words that its articles share, and that others lack."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from miner.arrays import ints
from tagger.nearness import Profiles, Vectors

# A word counts by its mean weight, times the share of the articles that hold it to this power.
SHARE_POWER = 0.7
# The length of the vector that the concept's own name adds to that of its articles, which is 1.
NAME_WEIGHT = 0.3


class ProfileSize(NamedTuple):
    roots: int
    keys: int


# Longer profiles did no better. The keys bound both the time to find a concept and the articles to tag again.
TITLE_PROFILE, TEXT_PROFILE = ProfileSize(roots=24, keys=4), ProfileSize(roots=200, keys=12)


def learn_profiles(
    vectors: Vectors,
    members: Sequence[Sequence[int]],
    names: Sequence[Sequence[str]],
    usual: Mapping[str, float],
    size: ProfileSize,
    first: int,
) -> pl.DataFrame:
    """Each `concept`, `root` and `weight`, for the concepts numbered from `first`.

    For each of them, `members` has rows of `vectors` and `names` the roots of its name.
    """
    words = pl.DataFrame(
        {
            "row": vectors.owner,
            "root": pl.Series(vectors.roots, dtype=pl.String),
            "weight": vectors.weights,
            "is_rare": vectors.is_rare,
            "usual": pl.Series([usual.get(root, 0.0) for root in vectors.roots], dtype=pl.Float64),
        }
    )
    having = [concept for concept, rows in enumerate(members) if rows]
    centroids = _centroids(words, _pairs(having, members, "row", pl.Int64()))
    profiles = _with_names(centroids, _pairs(having, names, "root", pl.String()))
    return _heaviest(profiles, size.roots).with_columns(pl.col("concept") + first)


def as_profiles(parts: Sequence[pl.DataFrame], concept_count: int, size: ProfileSize) -> Profiles:
    profiles = pl.concat(parts)
    roots = profiles["root"].unique().sort()
    return Profiles(
        roots=roots.to_list(),
        sizes=np.bincount(ints(profiles["concept"]), minlength=concept_count),
        column=roots.search_sorted(profiles["root"]).cast(pl.Int32).to_numpy(),
        weight=profiles["weight"].cast(pl.Float32).to_numpy(),
        key_count=size.keys,
    )


def _pairs(
    concepts: list[int], values: Sequence[Sequence[object]], name: str, dtype: pl.DataType
) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "concept": [concept for concept in concepts for _ in values[concept]],
            name: [value for concept in concepts for value in values[concept]],
        },
        schema={"concept": pl.Int64(), name: dtype},
    )


def _centroids(words: pl.DataFrame, members: pl.DataFrame) -> pl.DataFrame:
    shared = (
        members.with_columns(members=pl.len().over("concept"))
        .join(words, on="row")
        .group_by("concept", "root")
        .agg(pl.col("weight").sum(), pl.col("members", "usual", "is_rare").first(), holders=pl.len())
    )
    holders, members_count = pl.col("holders"), pl.col("members")
    weight = (pl.col("weight") / members_count - pl.col("usual")) * (holders / members_count) ** SHARE_POWER
    # A rare word of one article among many is that article's own name.
    telling = shared.filter(~pl.col("is_rare") | (holders > 1) | (members_count < 3))
    return telling.select("concept", "root", weight=weight).filter(pl.col("weight") > 0).pipe(_normalised)


def _with_names(profiles: pl.DataFrame, names: pl.DataFrame) -> pl.DataFrame:
    added = names.unique().with_columns(weight=NAME_WEIGHT / pl.len().over("concept").sqrt())
    return pl.concat([profiles, added]).group_by("concept", "root").agg(pl.col("weight").sum())


def _heaviest(profiles: pl.DataFrame, size: int) -> pl.DataFrame:
    # Rounding hides the order in which threads happened to add up.
    rounded = profiles.with_columns(pl.col("weight").round(6))
    ordered = rounded.sort("concept", "weight", "root", descending=[False, True, False])
    kept = ordered.filter(pl.int_range(pl.len()).over("concept") < size)
    return _normalised(kept).with_columns(pl.col("weight").round(4))


def _normalised(profiles: pl.DataFrame) -> pl.DataFrame:
    weight = pl.col("weight")
    return profiles.with_columns(weight / (weight**2).sum().over("concept").sqrt())
