"""What `train` without labels adds on a log, scored on that log's dev labels. It needs the neural extra.

python -m benchmarks.adaptation SHARED

The shipped model learned from labels of these very logs, as it has of no user's. So each is also tried with a
model that is built in the same way, but without them.
"""

import sys
from pathlib import Path

import polars as pl

from miner.adaptation import refresh
from miner.evaluation import accuracy, evaluate
from miner.model import MinerModel, shipped_model
from miner.training import LABELS, train, with_top_titles
from training.rebuild import examples, fit, read_log

LOGS = {
    "shop-en": ("en", "logs/shop-en.clicks.jsonl", "labelled/shop-en.dev.jsonl"),
    "uccm": ("zh", "uccm/train.raw-clicks.jsonl", "uccm/dev.jsonl"),
    "web-zh": ("zh", "logs/web-zh.clicks.jsonl", "labelled/web-zh.dev.jsonl"),
}
# Without the web log's labels, the Chinese filter would see next to no query that lacks a concept.
LEFT_OUT = ["shop-en", "uccm"]


def compare(name: str, model: MinerModel, log: pl.DataFrame, labels: pl.DataFrame) -> None:
    mined = refresh(model, log)
    training = train(mined, log)
    for step, each in {"mine": mined, "train": training.model if training.accepted else mined}.items():
        score = evaluate(each, labels)[-1]
        print(
            f"{name:<34} after {step:<6} accuracy {accuracy(each, labels):.3f}, "
            f"precision {score.precision:.3f}, recall {score.recall:.3f}",
            flush=True,
        )


def main(shared: Path) -> None:
    rows, shipped = examples(shared), shipped_model()
    for name, (language, log_file, dev_file) in LOGS.items():
        log = read_log(shared / "data" / log_file)
        labels = with_top_titles(pl.read_ndjson(shared / "data" / dev_file, schema=LABELS))
        compare(f"{name}, as shipped", shipped, log, labels)
        if name in LEFT_OUT:
            stranger = fit(rows.filter(pl.col("source") != name), language)
            compare(
                f"{name}, its labels left out",
                MinerModel({**shipped.languages, language: stranger}),
                log,
                labels,
            )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
