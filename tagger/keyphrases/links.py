"""Proposes links: pairs of documents with the phrases that join them."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from tagger.keyphrases.batches import Corpus
from tagger.keyphrases.distances import Distances
from tagger.keyphrases.extraction import Extractor
from tagger.keyphrases.selection import best
from tagger.keyphrases.spellings import spelling_keys

# A phrase joins two documents if both hold it and it is among this many keyphrases of either.
KEYPHRASES = 15
# In a short text, even the top of the list reaches down to words like `way`.
MIN_CHANCE = 0.03
# A phrase in more documents is a category, not a link, and its pairs would swamp the rest.
MAX_DOCUMENTS = 50
# Folders further apart than this are all simply far.
FAR_FOLDERS = 4

_USES = {"source": pl.Int32, "key": pl.UInt64, "chance": pl.Float32} | dict.fromkeys(
    ("field", "start", "end"), pl.Int32
)


def suggest_links(
    corpus: Corpus, extractor: Extractor, distances: Distances, ids: Sequence[str]
) -> pl.DataFrame:
    """Pairs that are far apart come first, and of those the pairs whose phrases are worth most."""
    uses = _shared_phrases(corpus, extractor)
    others = uses.select("spelling", target="source", target_phrase="phrase", target_chance="chance")
    stressed = uses.filter(pl.col("chance") > 0)
    # A join of all uses would pair up the documents that only mention a phrase, which is most of them.
    joined = pl.concat(
        [
            stressed.join(others, on="spelling"),
            uses.filter(pl.col("chance") == 0).join(
                others.filter(pl.col("target_chance") > 0), on="spelling"
            ),
        ]
    )
    pairs = (
        joined.filter(pl.col("source") < pl.col("target"))
        .sort(
            "documents", pl.col("chance") + pl.col("target_chance"), "phrase", descending=[False, True, False]
        )
        .group_by("source", "target")
        .agg(
            pl.first("phrase"),
            score=pl.sum("worth"),
            phrases=pl.struct("phrase", "target_phrase", "documents", "worth"),
        )
    )
    places = pairs.select("source", "target").rows()
    pairs = pairs.with_columns(
        pl.col("score").round(6),
        links_apart=pl.Series([distances.links_apart(*pair) for pair in places], dtype=pl.Int64),
        folders_apart=pl.Series([distances.folders_apart(*pair) for pair in places], dtype=pl.Int64),
    )
    order = "links_apart", pl.col("folders_apart").clip(upper_bound=FAR_FOLDERS), "score", "source", "target"
    pairs = pairs.sort(order, descending=[True, True, True, False, False])
    names = pl.Series(ids, dtype=pl.String)
    pairs = pairs.with_columns(source=names.gather(pairs["source"]), target=names.gather(pairs["target"]))
    return pairs.select("source", "target", "phrase", "score", "links_apart", "folders_apart", "phrases")


def _shared_phrases(corpus: Corpus, extractor: Extractor) -> pl.DataFrame:
    """Each document's use of each phrase that is some document's keyphrase, and is in a few `documents`."""
    uses = pl.concat([pl.DataFrame(schema=_USES), *_uses(corpus, extractor)])
    chosen = uses.filter(pl.col("chance") > 0).unique("key", keep="first", maintain_order=True)
    spellings = chosen.select("key", spelling=spelling_keys(corpus.slices(chosen)))
    shared = (
        uses.join(spellings, on="key")
        .sort("chance", "field", "start", descending=[True, False, False])
        .unique(["source", "spelling"], keep="first")
        .with_columns(documents=pl.len().over("spelling").cast(pl.Int64))
        .filter(pl.col("documents").is_between(2, MAX_DOCUMENTS))
    )
    return shared.with_columns(
        worth=1 / pl.col("documents"), phrase=pl.Series(corpus.slices(shared), dtype=pl.String)
    )


def _uses(corpus: Corpus, extractor: Extractor) -> Iterator[pl.DataFrame]:
    """Every candidate of every document. Its `chance` is 0 unless it is one of the keyphrases."""
    for batch, scores in extractor.scores(corpus, KEYPHRASES, together=True):
        candidates = batch.candidates
        rows = best(candidates.document, scores * (scores >= MIN_CHANCE), KEYPHRASES)
        chance = np.zeros_like(scores)
        chance[rows] = scores[rows]
        source = batch.places[candidates.document]
        field, start, end = candidates.words.offsets(*candidates.span)
        yield pl.DataFrame([source, candidates.key, chance, 2 * source + field % 2, start, end], _USES)
