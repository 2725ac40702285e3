"""A clause tied to a corpus: how often it is broken, and which way it pushes each token.

With each token's topic relaxed to probabilities, a grounding is broken with the product of the chances
that its literals are false. Each literal has its own variable, so the sum over the groundings among any set
of tokens is a product of sums, one for each literal. No grounding is ever listed.
"""

from dataclasses import dataclass

import numpy as np

from discovery.topics.clauses import Literal
from miner.arrays import Floats, Ints, first_of_each, owners

# A step samples this share of the sentences, or more if a literal would have fewer tokens than this.
SAMPLED_SHARE = 0.5
FEWEST_SAMPLED = 200
# Keeps a product of chances divisible by each of them.
LEAST_CHANCE = 1e-4


@dataclass(frozen=True)
class Variable:
    literal: Literal
    rows: Ints
    """Its tokens, as rows of the assignments."""
    sentence: Ints
    topics: slice
    push: Floats
    """For each token and topic, the running mean of the clause's gradient. It changes in place."""


@dataclass(frozen=True)
class _Sample:
    """Some tokens of a variable, in groups: a grounding takes its tokens from one group."""

    tokens: Ints
    group: Ints
    false: Floats
    """For each token, the chance that it makes the literal false."""
    total: Floats
    """For each group, the same over all its tokens: the sum, or for an existential the product."""
    scale: float
    """How many of the variable's tokens each stands for."""


@dataclass(frozen=True)
class GroundClause:
    variables: list[Variable]
    within_sentence: bool
    weight: float

    def step(self, assignments: Floats, sentence_draws: Floats, rate: float) -> None:
        """Move the pushes towards the gradient over the groundings in the sentences with low draws."""
        samples = []
        for variable in self.variables:
            draws = sentence_draws[variable.sentence]
            limit = max(SAMPLED_SHARE, FEWEST_SAMPLED / len(draws), draws.min())
            samples.append(self._sample(variable, np.flatnonzero(draws <= limit), assignments))
        totals = [sample.total for sample in samples]
        weight = self.weight
        if not self.within_sentence:
            # The weight is for each token, however many partners it has in the corpus.
            sizes = [len(variable.rows) for variable in self.variables]
            totals = [each.total * np.float32(each.scale) for each in samples]
            weight /= min(sizes) ** (len(sizes) - 1)

        for number, (variable, sample) in enumerate(zip(self.variables, samples, strict=True)):
            others = np.prod([np.ones_like(sample.total), *totals[:number], *totals[number + 1 :]], axis=0)
            gradient = others[sample.group] * (-weight if variable.literal.negated else weight)
            if variable.literal.exists:
                gradient *= sample.total[sample.group] / np.maximum(sample.false, LEAST_CHANCE)
            variable.push[sample.tokens] += rate * (gradient - variable.push[sample.tokens])

    def broken(self, assignments: Floats) -> tuple[float, float]:
        """Under assignments of 0 and 1, how many cases break the clause, and how many there are.

        A case is a grounding, or for a clause within sentences, a sentence that meets its premise.
        """
        totals = [self._sample(each, np.arange(len(each.rows)), assignments).total for each in self.variables]
        if self.within_sentence:
            return float(np.sum(np.min(totals, axis=0) > 0.5)), float(np.sum(totals[0] > 0.5))
        cases = np.prod([len(variable.rows) for variable in self.variables], dtype=float)
        return float(np.prod(totals, axis=0, dtype=float).sum()), float(cases)

    def _sample(self, variable: Variable, tokens: Ints, assignments: Floats) -> _Sample:
        chance = assignments[variable.rows[tokens], variable.topics]
        false = chance if variable.literal.negated else 1 - chance
        starts = first_of_each(variable.sentence[tokens]) if self.within_sentence else np.array([0])
        if variable.literal.exists:
            total = np.multiply.reduceat(np.maximum(false, LEAST_CHANCE), starts)
        else:
            total = np.add.reduceat(false, starts)
        group = owners(np.diff(starts, append=len(tokens)))
        return _Sample(tokens, group, false, total, len(variable.rows) / len(tokens))
