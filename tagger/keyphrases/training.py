"""Learns a filter for each language from documents with gold phrases."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from miner.arrays import Bools, Ints, owners
from tagger.keyphrases.batches import Corpus
from tagger.keyphrases.features import Features
from tagger.keyphrases.filter import Filter, fit_filter
from tagger.keyphrases.keys import NO_KEYS, in_document
from tagger.keyphrases.vocabulary import Language, phrase_keys


def train(corpus: Corpus, gold: Sequence[Sequence[str]]) -> dict[Language, Filter]:
    """A filter for each language in which some candidates are gold and some are not.

    `gold` lists each document's phrases in every accepted spelling.
    """
    owner = owners(np.array([len(phrases) for phrases in gold], dtype=np.int64))
    gold_keys = in_document(phrase_keys([phrase for phrases in gold for phrase in phrases]), owner)
    examples: dict[Language, list[tuple[Features, Bools, Ints]]] = defaultdict(list)
    for batch in corpus.batches(NO_KEYS, together=True):
        candidates = batch.candidates
        document = batch.places[candidates.document]
        is_gold = np.isin(in_document(candidates.key, document), gold_keys)
        # A document with no gold candidate may simply be unlabelled, so it says nothing against any phrase.
        labelled = np.isin(document, document[is_gold])
        # Each document is seen with the corpus and alone, since the filter will be used both ways.
        for counts in (batch.counts, None) if labelled.any() else ():
            features = Features.of(candidates, counts)[labelled]
            examples[batch.language].append((features, is_gold[labelled], document[labelled]))

    filters = {}
    for language, parts in examples.items():
        features_of_parts, labels, owners_of_parts = zip(*parts, strict=True)
        is_gold, document = np.concatenate(labels), np.concatenate(owners_of_parts)
        if not is_gold.all():
            filters[language] = fit_filter(Features.join(features_of_parts), is_gold, document)
    return filters
