"""All of the console's pages, and what they keep while the service runs."""

from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Literal

from fastapi import FastAPI
from fastapi.responses import FileResponse, Response

from conceptmine.console import concepts, decisions, gaps, hierarchy, overview, trial
from conceptmine.console.rendering import page_router
from conceptmine.console.summaries import Summary
from conceptmine.http.learner import Learner
from conceptmine.library import Library

STATIC = Path(__file__).parent / "static"


@asynccontextmanager
async def _keep_summaries(app: FastAPI) -> AsyncIterator[None]:
    service = app.state.service
    location = service.library.location
    learner = Learner(location)
    jobs: dict[str, Callable[[Library], object]] = {
        "overview": overview.work_out_overview,
        "gaps": gaps.work_out_gaps,
        "hierarchy": partial(hierarchy.work_out_hierarchy, service, learner),
    }
    with ExitStack() as running:
        running.callback(learner.stop)
        app.state.summaries = {
            name: running.enter_context(Summary(location, job)) for name, job in jobs.items()
        }
        yield


router = page_router(lifespan=_keep_summaries)
for pages in (overview, concepts, decisions, gaps, hierarchy, trial):
    router.include_router(pages.router)


@router.get("/static/{name}")
async def send_file(name: Literal["console.css", "console.js", "review.js", "icon.svg"]) -> Response:
    return FileResponse(STATIC / name, headers={"Cache-Control": "max-age=300"})
