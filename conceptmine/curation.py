"""People's decisions: approving, blocking, merging and renaming concepts, and the block list.

Each writes its decision and then derives the concepts again, so after a crash it can simply be repeated.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal

import polars as pl

from conceptmine.concepts import find, ids_of, require
from miner.blocklist import BlockList
from miner.errors import ConceptMineError
from miner.logs.cleaning import MAX_QUERY_CHARACTERS
from miner.text import tidy
from streaming.concepts import CONCEPTS, derive
from streaming.decisions import DECISIONS, decide
from streaming.identity import ID_PATTERN
from streaming.ingest import settle
from streaming.rules import Rules, update_rules
from streaming.store import Store, keys_of


def judge(store: Store, names: Sequence[str], verdict: Literal["approved", "blocked"]) -> None:
    records = require(store, names).unique("key")
    apply(store, records.select("key", phrase="concept", verdict=pl.lit(verdict)))


def merge(store: Store, name: str, into: str) -> None:
    source, target = require(store, [name, into]).iter_rows(named=True)
    if ids_of([name])[0] == ids_of([into])[0]:
        raise ConceptMineError(f"{name!r} and {into!r} are one concept already.")
    if source["key"] != target["key"]:
        # The target keeps its name even if the source is searched for more, and no approval is lost.
        kept = {"key": target["key"], "phrase": target["concept"], "name": target["concept"]}
        if source["status"] == "approved" and target["status"] != "blocked":
            kept["verdict"] = "approved"
        decide(store, pl.DataFrame(kept))
        decide(
            store,
            pl.DataFrame({"key": source["key"], "phrase": source["concept"], "merged_into": kept["key"]}),
        )
    _derive(store, keys_of(*ids_of([name, into])))


def rename(store: Store, name: str, new_name: str) -> None:
    new_name = pl.select(tidy(pl.lit(new_name))).item()
    if not 0 < len(new_name) <= MAX_QUERY_CHARACTERS or ID_PATTERN.fullmatch(new_name):
        raise ConceptMineError(f"A concept's name is a phrase of 1 to {MAX_QUERY_CHARACTERS:,} characters.")
    key = require(store, [name])["key"].item()
    holder = find(store, [new_name]).row(0, named=True)
    if holder["status"] is not None and holder["key"] != key:
        raise ConceptMineError(
            f"{new_name!r} names the concept {holder['key']} already. "
            f"To join the two, run `conceptmine concepts merge {key} {holder['key']}`."
        )
    (new_id,) = ids_of([new_name])
    if new_id != key and holder["key"] != key:
        # From now on the new name leads here, and so do queries for it.
        decide(store, pl.DataFrame({"key": new_id, "merged_into": key}))
    decide(store, pl.DataFrame({"key": key, "phrase": new_name, "name": new_name}))
    _derive(store, keys_of(key, new_id))


def reset(store: Store, names: Sequence[str]) -> None:
    require(store, names)
    ids = keys_of(*ids_of(names))
    # A name that `rename` gave stands for its concept. One that was merged away stands for itself.
    new_names = store.get(DECISIONS, ids).filter(pl.col("phrase").is_null()).drop_nulls("merged_into")
    keys = ids.replace(new_names["key"], new_names["merged_into"]).unique()
    apply(store, keys.to_frame().with_columns(pl.lit(None).alias(field) for field in DECISIONS.fields))


def apply(store: Store, changes: pl.DataFrame) -> None:
    decide(store, changes)
    _derive(store, changes["key"])


def change_block_list(store: Store, change: Callable[[tuple[str, ...]], tuple[str, ...]]) -> None:
    def changed(rules: Rules) -> Rules:
        entries = BlockList(change(rules.block_list)).entries
        return (
            rules if entries == rules.block_list else replace(rules, block_list=entries).needing("block list")
        )

    update_rules(store, changed)
    settle(store)


def _derive(store: Store, ids: pl.Series) -> None:
    derive(store, ids)
    store.catch_up(CONCEPTS)
