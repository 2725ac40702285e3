"""Words that no dictionary lists."""

import numpy as np
import polars as pl

from conceptmine.discover.corpus import read_corpus
from conceptmine.library import Library
from conceptmine.storage import StoreLocation, open_store
from discovery.words import MIN_COUNT, find_words, fit_for_dictionary, unknown_to_segmenter
from miner.errors import ConceptMineError
from miner.logs import Inputs, ReadOptions
from miner.tokens import tokenize


def words(
    corpus: Inputs | None = None,
    *,
    new: bool = False,
    top: int | None = None,
    min_count: int = MIN_COUNT,
    save: bool = False,
    store: StoreLocation = None,
    options: ReadOptions | None = None,
) -> pl.DataFrame:
    """Each `word` with its `score` and evidence, best first. With `new`, only those the segmenter lacks.

    With `save`, only the new words that are safe to keep whole everywhere, and these join the store's
    dictionary.
    """
    if min_count < 2 or (top is not None and top < 1):
        raise ConceptMineError("A word must occur at least twice, and the top must be at least 1.")
    with Library(store) as library:
        found = find_words(read_corpus(corpus, library.store, options)["whole"], min_count).words
        if new or save:
            found = found.filter(unknown_to_segmenter(found["word"], library.dictionary()))
        if save:
            found = found.filter(fit_for_dictionary(found))
        found = found[:top]
        if save:
            library.add_to_dictionary(*found["word"])
    return found


def segment(
    corpus: Inputs | None = None,
    *,
    min_count: int = MIN_COUNT,
    store: StoreLocation = None,
    options: ReadOptions | None = None,
) -> pl.DataFrame:
    """Each document's `id` and `words`, cut along the most probable path through the corpus's own words."""
    with open_store(store) as opened:
        documents = read_corpus(corpus, opened, options)
    tokens = tokenize(documents["whole"], find_words(documents["whole"], min_count).lexicon.segment)
    cut = pl.DataFrame({"row": tokens.text, "words": tokens.vocabulary.gather(tokens.word)})
    rows = documents.select("id", row=np.arange(len(documents)))
    return rows.join(cut.group_by("row").agg("words"), on="row", maintain_order="left").drop("row")
