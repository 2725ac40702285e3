"""A linear-chain CRF that labels the words of a concept, trained by crfsuite and decoded over arrays.

The labels are O for outside, B, I and E for the beginning, inside and end of a span, and S for a span of
one word. Only their differences from O matter, and the log-odds of one span against no span is then a
term for its first token plus a term for its last. Scoring every span takes one pass over the tokens.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from miner.arrays import Ints, bounds_of, first_of_each, heads_of_each, owners, padded, ranges
from miner.batch import Spans

if TYPE_CHECKING:
    import sklearn_crfsuite

LABELS = "BIESO"
B, I, E, S, O = range(5)  # noqa: E741

# Weights are whole 256ths. Integer sums are exact, so a text scores the same in any batch.
SCALE = 256
MAX_SPAN = 14
# A span with under e**-4 of the odds of its text's best one is almost never the concept.
MARGIN = 4 * SCALE
SPANS_PER_TEXT = 4

Weights = NDArray[np.int16]


@dataclass(frozen=True)
class ScoredSpans(Spans):
    log_odds: Ints
    """Against the text having no span, in units of `1 / SCALE`."""


@dataclass(frozen=True)
class Crf:
    tables: tuple[Weights, ...]
    """For each feature template, a row for each code: the weights of B, I, E and S less that of O."""
    transitions: Weights

    def blend(self, other: "Crf", share: float) -> "Crf":
        """A CRF that takes `share` of each weight from the other."""

        def mix(own: Weights, others: Weights) -> Weights:
            size = max(len(own), len(others))
            return np.rint(padded(own, size) * (1 - share) + padded(others, size) * share).astype(np.int16)

        return Crf(tuple(map(mix, self.tables, other.tables)), mix(self.transitions, other.transitions))

    def emissions(self, codes: Iterable[Ints]) -> Weights:
        """For each token, the sum of its features' weights."""
        total = None
        for table, code in zip(self.tables, codes, strict=True):
            # Each table ends in a row of zeros, to which codes that training never saw are clipped.
            rows = table.view(np.int64).ravel().take(code, mode="clip").view(np.int16)
            total = rows if total is None else np.add(total, rows, out=total)
        assert total is not None
        return total.reshape(-1, 4)

    def decode(self, emissions: Weights, bounds: Ints) -> ScoredSpans:
        """The likeliest few spans of each text, grouped by text, the best first."""
        if not len(emissions):
            return ScoredSpans(*np.zeros((3, 0), dtype=np.int64))
        text = owners(np.diff(bounds))
        opening, closing, single, pair = self._terms(emissions, bounds)

        # The best closing term after each token, within its text: a running maximum from the right.
        lift = (len(bounds) - text) << 40
        later = np.maximum.accumulate((closing + lift)[::-1])[::-1]
        best_from = np.maximum(single, opening + np.append(later[1:], 0) - lift + max(pair, 0))
        floor = np.maximum.reduceat(best_from, bounds[:-1]) - MARGIN - abs(pair)
        starts = np.flatnonzero(best_from >= floor[text])

        room = np.minimum(bounds[text[starts] + 1] - starts, MAX_SPAN)
        first, last = np.repeat(starts, room), ranges(starts, room)
        score = opening[first] + closing[last] + pair * (last == first + 1)
        score[bounds_of(room)[:-1]] = single[starts]
        return _best_spans(ScoredSpans(first, last + 1, score), text[first])

    def _terms(self, emissions: Weights, bounds: Ints) -> tuple[Ints, Ints, Ints, int]:
        """A span scores `opening[first] + closing[last]`, plus `pair` if it has two words; or `single`."""
        step = self.transitions.astype(np.int64) - int(self.transitions[O, O])
        enters, leaves = np.ones((2, len(emissions)), dtype=np.int64)
        enters[bounds[:-1]] = 0
        leaves[bounds[1:] - 1] = 0
        inside = bounds_of(emissions[:, I] + step[I, I])
        through = step[B, I] + step[I, E] - step[I, I]
        opening = emissions[:, B] + enters * step[O, B] - inside[1:] + through
        closing = emissions[:, E] + leaves * step[E, O] + inside[:-1]
        single = emissions[:, S] + enters * step[O, S] + leaves * step[S, O]
        # Each text's sums start from zero, which keeps them far below the lift that separates texts.
        origin = np.repeat(inside[bounds[:-1]], np.diff(bounds))
        return opening + origin, closing - origin, single, int(step[B, E] - through)


def _best_spans(spans: ScoredSpans, text: Ints) -> ScoredSpans:
    starts = first_of_each(text)
    best = np.repeat(np.maximum.reduceat(spans.log_odds, starts), np.diff(starts, append=len(text)))
    near = np.flatnonzero(spans.log_odds >= best - MARGIN)
    near = near[np.argsort(text[near] * (MARGIN + 1) + (best - spans.log_odds)[near], kind="stable")]
    kept = near[heads_of_each(text[near], SPANS_PER_TEXT)]
    return ScoredSpans(spans.first[kept], spans.stop[kept], spans.log_odds[kept])


def label_tokens(spans: Spans, count: int) -> Ints:
    """Each token's place in `LABELS`, from spans that do not overlap."""
    labels = np.full(count, O)
    labels[ranges(spans.first, spans.stop - spans.first)] = I
    labels[spans.first], labels[spans.stop - 1] = B, E
    labels[spans.first[spans.stop - spans.first == 1]] = S
    return labels


def attributes(codes: Sequence[Ints], bounds: Ints) -> list[list[list[str]]]:
    """The codes as crfsuite wants them: for each text, for each token, a name for each feature."""
    names = [[f"{template}={code}" for code in column.tolist()] for template, column in enumerate(codes)]
    tokens = [list(features) for features in zip(*names, strict=True)]
    return [tokens[start:stop] for start, stop in pairwise(bounds)]


def fit_crfsuite(codes: Sequence[Ints], labels: Ints, bounds: Ints) -> "sklearn_crfsuite.CRF":
    import sklearn_crfsuite

    names = [[LABELS[label] for label in labels[start:stop]] for start, stop in pairwise(bounds)]
    trainer = sklearn_crfsuite.CRF(
        c1=0.02, c2=3.0, max_iterations=60, all_possible_transitions=True, all_possible_states=True
    )
    return trainer.fit(attributes(codes, bounds), names)


def from_crfsuite(trained: "sklearn_crfsuite.CRF", codes: Sequence[Ints]) -> Crf:
    tables = [np.zeros((column.max() + 2, len(LABELS))) for column in codes]
    for (attribute, label), weight in trained.state_features_.items():
        template, code = map(int, attribute.split("="))
        tables[template][code, LABELS.index(label)] = weight
    transitions = np.zeros((len(LABELS), len(LABELS)))
    for (source, target), weight in trained.transition_features_.items():
        transitions[LABELS.index(source), LABELS.index(target)] = weight

    def quantise(weights: NDArray[np.float64]) -> Weights:
        return np.ascontiguousarray((weights * SCALE).round(), dtype=np.int16)

    return Crf(tuple(quantise(table[:, :O] - table[:, [O]]) for table in tables), quantise(transitions))


def fit_crf(codes: Sequence[Ints], labels: Ints, bounds: Ints) -> Crf:
    return from_crfsuite(fit_crfsuite(codes, labels, bounds), codes)
