"""How each method scores the candidates of a batch. A score of 0 rules a phrase out."""

import numpy as np

from miner.arrays import Bools, Floats
from miner.languages.roles import Role
from tagger.embeddings import ENGLISH_MODEL, MULTILINGUAL_MODEL, embed
from tagger.keyphrases.batches import Batch
from tagger.keyphrases.candidates import MAX_WORDS, Candidates, open_ends
from tagger.keyphrases.graph import rank_words
from tagger.keyphrases.keys import Tally
from tagger.keyphrases.selection import best
from tagger.keyphrases.signals import LONG_TEXT, word_idf
from tagger.keyphrases.vocabulary import Language
from tagger.keyphrases.words import Words

# Used once in 30,000 words.
EVERYDAY_ZIPF = 4.5
# Only this many times the phrases asked for are encoded, since encoding is slow.
ENCODED_SHORTLIST = 3
# The log-odds that a cosine of 1 adds, and the cosine of a typical candidate.
COSINE_WEIGHT = 3.0
TYPICAL_COSINE = 0.4


def textrank(batch: Batch) -> Floats:
    return _sum_of_ranks(batch.candidates, rank_words(batch.candidates.words).textrank)


def positionrank(batch: Batch) -> Floats:
    return _sum_of_ranks(batch.candidates, rank_words(batch.candidates.words).positionrank)


def _sum_of_ranks(candidates: Candidates, ranks: Floats) -> Floats:
    """A long text strings its top words together by chance, so there a phrase's count matters too."""
    is_long = candidates.words.lengths[candidates.document] > LONG_TEXT
    weight: Floats = np.where(is_long, 1 + np.log(candidates.count), 1)
    return candidates.over_words(ranks) * weight * _longest_noun_phrases(candidates)


def tfidf(batch: Batch) -> Floats:
    """The sum of the words' TF-IDF. In long texts, where parts of noun phrases compete too, the phrase's own.

    A sum would always put the longest phrase above its parts.
    """
    candidates, words = batch.candidates, batch.candidates.words
    idf = word_idf(candidates, batch.counts)
    term = words.terms[0]
    by_words = candidates.over_words(np.bincount(term)[term] * idf) * _longest_noun_phrases(candidates)
    by_phrase = candidates.count * candidates.over_words(idf) * _plain(candidates)
    return np.where(words.lengths[candidates.document] > LONG_TEXT, by_phrase, by_words)


def substrings(batch: Batch, documents: Tally) -> Floats:
    """The number of documents that hold the maximal substring; uses in this one only break ties."""
    held_by = documents[batch.candidates.key]
    count = batch.candidates.count
    return np.where(held_by > 0, held_by + (count - 1) / count, 0)


def neural(candidates: Candidates, log_odds: Floats, top: int, model: str | None) -> Floats:
    """The log-odds of the likelier phrases, moved by their nearness in meaning to the whole document."""
    words = candidates.words
    model = model or (ENGLISH_MODEL if words.language is Language.ENGLISH else MULTILINGUAL_MODEL)
    rows = best(candidates.document, np.exp(log_odds), ENCODED_SHORTLIST * max(top, 10))
    first, stop = candidates.span
    phrases = embed(words.slices(first[rows], stop[rows]), model)
    documents = embed(["\n".join(document).strip() for document in words.documents], model)
    cosine = np.einsum("ij,ij->i", phrases, documents[candidates.document[rows]])
    moved = np.full(len(candidates), -np.inf, dtype=np.float32)
    moved[rows] = log_odds[rows] + COSINE_WEIGHT * (cosine - TYPICAL_COSINE)
    return moved


def _nominal(words: Words) -> Bools:
    """Nouns and their modifiers. Chinese verbs pass for nouns, so the everyday ones are told by frequency."""
    vocabulary = words.vocabulary
    filler = vocabulary.general & (vocabulary.unspaced | (vocabulary.role == Role.ADJECTIVE))
    if words.language is Language.CHINESE:
        filler |= (vocabulary.role == Role.VERB_OR_NOUN) & (vocabulary.zipf >= EVERYDAY_ZIPF)
    in_compound = words.bound | np.roll(words.bound, -1)
    nominal: Bools = (words.role < Role.NUMBER) & ~filler[words.word] | in_compound
    return nominal


def _plain(candidates: Candidates) -> Bools:
    return candidates.over_words(~_nominal(candidates.words)) < 1


def _longest_noun_phrases(candidates: Candidates) -> Bools:
    """Plain phrases that somewhere stand whole, or end a run that is too long to be a candidate."""
    first, stop = candidates.first, candidates.stop
    open_left, open_right = open_ends(candidates.words, _nominal(candidates.words), first, stop)
    longest = ~open_right & (~open_left | (stop - first == MAX_WORDS))
    return _plain(candidates) & (candidates.over_mentions(longest) > 0)
