"""Tagging files of articles, and understanding queries."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field

import polars as pl

from conceptmine.storage import StoreLocation, open_store
from miner.clicks import ReadReport
from miner.logs import Inputs, ReadOptions, open_articles
from streaming.articles import record_tags
from streaming.examples import study
from streaming.ingest import Progress, no_progress
from streaming.served import require_concepts
from streaming.snapshot import make_tagger
from tagger.partner import tag_all
from tagger.tags import QueryMeaning, as_frame

# Bounds the memory that tagging takes, and lets the progress bar move.
BATCH_ARTICLES = 500


@dataclass
class TaggingSummary:
    articles: int = 0
    tagged: int = 0
    """The articles that have a concept."""
    tags: int = 0
    concepts: int = 0
    """The published and approved concepts of the library."""
    report: ReadReport = field(default_factory=ReadReport)
    """What was read, and what was dropped."""


@dataclass(frozen=True)
class TaggingResult:
    tags: pl.DataFrame
    """For each article: `id`, `title`, `concepts`, `broader`, `entities`, `topic` and `keyphrases`."""
    summary: TaggingSummary


def tag(
    articles: Inputs,
    *,
    store: StoreLocation = None,
    min_score: float | None = None,
    semantic: bool = False,
    options: ReadOptions | None = None,
    progress: Progress = no_progress,
) -> TaggingResult:
    """Tag articles with the store's concepts, and record them there for the hierarchy."""
    summary = TaggingSummary()
    batches = tag_batches(
        articles,
        summary,
        store=store,
        min_score=min_score,
        semantic=semantic,
        options=options,
        progress=progress,
    )
    return TaggingResult(pl.concat(batches), summary)


def tag_batches(
    articles: Inputs,
    summary: TaggingSummary,
    *,
    store: StoreLocation = None,
    min_score: float | None = None,
    semantic: bool = False,
    options: ReadOptions | None = None,
    progress: Progress = no_progress,
) -> Iterator[pl.DataFrame]:
    """As `tag`, for more articles than fit in memory. `summary` is filled in as the batches are taken."""
    source = open_articles(articles, options)
    with open_store(store) as opened:
        summary.concepts = require_concepts(opened)
        progress("Learning from the articles", 0, None)
        study(opened, source.batches())
        tagger = make_tagger(opened, min_score=min_score, semantic=semantic)
        parts = (part for batch in source.batches() for part in batch.iter_slices(BATCH_ARTICLES))
        with closing(tag_all(tagger, parts)) as tagged:
            for _, found in tagged:
                tags = as_frame(found)
                record_tags(opened, tags)
                counts = tags["concepts"].list.len()
                summary.articles += len(tags)
                summary.tagged += int((counts > 0).sum())
                summary.tags += int(counts.sum())
                progress("Tagging articles", summary.articles, None)
                yield tags
    summary.report = source.report


def understand(
    queries: Sequence[str], *, store: StoreLocation = None, min_score: float | None = None
) -> list[QueryMeaning]:
    """The concepts, entities and topic of each query."""
    with open_store(store) as opened:
        require_concepts(opened)
        tagger = make_tagger(opened, min_score=min_score)
    return tagger.explain([queries] if isinstance(queries, str) else queries)
