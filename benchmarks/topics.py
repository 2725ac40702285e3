"""Topic accuracy on every fifth article, trained on the rest. An article given no topic counts as wrong.

python benchmarks/topics.py SHARED [bbc] [toutiao]
"""

import sys
import time
from pathlib import Path

import polars as pl

from miner.logs import read_articles
from tagger.topics import train_topic_classifier


def measure(path: Path) -> None:
    articles = read_articles(path)
    is_test = pl.int_range(pl.len()) % 5 == 0
    train, test = articles.filter(~is_test), articles.filter(is_test)
    started = time.perf_counter()
    classifier = train_topic_classifier(train["title"], train["text"], train["topic"]).classifier
    trained = time.perf_counter()
    predicted = classifier.predict(test["title"], test["text"])
    rate = len(test) / (time.perf_counter() - trained)
    print(
        f"{path.stem}: accuracy {predicted.eq_missing(test['topic']).mean():.4f}, "
        f"no topic for {predicted.null_count()} of {len(test)}, trained in {trained - started:.1f} s, "
        f"{rate:,.0f} articles/s, {len(classifier.to_bytes()) / 1e6:.1f} MB"
    )


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    for name in sys.argv[2:] or ["bbc", "toutiao"]:
        measure(Path(sys.argv[1], "data", "articles", f"{name}.jsonl"))
