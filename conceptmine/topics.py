"""Training the store's topic classifier."""

from dataclasses import dataclass

from conceptmine.storage import StoreLocation, open_store
from miner.logs import Inputs, ReadOptions, read_articles
from streaming.topics import TOPIC_CLASSIFIER
from tagger.topics import train_topic_classifier


@dataclass(frozen=True)
class TopicsResult:
    articles: dict[str, int]
    """How many each topic was learned from."""
    accuracy: float
    """By cross-validation on those articles."""
    too_rare: list[str]
    """Topics left out for having too few articles."""
    version: int


def train_topics(
    articles: Inputs, *, store: StoreLocation = None, options: ReadOptions | None = None
) -> TopicsResult:
    """Learn from the articles that have a `topic`, so that tagging can give one to those that have none."""
    with open_store(store) as opened:
        # A store that cannot be used should fail before the training, not after it.
        TOPIC_CLASSIFIER.version(opened)
        rows = read_articles(articles, options)
        training = train_topic_classifier(rows["title"], rows["text"], rows["topic"])
        version = TOPIC_CLASSIFIER.save(opened, training.classifier)
    return TopicsResult(training.articles, training.accuracy, training.too_rare, version)


def forget_topics(*, store: StoreLocation = None) -> bool:
    """Remove the classifier. False if the store had none."""
    with open_store(store) as opened:
        had_one = bool(TOPIC_CLASSIFIER.version(opened).parts)
        if had_one:
            TOPIC_CLASSIFIER.save(opened, None)
    return had_one
