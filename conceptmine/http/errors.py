"""Every refusal is JSON with a `detail` that says what to put right."""

from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response

from conceptmine.http.replies import Fault, Refusal, Reply
from miner.errors import ConceptMineError
from streaming.store import StoreUnavailable

# A request of 1,000 items may have thousands of faults, nearly all alike.
MOST_FAULTS = 10
LONGEST_FIELD = 200
RETRY_SECONDS = 2


def wrong_field(field: str, problem: object) -> RequestValidationError:
    return RequestValidationError([{"loc": ("body", field), "msg": str(problem), "type": "value_error"}])


def explain_errors(app: FastAPI) -> None:
    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        faults = [_as_fault(fault) for fault in error.errors()[:MOST_FAULTS]]
        return Reply(Refusal("; ".join(f"{fault.field}: {fault.message}" for fault in faults), faults), 422)

    @app.exception_handler(ConceptMineError)
    async def failed(request: Request, error: ConceptMineError) -> Response:
        # A valid request can clash with the library only in a decision. Elsewhere the store is at fault.
        if request.url.path.startswith("/v1/decisions/") and not isinstance(error, StoreUnavailable):
            return Reply(Refusal(str(error)), 409)
        return Reply(Refusal(str(error)), 503, {"Retry-After": str(RETRY_SECONDS)})


def _as_fault(fault: Mapping[str, Any]) -> Fault:
    """The value is left out: it may be huge, or private."""
    place, *path = fault["loc"]
    if fault["type"] == "json_invalid":
        return Fault("body", f"Not valid JSON at character {path[0]}: {fault['ctx']['error']}")
    if isinstance(fault.get("input"), bytes):
        return Fault("body", "Send JSON, with the header `Content-Type: application/json`")
    if place == "header" and fault["type"] == "missing":
        return Fault(path[0], "Send this header")
    field = ".".join(map(str, path or [place]))[:LONGEST_FIELD]
    return Fault(field.encode(errors="replace").decode(), fault["msg"].removeprefix("Value error, "))
