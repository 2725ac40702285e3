"""What `doctor` finds, one line at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from miner.errors import ConceptMineError

Verdict = Literal["ok", "note", "fix"]


@dataclass(frozen=True)
class Check:
    subject: str
    verdict: Verdict
    """`fix` stops a command from working. A `note` is worth knowing, and stops nothing."""
    message: str


Checks = Iterator[Check]


def failed(subject: str, error: ConceptMineError | OSError) -> Check:
    return Check(subject, "fix", " ".join(str(error).split()))
