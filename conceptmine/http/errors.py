"""Every refusal is JSON with a `detail` that says what to put right."""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response

from miner.errors import ConceptMineError
from streaming.store import StoreUnavailable

# A request of 1,000 items may have thousands of faults, nearly all alike.
MOST_FAULTS = 10
RETRY_SECONDS = 2


def explain_errors(app: FastAPI) -> None:
    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        # The values are left out: they may be huge, or private.
        faults = [
            {"field": ".".join(map(str, fault["loc"][1:] or fault["loc"])), "message": fault["msg"]}
            for fault in error.errors()[:MOST_FAULTS]
        ]
        detail = "; ".join(f"{fault['field']}: {fault['message']}" for fault in faults)
        return JSONResponse({"detail": detail, "faults": faults}, 422)

    @app.exception_handler(StoreUnavailable)
    async def unavailable(request: Request, error: StoreUnavailable) -> Response:
        return JSONResponse({"detail": str(error)}, 503, {"Retry-After": str(RETRY_SECONDS)})

    @app.exception_handler(ConceptMineError)
    async def refused(request: Request, error: ConceptMineError) -> Response:
        return JSONResponse({"detail": str(error)}, 409)
