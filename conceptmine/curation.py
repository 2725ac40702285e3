"""People's decisions: approving, blocking, merging and renaming concepts, and the block list.

Each writes its decision and then derives the concepts again, so after a crash it can simply be repeated.
Each returns its entry in the history, or None if it changed nothing.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal

import polars as pl

from conceptmine import journal
from conceptmine.concepts import find, ids_of, require
from conceptmine.journal import Decision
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


def judge(store: Store, names: Sequence[str], verdict: Literal["approved", "blocked"]) -> Decision | None:
    records = require(store, names).unique("key", maintain_order=True)
    changes = {key: {"phrase": name, "verdict": verdict} for key, name in records["key", "concept"].rows()}
    decision = journal.record(store, "approve" if verdict == "approved" else "block", records, changes)
    _derive(store, records["key"])
    return decision


def merge(store: Store, names: str | Sequence[str], into: str) -> Decision | None:
    names = [names] if isinstance(names, str) else names
    target = require(store, [into]).row(0, named=True)
    sources = require(store, names).filter(pl.col("key") != target["key"]).unique("key", maintain_order=True)
    ids = keys_of(*ids_of([*names, into]))
    if ids.n_unique() == 1:
        raise ConceptMineError(
            f"Name another concept to merge into {target['concept']!r}: these are one concept already."
        )
    decision = None
    if not sources.is_empty():
        # The target keeps its name even if a source is searched for more, and no approval is lost.
        kept = {"phrase": target["concept"], "name": target["concept"]}
        if "approved" in sources["status"] and target["status"] != "blocked":
            kept["verdict"] = "approved"
        changes = {target["key"]: kept} | {
            key: {"phrase": name, "merged_into": target["key"]}
            for key, name in sources["key", "concept"].rows()
        }
        decision = journal.record(store, "merge", sources, changes, target["concept"])
    _derive(store, ids)
    return decision


def rename(store: Store, name: str, new_name: str) -> Decision | None:
    new_name = pl.select(tidy(pl.lit(new_name))).item()
    if not 0 < len(new_name) <= MAX_QUERY_CHARACTERS or ID_PATTERN.fullmatch(new_name):
        raise ConceptMineError(f"A concept's name is a phrase of 1 to {MAX_QUERY_CHARACTERS:,} characters.")
    record = require(store, [name])
    key = record["key"].item()
    holder = find(store, [new_name]).row(0, named=True)
    if holder["status"] is not None and holder["key"] != key:
        raise ConceptMineError(
            f"{new_name!r} names the concept {holder['key']} already. "
            f"To join the two, run `conceptmine concepts merge {key} {holder['key']}`."
        )
    (new_id,) = ids_of([new_name])
    changes: journal.Fields = {}
    if new_id != key and holder["key"] != key:
        # From now on the new name leads here, and so do queries for it.
        changes[new_id] = {"merged_into": key}
    changes[key] = {"phrase": new_name, "name": new_name}
    decision = journal.record(store, "rename", record, changes, new_name)
    _derive(store, keys_of(key, new_id))
    return decision


def reset(store: Store, names: Sequence[str]) -> Decision | None:
    require(store, names)
    ids = keys_of(*ids_of(names))
    # A name that `rename` gave stands for its concept. One that was merged away stands for itself.
    new_names = store.get(DECISIONS, ids).filter(pl.col("phrase").is_null()).drop_nulls("merged_into")
    keys = ids.replace(new_names["key"], new_names["merged_into"]).unique()
    changes = {key: dict.fromkeys(DECISIONS.fields) for key in keys}
    decision = journal.record(store, "reset", store.get(CONCEPTS, keys).sort("concept"), changes)
    _derive(store, keys)
    return decision


def undo(store: Store, number: int | None = None) -> Decision:
    """Take back a decision of the history, by default the latest that still stands."""
    decision, ids = journal.take_back(store, number)
    _derive(store, keys_of(*ids))
    journal.mark_undone(store, decision)
    return decision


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
