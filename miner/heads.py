"""The words for kinds of thing in one log, such as `faucet` in a shop's, learned without labels.

The filter learned from mostly web queries, and doubts a word that it has never seen. In a log where
concepts are commoner than that, it should not doubt a word that behaves like the head of many.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from miner.batch import QueryBatch
from miner.classifier import Doubles, probability
from miner.gate import head_tokens
from miner.languages.english.inflection import singular

# A head follows this many different words. It is the head of this share of the queries that hold it,
# which a modifier such as `kitchen` is not, and in this share of those the titles repeat it, which they
# do not for `review` or `near me`.
MIN_MODIFIERS = 3
MIN_HEAD_SHARE = 0.4
MIN_ECHO_SHARE = 0.6
# Of the shipped filter's training queries, about this share hold a concept.
TRAINING_SHARE = 1 / 3
# With more, a head would outweigh the signs of a single product or a question.
MAX_BONUS = 3.0
# The share of concepts in fewer queries is too uncertain.
MIN_QUERIES = 200
ROUNDS = 50


@dataclass(frozen=True)
class Heads:
    words: tuple[str, ...] = ()
    """In the singular."""
    bonus: float = 0
    """Added to the log-odds that a query with one of them as its head holds a concept."""

    def bonuses(self, batch: QueryBatch) -> Doubles:
        if not self.words:
            return np.zeros(batch.size)
        heads = singular(batch.tokens.vocabulary.gather(batch.tokens.word[head_tokens(batch)]))
        return np.where(heads.is_in(self.words).to_numpy(), self.bonus, 0.0)


def learn_heads(batch: QueryBatch, log_odds: Doubles) -> Heads:
    """From a log's queries, and the filter's own log-odds that each holds a concept."""
    bonus = round(min(prior_shift(log_odds), MAX_BONUS), 2)
    if batch.size < MIN_QUERIES or bonus <= 0:
        return Heads()
    tokens, head = batch.tokens, head_tokens(batch)
    word = singular(tokens.vocabulary).gather(tokens.word[: tokens.bounds[batch.size]])
    uses = pl.DataFrame({"word": word, "query": tokens.text[: len(word)]}).unique().group_by("word").len()
    heads = pl.DataFrame(
        {
            "word": word.gather(head),
            "modifier": word.gather(np.maximum(head - 1, batch.core.first)),
            "echoed": batch.covers[head] & ~batch.titled[0] == 0,
        }
    )
    modifier = pl.col("modifier")
    found = (
        heads.group_by("word")
        .agg(pl.col("echoed").mean(), modifier.filter(modifier != pl.col("word")).n_unique(), heads=pl.len())
        .join(uses, on="word")
        .filter(
            modifier >= MIN_MODIFIERS,
            pl.col("heads") >= MIN_HEAD_SHARE * pl.col("len"),
            pl.col("echoed") >= MIN_ECHO_SHARE,
        )
    )
    return Heads(tuple(found["word"].sort()), bonus) if len(found) else Heads()


def prior_shift(log_odds: Doubles) -> float:
    """How much higher the log-odds of a concept are in this log than in training.

    It is the expectation-maximisation of Saerens, Latinne and Decaestecker (2002).
    """
    shift = 0.0
    for _ in range(ROUNDS):
        share = np.clip(probability(log_odds + shift).mean(), 0.001, 0.999)
        shift = float(np.log(share / (1 - share) * (1 - TRAINING_SHARE) / TRAINING_SHARE))
    return shift
