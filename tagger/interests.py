"""What an article can interest a reader by: its concepts, entities, keyphrases, title words and topic."""

from enum import IntEnum

import polars as pl

from tagger.passages import Passage


class Kind(IntEnum):
    """In the order in which they make a good reason."""

    CONCEPT = 0
    ENTITY = 1
    KEYPHRASE = 2
    TOPIC = 3
    WORD = 4


# A broader concept says less about an article than its own do.
BROADER = 0.5


def interests_of(tags: pl.DataFrame) -> pl.DataFrame:
    """For articles in the `TAGS` schema: each `row`'s `kind`, `key`, `label` and `strength`.

    A concept's label is its id, since its name may have changed by the time that it is shown.
    """
    tags = tags.with_row_index("row")
    concepts, entities = (_each(tags, name).unnest(name) for name in ("concepts", "entities"))
    words = pl.Series([Passage(title or "").roots for title in tags["title"]], dtype=pl.List(pl.String))
    parts = [
        _part(concepts, Kind.CONCEPT, "id", pl.col("score")),
        _part(_each(tags, "broader"), Kind.CONCEPT, "broader", pl.lit(BROADER)),
        _by_wording(_part(entities, Kind.ENTITY, "name", pl.col("score"))),
        _by_wording(_part(_each(tags, "keyphrases"), Kind.KEYPHRASE, "keyphrases", pl.lit(1.0))),
        _part(tags, Kind.TOPIC, "topic", pl.lit(1.0)),
        _part(_each(tags.with_columns(words=words), "words"), Kind.WORD, "words", pl.lit(1.0)),
    ]
    named = pl.concat(parts).filter(pl.col("key") != "", pl.col("strength") > 0)
    keyed = named.with_columns(key=pl.format("{}:{}", "kind", "key"))
    return keyed.unique(["row", "key"], keep="first", maintain_order=True)


def _each(tags: pl.DataFrame, column: str) -> pl.DataFrame:
    return tags.select("row", column).explode(column).drop_nulls(column)


def _part(rows: pl.DataFrame, kind: Kind, label: str, strength: pl.Expr) -> pl.DataFrame:
    kinds = pl.lit(int(kind), pl.Int8)
    return rows.select("row", kind=kinds, key=label, label=label, strength=strength.cast(pl.Float64))


def _by_wording(part: pl.DataFrame) -> pl.DataFrame:
    """`Honda Civic` and `honda civics` are one interest."""
    labels = part["label"].unique()
    keys = pl.Series([Passage(label).key() for label in labels], dtype=pl.String)
    return part.with_columns(pl.col("key").replace(labels, keys))
