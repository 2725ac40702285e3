"""Adapt a model to the user's traffic and labels, and judge it on labels that it has not seen."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from importlib.resources import files
from itertools import product

import msgspec
import polars as pl

from miner.adaptation import refresh, sample
from miner.candidates import ALIGNMENT, PATTERN, merge, propose
from miner.evaluation import accuracy
from miner.fitting import MIN_EXAMPLES, extend_words, fit_crfs, fit_language
from miner.heads import Heads, learn_heads
from miner.languages import SUPPORTED
from miner.mining import judge, prepare, read, spell
from miner.model import Label, LanguageModel, MinerModel, shipped_model
from miner.queries import QUERIES, top_titles
from miner.text import query_key

LABELS = pl.Schema({**QUERIES, "concept": pl.String()})
BUNDLED_LABELS = files("miner").joinpath("shipped", "held_out.jsonl")

# One label in this many is kept aside. Which ones depends on the query alone, so that no model,
# the shipped one included, has ever been trained on them.
HELD_OUT_ONE_IN = 10
# With fewer, one query decides, so the bundled labels judge too.
MIN_HELD_OUT = 50
MAX_HELD_OUT = 2000
# What patterns and alignment agree on is only the easy cases, so the CRFs take this much of it at most.
MAX_UNLABELLED_SHARE = 0.15
AGREEMENTS_FOR_HALF_SHARE = 500

# New weights for a language, and the words that tell the user of them.
_Lesson = tuple[LanguageModel, str]


@dataclass(frozen=True)
class Training:
    model: MinerModel
    accepted: bool
    """Whether it scores no worse than the current model, and so may replace it."""
    before: float
    after: float
    """The share of held-out labels that the current model gets right, and that this one does."""
    held_out: int
    notes: list[str]


@dataclass(frozen=True)
class _Judges:
    own: pl.DataFrame
    bundled: pl.DataFrame

    @classmethod
    def of(cls, model: MinerModel) -> "_Judges":
        bundled = BUNDLED_LABELS.read_bytes() if len(model.held_out) < MIN_HELD_OUT else b""
        return cls(
            label_frame(model.held_out), label_frame(msgspec.json.Decoder(Label).decode_lines(bundled))
        )

    def score(self, model: MinerModel) -> float:
        # A log's heads say nothing of other traffic, so the bundled labels cannot judge them.
        general = {language: replace(each, heads=Heads()) for language, each in model.languages.items()}
        trials = [(model, self.own), (replace(model, languages=general), self.bundled)]
        right = sum(round(accuracy(judged, labels) * len(labels)) for judged, labels in trials if len(labels))
        return right / (len(self.own) + len(self.bundled))


def train(model: MinerModel, queries: pl.DataFrame, labels: pl.DataFrame | None = None) -> Training:
    """Learn from stored rows of `query`, `titles` and `searches`, and from labelled ones if there are any."""
    notes: list[str] = []
    trained = refresh(model, queries) if len(queries) else model
    rows = prepare(sample(queries).sort("query"), trained)
    if labels is None:
        notes.append(
            f"Bootstrapping found {len(trained.learned_patterns)} patterns in {len(queries):,} queries."
        )
    else:
        trained = _learn_from_labels(trained, with_top_titles(labels), notes)

    judges = _Judges.of(trained)
    lessons = [_learn_from_agreement, _learn_heads] if labels is None else [_learn_heads]
    for (language, name), lesson in product(SUPPORTED.items(), lessons):
        examples = rows.filter(language=language)
        if len(examples) and (learned := lesson(examples, trained, trained.languages[language])):
            weights, note = learned
            candidate = replace(trained, languages={**trained.languages, language: weights})
            is_worse = judges.score(candidate) < judges.score(trained)
            notes.append(f"{name.title()}: {note}." + " That scored worse, so it was undone." * is_worse)
            trained = trained if is_worse else candidate

    own, bundled = len(judges.own), len(judges.bundled)
    if bundled:
        notes.append(f"With {own} held-out labels of yours, the {bundled} bundled ones judge the model.")
    before, after = judges.score(model), judges.score(trained)
    return Training(trained, after >= before, before, after, own + bundled, notes)


def is_held_out(queries: pl.Series) -> pl.Series:
    keys = pl.select(query_key(pl.lit(queries))).to_series()
    return pl.Series([zlib.crc32(key.encode()) % HELD_OUT_ONE_IN == 0 for key in keys], dtype=pl.Boolean)


def with_top_titles(labels: pl.DataFrame) -> pl.DataFrame:
    """Labels with the titles that the miner would read, had each been clicked once."""
    rows = labels.with_row_index("key")
    pairs = rows.select("key", title="titles", clicks=1).explode("title")
    chosen = rows.drop("titles").join(top_titles(pairs), on="key", how="left", maintain_order="left")
    return chosen.with_columns(pl.col("titles").fill_null([])).select(labels.columns)


def _learn_from_labels(model: MinerModel, labels: pl.DataFrame, notes: list[str]) -> MinerModel:
    aside = is_held_out(labels["query"])
    rows = prepare(labels.filter(~aside), model).with_columns(weight=1.0)
    languages = dict(model.languages)
    for language, name in SUPPORTED.items():
        examples = rows.filter(language=language)
        concepts = examples["concept"].count()
        if concepts >= MIN_EXAMPLES:
            # Starting from the shipped model keeps repeated training from piling up the same labels.
            shipped = shipped_model().languages[language]
            languages[language] = fit_language(examples, model, shipped.hints, shipped)
            notes.append(f"{name.title()}: trained the CRFs and the filter on {len(examples):,} labels.")
            if len(examples) - concepts < MIN_EXAMPLES:
                notes.append(
                    f"{name.title()}: under {MIN_EXAMPLES} labels have a null concept, so the filter "
                    "learned which phrase to choose, but not when to choose none."
                )
        elif len(examples):
            notes.append(f"{name.title()}: not trained. That takes {MIN_EXAMPLES} labels with a concept.")
    kept = labels.filter(aside).sort("query").head(MAX_HELD_OUT)
    held_out = tuple(
        Label(query, tuple(titles), concept) for query, titles, concept in kept.select(*LABELS).rows()
    )
    return replace(model, languages=languages, held_out=held_out)


def _learn_heads(rows: pl.DataFrame, model: MinerModel, current: LanguageModel) -> _Lesson | None:
    batch = read(rows, model, current.words)
    *_, log_odds = judge(batch, current)
    heads = learn_heads(batch, log_odds)
    if heads == current.heads:
        return None
    return replace(current, heads=heads), f"learned {len(heads.words):,} words for kinds of thing"


def _learn_from_agreement(rows: pl.DataFrame, model: MinerModel, current: LanguageModel) -> _Lesson | None:
    agreed = _agreements(rows, model)
    if len(agreed) < MIN_EXAMPLES:
        return None
    return _retrain_crfs(agreed, model, current), f"trained the CRFs on {len(agreed):,} agreed concepts"


def _agreements(rows: pl.DataFrame, model: MinerModel) -> pl.DataFrame:
    """The queries for which a pattern and a title give the same phrase, with that as their `concept`."""
    batch = read(rows, model, ())
    candidates = merge(batch, propose(batch))
    agreed = (candidates.peak[:, PATTERN] > 0) & (candidates.peak[:, ALIGNMENT] > 0)
    return rows[candidates.query[agreed]].with_columns(concept=spell(batch, candidates).filter(agreed))


def _retrain_crfs(agreed: pl.DataFrame, model: MinerModel, current: LanguageModel) -> LanguageModel:
    words = extend_words(agreed, model, current.words)
    share = MAX_UNLABELLED_SHARE * len(agreed) / (len(agreed) + AGREEMENTS_FOR_HALF_SHARE)
    query_crf, title_crf = fit_crfs(agreed, model, words, current, share)
    return replace(current, words=words, query_crf=query_crf, title_crf=title_crf)


def label_frame(labels: Iterable[Label]) -> pl.DataFrame:
    rows = [(label.query, list(label.titles), label.concept) for label in labels]
    return pl.DataFrame(rows, schema=LABELS, orient="row")
