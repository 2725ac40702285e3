"""Learns each concept's profile: the words that its articles share, and that others lack."""

from typing import NamedTuple

import polars as pl

# A word counts by its mean weight, times the share of the articles that hold it to this power.
SHARE_POWER = 0.7
# The length of the vector that the concept's own name adds to that of its articles, which is 1.
NAME_WEIGHT = 0.3
# The mean cosine between two articles of one concept: usually, and at the least.
USUAL_COHERENCE, LEAST_COHERENCE = 0.2, 0.01

VALUE, MEMBERS, HOLDERS = pl.col("value"), pl.col("members"), pl.col("holders")


class ProfileSize(NamedTuple):
    roots: int
    keys: int


# Longer profiles did no better. The keys bound both the time to find a concept and the articles to tag again.
TITLE_PROFILE, TEXT_PROFILE = ProfileSize(roots=24, keys=4), ProfileSize(roots=200, keys=12)


def add_up(members: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
    """By `concept` and `root`: the sums of `value` and `squares` over its `holders` among the `members`."""
    return (
        members.join(words, on="row")
        .group_by("concept", "root")
        .agg(VALUE.sum(), pl.col("members", "is_rare").first(), squares=(VALUE**2).sum(), holders=pl.len())
    )


def learn_profiles(
    totals: pl.DataFrame, names: pl.DataFrame, usual: pl.Expr, size: ProfileSize
) -> pl.DataFrame:
    """Each `concept`, `root` and `value`. `usual` is a root's mean weight in all articles."""
    # A rare word of one article among many is that article's own name.
    telling = totals.filter(~pl.col("is_rare") | (HOLDERS > 1) | (MEMBERS < 3))
    weight = (VALUE / MEMBERS - usual) * (HOLDERS / MEMBERS) ** SHARE_POWER
    centroids = _normalised(telling.select("concept", "root", weight).filter(VALUE > 0))
    added = names.with_columns(value=NAME_WEIGHT / pl.len().over("concept").sqrt())
    # Rounding hides the order in which threads happened to add up.
    profiles = pl.concat([centroids, added]).group_by("concept", "root").agg(VALUE.sum().round(6))
    ordered = profiles.sort("concept", "value", "root", descending=[False, True, False])
    kept = ordered.filter(pl.int_range(pl.len()).over("concept") < size.roots)
    return _normalised(kept).with_columns(VALUE.round(4).cast(pl.Float32))


def learn_coherence(members: pl.DataFrame, totals: pl.DataFrame) -> pl.DataFrame:
    """For each `concept`, the mean cosine between two of its articles, by their common words."""
    products = totals.filter(~pl.col("is_rare")).group_by("concept").agg((VALUE**2 - pl.col("squares")).sum())
    mean = (VALUE.fill_null(0) / (MEMBERS * (MEMBERS - 1))).clip(LEAST_COHERENCE).round(3)
    both = members.unique("concept").join(products, on="concept", how="left")
    return both.select("concept", value=pl.when(MEMBERS > 1).then(mean).otherwise(USUAL_COHERENCE))


def _normalised(profiles: pl.DataFrame) -> pl.DataFrame:
    return profiles.with_columns(VALUE / (VALUE**2).sum().over("concept").sqrt())
