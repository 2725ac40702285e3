"""A query's record: its counts, what follows from them, and the concept that the miner found in it."""

from dataclasses import dataclass
from datetime import date

import polars as pl

from miner.mining import THRESHOLD, mine
from miner.model import MinerModel
from miner.numbering import HASH_SEED
from miner.queries import top_titles
from streaming.batch import ClickBatch
from streaming.checksums import checksums
from streaming.counts import (
    COUNT,
    IDENTIFYING,
    MARK,
    add_up,
    tally,
    unpack,
    unseen_rows,
    with_audience,
    with_fair_clicks,
)
from streaming.documents import LACKS_TITLE, with_titles
from streaming.identity import concept_ids
from streaming.rules import Rules
from streaming.store import ABSENT, Collection, Store
from streaming.totals import is_replaced
from streaming.user_ids import without_disproved

FINDING = pl.Schema(
    {
        "concept": pl.String(),
        "score": pl.Float64(),
        "methods": pl.String(),
        "supported": pl.Boolean(),
        "in_titles": pl.Boolean(),
        # Null where the score is too low for the library.
        "concept_id": pl.String(),
        # What the finding came from: a model's number, and a checksum of the query and its titles.
        "model": pl.Int64(),
        "input": pl.Int64(),
    }
)

QUERIES = Collection(
    "queries",
    pl.Schema(
        {
            "counts": pl.List(COUNT),
            "marks": pl.List(MARK),
            "query": pl.String(),
            "audience": pl.Int64(),
            "users": pl.Int64(),
            "needs_lookup": pl.Boolean(),
            "lacks_titles": pl.Boolean(),
            "has_proviso": pl.Boolean(),
            # Of its oldest count. Null if none has a date, and `LONG_AGO` if it has no counts left.
            "first_day": pl.Date(),
            **FINDING,
        }
    ),
    listed=("model", "needs_lookup", "lacks_titles", "has_proviso", "first_day"),
)

LONG_AGO = date(1970, 1, 1)

# A near miss enters the library as a candidate that a person may approve. Below this, nearly all is junk.
LEAST_SCORE = THRESHOLD / 2
# Scores are stored as decimal text. Rounding first makes a stored one equal to a fresh one.
SCORE_DIGITS = 4


@dataclass(frozen=True)
class Draft:
    """Query records with new clicks added, neither mined nor stored yet."""

    records: pl.DataFrame
    """The fields of `QUERIES`, the `titles` to mine, and whether the record has `changed`. For reports,
    the `new_rows` absorbed, all its `clicks`, and the `untitled_clicks` on documents of unknown title."""
    rules: Rules


def draft_records(store: Store, rules: Rules, stored: pl.DataFrame, batch: ClickBatch | None = None) -> Draft:
    """The stored records, with the batch's unseen clicks added and the rules applied."""
    counts, marks = unpack(stored, "counts"), unpack(stored, "marks")
    if batch is not None:
        added = tally(batch.pairs, unseen_rows(batch.since(rules.cut_off), marks))
        counts = pl.concat([counts, added.select(counts.columns)])
        marks = pl.concat([marks, added.select(*marks.columns, "rows")], how="diagonal")
    else:
        marks = marks.with_columns(rows=0)
    counts = without_disproved(counts, rules)
    revised = counts["key"].filter(counts["is_revised"])
    counts = add_up(counts, IDENTIFYING)

    # Grouping and joining by a number is several times faster than by the key itself.
    number = pl.col("key").hash(HASH_SEED).alias("number")
    is_expired = (counts["day"] < rules.cut_off).fill_null(False)
    counts = counts.with_columns(number, is_gone=is_replaced(counts, rules.exports) | is_expired)
    kept = counts.filter(~pl.col("is_gone"))
    parts = [
        stored.select(number, "version", *FINDING, former_query="query", lacked_titles="lacks_titles"),
        counts.filter("is_gone").select("number", "is_gone").unique(),
        *_summarise(kept),
        *_summarise_titles(with_titles(store, kept)),
    ]
    records = (
        marks.group_by(number, "source")
        .agg(pl.col("key").first(), pl.col("offset").max(), pl.col("rows").sum())
        .group_by("number")
        .agg(pl.col("key").first(), marks=pl.struct(*MARK.to_schema()), new_rows=pl.col("rows").sum())
    )
    for part in parts:
        records = records.join(part, on="number", how="left", maintain_order="left")
    records = records.with_columns(
        pl.col("version").fill_null(ABSENT),
        pl.col("titles", "counts").fill_null([]),
        pl.col("new_rows").cast(pl.Int64),
        query=pl.coalesce("query", "former_query", "key"),
        first_day=pl.when(pl.col("audience").is_null()).then(LONG_AGO).otherwise("first_day"),
        changed=(pl.col("new_rows") > 0)
        | pl.col("is_gone").is_not_null()
        | pl.col("key").is_in(revised.implode())
        | pl.col("lacks_titles").ne_missing(pl.col("lacked_titles")),
    )
    return Draft(records.drop("number", "former_query", "lacked_titles", "is_gone"), rules)


def find_concepts(records: pl.DataFrame, model: MinerModel, model_number: int) -> pl.DataFrame:
    """Mine those drafted records whose finding came from another model or input. They are `is_mined`."""
    text = pl.concat_str("query", pl.col("titles").list.join("\n"), separator="\n")
    inputs = records.select(pl.when(pl.col("audience").is_not_null()).then(text)).to_series()
    checksum = pl.Series(checksums(inputs), dtype=pl.Int64)
    outdated = records["input"].ne_missing(checksum) | records["model"].ne_missing(model_number)
    current = records.filter(~outdated).with_columns(is_mined=False)
    records = records.with_columns(
        input=checksum, model=pl.lit(model_number, pl.Int64), changed=True, is_mined=True
    )

    # Expiry, or replacing an export, can leave a query with no clicks.
    has_counts = records["audience"].is_not_null()
    found = [name for name in FINDING if name not in ("model", "input")]
    emptied = records.filter(outdated & ~has_counts).drop(found)
    due = records.filter(outdated & has_counts)
    if not due.is_empty():
        due = due.with_columns(_findings(due, model))
    return pl.concat([current, due, emptied], how="diagonal")


def _findings(queries: pl.DataFrame, model: MinerModel) -> pl.DataFrame:
    findings = mine(queries.select("query", "titles"), model)
    findings = findings.select(
        pl.col(name).cast(FINDING[name]) for name in findings.columns if name in FINDING
    )
    findings = findings.with_columns(pl.col("score").round(SCORE_DIGITS))
    kept = findings.select(pl.when(pl.col("score") >= LEAST_SCORE).then("concept")).to_series()
    return findings.with_columns(concept_id=concept_ids(kept))


def _summarise(counts: pl.DataFrame) -> list[pl.DataFrame]:
    """For each query's number, its packed counts and the fields that follow from them."""
    packed = counts.group_by("number").agg(
        counts=pl.struct(*COUNT.to_schema()),
        needs_lookup=LACKS_TITLE.any(),
        has_proviso=pl.col("proviso").is_not_null().any(),
        first_day=pl.col("day").min(),
    )
    people = with_audience(add_up(counts, ["number"])).select("number", "audience", "users")
    searches = pl.col("searches")
    spellings = counts.select("number", "query", searches.sum().over(pl.col("query").hash(HASH_SEED)))
    most_frequent = spellings.filter(searches == searches.max().over("number"))
    # Among equally frequent spellings the greatest wins, which is the one in lower case.
    return [packed, people, most_frequent.group_by("number").agg(pl.col("query").max())]


def _summarise_titles(counts: pl.DataFrame) -> list[pl.DataFrame]:
    clicks = pl.col("clicks")
    titles = top_titles(with_fair_clicks(counts).select("title", "clicks", key="number"))
    sums = counts.select("number", clicks, untitled_clicks=clicks * LACKS_TITLE).group_by("number").sum()
    return [titles.rename({"key": "number"}), sums.with_columns(lacks_titles=pl.col("untitled_clicks") > 0)]
