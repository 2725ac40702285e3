"""Content gaps: what many people search for, and find nothing to click on.

Clicks decide what is a gap, and tags only lower its rank. So a concept that the tagger misses is no gap
while people click on results for it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from conceptmine.concepts import Concept, as_rows
from streaming.articles import article_counts, count_articles
from streaming.clicked import clicked_documents
from streaming.concepts import CONCEPTS, read_families
from streaming.queries import QUERIES
from streaming.store import Order, Store, Where

# Only this many of the concepts with the most unclicked searches are read.
SHORTLIST = 2_000
# The usual click rate is the median of this many of the most searched concepts.
TYPICAL_CONCEPTS = 1_000
# A click rate is low from this share of the usual one down.
LOW_RATE = 0.5
# One or two people who click nothing are chance.
LEAST_AUDIENCE = 3
# With more articles, what fails is the ranking and not the content.
MOST_ARTICLES = 25

NO_CONCEPTS = "The library has no concepts yet. Run `conceptmine mine LOG`."
NO_UNCLICKED = (
    "The log has no unclicked searches for any concept, so it cannot show what people failed to find. "
    "Mine a log that also has the searches without a click, as rows with 0 clicks."
)
NO_CLICKS = "The log has searches but no clicks, so it cannot show what people found. Mine a log with clicks."
NO_TAGS = "No article has been tagged, so only clicked ones are counted. Run `conceptmine tag ARTICLES`."


@dataclass(frozen=True)
class Gap(Concept):
    click_rate: float
    tagged_articles: int
    clicked_articles: int
    missed: float
    """How many more of its audience would have clicked at the usual rate."""


@dataclass(frozen=True)
class Gaps:
    gaps: list[Gap]
    """The greatest first: by `missed`, less where there are articles."""
    usual_click_rate: float | None
    """None if the log cannot show gaps."""
    note: str | None
    """What the store lacks, and what to do about it."""


def find_gaps(store: Store, where: Sequence[Where], limit: int | None) -> Gaps:
    busiest = store.page(CONCEPTS, where, Order("audience", descending=True), limit=TYPICAL_CONCEPTS)
    wanting = [*where, Where("unclicked", ">", 0.0)]
    records = store.page(CONCEPTS, wanting, Order("unclicked", descending=True), limit=SHORTLIST)
    if records.is_empty():
        return Gaps([], None, NO_CONCEPTS if busiest.is_empty() else NO_UNCLICKED)
    rate = (pl.col("clicks") / pl.col("searches")).clip(upper_bound=1)
    usual = busiest.filter(pl.col("clicks") > 0).select(rate.median()).item()
    if usual is None:
        return Gaps([], None, NO_CLICKS)

    common = as_rows(records).filter(pl.col("audience") >= LEAST_AUDIENCE)
    low = common.with_columns(click_rate=rate).filter(pl.col("click_rate") <= LOW_RATE * usual)
    articles = pl.max_horizontal("tagged_articles", "clicked_articles")
    gaps = (
        _with_articles(store, low)
        .with_columns(missed=pl.col("audience") * (usual - pl.col("click_rate")))
        .filter(articles <= MOST_ARTICLES)
        .sort(pl.col("missed") / (1 + articles).sqrt(), "id", descending=[True, False])
        .with_columns(pl.col("click_rate").round(4), pl.col("missed").round(1))
    )
    note = None if count_articles(store) else NO_TAGS
    return Gaps([Gap(*row) for row in gaps[:limit].iter_rows()], round(usual, 4), note)


def _with_articles(store: Store, concepts: pl.DataFrame) -> pl.DataFrame:
    families = read_families(store, concepts["id"])
    members = families.members(store.get(QUERIES, families.query_keys()))
    clicked = (
        clicked_documents(store, families, members)
        .group_by(id="root")
        .agg(clicked_articles=pl.coalesce("document", "title").n_unique())
    )
    tagged = article_counts(store).select("id", tagged_articles="articles")
    both = concepts.join(tagged, on="id", how="left").join(clicked, on="id", how="left")
    return both.with_columns(pl.col("tagged_articles", "clicked_articles").fill_null(0))
