"""Everything that speaks for or against a candidate, as one named number for each phrase.

Saved filters and answers hold these names. After a change, rebuild the shipped filter.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from miner.arrays import Floats
from miner.languages.roles import Role
from tagger.keyphrases.candidates import Candidates
from tagger.keyphrases.counts import CorpusCounts, stressed
from tagger.keyphrases.graph import rank_words

Signals = dict[str, Floats]
Measures = dict[str, NDArray[Any]]

# Everyday frequencies count as much as this many of the user's documents, so one document is enough.
PRIOR_DOCUMENTS = 20
# The everyday frequencies are turned into shares of documents of this many words.
TYPICAL_WORDS = 200
# No word is taken to be in a smaller share of documents than this.
RAREST_SHARE = 1e-4
# In words. Past this, a phrase recurs just because the text goes on.
LONG_TEXT = 500
# In a book, the opening words would otherwise get a rank in the thousands.
MAX_HEAD_START = 20
# A phrase that this many documents use is an established term, and more add nothing.
ESTABLISHED = 10
# Few Chinese terms have more characters than this.
USUAL_CHARACTERS = 6


def word_idf(candidates: Candidates, counts: CorpusCounts | None) -> Floats:
    """For each word, minus the log of the share of other documents that hold it."""
    vocabulary = candidates.words.vocabulary
    share = -np.expm1(-TYPICAL_WORDS * 10 ** (vocabulary.zipf - 9))
    if counts:
        others = counts.with_word[vocabulary.key].clip(min=1) - 1
        share = (others + PRIOR_DOCUMENTS * share) / (counts.documents - 1 + PRIOR_DOCUMENTS)
        share = share.clip(min=RAREST_SHARE)
    idf: Floats = -np.log(share)[candidates.words.word]
    return idf


def measure(candidates: Candidates, counts: CorpusCounts | None) -> Signals:
    signals = _use(candidates) | _form(candidates) | _word_weights(candidates, counts)
    signals |= _spread(candidates, counts)
    return {name: values.astype(np.float32, copy=False) for name, values in signals.items()}


def _use(candidates: Candidates) -> Measures:
    """How often and where the document uses the phrase."""
    words, count = candidates.words, candidates.count
    earliest = candidates.first[candidates.earliest]
    length = words.lengths[candidates.document].astype(np.float32)
    position = words.position[earliest].astype(np.float32)
    latest = np.zeros(len(candidates), np.int64)
    np.maximum.at(latest, candidates.phrase, candidates.first)
    whole = candidates.over_mentions(candidates.whole)
    before, after = words.role[candidates.first - 1], words.role[candidates.stop]
    return {
        "count": np.log(count),
        "recurs": count > 1,
        "whole": whole > 0,
        "whole_count": np.log1p(whole),
        "open_left": candidates.over_mentions(candidates.open_left) / count,
        "open_right": candidates.over_mentions(candidates.open_right) / count,
        "in_heading": words.in_heading[earliest],
        "position": np.log1p(position.clip(max=LONG_TEXT)),
        "relative_position": position / length,
        "spread": (latest - earliest) / length,
        "document_length": np.log(length.clip(max=LONG_TEXT)),
        "long_text": np.log(length.clip(min=LONG_TEXT) / LONG_TEXT),
        "bracketed": candidates.over_mentions((before == Role.OPEN) & (after == Role.CLOSE)) > 0,
        "glossed": candidates.over_mentions(after == Role.OPEN) > 0,
        "listed": candidates.over_mentions(
            (before == Role.PAUSE) | (after == Role.PAUSE) | (before == Role.AND) | (after == Role.AND)
        )
        / count,
    } | _maximality(candidates)


def _maximality(candidates: Candidates) -> Measures:
    """The share of a phrase's mentions that the commonest longer phrase takes. Under 1, it is maximal."""
    first, stop, phrase = candidates.first, candidates.stop, candidates.phrase
    count = candidates.count
    shares = {}
    by_stop = np.argsort(stop, kind="stable")[::-1]
    for name, order, edge in (
        ("extends_right", np.arange(len(first)), first),
        ("extends_left", by_stop, stop),
    ):
        pairs = np.flatnonzero(edge[order[1:]] == edge[order[:-1]])
        longer = np.zeros(len(candidates), np.float32)
        np.maximum.at(longer, phrase[order[pairs]], count[phrase[order[pairs + 1]]])
        shares[name] = np.where(longer > 1, longer / count, 0).clip(max=1)
    return shares | {"absorbed": np.maximum(*shares.values())}


def _form(candidates: Candidates) -> Measures:
    """What the phrase looks like."""
    words = candidates.words
    vocabulary, word, role = words.vocabulary, words.word, words.role
    first, stop = candidates.span
    size = (stop - first).astype(np.float32)
    units = size - candidates.over_words(words.bound)
    characters = (words.end[stop - 1] - words.start[first]).astype(np.float32)
    capital = vocabulary.capitalised[word] & ~words.opens_sentence
    return {
        "words": size,
        "one_word": units == 1,
        "two_words": units == 2,
        "three_words": units == 3,
        "compound": size > units,
        "characters": np.log(characters),
        "one_character": characters == 1,
        "two_characters": characters == 2,
        "excess_characters": (characters - USUAL_CHARACTERS).clip(0, 2 * USUAL_CHARACTERS),
        "capitalised": candidates.over_words(capital) / size,
        "capital_follows": capital[stop] & ~capital[stop - 1],
        "acronym": candidates.over_words(vocabulary.acronym[word]) / size,
        "katakana": candidates.over_words(vocabulary.katakana[word]) / size,
        "latin": candidates.over_words(~vocabulary.unspaced[word]) / size,
        "splits_joined": words.joined[first] | words.joined[stop],
        "names": candidates.over_words(role == Role.NAME) / size,
        "numbers": candidates.over_words(role == Role.NUMBER),
        "adjectives": candidates.over_words(role == Role.ADJECTIVE),
        "participles": candidates.over_words(role == Role.PARTICIPLE),
        "gerunds": candidates.over_words(role == Role.GERUND) / size,
        "verbs": candidates.over_words(role == Role.VERB_OR_NOUN),
        "verb_first": role[first] == Role.VERB_OR_NOUN,
        "inner_plurals": candidates.over_words(role == Role.PLURAL) - (role[stop - 1] == Role.PLURAL),
        "of": candidates.over_words(role == Role.OF),
        "and": candidates.over_words(role == Role.AND),
        "other_words": candidates.over_words(~words.content),
        "general_words": candidates.over_words(vocabulary.general[word]) / size,
        "general_start": vocabulary.general[word[first]],
        "general_end": vocabulary.general[word[stop - 1]],
    }


def _word_weights(candidates: Candidates, counts: CorpusCounts | None) -> Measures:
    """How much the words of the phrase matter in the document."""
    words = candidates.words
    first, stop = candidates.span
    size = (stop - first).astype(np.float32)
    term, first_word = words.terms
    uses = np.bincount(term).astype(np.float32)[term]
    idf = word_idf(candidates, counts)
    zipf = words.vocabulary.zipf[words.word]
    ranks = rank_words(words)
    textrank = candidates.over_words(ranks.textrank)
    positionrank = candidates.over_words(np.minimum(ranks.positionrank, ranks.textrank + MAX_HEAD_START))
    log_uses = np.log(uses)
    # `theory of mind` is one term if its words keep occurring together, and `Bank of England` at first sight.
    together = (candidates.count > 1) * candidates.count / np.minimum(uses[first], uses[stop - 1])
    capitalised = words.vocabulary.capitalised[words.word] & ~words.in_heading
    named = capitalised[first] & capitalised[stop - 1] & ~words.opens_sentence[first]
    linked_by_of = candidates.over_words(words.role == Role.OF) > 0
    cohesion = np.maximum(together, named & linked_by_of).clip(max=1)
    return {
        "textrank": np.log1p(textrank),
        "mean_textrank": np.log1p(textrank / size),
        "positionrank": np.log1p(positionrank),
        "mean_positionrank": np.log1p(positionrank / size),
        "tfidf": np.log1p(candidates.over_words(uses * idf * words.content)),
        "cohesion": cohesion,
        "loose_words": candidates.over_words(~words.content) * (1 - cohesion),
        "mean_idf": candidates.over_words(idf) / size,
        "first_idf": idf[first],
        "last_idf": idf[stop - 1],
        "mean_zipf": candidates.over_words(zipf) / size,
        "first_zipf": zipf[first],
        "last_zipf": zipf[stop - 1],
        "zipf_before": zipf[first - 1],
        "zipf_after": zipf[stop],
        "mean_uses": candidates.over_words(log_uses) / size,
        "first_uses": log_uses[first],
        "last_uses": log_uses[stop - 1],
        "heading_words": candidates.over_words(words.in_heading[first_word][term]) / size,
    }


def _spread(candidates: Candidates, counts: CorpusCounts | None) -> Measures:
    """How the other documents use the phrase."""
    if counts is None:
        others = whole = stress = np.zeros(len(candidates), np.float32)
    else:
        key = candidates.key
        others = counts.with_phrase[key] - 1
        whole = counts.with_whole_phrase[key] - candidates.whole[candidates.shown]
        stress = counts.with_stressed_phrase[key] - stressed(candidates)
    first, stop = candidates.span
    return {
        "shared": np.log1p(others),
        "established": np.log1p(whole.clip(max=ESTABLISHED)) * (stop - first > 1),
        "whole_elsewhere": np.log((whole + 1) / (others + 2) * 2),
        "stressed_elsewhere": np.log((stress + 1) / (others + 4) * 4),
    }
