"""What a user can choose about training the GPT, and about how it writes."""

from dataclasses import dataclass
from typing import Literal, get_args

from discovery.neural.requirements import require_at_least, require_within
from miner.errors import ConceptMineError

MODEL_FOLDER = "conceptmine-generate"
HEAD_WIDTH = 32
SHORTEST_CONTEXT = 16
# Far past any useful temperature or penalty, and short of where the scores overflow.
LARGEST_FACTOR = 10

Method = Literal["greedy", "beam", "top-k", "top-p"]

# The settings that only some methods have, with their defaults there.
METHOD_DEFAULTS: dict[Method, dict[str, float]] = {
    "greedy": {},
    "beam": {"beams": 5, "length_penalty": 1.0},
    "top-k": {"top_k": 40, "temperature": 0.9},
    "top-p": {"top_p": 0.9, "temperature": 0.9},
}


@dataclass(frozen=True)
class GptTraining:
    steps: int | None = None
    """By default 4 passes over the corpus, but at least 200 steps and at most 5,000."""
    layers: int = 3
    width: int = 192
    context: int = 256
    """The tokens that the model sees at once, which is also the longest sample."""
    batch_size: int = 16
    learning_rate: float = 2e-3
    seed: int = 0

    def __post_init__(self) -> None:
        require_at_least(1, steps=self.steps, layers=self.layers, batch_size=self.batch_size)
        require_at_least(SHORTEST_CONTEXT, context=self.context)
        require_at_least(0, seed=self.seed)
        require_within(1, learning_rate=self.learning_rate)
        if self.width <= 0 or self.width % HEAD_WIDTH:
            raise ConceptMineError(f"--width is a multiple of {HEAD_WIDTH}, not {self.width}.")


@dataclass(frozen=True)
class Decoding:
    method: Method = "top-p"
    top_k: int | None = None
    top_p: float | None = None
    temperature: float | None = None
    beams: int | None = None
    length_penalty: float | None = None
    """Higher favours longer texts."""
    repetition_penalty: float = 1.2
    """Above 1, what the text already holds is less likely to come again. Punctuation is spared."""
    seed: int = 0

    def __post_init__(self) -> None:
        if self.method not in get_args(Method):
            raise ConceptMineError(f"--method is one of {', '.join(get_args(Method))}, not {self.method}.")
        for name in ("top_k", "top_p", "temperature", "beams", "length_penalty"):
            if getattr(self, name) is not None and name not in METHOD_DEFAULTS[self.method]:
                methods = " or ".join(method for method, has in METHOD_DEFAULTS.items() if name in has)
                raise ConceptMineError(f"--{name.replace('_', '-')} needs --method {methods}.")
        require_at_least(1, top_k=self.top_k)
        require_at_least(2, beams=self.beams)
        require_at_least(0, seed=self.seed)
        require_within(1, top_p=self.top_p)
        for name, factor in (
            ("temperature", self.temperature),
            ("repetition-penalty", self.repetition_penalty),
        ):
            if factor is not None and not 1 / LARGEST_FACTOR <= factor <= LARGEST_FACTOR:
                raise ConceptMineError(f"--{name} is from {1 / LARGEST_FACTOR} to {LARGEST_FACTOR}.")
        if not abs(self.length_penalty or 0) <= LARGEST_FACTOR:
            raise ConceptMineError(f"--length-penalty is from -{LARGEST_FACTOR} to {LARGEST_FACTOR}.")

    @property
    def is_random(self) -> bool:
        return self.method in ("top-k", "top-p")

    def of_method(self) -> dict[str, float]:
        """The method's own settings, as given or by default."""
        defaults = METHOD_DEFAULTS[self.method]
        given = {name: value for name in defaults if (value := getattr(self, name)) is not None}
        # transformers refuses a temperature of 2 that is not written 2.0.
        return defaults | {name: type(defaults[name])(value) for name, value in given.items()}
