"""People's decisions about concepts. Mining reads these records and never writes them."""

import polars as pl

from streaming.store import ABSENT, Collection, Store

DECISIONS = Collection(
    "decisions",
    pl.Schema(
        {
            # The concept's name when the decision was made. It stands in when no query names it.
            "phrase": pl.String(),
            # `approved` or `blocked`.
            "verdict": pl.String(),
            "name": pl.String(),
            "merged_into": pl.String(),
            # Imported evidence of what belongs to the concept.
            "titles": pl.List(pl.String()),
            "doc_ids": pl.List(pl.String()),
        }
    ),
)


def decide(store: Store, changes: pl.DataFrame) -> None:
    """Set the fields that `changes` has, for the concept id in each `key`. Other fields stay as they are."""
    while not changes.is_empty():
        stored = store.get(DECISIONS, changes["key"]).drop(name for name in changes.columns if name != "key")
        records = changes.join(stored, on="key", how="left", maintain_order="left")
        records = records.with_columns(pl.col("version").fill_null(ABSENT))
        records = records.select(pl.col(name).cast(dtype) for name, dtype in DECISIONS.schema.items())
        changes = changes.filter(store.put(DECISIONS, records).is_null())


def follow_merges(decisions: pl.DataFrame) -> dict[str, str]:
    """For each merged id among these decisions, the id at the end of its merges."""
    steps: dict[str, str] = dict(decisions.drop_nulls("merged_into").select("key", "merged_into").iter_rows())
    ends = {}
    for start in steps:
        path = [start]
        while path[-1] in steps and steps[path[-1]] not in path:
            path.append(steps[path[-1]])
        # Two people who merge in opposite directions at once make a ring. Its least id wins.
        ends[start] = min(path[path.index(steps[path[-1]]) :]) if path[-1] in steps else path[-1]
    return ends
