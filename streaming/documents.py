"""Titles by document id or URL, for clicks that came without one."""

import polars as pl

from streaming.rules import update_rules
from streaming.store import ABSENT, Collection, Store

DOCUMENTS = Collection("documents", pl.Schema({"title": pl.String()}))

LACKS_TITLE = pl.col("title").is_null() & pl.col("document").is_not_null()


def save_titles(store: Store, lookup: pl.DataFrame) -> None:
    """Keep the `title` of each `document`. Stored clicks gain theirs in the next `settle`."""
    titles = lookup.select(key="document", title="title").drop_nulls().unique("key", keep="last")
    changed = _changed(store, titles)
    if changed.is_empty():
        return
    # Once before, in case of a crash, and once after, in case another process swept in between.
    update_rules(store, lambda rules: rules.needing("titles"))
    while not changed.is_empty():
        changed = _changed(store, changed.filter(store.put(DOCUMENTS, changed).is_null()))
    update_rules(store, lambda rules: rules.needing("titles"))


def add_titles(store: Store, lookup: pl.DataFrame) -> None:
    """As `save_titles`, for a stream: only an edited title calls for a sweep.

    Stored clicks gain a new one from `streaming.indexing.titles.look_up_late_titles`.
    """
    changed = _changed(store, lookup.select(key="document", title="title"))
    store.put(DOCUMENTS, changed.filter(version=ABSENT))
    save_titles(store, changed.filter(pl.col("version") != ABSENT).rename({"key": "document"}))


def with_titles(store: Store, counts: pl.DataFrame) -> pl.DataFrame:
    """The counts with a stored `title` wherever they have only a `document`."""
    known = store.get(DOCUMENTS, counts.select("title", "document").filter(LACKS_TITLE)["document"].unique())
    if known.is_empty():
        return counts
    looked_up = counts.join(known.select(document="key", found="title"), on="document", how="left")
    return looked_up.with_columns(title=pl.coalesce("title", "found")).drop("found")


def _changed(store: Store, titles: pl.DataFrame) -> pl.DataFrame:
    stored = store.get(DOCUMENTS, titles["key"]).rename({"title": "stored"})
    both = titles.select("key", "title").join(stored, on="key", how="left")
    changed = both.filter(pl.col("title").ne_missing(pl.col("stored")))
    return changed.select("key", pl.col("version").fill_null(ABSENT), "title")
