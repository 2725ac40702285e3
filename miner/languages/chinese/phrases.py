"""The roles of Chinese words in noun phrases."""

import polars as pl

from miner.languages import chinese
from miner.languages.roles import Role, look_up, role_table


def roles(words: pl.Series) -> pl.Series:
    """The usual role of each word."""
    tagged = pl.DataFrame({"word": words, "tag": chinese.tag(words)})
    return tagged.select(
        pl.coalesce(
            look_up(pl.col("word"), role_table("chinese", "words")),
            look_up(pl.col("tag"), role_table("chinese", "tags")),
            int(Role.FUNCTION),
        )
    ).to_series()
