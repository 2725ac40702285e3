"""Training the T5: both tasks on pairs, then cycle training on texts and triples that are not paired."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from pathlib import Path

import torch
from rapidfuzz import fuzz

from discovery.neural.batches import Batches
from discovery.neural.folders import Card, digest, read_card
from discovery.neural.loop import Losses, Stage, fit
from discovery.neural.runs import OnStep, Run
from discovery.triples.form import MARKERS, Triple, linearise, spoken
from discovery.triples.model import MAX_TOKENS, Task, TripleModel
from discovery.triples.pieces import passages_of, small_groups
from discovery.triples.settings import TripleTraining
from discovery.triples.spellings import Spellings, spellings_in
from miner.errors import ConceptMineError

# Unless told, a run makes this many passes, within bounds: fewer steps do not teach the form, and more
# take over a quarter of an hour on a CPU.
PASSES, FEWEST_STEPS, MOST_STEPS = 3, 100, 500
FEWEST_CYCLE_STEPS, MOST_CYCLE_STEPS = 10, 100
# Writing takes about as long for a larger batch, so the unpaired batches are this many times the pairs'.
CYCLE_BATCH_FACTOR = 2
# The model's own output is noisy, so it is learned from more slowly.
CYCLE_RATE_FACTOR = 0.5
# Dropout is slow on a CPU, and only pays once the model has seen each pair many times.
DROPOUT, PASSES_WITHOUT_DROPOUT = 0.1, 5
TOKENS_PER_BAND = 8
SAMPLED_TOKENS = 1000

Example = tuple[str, Sequence[Triple]]


class TaskLoss:
    """The loss of either task, over the tokens of the data and a sample of the others.

    Scoring T5's whole vocabulary would be nearly half of the work.
    """

    def __init__(self, model: TripleModel, texts: Iterable[str]) -> None:
        self.model = model
        words = sorted({word for text in texts for word in text.split()})
        self._tokens = torch.tensor(sorted({id_ for ids in model.token_ids(words) for id_ in ids}))

    def __call__(self, task: Task, examples: Sequence[Example]) -> torch.Tensor:
        texts, written = [], []
        for text, triples in examples:
            stand_ins = self.model.stand_ins(text, triples)
            ordered = _as_told(triples, text) if task == "extract" else triples
            texts.append(stand_ins.hide(text))
            written.append(self.model.write_triples(ordered, stand_ins))
        sources, targets = (texts, written) if task == "extract" else (written, texts)
        others = torch.randint(self.model.network.config.vocab_size, [SAMPLED_TOKENS])
        return self.model.loss(task, sources, targets, torch.cat([self._tokens, others]))


class PairLosses:
    """Each task on a batch of its own. Describing is learned sooner, so its batch is half the size."""

    def __init__(self, loss: TaskLoss, examples: Sequence[Example], size: int, seed: int) -> None:
        self._loss, self._examples = loss, examples
        text_ids = loss.model.token_ids([text for text, _ in examples])
        triple_ids = loss.model.token_ids([_words_of(triples) for _, triples in examples])
        # Both sides are padded: sort by bands of the one, and within a band by the other.
        lengths = [
            (len(ids) + len(MARKERS) * len(triples)) // TOKENS_PER_BAND * MAX_TOKENS + len(text)
            for ids, text, (_, triples) in zip(triple_ids, text_ids, examples, strict=True)
        ]
        self._batches: dict[Task, Batches] = {
            "extract": Batches(lengths, size, [seed, 0]),
            "describe": Batches(lengths, math.ceil(size / 2), [seed, 1]),
        }

    def __call__(self, step: int) -> Losses:
        return {
            task: self._loss(task, [self._examples[row] for row in batches.at(step)])
            for task, batches in self._batches.items()
        }


class CycleLosses:
    """Each real text must come back from the triples extracted from it, and real triples from their text."""

    def __init__(
        self,
        loss: TaskLoss,
        texts: Sequence[str],
        groups: Sequence[Sequence[Triple]],
        size: int,
        seed: int,
    ) -> None:
        self._loss, self._texts, self._groups = loss, texts, groups
        self._text_batches = Batches([len(text) for text in texts], size, [seed, 2])
        self._group_batches = Batches([len(linearise(group)) for group in groups], size, [seed, 3])

    def __call__(self, step: int) -> Losses:
        extracted = self._with_triples([self._texts[row] for row in self._text_batches.at(step)])
        described = self._with_texts([self._groups[row] for row in self._group_batches.at(step)])
        losses = {}
        if extracted:
            losses["text cycle"] = self._loss("describe", extracted)
        if described:
            losses["triple cycle"] = self._loss("extract", described)
        return losses

    def _with_triples(self, texts: Sequence[str]) -> list[Example]:
        found = self._loss.model.extract(texts)
        return [(text, triples) for text, (triples, _) in zip(texts, found, strict=True) if triples]

    def _with_texts(self, groups: Sequence[Sequence[Triple]]) -> list[Example]:
        written = self._loss.model.describe(groups)
        return [(text, group) for group, (text,) in zip(groups, written, strict=True) if text]


def train(
    pairs: Sequence[Example],
    texts: Sequence[str],
    groups: Sequence[Sequence[Triple]],
    folder: Path,
    settings: TripleTraining,
    on_step: OnStep,
) -> Run:
    """`texts` and `groups` of triples are the unpaired data. Either both are empty, or neither."""
    passages = [passage for text in texts for passage in passages_of(text)]
    groups = [small for group in groups for small in small_groups(group)]
    settings = _with_lengths(settings, len(pairs), max(len(passages), len(groups)))
    steps, cycle_steps, size = settings.steps or 0, settings.cycle_steps or 0, settings.batch_size
    is_long = bool(pairs) and (steps + cycle_steps) * size > PASSES_WITHOUT_DROPOUT * len(pairs)
    model = TripleModel.start_from(settings.base, DROPOUT if is_long else 0.0)
    # The embeddings are a quarter of the weights and a third of the work, and know English already.
    model.network.get_input_embeddings().requires_grad_(False)

    given = len(pairs) + len(passages) + len(groups)
    pairs, passages, groups = _readable(model, settings.base, pairs, passages, groups)
    every_triple = [triple for group in [*(triples for _, triples in pairs), *groups] for triple in group]
    model.spellings = Spellings(spellings_in(every_triple, model.spellings.known))
    loss = TaskLoss(model, [*(text for text, _ in pairs), *passages, _words_of(set(every_triple))])
    on_pairs = PairLosses(loss, pairs, size, settings.seed)
    on_cycles = CycleLosses(loss, passages, groups, size * CYCLE_BATCH_FACTOR, settings.seed)

    def cycle_losses(step: int) -> Losses:
        # The pairs stay in, or the two directions could drift into a code that only they share.
        return on_cycles(step) | (on_pairs(steps + step) if pairs else {})

    stages = [
        Stage("Learning from pairs", steps, settings.learning_rate, on_pairs),
        Stage("Cycle training", cycle_steps, settings.learning_rate * CYCLE_RATE_FACTOR, cycle_losses),
    ]
    data = digest([read_card(Path(settings.base)), *pairs, *passages, *groups])
    card = Card("triples", data, asdict(settings), steps + cycle_steps, spellings=model.spellings.known)
    run = fit(
        model.network,
        stages,
        folder,
        card,
        seed=settings.seed,
        save=lambda: model.save(folder),
        on_step=on_step,
        # T5 was pretrained in bfloat16, and its activations overflow float16.
        allow_float16=False,
    )
    return replace(run, left_out=given - len(pairs) - len(passages) - len(groups))


def _words_of(triples: Iterable[Triple]) -> str:
    return " ".join(f"{subject} {spoken(predicate)} {object_}" for subject, predicate, object_ in triples)


def _as_told(triples: Sequence[Triple], text: str) -> list[Triple]:
    """In the order of their objects in the text, which the model can learn where the data's is arbitrary."""

    def place(triple: Triple) -> int:
        found = fuzz.partial_ratio_alignment(triple.object.lower(), text.lower())
        return found.dest_start if found else 0

    return sorted(triples, key=place)


def _with_lengths(settings: TripleTraining, pairs: int, unpaired: int) -> TripleTraining:
    steps, cycle_steps = settings.steps, settings.cycle_steps
    if steps is None:
        steps = min(max(math.ceil(PASSES * pairs / settings.batch_size), FEWEST_STEPS), MOST_STEPS)
    if cycle_steps is None:
        one_pass = math.ceil(unpaired / (settings.batch_size * CYCLE_BATCH_FACTOR))
        cycle_steps = min(max(one_pass, FEWEST_CYCLE_STEPS), MOST_CYCLE_STEPS)
    return replace(settings, steps=steps if pairs else None, cycle_steps=cycle_steps if unpaired else None)


def _readable(
    model: TripleModel,
    base: str,
    pairs: Sequence[Example],
    texts: Sequence[str],
    groups: Sequence[Sequence[Triple]],
) -> tuple[list[Example], list[str], list[Sequence[Triple]]]:
    """The examples that the model can read. It is an error if that leaves none of some kind."""
    kept = (
        [pair for pair in pairs if model.can_read(*pair)],
        [text for text in texts if model.can_read(text)],
        [group for group in groups if model.can_read(triples=group)],
    )
    for kind, before, after in zip(("pairs", "texts", "triples"), (pairs, texts, groups), kept, strict=True):
        if before and not after:
            raise ConceptMineError(
                f"{base} can read none of the {kind}: they are in a script that its vocabulary lacks, or "
                f"over {MAX_TOKENS} tokens long. For another language, name a T5 that knows it with --base."
            )
    return kept
