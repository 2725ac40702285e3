"""Pairs of an article and a concept that it may belong to, and what speaks for each."""

from functools import cached_property

import numpy as np

from miner.arrays import Bools, Ints
from tagger.batch import Batch
from tagger.inference import NO_INFERENCES
from tagger.knowledge import Knowledge
from tagger.membership import NO_MATCHES
from tagger.rows import Values, distinct_pairs, marked, pair_keys


class Cases:
    """Each array has an item for each pair. They are in the order of their rows, then of their concepts."""

    def __init__(self, batch: Batch, knowledge: Knowledge, *proposed: tuple[Ints, Ints]) -> None:
        """The `proposed` rows and concepts, and those whose names' words stand out in an article."""
        self.batch, self.knowledge = batch, knowledge
        names = knowledge.names
        row, wording = distinct_pairs(names.within(batch.title_roots))
        in_titles = row, names.wordings.owner[wording]
        self.row, self.concept = distinct_pairs(in_titles, names.concepts_within(batch.prominent), *proposed)
        self._keys = pair_keys(self.row, self.concept)

        self.titled = self.find(*in_titles), wording
        """A case, and a wording whose roots its title holds."""
        self.clicked: Values = np.zeros(len(self))
        self.title_cosine: Values = np.zeros(len(self))
        self.text_cosine: Values = np.zeros(len(self))
        self.has_subject = np.zeros(len(self), np.bool_)
        self.matches, self.inferences = NO_MATCHES, NO_INFERENCES
        self.meaning: Values | None = None
        """With sentence vectors, a row of `weights.MEANING_FEATURES` for each case."""

    def __len__(self) -> int:
        return len(self.row)

    def find(self, rows: Ints, concepts: Ints) -> Ints:
        """The numbers of these cases."""
        return self._keys.searchsorted(pair_keys(rows, concepts))

    @cached_property
    def is_in_title(self) -> Bools:
        return marked(self.titled[0], len(self))

    @cached_property
    def has_text(self) -> Bools:
        return self.batch.has_text[self.row]

    @cached_property
    def is_product(self) -> Bools:
        return self.batch.is_product[self.row]

    @cached_property
    def is_headline(self) -> Bools:
        """The article is only a title, and no product's."""
        return ~self.has_text & ~self.is_product

    @cached_property
    def name(self) -> Ints:
        """The wording that is the concept's own name."""
        return self.knowledge.names.own(self.concept)

    @cached_property
    def is_long(self) -> Bools:
        """That name has several words."""
        return self.knowledge.names.roots.sizes[self.name] > 1

    @cached_property
    def wordings(self) -> tuple[Ints, Ints]:
        """Each case with each wording of its concept."""
        return self.knowledge.names.wordings.spread(self.concept)
