"""Mining click logs into a store."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from conceptmine.search.settings import IndexLocation
from conceptmine.storage import StoreLocation, open_store
from miner.clicks import ClickSource, ReadReport
from miner.errors import ConceptMineError
from miner.logs import Inputs, ReadOptions, open_logs, read_beside, title_lookup
from miner.mining import THRESHOLD
from streaming.concepts import count_by_reason
from streaming.files import Ingested, ingest_files
from streaming.ingest import Progress, no_progress
from streaming.publishing import REASONS, SERVED
from streaming.totals import Overlap


@dataclass(frozen=True)
class MiningSummary:
    rows_read: int
    rows_new: int
    rows_seen_before: int
    dropped: dict[str, int]
    """Rows dropped, by cause."""
    examples: dict[str, str]
    """For each cause, the place and the masked text of its first row."""
    dropped_articles: dict[str, int]
    rows_lacking_user: int
    """In logs that have user ids. They count as clicks, but as no user."""
    queries: int
    queries_with_concept: int
    unsupported_share: float
    """Of the queries, those in a language that has no support."""
    untitled_share: float
    """Of these queries' clicks, those on a document whose title is not known yet."""
    model_refreshed: bool
    library: dict[str, int]
    """All concepts in the store, by the reason for their status."""

    @property
    def published(self) -> int:
        """Approved concepts included."""
        return sum(count for reason, count in self.library.items() if REASONS[reason][0] in SERVED)

    @property
    def candidates(self) -> int:
        return sum(count for reason, count in self.library.items() if REASONS[reason][0] == "candidate")


@dataclass(frozen=True)
class MiningResult:
    findings: pl.DataFrame
    """The `query`, `concept` and `score` of each distinct query of the logs, the most searched first."""
    summary: MiningSummary


def mine(
    logs: Inputs | None = None,
    *,
    articles: Inputs | None = None,
    index: str | IndexLocation | None = None,
    store: StoreLocation = None,
    min_score: float | None = None,
    overlap: Overlap | None = None,
    options: ReadOptions | None = None,
    progress: Progress = no_progress,
) -> MiningResult:
    """Add the clicks of some logs to the store, each once, and bring its concepts up to date.

    `articles`, or an `index` of them on a search server, gives titles to clicks, stored or new, that
    have only a document id or URL. `min_score` changes only which findings have a concept. `overlap` says
    what to do with an export of totals that may count the same clicks as an earlier one: `"add"` it, or
    let it `"replace"` the days that it covers.
    """
    threshold = THRESHOLD if min_score is None else min_score
    _check_arguments(any(given is not None for given in (logs, articles, index)), threshold, overlap)
    options = options or ReadOptions()
    with open_store(store) as opened:
        sources = [] if logs is None else open_logs(logs, options)
        texts, skipped = (None, ReadReport()) if articles is None else read_beside(articles, options)
        titles = None if texts is None else title_lookup(texts, sources)
        if index is not None:
            titles = _with_titles_of_index(titles, index, store, sources)
        ingested = ingest_files(opened, sources, titles=titles, overlap=overlap, progress=progress)
        if texts is not None:
            from streaming.examples import study

            study(opened, [texts])
        library = count_by_reason(opened)
    ranked = ingested.queries.sort("audience", "query", descending=[True, False], nulls_last=True)
    concept = pl.when(pl.col("score") >= threshold).then("concept")
    findings = ranked.select("query", concept, pl.col("score").fill_null(0))
    return MiningResult(findings, _summarise(ingested, skipped, findings, library))


def _with_titles_of_index(
    titles: pl.DataFrame | None, index: str | IndexLocation, store: StoreLocation, logs: Iterable[ClickSource]
) -> pl.DataFrame:
    from conceptmine.search.index import open_index

    with open_index(index, store) as opened:
        found = title_lookup(opened.scan_titles(), logs)
    return found if titles is None else pl.concat([found, titles])


def _check_arguments(has_input: bool, threshold: float, overlap: str | None) -> None:
    if not has_input:
        raise ConceptMineError("Name a click log to mine, or give --articles to add titles to stored clicks.")
    if not 0 <= threshold <= 1:
        raise ConceptMineError(f"The least score must be from 0 to 1, not {threshold}.")
    if overlap not in (None, "add", "replace"):
        raise ConceptMineError(f"overlap must be 'add' or 'replace', not {overlap!r}.")


def _summarise(
    ingested: Ingested, articles: ReadReport, findings: pl.DataFrame, library: dict[str, int]
) -> MiningSummary:
    logs, queries = ingested.logs, ingested.queries
    reports = [log.source.report for log in logs]
    dropped = sum((report.dropped for report in reports), Counter[str]())
    dropped += Counter({"older than the window that `stream run` keeps": ingested.expired_rows})
    rows_new = int(queries["new_rows"].sum())
    return MiningSummary(
        rows_read=sum(report.rows for report in reports),
        rows_new=rows_new,
        rows_seen_before=sum(log.fingerprint.rows for log in logs) - rows_new - ingested.expired_rows,
        dropped=dict(dropped.most_common()),
        examples={cause: text for report in reversed(reports) for cause, text in report.examples.items()},
        dropped_articles=dict(articles.dropped),
        rows_lacking_user=sum(
            log.fingerprint.rows - log.rows_with_user for log in logs if log.rows_with_user
        ),
        queries=len(queries),
        queries_with_concept=findings["concept"].count(),
        unsupported_share=int(queries["supported"].not_().sum()) / max(len(queries), 1),
        untitled_share=int(queries["untitled_clicks"].sum()) / max(int(queries["clicks"].sum()), 1),
        model_refreshed=ingested.model_refreshed,
        library=library,
    )
