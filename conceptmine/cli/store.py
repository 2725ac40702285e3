"""`conceptmine store`."""

from typing import Annotated

import typer

from conceptmine.cli.context import settings_of
from conceptmine.cli.output import WrongUsage, counted, progress_bar, say, show_table

app = typer.Typer(help="Copy or back up a store.")


@app.command()
def copy(
    context: typer.Context,
    places: Annotated[
        list[str],
        typer.Argument(metavar="[SOURCE] TARGET", help="Paths or URLs. The source is --store by default."),
    ],
) -> None:
    """Copy a store to a new one, in a file or on a search server. The source may be in use."""
    if len(places) > 2:
        raise WrongUsage("Give a target, or a source and a target.")
    settings = settings_of(context)

    from conceptmine.storage.copying import copy_store

    source = settings.locate(places[0]) if len(places) == 2 else settings.store
    # Between two servers, the settings' credentials belong to the source.
    target = places[-1] if "://" in source else settings.locate(places[-1])
    with progress_bar() as progress:
        copied = copy_store(source, target, progress=progress)
    show_table(["collection", "records"], copied.records.items())
    say(f"Copied {counted(sum(copied.records.values()), 'record')} from {source} to {copied.target}.")
    if copied.was_in_use:
        say("The source changed meanwhile. The copy is consistent, but may lack the latest clicks.")
