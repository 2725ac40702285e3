"""The routes that read the library. Only a curator sees a concept that is not served."""

from typing import Annotated

import msgspec
from fastapi import APIRouter, HTTPException, Path, Query, Request

from conceptmine.concepts import Concept
from conceptmine.explanation import Explanation
from conceptmine.http.access import MAY_CURATE, Role, check_role, role_of
from conceptmine.http.bodies import MAX_ITEMS
from conceptmine.http.replies import Reply, answers
from conceptmine.http.service import CurrentService, service_of
from conceptmine.library import Sort
from conceptmine.trends import Trend
from miner.logs.cleaning import MAX_QUERY_CHARACTERS
from streaming.articles import articles_of, count_articles
from streaming.publishing import SERVED, Status

router = APIRouter(prefix="/v1", tags=["Concepts"])

PAGE = 50
MAX_OFFSET = 10_000_000
MAX_DAYS = 36_500
# Each word is a condition, and a store takes only so many.
MAX_SEARCH_CHARACTERS = 200

Name = Annotated[
    str, Path(max_length=MAX_QUERY_CHARACTERS, description="An id, or the phrase in any variant.")
]
Limit = Annotated[int, Query(ge=1, le=MAX_ITEMS)]
Offset = Annotated[int, Query(ge=0, le=MAX_OFFSET)]
Search = Annotated[str, Query(max_length=MAX_SEARCH_CHARACTERS, description="Words that it must all hold.")]


class ConceptPage(msgspec.Struct):
    concepts: list[Concept]
    total: int
    next_offset: int | None


class Trends(msgspec.Struct):
    concepts: list[Trend]


class ArticleEntry(msgspec.Struct):
    id: str
    title: str
    topic: str | None


class ArticlePage(msgspec.Struct):
    articles: list[ArticleEntry]
    total: int
    next_offset: int | None


@router.get("/concepts", responses=answers(ConceptPage))
def list_concepts(
    request: Request,
    service: CurrentService,
    search: Search = "",
    status: Annotated[list[Status], Query(max_length=4, description="Default: those that are served.")] = [],  # noqa: B006
    days: Annotated[
        int | None, Query(ge=1, le=MAX_DAYS, description="Searched for in the last days.")
    ] = None,
    sort: Sort = "audience",
    limit: Limit = PAGE,
    offset: Offset = 0,
) -> Reply:
    """Search and page through concepts."""
    if not set(status) <= set(SERVED):
        check_role(request, Role.CURATOR, "see unpublished concepts")
    library, statuses = service.library, status or SERVED
    concepts = library.list_concepts(
        status=statuses, search=search, days=days, sort=sort, limit=limit, offset=offset
    )
    total = library.count(status=statuses, search=search, days=days)
    return Reply(ConceptPage(concepts, total, next_offset(offset, limit, total)))


@router.get("/trending", responses=answers(Trends))
def trending(
    service: CurrentService,
    search: Search = "",
    days: Annotated[int | None, Query(ge=1, le=MAX_DAYS, description="Default: 2.")] = None,
    limit: Limit = PAGE,
) -> Reply:
    """The concepts whose share of the traffic has risen in the last days, the surest first."""
    return Reply(Trends(service.library.trending(search=search, days=days)[:limit]))


@router.get("/concepts/{concept}", responses=answers(Concept))
def get_concept(request: Request, concept: Name) -> Reply:
    """One concept. An id goes on working after a merge or a new name."""
    return Reply(visible(request, concept))


@router.get("/concepts/{concept}/articles", responses=answers(ArticlePage))
def list_articles(
    request: Request, service: CurrentService, concept: Name, limit: Limit = PAGE, offset: Offset = 0
) -> Reply:
    """The stored articles of a concept and of its narrower ones."""
    store, id_ = service.library.store, visible(request, concept).id
    rows = articles_of(store, id_, limit=limit, offset=offset).select("id", "title", "topic").rows()
    total = count_articles(store, id_)
    return Reply(ArticlePage([ArticleEntry(*row) for row in rows], total, next_offset(offset, limit, total)))


@router.get("/concepts/{concept}/evidence", responses=answers(Explanation), dependencies=[MAY_CURATE])
def get_evidence(request: Request, service: CurrentService, concept: Name) -> Reply:
    """Its queries, clicked titles and traffic. For curators, as a title or URL may be one user's own."""
    return Reply(service.library.show(visible(request, concept).id))


def visible(request: Request, name: str, field: str = "concept") -> Concept:
    """A reader gets the same answer for an unpublished concept as for none, and so cannot probe for it."""
    concept = service_of(request).library.get(name)
    if concept is None or (concept.status not in SERVED and role_of(request) < Role.CURATOR):
        raise HTTPException(404, f"{field}: There is no such concept.")
    return concept


def next_offset(offset: int, limit: int, total: int) -> int | None:
    return offset + limit if offset + limit < total else None
