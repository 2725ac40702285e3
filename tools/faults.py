"""Three workers on six partitions suffer every fault, in a seeded order, and must end where `mine` does."""

import json
import random
import signal
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from conceptmine import mine
from conceptmine.storage import open_store
from streaming.concepts import CONCEPTS
from streaming.counts import unpack
from streaming.ingest import NOTES
from streaming.models import current_model, install
from streaming.queries import QUERIES
from streaming.rules import read_rules
from streaming.store import Store, read_all
from streaming.window import traffic_by_day
from tools.servers import Kafka, SearchServer
from tools.streams import SESSION_MS, Topic, WorkerProcess, wait_until, workers_of

WORKERS = 3
PARTITIONS = 6
BAD_MESSAGES = [b"", None, b"\xff\xfe", b'{"query": "cut', b"[1, 2]", b'{"query": "a", "timestamp": "soon"}']
# How long a fault waits for a batch to be half stored, so as to strike then.
AMBUSH_SECONDS = 5


def contents(store: Store) -> dict[str, list[tuple[Any, ...]]]:
    """All that follows from the clicks. Sketches are under each store's own key, so only their sizes show."""
    queries = read_all(store, QUERIES)
    counts = unpack(queries, "counts").with_columns(pl.col("users").list.len())
    concepts = read_all(store, CONCEPTS).drop_nulls("status").drop("version", "is_news")
    frames = {
        "counts": counts.sort(pl.all()),
        "findings": queries.select("key", "query", "audience", "concept", "score").sort("key"),
        "concepts": concepts.with_columns(pl.col("queries").list.sort()).sort("key"),
        "traffic": traffic_by_day(store),
    }
    return {name: frame.rows() for name, frame in frames.items()}


@dataclass(frozen=True)
class Outcome:
    streamed: dict[str, list[tuple[Any, ...]]]
    mined: dict[str, list[tuple[Any, ...]]]
    bad_messages: int
    dead_letters: int
    """Of different messages."""


def run_with_faults(
    kafka: Kafka, server: SearchServer, clicks: Sequence[dict[str, Any]], seed: int, rounds: int = 1
) -> Outcome:
    """`clicks` must all be readable and dated."""
    topic, letters = Topic(kafka, PARTITIONS), Topic(kafka)
    options = ["--dead-letter-topic", letters.name, "--window-days", "36500"]
    options += ["-X", f"session_timeout_ms={SESSION_MS}", "-X", "heartbeat_interval_ms=500"]
    with tempfile.TemporaryDirectory() as folder, server.scratch_name() as (_, url):
        mine(clicks, store=Path(folder, "mined.db"))
        with (
            open_store(Path(folder, "mined.db")) as mined,
            open_store(url) as store,
            workers_of(url, topic, *options) as start,
        ):
            run = _Run(kafka, server, topic, store, mined, start, random.Random(seed))
            run.play(clicks, rounds)
            places = {(letter["partition"], letter["offset"]) for letter in letters.values()}
            return Outcome(contents(store), contents(mined), run.bad_messages, len(places))


@dataclass
class _Run:
    kafka: Kafka
    server: SearchServer
    topic: Topic
    store: Store
    mined: Store
    start: Callable[[], WorkerProcess]
    random: random.Random
    bad_messages: int = 0

    def play(self, clicks: Sequence[dict[str, Any]], rounds: int) -> None:
        kinds = [self.kill, self.freeze, self.join, self.restart_broker, self.restart_store, self.train]
        faults = [fault for _ in range(rounds) for fault in self.random.sample(kinds, len(kinds))]
        for _ in range(rounds):
            faults.insert(self.random.randrange(2, len(faults)), self.reset_offsets)
        # Each fault has a portion of the clicks just before it, and one just after.
        portions = 2 * len(faults)
        self._portions: Iterator[Sequence[dict[str, Any]]] = (clicks[n::portions] for n in range(portions))
        self.workers = [self.start() for _ in range(WORKERS)]
        for fault in faults:
            self._wait_until_ready()
            print(time.strftime("%X"), fault.__name__, flush=True)
            self._send_portion()
            self._ambush()
            fault()
            self._send_portion()
        self._wait_until_ready()
        wait_until(lambda: not self.topic.uncommitted(), "every message is committed")
        wait_until(lambda: not read_rules(self.store).unapplied, "the workers have applied the model")
        self._stop_all()

    def kill(self) -> None:
        victims = self.random.sample(range(WORKERS), WORKERS - 1)
        for victim in victims:
            self.workers[victim].kill()
        for victim in victims:
            self.workers[victim] = self.start()

    def freeze(self) -> None:
        """It wakes with a batch in hand that the others have stored since."""
        victim = self.random.choice(self.workers)
        victim.process.send_signal(signal.SIGSTOP)
        wait_until(lambda: self.topic.members() < WORKERS, "the frozen worker has lost its place")
        wait_until(lambda: not self.topic.uncommitted(), "the others have taken over")
        victim.process.send_signal(signal.SIGCONT)

    def join(self) -> None:
        self.workers.append(self.start())
        self.workers[-1].wait_until_ready()
        self.workers.pop(0).stop()

    def restart_broker(self) -> None:
        self.kafka.restart()

    def restart_store(self) -> None:
        self.server.stop()
        try:
            wait_until(lambda: "store" in self.workers[0].page("/readyz")[1], "a worker has paused")
        finally:
            self.server.start()

    def train(self) -> None:
        """The workers start on the shipped model, and must end on that of `mine`."""
        assert install(self.store, current_model(self.mined)[1], read_rules(self.store).model)

    def reset_offsets(self) -> None:
        self._stop_all()
        wait_until(lambda: not self.topic.members(), "the group is empty")
        self.topic.set_offsets(0)
        self.workers = [self.start() for _ in range(WORKERS)]

    def _send_portion(self) -> None:
        """Some producers key their messages by query, and some do not."""
        messages: list[Any] = [
            (self.random.choice([click["query"].encode(), None]), json.dumps(click).encode())
            for click in next(self._portions)
        ]
        for payload in BAD_MESSAGES:
            messages.insert(self.random.randrange(len(messages)), (b"%d" % self.bad_messages, payload))
            self.bad_messages += 1
        self.topic.send(messages)

    def _ambush(self) -> None:
        with suppress(TimeoutError):
            wait_until(lambda: len(read_all(self.store, NOTES)), "a batch is being stored", AMBUSH_SECONDS)

    def _wait_until_ready(self) -> None:
        for worker in self.workers:
            worker.wait_until_ready()

    def _stop_all(self) -> None:
        for worker in self.workers:
            worker.stop()
