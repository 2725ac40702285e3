"""Proposes links: pairs of documents with the phrases that join them."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from tagger.keyphrases.batches import Corpus
from tagger.keyphrases.distances import Distances
from tagger.keyphrases.extraction import Extractor
from tagger.keyphrases.selection import best
from tagger.keyphrases.spellings import spelling_keys

# A phrase joins two documents if it is among this many keyphrases of both.
KEYPHRASES = 30
# A phrase in more documents is a category, not a link, and its pairs would swamp the rest.
MAX_DOCUMENTS = 50
# Folders further apart than this are all simply far.
FAR_FOLDERS = 4


def suggest_links(
    corpus: Corpus, extractor: Extractor, distances: Distances, ids: Sequence[str]
) -> pl.DataFrame:
    """Pairs that are far apart come first, and of those the pairs whose phrases are worth most."""
    phrases = _shared_phrases(corpus, extractor)
    pairs = (
        phrases.join(phrases.select("spelling", target="source", target_phrase="phrase"), on="spelling")
        .filter(pl.col("source") < pl.col("target"))
        .sort("documents", "chance", "phrase", descending=[False, True, False])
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
    """Each document's keyphrases, with the number of `documents` that hold any spelling of them."""
    uses = [pl.DataFrame(schema={"source": pl.Int64, "key": pl.UInt64})]
    chosen = [uses[0].with_columns(chance=pl.lit(0, pl.Float32), phrase=pl.lit(""))]
    for batch, scores in extractor.scores(corpus, KEYPHRASES, together=True):
        candidates = batch.candidates
        uses.append(pl.DataFrame({"source": batch.places[candidates.document], "key": candidates.key}))
        rows = best(candidates.document, scores, KEYPHRASES)
        texts = pl.Series(candidates.words.slices(*(edge[rows] for edge in candidates.span)), dtype=pl.String)
        chosen.append(uses[-1][rows].with_columns(chance=scores[rows].astype(np.float32), phrase=texts))

    phrases = pl.concat(chosen)
    phrases = phrases.with_columns(spelling=spelling_keys(phrases["phrase"].to_list()))
    holders = pl.concat(uses).join(phrases.select("key", "spelling").unique(), on="key")
    counts = holders.group_by("spelling").agg(documents=pl.col("source").n_unique().cast(pl.Int64))
    return (
        phrases.unique(["source", "spelling"], keep="first", maintain_order=True)
        .join(counts.filter(pl.col("documents").is_between(2, MAX_DOCUMENTS)), on="spelling")
        .with_columns(worth=1 / pl.col("documents"))
    )
