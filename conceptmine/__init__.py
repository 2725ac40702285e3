"""Learn the categories that users think in from a search click log."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from conceptmine.checks import doctor as doctor
    from conceptmine.checks.check import Check as Check
    from conceptmine.concepts import Concept as Concept
    from conceptmine.demonstration import demo as demo
    from conceptmine.engine import Engine as Engine
    from conceptmine.explanation import Explanation as Explanation
    from conceptmine.gaps import Gaps as Gaps
    from conceptmine.http.app import create_app as create_app
    from conceptmine.http.server import serve as serve
    from conceptmine.index_tagging import tag_index as tag_index
    from conceptmine.index_tagging import watch_index as watch_index
    from conceptmine.inspection import inspect as inspect
    from conceptmine.intake import add_clicks as add_clicks
    from conceptmine.journal import Decision as Decision
    from conceptmine.library import Library as Library
    from conceptmine.mining import MiningResult as MiningResult
    from conceptmine.mining import MiningSummary as MiningSummary
    from conceptmine.mining import mine as mine
    from conceptmine.review import ReviewItem as ReviewItem
    from conceptmine.skos import as_skos as as_skos
    from conceptmine.storage.copying import copy_store as copy_store
    from conceptmine.stream import replay as replay
    from conceptmine.stream import run_stream as run_stream
    from conceptmine.suggestions import export_for_search as export_for_search
    from conceptmine.tagging import TaggingResult as TaggingResult
    from conceptmine.tagging import tag as tag
    from conceptmine.tagging import understand as understand
    from conceptmine.taxonomy import export_taxonomy as export_taxonomy
    from conceptmine.taxonomy import taxonomy_tree as taxonomy_tree
    from conceptmine.taxonomy_import import import_taxonomy as import_taxonomy
    from conceptmine.topics import forget_topics as forget_topics
    from conceptmine.topics import train_topics as train_topics
    from conceptmine.training import TrainingResult as TrainingResult
    from conceptmine.training import evaluate as evaluate
    from conceptmine.training import rollback as rollback
    from conceptmine.training import train as train
    from miner.errors import ConceptMineError as ConceptMineError
    from miner.logs import ReadOptions as ReadOptions

# Each public name and its module, which is imported on first use so that the command starts at once.
_EXPORTS = {
    "inspect": "conceptmine.inspection",
    "Concept": "conceptmine.concepts",
    "Explanation": "conceptmine.explanation",
    "Decision": "conceptmine.journal",
    "Gaps": "conceptmine.gaps",
    "ReviewItem": "conceptmine.review",
    "Library": "conceptmine.library",
    "MiningResult": "conceptmine.mining",
    "MiningSummary": "conceptmine.mining",
    "mine": "conceptmine.mining",
    "ReadOptions": "miner.logs",
    "TrainingResult": "conceptmine.training",
    "train": "conceptmine.training",
    "rollback": "conceptmine.training",
    "evaluate": "conceptmine.training",
    "train_topics": "conceptmine.topics",
    "forget_topics": "conceptmine.topics",
    "run_stream": "conceptmine.stream",
    "replay": "conceptmine.stream",
    "copy_store": "conceptmine.storage.copying",
    "tag_index": "conceptmine.index_tagging",
    "watch_index": "conceptmine.index_tagging",
    "tag": "conceptmine.tagging",
    "understand": "conceptmine.tagging",
    "TaggingResult": "conceptmine.tagging",
    "taxonomy_tree": "conceptmine.taxonomy",
    "export_taxonomy": "conceptmine.taxonomy",
    "import_taxonomy": "conceptmine.taxonomy_import",
    "as_skos": "conceptmine.skos",
    "Engine": "conceptmine.engine",
    "add_clicks": "conceptmine.intake",
    "create_app": "conceptmine.http.app",
    "serve": "conceptmine.http.server",
    "export_for_search": "conceptmine.suggestions",
    "demo": "conceptmine.demonstration",
    "doctor": "conceptmine.checks",
    "Check": "conceptmine.checks.check",
    "ConceptMineError": "miner.errors",
}

_MODULES = ("discover", "generate", "keyphrases", "triples")

__all__ = list(_EXPORTS)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name in _MODULES:
            return import_module(f"{__name__}.{name}")
        if name not in _EXPORTS:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_EXPORTS[name]), name)


def __dir__() -> list[str]:
    return sorted(_EXPORTS)
