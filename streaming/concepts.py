"""A concept's record, derived from its queries and from people's decisions. Deriving it again is harmless.

The record lists the keys of its queries, so that deriving needs only `get`, never a listing that may lag.
It is read before its queries and decisions, and written under a version check. Whoever changes one of
those writes the record afterwards, so the last write has seen every change.
"""

from dataclasses import dataclass

import polars as pl

from miner.blocklist import BlockList
from miner.text import fold
from streaming.counts import add_up, unpack, with_audience
from streaming.decisions import DECISIONS, follow_merges
from streaming.history import DAY_COUNTS, histories
from streaming.priorities import with_priorities
from streaming.publishing import IS_PUBLIC, REASONS, SERVED, with_status
from streaming.queries import QUERIES
from streaming.revisions import mark_changed
from streaming.rules import read_rules
from streaming.store import ABSENT, Collection, Store, Where

STRINGS = pl.List(pl.String())

LISTED = (
    *("status", "reason", "audience", "clicks", "score", "first_seen", "last_seen"),
    *("surge", "doubt", "unclicked", "is_news", "concept", "search_text"),
)

CONCEPTS = Collection(
    "concepts",
    pl.Schema(
        {
            "concept": pl.String(),
            # Null for a record that only keeps an id working: a merged one, or one that nothing names.
            "status": pl.String(),
            "reason": pl.String(),
            "score": pl.Float64(),
            "audience": pl.Int64(),
            "clicks": pl.Int64(),
            "first_seen": pl.Date(),
            "last_seen": pl.Date(),
            "days": pl.List(DAY_COUNTS),
            "surge": pl.Float64(),
            "doubt": pl.Float64(),
            "unclicked": pl.Float64(),
            "search_text": pl.String(),
            "searches": pl.Int64(),
            "users": pl.Int64(),
            # The spelling that users prefer comes first. Only public ones may reach an application.
            "variants": STRINGS,
            "public_variants": STRINGS,
            # The queries that found this very id. Those of merged ids stay with them.
            "queries": STRINGS,
            "merged": STRINGS,
            "merged_into": pl.String(),
            # These two are carried over. Expiry keeps a concept that tags articles, and a concept is
            # news from a change in its `PUBLIC_FACE` until that has been announced.
            "is_kept": pl.Boolean(),
            "is_news": pl.Boolean(),
        }
    ),
    listed=LISTED,
    # With every listed field in the index, a listing reads no record but those of its page.
    index=LISTED,
)

IS_SERVED = Where("status", "in", SERVED)

# The phrases that are concepts because others end in them. `streaming.heads` keeps these records.
HEADS = Collection("heads", pl.Schema({"head": pl.String(), "derived": pl.Boolean()}))

NO_KEYS = pl.Series("key", dtype=pl.String)

# What applications know of a concept besides its counts. Null for one that is not served.
PUBLIC_FACE = pl.when(pl.col("status").is_in(SERVED)).then(
    pl.concat_str("status", "concept", pl.col("public_variants").list.sort().list.join("\n"), separator="\n")
)


@dataclass(frozen=True)
class Families:
    """Some concept ids with every id that is merged with them, and what the store holds for each."""

    ids: pl.DataFrame
    """Each `key` and the `root` that it is merged into, which is itself if there is none."""
    records: pl.DataFrame
    decisions: pl.DataFrame

    def query_keys(self) -> pl.Series:
        return self.records["queries"].explode().drop_nulls().rename("key")

    def members(self, queries: pl.DataFrame) -> pl.DataFrame:
        """Those query records that belong to one of the concepts, with its `root`."""
        root = pl.col("concept_id").replace_strict(self.ids["key"], self.ids["root"], default=None)
        return queries.with_columns(root=root.cast(pl.String)).drop_nulls("root")


def count_by_reason(store: Store) -> dict[str, int]:
    counts = {
        reason: store.count(CONCEPTS, [Where("status", "==", status), Where("reason", "==", reason)])
        for reason, (status, _) in REASONS.items()
    }
    return {reason: count for reason, count in counts.items() if count}


def read_families(store: Store, ids: pl.Series) -> Families:
    seen, records, decisions = NO_KEYS, CONCEPTS.empty(), DECISIONS.empty()
    while not (ids := _without(ids, seen)).is_empty():
        seen = pl.concat([seen, ids])
        records = pl.concat([records, store.get(CONCEPTS, ids)])
        decisions = pl.concat([decisions, store.get(DECISIONS, ids)])
        ids = pl.concat([records["merged"].explode(), records["merged_into"], decisions["merged_into"]])
    roots = seen.replace(follow_merges(decisions))
    return Families(pl.DataFrame({"key": seen, "root": roots}), records, decisions)


def derive(store: Store, ids: pl.Series, joining: pl.DataFrame | None = None) -> None:
    """Bring these concepts up to date. `joining` has the `key` and `concept_id` of any new queries."""
    while not ids.is_empty():
        ids = derive_once(store, read_families(store, ids), joining)


def derive_once(
    store: Store, families: Families, joining: pl.DataFrame | None, written: pl.DataFrame | None = None
) -> pl.Series:
    """Returns the ids that another writer got in the way of.

    `written` holds query records that the caller stored after it read the families, and saves reading them.
    """
    written = QUERIES.empty() if written is None else written.select(QUERIES.schema.names())
    keys = families.query_keys()
    if joining is not None:
        keys = pl.concat([keys, families.members(joining.select("key", "concept_id"))["key"]])
    queries = pl.concat([written, store.get(QUERIES, _without(keys, written["key"]))])

    entries = read_rules(store).block_list
    heads = store.get(HEADS, families.ids["key"])
    records = _records(families, families.members(queries), heads, BlockList(entries))
    rejected = store.put(CONCEPTS, records).is_null()
    mark_changed(store, "library")
    # The sweep for a block list that changed just now may have missed these records.
    return records["key"].filter(rejected) if read_rules(store).block_list == entries else records["key"]


def _without(keys: pl.Series, known: pl.Series) -> pl.Series:
    distinct = keys.drop_nulls().unique().rename("key")
    return distinct.filter(~distinct.is_in(known.implode()))


def _records(
    families: Families, members: pl.DataFrame, heads: pl.DataFrame, block_list: BlockList
) -> pl.DataFrame:
    is_merged = pl.col("key") != pl.col("root")
    parts = [
        families.records.select(
            "key",
            "version",
            "is_kept",
            "is_news",
            former_name="concept",
            former_face=PUBLIC_FACE,
            former_day="last_seen",
        ),
        families.decisions.select("key", "phrase", "verdict", "name"),
        heads.select("key", "head"),
        families.ids.filter(is_merged).group_by(key="root").agg(merged="key"),
        members.group_by(key=pl.col("concept_id")).agg(queries="key"),
        _evidence(members).rename({"root": "key"}),
    ]
    concepts = families.ids
    for part in parts:
        concepts = concepts.join(part, on="key", how="left")

    # The spellings that are left of a kept concept may be those of a single user.
    kept_name = pl.when("is_kept", pl.col("public_variants").list.first().is_null()).then("former_name")
    public_name = pl.col("public_variants").list.first()
    concepts = concepts.with_columns(
        pl.col("version").fill_null(ABSENT),
        pl.col("audience", "clicks", "searches", "users").fill_null(0),
        pl.col("variants", "public_variants", "queries", "merged", "days").fill_null([]),
        pl.col("is_kept", "is_news").fill_null(False),
        concept=pl.coalesce(
            "name", kept_name, public_name, "head", pl.col("variants").list.first(), "phrase", "former_name"
        ),
        merged_into=pl.when(is_merged).then("root"),
    )
    is_named = pl.any_horizontal(pl.col("score", "phrase", "head").is_not_null())
    is_listed = ~is_merged & (is_named | pl.col("is_kept"))
    # Mined phrases are folded already.
    given_name = fold(pl.when(pl.col("concept").ne_missing(pl.col("variants").list.first())).then("concept"))
    # Applications search the served concepts, and could spell out a private variant letter by letter.
    public = pl.concat_list("concept", "public_variants").list.unique(maintain_order=True)
    spellings = pl.when(pl.col("status").is_in(SERVED)).then(public).otherwise("variants")
    search_text = pl.concat_str(given_name, spellings.list.join("\n"), separator="\n", ignore_nulls=True)
    concepts = with_status(concepts, block_list).with_columns(
        status=pl.when(is_listed).then("status"),
        # An id that nothing names any more goes on working until its last day leaves the window.
        last_seen=pl.when(is_named).then("last_seen").otherwise("former_day"),
        search_text=search_text,
    )
    concepts = concepts.with_columns(pl.col("is_news") | PUBLIC_FACE.ne_missing(pl.col("former_face")))
    return with_priorities(concepts).select(CONCEPTS.schema.names())


def _evidence(members: pl.DataFrame) -> pl.DataFrame:
    """For each root, what its queries add up to."""
    counts = unpack(members, "counts", "root")
    daily = add_up(counts, ["root", "day"])
    anonymous = counts.group_by("key").agg(pl.col("anonymous").sum())
    spellings = (
        members.drop("counts", "marks")
        .join(anonymous, on="key")
        .group_by("root", "concept")
        .agg(
            pl.col("audience").sum(),
            pl.col("score").max(),
            is_public=IS_PUBLIC.any(),
            in_titles=(pl.col("in_titles") & (pl.col("anonymous") > 0)).any(),
        )
        .sort("is_public", "audience", "score", "concept", descending=[True, True, True, False])
    )
    variants = spellings.group_by("root").agg(
        pl.col("score").max(),
        pl.col("in_titles").any(),
        variants="concept",
        public_variants=pl.col("concept").filter("is_public"),
    )
    sums = with_audience(add_up(daily, ["root"]))
    return sums.join(histories(daily), on="root", how="left").join(variants, on="root")
