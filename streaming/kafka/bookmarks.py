"""What ties a consumer group's offsets to a store, so that they never pass over what the store lacks."""

import re
import secrets
from collections.abc import Collection

from streaming.state import update_state
from streaming.store import Store, keys_of
from streaming.window import TRAFFIC

# The state that tells one store from another. A copy gets its own.
STORE_ID = "store id"
CLIENT_PREFIX = "conceptmine-store-"
NOTHING_STORED = -1
# Beside a committed offset stand the id of its topic, and the offset of the last click that the store had.
NOTE = re.compile(r"topic id (?P<topic_id>\w+), stored to (?P<stored>-?\d+)")


def client_id(store: Store) -> str:
    """The name under which this store's workers appear in their group."""
    return update_state(store, STORE_ID, "", lambda known: known or CLIENT_PREFIX + secrets.token_hex(4))


def why_not_join(group: str, members: Collection[str], own: str) -> str | None:
    if any(member.startswith(CLIENT_PREFIX) and member != own for member in members):
        return (
            f"Workers of another store are in the group {group}, and each store would get only some of "
            "the clicks. Stop them, or name another group with --group or CONCEPTMINE_KAFKA_GROUP."
        )
    return None


def stored_offsets(store: Store, sources: Collection[str]) -> dict[str, int]:
    """For each source, the offset of a click up to which the store has all."""
    records = store.get(TRAFFIC, keys_of(*sources)).select("key", "offset")
    return dict.fromkeys(sources, NOTHING_STORED) | dict(records.iter_rows())


def note_for(topic_id: str, stored: int) -> str:
    return f"topic id {topic_id}, stored to {stored}"


def is_ahead(note: str | None, topic_id: str, stored: int) -> bool:
    """Whether an offset was committed for an earlier topic of this name, or for a store that had more.

    One that a person has set has no note, and is obeyed.
    """
    noted = NOTE.fullmatch(note or "")
    return noted is not None and (noted["topic_id"] != topic_id or int(noted["stored"]) > stored)
