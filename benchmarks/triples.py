"""Text to triples and back on WebNLG. Needs the `neural` and `bench` extras.

python benchmarks/triples.py SHARED FOLDER pairs|cycle|short-cycle|coverage

pairs        both tasks, after training on the pairs with default settings
cycle        what cycle training adds to a few hundred pairs, beside as many more steps on the pairs alone
short-cycle  the same in a fifth of the time
coverage     how well `describe` tells a triple that a text leaves out. Needs no model

Models are trained in FOLDER. Run again, the script resumes them, or only scores those that are finished.
"""

import json
import random
import sys
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import mean

import sacrebleu

from conceptmine import triples
from discovery.neural.runs import Step
from discovery.triples.coverage import left_out
from discovery.triples.form import Triple, spoken

# Rows of the training set that no model here learns from, on which settings are chosen.
HELD_OUT = 200
DEV_SAMPLE = 300
# The pairs, the unpaired texts (and as many groups), the steps on the pairs, and the dev rows scored.
FULL_CYCLE = 300, 1600, None, DEV_SAMPLE
SHORT_CYCLE = 200, 256, 50, 150


def read_rows(shared: Path, split: str) -> list[dict]:
    """In a fixed random order."""
    lines = (shared / f"data/triples/webnlg.{split}.jsonl").read_text().splitlines()
    random.Random(0).shuffle(lines)
    return [json.loads(line) for line in lines]


def train(folder: Path, pairs: list[dict] | None, **arguments) -> int:
    started = time.process_time()

    def log(step: Step) -> None:
        if step.done % 20 == 0:
            losses = ", ".join(f"{name} {loss:.2f}" for name, loss in step.losses.items())
            print(
                f"{step.done}/{step.total}, {time.process_time() - started:.0f} s: {losses}", file=sys.stderr
            )

    run = triples.train(pairs, model=folder, on_step=log, **arguments)
    print(
        f"{folder.name}: steps {run.resumed_at} to {run.steps} in {time.process_time() - started:.0f} CPU s"
    )
    return run.steps


def bleu(texts: list[str], rows: list[dict]) -> float:
    most = max(len(row["texts"]) for row in rows)
    references = [[[*row["texts"], *[None] * most][number] for row in rows] for number in range(most)]
    return sacrebleu.corpus_bleu(texts, references).score


def score(folder: Path, rows: list[dict]) -> None:
    """BLEU against all of a row's texts. F1 of its first text's triples, exact in all three parts."""
    started = time.process_time()
    described = triples.describe([{"triples": row["triples"]} for row in rows], model=folder)
    halfway = time.process_time()
    extracted = triples.extract([{"text": row["texts"][0]} for row in rows], model=folder)
    found = {(number, *triple) for number, own in enumerate(extracted["triples"].to_list()) for triple in own}
    gold = {(number, *triple) for number, row in enumerate(rows) for triple in row["triples"]}
    right = len(found & gold)
    print(
        f"{folder.name}, {len(rows)} rows: BLEU {bleu(described['text'].to_list(), rows):.1f}, "
        f"{described['left_out'].list.len().sum()} of {len(gold)} triples left out, "
        f"{halfway - started:.0f} CPU s; F1 {2 * right / (len(found) + len(gold)):.3f} "
        f"(precision {right / len(found):.3f}, recall {right / len(gold):.3f}), "
        f"{extracted['unparsed'].sum()} unparsed, {extracted['unsupported'].sum()} unsupported, "
        f"{time.process_time() - halfway:.0f} CPU s",
        flush=True,
    )


def pairs(rows: list[dict], dev: list[dict], folder: Path) -> None:
    train(folder / "all-pairs", rows)
    score(folder / "all-pairs", dev)
    copied = [" ".join(f"{s} {spoken(p)} {o}" for s, p, o in row["triples"]) for row in dev]
    print(f"copying the triples: BLEU {bleu(copied, dev):.1f}")


def cycle(rows: list[dict], dev: list[dict], folder: Path, sizes: tuple = FULL_CYCLE) -> None:
    """The pairs, the unpaired texts and the unpaired triples come from three separate sets of rows."""
    paired, unpaired, steps, scored = sizes
    few = [{"triples": row["triples"], "text": row["texts"][0]} for row in rows[:paired]]
    texts = [{"text": row["texts"][0]} for row in rows[paired : paired + unpaired]]
    groups = [{"triples": row["triples"]} for row in rows[-unpaired:]]
    train(folder / "few-pairs", few, settings=triples.TripleTraining(steps=steps))

    # Without steps on the pairs alone, so that it goes on exactly from the model above.
    settings = triples.TripleTraining(str(folder / "few-pairs"), steps=0)
    steps = train(folder / "cycled", few, texts=texts, triples=groups, settings=settings)

    settings = replace(settings, steps=steps, learning_rate=settings.learning_rate / 2)
    train(folder / "more-steps", few, settings=settings)
    for name in "few-pairs", "cycled", "more-steps":
        score(folder / name, dev[:scored])


def short_cycle(rows: list[dict], dev: list[dict], folder: Path) -> None:
    cycle(rows, dev, folder / "short", SHORT_CYCLE)


def coverage(rows: list[dict], dev: list[dict], folder: Path) -> None:
    """People's texts state their own triples. One more, of the same subject in another row, they do not."""
    by_subject = defaultdict(list)
    for triple in (Triple(*parts) for row in rows for parts in row["triples"]):
        by_subject[triple.subject].append(triple)
    alarms, noticed = [], []
    for row in dev:
        own, text = [Triple(*parts) for parts in row["triples"]], row["texts"][0]
        alarms += [triple in left_out(own, text) for triple in own]
        if others := [triple for triple in by_subject[own[0].subject] if triple not in own]:
            noticed.append(others[0] in left_out([*own, others[0]], text))
    print(
        f"flags {mean(noticed):.1%} of {len(noticed)} missing and {mean(alarms):.1%} of {len(alarms)} stated"
    )


if __name__ == "__main__":
    shared, models, figure = sys.argv[1:]
    dev_sample = read_rows(Path(shared), "dev")[:DEV_SAMPLE]
    measure = {each.__name__: each for each in (pairs, cycle, short_cycle, coverage)}[
        figure.replace("-", "_")
    ]
    measure(read_rows(Path(shared), "train")[HELD_OUT:], dev_sample, Path(models))
