"""Documents in, keyphrases out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from miner.arrays import Bools, Floats, Ints
from tagger.keyphrases import methods, selection
from tagger.keyphrases.batches import Batch, Corpus
from tagger.keyphrases.features import Features
from tagger.keyphrases.keys import KeySet, Tally
from tagger.keyphrases.ranker import Ranker
from tagger.keyphrases.records import Document, Extraction, Keyphrase, Method, Segmenter
from tagger.keyphrases.substrings import repeated_phrases
from tagger.keyphrases.vocabulary import phrase_keys

# A phrase that the user already has is taken to be this many times likelier...
PREFERENCE = 12.0
# ...and, however odd its form, to have had at least these odds before.
LEAST_PREFERRED_ODDS = 0.1
# The odds of a phrase that the user accepted for this very document. No other's may pass them.
ACCEPTED_ODDS = 1e6
# What is left of the odds of a phrase, to the power of the share of it that better phrases take up.
OVERLAPPED = 0.6

_PLAIN_METHODS = {
    Method.TEXTRANK: methods.textrank,
    Method.POSITIONRANK: methods.positionrank,
    Method.TFIDF: methods.tfidf,
}
# These two give a chance, and are the ones that learn from the user.
_LEARNING_METHODS = (Method.COMBINED, Method.NEURAL)


@dataclass(frozen=True)
class Extractor:
    method: Method = Method.COMBINED
    preferred: Sequence[str] = ()
    """Phrases that the user already has, in any spelling."""
    ranker: Ranker = field(default_factory=Ranker)
    segmenter: Segmenter = Segmenter.DICTIONARY
    dictionary: Sequence[str] = ()
    """Chinese words to keep whole."""
    model: str | None = None
    """The neural method's model, if not the default for the language."""

    def extract(self, documents: Sequence[Document], top: int = 10, *, together: bool = True) -> Extraction:
        """The `top` keyphrases of each document.

        With `together`, what the documents have in common counts too. Without it, a document's
        keyphrases do not depend on the others (but for `substrings` and SentencePiece, which need them).
        """
        corpus = self.corpus(documents)
        return Extraction(self.keyphrases(corpus, top, together=together), corpus.problems)

    def keyphrases(self, corpus: Corpus, top: int, *, together: bool) -> list[list[Keyphrase]]:
        found: list[list[Keyphrase]] = [[] for _ in corpus.documents]
        for batch, scores in self.scores(corpus, top, together=together):
            lists = selection.keyphrases(batch.candidates, scores, top)
            for place, phrases in zip(batch.places, lists, strict=True):
                found[place] = phrases
        return found

    def corpus(self, documents: Sequence[Document]) -> Corpus:
        return Corpus(documents, self.segmenter, self.dictionary)

    def scores(self, corpus: Corpus, top: int, *, together: bool) -> Iterator[tuple[Batch, Floats]]:
        """Each batch with its phrases' scores. Near-duplicates and phrases far from the top have 0."""
        repeats = _repeats(corpus) if self.method is Method.SUBSTRINGS else None
        wanted = self._preferred_keys
        if repeats is not None:
            wanted = KeySet(np.union1d(wanted.keys, repeats.keys))
        needs_counts = self.method in (*_LEARNING_METHODS, Method.TFIDF)
        for batch in corpus.batches(wanted, together=together and needs_counts):
            candidates = batch.candidates
            favoured = self._preferred_keys.holds(candidates.key)
            if self.method in _LEARNING_METHODS:
                yield batch, self._chances(batch, favoured, top)
            else:
                scores = (
                    _PLAIN_METHODS[self.method](batch)
                    if repeats is None
                    else methods.substrings(batch, repeats)
                )
                scores = _put_first(favoured, scores, candidates.document)
                yield batch, selection.drop_near_duplicates(candidates, scores, favoured, top)

    def _chances(self, batch: Batch, favoured: Bools, top: int) -> Floats:
        candidates = batch.candidates
        log_odds = self.ranker.log_odds(Features.of(candidates, batch.counts), batch.language)
        if self.method is Method.NEURAL:
            log_odds = methods.neural(candidates, log_odds, top, self.model)
        odds = np.exp(log_odds.clip(max=np.log(ACCEPTED_ODDS / PREFERENCE)))
        odds[favoured] = PREFERENCE * odds[favoured].clip(min=LEAST_PREFERRED_ODDS)
        accepted = self.ranker.answered(candidates, True)
        odds[accepted] = ACCEPTED_ODDS
        odds[self.ranker.answered(candidates, False)] = 0
        odds = selection.drop_near_duplicates(candidates, odds, favoured | accepted, top, OVERLAPPED)
        return odds / (1 + odds)

    @cached_property
    def _preferred_keys(self) -> KeySet:
        return KeySet(np.unique(phrase_keys(self.preferred)))


def _put_first(favoured: Bools, scores: Floats, document: Ints) -> Floats:
    """Scores that are no odds cannot be weighed against a preference, so the document's highest is added."""
    highest = np.zeros(document.max(initial=0) + 1, dtype=np.float32)
    np.maximum.at(highest, document, scores)
    return np.where(favoured, scores + highest[document] + 1, scores)


def _repeats(corpus: Corpus) -> Tally:
    """For each maximal substring, the number of documents that hold it."""
    found = repeated_phrases(corpus.all_words())
    keys, first = np.unique(phrase_keys(corpus.slices(found)), return_index=True)
    return Tally(keys, found["documents"].to_numpy()[first].astype(np.float32))
