"""The miner's input: each query with the titles worth reading for it."""

import polars as pl

QUERIES = pl.Schema({"query": pl.String(), "titles": pl.List(pl.String())})

# More titles add time and no accuracy.
TOP_TITLES = 5
# A title with under this share of the first one's clicks is a stray click. The paper asks for
# more than 5 clicks, which leaves a small log no titles at all.
MIN_CLICK_SHARE = 0.05


def top_titles(pairs: pl.DataFrame) -> pl.DataFrame:
    """From rows of `key`, `title` and `clicks`, each key's `titles`, the most clicked first."""
    clicks = pl.col("clicks")
    return (
        pairs.lazy()
        .filter(pl.col("title").is_not_null(), clicks > 0)
        .group_by("key", "title")
        .agg(clicks.sum())
        .filter(clicks >= clicks.max().over("key") * MIN_CLICK_SHARE)
        .sort("clicks", "title", descending=[True, False])
        .group_by("key")
        .agg(titles=pl.col("title").head(TOP_TITLES))
        .collect()
    )
