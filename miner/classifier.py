"""Small neural networks feeding logistic regression: fitted by scikit-learn, kept and run as arrays.

The paper feeds the regression with boosted trees. Networks score the same here, and run as one
matrix product.
"""

import warnings
from contextlib import AbstractContextManager
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from miner.arrays import Bools, Floats, Ints, padded

NETWORKS = 3
HIDDEN_UNITS = 24
# The networks already read the numbers, so their direct weights are held small.
LINEAR_SCALE = 0.3
# How many labels it takes to outweigh the trust in a classifier that is being corrected.
ANCHOR_ROWS = 1000
# Inputs and weights are rounded to these steps, so that every sum is exact in single precision and a
# row scores the same in any batch, whatever order the matrix product adds in.
INPUT_STEP = 2.0**-6
WEIGHT_STEP = 2.0**-9
# The activations of this many rows stay in the processor's cache.
BLOCK_ROWS = 2048

Doubles = NDArray[np.float64]


@dataclass(frozen=True)
class Bag:
    """Any number of codes for each row, such as the words that a candidate adds to its query."""

    row: Ints
    code: Ints


@dataclass(frozen=True)
class Features:
    numbers: Floats
    bags: tuple[Bag, ...]

    def take(self, rows: Ints) -> "Features":
        """These rows, which are distinct."""
        place = np.full(len(self.numbers), -1)
        place[rows] = np.arange(len(rows))
        moved = [(place[bag.row], bag.code) for bag in self.bags]
        return Features(self.numbers[rows], tuple(Bag(row[row >= 0], code[row >= 0]) for row, code in moved))


def stack(parts: list[Features]) -> Features:
    offsets = np.cumsum([0, *(len(part.numbers) for part in parts)])
    bags = [
        Bag(
            np.concatenate([bag.row + offset for bag, offset in zip(same, offsets, strict=False)]),
            np.concatenate([bag.code for bag in same]),
        )
        for same in zip(*(part.bags for part in parts), strict=True)
    ]
    return Features(np.concatenate([part.numbers for part in parts]), tuple(bags))


@dataclass(frozen=True)
class Classifier:
    hidden: Floats
    hidden_bias: Floats
    output: Floats
    linear: Floats
    bags: tuple[Floats, ...]
    """For each bag, a weight for each code, then a zero for the codes that training never saw."""
    bias: float

    def log_odds(self, features: Features) -> Doubles:
        total = np.empty(len(features.numbers))
        for start in range(0, len(total), BLOCK_ROWS):
            numbers = _rounded(features.numbers[start : start + BLOCK_ROWS], INPUT_STEP)
            by_networks = _activations(numbers, self.hidden, self.hidden_bias) @ self.output
            total[start : start + BLOCK_ROWS] = (
                by_networks.astype(np.float64) + numbers @ self.linear + self.bias
            )
        for weights, bag in zip(self.bags, features.bags, strict=True):
            total += np.bincount(bag.row, weights.take(bag.code, mode="clip"), len(total))
        return total

    def corrected(self, trust: float, correction: "Classifier") -> "Classifier":
        """The classifier whose log-odds are `trust` times these, plus the correction's."""

        def add(own: Floats, others: Floats) -> Floats:
            size = max(len(own), len(others))
            return _rounded(padded(own, size) * trust + padded(others, size), WEIGHT_STEP)

        return Classifier(
            hidden=np.hstack((self.hidden, correction.hidden)),
            hidden_bias=np.hstack((self.hidden_bias, correction.hidden_bias)),
            output=_rounded(np.hstack((self.output * trust, correction.output)), WEIGHT_STEP),
            linear=add(self.linear, correction.linear),
            bags=tuple(map(add, self.bags, correction.bags)),
            bias=self.bias * trust + correction.bias,
        )


def probability(log_odds: Doubles) -> Doubles:
    odds: Doubles = np.exp(np.clip(log_odds, -30, 30))
    return odds / (1 + odds)


def fit_classifier(
    features: Features, right: Bools, weight: Doubles, bag_scale: float, base: Classifier | None
) -> Classifier:
    """Fit from nothing, or fit a correction to `base`.

    `bag_scale` is how freely the weights of single codes may grow.
    """
    from scipy import sparse
    from sklearn.linear_model import LogisticRegression

    numbers = _rounded(features.numbers, INPUT_STEP)
    hidden, hidden_bias, value = _fit_networks(numbers, right, weight)
    codes = [
        sparse.csr_array(
            (np.full(len(bag.row), bag_scale), (bag.row, bag.code)),
            shape=(len(numbers), bag.code.max(initial=0) + 2),
        )
        for bag in features.bags
    ]
    prior = base.log_odds(features) if base else np.zeros(len(numbers))
    active = _activations(numbers, hidden, hidden_bias)
    blocks = [sparse.csr_array(prior[:, None]), active * value, numbers * LINEAR_SCALE, *codes]
    table = sparse.hstack(blocks, "csr")
    if base:
        anchor_odds, anchor_right, anchor_weight = _anchors()
        anchors = sparse.csr_array(anchor_odds[:, None])
        anchors.resize((len(anchor_odds), table.shape[1]))
        table = sparse.vstack((table, anchors))
        right, weight = np.append(right, anchor_right), np.append(weight, anchor_weight)
    with _stopping_early():
        regression = LogisticRegression(max_iter=300).fit(table, right, weight)

    widths = np.cumsum([block.shape[1] for block in blocks])
    trust, output, linear, *bags = np.split(regression.coef_[0], widths[:-1])
    fitted = Classifier(
        hidden,
        hidden_bias,
        _rounded(output * value, WEIGHT_STEP),
        _rounded(linear * LINEAR_SCALE, WEIGHT_STEP),
        tuple(_rounded(weights * bag_scale, WEIGHT_STEP) for weights in bags),
        float(regression.intercept_[0]),
    )
    return base.corrected(float(trust[0]), fitted) if base else fitted


def _fit_networks(numbers: Floats, right: Bools, weight: Doubles) -> tuple[Floats, Floats, Floats]:
    """The hidden units' weights and biases, and how much their networks value each."""
    from sklearn.neural_network import MLPClassifier

    networks = [
        MLPClassifier((HIDDEN_UNITS,), alpha=0.03, max_iter=30, random_state=seed) for seed in range(NETWORKS)
    ]
    with _stopping_early():
        for network in networks:
            network.fit(numbers, right, weight)
    return (
        _rounded(np.hstack([network.coefs_[0] for network in networks]), WEIGHT_STEP),
        _rounded(np.hstack([network.intercepts_[0] for network in networks]), WEIGHT_STEP),
        np.abs(np.hstack([network.coefs_[1][:, 0] for network in networks])),
    )


def _anchors() -> tuple[Doubles, Bools, Doubles]:
    """Rows that have only the base's log-odds, and are right just as often as those say."""
    log_odds = np.linspace(-5, 5, 11)
    chance = probability(log_odds)
    weight = np.append(chance, 1 - chance) * ANCHOR_ROWS / len(log_odds)
    return np.tile(log_odds, 2), np.repeat([True, False], len(log_odds)), weight


def _stopping_early() -> AbstractContextManager[object]:
    """Stopping before convergence is what keeps a model from learning the labels' noise."""
    from sklearn.exceptions import ConvergenceWarning

    return warnings.catch_warnings(action="ignore", category=ConvergenceWarning)


def _activations(numbers: Floats, hidden: Floats, bias: Floats) -> Floats:
    active = numbers @ (hidden / np.float32(INPUT_STEP))
    active += bias / np.float32(INPUT_STEP)
    np.rint(np.maximum(active, 0, out=active), out=active)
    active *= INPUT_STEP
    return active


def _rounded(values: Floats | Doubles, step: float) -> Floats:
    rounded = np.multiply(values, 1 / step, dtype=np.float32)
    np.rint(rounded, out=rounded)
    rounded *= step
    return rounded
