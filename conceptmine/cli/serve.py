"""`conceptmine serve`."""

from typing import Annotated

import typer

from conceptmine.cli.context import settings_of
from conceptmine.cli.memory import collect_as_usual
from conceptmine.cli.output import say


def serve(
    context: typer.Context,
    host: Annotated[
        str | None,
        typer.Option(
            metavar="HOST",
            help="The address to listen on. Any but loopback needs a token. Default: 127.0.0.1.",
        ),
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, metavar="PORT", help="0 takes any free port. Default: 8000."),
    ] = None,
) -> None:
    """Serve the HTTP API and the web console."""
    from conceptmine.http import server

    settings = settings_of(context, host=host, port=port)
    collect_as_usual()
    server.serve(settings, announce=lambda url: say(f"Serving {settings.store} at {url}"))
