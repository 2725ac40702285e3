"""Fits the weights of an article's text in `tagger/weights.py`, on every other concept of the wiki set.

python benchmarks/tagging_weights.py SHARED [--semantic]

Each draw gives the concepts other clicked articles. The rest of the concepts only check the result.
"""

import argparse
import random
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from tagging import read_lines

from conceptmine.storage import open_store
from miner.logs import read_articles
from streaming.sentence_vectors import CachedEncoder
from tagger import weights
from tagger.embeddings import ENGLISH_MODEL
from tagger.examples import Click, Example, Material, Source
from tagger.learning import learn
from tagger.signals import text_features
from tagger.snapshot import Snapshot
from tagger.tagging import Tagger

DRAWS = {False: 4, True: 2}
CLICKS = 5
# The set's categories miss many true members, so a listed member counts for this many pairs.
MEMBER_WEIGHT = 2.5
PENALTY = 1.0
# A weight may not take the sign that makes no sense.
SIGNS = dict.fromkeys(["coherence", "other kind", "lacks head", "lacks modifier"], (None, 0))
SIGNS |= dict.fromkeys(["bias", "guessed"], (None, None))


def fit(features: np.ndarray, right: np.ndarray, importance: np.ndarray) -> np.ndarray:
    scale = np.where(features.std(axis=0) > 1e-6, features.std(axis=0), 0)

    def loss(found: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds = features @ found
        penalty = PENALTY * 10 * scale**2 * found
        value = importance @ (np.logaddexp(0, log_odds) - right * log_odds) + penalty @ found / 2
        return value, features.T @ (importance * (expit(log_odds) - right)) + penalty

    names = weights.TEXT_FEATURES[: features.shape[1]]
    bounds = [SIGNS.get(name, (0, None)) if scale[at] or at == 0 else (0, 0) for at, name in enumerate(names)]
    return minimize(loss, np.zeros(len(names)), jac=True, bounds=bounds).x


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
    rows = defaultdict(list)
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
            for id_, gathered in zip(examples, tagger.gather(articles), strict=True):
                for number, case in gathered.cases.items():
                    if not case.candidate.clicked:
                        is_member = id_ in members[names[number]]
                        importance = len(members[names[number]]) ** -0.5 * (MEMBER_WEIGHT if is_member else 1)
                        rows[case.concept.coherence > 0].append(
                            (number, is_member, importance, *text_features(case))
                        )

    for has_articles, found in rows.items():
        table = np.array(found, dtype=float)
        number, right, importance, features = table[:, 0], table[:, 1], table[:, 2], table[:, 3:]
        fitted = number % 2 == 0
        result = fit(features[fitted], right[fitted], (importance / importance.mean())[fitted])
        print(f"({has_articles}, {arguments.semantic}): {tuple(result.round(2).tolist())},")
        chance = expit(features @ result)[~fitted]
        for low in 0.1, 0.3, 0.5, 0.7, 0.9:
            band = right[~fitted][(chance >= low) & (chance < low + 0.2)]
            print(f"  the others, from {low}: {int(band.sum())} listed members in {len(band)} pairs")


if __name__ == "__main__":
    main()
