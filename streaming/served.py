"""The published and approved concepts, with only what tagging learns from, kept ready in the store.

Counts are left out, so that more of the same clicks change nothing here.
"""

import hashlib
from dataclasses import dataclass

import msgspec
import polars as pl

from miner.errors import ConceptMineError
from streaming.clicked import clicked_documents
from streaming.concepts import CONCEPTS, IS_SERVED, STRINGS, read_families
from streaming.heads import refresh_heads
from streaming.imported_edges import read_edges
from streaming.queries import QUERIES
from streaming.revisions import revision_of
from streaming.state import read_state, update_state
from streaming.store import Store
from streaming.stored_models import StoredModel
from tagger.allocation import without_cycle_collection
from tagger.examples import Source

# The ConcepT paper enriches a concept with its 5 most clicked titles. More make a steadier profile.
CLICKS_LEARNED_FROM = 10
MAX_CLICKED = 1_000
MAX_VARIANTS = 8

# The chance that an article belongs to a concept if a person said so, if it was clicked, and if seldom.
IMPORTED, CLICKED, STRAY = 0.98, 0.9, 0.3
# Once a concept's best article has this many clicks, a single click or a small share of them is a stray.
TELLING_CLICKS, STRAY_SHARE = 4, 0.03


@dataclass(frozen=True)
class Served:
    digest: str
    count: int
    wanted_documents: list[str]
    wanted_titles: list[str]
    """In order, the `Click.key` of each article whose text would teach something."""


@dataclass(frozen=True)
class Sources:
    """Kept apart, since only learning needs them."""

    digest: str
    lines: bytes
    """A `Source` on each, as JSON."""

    def decode(self) -> list[Source]:
        return msgspec.json.Decoder(Source).decode_lines(self.lines)


_SERVED, _SOURCES = StoredModel("served library", Served), StoredModel("served lines", Sources)
_TAKEN_AT = "served concepts revision"


class NoConcepts(ConceptMineError):
    pass


def require_concepts(store: Store) -> int:
    """How many there are to tag with."""
    if not (count := load_served(store).count):
        raise NoConcepts(
            "The store has no published or approved concept to tag with. "
            "Run `conceptmine mine LOG` or `conceptmine concepts import FILE`, or name another --store."
        )
    return count


@without_cycle_collection()
def load_served(store: Store) -> Served:
    """Reads the library again only if it has changed."""
    revision = revision_of(store, "library")
    taken_at, _ = read_state(store, _TAKEN_AT, "")
    served = _SERVED.load(store)
    if served and taken_at == f"{revision} {served.digest}":
        return served
    refresh_heads(store)
    revision = revision_of(store, "library")
    sources = _read_sources(store)
    lines = sources.write_ndjson().encode()
    digest = hashlib.blake2b(lines, digest_size=12).hexdigest()
    if not served or served.digest != digest:
        taught = [click for each in Sources(digest, lines).decode() for click in each.clicks if click.teaches]
        documents = sorted({click.key for click in taught if click.document})
        titles = sorted({click.key for click in taught if not click.document})
        served = Served(digest, len(sources), documents, titles)
        if not served.count and not revision:
            # There may be no store yet, and reading must not make one.
            return served
        _SOURCES.save(store, Sources(digest, lines))
        _SERVED.save(store, served)
    update_state(store, _TAKEN_AT, "", lambda _: f"{revision} {digest}")
    return served


def load_sources(store: Store) -> Sources:
    """Those that `load_served` found last."""
    return _SOURCES.load(store) or Sources("", b"")


def _read_sources(store: Store) -> pl.DataFrame:
    store.catch_up(CONCEPTS)
    batches = [_sources(store, records) for records in store.scan(CONCEPTS, [IS_SERVED])]
    if not batches:
        return pl.DataFrame()
    sources = pl.concat(batches).unique("id").sort("id")
    roots = sources.select(key=pl.concat_list("id", "merged"), root="id").explode("key").unique("key")
    other, kind = pl.col("other"), pl.col("kind")
    imported = (
        read_edges(store, roots)
        .group_by(id="concept_id")
        .agg(
            entities=other.filter(kind == "entity"),
            broader=other.filter(kind == "broader"),
            topic=other.filter(kind == "topic").first(),
        )
    )
    joined = sources.join(imported, on="id", how="left", maintain_order="left")
    return joined.with_columns(pl.col("entities", "broader").fill_null(pl.lit([], STRINGS)))


def _sources(store: Store, records: pl.DataFrame) -> pl.DataFrame:
    families = read_families(store, records["key"])
    members = families.members(store.get(QUERIES, families.query_keys()))
    merged_away = families.decisions.join(families.ids, on="key").filter(pl.col("key") != pl.col("root"))
    former = merged_away.drop_nulls("phrase").group_by(key="root").agg(former="phrase")
    others = pl.concat_list(pl.col("public_variants").list.head(MAX_VARIANTS), pl.col("former").fill_null([]))
    return (
        records.drop("clicks")
        .join(_clicks(clicked_documents(store, families, members)), on="key", how="left")
        .join(former, on="key", how="left")
        .select(
            id="key",
            names=pl.concat_list("concept", others.list.sort()).list.unique(maintain_order=True),
            clicks=pl.col("clicks").fill_null([]),
            merged=pl.col("merged").list.sort(),
        )
    )


def _clicks(clicked: pl.DataFrame) -> pl.DataFrame:
    """The `clicks` of each concept `key`, in an order that more clicks do not change."""
    clicks, most = pl.col("clicks"), pl.col("clicks").max().over("root")
    is_stray = (most >= TELLING_CLICKS) & ((clicks == 1) | (clicks < STRAY_SHARE * most))
    trust = pl.when(clicks == 0).then(IMPORTED).when(is_stray).then(STRAY).otherwise(CLICKED)
    # An import may name the same articles once by id and once by title.
    rank = pl.int_range(pl.len()).over("root", pl.col("document").is_null())
    return (
        clicked.with_columns(trust=trust)
        .sort("trust", descending=True, maintain_order=True)
        .with_columns(teaches=(rank < CLICKS_LEARNED_FROM) & (pl.col("trust") > STRAY))
        .filter(rank < MAX_CLICKED)
        .sort("document", "title", nulls_last=True)
        .group_by(key="root")
        .agg(clicks=pl.struct("document", "title", "trust", "teaches"))
    )
