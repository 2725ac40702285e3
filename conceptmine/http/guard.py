"""What every request passes first: its host name, the site it came from, its token and its size."""

import ipaddress
from fnmatch import fnmatchcase
from functools import lru_cache
from urllib.parse import urlencode

from starlette.exceptions import HTTPException
from starlette.requests import cookie_parser
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from conceptmine.http.access import COOKIE, Role, Tokens, is_loopback
from conceptmine.http.settings import ServeSettings

MAX_REQUEST_BYTES = 10 * 2**20
TOO_LARGE = f"The request body is over the limit of {MAX_REQUEST_BYTES // 2**20} MB. Send it in parts."
# These tell nothing about the library, and take no token.
OPEN_PATHS = frozenset({"/healthz", "/readyz", "/metrics", "/sign-in", "/sign-out", "/openapi.json"})
OPEN_FOLDER = "/static/"
# No other site can register a name like these. Compose and Kubernetes give them to services.
CLUSTER_NAMES = ("*.svc", "*.cluster.local", "*.internal")
# A proxy on this machine makes anyone's request come from the loopback address.
PROXY_HEADERS = frozenset({b"forwarded", b"via", b"x-forwarded-for", b"x-forwarded-host", b"x-real-ip"})
NO_TOKEN_SET = "The service has no token, so it answers only its own machine. Set CONCEPTMINE_READ_TOKEN."

POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "frame-ancestors 'none'; form-action 'self'; base-uri 'none'"
)
RESPONSE_HEADERS = [
    (b"content-security-policy", POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"same-origin"),
]

Headers = dict[bytes, bytes]


class Guard:
    """ASGI middleware. It leaves the caller's role in `scope["role"]`."""

    def __init__(self, app: ASGIApp, settings: ServeSettings, tokens: Tokens) -> None:
        self._app = app
        self._tokens = tokens
        names = ["localhost", settings.host, *settings.allowed_hosts.split(",")]
        self._names = [_host_name(name.strip().rpartition("://")[2].rstrip("/")) for name in names if name]
        self._knows_host = lru_cache(256)(self._is_known_host)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *RESPONSE_HEADERS]
            await send(message)

        headers = dict(scope["headers"])
        scope["role"] = self._role(scope, headers)
        respond = self._refusal(scope, headers) or self._app
        return await respond(scope, _limited(receive), send_with_headers)

    def _role(self, scope: Scope, headers: Headers) -> Role:
        if not self._tokens.required:
            # Another server may have been told to run this application on any address.
            address = scope.get("server")
            is_local = address and is_loopback(address[0]) and PROXY_HEADERS.isdisjoint(headers)
            return Role.CURATOR if is_local else Role.NOBODY
        scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
        if scheme.lower() == b"bearer":
            return self._tokens.role_of_token(token.strip())
        cookies = cookie_parser(headers.get(b"cookie", b"").decode("latin-1"))
        return self._tokens.role_of_session(cookies.get(COOKIE, ""))

    def _refusal(self, scope: Scope, headers: Headers) -> Response | None:
        path = scope["path"]
        if not self._knows_host(headers.get(b"host", b"")):
            return _refuse(400, "The Host header names no allowed host. Add it to CONCEPTMINE_ALLOWED_HOSTS.")
        if scope["method"] not in ("GET", "HEAD") and _is_from_another_site(headers):
            return _refuse(403, "A page of another site may not send this request.")
        if scope["role"] == Role.NOBODY and path not in OPEN_PATHS and not path.startswith(OPEN_FOLDER):
            return _ask_for_token(scope, headers) if self._tokens.required else _refuse(401, NO_TOKEN_SET)
        length = headers.get(b"content-length", b"")
        if length.isdigit() and int(length) > MAX_REQUEST_BYTES:
            return _refuse(413, TOO_LARGE)
        return None

    def _is_known_host(self, host: bytes) -> bool:
        """A site can point its own name at this machine, and so reach it from a visitor's browser."""
        name = _host_name(host.decode("latin-1"))
        if _is_address(name) or any(fnmatchcase(name, pattern) for pattern in self._names):
            return True
        in_cluster = "." not in name or any(fnmatchcase(name, pattern) for pattern in CLUSTER_NAMES)
        return self._tokens.required and in_cluster


def _host_name(host: str) -> str:
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    return name.lower().rstrip(".")


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True


def _is_from_another_site(headers: Headers) -> bool:
    """Browsers set these two headers, and a page cannot change them. Other clients send neither."""
    if (site := headers.get(b"sec-fetch-site")) is not None:
        return site not in (b"same-origin", b"none")
    origin = headers.get(b"origin")
    return origin is not None and origin.partition(b"://")[2].lower() != headers.get(b"host", b"").lower()


def _ask_for_token(scope: Scope, headers: Headers) -> Response:
    if b"text/html" in headers.get(b"accept", b"") and not scope["path"].startswith("/v1/"):
        query = scope["query_string"].decode("latin-1")
        page = scope["path"] + (query and f"?{query}") if scope["method"] == "GET" else "/"
        return RedirectResponse(f"/sign-in?{urlencode({'next': page})}", 303)
    response = _refuse(401, "Send a valid token in the header `Authorization: Bearer TOKEN`.")
    response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _refuse(status: int, message: str) -> Response:
    return JSONResponse({"detail": message}, status)


def _limited(receive: Receive) -> Receive:
    """For a body that does not state its length."""
    received = 0

    async def receive_within_limit() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > MAX_REQUEST_BYTES:
            raise HTTPException(413, TOO_LARGE)
        return message

    return receive_within_limit
