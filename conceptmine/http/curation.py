"""The routes by which a curator decides. They go into the same history as the console's and the CLI's."""

import msgspec
from fastapi import APIRouter, HTTPException

from conceptmine.concepts import Concept, find
from conceptmine.http import bodies
from conceptmine.http.access import MAY_CURATE
from conceptmine.http.concepts import PAGE, Limit, Offset, next_offset
from conceptmine.http.replies import Reply, answers
from conceptmine.http.service import CurrentService, Service
from conceptmine.journal import JOURNAL, Decision

router = APIRouter(prefix="/v1/decisions", tags=["Curation"], dependencies=[MAY_CURATE])


class Decided(msgspec.Struct):
    concepts: list[Concept]
    """As they are now."""


class DecisionPage(msgspec.Struct):
    decisions: list[Decision]
    total: int
    next_offset: int | None


@router.get("", responses=answers(DecisionPage))
def list_decisions(service: CurrentService, limit: Limit = PAGE, offset: Offset = 0) -> Reply:
    """The history, the latest first."""
    decisions, total = (
        service.library.decisions(limit=limit, offset=offset),
        service.library.store.count(JOURNAL),
    )
    return Reply(DecisionPage(decisions, total, next_offset(offset, limit, total)))


@router.post("/undo", responses=answers(Decision))
def undo(body: bodies.UndoBody, service: CurrentService) -> Reply:
    """Take back a decision of the history."""
    decision = service.editor.undo(body.number)
    service.changed()
    return Reply(decision)


@router.post("/approve", responses=answers(Decided))
def approve(body: bodies.ConceptsBody, service: CurrentService) -> Reply:
    """Serve these concepts, whatever mining finds later."""
    return _decided(service, service.editor.approve(*_listed(service, body)))


@router.post("/block", responses=answers(Decided))
def block(body: bodies.ConceptsBody, service: CurrentService) -> Reply:
    """Never serve these concepts."""
    return _decided(service, service.editor.block(*_listed(service, body)))


@router.post("/reset", responses=answers(Decided))
def reset(body: bodies.ConceptsBody, service: CurrentService) -> Reply:
    """Take back every decision about these concepts."""
    return _decided(service, service.editor.reset(*_listed(service, body)))


@router.post("/rename", responses=answers(Decided))
def rename(body: bodies.RenameBody, service: CurrentService) -> Reply:
    """Give a concept another name. Its id stays."""
    _check_known(service, {"concept": body.concept})
    return _decided(service, [service.editor.rename(body.concept, body.name)])


@router.post("/merge", responses=answers(Decided))
def merge(body: bodies.MergeBody, service: CurrentService) -> Reply:
    """Join a concept to another, which keeps its name. Both ids go on working."""
    _check_known(service, {"concept": body.concept, "into": body.into})
    return _decided(service, [service.editor.merge(body.concept, body.into)])


def _listed(service: Service, body: bodies.ConceptsBody) -> list[str]:
    _check_known(service, {f"concepts.{place}": name for place, name in enumerate(body.concepts)})
    return body.concepts


def _check_known(service: Service, names: dict[str, str]) -> None:
    for field, key in zip(names, find(service.editor.store, list(names.values()))["key"], strict=True):
        if key is None:
            raise HTTPException(404, f"{field}: There is no such concept. Nothing was changed.")


def _decided(service: Service, concepts: list[Concept]) -> Reply:
    service.changed()
    return Reply(Decided(concepts))
