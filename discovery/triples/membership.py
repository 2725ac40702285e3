"""Triples as edges of the hierarchy, and its edges as triples."""

from discovery.triples.form import Triple, spoken

EDGE_KINDS = ("entity", "broader", "topic")

# The subject is one of the object. `part of` and `member of` are not here: Ohio is no kind of United States.
_INSTANCE = [
    "type",
    "rdf:type",
    "instance of",
    "is a",
    "is an",
    "category",
    "class",
    "building type",
    "ship class",
]
# All of the subject are among the object.
_SUBCLASS = ["subclass of", "rdfs:sub class of", "sub class of", "kind of", "type of", "broader"]
MEMBERSHIP = dict.fromkeys(_INSTANCE, "entity") | dict.fromkeys(_SUBCLASS, "broader")


def as_edge(triple: Triple) -> dict[str, str] | None:
    """The `concept`, with its `entity` or `broader` concept, if the triple states membership."""
    predicate = spoken(triple.predicate)
    kind = MEMBERSHIP.get(predicate) or MEMBERSHIP.get(predicate.removeprefix("is ").removeprefix("a "))
    if kind is None or triple.subject.casefold() == triple.object.casefold():
        return None
    if kind == "entity":
        return {"concept": triple.object, "entity": triple.subject}
    return {"concept": triple.subject, "broader": triple.object}


def as_triple(kind: str, concept: str, other: str) -> Triple:
    if kind == "entity":
        return Triple(other, "type", concept)
    return Triple(concept, "typeOf" if kind == "broader" else "topic", other)
