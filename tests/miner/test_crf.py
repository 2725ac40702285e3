import math
import re
from itertools import pairwise

import numpy as np
import pytest

from miner import crf
from miner.arrays import bounds_of
from miner.batch import Spans


def texts(seed, count):
    """Random texts whose span is, noisily, a run of the first template's high codes."""
    random = np.random.default_rng(seed)
    bounds = bounds_of(random.integers(1, 10, count))
    first = random.integers(bounds[:-1], bounds[1:])
    spans = Spans(first, random.integers(first, bounds[1:]) + 1).take(random.random(count) < 0.8)
    labels = crf.label_tokens(spans, bounds[-1])
    hints = random.integers(0, 4, len(labels)) + 3 * (labels != crf.O)
    return [hints, random.integers(0, 30, len(labels))], labels, bounds


@pytest.fixture(scope="module")
def decoded():
    codes, labels, bounds = texts(0, 400)
    trained = crf.fit_crfsuite(codes, labels, bounds)
    model = crf.from_crfsuite(trained, codes)
    codes, _, bounds = texts(1, 150)
    codes[1][::7] = 1000  # never seen in training
    spans = model.decode(model.emissions(codes), bounds)
    results = []
    for features, (start, stop) in zip(crf.attributes(codes, bounds), pairwise(bounds), strict=True):
        own = (spans.first >= start) & (spans.first < stop)
        found = zip(spans.first[own] - start, spans.stop[own] - start, spans.log_odds[own], strict=True)
        results.append((trained, features, list(found)))
    return results


def labelling(first, stop, length):
    return [crf.LABELS[each] for each in crf.label_tokens(Spans(np.array([first]), np.array([stop])), length)]


def odds_by_crfsuite(trained, features, first, stop):
    trained.tagger_.set(features)
    span = trained.tagger_.probability(labelling(first, stop, len(features)))
    return math.log(span / trained.tagger_.probability(["O"] * len(features)))


def test_spans_score_as_in_crfsuite(decoded):
    for trained, features, spans in decoded:
        assert spans
        for first, stop, log_odds in spans:
            assert log_odds / crf.SCALE == pytest.approx(
                odds_by_crfsuite(trained, features, first, stop), abs=0.05
            )


def test_no_better_span_is_missed(decoded):
    for trained, features, spans in decoded:
        every = [(first, stop) for stop in range(len(features) + 1) for first in range(stop)]
        odds = sorted((odds_by_crfsuite(trained, features, *span) for span in every), reverse=True)
        assert [each / crf.SCALE for _, _, each in spans] == pytest.approx(odds[: len(spans)], abs=0.05)


def test_the_best_span_is_the_one_that_crfsuite_predicts(decoded):
    compared = 0
    for trained, features, spans in decoded:
        predicted = trained.predict_single(features)
        clear_lead = len(spans) == 1 or spans[0][2] - spans[1][2] > 0.1 * crf.SCALE
        if clear_lead and re.fullmatch("O*(S|BI*E)O*", "".join(predicted)):
            assert labelling(*spans[0][:2], len(features)) == predicted
            compared += 1
    assert compared > 50
