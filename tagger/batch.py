"""Some articles as arrays of numbered roots, with a row for each article."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise, starmap

import numpy as np

from miner.arrays import Bools, Ints, first_of_each
from tagger.readings import OPENING_CHARACTERS, Reading
from tagger.rows import Bags, Rows, distinct_pairs, pair_keys, spread
from tagger.vocabulary import Numbering, Vocabulary

# Enough to spread the cost of each array operation, few enough for the tables of `Bags` to stay in cache.
# That is some 100 news articles, or 500 titles.
BATCH_CHARACTERS, TITLE_CHARACTERS = 250_000, 500
# Rare words are mostly names, so they add only this much of their due to the length of a text's vector.
RARE_IN_TEXT = 0.1
# A name is looked for among this many of a text's heaviest words, besides its title and definition.
PROMINENT_WORDS = 15


def slices(text_lengths: Iterable[int]) -> list[slice]:
    """Cuts articles into batches."""
    work = np.cumsum(np.minimum(np.fromiter(text_lengths, np.int64), OPENING_CHARACTERS) + TITLE_CHARACTERS)
    return list(starmap(slice, pairwise([*first_of_each(work // BATCH_CHARACTERS).tolist(), len(work)])))


class Batch:
    def __init__(self, readings: Sequence[Reading], vocabulary: Vocabulary) -> None:
        self.readings = readings
        self.vocabulary = vocabulary
        self.numbers = numbers = Numbering(vocabulary)
        counts = Bags.of_dicts([reading.counts for reading in readings], numbers)
        self.text_vectors = vocabulary.weigh(counts, RARE_IN_TEXT)
        self.title_vectors = vocabulary.weigh(
            Bags.of_lists([each.title_content for each in readings], numbers)
        )
        self.title_roots = Bags.of_lists(
            [vocabulary.roots_in(reading.phrase) for reading in readings], numbers
        )
        self.definitions = Bags.of_lists([reading.definition_roots for reading in readings], numbers)
        self.kinds = Rows.of_lists([reading.kinds for reading in readings], numbers)
        self.has_text = counts.sizes > 0
        self.is_product = np.array([reading.is_product for reading in readings], np.bool_)

    def __len__(self) -> int:
        return len(self.readings)

    @cached_property
    def words(self) -> Rows:
        """The root of each word of each text, in order. A word without one has 0."""
        return Rows.of_lists([reading.text.roots for reading in self.readings], self.numbers)

    @cached_property
    def heaviest(self) -> Rows:
        return self.text_vectors.heaviest(PROMINENT_WORDS)

    @cached_property
    def prominent(self) -> Bags:
        """The roots that stand out in each article that has a text."""
        parts = self.heaviest, self.title_roots, self.definitions
        row, root = distinct_pairs(*((part.owner, part.items) for part in parts))
        return Bags.of(row, root, len(self)).only(self.has_text[row])

    def holds(self, rows: Ints, roots: Ints) -> Bools:
        """Whether each article's title or text has the root beside it."""
        return self.title_roots.at(rows, roots) + self.text_vectors.at(rows, roots) > 0

    def find(self, rows: Ints, phrases: Rows, numbers: Ints) -> tuple[Ints, Ints, Ints]:
        """Where the roots of each phrase follow one another in the text beside it.

        For each such span, which of `rows` it is in, its first word and the word that it stops at.
        """
        places, keys, order, ordered = self._spoken
        openings = pair_keys(rows, phrases.items[phrases.bounds[numbers]])
        start = ordered.searchsorted(openings)
        which, at = spread(start, ordered.searchsorted(openings, "right") - start)
        first = order[at]

        span, place = phrases.spread(numbers[which])
        steps = place - phrases.bounds[numbers[which]][span]
        differs = keys.take(first[span] + steps, mode="clip") != pair_keys(
            rows[which][span], phrases.items[place]
        )
        which, first = np.delete(which, span[differs]), np.delete(first, span[differs])
        last, offset = first + phrases.sizes[numbers[which]] - 1, self.words.bounds[rows[which]]
        return which, places[first] - offset, places[last] + 1 - offset

    @cached_property
    def _spoken(self) -> tuple[Ints, Ints, Ints, Ints]:
        """The places of the words that have a root, their keys of row and root, and those keys' order."""
        places = np.flatnonzero(self.words.items)
        keys = pair_keys(self.words.owner[places], self.words.items[places])
        order = np.argsort(keys)
        # No phrase runs on past the last key.
        return places, np.append(keys, -1), order, keys[order]
