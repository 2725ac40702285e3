"""Documents in, keyphrases out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from miner.tokens import Segmenter
from tagger.keyphrases import formula, selection
from tagger.keyphrases.batches import Corpus
from tagger.keyphrases.records import Document, Extraction, Keyphrase
from tagger.keyphrases.signals import measure


@dataclass(frozen=True)
class Extractor:
    segment: Segmenter | None = None

    def extract(self, documents: Sequence[Document], top: int = 10, *, together: bool = True) -> Extraction:
        """The `top` keyphrases of each document.

        With `together`, what the documents have in common counts too. Without it, a document's
        keyphrases do not depend on the others.
        """
        corpus = Corpus(documents, self.segment)
        found: list[list[Keyphrase]] = [[] for _ in documents]
        for batch in corpus.batches(np.zeros(0, np.uint64), together=together):
            candidates = batch.candidates
            odds = formula.log_odds(measure(candidates, batch.counts), candidates.words.language)
            scores = selection.fold_overlaps(candidates, 1 / (1 + np.exp(-odds)), top)
            for place, phrases in zip(
                batch.places, selection.keyphrases(candidates, scores, top), strict=True
            ):
                found[place] = phrases
        return Extraction(found, corpus.problems)
