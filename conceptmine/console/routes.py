"""All of the console's pages, and what they keep while the service runs."""

from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path
from typing import Literal

from fastapi import FastAPI
from fastapi.responses import FileResponse, Response

from conceptmine.console import concepts, decisions, gaps, hierarchy, overview, trial
from conceptmine.console.rendering import page_router
from conceptmine.console.summaries import Summary
from conceptmine.library import Library

STATIC = Path(__file__).parent / "static"
SUMMARIES: dict[str, Callable[[Library], object]] = {
    "overview": overview.work_out_overview,
    "gaps": gaps.work_out_gaps,
    "hierarchy": hierarchy.work_out_hierarchy,
}


@asynccontextmanager
async def _keep_summaries(app: FastAPI) -> AsyncIterator[None]:
    location = app.state.service.library.location
    with ExitStack() as running:
        app.state.summaries = {
            name: running.enter_context(Summary(location, work_out)) for name, work_out in SUMMARIES.items()
        }
        yield


router = page_router(lifespan=_keep_summaries)
for pages in (overview, concepts, decisions, gaps, hierarchy, trial):
    router.include_router(pages.router)


@router.get("/static/{name}")
async def send_file(name: Literal["console.css", "console.js", "review.js", "icon.svg"]) -> Response:
    return FileResponse(STATIC / name, headers={"Cache-Control": "max-age=300"})
