"""Rebuild the shipped miner model.

    python -m training.rebuild SHARED

SHARED is the folder of public data. training/README.md says what the model learns from.
"""

import hashlib
import sys
from pathlib import Path

import polars as pl

from miner.adaptation import refresh
from miner.fitting import fit_language
from miner.languages import SUPPORTED
from miner.mining import prepare
from miner.model import SHIPPED, LanguageModel, MinerModel
from miner.queries import top_titles
from miner.text import fold
from miner.training import LABELS, is_held_out, with_top_titles
from training.hints import fit_hints

HERE = Path(__file__).parent
LOGS = {"web-en": "web-en.queries.txt", "web-zh": "web-zh.clicks.jsonl", "shop-en": "shop-en.clicks.jsonl"}
# How much each source tells the filter about whether a query holds a concept. Every UCCM query does,
# and the written rows are the only English ones with titles that are not from one shop.
WEIGHTS = {"uccm": 0.3, "web-en": 1.0, "web-zh": 1.0, "shop-en": 1.0, "written": 2.0}
UNTITLED_WEIGHT = 0.7
UNTRAINED = MinerModel({})


def fingerprint(folded_query: str) -> str:
    return hashlib.sha256(folded_query.encode()).hexdigest()[:12]


def read_log(path: Path) -> pl.DataFrame:
    """Each distinct folded `query` of a log, with its `titles` and `searches`."""
    if path.suffix == ".txt":
        clicks = pl.DataFrame({"query": path.read_text("utf-8").splitlines(), "title": None})
    else:
        clicks = pl.read_ndjson(path)
    clicks = clicks.select(pl.col("title").cast(pl.String), key=fold(pl.col("query")), clicks=1)
    queries = clicks.group_by("key").agg(searches=pl.len()).join(top_titles(clicks), on="key", how="left")
    return queries.select("searches", pl.col("titles").fill_null([]), query="key").sort("query")


def apply_label(query: str, label: str) -> str | None:
    """The concept that a label stands for: `-` is none, and `0:4,7:9` lists the query's own characters."""
    if label.startswith(("=", "~")):
        return query
    ranges = [map(int, part.split(":")) for part in label.split(",") if part != "-"]
    return "".join(query[start:stop] for start, stop in ranges) or None


def labelled_log(name: str, shared: Path) -> pl.DataFrame:
    log = read_log(shared / "data/logs" / LOGS[name])
    labels = dict(line.split("\t") for line in (HERE / f"{name}.tsv").read_text("utf-8").splitlines())
    rows = log.with_columns(label=pl.Series([labels.get(fingerprint(query)) for query in log["query"]]))
    rows = rows.drop_nulls("label")
    concepts = pl.Series([apply_label(query, label) for query, label in rows["query", "label"].rows()])
    prepared = prepare(rows.with_columns(concept=concepts), refresh(UNTRAINED, log))
    # A misspelt query is labelled `~` and its concept's fingerprint. Unless the miner's correction is
    # that concept, it should give none.
    respelt = pl.col("label").str.starts_with("~")
    as_corrected = pl.Series(["~" + fingerprint(query.replace(" ", "")) for query in prepared["query"]])
    corrected = pl.when(pl.col("label") == as_corrected).then("query")
    return prepared.with_columns(concept=pl.when(respelt).then(corrected).otherwise("concept"))


def examples(shared: Path) -> pl.DataFrame:
    uccm = with_top_titles(pl.read_ndjson(shared / "data/uccm/train.jsonl", schema=LABELS))
    sources = {
        "uccm": prepare(uccm.filter(~is_held_out(uccm["query"])), UNTRAINED),
        "written": prepare(pl.read_ndjson(HERE / "written.jsonl", schema=LABELS), UNTRAINED),
        **{name: labelled_log(name, shared) for name in LOGS},
    }
    columns = ["query", "titles", "concept", "language"]
    return pl.concat(
        rows.select(*columns, source=pl.lit(name), weight=WEIGHTS[name]) for name, rows in sources.items()
    )


def fit(rows: pl.DataFrame, language: str) -> LanguageModel:
    rows = rows.filter(language=language)
    # Many logs have no titles, so the shop's and the written rows are also seen without theirs.
    untitled = rows.filter(pl.col("source").is_in(["shop-en", "written"]))
    untitled = untitled.with_columns(pl.col("titles").list.head(0), weight=UNTITLED_WEIGHT)
    return fit_language(pl.concat([rows, untitled]), UNTRAINED, fit_hints(rows), None)


def main(shared: Path) -> None:
    rows = examples(shared)
    model = MinerModel({language: fit(rows, language) for language in SUPPORTED})
    size = Path(str(SHIPPED)).write_bytes(model.to_bytes())
    print(f"Learned from {len(rows):,} queries. The model has {size:,} bytes.")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
