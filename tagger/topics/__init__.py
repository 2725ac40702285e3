"""Gives a topic to articles that have none, from articles that have one."""

from tagger.topics.classifier import TopicClassifier
from tagger.topics.training import TopicTraining, train_topic_classifier

__all__ = ["TopicClassifier", "TopicTraining", "train_topic_classifier"]
