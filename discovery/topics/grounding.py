"""A clause tied to a corpus: how often it is broken, and which way it pushes each token.

With each token's topic relaxed to probabilities, a grounding is broken with the product of the chances
that its literals are false. Each literal has its own variable, so the sum over the groundings among any set
of tokens is a product of sums, one for each literal. No grounding is ever listed.
"""

from dataclasses import dataclass

import numpy as np

from discovery.topics.clauses import Literal
from miner.arrays import Bools, Floats, Ints, bounds_of

# A step samples this share of the sentences, or more if a literal would have fewer of them than this.
SAMPLED_SHARE = 0.5
FEWEST_SAMPLED = 200
# Keeps a product of chances divisible by each of them.
LEAST_CHANCE = 1e-4


@dataclass(frozen=True)
class Variable:
    literal: Literal
    columns: Ints
    topics: slice
    """Its tokens and topics, as columns and rows of the assignments."""
    sentences: Ints
    sizes: Ints
    """The sentences that its tokens are in, and how many are in each."""
    push: Floats
    """For each topic and token, the running mean of the clause's gradient. It changes in place."""


@dataclass(frozen=True)
class _Sample:
    """Some tokens of a variable, in groups: a grounding takes its tokens from one group."""

    tokens: Ints
    sizes: Ints
    false: Floats
    """For each token, the chance that it makes the literal false."""
    total: Floats
    """For each group, the same over all its tokens: the sum, or for an existential the product."""


@dataclass(frozen=True)
class GroundClause:
    variables: list[Variable]
    within_sentence: bool
    weight: float

    def step(self, assignments: Floats, sentence_draws: Floats, rate: float) -> None:
        """Move the pushes towards the gradient over the groundings in the sentences with low draws."""
        samples = []
        for variable in self.variables:
            draws = sentence_draws[variable.sentences]
            limit = max(SAMPLED_SHARE, FEWEST_SAMPLED / len(draws), draws.min())
            samples.append(self._sample(variable, draws <= limit, assignments))
        totals = [sample.total for sample in samples]
        weight = self.weight
        if not self.within_sentence:
            # The weight is for each token, however many partners it has in the corpus.
            weight /= min(len(variable.columns) for variable in self.variables) ** (len(samples) - 1)

        for number, (variable, sample) in enumerate(zip(self.variables, samples, strict=True)):
            others = np.prod([np.ones_like(sample.total), *totals[:number], *totals[number + 1 :]], axis=0)
            by_group = others * (-weight if variable.literal.negated else weight)
            if variable.literal.exists:
                gradient = (by_group * sample.total).repeat(sample.sizes, axis=1) / sample.false
            else:
                gradient = by_group.repeat(sample.sizes, axis=1)
            for push, target in zip(variable.push, gradient, strict=True):
                push[sample.tokens] = (1 - rate) * push[sample.tokens] + rate * target

    def broken(self, assignments: Floats) -> tuple[float, float]:
        """Under assignments of 0 and 1, how many cases break the clause, and how many there are.

        A case is a grounding, or for a clause within sentences, a sentence that meets its premise.
        """
        totals = [self._sample(each, each.sizes > 0, assignments).total for each in self.variables]
        if self.within_sentence:
            return float(np.sum(np.min(totals, axis=0) > 0.5)), float(np.sum(totals[0] > 0.5))
        cases = np.prod([len(variable.columns) for variable in self.variables], dtype=float)
        return float(np.prod(totals, axis=0, dtype=float).sum()), float(cases)

    def _sample(self, variable: Variable, sentences: Bools, assignments: Floats) -> _Sample:
        tokens = np.flatnonzero(sentences.repeat(variable.sizes))
        sizes = variable.sizes[sentences] if self.within_sentence else np.array([len(tokens)])
        chance = assignments[variable.topics].take(variable.columns[tokens], axis=1)
        false = chance if variable.literal.negated else 1 - chance
        starts = bounds_of(sizes)[:-1]
        if variable.literal.exists:
            false = np.maximum(false, LEAST_CHANCE)
            return _Sample(tokens, sizes, false, np.multiply.reduceat(false, starts, axis=1))
        # A sample of the corpus stands for all of it, whereas a sentence is sampled whole.
        scale = np.float32(1 if self.within_sentence else len(variable.columns) / len(tokens))
        return _Sample(tokens, sizes, false, np.add.reduceat(false, starts, axis=1) * scale)
