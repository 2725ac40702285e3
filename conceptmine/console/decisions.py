"""The review queue, the forms that decide on concepts, and the history of decisions."""

from typing import Annotated, Literal

from fastapi import Form, Path, Query, Request
from fastapi.responses import RedirectResponse, Response

from conceptmine import curation
from conceptmine.console.rendering import ROWS, PageNumber, page_router, render
from conceptmine.http.access import MAY_CURATE
from conceptmine.http.service import CurrentService, service_of
from conceptmine.http.sign_in import OWN_PAGE
from conceptmine.journal import JOURNAL, KEY_DIGITS, Action, Decision
from miner.errors import ConceptMineError

router = page_router(dependencies=[MAY_CURATE])

QUEUE_ROWS = 25
MOST_AT_ONCE = 1_000
Back = Annotated[str, Form()]


@router.get("/review")
def show_queue(
    request: Request,
    service: CurrentService,
    search: Annotated[str, Query(max_length=200)] = "",
    status: Literal["all", "published", "candidate"] = "all",
    page: PageNumber = 1,
) -> Response:
    library, offset = service.library, (page - 1) * QUEUE_ROWS
    return render(
        request,
        "review.html",
        items=library.review(status=status, search=search, limit=QUEUE_ROWS, offset=offset),
        total=library.count_to_review(status=status, search=search),
        search=search,
        status=status,
        page=page,
        rows=QUEUE_ROWS,
    )


@router.get("/history")
def show_history(request: Request, service: CurrentService, page: PageNumber = 1) -> Response:
    return render(
        request,
        "history.html",
        decisions=service.library.decisions(limit=ROWS, offset=(page - 1) * ROWS),
        total=service.library.store.count(JOURNAL),
        page=page,
        rows=ROWS,
    )


@router.post("/decisions/{number}/undo")
def undo(
    request: Request,
    service: CurrentService,
    number: Annotated[int, Path(ge=1, lt=10**KEY_DIGITS)],
    back: Back = "/history",
) -> Response:
    return _go_back(request, back, "undone", service.editor.undo(number))


@router.post("/decisions/{action}")
def decide(
    request: Request,
    service: CurrentService,
    action: Action,
    only: str | None = None,
    selected: Annotated[list[str] | None, Form(alias="id", max_length=MOST_AT_ONCE)] = None,
    name: Annotated[str, Form()] = "",
    back: Back = "/review",
) -> Response:
    """A row's own button gives `only`, and leaves the selection out of it."""
    store, ids = service.editor.store, [only] if only else selected
    if not ids:
        raise ConceptMineError("Select at least one concept first.")
    if action == "rename":
        if len(ids) > 1:
            raise ConceptMineError("Rename one concept at a time. To give several one name, merge them.")
        holder = service.editor.get(name)
        if holder and holder.id not in ids:
            raise ConceptMineError(f"“{holder.concept}” is a concept already. To join the two, merge them.")
        decision = curation.rename(store, ids[0], name)
    elif action == "merge":
        if service.editor.get(name) is None:
            raise ConceptMineError(f"No concept is called “{name}”. Pick one from the list, or rename.")
        decision = curation.merge(store, ids, name)
    elif action == "reset":
        decision = curation.reset(store, ids)
    else:
        decision = curation.judge(store, ids, "approved" if action == "approve" else "blocked")
    return _go_back(request, back, "done", decision)


def _go_back(request: Request, page: str, parameter: str, decision: Decision | None) -> Response:
    service_of(request).changed()
    for summary in request.app.state.summaries.values():
        summary.changed()
    page = page if OWN_PAGE.fullmatch(page) else "/review"
    if decision:
        page += f"{'&' if '?' in page else '?'}{parameter}={decision.number}"
    return RedirectResponse(page, 303)
