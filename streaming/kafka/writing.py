"""Sending messages, and knowing that they have arrived."""

import logging
from collections.abc import Iterable
from itertools import islice
from typing import Any

import polars as pl
from kafka import errors

from streaming.events import log
from streaming.kafka.cluster import Cluster

# The producer has no back-pressure of its own.
MOST_IN_FLIGHT = 20_000
# Short enough for a worker to keep its place in the group while it tries again.
DELIVERY_SECONDS = 30

Outgoing = tuple[bytes | None, bytes | None]
"""A key and a payload."""

AS_JSON = pl.struct(pl.all()).struct.json_encode().cast(pl.Binary)


class Writer:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._producer: Any = None

    def close(self) -> None:
        """What `send` has not seen arrive is given up."""
        producer, self._producer = self._producer, None
        if producer is not None:
            producer.close(timeout=0)

    def send(self, topic: str, messages: Iterable[Outgoing]) -> None:
        """Returns once the broker has them all. A topic with an empty name takes none."""
        waiting = iter(messages)
        while topic and (chunk := list(islice(waiting, MOST_IN_FLIGHT))):
            self._producer = self._producer or self._cluster.producer()
            with self._cluster.explained():
                try:
                    self._deliver(topic, chunk)
                except errors.KafkaError:
                    # An idempotent producer may never recover from a failed delivery.
                    self.close()
                    # Otherwise a topic that someone has deleted would hold up its sender for good.
                    self._cluster.ensure_topic(topic)
                    raise

    def _deliver(self, topic: str, messages: list[Outgoing]) -> None:
        futures = []
        for key, payload in messages:
            try:
                futures.append(self._producer.send(topic, payload, key))
            except errors.MessageSizeTooLargeError:
                log("message too large to send", logging.ERROR, topic=topic, bytes=len(payload or b""))
        self._producer.flush(DELIVERY_SECONDS)
        for future in futures:
            if not future.succeeded():
                future.get(DELIVERY_SECONDS)
