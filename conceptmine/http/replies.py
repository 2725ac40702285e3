"""Replies, and their place in the OpenAPI document. msgspec writes them ten times faster than FastAPI."""

from typing import Any

import msgspec
from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from fastapi.responses import Response

REFERENCE = "#/components/schemas/{name}"
REFUSALS = {
    400: "The body is no JSON, or the Host header names no allowed host.",
    401: "There is no valid token.",
    403: "The token may not do this, or another site's page sent the request.",
    404: "There is no such concept or article.",
    409: "The library's state does not allow this.",
    413: "The body is too large.",
    422: "A field is wrong. `faults` names each.",
    503: "The store is down or the library is still loading. Send the request again.",
}


class Fault(msgspec.Struct):
    field: str
    message: str


class Refusal(msgspec.Struct, omit_defaults=True):
    detail: str
    faults: list[Fault] = []


_kinds: list[type] = [Refusal]


class Reply(Response):
    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        return msgspec.json.encode(content)


def answers(kind: type) -> dict[int | str, dict[str, Any]]:
    """The `responses` of a route whose reply is of this kind."""
    _kinds.append(kind)
    refusals = {status: _described(meaning, Refusal) for status, meaning in REFUSALS.items()}
    return {200: _described("Done.", kind), **refusals}  # type: ignore[dict-item]


def describe(app: FastAPI) -> dict[str, Any]:
    """The OpenAPI document of the routes under /v1."""
    document = get_openapi(title=app.title, version=app.version, summary=app.summary, routes=app.routes)
    document["paths"] = {path: item for path, item in document["paths"].items() if path.startswith("/v1/")}
    components = document["components"]
    components["schemas"] |= msgspec.json.schema_components(_kinds, ref_template=REFERENCE)[1]
    components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    document["security"] = [{"token": []}] if app.state.service.tokens.required else []
    return document


def _described(meaning: str, kind: type) -> dict[str, Any]:
    schema = {"$ref": REFERENCE.format(name=kind.__name__)}
    return {"description": meaning, "content": {"application/json": {"schema": schema}}}
