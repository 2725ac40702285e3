"""A browser trades a token for a cookie. The guard keeps other sites from posting with that cookie."""

import html
import re
import time
from typing import Annotated

from fastapi import APIRouter, Form, Query, Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response

from conceptmine.http.access import COOKIE, SESSION_SECONDS, Role, new_session
from conceptmine.http.service import service_of

router = APIRouter(include_in_schema=False)

# Browsers read `//host` and `/\host` as another site, and skip tabs and line breaks on the way.
OWN_PAGE = re.compile(r"/(?![/\\])[^\x00-\x1f]*")

PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Sign in · conceptmine</title>
<link rel="icon" href="data:,">
<style>
  :root {{ color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }}
  form {{ display: grid; gap: .75rem; max-width: 22rem; margin: 18vh auto 0; padding: 0 1rem }}
  h1, p {{ margin: 0 }}
  input, button {{ font: inherit; padding: .5rem .75rem; border: 1px solid GrayText; border-radius: 6px }}
  button {{ background: #2456d6; border-color: #2456d6; color: white; cursor: pointer }}
  [role=alert] {{ color: light-dark(#b42318, #fda29b) }}
</style>
<form method="post" action="/sign-in">
  <h1>conceptmine</h1>
  <label for="token">Paste the token that your operator gave you.</label>
  <input id="token" name="token" type="password" autocomplete="current-password" required autofocus>
  <input type="hidden" name="next" value="{page}">
  <p role="alert">{problem}</p>
  <button>Sign in</button>
</form>
"""


@router.get("/sign-in")
async def show_form(request: Request, page: Annotated[str, Query(alias="next")] = "/") -> Response:
    if request.scope["role"] == Role.CURATOR and not service_of(request).tokens.required:
        return RedirectResponse("/", 303)
    return _form(page)


@router.post("/sign-in")
async def sign_in(
    request: Request, token: Annotated[str, Form()] = "", page: Annotated[str, Form(alias="next")] = "/"
) -> Response:
    given = token.strip().encode()
    if service_of(request).tokens.role_of_token(given) == Role.NOBODY:
        return _form(page, "That token is not valid here.", 401)
    response = RedirectResponse(page if OWN_PAGE.fullmatch(page) else "/", 303)
    response.set_cookie(
        COOKIE,
        new_session(given, int(time.time()) + SESSION_SECONDS),
        max_age=SESSION_SECONDS,
        httponly=True,
        samesite="lax",
        # Behind a proxy that ends TLS, only the browser knows the scheme.
        secure=request.headers.get("origin", request.url.scheme).startswith("https"),
    )
    return response


@router.post("/sign-out")
async def sign_out() -> Response:
    response = RedirectResponse("/sign-in", 303)
    response.delete_cookie(COOKIE)
    return response


def _form(page: str, problem: str = "", status: int = 200) -> Response:
    return HTMLResponse(PAGE.format(page=html.escape(page), problem=problem), status)
