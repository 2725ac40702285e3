"""The HTTP service in a process of its own, with an empty endpoint to compare its routes with."""

import http.client
import json
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.measuring import Failed, cpu_seconds

EMPTY = "/empty"
POLL_SECONDS = 0.3
# A server that uses less of a core than this is only watching its store.
RESTING_SHARE = 0.05
REQUEST_SECONDS = 300

Request = tuple[str, object]
"""A path, and the body to post or None."""


@dataclass(frozen=True)
class Client:
    port: int
    process: int

    def send(self, path: str, body: object = None) -> tuple[int, bytes, float]:
        """The status, the reply and the seconds."""
        headers = {"Content-Type": "application/json", "Idempotency-Key": str(uuid.uuid4())}
        content = None if body is None else json.dumps(body, ensure_ascii=False).encode()
        started = time.perf_counter()
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, REQUEST_SECONDS)) as connection:
            connection.request("GET" if body is None else "POST", path, content, headers)
            response = connection.getresponse()
            return response.status, response.read(), time.perf_counter() - started

    def send_all(self, requests: list[Request]) -> list[float]:
        """The seconds of each. All must succeed."""
        times = []
        for path, body in requests:
            status, reply, seconds = self.send(path, body)
            if status != http.HTTPStatus.OK:
                raise Failed(f"{path} answered {status}: {reply[:200].decode(errors='replace')}")
            times.append(seconds)
        return times

    def wait_for(self, path: str) -> None:
        while self.send(path)[0] == http.HTTPStatus.SERVICE_UNAVAILABLE:
            time.sleep(POLL_SECONDS)

    def wait_until_at_rest(self) -> None:
        """The console works out its summaries in the background, which would slow the first requests."""
        self.wait_for("/readyz")
        self.wait_for("/hierarchy")
        before = -1.0
        while (now := cpu_seconds(self.process)) - before > RESTING_SHARE * POLL_SECONDS:
            before = now
            time.sleep(POLL_SECONDS)


@contextmanager
def serving(store: Path | str) -> Iterator[Client]:
    with subprocess.Popen([sys.executable, "-m", __name__, store], stdout=subprocess.PIPE) as process:
        try:
            yield Client(int(process.stdout.readline()), process.pid)
        finally:
            process.terminate()


def serve_with_empty_endpoint(store: str) -> None:
    import fastapi

    from conceptmine.http import server
    from conceptmine.settings import load_settings

    async def empty() -> fastapi.Response:
        return fastapi.Response()

    async def parse(request: fastapi.Request) -> fastapi.Response:
        await request.json()
        return fastapi.Response()

    settings = load_settings(store=store, port=0)
    app = server.create_app(settings)
    for method, endpoint in {"POST": parse, "GET": empty}.items():
        app.add_api_route(EMPTY, endpoint, methods=[method])
        app.router.routes.insert(0, app.router.routes.pop())
    server.run(app, settings, lambda url: print(url.rpartition(":")[2], flush=True))


if __name__ == "__main__":
    serve_with_empty_endpoint(sys.argv[1])
