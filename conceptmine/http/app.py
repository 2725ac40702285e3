"""The ASGI application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache, partial
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI

from conceptmine.console.routes import router as console
from conceptmine.http import analysis, clicks, concepts, curation, hierarchy, monitoring, sign_in
from conceptmine.http.errors import explain_errors
from conceptmine.http.guard import Guard
from conceptmine.http.replies import describe
from conceptmine.http.service import Service
from conceptmine.settings import Settings, load_settings


def create_app(settings: Settings | None = None, **named: Any) -> FastAPI:
    """The API and the console. The library loads in the background from the moment that it is served."""
    settings = settings or load_settings(**named)
    service = Service(settings)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        with service:
            yield

    # FastAPI's own pages of documentation load their scripts from other sites.
    app = FastAPI(
        title="conceptmine",
        summary="The categories that users think in, learned from their searches.",
        version=version("conceptmine"),
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
    )
    app.state.service = service
    app.add_middleware(Guard, settings=settings, tokens=service.tokens)
    app.add_middleware(monitoring.Measured, metrics=service.metrics)
    app.openapi = cache(partial(describe, app))  # type: ignore[method-assign]
    explain_errors(app)
    # Routes are tried in order, so the busiest come first.
    app.router.routes.insert(0, analysis.SHORTCUT)
    for routes in (analysis, concepts, hierarchy, clicks, curation, monitoring):
        app.include_router(routes.router)
    app.include_router(sign_in.router)
    app.include_router(console)
    return app
