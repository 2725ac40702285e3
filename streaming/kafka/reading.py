"""Batches of messages from a consumer group's partitions, and their offsets."""

import logging
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

from kafka import ConsumerRebalanceListener, OffsetAndMetadata, TopicPartition, errors

from miner.errors import ConceptMineError
from streaming.events import log
from streaming.kafka import bookmarks
from streaming.kafka.cluster import Cluster, KafkaUnavailable
from streaming.kafka.messages import Messages, source_of
from streaming.store import Store

POLL_MS = 250
POLL_MESSAGES = 20_000
REQUEST_MS = 5_000
JOIN_SECONDS = 10
NO_GENERATION = -1
# Bounds a worker's memory whatever the size of its messages.
BATCH_BYTES = 96 << 20
# A worker that is behind goes on gathering this long past the usual time, unless its batch fills up.
CATCH_UP_SECONDS = 10


class _Rebalances(ConsumerRebalanceListener):  # type: ignore[misc]
    """It runs on the client's own thread, so it only takes note."""

    count = 0
    is_member = False

    def on_partitions_revoked(self, revoked: Collection[TopicPartition]) -> None:
        self.is_member = False

    def on_partitions_assigned(self, assigned: Collection[TopicPartition]) -> None:
        self.count += 1
        self.is_member = True


class Reader:
    """A batch never lacks an earlier message of its partitions that the store also lacks."""

    def __init__(self, cluster: Cluster, store: Store, group: str, topics: Sequence[str]) -> None:
        self.lost = 0
        """How many messages Kafka has deleted before they were read."""
        self._cluster = cluster
        self._store = store
        self._group = group
        self._topics = topics
        self._consumer: Any = None
        self._topic_ids: dict[str, str] = {}
        self._rebalances = _Rebalances()
        self._checked_rebalances = 0
        self._checked_generation = NO_GENERATION
        self._next_offsets: dict[TopicPartition, int] = {}
        self._batch: dict[TopicPartition, Messages] = {}
        self._uncommitted: dict[TopicPartition, OffsetAndMetadata] = {}

    @property
    def rebalances(self) -> int:
        return self._rebalances.count

    @property
    def is_member(self) -> bool:
        return self._consumer is not None and self._rebalances.is_member

    def close(self) -> None:
        consumer, self._consumer = self._consumer, None
        self._batch, self._uncommitted = {}, {}
        if consumer is not None:
            with suppress(errors.KafkaError):
                consumer.close(autocommit=False, timeout_ms=REQUEST_MS)

    def gather(self, most_messages: int, seconds: float, held_topics: Collection[str] = ()) -> list[Messages]:
        """The next batch. The same messages come again until they are `done`."""
        if self._consumer is None:
            self._join()
        started = time.monotonic()
        with self._cluster.explained():
            while (room := self._room(most_messages)) > 0:
                has_more = self._poll(min(room, POLL_MESSAGES), held_topics) and self._is_behind()
                if time.monotonic() - started > seconds + CATCH_UP_SECONDS * has_more:
                    break
        # Fetches go by a topic's name. If its id is still the same afterwards, they came from that topic.
        if self._cluster.topic_ids(self._topics) != self._topic_ids:
            log("topic made again", logging.WARNING, topics=self._topics)
            self.close()
        self._count_lost()
        return list(self._batch.values())

    def idle(self) -> None:
        """Stay in the group, and take no messages."""
        if self._consumer is not None:
            with self._cluster.explained():
                self._poll(1, self._topics)

    def done(self) -> bool:
        """Commit the batch, which the store now has. False if some offsets must wait for the next call."""
        stored = bookmarks.stored_offsets(self._store, [messages.source for messages in self._batch.values()])
        for place, messages in self._batch.items():
            note = bookmarks.note_for(messages.topic_id, stored[messages.source])
            self._uncommitted[place] = OffsetAndMetadata(messages.offsets[-1] + 1, note, -1)
        self._batch = {}
        assigned = self._consumer.assignment() if self._consumer else ()
        # The next owner of a lost partition reads those messages again, and finds them counted.
        self._uncommitted = {
            place: offset for place, offset in self._uncommitted.items() if place in assigned
        }
        if self._uncommitted:
            with self._cluster.explained():
                try:
                    self._consumer.commit(self._uncommitted, timeout_ms=REQUEST_MS)
                except (errors.CommitFailedError, errors.RebalanceInProgressError):
                    return False
            self._uncommitted = {}
        return True

    def lag(self) -> dict[TopicPartition, int] | None:
        """How many messages of each of its partitions are not `done`. None during a rebalance."""
        if not self.is_member or self._checked_rebalances != self.rebalances:
            return None
        with self._cluster.explained():
            assigned = self._consumer.assignment()
            ends = self._consumer.end_offsets(list(assigned), timeout_ms=REQUEST_MS)
            starts = {place: self._position(place) for place in assigned}
        starts |= {place: messages.offsets[0] for place, messages in self._batch.items()}
        lags = {
            place: max(end - start, 0) for place, end in ends.items() if (start := starts[place]) is not None
        }
        return lags if len(lags) == len(assigned) else None

    def _join(self) -> None:
        self._topic_ids = self._cluster.topic_ids(self._topics)
        client_id = bookmarks.client_id(self._store)
        # A worker that has been running does not give way to a newcomer.
        members = [] if self.rebalances else self._cluster.members_of(self._group)
        if cause := bookmarks.why_not_join(self._group, members, client_id):
            raise ConceptMineError(cause)
        self._rebalances.is_member = False
        self._consumer = self._cluster.consumer(self._group, client_id)
        self._consumer.subscribe(self._topics, listener=self._rebalances)
        # A leader that knows no partitions yet would hand out none.
        with self._cluster.explained():
            for topic in self._topics:
                self._consumer.partitions_for_topic(topic)

    def _room(self, most_messages: int) -> int:
        if sum(messages.size for messages in self._batch.values()) >= BATCH_BYTES:
            return 0
        return most_messages - sum(len(messages.offsets) for messages in self._batch.values())

    def _poll(self, most_messages: int, held_topics: Collection[str]) -> bool:
        consumer = self._consumer
        # A rebalance on the client's own thread can take a partition away between two calls.
        with suppress(KeyError):
            consumer.pause(*(place for place in consumer.assignment() if place.topic in held_topics))
            consumer.resume(*(place for place in consumer.paused() if place.topic not in held_topics))
        polled = consumer.poll(POLL_MS, most_messages) or self._finish_joining()
        is_checked = self._checked_rebalances == self.rebalances
        for place, records in polled.items():
            if is_checked and place.topic not in held_topics:
                self._add(place, records)
            else:
                self._seek(place, records[0].offset)
        if not is_checked:
            self._check_offsets()
        return bool(polled)

    def _finish_joining(self) -> dict[TopicPartition, list[Any]]:
        """kafka-python loses the result of a join that ends between two polls, and may never join again.

        So poll without a pause until it has ended. If the result is lost all the same, start afresh.
        """
        generation, deadline = self._generation(), time.monotonic() + JOIN_SECONDS
        polled: dict[TopicPartition, list[Any]] = {}
        while not (polled or self.is_member):
            if time.monotonic() > deadline:
                if self._generation() == generation not in (NO_GENERATION, self._checked_generation):
                    self.close()
                    raise KafkaUnavailable(f"The group {self._group} gave no partitions. Joining it again.")
                break
            polled = self._consumer.poll(POLL_MS, 1)
        return polled

    def _generation(self) -> int:
        return int(self._consumer.group_metadata().generation_id)

    def _add(self, place: TopicPartition, records: Sequence[Any]) -> None:
        messages = self._batch.get(place)
        # After a rebalance, a partition starts again from its committed offset.
        if messages is None or records[0].offset <= messages.offsets[-1]:
            messages = self._batch[place] = Messages(
                place.topic, place.partition, self._topic_ids[place.topic]
            )
        messages.extend(records)

    def _check_offsets(self) -> None:
        """Go back where the group is ahead of a topic that was made again, or of a new or restored store."""
        consumer, generation = self._consumer, self._generation()
        rebalances, assigned = self.rebalances, consumer.assignment()
        sources = {place: source_of(self._topic_ids[place.topic], place.partition) for place in assigned}
        stored = bookmarks.stored_offsets(self._store, sources.values())
        self._next_offsets = {}
        for place, source in sources.items():
            committed = consumer.committed(place, metadata=True, timeout_ms=REQUEST_MS)
            if committed is None:
                continue
            offset = committed.offset
            if bookmarks.is_ahead(committed.metadata, self._topic_ids[place.topic], stored[source]):
                first = consumer.beginning_offsets([place], timeout_ms=REQUEST_MS)[place]
                offset = first if stored[source] == bookmarks.NOTHING_STORED else stored[source] + 1
                self._seek(place, offset)
                log("reading what the store lacks", logging.WARNING, **place._asdict(), offset=offset)
            self._next_offsets[place] = offset
        self._checked_rebalances, self._checked_generation = rebalances, generation
        log("partitions assigned", partitions=[f"{topic}-{number}" for topic, number in sorted(assigned)])

    def _count_lost(self) -> None:
        """The client passes over what retention has deleted without a word. Transactions leave gaps too."""
        for place, messages in self._batch.items():
            start, end = self._next_offsets.get(place, messages.offsets[0]), messages.offsets[-1] + 1
            if messages.missing_between(start, end):
                with self._cluster.explained():
                    first = self._consumer.beginning_offsets([place], timeout_ms=REQUEST_MS)[place]
                if lost := messages.missing_between(start, min(first, end)):
                    self.lost += lost
                    log("messages deleted before they were read", logging.ERROR, **place._asdict(), lost=lost)
            self._next_offsets[place] = end

    def _seek(self, place: TopicPartition, offset: int) -> None:
        with suppress(ValueError, KeyError):
            self._consumer.seek(place, offset)

    def _position(self, place: TopicPartition) -> int | None:
        with suppress(errors.IllegalStateError, KeyError):
            position: int | None = self._consumer.position(place, timeout_ms=POLL_MS)
            return position
        return None

    def _is_behind(self) -> bool:
        with suppress(errors.IllegalStateError, KeyError):
            return any(
                (self._position(place) or 0) < (self._consumer.highwater(place) or 0)
                for place in self._consumer.assignment() - self._consumer.paused()
            )
        return False
