"""`conceptmine triples`."""

from pathlib import Path
from typing import Annotated

import typer

from conceptmine.cli.neural import (
    BatchSize,
    LearningRate,
    Model,
    Seed,
    command_group,
    say_run,
    training_progress,
    warn_if_unfinished,
)
from conceptmine.cli.output import Out, counted, emit, progress_bar, protect, say
from conceptmine.cli.reading import Columns, Encoding, read_options
from discovery.triples.form import Triple, linearise
from discovery.triples.settings import MODEL_FOLDER, TripleTraining

app = command_group("Turn text into triples and back, with one T5.")

LEFT_OUT_SHOWN = 10


@app.command()
def train(
    pairs: Annotated[
        list[str] | None,
        typer.Argument(metavar="PAIRS...", help="Rows of `triples` with their `text` or `texts`."),
    ] = None,
    texts: Annotated[
        list[str] | None, typer.Option("--texts", metavar="PATH", help="Unpaired texts, for cycle training.")
    ] = None,
    unpaired_triples: Annotated[
        list[str] | None,
        typer.Option("--triples", metavar="PATH", help="Unpaired triples, for cycle training."),
    ] = None,
    base: Annotated[
        str,
        typer.Option(metavar="NAME", help="A T5 on Hugging Face, or the folder of a model to continue from."),
    ] = TripleTraining.base,
    model: Model = Path(MODEL_FOLDER),
    steps: Annotated[
        int | None, typer.Option(metavar="N", help="On pairs. Default: 3 passes, from 100 to 500 steps.")
    ] = None,
    cycle_steps: Annotated[
        int | None, typer.Option(metavar="N", help="Default: one pass, from 10 to 100 steps.")
    ] = None,
    batch_size: BatchSize = TripleTraining.batch_size,
    learning_rate: LearningRate = TripleTraining.learning_rate,
    seed: Seed = 0,
    columns: Columns = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Learn from pairs, then by cycle training. The same command again resumes an interrupted run."""
    from conceptmine import triples

    settings = TripleTraining(base, steps, cycle_steps, batch_size, learning_rate, seed)
    with training_progress() as on_step:
        run = triples.train(
            pairs or None,
            texts=texts or None,
            triples=unpaired_triples or None,
            model=model,
            settings=settings,
            options=read_options(columns=columns, encoding=encoding),
            on_step=on_step,
        )
    if run.left_out:
        say(f"Left out {counted(run.left_out, 'example')}: too long, or in a script that {base} lacks.")
    say_run(run, model)


@app.command()
def extract(
    texts: Annotated[
        list[str],
        typer.Argument(metavar="TEXTS...", help="Articles, or .txt files with a text on each line."),
    ],
    model: Model = Path(MODEL_FOLDER),
    out: Out = None,
    columns: Columns = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Write each text's triples. Output that does not parse is counted and dropped."""
    from conceptmine import triples

    protect(out, *texts)
    options = read_options(columns=columns, encoding=encoding)
    with progress_bar() as progress:
        rows = triples.extract(texts, model=model, options=options, progress=progress)
    emit(rows, out)
    warn_if_unfinished(model)
    say(f"Found {counted(int(rows['triples'].list.len().sum()), 'triple')} in {counted(len(rows), 'text')}.")
    for column, noun, cause in (
        ("unparsed", "output", "that did not parse"),
        ("unsupported", "triple", "whose subject or object is not in the text"),
        ("unread", "passage", "in a script that the model lacks"),
    ):
        if count := int(rows[column].sum()):
            say(f"Dropped {counted(count, noun)} {cause}, first in {rows.filter(rows[column] > 0)['id'][0]}.")


@app.command()
def describe(
    files: Annotated[
        list[str], typer.Argument(metavar="TRIPLES...", help="Triples, or the edges of `taxonomy export`.")
    ],
    concepts: Annotated[
        list[str] | None,
        typer.Option("--concept", metavar="NAME", help="Only this concept's edges. May be repeated."),
    ] = None,
    model: Model = Path(MODEL_FOLDER),
    out: Out = None,
    columns: Columns = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Write a text for each group of triples, and report any triple that it left out."""
    from conceptmine import triples

    protect(out, *files)
    options = read_options(columns=columns, encoding=encoding)
    with progress_bar() as progress:
        rows = triples.describe(
            files, concepts=concepts or (), model=model, options=options, progress=progress
        )
    emit(rows, out)
    warn_if_unfinished(model)
    missed = [(id_, Triple(*parts)) for id_, left in rows.select("id", "left_out").rows() for parts in left]
    written = int((rows["text"] != "").sum())
    say(f"Wrote {counted(written, 'text')}, and left out {counted(len(missed), 'triple')}.")
    for id_, triple in missed[:LEFT_OUT_SHOWN]:
        say(f"  {id_}: {linearise([triple])}")
