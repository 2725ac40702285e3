"""Discovery's figures, each beside its peer. The peers need the `bench` extra.

python benchmarks/discover.py SHARED words|words-speed|topics|topics-speed
"""

import contextlib
import io
import runpy
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy.optimize import linear_sum_assignment

from benchmarks.measuring import report, timed
from conceptmine import discover
from conceptmine.storage import open_store
from discovery.topics import TopicModel, fit_topics, parse_rules
from discovery.words import find_words
from miner.arrays import Ints
from miner.logs import read_articles
from streaming.topics import load_topic_classifier
from tagger.word_sequences import WordSequences, whole_texts

SEEDS = {
    "business": ["market", "company", "shares"],
    "entertainment": ["film", "music", "award"],
    "politics": ["government", "election", "minister"],
    "sport": ["match", "coach", "team"],
    "tech": ["software", "computer", "internet"],
}
RULES = [f"seed {topic}: {', '.join(words)}" for topic, words in SEEDS.items()]
OTHER_RULES = [
    "label sport: not business",
    "cannot-link: film, shares",
    "must-link: blair, brown",
    "bigram politics: [prime] minister",
    "bigram business: chief [executive]",
    "sentence sport: excludes tech",
    "sentence tech: needs business (weight 1)",
]
RANDOM_SEEDS = range(5)
# tomotopy has converged when this many sweeps gain less than this share of its log-likelihood.
SWEEPS, TOLERANCE = 20, 0.001


def words(shared: Path) -> None:
    score = runpy.run_path(str(shared / "tools" / "score_words.py"))["score"]
    with tempfile.TemporaryDirectory() as folder:
        found = discover.words(shared / "data/words/pku.txt", store=Path(folder, "store.db"))
        found.write_ndjson(Path(folder, "words.jsonl"))
        print(score(shared / "data/words/pku.gold.txt", Path(folder, "words.jsonl")))


def words_speed(shared: Path) -> None:
    with contextlib.redirect_stdout(io.StringIO()):
        import jionlp

    poems = read_articles(shared / "data/poetry")["text"]
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".txt") as file:
        file.writelines(f"{poem}\n" for poem in poems)
        file.flush()
        ours = _timed("conceptmine", lambda: find_words(pl.read_lines(file.name).to_series()))
        theirs = _timed("JioNLP", lambda: jionlp.new_word.new_word_discovery(file.name))
    print(f"{poems.str.len_chars().sum():,} characters, {theirs / ours:.1f} times as fast as JioNLP")


def topics(shared: Path) -> None:
    articles, corpus = _bbc(shared)
    truth = articles["topic"].replace_strict(list(SEEDS), range(len(SEEDS))).to_numpy()
    accuracies: dict[str, list[float]] = {}
    for seed in RANDOM_SEEDS:
        ruled = _fit(corpus, articles, RULES, seed)
        plain = _fit(corpus, articles, [f"topics: {', '.join(SEEDS)}"], seed)
        for name, accuracy in {
            "Fold-all": np.mean(ruled.shares.argmax(axis=1) == truth),
            "plain LDA, topics matched at best": _matched(plain.shares.argmax(axis=1), truth),
            "seeded tomotopy": np.mean(_main_topics(_tomotopy(ruled, seed, seeded=True)) == truth),
            "plain tomotopy, topics matched at best": _matched(_main_topics(_tomotopy(ruled, seed)), truth),
        }.items():
            accuracies.setdefault(name, []).append(float(accuracy))
    for name, values in accuracies.items():
        print(f"{name}: {np.mean(values):.3f} ({min(values):.3f} to {max(values):.3f})")

    is_test = pl.int_range(pl.len()) % 5 == 0
    test = articles.filter(is_test)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "store.db")
        discover.topics(articles.filter(~is_test).select("title", "text"), rules=RULES, save=True, store=path)
        with open_store(path) as store:
            classifier = load_topic_classifier(store)
    assert classifier is not None
    right = classifier.predict(test["title"], test["text"]).eq_missing(test["topic"])
    print(f"The saved classifier, on every fifth article left out: {right.mean():.3f}")


def topics_speed(shared: Path) -> None:
    articles, corpus = _bbc(shared)
    model = _fit(corpus, articles, RULES)  # This also loads the libraries.
    theirs = _timed("plain tomotopy, to convergence", lambda: _tomotopy(model, seed=0))
    for name, rules in {"seed rules": RULES, "every kind of rule": RULES + OTHER_RULES}.items():
        ours = _timed(f"Fold-all with {name}", lambda: _fit(corpus, articles, rules))  # noqa: B023
        print(f"  {ours / theirs:.2f} times tomotopy's time")
    for copies in (1, 2, 4):
        larger = pl.concat([articles] * copies)
        words = WordSequences.of(whole_texts(larger["title"], larger["text"]))
        _timed(f"{len(words.word):,} tokens", lambda: _fit(words, larger, RULES + OTHER_RULES))  # noqa: B023


def _bbc(shared: Path) -> tuple[pl.DataFrame, WordSequences]:
    articles = read_articles(shared / "data/articles/bbc.jsonl")
    return articles, WordSequences.of(whole_texts(articles["title"], articles["text"]))


def _fit(corpus: WordSequences, articles: pl.DataFrame, lines: list[str], seed: int = 0) -> TopicModel:
    rules = parse_rules(lines, "rules")
    return fit_topics(corpus, articles["topic"], rules.topics, rules.rules, seed)


def _tomotopy(like: TopicModel, seed: int, seeded: bool = False) -> Any:
    """Trained on the very tokens that Fold-all modelled."""
    import tomotopy

    model = tomotopy.LDAModel(k=len(SEEDS), seed=seed)
    for document in np.split(like.corpus.vocabulary.to_numpy()[like.corpus.word], like.corpus.bounds[1:-1]):
        model.add_doc(document.tolist())
    for number, seeds in enumerate(SEEDS.values() if seeded else []):
        for word in seeds:
            model.set_word_prior(word, [1_000 if each == number else 0.001 for each in range(len(SEEDS))])
    before = -np.inf
    while True:
        model.train(SWEEPS, workers=1)
        if model.ll_per_word - before < TOLERANCE * -model.ll_per_word:
            return model
        before = model.ll_per_word


def _main_topics(model: Any) -> Ints:
    return np.array([document.get_topic_dist().argmax() for document in model.docs])


def _matched(found: Ints, truth: Ints) -> float:
    confusion = np.zeros((len(SEEDS), len(SEEDS)))
    np.add.at(confusion, (found, truth), 1)
    return float(confusion[linear_sum_assignment(-confusion)].sum() / len(truth))


def _timed(name: str, work: Callable[[], object]) -> float:
    """CPU time over all threads, which other programs on the machine disturb least."""
    return report(name, timed(work)).cpu_seconds


FIGURES = {"words": words, "words-speed": words_speed, "topics": topics, "topics-speed": topics_speed}

if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[2] not in FIGURES:
        sys.exit(__doc__)
    FIGURES[sys.argv[2]](Path(sys.argv[1]))
