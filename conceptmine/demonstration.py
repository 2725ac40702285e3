"""The product at work on the bundled sample, in a store of its own."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from conceptmine.concepts import Concept
from conceptmine.explanation import Explanation
from conceptmine.library import Library
from conceptmine.mining import MiningSummary, mine
from conceptmine.tagging import TaggingResult, tag
from conceptmine.taxonomy import Node, taxonomy_tree
from streaming.ingest import Progress, no_progress

SAMPLE = Path(__file__).parent / "sample"
CLICKS = SAMPLE / "clicks.jsonl"
ARTICLES = SAMPLE / "articles.jsonl"
# Keeps the tree to about two screens.
BRANCHES = 3


@dataclass(frozen=True)
class Demonstration:
    summary: MiningSummary
    concepts: list[Concept]
    """The published ones, the greatest audience first."""
    example: Explanation
    """The evidence for the first of them."""
    tagging: TaggingResult
    tree: list[Node]


def demo(progress: Progress = no_progress) -> Demonstration:
    """Mine and tag the sample in a temporary store. The user's own store is not touched."""
    with tempfile.TemporaryDirectory(prefix="conceptmine-demo-") as folder:
        store = Path(folder, "demo.db")
        summary = mine(CLICKS, articles=ARTICLES, store=store, progress=progress).summary
        with Library(store) as library:
            concepts = library.list_concepts()
            example = library.show(concepts[0].id)
        tagging = tag(ARTICLES, store=store, progress=progress)
        return Demonstration(summary, concepts, example, tagging, taxonomy_tree(store=store, limit=BRANCHES))
