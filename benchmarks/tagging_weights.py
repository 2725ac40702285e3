"""Fits the weights of an article's text in `tagger/weights.py`, on every other concept of the wiki set.

python benchmarks/tagging_weights.py SHARED [--semantic]

Each draw gives the concepts other clicked articles. The rest of the concepts only check the result.
"""

import argparse
import random
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from scipy.optimize import minimize
from scipy.special import expit
from tagging import read_lines

from conceptmine.storage import open_store
from miner.logs import read_articles
from streaming.sentence_vectors import CachedEncoder
from tagger.batch import slices
from tagger.embeddings import ENGLISH_MODEL
from tagger.examples import Click, Example, Material, Source
from tagger.learning import learn
from tagger.snapshot import Snapshot
from tagger.tagging import Tagger
from tagger.text_signal import find_kinds, text_features

DRAWS = {False: 4, True: 2}
CLICKS = 5
# The set's categories miss many true members, so a listed member counts for this many pairs.
MEMBER_WEIGHT = 2.5
PENALTY = 1.0
# A weight may not take the sign that makes no sense.
SIGNS = dict.fromkeys(["coherence", "other kind", "lacks modifier"], (None, 0))
SIGNS |= dict.fromkeys(["bias", "guessed"], (None, None))


def fit(table: pl.DataFrame, names: list[str]) -> np.ndarray:
    features, right, importance = (
        table[each].cast(float).to_numpy() for each in (names, "right", "importance")
    )
    scale = np.where(features.std(axis=0) > 1e-6, features.std(axis=0), 0)

    def loss(found: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds = features @ found
        penalty = PENALTY * 10 * scale**2 * found
        value = importance @ (np.logaddexp(0, log_odds) - right * log_odds) + penalty @ found / 2
        return value, features.T @ (importance * (expit(log_odds) - right)) + penalty

    bounds = [SIGNS.get(name, (0, None)) if scale[at] or at == 0 else (0, 0) for at, name in enumerate(names)]
    return minimize(loss, np.zeros(len(names)), jac=True, bounds=bounds).x


def describe(tagger: Tagger, articles: pl.DataFrame, members: list[set[str]]) -> pl.DataFrame:
    """The features of each candidate that was not clicked, its `concept`, and whether it is `right`."""
    tables = []
    for part in slices(articles["text"].str.len_chars()):
        cases, _ = tagger.gather(articles[part])
        pairs = zip(articles["id"][part].gather(cases.row), cases.concept, strict=True)
        right = np.array([id_ in members[concept] for id_, concept in pairs])
        importance = np.array(list(map(len, members)))[cases.concept] ** -0.5 * np.where(
            right, MEMBER_WEIGHT, 1
        )
        known = {"concept": cases.concept, "right": right, "importance": importance}
        tables.append(
            pl.DataFrame(text_features(cases, find_kinds(cases)) | known).filter(cases.clicked == 0)
        )
    return pl.concat(tables)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--semantic", action="store_true")
    parser.add_argument("--keep", type=Path, help="A folder to keep the sentence vectors in.")
    arguments = parser.parse_args()
    folder = arguments.shared / "data/wiki"
    articles = read_articles(folder / "dev.articles.jsonl")
    examples = {row[0]: Example(*row) for row in articles.select("id", "title", "text").iter_rows()}
    members = {row["concept"]: set(row["doc_ids"]) for row in read_lines(folder / "dev.concepts.jsonl")}
    for row in read_lines(folder / "dev.gold.jsonl"):
        for concept in row["concepts"]:
            members[concept].add(row["id"])
    names = list(members)

    generator = random.Random(0)
    draws = [
        [generator.sample(sorted(members[name]), CLICKS) for name in names]
        for _ in range(DRAWS[arguments.semantic])
    ]
    tables = []
    with (
        tempfile.TemporaryDirectory() as scratch,
        open_store(Path(arguments.keep or scratch, "wiki.db")) as store,
    ):
        encoder = CachedEncoder(store, ENGLISH_MODEL) if arguments.semantic else None
        unclicked = [[] for _ in names]
        for clicked, sample in [*((draw, True) for draw in draws), (unclicked, True), (unclicked, False)]:
            sources = [
                Source(name, [name], [Click(id_, None, 1, True) for id_ in ids])
                for name, ids in zip(names, clicked, strict=True)
            ]
            material = Material(sources, list(examples.values()), examples)
            tagger = Tagger(Snapshot("", "", learn(material, guess=sample)), encoder=encoder)
            tables.append(describe(tagger, articles, list(members.values())))

    for (has_articles,), table in pl.concat(tables).group_by(pl.col("coherence") > 0):
        table = table.with_columns(pl.col("importance") / pl.col("importance").mean())
        fitted, others = (table.filter(pl.col("concept") % 2 == half) for half in (0, 1))
        features = table.drop("concept", "right", "importance").columns
        result = fit(fitted, features)
        found = {
            name: weight for name, weight in zip(features, result.round(2).tolist(), strict=True) if weight
        }
        print(f"({has_articles}, {arguments.semantic}): {found},")
        chance = expit(others[features].cast(float).to_numpy() @ result)
        for low in 0.1, 0.3, 0.5, 0.7, 0.9:
            band = others["right"].to_numpy()[(chance >= low) & (chance < low + 0.2)]
            print(f"  the others, from {low}: {int(band.sum())} listed members in {len(band)} pairs")


if __name__ == "__main__":
    main()
