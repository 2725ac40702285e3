"""The messages of one partition in a batch."""

from array import array
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any


def source_of(topic_id: str, partition: int) -> str:
    """The name under which the store knows a partition."""
    return f"{topic_id}-{partition}"


@dataclass
class Messages:
    """All that Kafka holds of a partition, from one offset to another."""

    topic: str
    partition: int
    topic_id: str
    # Python's own integers would lie among the payloads, and keep their memory from being given back.
    offsets: "array[int]" = field(default_factory=lambda: array("q"))
    milliseconds: "array[int]" = field(default_factory=lambda: array("q"))
    """Their times, as Kafka has them."""
    keys: list[bytes | None] = field(default_factory=list)
    payloads: list[bytes | None] = field(default_factory=list)
    size: int = 0

    @property
    def source(self) -> str:
        return source_of(self.topic_id, self.partition)

    def extend(self, records: Sequence[Any]) -> None:
        self.offsets.extend([record.offset for record in records])
        self.milliseconds.extend([record.timestamp for record in records])
        self.keys += [record.key for record in records]
        self.payloads += [record.value for record in records]
        self.size += sum(record.serialized_value_size + record.serialized_key_size for record in records)

    def missing_between(self, start: int, end: int) -> int:
        """How many offsets from `start` up to `end` have no message here."""
        return max(end - start, 0) - max(bisect_left(self.offsets, end) - bisect_left(self.offsets, start), 0)

    def keep_only_offsets(self) -> None:
        """Once they have been read, their memory is better spent on mining."""
        self.keys, self.payloads = [], []
