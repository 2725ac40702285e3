"""The options of every command that runs until it is stopped."""

from typing import Annotated

import typer

MetricsPort = Annotated[
    int | None, typer.Option(metavar="PORT", help="Serve /metrics, /healthz and /readyz on this port.")
]
MetricsHost = Annotated[
    str | None, typer.Option(metavar="HOST", help="The address for --metrics-port. Default: 127.0.0.1.")
]
