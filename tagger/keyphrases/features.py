"""Candidates as a learned filter sees them: signals, which are numbers, and cues, which are keys."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from miner.arrays import Bools, Floats, Ints
from miner.languages.roles import Role
from tagger.keyphrases.candidates import MAX_WORDS, Candidates
from tagger.keyphrases.counts import CorpusCounts
from tagger.keyphrases.keys import Keys
from tagger.keyphrases.signals import Signals, measure


@dataclass(frozen=True)
class Features:
    signals: Signals
    cues: dict[str, Keys]
    """The phrase itself, its first word, the word after it and so on."""

    @classmethod
    def of(cls, candidates: Candidates, counts: CorpusCounts | None) -> "Features":
        return cls(measure(candidates, counts), _cues(candidates))

    @classmethod
    def join(cls, parts: Sequence["Features"]) -> "Features":
        return cls(
            {name: np.concatenate([part.signals[name] for part in parts]) for name in parts[0].signals},
            {name: np.concatenate([part.cues[name] for part in parts]) for name in parts[0].cues},
        )

    def __len__(self) -> int:
        return len(self.cues["phrase"])

    def __getitem__(self, rows: Ints | Bools) -> "Features":
        return Features(
            {name: values[rows] for name, values in self.signals.items()},
            {name: keys[rows] for name, keys in self.cues.items()},
        )


def as_matrix(signals: Signals, names: Sequence[str]) -> Floats:
    """A row for each name, and a column for each phrase."""
    return np.stack([signals[name] for name in names])


def _cues(candidates: Candidates) -> dict[str, Keys]:
    words = candidates.words
    first, stop = candidates.span
    role = words.role.astype(np.uint64)
    word = words.vocabulary.key[words.word] * np.uint64(len(Role)) + role
    pattern = np.zeros(len(candidates), dtype=np.uint64)
    for step in range(MAX_WORDS):
        here = np.where(first + step < stop, role.take(first + step, mode="clip") + 1, 0)
        pattern = pattern * np.uint64(len(Role) + 1) + here
    standing = (stop - first == 1) + 2 * candidates.open_left[candidates.shown]
    return {
        "phrase": candidates.key,
        "first_word": word[first],
        "last_word": word[stop - 1],
        "word_before": word[first - 1],
        "word_after": word[stop],
        "opening": word[first] * np.uint64(4) + standing.astype(np.uint64),
        "roles": pattern,
        "roles_at_start": role[first - 1] * np.uint64(len(Role)) + role[first],
        "roles_at_end": role[stop - 1] * np.uint64(len(Role)) + role[stop],
    }
