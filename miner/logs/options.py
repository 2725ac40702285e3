"""What a user can say about an input that the input does not say itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import webencodings

from miner.errors import ConceptMineError

DateOrder = Literal["day-first", "month-first"]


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

    def __post_init__(self) -> None:
        if webencodings.lookup(self.encoding) is None:
            raise ConceptMineError(
                f"Unknown encoding {self.encoding}. Give a name such as utf-8, utf-16le, gb18030, big5, "
                "shift_jis or windows-1252."
            )
        if self.date_order not in (None, "day-first", "month-first"):
            raise ConceptMineError(f"--date-order is day-first or month-first, not {self.date_order}.")
