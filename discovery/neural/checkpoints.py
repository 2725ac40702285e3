"""Saving and loading: a model for use, and all that an interrupted run needs to go on."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from transformers.utils import logging

from discovery.neural.folders import CARD, CHECKPOINT, damaged, drafts_in

# What transformers raises for files that are missing, cut off or of another model.
LOAD_ERRORS = (OSError, ValueError, RuntimeError, SafetensorError)


@dataclass(frozen=True)
class TrainingState:
    weights: dict[str, torch.Tensor]
    """Those that are trained, in the optimiser's order."""
    optimizer: torch.optim.Optimizer
    scaler: torch.amp.GradScaler

    def save(self, folder: Path, step: int) -> None:
        """One file holds it all, so that a crash leaves the last checkpoint whole."""
        tensors = {f"weight/{name}": weight.detach() for name, weight in self.weights.items()}
        for name, weight in self.weights.items():
            tensors |= {f"{part}/{name}": value for part, value in self.optimizer.state[weight].items()}
        draft = drafts_in(folder) / CHECKPOINT
        save_file(tensors, draft, {"step": str(step), "scaler": json.dumps(self.scaler.state_dict())})
        draft.replace(folder / CHECKPOINT)

    def restore(self, folder: Path) -> int:
        """Take up the folder's checkpoint, if it has one, and return the steps done."""
        if not (folder / CHECKPOINT).exists():
            return 0
        numbers = {name: number for number, name in enumerate(self.weights)}
        moments: dict[int, dict[str, torch.Tensor]] = defaultdict(dict)
        try:
            with safe_open(folder / CHECKPOINT, "pt") as file, torch.no_grad():
                notes, keys = file.metadata(), file.keys()
                for key in keys:
                    part, name = key.split("/")
                    if part == "weight":
                        self.weights[name].copy_(file.get_tensor(key))
                    else:
                        moments[numbers[name]][part] = file.get_tensor(key).clone()
        except (*LOAD_ERRORS, KeyError) as error:
            raise damaged(folder, error) from error
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": moments})
        if scaler := json.loads(notes["scaler"]):
            self.scaler.load_state_dict(scaler)
        return int(notes["step"])


def publish(folder: Path, *savers: Callable[[Path], object]) -> None:
    """Save the parts of a model so that a reader never finds half a file."""
    drafts = drafts_in(folder)
    with quietly():
        for save in savers:
            save(drafts)
    for draft in list(drafts.iterdir()):
        # safetensors writes for the owner only, and a service that runs as another user must read it too.
        draft.chmod((folder / CARD).stat().st_mode)
        draft.replace(folder / draft.name)


def load_weights(architecture: Any, source: str | Path, **config: object) -> Any:
    """From safetensors only: the older format is a pickle, which can run code."""
    with quietly():
        return architecture.from_pretrained(source, use_safetensors=True, **config).float()


@contextmanager
def quietly() -> Iterator[None]:
    """Without transformers' own progress bars and advice, which speak of its API."""
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
