"""Query-title alignment: a title often spells out what its query abbreviates.

A title span is a candidate when it holds an n-gram of the query in order, with the same first and
last word. `香港僵尸电影` aligns with `香港搞笑僵尸电影`.
"""

import numpy as np

from miner.arrays import bounds_of, first_of_each
from miner.batch import ONE, QueryBatch, Spans
from miner.vocabulary import FILLER, MARKER, PUNCTUATION

# Words that a title may insert between two of the query's. With more, it is saying something else.
MAX_INSERTED = 3


def align(batch: QueryBatch) -> Spans:
    """For each title, the span that follows its query for the most words, if that is two or more."""
    tokens = batch.tokens
    titles = tokens.bounds[batch.first_title]
    shared = titles + np.flatnonzero((batch.foreign[titles:] == 0) & ~FILLER[batch.kind[titles:]])
    content = batch.content[batch.owner[tokens.text[shared]]]
    masks = batch.covers[shared] & content
    shared, masks, content = shared[masks != 0], masks[masks != 0], content[masks != 0]

    # Adding a word's bits to those of the query's fillers carries into the query's next word.
    following = ((masks << ONE) + ~content) & content
    breaks = bounds_of(PUNCTUATION[batch.kind] | MARKER[batch.kind])[shared]
    continues = (
        (tokens.text[shared[1:]] == tokens.text[shared[:-1]])
        & (np.diff(shared) <= MAX_INSERTED + 1)
        & (np.diff(breaks) == 0)
        & (masks[1:] & following[:-1] != 0)
    )
    edges = np.diff(continues.astype(np.int8), prepend=0, append=0)
    opens, closes = np.flatnonzero(edges == 1), np.flatnonzero(edges == -1)

    order = np.lexsort((opens - closes, tokens.text[shared[opens]]))
    longest = order[first_of_each(tokens.text[shared[opens[order]]])]
    return Spans(shared[opens[longest]], shared[closes[longest]] + 1)
