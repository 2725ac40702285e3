"""`stream run` on a real broker and a real search server.

python -m benchmarks.stream SHARED sqlite   one worker against a loop that only decodes JSON
python -m benchmarks.stream SHARED search   against a loop that gets and writes each distinct query
python -m benchmarks.stream SHARED latency  from a click to its concept, at 1,000 clicks a second
python -m benchmarks.stream SHARED days     memory and store size over 90 days of new queries
python -m benchmarks.stream SHARED faults   the fault test, with more clicks and more rounds
"""

import argparse
import json
import random
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from datetime import date, timedelta
from itertools import product
from pathlib import Path

import numpy as np
from kafka import KafkaProducer

from benchmarks.click_logs import click_log
from benchmarks.measuring import Cost, attempt, report, timed
from conceptmine import Library, mine
from conceptmine.search.server import SearchServer
from conceptmine.settings import Settings
from conceptmine.storage import locate_store, open_store
from streaming.concepts import CONCEPTS
from streaming.expiry import PURGED
from streaming.kafka.cluster import Cluster
from streaming.publishing import SERVED
from streaming.queries import QUERIES
from streaming.state import read_state
from streaming.store import Where
from streaming.window import WINDOW_DAYS, traffic_by_day
from tools.faults import run_with_faults
from tools.servers import Elasticsearch, Kafka
from tools.streams import PATIENCE_SECONDS, Topic, metric, wait_until, workers_of

PARTITIONS = 6
CLICKS_PER_SECOND = 1_000
PROBES_PER_SECOND = 10
FIRST_DAY = date(2026, 1, 1)


class Bench:
    def __init__(self, arguments: argparse.Namespace, resources: ExitStack) -> None:
        self.arguments, self.resources = arguments, resources
        self.scratch = Path(resources.enter_context(tempfile.TemporaryDirectory()))
        self.kafka = resources.enter_context(Kafka(tuned_for_speed=True))
        self.topic = Topic(self.kafka, PARTITIONS)

    def lines(self, clicks: int, queries: int | None = None) -> list[bytes]:
        return (
            click_log(self.arguments.shared, self.arguments.logs, clicks, queries).read_bytes().splitlines()
        )

    def store(self, kind: str) -> str:
        if kind == "sqlite":
            return str(self.scratch / "store.db")
        server = self.resources.enter_context(Elasticsearch(tuned_for_speed=True))
        return f"{server.address}/store"

    def batches(self, total: int, size: int) -> Iterator[list[dict[str, str]]]:
        """The bare loop, with the worker's own client settings."""
        with (
            closing(Cluster({"bootstrap_servers": [self.kafka.address]})) as cluster,
            cluster.consumer("bare") as consumer,
        ):
            consumer.assign(self.topic.places)
            while total:
                clicks: list[dict[str, str]] = []
                while room := min(size, total) - len(clicks):
                    for records in consumer.poll(1000, min(room, 5_000)).values():
                        clicks += [json.loads(record.value) for record in records]
                total -= len(clicks)
                yield clicks

    def compare(self, store: str, clicks: int, bare: Cost) -> None:
        """With a whole `stream run --drain`, start-up included."""
        options = ["--drain", "--servers", self.topic.servers, "--topic", self.topic.name]
        outcome = attempt("-m", "conceptmine", "--store", store, "stream", "run", *options)
        assert not outcome.status, outcome.messages
        assert json.loads(outcome.messages.splitlines()[-1])["counted"] > 0.99 * clicks, outcome.messages
        for name, cost in {"bare loop": bare, "worker": outcome.cost}.items():
            report(f"{name}, {clicks / cost.seconds:,.0f} clicks/s", cost)
        print(f"share of the bare rate {bare.seconds / outcome.cost.seconds:.2f}")


def sqlite(bench: Bench) -> None:
    clicks = bench.arguments.clicks or 1_000_000
    bench.topic.send(bench.lines(clicks))
    bare = timed(lambda: sum(map(len, bench.batches(clicks, 5_000))))
    bench.compare(bench.store("sqlite"), clicks, bare)


def search(bench: Bench) -> None:
    clicks = bench.arguments.clicks or 1_000_000
    bench.topic.send(bench.lines(clicks))
    store = bench.store("search")
    with closing(SearchServer(locate_store(store).address.split_name()[0])) as server:
        # The server's compiler must not warm up on either side's time.
        count_in_index(server, "warm-up", bench.batches(min(clicks, 100_000), 20_000))
        batches = bench.batches(clicks, Settings.model_fields["batch_messages"].default)
        bare = timed(lambda: count_in_index(server, "bare", batches))
    bench.compare(store, clicks, bare)


def count_in_index(server: SearchServer, index: str, batches: Iterator[list[dict[str, str]]]) -> None:
    server.request("PUT", f"/{index}")
    for clicks in batches:
        counts = Counter(click["query"][:100] for click in clicks)
        stored = {document.id: document for document in server.get(index, list(counts))}
        actions = []
        for query, count in counts.items():
            action: dict[str, object] = {"create": {"_id": query}}
            if old := stored.get(query):
                action = {
                    "index": {"_id": query, "if_seq_no": old.seq_no, "if_primary_term": old.primary_term}
                }
                count += json.loads(bytes(old.source))["clicks"]
            actions.append(
                f"{json.dumps(action)}\n{json.dumps({'query': query, 'clicks': count})}\n".encode()
            )
        assert not any(outcome.error for outcome in server.bulk(f"/{index}/_bulk", actions))


def latency(bench: Bench) -> None:
    seconds = (bench.arguments.clicks or 60_000) // CLICKS_PER_SECOND
    background = bench.lines(seconds * CLICKS_PER_SECOND)
    probes = new_concepts(bench.scratch, background, seconds * PROBES_PER_SECOND)
    store = bench.store(bench.arguments.store)
    sent_at: dict[str, float] = {}

    def produce() -> None:
        with closing(KafkaProducer(bootstrap_servers=bench.kafka.address)) as producer:
            started, share = time.monotonic(), CLICKS_PER_SECOND // PROBES_PER_SECOND
            for number, (concept_id, clicks) in enumerate(probes.items()):
                time.sleep(max(started + number / PROBES_PER_SECOND - time.monotonic(), 0))
                sent_at[concept_id] = time.monotonic()
                for payload in [*clicks, *background[number * share :][: share - len(clicks)]]:
                    producer.send(bench.topic.name, payload)
            producer.flush()
            print(f"sent {len(probes) * share / (time.monotonic() - started):,.0f} clicks/s")

    waits: dict[str, float] = {}
    with workers_of(store, bench.topic) as start, open_store(store) as reader, ThreadPoolExecutor() as pool:
        start().wait_until_ready()
        # A worker loads its model and dictionaries with its first batch.
        bench.topic.send(background[:CLICKS_PER_SECOND])
        wait_until(lambda: not bench.topic.uncommitted(), "the worker has warmed up")
        producing, deadline = pool.submit(produce), time.monotonic() + seconds + PATIENCE_SECONDS
        while len(waits) < len(probes) and time.monotonic() < deadline:
            awaited = [Where("key", "in", [*sent_at.copy().keys() - waits]), Where("status", "in", SERVED)]
            for concept_id in reader.page(CONCEPTS, awaited, limit=len(probes))["key"]:
                waits[concept_id] = time.monotonic() - sent_at[concept_id]
            time.sleep(0.1)
        producing.result()
    median, p99, longest = np.percentile(list(waits.values()), [50, 99, 100])
    print(f"{len(waits)} of {len(probes)} new concepts listed")
    print(f"median {median:.2f} s, 99th percentile {p99:.2f} s, longest {longest:.2f} s")


def new_concepts(scratch: Path, background: list[bytes], count: int) -> dict[str, list[bytes]]:
    """By id, the three clicks that publish each of some concepts that the background lacks."""
    colours = ["red", "blue", "green", "black", "white", "grey", "pink", "yellow", "brown", "purple"]
    materials = ["oak", "steel", "glass", "plastic", "bamboo", "leather", "marble", "copper", "pine", "brass"]
    things = [
        "desks",
        "chairs",
        "lamps",
        "shelves",
        "stools",
        "benches",
        "tables",
        "mirrors",
        "beds",
        "trays",
        "doors",
        "sinks",
        "cabinets",
    ]
    known = {json.loads(line)["query"].lower() for line in background}
    phrases = {" ".join(words) for words in product(colours, materials, things)}
    clicks = {
        phrase: [{"query": phrase, "title": phrase.title(), "user_id": f"probe-{n}"} for n in range(3)]
        for phrase in sorted(phrases)
        if not any(phrase[:-2] in query for query in known)
    }
    dated = {"timestamp": json.loads(background[0])["timestamp"]}
    mine([click for three in clicks.values() for click in three], store=scratch / "probes.db")
    with Library(scratch / "probes.db") as library:
        published = [each for each in library.list_concepts() if each.concept in clicks and each.score > 0.9]
    assert len(published) >= count, f"There are probes for {len(published) // PROBES_PER_SECOND} seconds."
    return {
        concept.id: [json.dumps(click | dated).encode() for click in clicks[concept.concept]]
        for concept in published[:count]
    }


def days(bench: Bench) -> None:
    """Each day, half of the clicks are on queries that recur, and half on queries of that day alone."""
    daily, step = bench.arguments.clicks or 2_000, 3
    recurring = [json.loads(line) for line in bench.lines(50 * daily, daily)]
    pool = [json.loads(line) for line in bench.lines(50 * daily, 20 * daily)]
    sampler, store = random.Random(0), bench.store("sqlite")

    def clicks_of(day: int) -> list[dict[str, str]]:
        word = "".join(sampler.choices("bcdfgklmnprst", k=2)) + sampler.choice(["ona", "ix", "ell", "ura"])
        fresh = [click | {"query": f"{word} {click['query']}"} for click in sampler.sample(pool, daily // 2)]
        dated = {"timestamp": str(FIRST_DAY + timedelta(day - 1))}
        return [click | dated for click in [*sampler.sample(recurring, daily // 2), *fresh]]

    sizes = {}
    with workers_of(store, bench.topic) as start, open_store(store) as reader:
        worker = start()
        for day in range(step, 91, step):
            bench.topic.send(
                click for earlier in range(step) for click in clicks_of(day - step + 1 + earlier)
            )
            last = FIRST_DAY + timedelta(day - 1)
            cut_off = last - timedelta(WINDOW_DAYS - 1) if day > WINDOW_DAYS else date.min
            wait_until(lambda last=last: last in traffic_by_day(reader)["day"], "the days are stored")
            wait_until(
                lambda first=cut_off: read_state(reader, PURGED, date.min)[0] == first, "old days are gone"
            )
            if day % 15 == 0:
                memory = metric(worker.port, "process_resident_memory_bytes") / 2**20
                disk = sum(path.stat().st_size for path in bench.scratch.glob("store.db*")) / 2**20
                sizes[day] = np.array([memory, disk])
                records = f"{reader.count(QUERIES):,} queries, {reader.count(CONCEPTS):,} concepts"
                print(f"day {day}: memory {memory:,.0f} MB, store {disk:,.1f} MB, {records}", flush=True)
    memory, disk = sizes[90] / sizes[45] - 1
    print(f"day 90 against day 45: memory {memory:+.1%}, store {disk:+.1%}")


def faults(bench: Bench) -> None:
    clicks = [json.loads(line) for line in bench.lines(bench.arguments.clicks or 100_000)]
    server = bench.resources.enter_context(Elasticsearch())
    outcome = run_with_faults(bench.kafka, server, clicks, bench.arguments.seed, bench.arguments.rounds)
    for name, rows in outcome.mined.items():
        print(f"{name}: {len(rows):,} rows, {'equal' if rows == outcome.streamed[name] else 'DIFFERENT'}")
    print(f"dead letters for {outcome.dead_letters} of {outcome.bad_messages} bad messages")
    sys.exit(outcome.streamed != outcome.mined)


def main() -> None:
    figures = {figure.__name__: figure for figure in (sqlite, search, latency, days, faults)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shared", type=Path)
    parser.add_argument("figure", choices=figures)
    parser.add_argument("--clicks", type=int, help="in all or, for days, on each day")
    parser.add_argument("--logs", type=Path, default=Path(tempfile.gettempdir()), help="where logs are kept")
    parser.add_argument("--store", choices=["sqlite", "search"], default="sqlite", help="for latency")
    parser.add_argument("--seed", type=int, default=1, help="for faults")
    parser.add_argument("--rounds", type=int, default=3, help="for faults")
    arguments = parser.parse_args()
    with ExitStack() as resources:
        figures[arguments.figure](Bench(arguments, resources))


if __name__ == "__main__":
    main()
