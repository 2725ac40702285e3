"""The topic → concept → entity hierarchy: as a tree, as a table of edges, and as SKOS."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

import polars as pl

from conceptmine.concepts import require
from conceptmine.storage import StoreLocation, open_store
from miner.errors import ConceptMineError
from streaming.articles import count_articles
from streaming.heads import is_large
from streaming.store import Store
from streaming.taxonomy import Taxonomy, read_concepts, read_taxonomy

# How many topics' concepts, narrower concepts and entities a branch shows unless told.
BRANCHES = 10


@dataclass(frozen=True)
class Node:
    kind: Literal["topic", "concept", "entity"]
    name: str
    id: str | None = None
    articles: int = 0
    children: list["Node"] = field(default_factory=list)
    hidden: int = 0
    """The children past the limit."""


@dataclass(frozen=True)
class Place:
    """Where a concept stands in the hierarchy."""

    articles: int
    broader: list[str] = field(default_factory=list)
    narrower: list[str] = field(default_factory=list)
    """Both are names, the greatest audience first."""
    is_complete: bool = True
    """Those two are left out in a large library, where finding them takes seconds."""


def place_of(store: Store, concept_id: str) -> Place:
    articles = count_articles(store, concept_id)
    if is_large(store):
        return Place(articles, is_complete=False)
    concepts = read_concepts(store).concepts.sort("audience", "concept", descending=[True, False])
    above = concepts.filter(pl.col("id") == concept_id)["broader"].explode().implode()
    return Place(
        broader=concepts.filter(pl.col("id").is_in(above))["concept"].to_list(),
        narrower=concepts.filter(pl.col("broader").list.contains(concept_id))["concept"].to_list(),
        articles=articles,
    )


def taxonomy_tree(
    name: str | None = None, *, store: StoreLocation = None, limit: int | None = BRANCHES
) -> list[Node]:
    """The tree under a topic or a concept, or else the whole. Concepts without a topic come last.

    A concept with several broader ones stands under each. `limit` bounds the concepts and the entities
    directly under any node.
    """
    with open_store(store) as opened:
        tree = _Tree(read_taxonomy(opened), limit)
        if name is None:
            return tree.whole()
        return [tree.topic(name) if name in tree.topics else tree.concept(_served_id(opened, name, tree))]


def export_taxonomy(*, store: StoreLocation = None) -> pl.DataFrame:
    """A row for each edge, with its `concept` and one of `entity`, `broader` and `topic`.

    A concept with no edge has a row with none of them.
    """
    with open_store(store) as opened:
        whole = read_taxonomy(opened)
    names = whole.concepts.select("id", "concept")
    edges = names.rename({"id": "concept_id"}).join(
        whole.edges, on="concept_id", how="left", maintain_order="left_right"
    )
    other = {kind: pl.when(pl.col("kind") == kind).then("other") for kind in ("entity", "broader", "topic")}
    return edges.select(
        "concept",
        "concept_id",
        entity=other["entity"],
        broader=other["broader"].replace_strict(
            names["id"], names["concept"], default=None, return_dtype=pl.String
        ),
        broader_id=other["broader"],
        topic=other["topic"],
        **{name: pl.col(name) for name in ("score", "source", "articles", "evidence")},
    )


def _served_id(store: Store, name: str, tree: "_Tree") -> str:
    record = require(store, [name]).row(0, named=True)
    if record["key"] not in tree.concepts:
        raise ConceptMineError(
            f"{record['concept']!r} is neither published nor approved, so it has no place."
        )
    return str(record["key"])


class _Tree:
    def __init__(self, whole: Taxonomy, limit: int | None) -> None:
        self._limit = limit
        ranked = whole.concepts.sort("articles", "audience", "concept", descending=[True, True, False])
        self.concepts = {row["id"]: row for row in ranked.iter_rows(named=True)}
        self._narrower: defaultdict[str, list[str]] = defaultdict(list)
        for id_, row in self.concepts.items():
            for parent in row["broader"]:
                self._narrower[parent].append(id_)
        self._entities: defaultdict[str, dict[str, int]] = defaultdict(dict)
        self.topics: defaultdict[str, set[str]] = defaultdict(set)
        for kind, id_, other, articles in whole.edges.select(
            "kind", "concept_id", "other", "articles"
        ).iter_rows():
            if kind == "entity":
                self._entities[id_][other] = articles
            elif kind == "topic":
                self.topics[other].add(id_)
        self._rank = {id_: rank for rank, id_ in enumerate(self.concepts)}
        self._nodes: dict[str, Node] = {}

    def whole(self) -> list[Node]:
        by_size = sorted(self.topics, key=lambda topic: (-len(self.topics[topic]), topic))
        rest = self.concepts.keys() - set().union(*self.topics.values())
        return [*map(self.topic, by_size), *([self._group("", rest)] if rest else [])]

    def topic(self, name: str) -> Node:
        return self._group(name, self.topics[name])

    def concept(self, id_: str) -> Node:
        if id_ not in self._nodes:
            row, narrower = self.concepts[id_], self._narrower[id_]
            below = {name for child in narrower for name in self._entities[child]}
            own = [(name, count) for name, count in self._entities[id_].items() if name not in below]
            children = [
                *map(self.concept, narrower[: self._limit]),
                *(Node("entity", name, articles=count) for name, count in own[: self._limit]),
            ]
            hidden = len(narrower) + len(own) - len(children)
            self._nodes[id_] = Node("concept", row["concept"], id_, row["articles"], children, hidden)
        return self._nodes[id_]

    def _group(self, name: str, ids: set[str]) -> Node:
        """A topic with those of its concepts that are under no other of them."""
        tops = sorted(
            (id_ for id_ in ids if ids.isdisjoint(self.concepts[id_]["broader"])), key=self._rank.__getitem__
        )
        shown = tops[: self._limit]
        return Node("topic", name, children=list(map(self.concept, shown)), hidden=len(tops) - len(shown))


def tree_lines(node: Node, indent: str = "", lead: str = "") -> Iterator[str]:
    """The node and all below it, drawn with lines."""
    if node.kind == "concept" and node.articles:
        yield f"{lead}{node.name} ({node.articles:,})"
    else:
        yield lead + {"topic": f"[{node.name or 'no topic'}]", "entity": f"· {node.name}"}.get(
            node.kind, node.name
        )
    for place, child in enumerate(node.children, 1):
        is_last = place == len(node.children) and not node.hidden
        branch, below = ("└── ", "    ") if is_last else ("├── ", "│   ")
        yield from tree_lines(child, indent + below, indent + branch)
    if node.hidden:
        yield f"{indent}└── … {node.hidden:,} more"
