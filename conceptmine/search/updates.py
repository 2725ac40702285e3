"""Asking an index for what was updated lately, by the user's own field of update times."""

import time
from dataclasses import dataclass

from conceptmine.search.server import Json

# Writes become searchable late and out of order, and the clocks that date them differ.
OVERLAP_SECONDS = 120


@dataclass(frozen=True)
class Mark:
    """The greatest update time that a search has seen. Dates are in milliseconds."""

    value: int | None = None
    first_seen_at: float = 0.0
    is_settled: bool = False
    """It was still the greatest when all earlier writes must have shown up."""

    def advanced(self, greatest: int | None) -> "Mark":
        if greatest != self.value:
            return Mark(greatest, time.monotonic())
        return Mark(self.value, self.first_seen_at, time.monotonic() - self.first_seen_at > OVERLAP_SECONDS)


def greatest_search(field: str, is_date: bool) -> Json:
    # One article dated 2099 must not hide every later edit.
    query = {"range": {field: {"lte": "now"}}} if is_date else {"exists": {"field": field}}
    order = {"order": "desc", "numeric_type": "date"} if is_date else {"order": "desc"}
    return {"query": query, "sort": [{field: order}], "size": 1, "_source": False}


def since(mark: Mark, field: str, is_date: bool) -> Json:
    if mark.value is None:
        return {"exists": {"field": field}}
    overlap = OVERLAP_SECONDS * 1000 if is_date else 0
    bound: Json = {"gt": mark.value} if mark.is_settled else {"gte": mark.value - overlap}
    return {"range": {field: bound | ({"format": "epoch_millis"} if is_date else {})}}
