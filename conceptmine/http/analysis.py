"""The routes that read a query or an article, and those that choose articles. They store nothing."""

from typing import Literal

import msgspec
from fastapi import APIRouter, HTTPException, Request
from starlette.routing import Route

from conceptmine.engine import Recommendations, UnknownArticle
from conceptmine.http import bodies
from conceptmine.http.errors import wrong_field
from conceptmine.http.replies import Reply, answers
from conceptmine.http.service import CurrentService, LoadedEngine, loaded_engine
from conceptmine.rewriting import Rewrite, fields_to_search
from miner.logs.cleaning import MAX_QUERY_CHARACTERS
from tagger.tags import ArticleTags, QueryMeaning

router = APIRouter(prefix="/v1", tags=["Queries and articles"])


class Meanings(msgspec.Struct):
    queries: list[QueryMeaning]


class TaggedArticles(msgspec.Struct):
    articles: list[ArticleTags]
    library_size: int
    """At 0, no concept is published or approved yet, so no article can have one."""


class Keyphrase(msgspec.Struct):
    phrase: str
    score: float
    field: Literal["title", "text"]
    start: int
    end: int


class ArticleKeyphrases(msgspec.Struct):
    id: str
    keyphrases: list[Keyphrase]


class Keyphrases(msgspec.Struct):
    articles: list[ArticleKeyphrases]


_QUERY = {"type": "string", "maxLength": MAX_QUERY_CHARACTERS}


@router.get(
    "/understand",
    responses=answers(QueryMeaning),
    openapi_extra={"parameters": [{"name": "query", "in": "query", "required": True, "schema": _QUERY}]},
)
async def understand(request: Request) -> Reply:
    """The concepts, entities and topic of a query."""
    request.scope["route"] = SHORTCUT
    query = request.query_params.get("query")
    if query is None or len(query) > MAX_QUERY_CHARACTERS:
        raise wrong_field("query", f"Give a query of at most {MAX_QUERY_CHARACTERS:,} characters")
    # This takes less time than the way to a thread and back would.
    engine = await loaded_engine(request)
    return Reply(engine.understand([query])[0])


# Every search calls it, and FastAPI's own routing and parameters would take longer than the query does.
SHORTCUT = Route("/v1/understand", understand)


@router.post("/understand", responses=answers(Meanings))
def understand_many(body: bodies.QueriesBody, engine: LoadedEngine) -> Reply:
    """The same for several queries, in order."""
    return Reply(Meanings(engine.understand(body.queries)))


@router.post("/rewrite", responses=answers(Rewrite))
async def rewrite(body: bodies.RewriteBody, engine: LoadedEngine, service: CurrentService) -> Reply:
    """A search that also finds the entities of the query's concept, and boosts its articles."""
    options = body.model_dump() | {"tags_field": body.tags_field or service.settings.tags_field}
    if "fields" not in body.model_fields_set:
        options["fields"] = fields_to_search(service.settings.title_field, service.settings.text_field)
    return Reply(engine.rewrite(**options))


@router.post("/tag", responses=answers(TaggedArticles))
def tag(body: bodies.ArticlesBody, engine: LoadedEngine) -> Reply:
    """The concepts, entities and topic of each article, in order."""
    return Reply(TaggedArticles(engine.tag(map(vars, body.articles)), len(engine.tagger.snapshot.names)))


@router.post("/keyphrases", responses=answers(Keyphrases))
def keyphrases(body: bodies.KeyphrasesBody, engine: LoadedEngine) -> Reply:
    """The keyphrases of each article, best first."""
    found = engine.keyphrases(map(vars, body.articles), body.top)
    articles = [
        ArticleKeyphrases(article.id or "", [Keyphrase(*phrase) for phrase in phrases])
        for article, phrases in zip(body.articles, found, strict=True)
    ]
    return Reply(Keyphrases(articles))


@router.post("/recommend", responses=answers(Recommendations))
def recommend(body: bodies.RecommendBody, engine: LoadedEngine) -> Reply:
    """Unread articles for the reader with this history, which is not stored."""
    return Reply(engine.recommend(**body.model_dump()))


@router.post("/related", responses=answers(Recommendations))
def related(body: bodies.RelatedBody, engine: LoadedEngine) -> Reply:
    """The stored articles most like this one."""
    try:
        return Reply(Recommendations(engine.related(**body.model_dump()), []))
    except UnknownArticle as error:
        raise HTTPException(404, f"article.id: {error}") from None
