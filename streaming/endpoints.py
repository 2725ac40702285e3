"""`/metrics`, `/healthz` and `/readyz` for a process that has no HTTP server of its own."""

from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import ThreadingHTTPServer
from threading import Thread

from prometheus_client import MetricsHandler

from miner.errors import ConceptMineError
from streaming.metrics import Metrics


@contextmanager
def serving(metrics: Metrics, host: str, port: int | None) -> Iterator[None]:
    """Answers on a thread of its own within the block. Without a port it does nothing."""
    if port is None:
        yield
        return
    try:
        server = ThreadingHTTPServer((host, port), _handler(metrics))
    except OSError as error:
        raise ConceptMineError(
            f"Cannot serve metrics on {host}:{port}: {error.strerror}. Name another --metrics-port."
        ) from None
    with server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()


def _handler(metrics: Metrics) -> type[MetricsHandler]:
    class Handler(MetricsHandler):
        registry = metrics.registry

        def do_GET(self) -> None:
            path = self.path.partition("?")[0]
            if path == "/metrics":
                super().do_GET()
            elif path == "/healthz":
                self._answer([] if metrics.health.is_alive() else metrics.health.obstacles())
            elif path == "/readyz":
                self._answer(metrics.health.obstacles())
            else:
                self.send_error(HTTPStatus.NOT_FOUND)

        def _answer(self, obstacles: list[str]) -> None:
            self.send_response(HTTPStatus.SERVICE_UNAVAILABLE if obstacles else HTTPStatus.OK)
            self.send_header("Content-Type", "text/plain")
            self.end_headers()
            self.wfile.write(f"{', '.join(obstacles) or 'ok'}\n".encode())

    return Handler
