"""Training the GPT from nothing."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from discovery.gpt.model import Gpt
from discovery.gpt.settings import GptTraining
from discovery.gpt.verse import KnownLines
from discovery.gpt.vocabulary import Vocabulary
from discovery.neural.batches import Batches
from discovery.neural.folders import Card, digest
from discovery.neural.loop import Losses, Stage, fit
from discovery.neural.runs import OnStep, Run

# Unless told, a run makes this many passes, within bounds: fewer steps learn nothing, and more take over
# twenty minutes on two cores.
PASSES, FEWEST_STEPS, MOST_STEPS = 4, 200, 5000
# Dropout is slow on a CPU, and only pays once the model has seen each text several times.
DROPOUT, PASSES_WITHOUT_DROPOUT = 0.1, 4
# This share of the texts is learned without its label, so that the model can write without one.
UNLABELLED_SHARE = 0.3


def train(
    texts: Sequence[str], labels: Sequence[str | None], folder: Path, settings: GptTraining, on_step: OnStep
) -> Run:
    vocabulary = Vocabulary.learn(texts, labels)
    are_labelled = np.random.default_rng(settings.seed).random(len(texts)) >= UNLABELLED_SHARE
    windows = [
        window
        for text, label, is_labelled in zip(texts, labels, are_labelled, strict=True)
        for window in vocabulary.windows(text, label if is_labelled else None, settings.context)
    ]
    lengths = [len(window) for window in windows]
    batches = Batches(lengths, settings.batch_size, [settings.seed])
    steps = settings.steps or min(max(PASSES * batches.per_pass, FEWEST_STEPS), MOST_STEPS)
    dropout = DROPOUT if steps > PASSES_WITHOUT_DROPOUT * batches.per_pass else 0.0
    model = Gpt.untrained(vocabulary, KnownLines.of(texts), settings, dropout)

    def losses(step: int) -> Losses:
        rows = batches.at(step)
        return {"loss": model.surprise([windows[row] for row in rows]) / sum(lengths[row] for row in rows)}

    data = digest([vocabulary.as_json(), *texts, *labels])
    card = Card("generate", data, asdict(replace(settings, steps=steps)), steps)
    stages = [Stage("Training", steps, settings.learning_rate, losses)]
    return fit(
        model.network,
        stages,
        folder,
        card,
        seed=settings.seed,
        save=lambda: model.save(folder),
        on_step=on_step,
    )
