"""What a user can choose about training the T5."""

from dataclasses import dataclass

from discovery.neural.requirements import require_at_least, require_within

BASE = "google-t5/t5-small"
MODEL_FOLDER = "conceptmine-triples"


@dataclass(frozen=True)
class TripleTraining:
    base: str = BASE
    """A T5 on Hugging Face or in a folder. A model that was trained here continues on the new data."""
    steps: int | None = None
    """On pairs. By default 3 passes, but at least 100 steps and at most 500."""
    cycle_steps: int | None = None
    """On unpaired texts and triples. By default one pass, but at least 10 steps and at most 100."""
    batch_size: int = 8
    learning_rate: float = 5e-4
    seed: int = 0

    def __post_init__(self) -> None:
        require_at_least(1, cycle_steps=self.cycle_steps, batch_size=self.batch_size)
        require_at_least(0, steps=self.steps, seed=self.seed)
        require_within(1, learning_rate=self.learning_rate)
