"""The titles and documents that were clicked or imported for concepts."""

import polars as pl

from streaming.concepts import Families
from streaming.counts import unpack, with_fair_clicks
from streaming.documents import with_titles
from streaming.store import Store


def clicked_documents(store: Store, families: Families, members: pl.DataFrame) -> pl.DataFrame:
    """Each `title` and `document` clicked or imported for each `root`, with its `clicks`, the most first."""
    counts = with_fair_clicks(with_titles(store, unpack(members, "counts", "root")))
    clicked = counts.filter(pl.col("clicks") > 0).select("root", "title", "document", "clicks")
    decisions = families.decisions.join(families.ids, on="key")
    titles = decisions.select("root", title="titles").explode("title")
    documents = decisions.select("root", document="doc_ids").explode("document")
    return (
        pl.concat([clicked, titles, documents], how="diagonal")
        .filter(pl.col("title").is_not_null() | pl.col("document").is_not_null())
        .group_by("root", "title", "document")
        .agg(pl.col("clicks").sum())
        .sort("clicks", "title", "document", descending=[True, False, False], nulls_last=True)
    )
