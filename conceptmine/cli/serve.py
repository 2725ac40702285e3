"""`conceptmine serve`."""

from typing import Annotated

import typer

from conceptmine.cli.context import settings_of
from conceptmine.cli.output import say


def serve(
    context: typer.Context,
    host: Annotated[
        str | None, typer.Option(help="The address to listen on. Default: 127.0.0.1. Others need a token.")
    ] = None,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="Default: 8000. 0 takes any free port.")
    ] = None,
) -> None:
    """Serve the HTTP API and the web console."""
    from conceptmine.http import server

    settings = settings_of(context, host=host, port=port)
    server.serve(settings, announce=lambda url: say(f"Serving {settings.store} at {url}"))
