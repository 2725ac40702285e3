"""Makes a concept of each phrase that the names of several concepts end in, such as `water heater`."""

import polars as pl

from streaming.concepts import CONCEPTS, HEADS, IS_SERVED, derive
from streaming.identity import concept_ids
from streaming.revisions import revision_of
from streaming.state import read_state, update_state
from streaming.store import ABSENT, Store, read_all

_FOUND_AT = "heads revision"
# The heads of this many concepts are found in under half a second.
SMALL_LIBRARY = 10_000


def is_large(store: Store) -> bool:
    """Whether a command that shows a page of the library would be slow if it read all names."""
    return store.count(CONCEPTS, [IS_SERVED]) > SMALL_LIBRARY


def refresh_heads(store: Store, *, if_quick: bool = False) -> None:
    """It reads the whole library if that has changed. Callers that do not themselves pass `if_quick`."""
    revision = revision_of(store, "library")
    if read_state(store, _FOUND_AT, "")[0] == revision:
        return
    store.catch_up(CONCEPTS)
    if if_quick and is_large(store):
        return

    from tagger.hierarchy import shared_heads

    names = [
        name
        for records in store.scan(CONCEPTS.only("status", "reason", "concept"), [IS_SERVED])
        for name in records.filter(pl.col("reason") != "head")["concept"].to_list()
    ]
    phrases = pl.Series("head", sorted(shared_heads(names)), dtype=pl.String)
    wanted = pl.DataFrame({"key": concept_ids(phrases), "head": phrases}).unique("key", keep="first")

    stored = read_all(store, HEADS).rename({"head": "stored"})
    both = wanted.join(stored, on="key", how="full", coalesce=True)
    # A record that is not `derived` was left by a process that died.
    changed = both.filter(pl.col("head").ne_missing(pl.col("stored")) | ~pl.col("derived"))
    if not changed.is_empty():
        records = changed.select("key", pl.col("version").fill_null(ABSENT), "head", derived=False)
        records = records.with_columns(store.put(HEADS, records), derived=True).drop_nulls("version")
        derive(store, changed["key"])
        store.put(HEADS, records.drop_nulls("head"))
        store.delete(HEADS, records.filter(pl.col("head").is_null()))
        store.catch_up(CONCEPTS)
    update_state(store, _FOUND_AT, "", lambda _: revision)
