"""The review queue: the concepts on which a person's verdict is worth most."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from conceptmine.concepts import Concept, as_rows
from streaming.clicked import clicked_documents
from streaming.concepts import CONCEPTS, read_families
from streaming.publishing import IS_PUBLIC
from streaming.queries import QUERIES
from streaming.store import Order, Store, Where

# Enough to judge a concept by at a glance.
EXAMPLES = 3
AWAITING_VERDICT = (Where("doubt", ">=", 0.0),)


@dataclass(frozen=True)
class ReviewItem(Concept):
    doubt: float
    """Its audience, times the chance that a person would overrule the miner."""
    queries: list[str]
    titles: list[str]
    """Its commonest queries and its most clicked titles."""


def review_queue(
    store: Store, where: Sequence[Where] = (), *, limit: int, offset: int = 0
) -> list[ReviewItem]:
    """Concepts that nobody has approved or blocked, the greatest doubt first."""
    order = Order("doubt", descending=True)
    return with_examples(
        store, store.page(CONCEPTS, [*AWAITING_VERDICT, *where], order, limit=limit, offset=offset)
    )


def with_examples(store: Store, records: pl.DataFrame) -> list[ReviewItem]:
    families = read_families(store, records["key"])
    members = families.members(store.get(QUERIES, families.query_keys()))
    anonymous = pl.col("counts").list.eval(pl.element().struct.field("anonymous")).list.sum()
    queries = (
        members.with_columns(anonymous=anonymous)
        .filter(IS_PUBLIC)
        .sort("audience", "query", descending=[True, False])
        .group_by(id="root")
        .agg(queries=pl.col("query").head(EXAMPLES))
    )
    titles = (
        clicked_documents(store, families, members)
        .group_by(id="root")
        .agg(titles=pl.col("title").drop_nulls().unique(maintain_order=True).head(EXAMPLES))
    )
    rows = as_rows(records).with_columns(records["doubt"].fill_null(0))
    for examples in (queries, titles):
        rows = rows.join(examples, on="id", how="left", maintain_order="left")
    rows = rows.with_columns(pl.col("queries", "titles").fill_null([]))
    return [ReviewItem(*row) for row in rows.iter_rows()]
