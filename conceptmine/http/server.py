"""Running the application on a port."""

import socket
from collections.abc import Callable
from typing import Any

import uvicorn
from fastapi import FastAPI

from conceptmine.http.app import create_app
from conceptmine.settings import Settings, load_settings
from miner.errors import ConceptMineError

# Under the 30 seconds that Kubernetes waits by default before it kills a pod.
SHUTDOWN_SECONDS = 20
# Longer than the usual 60 seconds of a load balancer, so that it never reuses a connection being closed.
KEEP_ALIVE_SECONDS = 75


def serve(
    settings: Settings | None = None, *, announce: Callable[[str], None] = lambda url: None, **named: Any
) -> None:
    """Serve until SIGINT or SIGTERM. `announce` is told the address once the port is open.

    Any setting may be `named`, such as `store` or `port`.
    """
    settings = settings or load_settings(**named)
    run(create_app(settings), settings, announce)


def run(app: FastAPI, settings: Settings, announce: Callable[[str], None]) -> None:
    with _listen(settings.host, settings.port) as listener:
        host = f"[{settings.host}]" if ":" in settings.host else settings.host
        announce(f"http://{host}:{listener.getsockname()[1]}")
        config = uvicorn.Config(
            app,
            # An access log would hold users' queries.
            access_log=False,
            log_level="warning",
            server_header=False,
            proxy_headers=False,
            ws="none",
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        )
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise ConceptMineError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another --host or --port."
        ) from None
