"""Taking in clicks as they happen, without Kafka."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from conceptmine.storage import StoreLocation, open_store
from miner.errors import ConceptMineError
from miner.logs import read_messages
from streaming.intake import take_clicks
from streaming.store import Store

Clicks = Sequence[Mapping[str, object]]


class NoUsableClick(ConceptMineError):
    pass


@dataclass(frozen=True)
class DroppedClick:
    index: int
    cause: str


@dataclass(frozen=True)
class Receipt:
    accepted: int
    dropped: list[DroppedClick]
    lacking_user: int
    """Where other clicks have user ids, these count as clicks but as no user."""
    repeated: bool
    """The key had been taken before, so nothing was counted now."""


def add_clicks(
    clicks: Clicks, *, key: str, user_ids: bool | None = None, store: StoreLocation = None
) -> Receipt:
    """Count and mine these clicks, once however often they are sent under this key.

    `user_ids` says whether the log that they are from has user ids. By default, the store's clicks tell.
    """
    with open_store(store) as opened:
        return receive(opened, clicks, key, user_ids)


def receive(store: Store, clicks: Clicks, key: str, user_ids: bool | None = None) -> Receipt:
    if not key:
        raise ConceptMineError("The key cannot be empty. Give each batch its own, such as a UUID.")
    cleaned = read_messages([json.dumps(click, default=str).encode() for click in clicks], range(len(clicks)))
    dropped = [DroppedClick(*row) for row in cleaned.dropped.select("line", "cause").iter_rows()]
    if cleaned.clicks.is_empty():
        causes = ", ".join(f"{cause} ({count})" for cause, count in Counter(d.cause for d in dropped).items())
        raise NoUsableClick(f"No click is usable: {causes or 'there are none'}.")
    taken = take_clicks(store, key, cleaned.clicks, user_ids)
    return Receipt(len(cleaned.clicks), dropped, taken.lacking_user, taken.is_repeat)
