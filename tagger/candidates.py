"""Gathers, for each article of a batch, the concepts that it may belong to and what speaks for each."""

import numpy as np
import polars as pl

from miner.arrays import Ints, owners
from tagger.batch import Batch
from tagger.cases import Cases
from tagger.entities import Entities
from tagger.inference import infer
from tagger.membership import match
from tagger.rows import Values, maxima
from tagger.semantic import Meanings
from tagger.snapshot import TagModel

# Less near than this by the keys of its profile, a concept gets no tag for nearness.
LEAST_TITLE_COSINE, LEAST_TEXT_COSINE = 0.15, 0.03
# The nearest concepts that are judged for each article.
MOST_BY_TITLE, MOST_BY_TEXT = 5, 12


def gather(
    batch: Batch, entities: Entities, documents: list[list[str]], model: TagModel, meanings: Meanings | None
) -> Cases:
    """`documents` are the articles' `document_keys`."""
    clicked_row, clicked_concept, trust = _clicks(batch, documents, model)
    matches = match(batch, entities, model.members)
    inferences = infer(batch, entities, model.knowledge.names)
    proposed = [
        (clicked_row, clicked_concept),
        (matches.row, matches.concept),
        (inferences.row, inferences.concept),
        model.title_profiles.nearest(batch.title_vectors, least=LEAST_TITLE_COSINE, most=MOST_BY_TITLE),
        model.text_profiles.nearest(batch.text_vectors, least=LEAST_TEXT_COSINE, most=MOST_BY_TEXT),
    ]
    if meanings:
        vectors = meanings.encode(batch)
        proposed.append(meanings.nearest(vectors))

    cases = Cases(batch, model.knowledge, *proposed)
    cases.clicked = maxima(cases.find(clicked_row, clicked_concept), trust, len(cases))
    cases.title_cosine = model.title_profiles.cosines(batch.title_vectors, cases.row, cases.concept)
    cases.text_cosine = model.text_profiles.cosines(batch.text_vectors, cases.row, cases.concept)
    cases.has_subject = entities.has_subject[cases.row]
    cases.matches, cases.inferences = matches, inferences
    if meanings:
        cases.meaning = meanings.compare(vectors, cases.row, cases.concept)
    return cases


def document_keys(articles: pl.DataFrame) -> list[list[str]]:
    """For each article, what a click may know it by: its id, its URL, or that URL's path."""
    ids: list[str] = articles["id"].to_list()
    urls = articles["url"].to_list() if "url" in articles.columns else [None] * len(ids)
    addresses = [url or (id_ if "://" in id_ else None) for id_, url in zip(ids, urls, strict=True)]
    if not any(addresses):
        return [[id_] for id_ in ids]
    from miner.logs.urls import canonical_urls

    canonical = canonical_urls(pl.Series(addresses, dtype=pl.String)).to_list()
    return [
        [id_, url, address, "/" + url.partition("/")[2]] if url and address else [id_]
        for id_, url, address in zip(ids, canonical, addresses, strict=True)
    ]


def _clicks(batch: Batch, documents: list[list[str]], model: TagModel) -> tuple[Ints, Ints, Values]:
    """The row, concept and trust of each click on these articles."""
    which, concept, trust = model.documents.follow(key for keys in documents for key in keys)
    row = owners(np.fromiter(map(len, documents), np.int64))[which]
    title_row, title_concept, title_trust = model.titles.follow(each.title.key() for each in batch.readings)
    return np.append(row, title_row), np.append(concept, title_concept), np.append(trust, title_trust)
