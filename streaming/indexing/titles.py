"""Titles from an index, for clicks that name their article by id or URL alone."""

import polars as pl

from streaming.counts import unpack
from streaming.documents import DOCUMENTS, LACKS_TITLE, save_titles
from streaming.indexing.index import TitleLookup
from streaming.queries import QUERIES
from streaming.store import Store, Where


def look_up_titles(store: Store, index: TitleLookup, clicks: pl.DataFrame) -> int:
    """Store the titles that these rows of `title` and `document` lack. Returns how many were found."""
    documents = clicks.filter(LACKS_TITLE)["document"].unique()
    unknown = documents.filter(~documents.is_in(store.get(DOCUMENTS, documents)["key"].implode()))
    if unknown.is_empty():
        return 0
    found = index.titles(unknown)
    save_titles(store, found)
    return len(found)


def look_up_late_titles(store: Store, index: TitleLookup) -> int:
    """The same for stored clicks, whose articles may have been indexed since. `settle` then mines them."""
    store.catch_up(QUERIES)
    return sum(
        look_up_titles(store, index, unpack(queries, "counts"))
        for queries in store.scan(QUERIES, [Where("needs_lookup", "==", True)])
    )
