"""The topic → concept → entity hierarchy, derived from the library and the tagged articles when asked for.

Only imported edges are stored, so the others follow the data as articles and concepts come and go.
"""

from dataclasses import dataclass

import polars as pl

from miner.text import query_key
from streaming.articles import scan_tags
from streaming.concepts import CONCEPTS, IS_SERVED, STRINGS
from streaming.heads import refresh_heads
from streaming.imported_edges import read_edges
from streaming.parents import parents_of
from streaming.snapshot import load_snapshot
from streaming.store import Store, read_all
from tagger.allocation import without_cycle_collection
from tagger.hierarchy import MIN_TOPIC_SHARE
from tagger.membership import AS_FOCUS
from tagger.tags import TAGS

# The ids of this many articles are kept as an edge's evidence.
EXAMPLES = 3

EDGES = pl.Schema(
    {
        # `entity`, `broader` or `topic`, and the entity's name, the broader concept's id or the topic.
        "kind": pl.String(),
        "concept_id": pl.String(),
        "other": pl.String(),
        "score": pl.Float64(),
        # `imported`, `name`, `articles` or `clicks`.
        "source": pl.String(),
        "articles": pl.Int64(),
        "evidence": STRINGS,
    }
)


@dataclass(frozen=True)
class Concepts:
    """The published and approved concepts, and how they stand to one another."""

    concepts: pl.DataFrame
    """`id`, `concept`, `audience`, and the ids of the nearest `broader` ones."""
    roots: pl.DataFrame
    """The `root` id that each `key` leads to, merged or not."""
    imported: pl.DataFrame


@dataclass(frozen=True)
class Taxonomy:
    concepts: pl.DataFrame
    """As in `Concepts`, with the number of `articles`, those of narrower concepts included."""
    edges: pl.DataFrame
    """In the `EDGES` schema."""


@without_cycle_collection()
def read_concepts(store: Store) -> Concepts:
    refresh_heads(store)
    fields = CONCEPTS.only("status", "concept", "audience", "merged")
    records = read_all(store, fields, [IS_SERVED]).sort("key")
    roots = records.select(pl.concat_list("key", "merged"), root="key").explode("key").unique("key")
    imported = read_edges(store, roots)

    ids = records["key"].to_list()
    numbers = {id_: number for number, id_ in enumerate(ids)}
    given = imported.filter(pl.col("kind") == "broader").select("concept_id", "other").iter_rows()
    pairs = [(numbers[child], numbers[parent]) for child, parent in given]
    parents = parents_of(store, records["concept"].to_list(), pairs)
    # A column of lists would be built a row at a time, at many times the cost.
    joined = pl.Series([" ".join([ids[parent] for parent in found]) for found in parents], dtype=pl.String)
    broader = joined.str.extract_all(r"\S+").alias("broader")
    return Concepts(
        records.select(pl.col("key").alias("id"), "concept", "audience", broader), roots, imported
    )


def read_taxonomy(store: Store) -> Taxonomy:
    library = read_concepts(store)
    tags, members = _read_tags(store, library.roots)
    # Through the hierarchy as it is now, which may be newer than the tags.
    tags = tags.join(_with_broader(library.concepts), on="concept_id")
    articles = tags.group_by("article", concept_id="above").agg(pl.col("topic").first())
    edges = [
        _as_edges(library.imported, source="imported"),
        _broader_edges(library.concepts),
        _topic_edges(articles),
        _entity_edges(members),
        _clicked_entity_edges(store),
    ]
    kept = pl.concat(edges).join(library.concepts, left_on="concept_id", right_on="id", maintain_order="left")
    # An imported edge that would close a cycle, or that others imply, is not among the concept's own.
    kept = kept.filter((pl.col("kind") != "broader") | pl.col("broader").list.contains(pl.col("other")))
    first = kept.filter(pl.struct("kind", "concept_id", query_key(pl.col("other"))).is_first_distinct())
    counts = articles.group_by(id="concept_id").agg(articles=pl.len().cast(pl.Int64))
    return Taxonomy(
        library.concepts.join(counts, on="id", how="left", maintain_order="left").fill_null(0),
        first.select(EDGES.names()).sort(
            "concept_id", "kind", "articles", "score", "other", descending=[False, False, True, True, False]
        ),
    )


def _read_tags(store: Store, roots: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each stored tag, and each entity with a concept that it belongs to, by the concepts' current ids."""
    tags, members = [], []
    for batch in [pl.DataFrame(schema=TAGS), *scan_tags(store)]:
        concept, entity = pl.col("concepts").struct, pl.col("entities").struct
        pairs = batch.select("id", "topic", "concepts").explode("concepts")
        pairs = pairs.select("topic", concept.field("score"), article="id", key=concept.field("id"))
        named = batch.select("id", "entities").explode("entities")
        named = named.select(article="id", other=entity.field("name"), key=entity.field("member_of"))
        tags.append(pairs)
        members.append(named.explode("key").join(pairs.drop("topic"), on=["article", "key"]))
    current = [
        pl.concat(parts).join(roots, on="key").rename({"root": "concept_id"}) for parts in (tags, members)
    ]
    return current[0], current[1]


def _with_broader(concepts: pl.DataFrame) -> pl.DataFrame:
    """Each `concept_id` with itself and with every concept `above` it."""
    steps = concepts.select(above="id", next="broader").explode("next").drop_nulls()
    found = [concepts.select(concept_id="id", above="id")]
    while not found[-1].is_empty():
        found.append(found[-1].join(steps, on="above").select("concept_id", above="next").unique())
    return pl.concat(found).unique()


def _as_edges(edges: pl.DataFrame, **constants: str | float) -> pl.DataFrame:
    defaults = {"articles": pl.lit(0), "evidence": pl.lit([], STRINGS)}
    added = {name: value for name, value in defaults.items() if name not in edges.columns}
    whole = edges.with_columns(**added, **{name: pl.lit(value) for name, value in constants.items()})
    return whole.select(pl.col(name).cast(dtype) for name, dtype in EDGES.items())


def _broader_edges(concepts: pl.DataFrame) -> pl.DataFrame:
    pairs = concepts.select(concept_id="id", other="broader").explode("other").drop_nulls()
    return _as_edges(pairs, kind="broader", score=1.0, source="name")


def _topic_edges(articles: pl.DataFrame) -> pl.DataFrame:
    counts = (
        articles.drop_nulls("topic")
        .group_by("concept_id", other="topic")
        .agg(articles=pl.len(), evidence=pl.col("article").sort().head(EXAMPLES))
        .with_columns(score=pl.col("articles") / pl.col("articles").sum().over("concept_id"))
    )
    kept = counts.filter(pl.col("score") > MIN_TOPIC_SHARE).with_columns(pl.col("score").round(3))
    return _as_edges(kept, kind="topic", source="articles")


def _entity_edges(members: pl.DataFrame) -> pl.DataFrame:
    edges = members.group_by("concept_id", name=query_key(pl.col("other"))).agg(
        pl.col("other").min(),
        pl.col("score").max(),
        articles=pl.col("article").n_unique(),
        evidence=pl.col("article").unique().sort().head(EXAMPLES),
    )
    return _as_edges(edges, kind="entity", source="articles")


def _clicked_entity_edges(store: Store) -> pl.DataFrame:
    """The names that clicked titles are plainly about, whether or not their articles were tagged."""
    rows = [link for link in load_snapshot(store).model.memberships() if link[2] >= AS_FOCUS]
    schema = {name: EDGES[name] for name in ("concept_id", "other", "score")}
    return _as_edges(pl.DataFrame(rows, schema, orient="row"), kind="entity", source="clicks")
