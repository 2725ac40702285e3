"""Metrics of requests, and the endpoints that Prometheus and Kubernetes call."""

import time
from functools import cache

from fastapi import APIRouter, Request
from fastapi.responses import PlainTextResponse, Response
from prometheus_client import CONTENT_TYPE_LATEST, Counter, Histogram, generate_latest
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from conceptmine.http.service import service_of
from streaming.metrics import Metrics

router = APIRouter(include_in_schema=False)

# A path may hold users' text, so a request that reaches no route is counted under this.
NO_ROUTE = "none"
# Most requests take under a millisecond, and a batch may take many seconds.
SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2.5, 10)


@router.get("/metrics")
async def metrics(request: Request) -> Response:
    return Response(generate_latest(service_of(request).metrics.registry), media_type=CONTENT_TYPE_LATEST)


@router.get("/healthz")
async def liveness(request: Request) -> Response:
    return _answer([] if service_of(request).is_alive else ["no longer following the store"])


@router.get("/readyz")
async def readiness(request: Request) -> Response:
    return _answer(service_of(request).metrics.health.obstacles())


def _answer(obstacles: list[str]) -> Response:
    return PlainTextResponse(f"{', '.join(obstacles) or 'ok'}\n", 503 if obstacles else 200)


class Measured:
    """ASGI middleware that counts and times each request by the template of its route."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app = app
        self._requests = Counter(
            "conceptmine_http_requests", "Requests answered.", ["route", "status"], registry=metrics.registry
        )
        self._seconds = Histogram(
            "conceptmine_http_request_seconds",
            "The time to answer a request.",
            ["route"],
            registry=metrics.registry,
            buckets=SECONDS,
        )
        self._series = cache(self._find_series)
        # So that a ratio of errors has a value before the first one.
        self._series(NO_ROUTE, 500)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = time.perf_counter(), 500

        async def send_and_note(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, send_and_note)
        finally:
            requests, seconds = self._series(getattr(scope.get("route"), "path", NO_ROUTE), status)
            requests.inc()
            seconds.observe(time.perf_counter() - started)

    def _find_series(self, route: str, status: int) -> tuple[Counter, Histogram]:
        return self._requests.labels(route, status), self._seconds.labels(route)
