"""Topics guided by rules, and what the store gains from them."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from conceptmine.concepts import Concept, as_concepts, require
from conceptmine.discover.corpus import SegmenterName, lines_of, read_corpus, segmenter_for
from conceptmine.storage import StoreLocation, open_store
from discovery.topics import RuleReport, RuleSet, TopicModel, concept_rules, fit_topics, parse_rules
from miner.errors import ConceptMineError
from miner.logs import Inputs, ReadOptions
from miner.logs.formats.text import InvalidBytesError
from miner.logs.inputs import File, resolve
from miner.text import fold
from streaming.topics import TOPIC_CLASSIFIER
from streaming.vocabularies import save_vocabulary
from tagger.topics import TopicClassifier, train_topic_classifier
from tagger.topics.classifier import OTHER
from tagger.topics.training import MIN_ARTICLES
from tagger.word_sequences import WordSequences

# Unnamed topics for the rest of the corpus, where the rules name fewer than two.
BACKGROUND_TOPICS = 10
MOST_TOPICS = 200
# The classifier learns from this share of each topic's documents: those that have most of it.
CLEAREST_SHARE = 0.8


@dataclass(frozen=True)
class Topic:
    topic: str
    documents: int
    """Those in which it is the main topic."""
    words: dict[str, float]
    """Its most telling words, with their probabilities."""
    new_words: list[str]
    """Those of them that no rule names."""


@dataclass(frozen=True)
class Topics:
    topics: list[Topic]
    rules: list[RuleReport]
    warnings: list[str]
    documents: pl.DataFrame
    """Each document's `id`, main `topic` and its `share` of it. Null for one with no known word."""
    classified: list[str]
    """The topics of the classifier that was saved, if one was."""


def topics(
    corpus: Inputs | None = None,
    *,
    rules: str | os.PathLike[str] | Iterable[str] | None = None,
    concepts: Sequence[str] = (),
    count: int | None = None,
    save: bool = False,
    segmenter: SegmenterName = "dictionary",
    seed: int = 0,
    store: StoreLocation = None,
    options: ReadOptions | None = None,
) -> Topics:
    """Fit `count` topics under `rules`, which is a file or its lines. Each of `concepts` seeds one more.

    With `save`, the rules' topics become the store's topic classifier, and the concepts keep their words.
    """
    given = _read_rules(rules)
    if save and not given.topics and not concepts:
        raise ConceptMineError("There is nothing to save: name topics in --rules, or give --concept.")
    concepts = [concepts] if isinstance(concepts, str) else concepts
    with open_store(store) as opened:
        expanded = as_concepts(require(opened, concepts).unique("key", maintain_order=True))
        every = _with_concepts(given, expanded)
        names = _topic_names(every.topics, count, needs_background=len(given.topics) < 2)
        documents = read_corpus(corpus, opened, options)
        words = WordSequences.of(documents["whole"], segmenter_for(segmenter, documents["whole"], opened))
        model = fit_topics(words, documents["topic"], names, every.rules, seed)
        documents = documents.with_columns(_main_topics(model))

        classified = []
        if save and given.topics:
            classifier = _classifier(documents, model, given.topics)
            TOPIC_CLASSIFIER.save(opened, classifier)
            classified = [topic for topic in given.topics if topic in classifier.topics]
        for concept in expanded if save else []:
            save_vocabulary(opened, concept.id, model.words[concept.concept])
    described = _describe(model, every, documents)
    return Topics(
        described, model.reports, model.warnings, documents.select("id", "topic", "share"), classified
    )


def _read_rules(rules: str | os.PathLike[str] | Iterable[str] | None) -> RuleSet:
    if rules is None:
        return RuleSet()
    if not isinstance(rules, str | os.PathLike):
        return parse_rules(rules, "the rules")
    found = resolve(rules)
    if len(found) != 1 or not isinstance(file := found[0], File) or file.folder is not None:
        raise ConceptMineError(f"{rules} is a folder. Name a file of rules.")
    try:
        return parse_rules(lines_of(file, "utf-8"), file.name)
    except InvalidBytesError as error:
        raise ConceptMineError(f"{error.place} is not UTF-8 text. Save the rules as UTF-8.") from error


def _with_concepts(rules: RuleSet, concepts: Sequence[Concept]) -> RuleSet:
    topics, every = list(rules.topics), list(rules.rules)
    for each in concepts:
        if each.concept in topics:
            raise ConceptMineError(
                f"{each.concept!r} is both a concept and a topic of the rules. Rename the topic."
            )
        topics.append(each.concept)
        every += concept_rules(each.concept, sorted({each.concept, *each.variants}))
    return RuleSet(tuple(topics), tuple(every))


def _topic_names(named: Sequence[str], count: int | None, needs_background: bool) -> list[str]:
    if count is None:
        count = len(named) + BACKGROUND_TOPICS * needs_background
    fewest = max(len(named), 2)
    if not fewest <= count <= MOST_TOPICS:
        raise ConceptMineError(f"There must be from {fewest} to {MOST_TOPICS} topics, not {count}.")
    numbered = (
        name for number in range(len(named) + 1, 2 * count + 1) if (name := f"topic {number}") not in named
    )
    return [*named, *numbered][:count]


def _main_topics(model: TopicModel) -> pl.DataFrame:
    best = pl.Series(model.topics).gather(model.shares.argmax(axis=1))
    main = pl.DataFrame({"topic": best, "share": np.round(model.shares.max(axis=1).astype(float), 3)})
    return main.select(pl.when(pl.col("share") > 0).then(pl.all()).name.keep())


def _classifier(documents: pl.DataFrame, model: TopicModel, named: Sequence[str]) -> TopicClassifier:
    """Trained on the model's own labels, which also teaches it words that the model left out."""
    topic, share = pl.col("topic"), pl.col("share")
    label = pl.when(topic.is_in(named)).then(topic).otherwise(pl.lit(OTHER))
    is_clear = share >= share.quantile(1 - CLEAREST_SHARE, "lower").over(topic)
    examples = documents.select("title", "text", topic=pl.when(is_clear).then(label))
    distinct = examples.unique()["topic"].drop_nulls().value_counts()
    if (distinct["count"] >= MIN_ARTICLES).sum() < 2:
        raise ConceptMineError(
            f"Fewer than two topics have {MIN_ARTICLES} documents, so no classifier was saved. "
            "Give more documents, or seed words that they hold."
        )
    classifier = train_topic_classifier(*examples).classifier
    return replace(classifier, words={name: model.words[name] for name in named})


def _describe(model: TopicModel, rules: RuleSet, documents: pl.DataFrame) -> list[Topic]:
    phrases = [
        phrase for rule in rules.rules for literal in rule.literals for phrase in literal.tokens.phrases
    ]
    folded = pl.select(fold(pl.lit(pl.Series(phrases, dtype=pl.String)))).to_series()
    named = set(folded.str.split(" ").explode())
    sizes = dict(documents["topic"].value_counts().iter_rows())
    return [
        Topic(name, sizes.get(name, 0), words, [word for word in words if word not in named])
        for name, words in model.words.items()
    ]
