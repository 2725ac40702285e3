"""The articles that best match the name of a concept that has no clicked ones."""

from collections import defaultdict
from collections.abc import Sequence

from tagger.knowledge import Knowledge
from tagger.names import NameIndex
from tagger.nearness import RARE_IN_TEXT, Statistics, Vectors
from tagger.readings import Reading
from tagger.signals import Candidate, Case, judge

# A name is looked for among this many of a text's heaviest words, besides its title and definition.
PROMINENT_WORDS = 15
MAX_GUESSES = 8
# One or two matches may be chance, and a profile would spread the mistake.
MIN_GUESSES = 3
LEAST_GUESS = 0.25
# Texts that share more of their heaviest words than this tell one story.
COPIED_SHARE = 0.5


def prominent_roots(reading: Reading, vectors: Vectors, row: int) -> set[str]:
    return {*vectors.heaviest(row, PROMINENT_WORDS), *reading.title_roots, *reading.definition_roots}


def guess_articles(
    sample: Sequence[Reading],
    statistics: Statistics,
    index: NameIndex,
    concepts: Sequence[Knowledge],
    wanting: set[int],
) -> dict[int, list[int]]:
    """For those of the `wanting` concepts that have enough good matches, their rows in the sample."""
    vectors = Vectors([reading.counts for reading in sample], statistics, RARE_IN_TEXT)
    matches: defaultdict[int, list[tuple[float, int]]] = defaultdict(list)
    for row, reading in enumerate(sample):
        if not reading.counts or not wanting:
            continue
        in_title = index.within(reading.title_roots)
        for number in index.within(prominent_roots(reading, vectors, row)) & wanting:
            candidate = Candidate(is_in_title=number in in_title, is_guess=True)
            score, _, _ = judge(Case(reading, vectors, row, concepts[number], candidate))
            if score >= LEAST_GUESS:
                matches[number].append((-score, row))
    guesses = {
        number: _distinct([row for _, row in sorted(found)], vectors)
        for number, found in matches.items()
        if len(found) >= MIN_GUESSES
    }
    return {number: rows for number, rows in guesses.items() if len(rows) >= MIN_GUESSES}


def _distinct(rows: list[int], vectors: Vectors) -> list[int]:
    """The first rows that are no copies of one another. One story in five papers is one match."""
    kept: list[int] = []
    words: list[set[str]] = []
    for row in rows:
        own = set(vectors.heaviest(row, PROMINENT_WORDS))
        if all(len(own & other) <= COPIED_SHARE * len(own) for other in words):
            kept.append(row)
            words.append(own)
        if len(kept) == MAX_GUESSES:
            break
    return kept
