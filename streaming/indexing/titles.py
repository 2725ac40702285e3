"""Titles from an index, for clicks that name their article by id or URL alone."""

import polars as pl

from streaming.counts import unpack
from streaming.documents import DOCUMENTS, LACKS_TITLE, add_titles, with_titles
from streaming.indexing.index import TitleLookup
from streaming.ingest import Progress, no_progress, revise
from streaming.queries import QUERIES
from streaming.store import Store, Where


def look_up_titles(store: Store, index: TitleLookup, clicks: pl.DataFrame) -> int:
    """Store the titles that these rows of `title` and `document` lack. Returns how many were found."""
    documents = clicks.filter(LACKS_TITLE)["document"].unique()
    unknown = documents.filter(~documents.is_in(store.get(DOCUMENTS, documents)["key"].implode()))
    if unknown.is_empty():
        return 0
    found = index.titles(unknown)
    add_titles(store, found)
    return len(found)


def look_up_late_titles(store: Store, index: TitleLookup, progress: Progress = no_progress) -> int:
    """The same for stored clicks, whose articles may have come since. Their queries are mined again."""
    found = 0
    store.catch_up(QUERIES)
    for queries in store.scan(QUERIES, [Where("lacks_titles", "==", True)]):
        untitled = unpack(queries, "counts").filter(LACKS_TITLE, pl.col("clicks") > 0)
        found += look_up_titles(store, index, untitled)
        revise(store, with_titles(store, untitled).drop_nulls("title")["key"].unique())
        progress("Looking up titles", found, None)
    return found
