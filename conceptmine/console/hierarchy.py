"""The hierarchy to browse, and each concept's place in it."""

from dataclasses import dataclass, field
from typing import Annotated

import polars as pl
from fastapi import Depends, Query, Request
from fastapi.responses import Response

from conceptmine.console.rendering import ROWS, PageNumber, page_router, render
from conceptmine.console.summaries import summary_of
from conceptmine.discover.relations import served_names
from conceptmine.http.learner import Learner
from conceptmine.http.service import LARGE_LIBRARY, LOADING_WAIT_SECONDS, CurrentService, Service
from conceptmine.library import Library
from miner.logs.cleaning import MAX_TITLE_CHARACTERS
from streaming.store import Store, keys_of
from streaming.taxonomy import Taxonomy, read_taxonomy

router = page_router()

# A branch shows this many narrower concepts, and links to the rest.
NARROWER_SHOWN = 8
ENTITIES_SHOWN = 30
TOPICS_SHOWN = 60
NO_TOPIC = ""
# A request waits for the first hierarchy nearly as long as a usual proxy waits for its reply.
FIRST_WAIT_SECONDS = 55


@dataclass(frozen=True)
class Place:
    articles: int = 0
    topics: list[str] = field(default_factory=list)
    broader: list[str] = field(default_factory=list)
    narrower: list[str] = field(default_factory=list)
    """Ids, those with the most articles first."""
    entities: list[str] = field(default_factory=list)
    narrower_count: int = 0


class Hierarchy:
    """The taxonomy, arranged so that a page reads only the rows that it shows."""

    def __init__(self, whole: Taxonomy) -> None:
        ranked = whole.concepts.sort("articles", "audience", "concept", descending=[True, True, False])
        narrower = ranked.select(id="broader", child="id").explode("id").group_by("id").agg(narrower="child")
        other, kind = pl.col("other"), pl.col("kind")
        edges = whole.edges.group_by(id="concept_id").agg(
            topics=other.filter(kind == "topic"), entities=other.filter(kind == "entity").head(ENTITIES_SHOWN)
        )
        for part in (narrower, edges):
            ranked = ranked.join(part, on="id", how="left", maintain_order="left")
        self._places = ranked.with_columns(pl.col("topics", "narrower", "entities").fill_null([]))
        self._rows = {id_: row for row, id_ in enumerate(ranked["id"].to_list())}

        members = self._places.select("id", "broader", topic="topics").explode("topic", empty_as_null=True)
        members = members.with_columns(pl.col("topic").fill_null(NO_TOPIC))
        covered = members.explode("broader").join(
            members.select("topic", broader="id"), on=["topic", "broader"]
        )
        tops = members.join(covered, on=["topic", "id"], how="anti", maintain_order="left")
        self._tops = {
            topic: part["id"] for (topic,), part in tops.partition_by("topic", as_dict=True).items()
        }
        sizes = (
            members.group_by("topic")
            .len()
            .sort(pl.col("topic") == NO_TOPIC, -pl.col("len").cast(int), "topic")
        )
        self.topics: dict[str, int] = dict(sizes.iter_rows())
        """Each with the number of its concepts, the largest first."""

    def under_topic(self, topic: str) -> pl.Series:
        """The ids of those of its concepts that are under no other of them."""
        return self._tops.get(topic, keys_of())

    def under_concept(self, concept_id: str) -> pl.Series:
        row = self._rows.get(concept_id)
        return keys_of() if row is None else self._places["narrower"][row]

    def places(self, ids: list[str]) -> dict[str, Place]:
        rows = self._places[pl.Series([self._rows[id_] for id_ in ids if id_ in self._rows], dtype=pl.UInt32)]
        shown = rows.with_columns(
            pl.col("narrower").list.head(NARROWER_SHOWN), narrower_count=pl.col("narrower").list.len()
        )
        found = {
            id_: Place(*row) for id_, *row in shown.select("id", *Place.__dataclass_fields__).iter_rows()
        }
        return {id_: found.get(id_, Place()) for id_ in ids}


def work_out_hierarchy(service: Service, learner: Learner, library: Library) -> Hierarchy:
    # It takes the snapshot too, which need not be learned twice.
    service.wait_until_loaded(LOADING_WAIT_SECONDS)
    is_large = library.count() >= LARGE_LIBRARY
    return Hierarchy(learner.taxonomy() if is_large else read_taxonomy(library.store))


def current_names(store: Store, places: dict[str, Place]) -> dict[str, str]:
    """The names of these concepts and their neighbours, less any that was blocked or merged meanwhile."""
    ids = [id_ for key, place in places.items() for id_ in (key, *place.broader, *place.narrower)]
    return served_names(store, keys_of(*ids))


async def await_hierarchy(request: Request) -> None:
    await summary_of(request, "hierarchy").first_try(FIRST_WAIT_SECONDS)


@router.get("/hierarchy", dependencies=[Depends(await_hierarchy)])
def show_hierarchy(
    request: Request,
    service: CurrentService,
    topic: Annotated[str | None, Query(max_length=MAX_TITLE_CHARACTERS)] = None,
    concept: str | None = None,
    page: PageNumber = 1,
) -> Response:
    hierarchy, time = summary_of(request, "hierarchy").get()
    topic = next(iter(hierarchy.topics), NO_TOPIC) if topic is None else topic
    under = hierarchy.under_concept(concept) if concept else hierarchy.under_topic(topic)
    ids = under.slice((page - 1) * ROWS, ROWS).to_list()
    places = hierarchy.places([*ids, *([concept] if concept else [])])
    children = hierarchy.places([id_ for place in places.values() for id_ in place.narrower])
    return render(
        request,
        "hierarchy.html",
        topics=list(hierarchy.topics.items())[:TOPICS_SHOWN],
        topic=topic,
        concept=concept,
        ids=ids,
        places=children | places,
        names=current_names(service.library.store, places),
        total=len(under),
        page=page,
        rows=ROWS,
        as_of=time,
    )
