"""Fold-all: LDA under weighted first-order rules (Andrzejewski, Zhu, Craven and Recht, 2011)."""

from discovery.topics.foldall import TopicModel, fit_topics
from discovery.topics.logic import RuleReport
from discovery.topics.rules import Rule, RuleSet, concept_rules, parse_rules

__all__ = ["Rule", "RuleReport", "RuleSet", "TopicModel", "concept_rules", "fit_topics", "parse_rules"]
