"""The routes that walk the hierarchy. They share the console's copy, which is kept in the background."""

from typing import Annotated

import msgspec
from fastapi import APIRouter, Depends, Query, Request

from conceptmine.console.hierarchy import NO_TOPIC, Hierarchy, await_hierarchy
from conceptmine.console.summaries import summary_of
from conceptmine.discover.relations import served_names
from conceptmine.http.concepts import PAGE, Limit, Name, Offset, next_offset, visible
from conceptmine.http.replies import Reply, answers
from conceptmine.http.service import service_of
from miner.logs.cleaning import MAX_TITLE_CHARACTERS
from streaming.store import keys_of

router = APIRouter(prefix="/v1", tags=["Hierarchy"], dependencies=[Depends(await_hierarchy)])


class Topic(msgspec.Struct):
    topic: str
    concepts: int


class Topics(msgspec.Struct):
    topics: list[Topic]


class Branch(msgspec.Struct):
    id: str
    concept: str
    articles: int
    narrower_count: int


class Branches(msgspec.Struct):
    concepts: list[Branch]
    next_offset: int | None


class Neighbours(msgspec.Struct):
    topics: list[str]
    broader: list[Branch]
    narrower: list[Branch]
    next_offset: int | None
    entities: list[str]


@router.get("/topics", responses=answers(Topics))
def list_topics(request: Request) -> Reply:
    """The topics that have concepts, the largest first."""
    return Reply(Topics([Topic(*each) for each in _hierarchy(request).topics.items() if each[0] != NO_TOPIC]))


@router.get("/hierarchy", responses=answers(Branches))
def list_top_concepts(
    request: Request,
    topic: Annotated[str, Query(max_length=MAX_TITLE_CHARACTERS, description="Default: none.")] = NO_TOPIC,
    limit: Limit = PAGE,
    offset: Offset = 0,
) -> Reply:
    """The broadest concepts of a topic, or of those that have no topic."""
    hierarchy = _hierarchy(request)
    tops = hierarchy.under_topic(topic)
    branches = _branches(request, hierarchy, tops.slice(offset, limit).to_list())
    return Reply(Branches(branches, next_offset(offset, limit, len(tops))))


@router.get("/concepts/{concept}/hierarchy", responses=answers(Neighbours))
def get_neighbours(request: Request, concept: Name, limit: Limit = PAGE, offset: Offset = 0) -> Reply:
    """A concept's topics, its nearest broader concepts, a page of narrower ones, and its main entities."""
    id_, hierarchy = visible(request, concept).id, _hierarchy(request)
    place, narrower = hierarchy.places([id_])[id_], hierarchy.under_concept(id_)
    neighbours = Neighbours(
        topics=place.topics,
        broader=_branches(request, hierarchy, place.broader),
        narrower=_branches(request, hierarchy, narrower.slice(offset, limit).to_list()),
        next_offset=next_offset(offset, limit, len(narrower)),
        entities=place.entities,
    )
    return Reply(neighbours)


def _hierarchy(request: Request) -> Hierarchy:
    hierarchy: Hierarchy = summary_of(request, "hierarchy").get().value
    return hierarchy


def _branches(request: Request, hierarchy: Hierarchy, ids: list[str]) -> list[Branch]:
    """Without any that has been blocked or merged since the hierarchy was worked out."""
    names = served_names(service_of(request).library.store, keys_of(*ids))
    places = hierarchy.places([id_ for id_ in ids if id_ in names])
    return [Branch(id_, names[id_], place.articles, place.narrower_count) for id_, place in places.items()]
