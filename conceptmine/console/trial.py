"""The page on which a person pastes a query or an article. Nothing of it is stored."""

from typing import Annotated

from fastapi import Form, Query, Request
from fastapi.responses import Response

from conceptmine.console.marks import mark
from conceptmine.console.rendering import page_router, render
from conceptmine.engine import Engine
from conceptmine.http.service import LoadedEngine
from miner.logs.cleaning import MAX_QUERY_CHARACTERS, MAX_TITLE_CHARACTERS
from tagger.tags import ArticleTags, QueryMeaning

router = page_router()

# More than anyone reads through, marks and all. The API takes longer articles.
MAX_TEXT_CHARACTERS = 100_000
LIMITS = {"query": MAX_QUERY_CHARACTERS, "title": MAX_TITLE_CHARACTERS, "text": MAX_TEXT_CHARACTERS}


@router.get("/try")
def try_query(
    request: Request,
    engine: LoadedEngine,
    query: Annotated[str, Query(max_length=MAX_QUERY_CHARACTERS)] = "",
) -> Response:
    result = engine.understand([query])[0] if query.strip() else None
    return _page(request, engine, result, query=query)


@router.post("/try")
def try_article(
    request: Request,
    engine: LoadedEngine,
    title: Annotated[str, Form(max_length=MAX_TITLE_CHARACTERS)] = "",
    text: Annotated[str, Form(max_length=2 * MAX_TEXT_CHARACTERS)] = "",
) -> Response:
    """A browser counts a line break as one character, and sends two."""
    text = text.replace("\r\n", "\n")
    result = engine.tag([{"title": title, "text": text}])[0] if (title + text).strip() else None
    return _page(request, engine, result, title=title, text=text)


def _page(
    request: Request, engine: Engine, result: ArticleTags | QueryMeaning | None, **given: str
) -> Response:
    names = engine.tagger.snapshot.names
    return render(
        request,
        "try.html",
        given=dict.fromkeys(LIMITS, "") | given,
        limits=LIMITS,
        result=result,
        marked=result
        and {name: mark(text, result.concepts, result.entities) for name, text in given.items()},
        names=names,
    )
