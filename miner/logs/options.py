"""What a user can say about an input that the input does not say itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import webencodings

from miner.errors import ConceptMineError

DateOrder = Literal["day-first", "month-first"]

USUAL_ENCODINGS = "gb18030, big5, shift_jis, utf-16le or windows-1252"
ARTICLE_PREFIX = "article."


@dataclass(frozen=True)
class ReadOptions:
    layout: str | None = None
    """A name in `LAYOUTS`. By default the columns decide."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """For a field, the column that holds it, with dots for nested fields. An empty name ignores the field."""
    encoding: str = "utf-8"
    """Of text without a byte-order mark."""
    date_order: DateOrder | None = None
    """How to read 01/02/2026. By default the file's other dates decide."""
    base_url: str | None = None
    """What relative URLs, and the paths in a folder of articles, are relative to."""
    articles_encoding: str = "utf-8"
    """Of the articles that give a log its titles. Their columns are named as `article.title`."""
    verbatim: bool = False
    """Whether the titles and texts of a table stay as written, so that offsets count in the user's text."""

    def __post_init__(self) -> None:
        for encoding in (self.encoding, self.articles_encoding):
            if webencodings.lookup(encoding) is None:
                raise ConceptMineError(f"Unknown encoding {encoding}. Give a name such as {USUAL_ENCODINGS}.")
        if self.date_order not in (None, "day-first", "month-first"):
            raise ConceptMineError(f"--date-order is day-first or month-first, not {self.date_order}.")

    def for_articles(self) -> "ReadOptions":
        """The options for the articles beside a log."""
        columns = {
            name.removeprefix(ARTICLE_PREFIX): column
            for name, column in self.columns.items()
            if name.startswith(ARTICLE_PREFIX)
        }
        return replace(self, columns=columns, encoding=self.articles_encoding)
