"""What the store keeps of the articles' texts, for the next snapshot to learn from."""

from collections.abc import Iterable

import polars as pl

from streaming.store import Store


def study(store: Store, batches: Iterable[pl.DataFrame]) -> None:
    """Keep the openings of clicked articles and of a sample of the rest. Call it before `load_snapshot`.

    Batches have `id`, `title` and `text`, and may have `url` and `topic`. Studying an article again
    changes nothing.
    """
