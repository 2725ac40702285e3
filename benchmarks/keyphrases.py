"""Measures keyphrases: `python benchmarks/keyphrases.py SHARED FIGURE`.

quality     F1 of every method on the four sets
neural      the same for the neural method
trained     F1 on Inspec dev after training on Inspec train
teach       100 answers chosen by `teach` against 100 chosen at random
speed       documents a CPU-second against rapid_textrank (pip install rapid_textrank)
substrings  time and memory of maximal substrings, up to 10 million words
rebuild     write the shipped English filter from Inspec train

Settings were chosen on the even rows of the scored sets, so the odd rows are shown apart, as the check.
The scorer needs nltk.
"""

import argparse
import json
import runpy
import tempfile
from dataclasses import dataclass
from functools import cache
from itertools import cycle, islice
from pathlib import Path
from statistics import mean, stdev
from typing import Any

import numpy as np
import polars as pl

from benchmarks import measuring
from conceptmine import keyphrases
from tagger.keyphrases import Document, Extractor, Method, training
from tagger.keyphrases.answers import Answer, Question
from tagger.keyphrases.batches import Corpus
from tagger.keyphrases.features import Features
from tagger.keyphrases.keys import NO_KEYS
from tagger.keyphrases.ranker import SHIPPED_FILTER, Ranker
from tagger.keyphrases.selection import best, describe
from tagger.keyphrases.teaching import PHRASES_PER_DOCUMENT, Lesson
from tagger.keyphrases.vocabulary import Language

# Each scored set, and the k of its F1@k.
SETS = {"inspec.dev": 10, "kdd": 10, "csl.dev": 5, "japanese": 10}
ANSWERS = 100
TRIALS = 10
ABSTRACTS = 10_000

Row = dict[str, Any]


@dataclass(frozen=True)
class Shared:
    folder: Path

    def path(self, name: str) -> Path:
        return self.folder / "data" / f"{name if '/' in name else 'keyphrases/' + name}.jsonl"

    def rows(self, name: str) -> list[Row]:
        with self.path(name).open(encoding="utf-8") as lines:
            return [json.loads(line) for line in lines]

    def f1(self, name: str, rows: list[Row], found: list[list[str]]) -> list[float]:
        f1_at = scorer(self.folder)["f1_at"]
        return [f1_at(SETS[name], phrases, row["gold"]) for row, phrases in zip(rows, found, strict=True)]


@cache
def scorer(shared: Path) -> dict[str, Any]:
    return runpy.run_path(str(shared / "tools" / "score_keyphrases.py"))


def documents_of(rows: list[Row]) -> list[Document]:
    return [Document(row["title"], row["text"]) for row in rows]


def report(shared: Shared, name: str, label: str, store: Path, **options: Any) -> None:
    result = keyphrases.extract(shared.path(name), store=store, **options).rows
    found = [[each["phrase"] for each in phrases] for phrases in result["keyphrases"].to_list()]
    scores = shared.f1(name, shared.rows(name), found)
    print(f"{name:11} F1@{SETS[name]:<3}{label:24}{mean(scores):.3f}  (odd rows {mean(scores[1::2]):.3f})")


def quality(shared: Shared, store: Path) -> None:
    for name in SETS:
        for method in Method:
            if method is not Method.NEURAL:
                report(shared, name, method, store, method=method)
        report(shared, name, "combined, alone", store, alone=True)
        if name in ("csl.dev", "japanese"):
            report(shared, name, "combined, sentencepiece", store, segmenter="sentencepiece")


def neural(shared: Shared, store: Path) -> None:
    for name in SETS:
        report(shared, name, "neural", store, method="neural")


def trained(shared: Shared, store: Path) -> None:
    keyphrases.train(shared.path("inspec.train"), store=store)
    report(shared, "inspec.dev", "trained", store)


def rebuild(shared: Shared, store: Path) -> None:
    rows = shared.rows("inspec.train")
    gold = [[phrase for spellings in row["gold"] for phrase in spellings] for row in rows]
    learned = training.train(Corpus(documents_of(rows)), gold)[Language.ENGLISH]
    Path(str(SHIPPED_FILTER)).write_bytes(learned.to_bytes())


def teach(shared: Shared, store: Path) -> None:
    """Each trial asks about a random half of the even rows, and is scored on the odd rows."""
    for name in ("inspec.dev", "kdd", "csl.dev"):
        rows = shared.rows(name)
        trials = [_teaching_trial(shared, name, rows, np.random.default_rng(seed)) for seed in range(TRIALS)]
        print(f"{name:11} {'no answers':28}{_f1_after(shared, name, rows[1::2], []):.3f}")
        for way in trials[0]:
            scores = [trial[way] for trial in trials]
            print(f"{name:11} {way:28}{mean(scores):.3f} ± {stdev(scores) / TRIALS**0.5:.3f}")


def _teaching_trial(
    shared: Shared, name: str, rows: list[Row], random: np.random.Generator
) -> dict[str, float]:
    asked = [row for row in rows[::2] if random.random() < 0.5]
    corpus, fold = Corpus(documents_of(asked)), scorer(shared.folder)["fold"]

    def answer(question: Question, place: int) -> Answer:
        gold = {fold(phrase) for spellings in asked[place]["gold"] for phrase in spellings}
        return Answer(question, fold(question.phrase) in gold)

    lesson = Lesson(corpus, Ranker())
    for prompt in islice(iter(lesson.next_prompt, None), ANSWERS):
        lesson.learn(answer(prompt.question, prompt.place))
    answers = {"chosen by teach": list(lesson.ranker.answers)}

    batch = max(corpus.batches(NO_KEYS, together=True), key=lambda batch: len(batch.places))
    candidates, features = batch.candidates, Features.of(batch.candidates, batch.counts)
    odds = np.exp(Ranker().log_odds(features, batch.language))
    likely = best(candidates.document, odds, PHRASES_PER_DOCUMENT)
    for way, pool in (("random among the likely", likely), ("random", np.arange(len(candidates)))):
        picks = random.choice(pool, ANSWERS, replace=False)
        places = batch.places[candidates.document[picks]]
        answers[way] = [
            answer(
                Question.about(features, row, found.phrase, corpus.documents[place], batch.language), place
            )
            for row, found, place in zip(picks, describe(candidates, picks, odds), places, strict=True)
        ]
    return {way: _f1_after(shared, name, rows[1::2], given) for way, given in answers.items()}


def _f1_after(shared: Shared, name: str, rows: list[Row], answers: list[Answer]) -> float:
    lists = Extractor(ranker=Ranker(answers=answers)).extract(documents_of(rows)).keyphrases
    return mean(shared.f1(name, rows, [[found.phrase for found in phrases] for phrases in lists]))


def speed(shared: Shared, store: Path) -> None:
    """The 2,255 English abstracts, repeated. Ours includes reading the rows and loading its word lists."""
    from rapid_textrank import BaseTextRank

    rows = [row for name in ("inspec.train", "inspec.dev", "kdd") for row in shared.rows(name)]
    frame = pl.DataFrame(list(islice(cycle(documents_of(rows)), ABSTRACTS)), ["title", "text"], orient="row")
    frame = frame.with_row_index("id")
    texts = [f"{title}. {text}" for _, title, text in frame.iter_rows()]
    peer = BaseTextRank(top_n=10, language="en")
    ours = ABSTRACTS / measuring.timed(lambda: keyphrases.extract(frame, store=store)).cpu_seconds
    theirs = ABSTRACTS / measuring.timed(lambda: [peer.extract_keywords(text) for text in texts]).cpu_seconds
    print(f"Documents a CPU-second: {ours:,.0f}; rapid_textrank {theirs:,.0f}; {ours / theirs:.1f} times")


def substrings(shared: Shared, store: Path) -> None:
    """Real sentences in random order, so that large corpora repeat far more than real ones do."""
    rows = shared.rows("wiki/dev.articles") + shared.rows("articles/bbc")
    sentences = [sentence for row in rows for sentence in row["text"].split(". ")]
    random, path = np.random.default_rng(0), store.with_name("corpus.jsonl")
    words = number = 0
    for size in (1_250_000, 2_500_000, 5_000_000, 10_000_000):
        with path.open("a", encoding="utf-8") as file:
            while words < size:
                text = ". ".join(sentences[place] for place in random.integers(len(sentences), size=20))
                words, number = words + len(text.split()), number + 1
                print(json.dumps({"id": number, "text": text}), file=file)
        call = "import sys, conceptmine; conceptmine.keyphrases.repeats(sys.argv[1])"
        measuring.report(f"{size:,} words", measuring.run("-c", call, path))


def main() -> None:
    figures = {each.__name__: each for each in (quality, neural, trained, teach, speed, substrings, rebuild)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shared", type=Path)
    parser.add_argument("figure", choices=figures)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        figures[arguments.figure](Shared(arguments.shared), Path(scratch) / "store.db")


if __name__ == "__main__":
    main()
