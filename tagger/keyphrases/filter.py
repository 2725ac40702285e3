"""A filter learned from documents with gold phrases: a small network over signals and past counts."""

import io
import warnings
from dataclasses import dataclass

import numpy as np

from miner.arrays import Bools, Floats, Ints
from miner.threads import one_blas_thread
from tagger.keyphrases.features import Features, as_matrix
from tagger.keyphrases.keys import Keys, KeySet, Tally, at_places, in_document
from tagger.keyphrases.signals import Signals

# The sizes and the penalty were chosen on half of Inspec's development set. Boosted trees scored no better.
HIDDEN_UNITS = 32
NETWORKS = 4
PENALTY = 0.05
EPOCHS = 6
# A small training set is gone through more often, so that the networks settle.
MIN_ROWS_SEEN = 200_000
# A cue's record is taken from the other documents, as it will be for a document never seen.
FOLDS = 10
# A cue seen less often says little, and such cues would be most of the filter's size.
MIN_SEEN = 3
# A signal that hardly varies in training is not blown up to the size of the others.
MIN_SPREAD = 0.3
# This many phrases at a time stay in the processor's cache.
BLOCK = 2048

_RECORD_PARTS = ("keys", "lift", "support")


@dataclass(frozen=True)
class Record(KeySet):
    """For each key of one cue, how much likelier than usual its phrases were gold, and how well we know."""

    lift: Floats
    support: Floats

    @classmethod
    def of(cls, keys: Keys, gold: Bools) -> "Record":
        seen, right = Tally.of(keys), Tally.of(keys, gold)
        expected = seen.sums * np.float32(gold.sum() / max(len(gold), 1))
        kept = (seen.sums >= MIN_SEEN) | (right.sums > 0)
        return cls(seen.keys[kept], np.log((right.sums + 1) / (expected + 1))[kept], np.log1p(expected)[kept])


@dataclass(frozen=True)
class Filter:
    documents: int
    gold_phrases: int
    """How many it learned from."""
    records: dict[str, Record]
    inputs: tuple[str, ...]
    limits: Floats
    """The least and the greatest value of each input in training. The network is not trusted beyond them."""
    hidden: Floats
    hidden_bias: Floats
    output: Floats
    output_bias: Floats

    def log_odds(self, features: Features) -> Floats:
        signals = features.signals | _recall(self.records, features)
        odds = np.empty(len(features), dtype=np.float32)
        with one_blas_thread():
            for start in range(0, len(features), BLOCK):
                inputs = np.array([signals[name][start : start + BLOCK] for name in self.inputs])
                hidden = self.hidden @ inputs.clip(*self.limits[..., None], out=inputs)
                hidden += self.hidden_bias[:, None]
                odds[start : start + BLOCK] = self.output @ np.maximum(hidden, 0, out=hidden)
        return odds + self.output_bias

    def to_bytes(self) -> bytes:
        """Plain arrays in numpy's format: loading them runs no code."""
        arrays = {name: value for name, value in vars(self).items() if name != "records"}
        for cue, record in self.records.items():
            arrays |= {f"{cue}.{part}": getattr(record, part) for part in _RECORD_PARTS}
        file = io.BytesIO()
        np.savez_compressed(file, cues=list(self.records), **arrays)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, saved: bytes) -> "Filter":
        with np.load(io.BytesIO(saved), allow_pickle=False) as arrays:
            records = {
                cue: Record(*(arrays[f"{cue}.{part}"] for part in _RECORD_PARTS))
                for cue in arrays["cues"].tolist()
            }
            weights = (arrays[name] for name in ("limits", "hidden", "hidden_bias", "output", "output_bias"))
            sizes = int(arrays["documents"]), int(arrays["gold_phrases"])
            return cls(*sizes, records, tuple(arrays["inputs"].tolist()), *weights)


def fit_filter(features: Features, gold: Bools, document: Ints) -> Filter:
    """Learn from candidates, of which some but not all are gold."""
    signals = features.signals | _recall_from_other_documents(features, gold, document)
    inputs = as_matrix(signals, list(signals)).T
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0).clip(min=MIN_SPREAD)
    scaled = np.ascontiguousarray((inputs - mean) / spread)
    networks = [_fit_network(scaled, gold, seed) for seed in range(NETWORKS)]

    # Side by side, and with the scaling folded into their weights, the networks are one that averages them.
    hidden, output, hidden_bias, output_bias = (np.hstack(layer) for layer in zip(*networks, strict=True))
    hidden = hidden.T / spread
    return Filter(
        documents=len(np.unique(document)),
        gold_phrases=len(np.unique(in_document(features.cues["phrase"], document)[gold])),
        records=_records(features, gold),
        inputs=tuple(signals),
        limits=np.stack((inputs.min(axis=0), inputs.max(axis=0))),
        hidden=hidden,
        hidden_bias=hidden_bias - hidden @ mean,
        output=output / NETWORKS,
        output_bias=output_bias.mean(keepdims=True),
    )


def _fit_network(inputs: Floats, gold: Bools, seed: int) -> tuple[Floats, Floats, Floats, Floats]:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier

    epochs = min(max(EPOCHS, MIN_ROWS_SEEN // len(gold)), 200)
    network = MLPClassifier((HIDDEN_UNITS,), alpha=PENALTY, max_iter=epochs, random_state=seed)
    with warnings.catch_warnings(), one_blas_thread():
        # Stopping early is meant: it keeps the network from learning the documents by heart.
        warnings.simplefilter("ignore", ConvergenceWarning)
        network.fit(inputs, gold)
    return network.coefs_[0], network.coefs_[1].ravel(), *network.intercepts_


def _records(features: Features, gold: Bools) -> dict[str, Record]:
    return {cue: Record.of(keys, gold) for cue, keys in features.cues.items()}


def _recall(records: dict[str, Record], features: Features) -> Signals:
    signals = {}
    for cue, record in records.items():
        places = record.places(features.cues[cue])
        signals[f"{cue}.lift"] = at_places(record.lift, places)
        signals[f"{cue}.support"] = at_places(record.support, places)
    return signals


def _recall_from_other_documents(features: Features, gold: Bools, document: Ints) -> Signals:
    cues = Features({}, features.cues)
    signals: Signals = {}
    for fold in range(FOLDS):
        held_out = document % FOLDS == fold
        for name, values in _recall(_records(cues[~held_out], gold[~held_out]), cues[held_out]).items():
            signals.setdefault(name, np.zeros(len(gold), np.float32))[held_out] = values
    return signals
