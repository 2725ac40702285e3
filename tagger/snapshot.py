"""All that tags depend on besides the article, frozen."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import polars as pl


class TopicModel(Protocol):
    def predict(self, titles: pl.Series, texts: pl.Series) -> pl.Series: ...


@dataclass(frozen=True)
class Snapshot:
    version: str
    """Changes only when something that affects tags does."""
    revision: str
    """The state of the store that it was taken from."""
    concepts: pl.DataFrame
    """The published and approved concepts: `id`, `concept`, and what was learned of each."""
    topics: TopicModel | None = None

    @cached_property
    def names(self) -> dict[str, str]:
        """Each concept's name by its id."""
        return dict(zip(self.concepts["id"].to_list(), self.concepts["concept"].to_list(), strict=True))
