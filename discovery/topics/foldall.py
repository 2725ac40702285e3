"""Fits topics to both the text and the rules.

Each round re-estimates theta and phi, then takes a step of stochastic mirror descent on the topics of the
tokens that rules speak of.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from discovery.content_words import are_content_words
from discovery.topics.clauses import Selection
from discovery.topics.lda import Counts, count_matrix, expected_counts, library_start
from discovery.topics.logic import Logic, RuleReport
from discovery.topics.rules import Rule
from discovery.topics.selection import TokenFinder
from miner.arrays import Floats, Ints
from miner.errors import ConceptMineError
from tagger.topics.classifier import TopicWords, telling_words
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
    logic = Logic(corpus, selected, topics, rules, seed)
    shape = corpus.documents, len(corpus.vocabulary)
    free = corpus.keeping(~logic.is_ruled)
    free_bags = count_matrix(free.document, free.word, shape)

    # Until the text has its say, a document leans wherever the rules send its tokens.
    leanings = logic.start()
    bags = count_matrix(corpus.document, corpus.word, shape)
    counts = Counts(np.zeros_like(leanings), library_start(bags, bags.T @ leanings, seed))

    for number in range(MOST_ROUNDS):
        theta, phi = counts.theta(), counts.phi()
        logic.step(theta, phi, rate=(number + 2) ** -RATE_DECAY)
        before, counts = counts, expected_counts(free_bags, theta, phi) + logic.counts()
        moved = np.abs(counts.by_document - before.by_document).sum() / 2
        if number >= FEWEST_ROUNDS and moved < TOLERANCE * len(corpus.word):
            break

    assignments = _most_probable(corpus, theta, phi)
    assignments[logic.is_ruled] = logic.chances.argmax(axis=0)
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
