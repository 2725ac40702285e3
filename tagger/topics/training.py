"""Trains three linear classifiers and blends them as cross-validation advises.

The one over word vectors knows words that no labelled article holds. The SVM is best on long articles,
and naive Bayes on headlines. All are linear in the TF-IDF weights, so the blend is one table.
"""

import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from miner.arrays import Floats, Ints, encode
from miner.errors import ConceptMineError
from tagger.topics.classifier import TopicClassifier, TopicWords, softmax, telling_words
from tagger.topics.terms import Reading, Terms
from tagger.word_vectors import DIMENSIONS, train_word_vectors

if TYPE_CHECKING:
    from scipy.sparse import csr_array

FOLDS = 3
# A topic needs an article in every fold.
MIN_ARTICLES = FOLDS
MOST_TOPICS = 500
# These bound the time and memory of training, and the size of the stored table.
MOST_ARTICLES = 100_000
MOST_WEIGHTS = 5_000_000
# The vectors only have to tell topics apart, which takes less reading than finding synonyms.
TOKENS_FOR_VECTORS = 2_000_000
SVM_COST = 0.3
BAYES_SMOOTHING = 0.3
# The say of the word vectors, the SVM and naive Bayes before any evidence, and how firmly it is held.
USUAL_BLEND = np.array([0.5, 3.0, 1.5])
BLEND_FIRMNESS = 0.5


@dataclass(frozen=True)
class TopicTraining:
    classifier: TopicClassifier
    articles: dict[str, int]
    """How many each topic was learned from."""
    accuracy: float
    """By cross-validation."""
    too_rare: list[str]
    """Topics left out for having too few articles."""


def train_topic_classifier(titles: pl.Series, texts: pl.Series, topics: pl.Series) -> TopicTraining:
    """An article with a null topic still teaches the word vectors."""
    articles = pl.DataFrame({"title": titles, "text": texts, "topic": topics.cast(pl.String)})
    articles, too_rare = _usable(articles)
    labels, names = encode(articles["topic"].drop_nulls())
    reading = Reading.of(articles["title"], articles["text"])
    terms = Terms.learn(reading, MOST_WEIGHTS // len(names))
    if terms.words.is_empty():
        raise ConceptMineError("The articles hold no words to learn topics from.")
    rows = terms.weigh(reading)[: len(labels)]
    vectors = _term_vectors(reading, terms)

    held_out = np.zeros((len(USUAL_BLEND), len(labels), len(names)), dtype=np.float32)
    fold = np.argsort(np.argsort(labels, kind="stable")) % FOLDS
    for number in range(FOLDS):
        tables = _fit_tables(rows[fold != number], labels[fold != number], vectors)
        held_out[:, fold == number] = [rows[fold == number] @ table[:-1] + table[-1] for table in tables]
    blend = _fit_blend(held_out, labels)

    table = np.tensordot(blend, _fit_tables(rows, labels, vectors), 1)
    accuracy = np.mean(np.tensordot(blend, held_out, 1).argmax(axis=1) == labels)
    counts = dict(zip(names, np.bincount(labels).tolist(), strict=True))
    classifier = TopicClassifier(names, terms, table[:-1], table[-1], _topic_words(reading, labels, names))
    return TopicTraining(classifier, counts, float(accuracy), too_rare)


def _usable(articles: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """Distinct articles, those with a topic first, in an order that does not depend on the input's."""
    topic = pl.col("topic")
    articles = articles.unique().sort(pl.all()).sample(fraction=1, shuffle=True, seed=0)
    is_rare = pl.len().over(topic) < MIN_ARTICLES
    too_rare = articles.filter(is_rare)["topic"].drop_nulls().unique().sort().to_list()
    articles = articles.with_columns(pl.when(~is_rare).then(topic))
    count = articles["topic"].drop_nulls().n_unique()
    if count < 2:
        raise ConceptMineError(
            f"Training needs two topics with at least {MIN_ARTICLES} different articles each, "
            f"and found {count}. Name the column that holds them with --column topic=NAME, "
            "or let `conceptmine discover themes` propose topics."
        )
    if count > MOST_TOPICS:
        raise ConceptMineError(
            f"The articles have {count:,} topics, and the limit is {MOST_TOPICS}. "
            "Name a column of broader classes with --column topic=NAME."
        )
    # Taking the topics in turn keeps the small ones whole.
    in_turn = articles.sort(topic.is_null(), pl.int_range(pl.len()).over(topic), topic)
    return in_turn.head(MOST_ARTICLES), too_rare


def _term_vectors(reading: Reading, terms: Terms) -> Floats:
    """A row for each term: zeros for grams, and for words too rare to have a vector."""
    rows = np.zeros((len(terms.idf), DIMENSIONS), dtype=np.float32)
    if vectors := train_word_vectors(reading.words, min_count=3, tokens_to_read=TOKENS_FOR_VECTORS):
        numbers = vectors.numbers(terms.words)
        rows[np.flatnonzero(numbers >= 0)] = vectors.directions[numbers[numbers >= 0]]
    return rows


def _topic_words(reading: Reading, labels: Ints, names: pl.Series) -> TopicWords:
    words = reading.words.keeping(reading.words.document < len(labels))
    counts = np.zeros((len(words.vocabulary), len(names)), dtype=np.float32)
    np.add.at(counts, (words.word, labels[words.document]), 1)
    return telling_words(counts, words.vocabulary, names.to_list())


def _fit_tables(rows: "csr_array", labels: Ints, vectors: Floats) -> Floats:
    """Each classifier's weights by term and topic, with its bias as a last row."""
    from sklearn.naive_bayes import ComplementNB

    by_vectors = _fit_svm(rows @ vectors, labels)
    by_vectors = np.vstack((vectors @ by_vectors[:-1], by_vectors[-1]))
    bayes = ComplementNB(alpha=BAYES_SMOOTHING).fit(rows, labels).feature_log_prob_.T
    bayes -= bayes.mean(axis=1, keepdims=True)
    # Naive Bayes would count a term that it never saw for the smallest topic.
    bayes[rows.sum(axis=0) == 0] = 0
    by_bayes = np.vstack((bayes, np.zeros(bayes.shape[1])))
    return np.array([by_vectors, _fit_svm(rows, labels), by_bayes], dtype=np.float32)


def _fit_svm(rows: "csr_array | Floats", labels: Ints) -> Floats:
    from sklearn.svm import LinearSVC

    with warnings.catch_warnings():
        # Cross-validation judges the fit, converged or not.
        warnings.simplefilter("ignore", UserWarning)
        svm = LinearSVC(C=SVM_COST, tol=1e-2, random_state=0).fit(rows, labels)
    table = np.vstack((svm.coef_.T, svm.intercept_))
    # Two topics get one column, for the second.
    return np.hstack((-table, table)) if table.shape[1] == 1 else table


def _fit_blend(scores: Floats, labels: Ints) -> Floats:
    """The weights under which the softmax of the held-out scores makes the labels most likely."""
    from scipy.optimize import minimize

    right = np.arange(len(labels)), labels

    def loss_and_gradient(blend: Floats) -> tuple[float, Floats]:
        errors = softmax(np.tensordot(blend, scores, 1))
        away = blend - USUAL_BLEND
        loss = BLEND_FIRMNESS * away @ away - np.log(errors[right] + 1e-12).sum()
        errors[right] -= 1
        return float(loss), 2 * BLEND_FIRMNESS * away + np.tensordot(scores, errors, 2)

    fitted = minimize(loss_and_gradient, USUAL_BLEND, jac=True, bounds=[(0, None)] * len(USUAL_BLEND))
    return np.asarray(fitted.x, dtype=np.float32)
