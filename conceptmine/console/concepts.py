"""The list of concepts, and the page of one."""

from dataclasses import replace
from typing import Annotated, Any, Literal

import polars as pl
from fastapi import HTTPException, Query, Request
from fastapi.responses import RedirectResponse, Response

from conceptmine.concepts import find
from conceptmine.console.charts import audience_series, chart_window
from conceptmine.console.hierarchy import Hierarchy, Place, current_names
from conceptmine.console.rendering import ROWS, PageNumber, may_curate, page_router, render
from conceptmine.console.summaries import summary_of
from conceptmine.discover.relations import related_concepts
from conceptmine.explanation import explain
from conceptmine.http.access import Role, check_role
from conceptmine.http.service import CurrentService
from conceptmine.journal import read_decisions
from conceptmine.library import Sort, Statuses
from miner.mining import THRESHOLD
from streaming.articles import articles_of
from streaming.concepts import CONCEPTS
from streaming.publishing import MIN_USERS, SERVED
from streaming.store import StoreUnavailable, keys_of
from tagger.tags import ConceptTag

router = page_router()

# Each word of a search is one more test for every concept.
Search = Annotated[str, Query(max_length=200)]
Shown = Literal["served", "published", "approved", "candidate", "blocked", "all"]
SUGGESTIONS = 8
ARTICLES_SHOWN = 10
DECISIONS_SHOWN = 5


@router.get("/concepts")
def list_concepts(
    request: Request,
    service: CurrentService,
    search: Search = "",
    status: Shown = "served",
    sort: Sort = "audience",
    page: PageNumber = 1,
) -> Response:
    if status not in ("served", *SERVED):
        check_role(request, Role.CURATOR, "see unpublished concepts")
    library = service.library
    statuses: Statuses = SERVED if status == "served" else status
    offset = (page - 1) * ROWS
    concepts = library.list_concepts(status=statuses, search=search, sort=sort, limit=ROWS, offset=offset)
    is_whole = page == 1 and len(concepts) < ROWS
    records = library.store.get(CONCEPTS, keys_of(*(concept.id for concept in concepts)))
    return render(
        request,
        "concepts.html",
        concepts=concepts,
        total=len(concepts) if is_whole else library.count(status=statuses, search=search),
        trends=audience_series(records, chart_window(library.store)[0]),
        search=search,
        status=status,
        sort=sort,
        page=page,
        rows=ROWS,
    )


@router.get("/suggestions")
def suggest_names(request: Request, service: CurrentService, search: Search = "") -> Response:
    """Options for the field that names a concept to merge into."""
    concepts = service.library.list_concepts(search=search, limit=SUGGESTIONS)
    return render(request, "suggestions.html", concepts=concepts)


@router.get("/concepts/{concept_id}")
def show_concept(request: Request, service: CurrentService, concept_id: str) -> Response:
    store = service.library.store
    record = find(store, [concept_id])
    key, status = record.select("key", "status").row(0)
    if key is None or not (status in SERVED or may_curate(request)):
        raise HTTPException(404, "The library has no such concept. Search for it among the concepts.")
    if key != concept_id:
        query = request.url.query
        return RedirectResponse(f"/concepts/{key}" + (query and f"?{query}"), 303)
    curates = may_curate(request)
    explanation, place = explain(store, record), _place(request, key)
    if not curates:
        # A title or a URL may be one user's own, and so may a query in a log without user ids.
        common = [query for query in explanation.queries if query.audience >= MIN_USERS]
        explanation = replace(explanation, queries=common, titles=[])
    tagged = articles_of(store, key, limit=ARTICLES_SHOWN) if status in SERVED else pl.DataFrame()
    articles = [_article(row, key) for row in tagged.iter_rows(named=True)]
    return render(
        request,
        "concept.html",
        explanation=explanation,
        threshold=THRESHOLD,
        trend=audience_series(record, chart_window(store)[0]).get(key),
        place=place,
        names=current_names(store, {key: place}),
        articles=sorted(articles, key=lambda article: -article[1].score if article[1] else 0),
        related=related_concepts(store, key),
        decisions=read_decisions(store, key, limit=DECISIONS_SHOWN) if curates else [],
    )


def _place(request: Request, concept_id: str) -> Place:
    """The rest of the page does not wait for a large hierarchy."""
    try:
        hierarchy: Hierarchy = summary_of(request, "hierarchy").get().value
    except StoreUnavailable:
        return Place()
    return hierarchy.places([concept_id])[concept_id]


def _article(row: dict[str, Any], concept_id: str) -> tuple[str, ConceptTag | None]:
    """Its title and its tag, which is None if it has only a narrower concept's."""
    tags = (ConceptTag(**tag) for tag in row["concepts"] if tag["id"] == concept_id)
    return row["title"] or row["id"], next(tags, None)
