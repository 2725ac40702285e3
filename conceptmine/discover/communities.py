"""Themes, and the topics that they propose."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from conceptmine.discover.corpus import SegmenterName
from conceptmine.discover.relations import served_names
from conceptmine.discover.vector_training import learn_vectors
from conceptmine.storage import StoreLocation, open_store
from discovery.content_words import are_content_words
from discovery.picture import draw_themes
from discovery.themes import MOST_MEMBERS, Theme, find_themes
from miner.errors import ConceptMineError
from miner.logs import Inputs, ReadOptions
from streaming.vectors import VECTORS

SEEDS_PER_TOPIC = 8


@dataclass(frozen=True)
class Themes:
    themes: list[Theme]
    """The largest first."""

    def picture(self) -> bytes:
        """As SVG."""
        return draw_themes(self.themes)

    def rules(self) -> list[str]:
        """The lines of a rules file that seeds a topic with each theme's central members."""
        lines = ["# A proposed topic on each line. Rename, merge or delete them, then run `discover topics`."]
        for theme in self.themes:
            seeds = _fit_for_rules(theme.members[:SEEDS_PER_TOPIC])
            lines.append(f"seed {seeds[0]}: {', '.join(seeds)}")
        return lines


def themes(
    corpus: Inputs | None = None,
    *,
    of_concepts: bool = False,
    resolution: float = 1.0,
    segmenter: SegmenterName = "dictionary",
    store: StoreLocation = None,
    options: ReadOptions | None = None,
) -> Themes:
    """The communities of words, or of the library's concepts. Stores nothing.

    With no corpus it uses the store's vectors, or if there are none, the store's queries and titles.
    """
    if not resolution > 0:
        raise ConceptMineError("The resolution must be above 0.")
    with open_store(store) as opened:
        vectors = VECTORS.load(opened) if corpus is None else None
        vectors = vectors or learn_vectors(opened, corpus, segmenter, options)
        if of_concepts:
            ids = vectors.concepts.names[:MOST_MEMBERS]
            names = ids.replace_strict(served_names(opened, ids), default=None, return_dtype=pl.String)
            directions, wanted = vectors.concepts.directions[:MOST_MEMBERS], names.is_not_null().to_numpy()
        else:
            names, directions = vectors.meanings.vectors.words, vectors.meanings.vectors.directions
            wanted = are_content_words(names)
    found = find_themes(names.filter(wanted), directions[wanted], resolution)
    if not found:
        raise ConceptMineError(f"There are too few {'concepts' if of_concepts else 'words'} to form a theme.")
    return Themes(found)


def _fit_for_rules(members: Sequence[str]) -> list[str]:
    """Without the signs that mean something in a rules file."""
    return [" ".join(re.sub(r'[,;、:()"]|(?<!\S)#', " ", member).split()) for member in members]
