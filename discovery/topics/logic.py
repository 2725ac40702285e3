"""The tokens that rules speak of, and the mirror descent on their topics.

With entropy as the mirror map, a token's chances of the topics are the softmax of log(theta * phi) plus the
running mean of the rules' sampled gradients.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from discovery.topics.clauses import Clause, Selection
from discovery.topics.grounding import GroundClause, Variable
from discovery.topics.lda import Counts
from discovery.topics.rules import Rule
from miner.arrays import Bools, Floats, Ints, first_of_each
from tagger.word_sequences import WordSequences

# A smaller score, against a token's best, is as good as impossible, and slow to exponentiate.
LEAST_SCORE = -50


@dataclass(frozen=True)
class RuleReport:
    place: str
    rule: str
    cases: int
    """The tokens, pairs of tokens or sentences that it applies to."""
    met: float | None
    """The share of those that obey it. None if there are none."""


class Logic:
    def __init__(
        self,
        corpus: WordSequences,
        selected: Mapping[Selection, Ints],
        topics: Sequence[str],
        rules: Sequence[Rule],
        seed: int,
    ) -> None:
        self.is_ruled: Bools = np.zeros(len(corpus.word), dtype=np.bool_)
        for tokens in selected.values():
            self.is_ruled[tokens] = True
        self._tokens = corpus.keeping(self.is_ruled)
        self._topics = topics
        self._random = np.random.default_rng(seed)
        # A row for each topic, since numpy is slow along a short last axis.
        self.chances = np.full((len(topics), len(self._tokens.word)), 1 / len(topics), dtype=np.float32)

        column = np.cumsum(self.is_ruled) - 1
        self._columns = {selection: column[tokens] for selection, tokens in selected.items() if len(tokens)}
        self._rules = [(rule, self._ground(rule)) for rule in rules]
        self._clauses = [clause for _, clauses in self._rules for clause in clauses]

    def start(self) -> Floats:
        """Apply the clauses about single tokens. Returns how far each document then favours each topic."""
        for clause in self._clauses:
            if len(clause.variables) == 1:
                clause.step(self.chances, np.zeros_like(self._draw_sentences()), rate=1)
        self._assign(np.zeros_like(self.chances))
        by_document = self.counts().by_document
        favour = np.maximum(by_document - np.median(by_document, axis=1, keepdims=True), 0)
        return np.asarray(favour / (favour.sum(axis=1, keepdims=True) + 1))

    def step(self, theta: Floats, phi: Floats, rate: float) -> None:
        draws = self._draw_sentences()
        for clause in self._clauses:
            clause.step(self.chances, draws, rate)
        scores = np.log(phi.T).take(self._tokens.word, axis=1)
        scores += np.log(theta.T).repeat(np.diff(self._tokens.bounds), axis=1)
        self._assign(scores)

    def counts(self) -> Counts:
        tokens = self._tokens
        by_document = np.zeros((tokens.documents, len(self._topics)), dtype=np.float32)
        filled = np.flatnonzero(np.diff(tokens.bounds))
        by_document[filled] = np.add.reduceat(self.chances, tokens.bounds[filled], axis=1).T
        by_word = [np.bincount(tokens.word, row, len(tokens.vocabulary)) for row in self.chances]
        return Counts(by_document, np.array(by_word, dtype=np.float32).T)

    def reports(self) -> list[RuleReport]:
        chosen = (np.arange(len(self._topics))[:, None] == self.chances.argmax(axis=0)).astype(np.float32)
        reports = []
        for rule, clauses in self._rules:
            broken, cases = np.sum([(0, 0), *(clause.broken(chosen) for clause in clauses)], axis=0).tolist()
            reports.append(
                RuleReport(rule.place, rule.text, int(cases), 1 - broken / cases if cases else None)
            )
        return reports

    def _draw_sentences(self) -> Floats:
        return self._random.random(int(self._tokens.sentence.max(initial=0)) + 1, dtype=np.float32)

    def _assign(self, scores: Floats) -> None:
        """The softmax of the scores and pushes, in place: there may be a column for every token."""
        for clause in self._clauses:
            for variable in clause.variables:
                columns = slice(None) if len(variable.columns) == scores.shape[1] else variable.columns
                scores[variable.topics, columns] += variable.push
        scores -= scores.max(axis=0)
        np.exp(np.maximum(scores, LEAST_SCORE, out=scores), out=scores)
        scores /= scores.sum(axis=0)
        self.chances = scores

    def _ground(self, rule: Rule) -> list[GroundClause]:
        return [
            GroundClause(self._variables(clause), clause.within_sentence, rule.weight)
            for clause in rule.clauses
            if all(literal.tokens in self._columns for literal in clause.literals)
        ]

    def _variables(self, clause: Clause) -> list[Variable]:
        variables = []
        for literal in clause.literals:
            columns = self._columns[literal.tokens]
            first = 0 if literal.topic is None else self._topics.index(literal.topic)
            height = len(self._topics) if literal.topic is None else 1
            sentence = self._tokens.sentence[columns]
            starts = first_of_each(sentence)
            variables.append(
                Variable(
                    literal=literal,
                    columns=columns,
                    topics=slice(first, first + height),
                    sentences=sentence[starts],
                    sizes=np.diff(starts, append=len(columns)),
                    push=np.zeros((height, len(columns)), dtype=np.float32),
                )
            )
        return variables
