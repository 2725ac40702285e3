"""Adapting a store's model to its own traffic and to labels, and scoring it."""

from dataclasses import dataclass

import polars as pl

from conceptmine.storage import StoreLocation, open_store
from conceptmine.verdict_labels import verdict_labels
from miner import evaluation, training
from miner.errors import ConceptMineError
from miner.evaluation import MethodScore
from miner.logs import Input, ReadOptions, read_table
from miner.model import MinerModel
from miner.privacy import are_private
from miner.text import query_key, tidy
from streaming import models
from streaming.ingest import Progress, no_progress, settle
from streaming.learning import read_traffic

# The miner learns nothing from under 10 labels with a concept, and holds some of them out.
LEAST_VERDICTS = 15


@dataclass(frozen=True)
class TrainingResult:
    accepted: bool
    """Whether the new model replaced the current one. A worse one does not."""
    before: float
    after: float
    """The scores of the two on the labels held out."""
    held_out: int
    queries: int
    labels: int
    notes: list[str]


def train(
    labels: Input | None = None,
    *,
    store: StoreLocation = None,
    options: ReadOptions | None = None,
    progress: Progress = no_progress,
) -> TrainingResult:
    """Train on the stored queries, people's decisions and any `{query, titles, concept}` labels.

    The stored queries are then mined again.
    """
    labelled, notes = (None, []) if labels is None else _without_private(_read_labels(labels, options))
    with open_store(store) as opened:
        version, model = models.current_model(opened)
        progress("Reading stored queries", 0, None)
        traffic = read_traffic(opened)
        if labelled is None and traffic.query_count == 0:
            raise ConceptMineError(
                "The store has no queries to learn from. Mine a log first, or give --labels."
            )
        labelled = _with_verdicts(labelled, verdict_labels(opened), notes)
        progress("Training", 0, None)
        outcome = training.train(
            model, traffic.queries, _with_judges(labelled, model, is_given=labels is not None)
        )
        if outcome.accepted and not models.install(
            opened, outcome.model, traffic.seen_by(version), keep_earlier=True
        ):
            raise ConceptMineError(
                "Another process changed the model during training. Nothing was stored: train again."
            )
        settle(opened, progress)
    return TrainingResult(
        accepted=outcome.accepted,
        before=outcome.before,
        after=outcome.after,
        held_out=outcome.held_out,
        queries=traffic.query_count,
        labels=0 if labelled is None else len(labelled),
        notes=[*notes, *outcome.notes],
    )


def rollback(*, store: StoreLocation = None, progress: Progress = no_progress) -> None:
    """Restore the model that the last training replaced, and mine the stored queries again."""
    with open_store(store) as opened:
        models.roll_back(opened)
        settle(opened, progress)


def evaluate(
    labels: Input, *, store: StoreLocation = None, options: ReadOptions | None = None
) -> list[MethodScore]:
    """Score the store's model, whole and method by method, on `{query, titles, concept}` labels."""
    labelled = _read_labels(labels, options)
    with open_store(store) as opened:
        return evaluation.evaluate(models.current_model(opened)[1], labelled)


def _read_labels(labels: Input, options: ReadOptions | None) -> pl.DataFrame:
    rows = read_table(
        labels, ["query", "concept"], ["titles"], required=["query", "concept"], options=options
    )
    rows = rows.with_columns(tidy(pl.col("query", "concept")).replace("", None))
    blank = rows.filter(pl.col("query").is_null())
    if not blank.is_empty():
        raise ConceptMineError(f"{blank['place'][0]} has no query. Mend or remove that row.")
    return rows.select("query", "titles", "concept")


def _with_verdicts(
    given: pl.DataFrame | None, verdicts: pl.DataFrame, notes: list[str]
) -> pl.DataFrame | None:
    """A decision wins over a label. A handful of them must not displace learning from traffic."""
    if verdicts.is_empty():
        return given
    if given is None and verdicts["concept"].count() < LEAST_VERDICTS:
        notes.append(
            f"People's decisions become labels once they approve {LEAST_VERDICTS} queries' concepts."
        )
        return None
    notes.append(f"Labels from people's decisions: {len(verdicts):,}.")
    return verdicts if given is None else _joined(verdicts, given)


def _with_judges(labels: pl.DataFrame | None, model: MinerModel, *, is_given: bool) -> pl.DataFrame | None:
    """Earlier held-out labels go on judging, so that a few decisions cannot oust a better model."""
    if labels is None or is_given:
        return labels
    return _joined(labels, training.label_frame(model.held_out))


def _joined(preferred: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    taken = preferred.select(query_key(pl.col("query"))).to_series().implode()
    return pl.concat([preferred, others.filter(~query_key(pl.col("query")).is_in(taken))])


def _without_private(labels: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """A model keeps some of its labels, and no private query may be stored."""
    private = are_private(labels["query"])
    notes = [f"Labels left out because their query is private: {private.sum():,}."] if private.any() else []
    return labels.filter(~private), notes
