"""The spans of words that could be keyphrases. All methods choose among these."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from miner.arrays import Bools, Floats, Ints, bounds_of, ranges
from miner.languages.roles import Role, among
from tagger.keyphrases.keys import Keys, KeySet, group, in_document
from tagger.keyphrases.words import Words

# Under 1 in 100 of indexers' phrases is longer.
MAX_WORDS = 6
# A phrase that the user already has may be longer, and of any form.
MAX_PREFERRED_WORDS = 10
# Longer than this, a span is an address, a hash or text without spaces.
MAX_CHARACTERS = 100


@dataclass(frozen=True)
class Candidates:
    """A mention is a span of words. A phrase is all the mentions with one key in one document.

    Mentions are in the order of the text, and phrases in the order of their first mentions.
    """

    words: Words
    first: Ints
    stop: Ints
    phrase: Ints
    """Each mention's phrase."""
    earliest: Ints
    """Each phrase's first mention."""
    open_left: Bools
    open_right: Bools
    """Whether the noun phrase goes on past that end of the mention."""

    def __len__(self) -> int:
        return len(self.earliest)

    @cached_property
    def whole(self) -> Bools:
        """The mentions that are no part of a longer noun phrase."""
        return ~self.open_left & ~self.open_right

    @cached_property
    def shown(self) -> Ints:
        """The mention that stands for each phrase: the first that is whole, or else the first."""
        shown = self.earliest.copy()
        whole = np.flatnonzero(self.whole)
        shown[self.phrase[whole]] = len(self.phrase)
        np.minimum.at(shown, self.phrase[whole], whole)
        return shown

    @cached_property
    def span(self) -> tuple[Ints, Ints]:
        """For each phrase, the first word and the stop of the mention shown."""
        return self.first[self.shown], self.stop[self.shown]

    @cached_property
    def document(self) -> Ints:
        return self.words.document[self.span[0]]

    @cached_property
    def key(self) -> Keys:
        return self.words.keys(*self.span)

    @cached_property
    def count(self) -> Floats:
        return np.bincount(self.phrase).astype(np.float32)

    def over_mentions(self, values: NDArray[Any]) -> Floats:
        """For each phrase, the sum of a value that each mention has."""
        return np.bincount(self.phrase, values, len(self)).astype(np.float32)

    def over_words(self, values: NDArray[Any]) -> Floats:
        """For each phrase, the sum of a value that each word has."""
        first, stop = self.span
        sums = np.zeros(len(values) + 1)
        np.cumsum(values, dtype=np.float64, out=sums[1:])
        return (sums[stop] - sums[first]).astype(np.float32)


def find_candidates(words: Words, wanted: KeySet) -> Candidates:
    """Noun phrases and their parts, other spans that recur, and any span with a `wanted` key."""
    first, stop = _spans(words, of_any_form=bool(len(wanted)))
    keys = words.keys(first, stop)
    is_wanted = wanted.holds(keys) & ((stop - first > 1) | (words.role[first] <= Role.ADVERB))
    possible = is_wanted | (_has_edges(words, first, stop) & (stop - first <= MAX_WORDS))
    first, stop = first[possible], stop[possible]

    phrase, _ = group(in_document(keys[possible], words.document[first]))
    kept = is_wanted[possible] | (np.bincount(phrase)[phrase] > 1) | _is_noun_phrase(words, first, stop)
    first, stop = first[kept], stop[kept]
    phrase, earliest = group(phrase[kept].astype(np.uint64))

    return Candidates(words, first, stop, phrase, earliest, *open_ends(words, words.content, first, stop))


def open_ends(words: Words, nominal: Bools, first: Ints, stop: Ints) -> tuple[Bools, Bools]:
    """Whether a run of `nominal` words goes on before each span, and on to a noun after it."""
    goes_on = nominal & np.roll(nominal, 1) & ~words.opens_line
    place = np.arange(len(words))
    next_head = np.minimum.accumulate(np.where(words.role <= Role.SUFFIX, place, len(words))[::-1])[::-1]
    next_break = np.minimum.accumulate(np.where(goes_on, len(words), place)[::-1])[::-1]
    return goes_on[first], (next_head < next_break)[stop] & ~words.vocabulary.possessive[words.word[stop - 1]]


def can_start(words: Words) -> Bools:
    return words.content & ~among(words.role, Role.SUFFIX)


def can_end(words: Words) -> Bools:
    return words.content & ~among(words.role, Role.ADJECTIVE, Role.PARTICIPLE)


def _spans(words: Words, of_any_form: bool) -> tuple[Ints, Ints]:
    """Spans that cross no punctuation and split no compound, in the order of the text."""
    longest = MAX_PREFERRED_WORDS if of_any_form else MAX_WORDS
    is_word = words.role < Role.OPEN
    starts = np.flatnonzero(~words.bound & (is_word if of_any_form else can_start(words)))
    ends = np.flatnonzero(~np.roll(words.bound, -1) & (is_word if of_any_form else can_end(words)))
    barriers = np.flatnonzero(~is_word | words.opens_line)
    reach = np.minimum(barriers[np.searchsorted(barriers, starts, side="right")], starts + longest)
    low = np.searchsorted(ends, starts)
    counts = np.searchsorted(ends, reach) - low
    first, last = np.repeat(starts, counts), ends[ranges(low, counts)]
    short = words.end[last] - words.start[first] <= MAX_CHARACTERS
    return first[short], last[short] + 1


def _has_edges(words: Words, first: Ints, stop: Ints) -> Bools:
    """Starts and ends as a noun phrase does, and holds a noun."""
    nouns = bounds_of(words.role < Role.SUFFIX)
    suffixed = (words.role[stop - 1] == Role.SUFFIX) & (words.role[first] != Role.NUMBER)
    formed: Bools = (
        can_start(words)[first] & can_end(words)[stop - 1] & ((nouns[stop] > nouns[first]) | suffixed)
    )
    return formed


def _is_noun_phrase(words: Words, first: Ints, stop: Ints) -> Bools:
    """Holds only nouns and their modifiers, but for one linking word or verb; or is a name or a quotation."""
    may_link = among(words.role, Role.OF, Role.AND, Role.VERB, Role.ADVERB)
    oddness = bounds_of(np.where(words.content, 0, np.where(may_link, 1, 2)))
    quoted = (words.role[first - 1] == Role.OPEN) & (words.role[stop] == Role.CLOSE)
    lower_case = bounds_of(words.content & ~words.vocabulary.capitalised[words.word])
    named = lower_case[stop] == lower_case[first]
    plausible: Bools = (oddness[stop] - oddness[first] <= 1) | quoted | named
    return plausible
