"""The GPT on classical poems, beside a character trigram model. Needs the `neural` extra.

python benchmarks/generation.py SHARED FOLDER [STEPS]

The model is trained in FOLDER. Run again, the script resumes it, or only scores it if it is finished.
"""

import math
import random
import re
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path

import polars as pl

from conceptmine import generate
from discovery.gpt.verse import KnownLines
from discovery.gpt.vocabulary import Vocabulary

HELD_OUT, SAMPLES = 1000, 200
DECODINGS = {
    "default": {},
    "top-k": {"decoding": generate.Decoding("top-k")},
    "form free": {"form": "free"},
}


class KneserNey:
    """An interpolated trigram model with Chen and Goodman's three discounts for each order."""

    def __init__(self, texts: list[list[int]], alphabet: int) -> None:
        self._uniform = 1 / alphabet
        trigrams = Counter(gram for text in texts for gram in self._trigrams(text))
        bigrams = Counter(gram[1:] for gram in trigrams)
        self._orders = [
            self._order(counts) for counts in (Counter(gram[1:] for gram in bigrams), bigrams, trigrams)
        ]

    def surprise(self, text: list[int]) -> float:
        return -sum(math.log(self.probability(gram)) for gram in self._trigrams(text))

    def probability(self, trigram: tuple[int, ...]) -> float:
        probability = self._uniform
        for length, (counts, discounts, contexts) in enumerate(self._orders, 1):
            gram = trigram[-length:]
            if gram[:-1] in contexts:
                total, spare = contexts[gram[:-1]]
                probability = (counts[gram] - discounts[min(counts[gram], 3)] + spare * probability) / total
        return probability

    @staticmethod
    def _order(counts: Counter) -> tuple[Counter, list[float], dict]:
        seen = Counter(counts.values())
        base = seen[1] / (seen[1] + 2 * seen[2])
        discounts = [0, *(count - (count + 1) * base * seen[count + 1] / seen[count] for count in (1, 2, 3))]
        contexts = defaultdict(lambda: [0, 0.0])
        for gram, count in counts.items():
            contexts[gram[:-1]][0] += count
            contexts[gram[:-1]][1] += discounts[min(count, 3)]
        return counts, discounts, dict(contexts)

    @staticmethod
    def _trigrams(text: list[int]) -> zip:
        padded = [-1, -1, *text]
        return zip(padded, padded[1:], padded[2:], strict=False)


def trigram_scorer(train: list[str], vocabulary: Vocabulary) -> Callable[[list[str]], float]:
    """Over the GPT's own alphabet, so that rare characters are one unknown character to both."""

    def ids(text: str) -> list[int]:
        return vocabulary.windows(text, None, sys.maxsize)[0][3:]

    model = KneserNey([ids(text) for text in train], vocabulary.end + 1)

    def perplexity(texts: list[str]) -> float:
        surprise = sum(model.surprise(ids(text)) for text in texts)
        return math.exp(surprise / sum(len(text) + 1 for text in texts))

    return perplexity


def is_regular(poem: str) -> bool:
    """Two or more whole couplets, with five characters in every line or seven in every line."""
    return any(
        re.fullmatch(rf"(?:\w{{{length}}}[，。？！；]\w{{{length}}}[。？！]){{2,}}", poem)
        for length in (5, 7)
    )


def main(shared: Path, folder: Path, steps: int | None = None) -> None:
    corpus = pl.read_csv(shared / "data/poetry/*.csv").select(text="内容", topic="朝代")
    rows = corpus.unique("text", keep="first", maintain_order=True).to_dicts()
    random.Random(0).shuffle(rows)
    held_out, train = rows[:HELD_OUT], rows[HELD_OUT:]

    started = time.process_time()

    def log(step) -> None:
        if step.done % 100 == 0:
            print(
                f"{step.done}/{step.total}, {time.process_time() - started:.0f} s: {step.losses}",
                file=sys.stderr,
            )

    run = generate.train(train, model=folder, settings=generate.GptTraining(steps), on_step=log).run
    print(f"steps {run.resumed_at} to {run.steps} in {time.process_time() - started:.0f} CPU s")
    learned = [row["text"] for row in train]
    known = KnownLines.of(learned)
    # The corpus has many series of poems both whole and one by one, which trigrams recall by heart.
    unseen = [row for row in held_out if not known.copied_in(row["text"])]
    trigram_perplexity = trigram_scorer(learned, Vocabulary.load(folder))
    for name, poems in ("that share no line with training", unseen), ("held out at random", held_out):
        print(
            f"perplexity on {len(poems)} poems {name}: GPT {generate.perplexity(poems, model=folder):.1f}, "
            f"Kneser-Ney trigrams {trigram_perplexity([row['text'] for row in poems]):.1f}"
        )
    print(f"regular verse in the corpus: {sum(map(is_regular, learned)) / len(learned):.1%}")

    for name, arguments in DECODINGS.items():
        samples = generate.sample(count=SAMPLES, model=folder, **arguments)
        regular = sum(map(is_regular, samples["text"])) / SAMPLES
        copying = (samples["copied_lines"].list.len() > 0).sum()
        print(f"{name}: {regular:.1%} of {SAMPLES} samples regular, {copying} copy a training line")
        print(f"  {samples['text'][0]}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), *map(int, sys.argv[3:]))
