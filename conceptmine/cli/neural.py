"""What `generate` and `triples` share: their training options, and what they say about a run."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from conceptmine.cli.output import counted, progress_bar, say
from discovery.neural.runs import OnStep, Run, Step

Model = Annotated[Path, typer.Option("--model", metavar="FOLDER", help="The model's folder.")]
BatchSize = Annotated[int, typer.Option(metavar="N", help="The examples in a step.")]
LearningRate = Annotated[float, typer.Option(metavar="X", help="The rate at its peak.")]
Seed = Annotated[int, typer.Option(metavar="N", help="The random seed.")]

# How often the losses are printed.
LOG_SECONDS = 30
INTERRUPTED = 130


def command_group(summary: str) -> typer.Typer:
    return typer.Typer(help=f"{summary} Needs the neural extra.")


@contextmanager
def training_progress() -> Iterator[OnStep]:
    logged_at = float("-inf")
    with progress_bar() as progress:

        def on_step(step: Step) -> None:
            nonlocal logged_at
            progress(step.stage, step.done, step.total)
            if time.monotonic() - logged_at >= LOG_SECONDS:
                logged_at = time.monotonic()
                losses = ", ".join(f"{name} {loss:.2f}" for name, loss in step.losses.items())
                say(f"{step.stage}, step {step.done:,} of {step.total:,}: {losses or 'no usable output'}")

        progress("Preparing", 0, None)
        try:
            yield on_step
        except KeyboardInterrupt:
            say("Interrupted. The same command goes on from the last checkpoint.")
            sys.exit(INTERRUPTED)


def say_run(run: Run, model: Path) -> None:
    if run.resumed_at == run.steps:
        say(f"{model} already holds this model, fully trained.")
    else:
        resumed = f", going on from step {run.resumed_at:,}" if run.resumed_at else ""
        say(f"Trained for {counted(run.steps, 'step')}{resumed}. The model is in {model}.")


def warn_if_unfinished(model: Path) -> None:
    from discovery.neural.folders import read_card

    if (card := read_card(model)) and not card.is_finished:
        say(f"The model has had {card.step:,} of its {card.steps:,} steps. Train again to finish it.")
