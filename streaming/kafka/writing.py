"""Sending messages, and knowing that they have arrived."""

import logging
from collections.abc import Iterable
from itertools import islice
from threading import Thread
from typing import Any

import polars as pl
from kafka import errors

from streaming.events import log
from streaming.kafka.cluster import Cluster

# The producer has no back-pressure of its own.
MOST_IN_FLIGHT = 20_000
# Short enough for a worker to keep its place in the group while it tries again.
DELIVERY_SECONDS = 30
TOO_LARGE = (errors.MessageSizeTooLargeError, errors.RecordListTooLargeError)

Outgoing = tuple[bytes | None, bytes | None]
"""A key and a payload."""

AS_JSON = pl.struct(pl.all()).struct.json_encode().cast(pl.Binary)


class Writer:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._producer: Any = None
        self.too_large = 0
        """How many messages were left out, as the client or the topic takes none so large."""

    def close(self) -> None:
        """What `send` has not seen arrive may or may not."""
        producer, self._producer = self._producer, None
        if producer is not None:
            try:
                producer.close(timeout=0)
            except errors.KafkaError:
                # It stays open while it has messages, which it gives up by itself in the end.
                Thread(target=producer.close, daemon=True).start()

    def send(self, topic: str, messages: Iterable[Outgoing]) -> None:
        """Returns once the broker has them all. A topic with an empty name takes none."""
        waiting = iter(messages)
        while topic and (chunk := list(islice(waiting, MOST_IN_FLIGHT))):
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
        """A message that is too large for its topic ends the producer, and fails the later ones with it."""
        refused = self._try(topic, messages)
        if not refused:
            return
        self.close()
        if len(messages) == 1:
            self.too_large += 1
            log("message too large to send", logging.ERROR, topic=topic, bytes=len(messages[0][1] or b""))
            return
        half = len(refused) // 2
        for part in filter(None, [refused[:half], refused[half:]]):
            self._deliver(topic, part)

    def _try(self, topic: str, messages: list[Outgoing]) -> list[Outgoing]:
        """Returns those that were refused for a size."""
        producer = self._producer = self._producer or self._cluster.producer()
        futures, refused = [], []
        for key, payload in messages:
            try:
                futures.append(producer.send(topic, payload, key))
            except TOO_LARGE:
                futures.append(None)
        # `flush` would raise an error whenever the client splits a batch that a topic finds too large.
        for message, future in zip(messages, futures, strict=True):
            if future is None or not (future.succeeded() or _arrives(future)):
                refused.append(message)
        return refused


def _arrives(future: Any) -> bool:
    try:
        future.get(DELIVERY_SECONDS)
    except TOO_LARGE:
        return False
    return True
