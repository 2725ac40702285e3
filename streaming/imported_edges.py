"""The edges of the hierarchy that people imported. Nothing that is learned removes them."""

import hashlib

import polars as pl

from streaming.revisions import mark_changed
from streaming.store import ABSENT, Collection, Store, read_all

IMPORTED_EDGES = Collection(
    "edges",
    pl.Schema(
        {
            # `entity`: `other` is the name of a member. `broader`: another concept's id. `topic`: a topic.
            "kind": pl.String(),
            "concept_id": pl.String(),
            "other": pl.String(),
            "score": pl.Float64(),
        }
    ),
)


def save_edges(store: Store, edges: pl.DataFrame) -> int:
    """Add edges with the fields of `IMPORTED_EDGES`. Returns how many were new."""
    texts = edges.select(pl.concat_str("kind", "concept_id", "other", separator="\n").cast(pl.Binary))
    keys = [hashlib.blake2s(text, digest_size=12).hexdigest() for text in texts.to_series()]
    records = edges.with_columns(key=pl.Series(keys, dtype=pl.String), version=pl.lit(ABSENT, pl.Int64))
    written = store.put(IMPORTED_EDGES, records.unique("key").select(IMPORTED_EDGES.schema.names()))
    mark_changed(store, "library")
    return written.count()


def read_edges(store: Store, roots: pl.DataFrame) -> pl.DataFrame:
    """The edges among some concepts. `roots` gives the `root` of each id `key`, merged or not."""
    other = pl.col("other")

    def root_of(ids: pl.Expr) -> pl.Expr:
        return ids.replace_strict(roots["key"], roots["root"], default=None, return_dtype=pl.String)

    edges = read_all(store, IMPORTED_EDGES).with_columns(
        root_of(pl.col("concept_id")),
        other=pl.when(pl.col("kind") == "broader").then(root_of(other)).otherwise(other),
    )
    kept = edges.drop_nulls(["concept_id", "other"]).filter(pl.col("concept_id") != other)
    ordered = kept.sort("concept_id", "kind", "score", "other", descending=[False, False, True, False])
    return ordered.unique(["concept_id", "kind", "other"], keep="first", maintain_order=True).drop(
        "key", "version"
    )
