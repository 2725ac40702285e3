"""`conceptmine train` and `conceptmine evaluate`."""

from typing import Annotated

import typer

from conceptmine.cli.context import settings_of
from conceptmine.cli.output import (
    Out,
    WrongUsage,
    counted,
    emit_records,
    progress_bar,
    protect,
    say,
    show_table,
)
from conceptmine.cli.reading import Columns, Encoding, read_options

LABELS_HELP = "Rows of {query, titles, concept}. A null or blank concept means that the query holds none."


def train(
    context: typer.Context,
    labels: Annotated[str | None, typer.Option(metavar="FILE", help=LABELS_HELP)] = None,
    rollback: Annotated[
        bool, typer.Option("--rollback", help="Restore the model before the last training.")
    ] = False,
    columns: Columns = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Adapt the miner to your queries, decisions and labels. The stored queries are then mined again."""
    if rollback and labels is not None:
        raise WrongUsage("Pass --labels or --rollback, not both.")
    store = settings_of(context).store

    from conceptmine import training

    if rollback:
        with progress_bar() as progress:
            training.rollback(store=store, progress=progress)
        say("Restored the earlier model and mined the stored queries again.")
        return
    with progress_bar() as progress:
        options = read_options(columns=columns, encoding=encoding)
        result = training.train(labels, store=store, options=options, progress=progress)
    queries = counted(result.queries, "stored query", "stored queries")
    say(f"Trained on {queries} and {counted(result.labels, 'label')}.")
    for note in result.notes:
        say(note)
    held_out = counted(result.held_out, "held-out label")
    say(f"Score on {held_out}: {result.before:.3f} before, {result.after:.3f} after.")
    if result.accepted:
        say("The new model is in use. `conceptmine train --rollback` restores the earlier one.")
    else:
        say("The new model scored worse, so the current one stays.")


def evaluate(
    context: typer.Context,
    labels: Annotated[str, typer.Option(metavar="FILE", help=LABELS_HELP)],
    out: Out = None,
    columns: Columns = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Score the miner on labels, whole and method by method."""
    protect(out, labels)

    from conceptmine import training

    options = read_options(columns=columns, encoding=encoding)
    scores = training.evaluate(labels, store=settings_of(context).store, options=options)
    if out:
        emit_records(scores, out)
    else:
        rows = [(each.method, each.exact_match, each.f1, each.precision, each.recall) for each in scores]
        show_table(["method", "exact match", "F1", "precision", "recall"], rows)
