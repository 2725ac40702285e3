"""The Prometheus metrics of long-running processes. No label holds users' text.

Each process registers only the groups that it keeps current, so that a tagger never reports a model of 0.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import get_args

import polars as pl
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from miner.candidates import METHODS
from miner.mining import THRESHOLD
from streaming.concepts import CONCEPTS, IS_SERVED
from streaming.health import Health
from streaming.publishing import Status
from streaming.queries import LONG_AGO
from streaming.rules import Rules
from streaming.store import Collection, Order, Store, StoreUnavailable, Where
from streaming.window import latest_busy_day

SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)
OUTCOMES = ("counted", "repeated", "expired", "dropped", "unreadable", "article", "lost")
ERRORS = ("store", "index", "kafka")


class Metrics:
    """What every process reports. Its counters start at 0, so that `rate` sees the first event."""

    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        self.health = Health()
        ProcessCollector(registry=self.registry)
        self.errors = self.counter("errors", "Failed calls, by the server that failed.", kind=ERRORS)
        self.store_seconds = self.histogram("store_seconds", "The time of a call to the store.", "operation")
        self.gauge("ready", "1 while the process can do its work.").set_function(self.health.is_ready)

    def counter(self, name: str, meaning: str, **label: Sequence[str]) -> Counter:
        counter = Counter(f"conceptmine_{name}", meaning, list(label), registry=self.registry)
        for values in label.values():
            for value in values:
                counter.labels(value)
        return counter

    def gauge(self, name: str, meaning: str, *labels: str) -> Gauge:
        return Gauge(f"conceptmine_{name}", meaning, labels, registry=self.registry)

    def histogram(self, name: str, meaning: str, *labels: str) -> Histogram:
        return Histogram(f"conceptmine_{name}", meaning, labels, registry=self.registry, buckets=SECONDS)


class TaggingMetrics:
    def __init__(self, metrics: Metrics) -> None:
        self.articles = metrics.counter("articles_tagged", "Articles whose tags were written or sent.")
        self.rejected = metrics.counter("articles_rejected", "Articles whose tags a server did not take.")
        self.current_at = metrics.gauge(
            "tags_current_timestamp_seconds", "When the tags were last known to be up to date."
        )
        self.current_at.set_to_current_time()


class MiningMetrics:
    def __init__(self, metrics: Metrics) -> None:
        counter, gauge = metrics.counter, metrics.gauge
        self.messages = counter("messages", "Messages read, by what became of them.", outcome=OUTCOMES)
        self.lag = gauge("lag_messages", "Messages not yet stored, of this worker.", "topic", "partition")
        self.newest_click = gauge("newest_click_timestamp_seconds", "The time of the newest click stored.")
        self.last_batch = gauge("last_batch_timestamp_seconds", "When a batch was last stored.")
        self.batch_seconds = metrics.histogram("batch_seconds", "The time to read, mine and store a batch.")
        self.candidates = counter(
            "candidates",
            "Best candidates of mined queries, by each method that proposed them.",
            method=METHODS,
        )
        self.findings = counter(
            "findings", "Best candidates, by the filter's verdict.", verdict=("accepted", "rejected")
        )
        self.new_concepts = gauge(
            "new_concepts", "Served concepts that were first searched for on the latest day."
        )
        self.concepts = gauge("concepts", "The concepts in the library.", "status")
        self.model_version = gauge("model_version", "The number of the model in use.")
        self.model_time = gauge("model_timestamp_seconds", "When the model was last trained or refreshed.")
        self.window_start = gauge("window_start_timestamp_seconds", "Older evidence has been deleted.")
        self.newest_click.set(float("nan"))
        self.last_batch.set_to_current_time()
        self._newest_click = 0.0

    def saw_click(self, timestamp: float) -> None:
        self._newest_click = max(self._newest_click, timestamp)
        self.newest_click.set(self._newest_click)

    def show_rules(self, rules: Rules) -> None:
        self.model_version.set(rules.model.number)
        self.model_time.set(rules.trained_at or float("nan"))
        self.window_start.set(max((rules.cut_off - LONG_AGO).total_seconds(), 0))

    def count_findings(self, mined: pl.DataFrame) -> None:
        """From the records of queries that have just been mined."""
        found = mined.drop_nulls("concept")
        accepted = int((found["score"] >= THRESHOLD).sum())
        self.findings.labels("accepted").inc(accepted)
        self.findings.labels("rejected").inc(len(found) - accepted)
        methods = found["methods"].str.extract_all("[^,]+").explode().drop_nulls()
        for method, count in methods.value_counts().iter_rows():
            self.candidates.labels(method).inc(count)

    def count_library(self, store: Store) -> None:
        for status in get_args(Status):
            self.concepts.labels(status).set(store.count(CONCEPTS, [Where("status", "==", status)]))
        if day := latest_busy_day(store):
            new = [IS_SERVED, Where("first_seen", "==", day)]
            self.new_concepts.set(store.count(CONCEPTS, new))


class MeasuredStore:
    """A store whose calls are timed. Each that ends is also a sign of life."""

    def __init__(self, store: Store, metrics: Metrics) -> None:
        self._store = store
        self._metrics = metrics

    def get(self, collection: Collection, keys: pl.Series) -> pl.DataFrame:
        if keys.is_empty():
            return collection.empty()
        with self._measured("get"):
            return self._store.get(collection, keys)

    def put(self, collection: Collection, records: pl.DataFrame) -> pl.Series:
        with self._measured("put"):
            return self._store.put(collection, records)

    def delete(self, collection: Collection, records: pl.DataFrame) -> None:
        with self._measured("delete"):
            self._store.delete(collection, records)

    def page(
        self,
        collection: Collection,
        where: Sequence[Where] = (),
        order: Order | None = None,
        *,
        limit: int,
        offset: int = 0,
    ) -> pl.DataFrame:
        with self._measured("list"):
            return self._store.page(collection, where, order, limit=limit, offset=offset)

    def scan(self, collection: Collection, where: Sequence[Where] = ()) -> Iterator[pl.DataFrame]:
        batches = self._store.scan(collection, where)
        while True:
            with self._measured("list"):
                batch = next(batches, None)
            if batch is None:
                return
            yield batch

    def count(self, collection: Collection, where: Sequence[Where] = ()) -> int:
        with self._measured("list"):
            return self._store.count(collection, where)

    def catch_up(self, collection: Collection) -> None:
        with self._measured("list"):
            self._store.catch_up(collection)

    def close(self) -> None:
        self._store.close()

    @contextmanager
    def _measured(self, operation: str) -> Iterator[None]:
        with (
            self._metrics.store_seconds.labels(operation).time(),
            self._metrics.errors.labels("store").count_exceptions(StoreUnavailable),
        ):
            yield
        self._metrics.health.beat()
