"""The articles that best match the name of a concept that has no clicked ones."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from miner.arrays import Bools
from tagger.batch import Batch, slices
from tagger.cases import Cases
from tagger.knowledge import Knowledge
from tagger.readings import Reading
from tagger.signals import judge
from tagger.vocabulary import Vocabulary

MAX_GUESSES = 8
# One or two matches may be chance, and a profile would spread the mistake.
MIN_GUESSES = 3
LEAST_GUESS = 0.25
# Texts that share more of their heaviest words than this tell one story.
COPIED_SHARE = 0.5


def guess_articles(
    sample: Sequence[Reading], vocabulary: Vocabulary, knowledge: Knowledge, is_wanting: Bools
) -> dict[int, list[int]]:
    """For those of the wanting concepts that have enough good matches, their places in the sample."""
    places = [place for place, reading in enumerate(sample) if reading.counts] if is_wanting.any() else []
    matches: defaultdict[int, list[tuple[float, int]]] = defaultdict(list)
    heaviest: dict[int, set[str]] = {}
    for part in slices(len(sample[place].text.text) for place in places):
        some = places[part]
        batch = Batch([sample[place] for place in some], vocabulary)
        cases = Cases(batch, knowledge)
        score = judge(cases, LEAST_GUESS, is_guess=True).score
        for case in np.flatnonzero(score * is_wanting[cases.concept]):
            matches[int(cases.concept[case])].append((-score[case], some[cases.row[case]]))
        heaviest.update(zip(some, map(set, batch.heaviest.labelled(batch.numbers.roots())), strict=True))
    guesses = {
        number: _distinct([place for _, place in sorted(found)], heaviest)
        for number, found in matches.items()
    }
    return {number: found for number, found in guesses.items() if len(found) >= MIN_GUESSES}


def _distinct(places: list[int], words: dict[int, set[str]]) -> list[int]:
    """The first texts that are no copies of one another. One story in five papers is one match."""
    kept: list[int] = []
    for place in places:
        if all(len(words[place] & words[other]) <= COPIED_SHARE * len(words[place]) for other in kept):
            kept.append(place)
        if len(kept) == MAX_GUESSES:
            break
    return kept
