"""The training loop of both models.

A step's examples, random numbers and learning rate follow from the seed and the step's number. So the
weights and the optimiser's moments are all that a resumed run needs to equal an unbroken one.
"""

import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import msgspec
import torch
from filelock import FileLock, Timeout

from discovery.neural.checkpoints import TrainingState
from discovery.neural.devices import best_device, best_precision, seeded
from discovery.neural.folders import CHECKPOINT, DRAFTS, LOCK, Card, progress_in, write_card
from discovery.neural.runs import OnStep, Run, Step
from miner.errors import ConceptMineError

# The most work that an interruption loses. A checkpoint of T5-small takes about a second to write.
CHECKPOINT_SECONDS = 60.0
# The share of a stage over which its learning rate rises. It then falls in a line to nothing.
WARM_UP = 0.05
# The usual settings for transformers that train in few steps.
BETAS = (0.9, 0.98)
WEIGHT_DECAY = 0.01
MAX_GRADIENT_NORM = 1.0

Losses = dict[str, torch.Tensor]


@dataclass(frozen=True)
class Stage:
    name: str
    steps: int
    learning_rate: float
    losses: Callable[[int], Losses]
    """The losses of a step, counted from the stage's start. Their sum is back-propagated."""

    def rate_at(self, step: int) -> float:
        rising = (step + 1) / max(1.0, WARM_UP * self.steps)
        falling = (self.steps - step) / ((1 - WARM_UP) * self.steps)
        return self.learning_rate * min(1.0, rising, falling)


def fit(
    model: torch.nn.Module,
    stages: Sequence[Stage],
    folder: Path,
    card: Card,
    *,
    seed: int,
    save: Callable[[], None],
    on_step: OnStep,
    allow_float16: bool = True,
) -> Run:
    """Train from the folder's checkpoint, or from the start. `save` puts the model in the folder for use."""
    with _claimed(folder, card) as found:
        if found.is_finished:
            return Run(card.steps, card.steps)
        write_card(folder, found)
        device = best_device()
        precision = best_precision(device, allow_float16=allow_float16)
        state = _initial_state(model.to(device).train(), device, precision)
        resumed_at = state.restore(folder)
        saved_at = time.monotonic()
        schedule = ((stage, step) for stage in stages for step in range(stage.steps))
        for done, (stage, step) in islice(enumerate(schedule, 1), resumed_at, None):
            with seeded(seed, done):
                with torch.autocast(device.type, precision, enabled=precision != torch.float32):
                    losses = stage.losses(step)
                _descend(state, losses, stage.rate_at(step))
            if done < card.steps and time.monotonic() - saved_at >= CHECKPOINT_SECONDS:
                state.save(folder, done)
                save()
                write_card(folder, msgspec.structs.replace(card, step=done))
                saved_at = time.monotonic()
            on_step(Step(stage.name, done, card.steps, {name: loss.item() for name, loss in losses.items()}))
        save()
        write_card(folder, msgspec.structs.replace(card, step=card.steps))
        (folder / CHECKPOINT).unlink(missing_ok=True)
    return Run(card.steps, resumed_at)


@contextmanager
def _claimed(folder: Path, card: Card) -> Iterator[Card]:
    # Asked twice: first so that no lock is left among a stranger's files, then because time has passed.
    progress_in(folder, card)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / LOCK).acquire(timeout=0)
    except Timeout:
        raise ConceptMineError(f"Another run is training the model in {folder}. Wait for it.") from None
    except OSError as error:
        raise ConceptMineError(
            f"Cannot write {folder}: {error.strerror}. Name another with --model."
        ) from error
    with lock:
        shutil.rmtree(folder / DRAFTS, ignore_errors=True)
        try:
            yield progress_in(folder, card)
        finally:
            shutil.rmtree(folder / DRAFTS, ignore_errors=True)


def _initial_state(model: torch.nn.Module, device: torch.device, precision: torch.dtype) -> TrainingState:
    weights = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
    optimizer = torch.optim.AdamW(weights.values(), betas=BETAS, weight_decay=WEIGHT_DECAY, fused=True)
    # Only float16 has so narrow a range that small gradients vanish unless they are scaled up.
    scaler = torch.amp.GradScaler(device.type, enabled=precision == torch.float16)
    return TrainingState(weights, optimizer, scaler)


def _descend(state: TrainingState, losses: Losses, learning_rate: float) -> None:
    if not losses:
        return
    total = torch.stack(list(losses.values())).sum()
    if not total.isfinite():
        raise ConceptMineError("Training has diverged. Start again with a lower --learning-rate.")
    for group in state.optimizer.param_groups:
        group["lr"] = learning_rate
    state.scaler.scale(total).backward()
    state.scaler.unscale_(state.optimizer)
    torch.nn.utils.clip_grad_norm_(state.weights.values(), MAX_GRADIENT_NORM)
    state.scaler.step(state.optimizer)
    state.scaler.update()
    state.optimizer.zero_grad()
