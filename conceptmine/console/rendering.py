"""Turning a page's values into HTML, and a refusal into a page."""

import re
from collections.abc import Awaitable, Callable
from datetime import date
from typing import Annotated, Any
from urllib.parse import urlencode

import jinja2
from fastapi import APIRouter, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, Response
from fastapi.routing import APIRoute
from starlette.exceptions import HTTPException

from conceptmine.cli.output import counted
from conceptmine.http.access import Role, role_of
from conceptmine.http.errors import RETRY_SECONDS
from conceptmine.http.service import service_of
from conceptmine.journal import KEY_DIGITS, Decision, read_decision
from miner.errors import ConceptMineError
from streaming.store import StoreUnavailable

# No inline script or style runs, so text that slipped past the escaping still could do nothing.
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
)
HEADERS = {"Content-Security-Policy": POLICY, "Cache-Control": "no-store"}
# These report on one decision, and must not follow the reader to the next page.
PASSING_PARAMETERS = ("done", "undone")

HEADINGS = {403: "Only for curators", 404: "Not found", 503: "One moment"}

ROWS = 50
# A store sorts all that comes before a page. Further down, searching is the quicker way.
LAST_PAGE = 200
PageNumber = Annotated[int, Query(ge=1, le=LAST_PAGE)]


def _number(value: float | None) -> str:
    return "–" if value is None else f"{value:,.0f}"


def _percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.1%}" if 0 < share < 0.1 else f"{share:.0%}"


def _score(score: float | None) -> str:
    return "–" if score is None else f"{score:.2f}"


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def _day(day: date | None, with_year: bool = True) -> str:
    return "–" if day is None else f"{day.day} {day:%b}" + (f" {day.year}" if with_year else "")


TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("conceptmine.console"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters.update(
    number=_number, percent=_percent, score=_score, day=_day, sentence=_sentence, counted=counted
)
TEMPLATES.globals.update(LAST_PAGE=LAST_PAGE)


def may_curate(request: Request) -> bool:
    return role_of(request) >= Role.CURATOR


def render(request: Request, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    def link(**changes: object) -> str:
        """This page's address with other parameters. None takes one away."""
        given = {**request.query_params, **dict.fromkeys(PASSING_PARAMETERS), **changes}
        query = urlencode({name: value for name, value in given.items() if value not in (None, "")})
        return request.url.path + (query and f"?{query}")

    page = TEMPLATES.get_template(template).render(
        link=link,
        may_curate=may_curate(request),
        signed_in=service_of(request).tokens.required,
        notice=_notice(request) if status == 200 else None,
        **values,
    )
    return HTMLResponse(page, status, HEADERS)


def _notice(request: Request) -> Decision | None:
    """The decision that the form before this page made or undid."""
    number = request.query_params.get("done") or request.query_params.get("undone") or ""
    if not may_curate(request) or not re.fullmatch(rf"[0-9]{{1,{KEY_DIGITS}}}", number):
        return None
    return read_decision(service_of(request).library.store, int(number))


class _Page(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Any]:
        handle: Callable[[Request], Awaitable[Response]] = super().get_route_handler()

        async def handle_or_explain(request: Request) -> Response:
            try:
                return await handle(request)
            except RequestValidationError as error:
                fault = error.errors()[0]
                return _refusal(request, 422, f"{fault['loc'][-1]}: {fault['msg']}.")
            except HTTPException as error:
                return _refusal(request, error.status_code, error.detail)
            except StoreUnavailable as error:
                response = _refusal(request, 503, str(error))
                if request.method == "GET":
                    response.headers["Refresh"] = str(RETRY_SECONDS)
                return response
            except ConceptMineError as error:
                return _refusal(request, 409, str(error))

        return handle_or_explain


def page_router(**options: Any) -> APIRouter:
    """A router whose refusals are pages too."""
    return APIRouter(route_class=_Page, include_in_schema=False, **options)


def _refusal(request: Request, status: int, message: str) -> Response:
    return render(
        request, "refusal.html", status, heading=HEADINGS.get(status, "That did not work"), why=message
    )
