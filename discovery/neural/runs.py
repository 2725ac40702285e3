"""What a training run tells its caller."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Step:
    stage: str
    done: int
    total: int
    """`done` and `total` count the steps of all stages."""
    losses: dict[str, float]


@dataclass(frozen=True)
class Run:
    steps: int
    resumed_at: int
    """The steps that earlier calls had done: 0 for a new run, and `steps` if nothing was left to do."""
    left_out: int = 0
    """The examples that were in a script that the model lacks, or over its length."""


OnStep = Callable[[Step], None]


def ignore_step(step: Step) -> None:
    pass
