"""Who may do what: roles, the tokens that give them, and the cookie that stands for a token."""

import hmac
import ipaddress
import re
import time
from collections.abc import Awaitable, Callable
from enum import IntEnum
from typing import Any

from fastapi import Depends, HTTPException, Request

from conceptmine.http.settings import ServeSettings
from miner.errors import ConceptMineError

COOKIE = "conceptmine_session"
# A working day.
SESSION_SECONDS = 12 * 3600
# Nothing slows down a guesser, so the token itself must. These are the characters of a bearer token.
SHORTEST_TOKEN = 16
TOKEN = re.compile(rf"[A-Za-z0-9._~+/=-]{{{SHORTEST_TOKEN},}}")
MAKE_ONE = "Make one with `openssl rand -hex 24`."


class Role(IntEnum):
    """Each may do all that the ones before it may."""

    NOBODY = 0
    READ = 1
    """Sees only served concepts, and no text that too few users typed."""
    INGEST = 2
    """May send clicks. Whoever can do that can get a phrase published, so a reader cannot."""
    CURATOR = 3


class Tokens:
    """With no token set, whoever reaches the service on loopback is a curator."""

    def __init__(self, settings: ServeSettings) -> None:
        self._roles: dict[bytes, Role] = {}
        for role in (Role.READ, Role.INGEST, Role.CURATOR):
            secret = getattr(settings, f"{role.name.lower()}_token")
            for token in map(str.strip, secret.get_secret_value().split(",") if secret else []):
                self._add(token, role)
        self.required = bool(self._roles)
        # A further name means a proxy or a tunnel, which brings others to the loopback address.
        name = settings.allowed_hosts.strip() if is_loopback(settings.host) else settings.host
        if name and not self.required:
            raise ConceptMineError(
                f"Other machines can reach {name}, so the service needs a token. Set "
                f"CONCEPTMINE_READ_TOKEN for applications and CONCEPTMINE_CURATOR_TOKEN for people. "
                f"{MAKE_ONE}"
            )

    def role_of_token(self, given: bytes) -> Role:
        roles = (role for token, role in self._roles.items() if hmac.compare_digest(token, given))
        return max(roles, default=Role.NOBODY)

    def role_of_session(self, session: str) -> Role:
        expiry = session.partition(".")[0]
        if not re.fullmatch("[0-9]{1,12}", expiry) or int(expiry) < time.time():
            return Role.NOBODY
        given = session.encode()
        for token, role in self._roles.items():
            if hmac.compare_digest(new_session(token, int(expiry)).encode(), given):
                return role
        return Role.NOBODY

    def _add(self, token: str, role: Role) -> None:
        if not TOKEN.fullmatch(token):
            raise ConceptMineError(
                f"{_variable(role)} needs {SHORTEST_TOKEN} or more letters, digits or ._~+/=-. {MAKE_ONE}"
            )
        other = self._roles.setdefault(token.encode(), role)
        if other != role:
            raise ConceptMineError(f"{_variable(other)} and {_variable(role)} must differ. {MAKE_ONE}")


def new_session(token: bytes, expiry: int) -> str:
    """Signed with the token, so that every replica accepts it, and a new token ends it."""
    return f"{expiry}.{hmac.new(token, b'session until %d' % expiry, 'sha256').hexdigest()}"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def role_of(request: Request) -> Role:
    """At least READ: the guard lets nobody else past, but to its open paths."""
    return Role(request.scope["role"])


def check_role(request: Request, role: Role, action: str) -> None:
    if role_of(request) < role:
        raise HTTPException(403, f"This token may not {action}. That takes {_variable(role)}.")


def _needs(role: Role, action: str) -> Callable[[Request], Awaitable[None]]:
    async def check(request: Request) -> None:
        check_role(request, role, action)

    return check


def _variable(role: Role) -> str:
    return f"CONCEPTMINE_{role.name}_TOKEN"


# For the `dependencies` of a route or a router.
MAY_INGEST: Any = Depends(_needs(Role.INGEST, "send clicks"))
MAY_CURATE: Any = Depends(_needs(Role.CURATOR, "curate or see unpublished concepts"))
