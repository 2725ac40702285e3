"""The hierarchy in SKOS, written as Turtle."""

import json
from collections.abc import Iterator
from urllib.parse import quote

import polars as pl

_PREFIXES = "@prefix skos: <http://www.w3.org/2004/02/skos/core#> .\n"
_SCHEME = "<urn:conceptmine:scheme>"


def as_skos(edges: pl.DataFrame) -> str:
    """From the rows of `export_taxonomy`. Topics, concepts and entities are all `skos:Concept`."""
    labels: dict[str, str] = {}
    broader: dict[str, list[str]] = {}

    def node(kind: str, key: str, label: str) -> str:
        address = f"<urn:conceptmine:{kind}:{quote(key, safe='')}>"
        labels.setdefault(address, label)
        broader.setdefault(address, [])
        return address

    for row in edges.iter_rows(named=True):
        concept = node("concept", row["concept_id"], row["concept"])
        if row["entity"]:
            broader[node("entity", row["entity"], row["entity"])].append(concept)
        elif row["broader"]:
            broader[concept].append(node("concept", row["broader_id"], row["broader"]))
        elif row["topic"]:
            broader[concept].append(node("topic", row["topic"], row["topic"]))
    described = (
        " ;\n    ".join(_statements(address, labels[address], broader[address])) for address in labels
    )
    return "\n".join(
        [_PREFIXES, *(f"{text} .\n" for text in [f"{_SCHEME} a skos:ConceptScheme", *described])]
    )


def _statements(address: str, label: str, broader: list[str]) -> Iterator[str]:
    yield f"{address} a skos:Concept"
    # Every escape of JSON's means the same in Turtle.
    yield f"skos:prefLabel {json.dumps(label, ensure_ascii=False)}"
    yield f"skos:inScheme {_SCHEME}"
    yield f"skos:broader {', '.join(broader)}" if broader else f"skos:topConceptOf {_SCHEME}"
