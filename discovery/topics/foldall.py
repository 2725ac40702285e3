"""Fits topics to both the text and the rules.

Each round re-estimates theta and phi, then takes a step of stochastic mirror descent on the topics of the
tokens that rules speak of. With entropy as the mirror map, a token's topics are the softmax of
log(theta * phi) plus the running mean of the rules' sampled gradients.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from discovery.content_words import are_content_words
from discovery.topics.clauses import Clause, Selection
from discovery.topics.grounding import GroundClause, Variable
from discovery.topics.lda import Counts, count_matrix, expected_counts, library_start
from discovery.topics.rules import Rule
from discovery.topics.selection import TokenFinder
from miner.arrays import Bools, Floats, Ints
from miner.errors import ConceptMineError
from tagger.topics.classifier import TopicWords, softmax, telling_words
from tagger.word_sequences import WordSequences

FEWEST_ROUNDS, MOST_ROUNDS = 40, 200
# The fit has converged when a round moves less than this share of the tokens between topics.
TOLERANCE = 0.001
# Step sizes fall as the round's number to this power, which lets opposed tokens settle.
RATE_DECAY = 0.6
# A rarer word says nothing of which words go together.
MIN_COUNT = 3
MOST_WORDS = 50_000


@dataclass(frozen=True)
class RuleReport:
    place: str
    rule: str
    cases: int
    """The tokens, pairs of tokens or sentences that it applies to."""
    met: float | None
    """The share of those that obey it. None if there are none."""


@dataclass(frozen=True)
class TopicModel:
    topics: list[str]
    words: TopicWords
    shares: Floats
    """P(topic | document). All zeros for a document with no word that the model knows."""
    reports: list[RuleReport]
    warnings: list[str]
    corpus: WordSequences
    """The tokens that were modelled."""
    assignments: Ints
    """The most probable topic of each."""


def fit_topics(
    corpus: WordSequences, labels: pl.Series, topics: Sequence[str], rules: Sequence[Rule] = (), seed: int = 0
) -> TopicModel:
    """`labels` has an item for each document. With no rules, this is plain LDA."""
    corpus, selected, warnings = _select(corpus, labels, rules)
    logic = _Logic(corpus, selected, topics, rules, np.random.default_rng(seed))
    shape = corpus.documents, len(corpus.vocabulary)
    free = corpus.keeping(~logic.is_ruled)
    free_bags = count_matrix(free.document, free.word, shape)

    # Until the text has its say, a document leans wherever the rules send its tokens.
    nothing = Counts(*(np.zeros((size, len(topics)), dtype=np.float32) for size in shape))
    logic.step(nothing.theta(), nothing.phi(), rate=1, whole=True)
    bags = count_matrix(corpus.document, corpus.word, shape)
    counts = Counts(nothing.by_document, library_start(bags, bags.T @ logic.leanings(), seed))

    for number in range(MOST_ROUNDS):
        theta, phi = counts.theta(), counts.phi()
        logic.step(theta, phi, rate=(number + 2) ** -RATE_DECAY)
        before, counts = counts, expected_counts(free_bags, theta, phi) + logic.counts()
        moved = np.abs(counts.by_document - before.by_document).sum() / 2
        if number >= FEWEST_ROUNDS and moved < TOLERANCE * len(corpus.word):
            break

    assignments = _most_probable(corpus, theta, phi)
    assignments[logic.is_ruled] = logic.chances.argmax(axis=1)
    shares = counts.theta() * (np.diff(corpus.bounds) > 0)[:, None]
    words = telling_words(counts.by_word, corpus.vocabulary, list(topics))
    return TopicModel(list(topics), words, shares, logic.reports(), warnings, corpus, assignments)


def _select(
    corpus: WordSequences, labels: pl.Series, rules: Sequence[Rule]
) -> tuple[WordSequences, dict[Selection, Ints], list[str]]:
    """The tokens worth modelling, those among them that each literal speaks of, and what the corpus lacks."""
    finder = TokenFinder(corpus, labels)
    selected = {literal.tokens: finder.find(literal.tokens) for rule in rules for literal in rule.literals}
    warnings = [
        f"{rule.place}: {lack}."
        for rule in rules
        for literal in rule.literals
        for lack in finder.lacking(literal.tokens)
    ]
    frequent = np.argsort(-corpus.counts, kind="stable")[:MOST_WORDS]
    frequent = frequent[corpus.counts[frequent] >= MIN_COUNT]
    wanted = np.zeros(len(corpus.vocabulary), dtype=np.bool_)
    wanted[frequent] = are_content_words(corpus.vocabulary.gather(frequent))
    is_kept = wanted[corpus.word]
    for selection, tokens in selected.items():
        is_kept[tokens] |= bool(selection.phrases)
    if not is_kept.any():
        raise ConceptMineError(
            f"The corpus is too small for topics: it needs words that occur {MIN_COUNT} times."
        )
    new_place = np.cumsum(is_kept) - 1
    selected = {selection: new_place[tokens[is_kept[tokens]]] for selection, tokens in selected.items()}
    kept = corpus.keeping(is_kept)
    return kept.with_words(kept.counts > 0), selected, list(dict.fromkeys(warnings))


def _most_probable(corpus: WordSequences, theta: Floats, phi: Floats) -> Ints:
    blocks = np.array_split(np.arange(len(corpus.word)), len(corpus.word) // 10_000 + 1)
    return np.concatenate(
        [(theta[corpus.document[each]] * phi[corpus.word[each]]).argmax(axis=1) for each in blocks]
    )


class _Logic:
    """The tokens that rules speak of. Each has its own `chances` of the topics."""

    def __init__(
        self,
        corpus: WordSequences,
        selected: dict[Selection, Ints],
        topics: Sequence[str],
        rules: Sequence[Rule],
        random: np.random.Generator,
    ) -> None:
        self.is_ruled: Bools = np.zeros(len(corpus.word), dtype=np.bool_)
        for tokens in selected.values():
            self.is_ruled[tokens] = True
        self._tokens = corpus.keeping(self.is_ruled)
        self._random = random
        size = len(self._tokens.word)
        self.chances = np.full((size, len(topics)), 1 / len(topics), dtype=np.float32)
        self._in_document = count_matrix(self._tokens.document, np.arange(size), (corpus.documents, size))
        self._of_word = count_matrix(self._tokens.word, np.arange(size), (len(corpus.vocabulary), size))
        row = np.cumsum(self.is_ruled) - 1

        def ground(clause: Clause, weight: float) -> GroundClause:
            variables = []
            for literal in clause.literals:
                tokens = selected[literal.tokens]
                first = 0 if literal.topic is None else topics.index(literal.topic)
                width = len(topics) if literal.topic is None else 1
                push = np.zeros((len(tokens), width), dtype=np.float32)
                variables.append(
                    Variable(literal, row[tokens], corpus.sentence[tokens], slice(first, first + width), push)
                )
            return GroundClause(variables, clause.within_sentence, weight)

        def applies(clause: Clause) -> bool:
            return all(len(selected[literal.tokens]) for literal in clause.literals)

        self._rules = [
            (rule, [ground(each, rule.weight) for each in rule.clauses if applies(each)]) for rule in rules
        ]

    def step(self, theta: Floats, phi: Floats, rate: float, whole: bool = False) -> None:
        """With `whole`, only the clauses about single tokens take part, and with all their groundings."""
        sentences = self._tokens.sentence.max(initial=0) + 1
        draws = self._random.random(sentences, dtype=np.float32) * (not whole)
        scores = np.log(theta.take(self._tokens.document, axis=0) * phi.take(self._tokens.word, axis=0))
        for _, clauses in self._rules:
            for clause in clauses:
                if not whole or len(clause.variables) == 1:
                    clause.step(self.chances, draws, rate)
                for variable in clause.variables:
                    scores[variable.rows, variable.topics] += variable.push
        self.chances = softmax(scores)

    def counts(self) -> Counts:
        return Counts(self._in_document @ self.chances, self._of_word @ self.chances)

    def leanings(self) -> Floats:
        """For each document, how its ruled tokens favour some topics over others. Rows sum to under 1."""
        by_document = self.counts().by_document
        favour = by_document - by_document.min(axis=1, keepdims=True)
        return np.asarray(favour / (favour.sum(axis=1, keepdims=True) + 1))

    def reports(self) -> list[RuleReport]:
        chosen = np.eye(self.chances.shape[1], dtype=np.float32)[self.chances.argmax(axis=1)]
        reports = []
        for rule, clauses in self._rules:
            broken, cases = np.sum([(0, 0), *(clause.broken(chosen) for clause in clauses)], axis=0).tolist()
            reports.append(
                RuleReport(rule.place, rule.text, int(cases), 1 - broken / cases if cases else None)
            )
        return reports
