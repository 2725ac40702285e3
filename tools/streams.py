"""Topics and `stream run` processes on a real broker, for tests and benchmarks."""

import json
import secrets
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from kafka import KafkaAdminClient, KafkaConsumer, OffsetAndMetadata, TopicPartition
from prometheus_client.parser import text_string_to_metric_families

from streaming.kafka.cluster import Cluster
from streaming.kafka.writing import Outgoing, Writer
from tools.servers import Kafka, free_port
from tools.servers.server import HOST

# Generous, for several JVMs and workers that share two cores with other work.
PATIENCE_SECONDS = 300
SESSION_MS = 4_000


def wait_until(
    is_so: Callable[[], object], what: str, seconds: float = PATIENCE_SECONDS, *, pause: float = 0.2
) -> None:
    deadline = time.monotonic() + seconds
    while not is_so():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited in vain until {what}.")
        time.sleep(pause)


class Topic:
    """A new topic, and a consumer group of the same name."""

    def __init__(self, kafka: Kafka, partitions: int = 1) -> None:
        self.name = f"topic-{secrets.token_hex(4)}"
        self.servers = kafka.address
        self.places = [TopicPartition(self.name, number) for number in range(partitions)]
        self.create()

    def create(self) -> None:
        with self._cluster() as cluster:
            cluster.ensure_topic(self.name, len(self.places))

    def delete(self) -> None:
        with self._admin() as admin:
            admin.delete_topics([self.name])
            wait_until(lambda: self.name not in admin.list_topics(), "the topic is gone")

    def send(self, rows: Iterable[Any]) -> None:
        """Each row is a dict, a payload, or a key and a payload."""
        with self._cluster() as cluster, closing(Writer(cluster)) as writer:
            writer.send(self.name, map(_as_message, rows))

    def messages(self) -> list[Any]:
        with self._consumer() as consumer:
            consumer.assign(self.places)
            ends, found = consumer.end_offsets(self.places), []
            while any(consumer.position(place) < end for place, end in ends.items()):
                found += [record for records in consumer.poll(200).values() for record in records]
            return found

    def values(self) -> list[Any]:
        return [message.value and json.loads(message.value) for message in self.messages()]

    def uncommitted(self) -> int:
        with self._consumer(group_id=self.name) as consumer:
            ends = consumer.end_offsets(self.places)
            return sum(end - (consumer.committed(place) or 0) for place, end in ends.items())

    def set_offsets(self, offset: int, note: str = "") -> None:
        """The group must have no members."""
        with self._consumer(group_id=self.name) as consumer:
            consumer.assign(self.places)
            consumer.commit({place: OffsetAndMetadata(offset, note, -1) for place in self.places})

    def members(self) -> int:
        with self._admin() as admin:
            return len(admin.describe_groups([self.name])[self.name]["members"])

    def _cluster(self) -> closing[Cluster]:
        return closing(Cluster({"bootstrap_servers": [self.servers]}))

    def _admin(self) -> KafkaAdminClient:
        return KafkaAdminClient(bootstrap_servers=self.servers)

    def _consumer(self, **config: str) -> KafkaConsumer:
        return KafkaConsumer(
            bootstrap_servers=self.servers, auto_offset_reset="earliest", enable_auto_commit=False, **config
        )


def _as_message(row: Any) -> Outgoing:
    if isinstance(row, tuple):
        return row
    return None, json.dumps(row).encode() if isinstance(row, dict) else row


def get(port: int, path: str) -> tuple[int, str]:
    """The status and text of one of a worker's pages. The status is 0 while nothing listens."""
    with closing(HTTPConnection(HOST, port, timeout=PATIENCE_SECONDS)) as connection:
        try:
            connection.request("GET", path)
            reply = connection.getresponse()
        except ConnectionError:
            return 0, ""
        return reply.status, reply.read().decode()


def metric(port: int, name: str, **labels: str) -> float:
    """The sum of a worker's samples that have these labels."""
    samples = (
        each for family in text_string_to_metric_families(get(port, "/metrics")[1]) for each in family.samples
    )
    return sum(each.value for each in samples if each.name == name and labels.items() <= each.labels.items())


class WorkerProcess:
    def __init__(self, store: str | Path, topic: Topic, log: Path, *options: str) -> None:
        self.port, self._log = free_port(), log
        command = [sys.executable, "-m", "conceptmine", "--store", str(store), "stream", "run"]
        command += ["--servers", topic.servers, "--topic", topic.name, "--group", topic.name]
        with log.open("wb") as messages:
            self.process = subprocess.Popen(
                [*command, "--metrics-port", str(self.port), *options], stderr=messages
            )

    def events(self) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self._log.read_text().splitlines()]

    def page(self, path: str) -> tuple[int, str]:
        if self.process.poll() is not None:
            raise self._failure()
        return get(self.port, path)

    def wait_until_ready(self) -> None:
        wait_until(lambda: self.page("/readyz")[0] == 200, "the worker is ready")

    def stop(self) -> None:
        wait_until(lambda: self.page("/healthz")[0], "the worker has started")
        self.process.send_signal(signal.SIGTERM)
        if self.process.wait(PATIENCE_SECONDS):
            raise self._failure()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def _failure(self) -> RuntimeError:
        return RuntimeError(
            f"A worker ended with {self.process.returncode}:\n{self._log.read_text()[-4000:]}"
        )


@contextmanager
def workers_of(store: str | Path, topic: Topic, *options: str) -> Iterator[Callable[[], WorkerProcess]]:
    """A function that starts a worker. None outlives the block."""
    started: list[WorkerProcess] = []
    with tempfile.TemporaryDirectory() as folder:

        def start() -> WorkerProcess:
            started.append(WorkerProcess(store, topic, Path(folder, f"{len(started)}.log"), *options))
            return started[-1]

        try:
            yield start
        finally:
            for worker in started:
                worker.kill()
