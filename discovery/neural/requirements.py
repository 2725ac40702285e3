"""What a command needs before it starts: the `neural` extra, and settings that make sense."""

from importlib.util import find_spec

from miner.errors import NEEDS_NEURAL, ConceptMineError


def require_extra() -> None:
    if not all(map(find_spec, ["torch", "transformers"])):
        raise ConceptMineError(NEEDS_NEURAL)


def require_at_least(least: int, **options: int | None) -> None:
    for name, value in options.items():
        if value is not None and value < least:
            raise ConceptMineError(f"--{name.replace('_', '-')} is at least {least}, not {value}.")


def require_within(most: float, **options: float | None) -> None:
    for name, value in options.items():
        if value is not None and not 0 < value <= most:
            raise ConceptMineError(f"--{name.replace('_', '-')} is above 0 and at most {most}, not {value}.")
