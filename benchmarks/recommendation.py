"""AUC of recommendations on the Bing News sample, beside a TF-IDF baseline.

python benchmarks/recommendation.py SHARED [test] [tuning]

A reader's history is their clicks in the training file. `test` scores the test file. `tuning` scores every
fifth training row instead, and leaves those out of the histories. The set has no search log, so there are no
concepts: it tests only entities, keyphrases and title words. Intervals are 95%, by resampling readers.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import normalize

from conceptmine import Engine
from tagger.recommendation import Catalogue
from tagger.tags import ENTITY, as_frame

RESAMPLES = 1_000
BASELINE = "TF-IDF cosine to the history"


def read(path: Path) -> pl.DataFrame:
    columns = ["user", "title", "clicked", "entities"]
    return pl.read_csv(path, separator="\t", has_header=False, new_columns=columns, quote_char=None)


def tagged(articles: pl.DataFrame) -> pl.DataFrame:
    with tempfile.TemporaryDirectory() as folder, Engine(Path(folder, "empty.db")) as engine:
        return as_frame(engine.tag(articles.select("title", id="title").to_dicts()))


def with_given_entities(tags: pl.DataFrame, articles: pl.DataFrame) -> pl.DataFrame:
    """The titles are in lower case, so the tagger finds few of the names that the set lists."""
    entities = [
        [{"name": each.partition(":")[2], "score": 1.0} for each in listed.split(";")]
        for listed in articles["entities"]
    ]
    return tags.with_columns(pl.Series("entities", entities, pl.List(ENTITY)))


def by_interests(tags: pl.DataFrame, histories: dict[int, list[int]], shown: pl.DataFrame) -> np.ndarray:
    catalogue, scores = Catalogue(tags), np.zeros(len(shown))
    for (user,), rows in shown.with_row_index().group_by("user"):
        if history := histories.get(user):
            # The set has no times, and its rows are in no known order, so nothing fades.
            interests = Catalogue(tags[history], catalogue).interests([1.0] * len(history), lambda _: None)
            scores[rows["index"]] = catalogue.scores(interests)[rows["article"]]
    return scores


def by_tfidf(titles: pl.Series, histories: dict[int, list[int]], shown: pl.DataFrame) -> np.ndarray:
    vectors, scores = TfidfVectorizer().fit_transform(titles), np.zeros(len(shown))
    for (user,), rows in shown.with_row_index().group_by("user"):
        if history := histories.get(user):
            profile = normalize(np.asarray(vectors[history].sum(axis=0)))[0]
            scores[rows["index"]] = vectors[rows["article"].to_numpy()] @ profile
    return scores


def report(shown: pl.DataFrame, systems: dict[str, np.ndarray]) -> None:
    clicked = shown["clicked"].to_numpy()
    readers = shown["user"].rank("dense").to_numpy() - 1
    count = int(readers.max()) + 1
    draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES)[:, readers]
    resampled = {
        name: np.array([roc_auc_score(clicked, scores, sample_weight=draw) for draw in draws])
        for name, scores in systems.items()
    }
    print(f"{len(shown):,} articles shown to {count} readers")
    for name, scores in systems.items():
        low, high = np.percentile(resampled[name], [2.5, 97.5])
        less, more = np.percentile(resampled[name] - resampled[BASELINE], [2.5, 97.5])
        gain = "" if name == BASELINE else f", less the baseline's: {less:+.3f} to {more:+.3f}"
        print(f"  {name}: AUC {roc_auc_score(clicked, scores):.3f} ({low:.3f} to {high:.3f}){gain}")


def measure(folder: Path, part: str) -> None:
    past, shown = read(folder / "bing-news.train.tsv"), read(folder / "bing-news.test.tsv")
    if part == "tuning":
        is_held = pl.int_range(pl.len()) % 5 == 0
        past, shown = past.filter(~is_held), past.filter(is_held)
    articles = pl.concat([past, shown]).unique("title", keep="first", maintain_order=True)
    numbers = articles.select("title").with_row_index("article")
    past, shown = (rows.join(numbers, on="title", maintain_order="left") for rows in (past, shown))
    histories = dict(past.filter(clicked=1).group_by("user").agg("article").iter_rows())
    tags = tagged(articles)
    systems = {
        BASELINE: by_tfidf(articles["title"], histories, shown),
        "conceptmine, from titles alone": by_interests(tags, histories, shown),
        "conceptmine, with the set's entities": by_interests(
            with_given_entities(tags, articles), histories, shown
        ),
    }
    report(shown, systems)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    for part in sys.argv[2:] or ["test"]:
        measure(Path(sys.argv[1], "data", "reading"), part)
