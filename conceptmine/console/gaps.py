"""The page of content gaps."""

from fastapi import Request
from fastapi.responses import Response

from conceptmine.console.rendering import ROWS, PageNumber, may_curate, page_router, render
from conceptmine.console.summaries import summary_of
from conceptmine.gaps import SHORTLIST, Gaps
from conceptmine.http.service import CurrentService
from conceptmine.library import Library
from streaming.concepts import CONCEPTS
from streaming.publishing import SERVED
from streaming.store import keys_of

router = page_router()


def work_out_gaps(library: Library) -> Gaps:
    return library.gaps(limit=SHORTLIST)


@router.get("/gaps")
def show_gaps(request: Request, service: CurrentService, page: PageNumber = 1) -> Response:
    found, time = summary_of(request, "gaps").get()
    visible = (*SERVED, "candidate") if may_curate(request) else SERVED
    gaps = [gap for gap in found.gaps if gap.status in visible]
    shown = gaps[(page - 1) * ROWS :][:ROWS]
    # One may have been blocked or merged since the list was made.
    records = service.library.store.get(CONCEPTS, keys_of(*(gap.id for gap in shown)))
    statuses = dict(records.select("key", "status").iter_rows())
    return render(
        request,
        "gaps.html",
        found=found,
        gaps=[gap for gap in shown if statuses.get(gap.id) in visible],
        most_missed=max((gap.missed for gap in gaps), default=1),
        total=len(gaps),
        page=page,
        rows=ROWS,
        as_of=time,
    )
