"""The one form that every rule takes: a disjunction of statements about the topics of tokens."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Selection:
    """The tokens that a variable ranges over. With nothing set, all of them."""

    phrases: tuple[str, ...] = ()
    """The tokens of any of these words or phrases,"""
    before: str = ""
    after: str = ""
    """where they stand between these,"""
    label: str | None = None
    """in documents with this label,"""
    away_from: tuple[str, ...] = ()
    """and in no document that holds one of these."""


@dataclass(frozen=True)
class Literal:
    """Z(i, t), "token i has topic t", or its negation. Each literal has a variable i of its own."""

    tokens: Selection
    topic: str | None
    """None is the variable t: the clause is to hold for every topic."""
    negated: bool = False
    exists: bool = False
    """Whether one token that makes the literal true is enough. Otherwise each is a grounding."""


@dataclass(frozen=True)
class Clause:
    literals: tuple[Literal, ...]
    within_sentence: bool = False
    """Whether a grounding's tokens must share a sentence."""
