"""Learn the categories that users think in from a search click log."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from miner.errors import ConceptMineError as ConceptMineError

# Each public name and its module, which is imported on first use so that the command starts at once.
_EXPORTS = {
    "ConceptMineError": "miner.errors",
}

__all__ = list(_EXPORTS)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _EXPORTS:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_EXPORTS[name]), name)


def __dir__() -> list[str]:
    return sorted(_EXPORTS)
