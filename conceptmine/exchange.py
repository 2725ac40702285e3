"""Importing and exporting concepts."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from conceptmine.curation import apply
from conceptmine.export import unguard_formulas
from miner.errors import ConceptMineError
from miner.logs import Input, ReadOptions, read_table
from miner.logs.cleaning import MAX_QUERY_CHARACTERS
from miner.text import tidy
from streaming.articles import article_counts
from streaming.concepts import CONCEPTS, read_families
from streaming.decisions import DECISIONS
from streaming.identity import concept_ids
from streaming.store import Store, Where, read_all
from streaming.taxonomy import read_concepts

EVIDENCE = ("titles", "doc_ids")


@dataclass(frozen=True)
class Imported:
    rows: int
    approved: int
    """Fewer than the rows where several are variants of one concept."""
    blocked: int
    """Those that a person had blocked, here or where the file was exported. They stay blocked."""


def export_concepts(store: Store, where: Sequence[Where]) -> pl.DataFrame:
    broader = read_concepts(store).concepts.select(key="id", broader="broader")
    articles = article_counts(store).rename({"id": "key"})
    imported = read_all(store, DECISIONS).select("key", *EVIDENCE)
    records = read_all(store, CONCEPTS, where).join(imported, on="key", how="left")
    records = records.join(broader, on="key", how="left").join(articles, on="key", how="left")
    return records.sort("audience", "key", descending=[True, False]).select(
        pl.col("key").alias("id"),
        *(
            "concept",
            "status",
            "reason",
            "score",
            "audience",
            "clicks",
            "searches",
            "first_seen",
            "last_seen",
        ),
        pl.when(pl.col("variants").list.len() > 0).then("variants").otherwise(pl.concat_list("concept")),
        pl.col(*EVIDENCE).fill_null([]),
        pl.col("broader").fill_null([]),
        pl.col("articles").fill_null(0),
    )


def import_concepts(store: Store, given: Input, options: ReadOptions) -> Imported:
    rows = _read(given, options)
    rows = rows.with_columns(key=concept_ids(rows["concept"]))
    families = read_families(store, rows["key"])
    concepts = (
        rows.join(families.ids, on="key", maintain_order="left")
        .group_by(key="root", maintain_order=True)
        .agg(
            # A name that has been merged into another concept does not rename that one.
            given_name=pl.col("concept").filter(pl.col("key") == pl.col("root")).first(),
            is_blocked=(pl.col("status") == "blocked").any(),
            **{f"new_{field}": pl.col(field).explode() for field in EVIDENCE},
        )
        .join(families.decisions, on="key", how="left")
    )
    is_blocked = pl.col("is_blocked") | pl.col("verdict").eq_missing("blocked")
    changes = concepts.select(
        "key",
        *(_joined(field) for field in EVIDENCE),
        name=pl.coalesce("name", "given_name"),
        phrase=pl.coalesce("phrase", "given_name"),
        verdict=pl.when(is_blocked).then(pl.lit("blocked")).otherwise(pl.lit("approved")),
    )
    apply(store, changes)
    blocked = int((changes["verdict"] == "blocked").sum())
    return Imported(len(rows), len(changes) - blocked, blocked)


def _joined(field: str) -> pl.Expr:
    both = pl.concat_list(pl.col(field).fill_null([]), f"new_{field}")
    return both.list.drop_nulls().list.unique(maintain_order=True).alias(field)


def _read(given: Input, options: ReadOptions) -> pl.DataFrame:
    rows = read_table(given, ["concept", "status"], EVIDENCE, options=options)
    is_spreadsheet = isinstance(given, str | os.PathLike) and ".json" not in Path(given).name.lower()
    concept = unguard_formulas(pl.col("concept")) if is_spreadsheet else pl.col("concept")
    rows = rows.with_columns(
        tidy(concept), pl.col("titles").list.eval(tidy(pl.element())), pl.col("status").str.to_lowercase()
    )
    unfit = rows.filter(~pl.col("concept").fill_null("").str.len_chars().is_between(1, MAX_QUERY_CHARACTERS))
    if not unfit.is_empty():
        raise ConceptMineError(
            f"{unfit['place'][0]} needs a concept of 1 to {MAX_QUERY_CHARACTERS:,} characters. "
            "Nothing was imported."
        )
    return rows
