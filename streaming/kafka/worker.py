"""A worker: gather a batch, store it, send what follows from it, and only then commit its offsets."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from threading import Event
from typing import TypeVar

import polars as pl

from streaming.concepts import CONCEPTS, IS_SERVED
from streaming.events import log
from streaming.health import STARTING
from streaming.indexing.index import TitleLookup
from streaming.ingest import finish_notes
from streaming.kafka.articles import ArticleTagger, read_articles
from streaming.kafka.clicks import read_clicks, store_clicks
from streaming.kafka.cluster import Cluster, KafkaUnavailable
from streaming.kafka.messages import Messages
from streaming.kafka.options import StreamOptions
from streaming.kafka.reading import Reader
from streaming.kafka.upkeep import PatientIndex, Upkeep
from streaming.kafka.writing import AS_JSON, Writer
from streaming.metrics import MeasuredStore, Metrics, MiningMetrics, TaggingMetrics
from streaming.pacing import Pace
from streaming.rules import read_rules
from streaming.store import Store, StoreUnavailable

RETRY_SECONDS = 1
LIBRARY_SECONDS = 10
# Busy or idle, the log shows this often what has become of the messages.
SUMMARY_SECONDS = 60

Result = TypeVar("Result")
Outage = StoreUnavailable | KafkaUnavailable


class _Stopped(Exception):
    pass


class Worker:
    def __init__(
        self,
        store: Store,
        cluster: Cluster,
        index: TitleLookup | None,
        options: StreamOptions,
        metrics: Metrics,
    ) -> None:
        self._store = MeasuredStore(store, metrics)
        self._cluster = cluster
        self._options = options
        self._metrics = metrics
        self._mining = MiningMetrics(metrics)
        self._tagging = TaggingMetrics(metrics) if options.articles_topic else None
        self._reader = Reader(cluster, self._store, options.group, options.inputs())
        self._writer = Writer(cluster)
        self._upkeep = Upkeep(self._store, self._writer, PatientIndex(index, metrics), options)
        self._tagger = ArticleTagger(self._store)
        self._counting, self._summing_up = Pace(LIBRARY_SECONDS), Pace(SUMMARY_SECONDS)
        self._outcomes: Counter[str] = Counter()
        self._stop = Event()
        self._model: int | None = None
        self._settled_at: int | None = None
        self._has_concepts = False

    def run(self, stop: Event, *, drain: bool = False) -> Counter[str]:
        """Until `stop` is set or, with `drain`, no message is left. Returns their counts by outcome."""
        self._stop = stop
        for topic in self._options.outputs():
            self._cluster.ensure_topic(topic)
        for topic in self._options.click_topics:
            self._cluster.check_keeps_all(topic)
        if drain:
            self._cluster.topic_ids(self._options.inputs())
        with closing(self._reader), closing(self._writer), suppress(_Stopped):
            while not stop.is_set():
                is_idle = self._step(0 if drain else self._options.batch_seconds)
                if drain and is_idle:
                    self._persist(lambda: self._upkeep.run(self._between_chores, at_once=True))
                    if self._step(0):
                        break
                with suppress(StoreUnavailable, KafkaUnavailable), self._reporting_outages():
                    self._upkeep.run(self._between_chores)
        with suppress(StoreUnavailable):
            self._upkeep.lease.release()
        log("stopped", **self._outcomes)
        return +self._outcomes

    def _step(self, seconds: float) -> bool:
        """Deal with one batch. Returns whether there was nothing to do, now or later."""
        self._persist(self._look_at_store)
        # Articles wait in their topic until there is a concept to tag them with.
        held = [] if self._has_concepts else [self._options.articles_topic]
        batch = self._persist(lambda: self._reader.gather(self._options.batch_messages, seconds, held))
        if batch:
            with self._mining.batch_seconds.time():
                self._process(batch)
            self._mining.last_batch.set_to_current_time()
        is_committed, lag = self._persist(self._reader.done), self._persist(self._measure_lag)

        for server in ("store", "kafka"):
            if self._metrics.health.report(server, present=False):
                log(f"{server} available")
        self._metrics.health.report("joining the group", present=not self._reader.is_member)
        self._metrics.health.report(STARTING, present=False)
        if self._summing_up.is_due():
            with self._summing_up.running():
                log("running", lag=lag and sum(lag.values()), **self._outcomes)
        is_caught_up = lag is not None and not any(lag[topic] for topic in lag if topic not in held)
        if self._tagging and lag is not None and not lag[self._options.articles_topic]:
            self._tagging.current_at.set_to_current_time()
        return is_caught_up and is_committed and not batch and self._settled_at == self._reader.rebalances

    def _process(self, batch: Sequence[Messages]) -> None:
        options = self._options
        clicks = read_clicks(
            [each for each in batch if each.topic != options.articles_topic], options.reading
        )
        articles = read_articles(
            [each for each in batch if each.topic == options.articles_topic], options.reading
        )

        self._persist(lambda: self._upkeep.look_up_titles(clicks.clicks))
        outcomes = self._persist(
            lambda: store_clicks(self._store, clicks.clicks, options.user_ids, self._mining)
        )
        tags = self._persist(lambda: self._tagger.tag(articles))
        self._persist(lambda: self._writer.send(options.tags_topic, tags))
        letters = pl.concat([clicks.dead_letters, articles.dead_letters])
        self._send_dead_letters(letters)

        outcomes.update(dropped=clicks.dropped, unreadable=len(letters))
        outcomes["article"] = sum(len(messages.offsets) for messages in batch) - outcomes.total()
        outcomes["lost"] = self._reader.lost - self._outcomes["lost"]
        self._outcomes.update(outcomes)
        for outcome, count in outcomes.items():
            self._mining.messages.labels(outcome).inc(count)
        if self._tagging:
            self._tagging.articles.inc(len(articles.articles))

    def _send_dead_letters(self, letters: pl.DataFrame) -> None:
        for cause in letters.group_by("cause").agg(pl.all().first(), messages=pl.len()).iter_rows(named=True):
            log("unreadable messages", logging.WARNING, **cause)
        # The key lets a compacted topic drop the letters that a replay repeats.
        key = pl.concat_str("topic", "partition", "offset", separator="/").cast(pl.Binary)
        messages = letters.select(key=key, payload=AS_JSON).rows()
        self._persist(lambda: self._writer.send(self._options.dead_letter_topic, messages))

    def _look_at_store(self) -> None:
        rules = read_rules(self._store)
        self._mining.show_rules(rules)
        if rules.model.number != self._model:
            self._model = rules.model.number
            log("model in use", version=self._model)
        # A rebalance may mean that a worker has died in the middle of a batch.
        if self._settled_at != (rebalances := self._reader.rebalances):
            finish_notes(self._store)
            self._settled_at = rebalances
        if self._options.articles_topic and not self._has_concepts:
            self._has_concepts = self._store.count(CONCEPTS, [IS_SERVED]) > 0
        if self._counting.is_due():
            with self._counting.running():
                self._mining.count_library(self._store)

    def _measure_lag(self) -> Counter[str] | None:
        """By topic. None if it cannot be known just now."""
        by_partition = self._reader.lag()
        if by_partition is None:
            return None
        self._mining.lag.clear()
        by_topic: Counter[str] = Counter()
        for (topic, partition), lag in by_partition.items():
            self._mining.lag.labels(topic, partition).set(lag)
            by_topic[topic] += lag
        return by_topic

    def _between_chores(self) -> None:
        if self._stop.is_set():
            raise _Stopped
        self._step(0)

    def _persist(self, action: Callable[[], Result]) -> Result:
        """Repeat an action until the server that it needs is back. Meanwhile, stay in the group."""
        while True:
            with suppress(StoreUnavailable, KafkaUnavailable), self._reporting_outages():
                return action()
            # What is not committed is read again by the next worker.
            if self._stop.wait(RETRY_SECONDS):
                raise _Stopped
            with suppress(StoreUnavailable, KafkaUnavailable):
                self._reader.idle()
                self._measure_lag()

    @contextmanager
    def _reporting_outages(self) -> Iterator[None]:
        self._metrics.health.beat()
        try:
            yield
        except StoreUnavailable as error:
            # A batch that was cut short has left a note.
            self._settled_at = None
            self._report("store", error)
            raise
        except KafkaUnavailable as error:
            self._metrics.errors.labels("kafka").inc()
            self._report("kafka", error)
            raise

    def _report(self, server: str, error: Outage) -> None:
        if self._metrics.health.report(server, present=True):
            log(f"{server} unavailable", logging.WARNING, cause=str(error))
