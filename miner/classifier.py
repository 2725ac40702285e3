"""Small neural networks feeding logistic regression: fitted by scikit-learn, kept and run as arrays.

The paper feeds the regression with boosted trees. Networks score the same here, and run as one
matrix product.
"""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from miner.arrays import Bools, Floats, Ints, padded

NETWORKS = 3
HIDDEN_UNITS = 24
# Inputs and weights are rounded to these steps, so that every sum is exact in single precision and a
# row scores the same in any batch, whatever order the matrix product adds in.
INPUT_STEP = 2.0**-6
WEIGHT_STEP = 2.0**-9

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
        numbers = _rounded(features.numbers, INPUT_STEP)
        active = _activations(numbers, self.hidden, self.hidden_bias)
        total = (active @ self.output).astype(np.float64) + numbers @ self.linear + self.bias
        for weights, bag in zip(self.bags, features.bags, strict=True):
            total += np.bincount(bag.row, weights.take(bag.code, mode="clip"), len(total))
        return total

    def probability(self, features: Features) -> Doubles:
        return 1 / (1 + np.exp(-np.clip(self.log_odds(features), -30, 30)))

    def blend(self, other: "Classifier", share: float) -> "Classifier":
        """A classifier that takes `share` of its log-odds from the other."""

        def mix(own: Floats, others: Floats) -> Floats:
            size = max(len(own), len(others))
            return _rounded(padded(own, size) * (1 - share) + padded(others, size) * share, WEIGHT_STEP)

        return Classifier(
            hidden=np.hstack((self.hidden, other.hidden)),
            hidden_bias=np.hstack((self.hidden_bias, other.hidden_bias)),
            output=_rounded(np.hstack((self.output * (1 - share), other.output * share)), WEIGHT_STEP),
            linear=mix(self.linear, other.linear),
            bags=tuple(map(mix, self.bags, other.bags)),
            bias=self.bias * (1 - share) + other.bias * share,
        )


def fit_classifier(features: Features, right: Bools, weight: Doubles, bag_scale: float) -> Classifier:
    """`bag_scale` is how freely the weights of single codes may grow, beside those of the numbers."""
    from scipy import sparse
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression
    from sklearn.neural_network import MLPClassifier

    numbers = _rounded(features.numbers, INPUT_STEP)
    with warnings.catch_warnings():
        # Stopping early is what keeps the networks from learning the labels' noise.
        warnings.simplefilter("ignore", ConvergenceWarning)
        networks = [
            MLPClassifier((HIDDEN_UNITS,), alpha=0.03, max_iter=30, random_state=seed).fit(
                numbers, right, weight
            )
            for seed in range(NETWORKS)
        ]
        hidden = _rounded(np.hstack([network.coefs_[0] for network in networks]), WEIGHT_STEP)
        hidden_bias = _rounded(np.hstack([network.intercepts_[0] for network in networks]), WEIGHT_STEP)
        # Scaled by their outputs' weights, the units reach the regression as the networks value them.
        value = np.abs(np.hstack([network.coefs_[1][:, 0] for network in networks]))
        codes = [
            sparse.csr_array(
                (np.full(len(bag.row), bag_scale), (bag.row, bag.code)),
                shape=(len(numbers), bag.code.max(initial=0) + 2),
            )
            for bag in features.bags
        ]
        blocks = [sparse.csr_array(_activations(numbers, hidden, hidden_bias) * value), numbers * 0.3, *codes]
        regression = LogisticRegression(max_iter=300).fit(sparse.hstack(blocks, "csr"), right, weight)

    output, linear, *bags = np.split(
        regression.coef_[0], np.cumsum([block.shape[1] for block in blocks])[:-1]
    )
    return Classifier(
        hidden,
        hidden_bias,
        _rounded(output * value, WEIGHT_STEP),
        _rounded(linear * 0.3, WEIGHT_STEP),
        tuple(_rounded(weights * bag_scale, WEIGHT_STEP) for weights in bags),
        float(regression.intercept_[0]),
    )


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
