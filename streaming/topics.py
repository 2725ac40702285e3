"""The store's topic classifier."""

from streaming.store import Store
from streaming.stored_models import StoredModel
from tagger.topics import TopicClassifier

TOPIC_CLASSIFIER = StoredModel("topic classifier", TopicClassifier)


def load_topic_classifier(store: Store) -> TopicClassifier | None:
    """None if none has been trained. Cheap to call again: it loads only a classifier that has changed."""
    return TOPIC_CLASSIFIER.load(store)


def topic_classifier_version(store: Store) -> int:
    """Rises whenever the classifier changes. Zero if there never was one."""
    return TOPIC_CLASSIFIER.version(store).number
