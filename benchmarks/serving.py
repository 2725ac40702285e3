"""The speed of `conceptmine serve` with 200,000 concepts.

python benchmarks/serving.py SHARED FOLDER [prepare] [understand] [tag] [console] [api] [mining]

`prepare` builds the store in FOLDER, where it stays for later runs. Each other part starts from it:

understand  requests a second, beside an empty endpoint that is tried first on the same server
tag         the time to tag one article
console     the time of each of the console's pages
api         the time of the API's other routes
mining      failed requests while `conceptmine mine` writes to (a copy of) the same store
"""

import asyncio
import json
import random
import re
import shutil
import subprocess
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import date, timedelta
from itertools import cycle
from pathlib import Path
from urllib.parse import quote

import numpy as np
import polars as pl

import conceptmine
from benchmarks.click_logs import click_log
from benchmarks.measuring import cpu_seconds, timed
from benchmarks.service import EMPTY, Client, Request, serving

CONCEPTS = 200_000
DAYS = 30
ROUNDS, ROUND_SECONDS, CONNECTIONS = 3, 3, 16
TIMES_A_PAGE = 20
MINED_CLICKS = 100_000
# Besides each page as it opens. An id is filled in.
PAGE_VARIANTS = ["/concepts?search=water+heater", "/concepts?sort=concept&page=200", "/try?query=kids+robes"]


def time_requests(client: Client, name: str, requests: list[Request]) -> None:
    seconds: list[float] = []
    cost = timed(lambda: seconds.extend(client.send_all(requests)), client.process)
    median, high = 1000 * np.percentile(seconds, [50, 95])
    cpu = 1000 * cost.cpu_seconds / len(requests)
    print(f"{name}: {high:.1f} ms at the 95th percentile, median {median:.1f}, server CPU {cpu:.1f}")


@contextmanager
def at_rest(store: Path) -> Iterator[Client]:
    started = time.perf_counter()
    with serving(store) as client:
        ready = timed(lambda: client.wait_for("/readyz"), client.process)
        seconds = time.perf_counter() - started
        total = json.loads(client.send("/v1/concepts?limit=1")[1])["total"]
        print(f"{total:,} concepts, ready in {seconds:.0f} s, {ready.megabytes:,} MB at the peak")
        client.wait_until_at_rest()
        print(f"at rest after {time.perf_counter() - started:.0f} s")
        yield client


def prepare(data: Path, store: Path) -> None:
    """Shop queries with another's first word in front, each searched by 3 users. Imports make up the rest."""
    generator = random.Random(0)
    clicks = pl.read_ndjson(data / "logs/shop-en.clicks.jsonl").unique("query", keep="first").sort("query")
    real = clicks.select("query", "title").rows()
    titles = dict(real)
    while len(titles) < CONCEPTS * 1.1:
        (query, title), (other, _) = generator.sample(real, 2)
        titles.setdefault(f"{other.split()[0]} {query}", f"{other.split()[0].title()} {title}")
    log = pl.DataFrame(list(titles.items()), ["query", "title"], orient="row").select(
        pl.all().repeat_by(3).explode()
    )
    days = [date(2027, 1, 1) - timedelta(generator.randrange(DAYS)) for _ in range(len(log))]
    clicked = [int(generator.random() < 0.8) for _ in days]
    log = log.with_columns(user_id=pl.int_range(pl.len()), time=pl.Series(days), clicks=pl.Series(clicked))
    conceptmine.mine(log, store=store)
    with conceptmine.Library(store) as library:
        if (lacking := CONCEPTS - library.count()) > 0:
            names = library.export("candidate").filter(pl.col("concept").str.contains(" ")).head(lacking)
            library.import_concepts(names.select("concept"))
    conceptmine.train_topics(data / "articles/bbc.jsonl", store=store)
    products = pl.read_ndjson(data / "articles/shop-en.jsonl").gather_every(5)
    conceptmine.tag([products, data / "articles/bbc.jsonl"], store=store)


def queries_of(data: Path) -> list[str]:
    """Half name concepts, and half are ordinary web queries."""
    shop = pl.read_ndjson(data / "logs/shop-en.clicks.jsonl")["query"].unique().sort().to_list()
    queries = shop + (data / "logs/web-en.queries.txt").read_text("utf-8").splitlines()[: len(shop)]
    return random.Random(0).sample(queries, len(queries))


def articles_of(data: Path, count: int) -> list[dict[str, str]]:
    return (
        pl.read_ndjson(data / "articles/bbc.jsonl").select("title", "text").sample(count, seed=0).to_dicts()
    )


async def flood(port: int, paths: Iterator[str]) -> int:
    """A client that costs far less than the server, so that it is the server that is measured."""
    deadline = time.perf_counter() + ROUND_SECONDS

    async def one_connection() -> int:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        done = 0
        while time.perf_counter() < deadline:
            writer.write(f"GET {next(paths)} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
            head = await reader.readuntil(b"\r\n\r\n")
            assert head.startswith(b"HTTP/1.1 200"), head
            await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
            done += 1
        writer.close()
        return done

    return sum(await asyncio.gather(*(one_connection() for _ in range(CONNECTIONS))))


def understand(data: Path, client: Client) -> None:
    """On queries that are all new to the service, and on those of Zipf's law, as search traffic is."""
    distinct = [f"/v1/understand?query={quote(query)}" for query in queries_of(data)]
    shares = [1 / rank for rank in range(1, len(distinct) + 1)]
    traffic = random.Random(0).choices(distinct[::-1], shares, k=len(distinct) * 10)
    paths = {"empty": cycle([EMPTY]), "distinct queries": cycle(distinct), "Zipf traffic": cycle(traffic)}
    done, cpu = Counter(), Counter()
    for name in list(paths) * ROUNDS:
        cpu[name] -= cpu_seconds(client.process)
        done[name] += asyncio.run(flood(client.port, paths[name]))
        cpu[name] += cpu_seconds(client.process)
    for name in paths:
        print(
            f"{name}: {done[name] / ROUNDS / ROUND_SECONDS:,.0f} requests/s, "
            f"{1e6 * cpu[name] / done[name]:.0f} µs of the server's CPU time each; "
            f"{done[name] / done['empty']:.2f} of the empty endpoint's rate"
        )


def tag(data: Path, client: Client) -> None:
    products = pl.read_ndjson(data / "articles/shop-en.jsonl").select("title").sample(500, seed=0).to_dicts()
    for name, articles in {"a news article": articles_of(data, 500), "a product": products}.items():
        time_requests(
            client, f"tagging {name}", [("/v1/tag", {"articles": [article]}) for article in articles]
        )


def some_ids(client: Client) -> list[str]:
    return [
        each["id"] for each in json.loads(client.send(f"/v1/concepts?limit={TIMES_A_PAGE}")[1])["concepts"]
    ]


def console_pages(client: Client) -> dict[str, list[Request]]:
    from fastapi.routing import iter_route_contexts

    from conceptmine.console.routes import router

    routes = iter_route_contexts(router.routes)
    paths = [each.path for each in routes if "GET" in each.methods and not each.path.startswith("/static")]
    ids = some_ids(client)
    return {path: [(re.sub(r"\{.*\}", id_, path), None) for id_ in ids] for path in paths + PAGE_VARIANTS}


def api_routes(data: Path, client: Client) -> dict[str, list[Request]]:
    ids, queries = some_ids(client), queries_of(data)
    pages = (json.loads(client.send(f"/v1/concepts/{id_}/articles")[1])["articles"] for id_ in ids)
    read = [{"id": article["id"]} for page in pages for article in page]
    requests: dict[str, Callable[[int], Request]] = {
        "search": lambda n: (f"/v1/concepts?search={quote(queries[n].split()[0])}", None),
        "a concept": lambda n: (f"/v1/concepts/{ids[n]}", None),
        "its articles": lambda n: (f"/v1/concepts/{ids[n]}/articles", None),
        "its hierarchy": lambda n: (f"/v1/concepts/{ids[n]}/hierarchy", None),
        "trending": lambda n: ("/v1/trending", None),
        "understand": lambda n: (f"/v1/understand?query={quote(queries[n])}", None),
        "rewrite": lambda n: ("/v1/rewrite", {"query": queries[n]}),
        "recommend from 20 reads": lambda n: ("/v1/recommend", {"history": read[n : n + 20]}),
        "related": lambda n: ("/v1/related", {"article": read[n % len(read)]}),
    }
    routes = {name: [request(n) for n in range(TIMES_A_PAGE)] for name, request in requests.items()}
    for name in ("keyphrases", "tag"):
        routes[name] = [(f"/v1/{name}", {"articles": [each]}) for each in articles_of(data, TIMES_A_PAGE)]
    return routes


def mining(data: Path, client: Client, store: Path) -> None:
    log = click_log(data.parent, store.parent, MINED_CLICKS)
    writes = {
        "clicks": [("/v1/clicks", {"clicks": [{"query": "kids robes", "user_id": "u"}]})],
        "approve": [("/v1/decisions/approve", {"concepts": [id_]}) for id_ in some_ids(client)],
    }
    statuses, seconds = Counter(), defaultdict(list)

    def keep_asking(routes: dict[str, list[Request]]) -> None:
        for turn, name in enumerate(cycle(routes)):
            status, reply, taken = client.send(*routes[name][turn // len(routes) % len(routes[name])])
            statuses[status] += 1
            if status != 200:
                print(f"{name} failed with {status}: {reply[:200]!r}")
            seconds[name].append(taken)
            if miner.poll() is not None:
                return

    groups = [api_routes(data, client), console_pages(client), writes]
    command = [sys.executable, "-m", "conceptmine", "--store", store, "mine", log]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as miner, ThreadPoolExecutor() as threads:
        list(threads.map(keep_asking, groups))
    assert miner.returncode == 0
    failed = statuses.total() - statuses[200]
    print(
        f"{failed} of {statuses.total():,} requests failed in {time.perf_counter() - started:.0f} s of mining"
    )
    print("slowest:", ", ".join(f"{name} {max(taken):.2f} s" for name, taken in seconds.items()))


def main(shared: Path, folder: Path, parts: list[str]) -> None:
    data, store = shared / "data", folder / "large.db"
    if not store.exists():
        folder.mkdir(parents=True, exist_ok=True)
        prepare(data, folder / "unfinished.db")
        (folder / "unfinished.db").rename(store)
    if {"understand", "tag", "console", "api"} & set(parts):
        with at_rest(store) as client:
            for part in filter(parts.__contains__, ["understand", "tag"]):
                {"understand": understand, "tag": tag}[part](data, client)
            routes = console_pages(client) if "console" in parts else {}
            for name, requests in (routes | (api_routes(data, client) if "api" in parts else {})).items():
                time_requests(client, name, requests)
    if "mining" in parts:
        for old in folder.glob("copy.db*"):
            old.unlink()
        with at_rest(copy := Path(shutil.copy(store, folder / "copy.db"))) as client:
            mining(data, client, copy)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    every_part = ["understand", "tag", "console", "api", "mining"]
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:] or every_part)
