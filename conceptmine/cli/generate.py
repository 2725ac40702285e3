"""`conceptmine generate`."""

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
from conceptmine.cli.output import Out, counted, emit, say, show
from conceptmine.cli.reading import Columns, Encoding, read_options
from discovery.gpt.settings import MODEL_FOLDER, Decoding, GptTraining, Method

app = command_group("Train a small GPT on a corpus, and write with it.")

LABELS_SHOWN = 10


@app.command()
def train(
    corpus: Annotated[
        list[str],
        typer.Argument(metavar="CORPUS...", help="Articles, or .txt files with a text on each line."),
    ],
    labels: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="Each text's {id, topic}, as `discover topics --documents` writes."
        ),
    ] = None,
    model: Model = Path(MODEL_FOLDER),
    steps: Annotated[
        int | None, typer.Option(metavar="N", help="Default: 4 passes, from 200 to 5,000 steps.")
    ] = None,
    layers: Annotated[int, typer.Option(metavar="N", help="The model's depth.")] = GptTraining.layers,
    width: Annotated[int, typer.Option(metavar="N", help="A multiple of 32.")] = GptTraining.width,
    context: Annotated[
        int, typer.Option(metavar="N", help="The tokens that it sees at once.")
    ] = GptTraining.context,
    batch_size: BatchSize = GptTraining.batch_size,
    learning_rate: LearningRate = GptTraining.learning_rate,
    seed: Seed = 0,
    columns: Columns = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Train from nothing. The same command again resumes an interrupted run."""
    from conceptmine import generate

    settings = GptTraining(steps, layers, width, context, batch_size, learning_rate, seed)
    options = read_options(columns=columns, encoding=encoding)
    with training_progress() as on_step:
        trained = generate.train(
            corpus, labels=labels, model=model, settings=settings, options=options, on_step=on_step
        )
    say_run(trained.run, model)
    say(
        f"It learned from {counted(trained.texts, 'text')}. On {trained.held_out:,} more, "
        f"its perplexity is {trained.perplexity:.1f} a character."
    )
    if trained.labels:
        more = ", …" if len(trained.labels) > LABELS_SHOWN else ""
        say(f"Labels: {', '.join(trained.labels[:LABELS_SHOWN])}{more}")
    if len(trained.forms) > 1:
        say(f"Forms: {', '.join(trained.forms)}")


@app.command()
def sample(
    prefix: Annotated[str, typer.Argument(help="How each text begins.")] = "",
    label: Annotated[
        str | None, typer.Option(metavar="NAME", help="A theme or topic that it learned.")
    ] = None,
    form: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A verse form: 7x4 is 4 lines of 7 characters. Or free."),
    ] = None,
    count: Annotated[int | None, typer.Option(metavar="N", help="How many. Default: 5; 1 if greedy.")] = None,
    max_tokens: Annotated[int | None, typer.Option(metavar="N", help="Stop after so many tokens.")] = None,
    method: Annotated[
        Method | None,
        typer.Option(
            metavar="NAME", help="top-p, top-k, beam or greedy. Default: top-p, or as the options imply."
        ),
    ] = None,
    top_k: Annotated[
        int | None, typer.Option(metavar="N", help="Draw from the N likeliest. Default: 40.")
    ] = None,
    top_p: Annotated[
        float | None,
        typer.Option(metavar="X", help="Draw from the likeliest that add up to X. Default: 0.9."),
    ] = None,
    temperature: Annotated[
        float | None, typer.Option(metavar="X", help="Higher is bolder. Default: 0.9.")
    ] = None,
    beams: Annotated[
        int | None, typer.Option(metavar="N", help="The texts that beam search keeps. Default: 5.")
    ] = None,
    length_penalty: Annotated[
        float | None,
        typer.Option(metavar="X", help="In beam search, higher favours longer texts. Default: 1."),
    ] = None,
    repetition_penalty: Annotated[
        float, typer.Option(metavar="X", help="1 for none.")
    ] = Decoding.repetition_penalty,
    seed: Seed = 0,
    model: Model = Path(MODEL_FOLDER),
    out: Out = None,
) -> None:
    """Write texts, and report those that copy a line of the corpus."""
    from conceptmine import generate

    if method is None:
        is_beam = beams is not None or length_penalty is not None
        method = "beam" if is_beam else "top-p" if top_k is None else "top-k"
    decoding = Decoding(method, top_k, top_p, temperature, beams, length_penalty, repetition_penalty, seed)
    samples = generate.sample(
        prefix, label=label, form=form, count=count, max_tokens=max_tokens, decoding=decoding, model=model
    )
    if out:
        emit(samples, out)
    else:
        show("\n\n".join(samples["text"]))
    warn_if_unfinished(model)
    copying, cut_off = (samples["copied_lines"].list.len() > 0).sum(), (~samples["finished"]).sum()
    ending = f", and {cut_off:,} reached the length limit" if cut_off else ""
    say(f"Of {counted(len(samples), 'sample')}, {copying:,} copied a line of the corpus{ending}.")
