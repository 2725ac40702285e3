"""Fold-all: LDA under weighted first-order rules (Andrzejewski, Zhu, Craven and Recht, 2011)."""

from discovery.topics.foldall import RuleReport, TopicModel, fit_topics
from discovery.topics.rules import Rule, RuleSet, parse_rules, seed_rule

__all__ = ["Rule", "RuleReport", "RuleSet", "TopicModel", "fit_topics", "parse_rules", "seed_rule"]
