"""Training word vectors, and placing the library's concepts among them."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from conceptmine.discover.corpus import SegmenterName, read_corpus, segmenter_for
from conceptmine.storage import StoreLocation, open_store
from discovery.meanings import Meanings
from discovery.space import Space
from discovery.words import MIN_COUNT
from miner.arrays import Floats
from miner.errors import ConceptMineError
from miner.logs import Inputs, ReadOptions
from streaming.clicked import clicked_documents
from streaming.concepts import CONCEPTS, IS_SERVED, read_families
from streaming.queries import QUERIES
from streaming.store import Store, read_all
from streaming.vectors import VECTORS, Vectors
from tagger.word_sequences import WordSequences
from tagger.word_vectors import DIMENSIONS, unit_rows

# A concept means what its name says, and what the titles most clicked for it say.
TITLES_PER_CONCEPT = 5
CONCEPTS_PER_BATCH = 10_000


@dataclass(frozen=True)
class VectorsResult:
    words: pl.DataFrame
    """Each `word`, its `count` and its `vector`."""
    concepts: int


def vectors(
    corpus: Inputs | None = None,
    *,
    segmenter: SegmenterName = "dictionary",
    min_count: int = MIN_COUNT,
    store: StoreLocation = None,
    options: ReadOptions | None = None,
) -> VectorsResult:
    """Train word vectors and keep them in the store, in place of any it had."""
    with open_store(store) as opened:
        learned = learn_vectors(opened, corpus, segmenter, options, min_count)
        VECTORS.save(opened, learned)
    trained = learned.meanings.vectors
    words = pl.DataFrame({"word": trained.words, "count": trained.counts, "vector": trained.directions})
    return VectorsResult(words.cast({"vector": pl.List(pl.Float32)}), len(learned.concepts.names))


def learn_vectors(
    store: Store,
    corpus: Inputs | None,
    segmenter: SegmenterName,
    options: ReadOptions | None,
    min_count: int = MIN_COUNT,
) -> Vectors:
    texts = read_corpus(corpus, store, options)["whole"]
    meanings = Meanings.learn(WordSequences.of(texts, segmenter_for(segmenter, texts, store)), min_count)
    served = read_all(store, CONCEPTS, [IS_SERVED])
    served = served.sort("audience", "key", descending=[True, False])
    batches = (concept_directions(store, meanings, batch) for batch in served.iter_slices(CONCEPTS_PER_BATCH))
    directions = np.concatenate([np.zeros((0, DIMENSIONS), dtype=np.float32), *batches])
    placed = np.asarray(directions.any(axis=1))
    return Vectors(meanings, Space.of(served["key"].filter(placed), directions[placed]))


def stored_vectors(store: Store) -> Vectors:
    if (loaded := VECTORS.load(store)) is None:
        raise ConceptMineError(
            "The store has no word vectors. Train them with `conceptmine discover vectors`."
        )
    return loaded


def concept_directions(store: Store, meanings: Meanings, concepts: pl.DataFrame) -> Floats:
    families = read_families(store, concepts["key"])
    clicked = clicked_documents(store, families, families.members(store.get(QUERIES, families.query_keys())))
    titles = clicked.drop_nulls("title").group_by(key="root").agg(pl.col("title").head(TITLES_PER_CONCEPT))
    titles = concepts.select("key").join(titles, on="key", how="left", maintain_order="left")
    by_titles = meanings.directions_of(titles["title"].list.join("\n").fill_null(""))
    return unit_rows(meanings.directions_of(concepts["concept"]) + by_titles)
