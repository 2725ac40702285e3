"""`tag --index` against a bare scan and bulk update of the same articles, on a real server.

python benchmarks/index.py SHARED [elasticsearch|opensearch] [ARTICLES]

The library is mined from the shop log, and the articles are the shop's products. Each contestant gets a
fresh index. The bare loop uses the maker's own helpers, and writes a constant field of tags.
"""

import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from conceptmine import mine, tag_index
from tools.servers import Elasticsearch, OpenSearch, SearchServer
from tools.servers.search import REQUEST_SECONDS

BATCH = 1_000
TAGS = {
    "ids": ["c504d5e75390dbed1"],
    "concepts": ["ceiling fan"],
    "scores": [0.9],
    "hash": "8d3e1d742fb8f463",
}
CONCEPT = "ceiling fan"


def load(server: SearchServer, name: str, articles: list[dict[str, Any]]) -> None:
    for start in range(0, len(articles), BATCH):
        batch = articles[start : start + BATCH]
        lines = [line for article in batch for line in ({"index": {"_id": article["id"]}}, article)]
        server.request("POST", f"/{name}/_bulk", lines)
    server.request("POST", f"/{name}/_refresh")


def scan_and_update(server: SearchServer, name: str) -> None:
    is_elastic = isinstance(server, Elasticsearch)
    package = import_module("elasticsearch" if is_elastic else "opensearchpy")
    helpers = import_module(f"{package.__name__}.helpers")
    if is_elastic:
        client = package.Elasticsearch(server.address, request_timeout=REQUEST_SECONDS)
    else:
        client = package.OpenSearch(server.address, timeout=REQUEST_SECONDS)
    types = {field: {"type": "float" if field == "scores" else "keyword"} for field in TAGS}
    server.request("PUT", f"/{name}/_mapping", {"properties": {"conceptmine": {"properties": types}}})
    updates = (
        {"_op_type": "update", "_index": name, "_id": hit["_id"], "doc": {"conceptmine": TAGS}}
        for hit in helpers.scan(client, index=name, size=BATCH)
    )
    helpers.bulk(client, updates, chunk_size=BATCH)
    server.request("POST", f"/{name}/_refresh")


def cpu_seconds() -> float:
    """Those of a second tagging process count too, once it has ended."""
    return sum(os.times()[:4])


def rate(label: str, articles: int, work: Callable[[], object]) -> float:
    started, cpu = time.perf_counter(), cpu_seconds()
    work()
    seconds, cpu = time.perf_counter() - started, cpu_seconds() - cpu
    print(f"{label}: {articles / seconds:,.0f} articles/s ({seconds:.1f} s, of which {cpu:.1f} s of our CPU)")
    return articles / seconds


def measure(shared: Path, kind: str, most: int | None) -> None:
    with (shared / "data" / "articles" / "shop-en.jsonl").open(encoding="utf-8") as lines:
        articles = [json.loads(line) for line in lines][:most]
    kinds = {"elasticsearch": Elasticsearch, "opensearch": OpenSearch}
    with tempfile.TemporaryDirectory() as folder, kinds[kind](tuned_for_speed=True) as server:
        store = Path(folder) / "shop.db"
        mine(shared / "data" / "logs" / "shop-en.clicks.jsonl", store=store)
        for name in ("warm-up", "bare", "products"):
            load(server, name, articles)
        scan_and_update(server, "warm-up")

        url = f"{server.address}/products"
        bare = rate("Bare scan and bulk update", len(articles), lambda: scan_and_update(server, "bare"))
        first = rate("tag --index", len(articles), lambda: tag_index(url, store=store))
        rate("The same again", len(articles), lambda: print(f"{tag_index(url, store=store).written} written"))
        print(f"Share of the bare rate: {first / bare:.2f}")

        search = {"query": {"term": {"conceptmine.concepts": CONCEPT}}, "size": 3, "track_total_hits": True}
        hits = server.request("POST", "/products/_search", search)["hits"]
        print(f"A term query for {CONCEPT} finds {hits['total']['value']:,}:")
        for hit in hits["hits"]:
            print(f"  {hit['_source']['title']}")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    _, shared, *rest = sys.argv
    measure(Path(shared), rest[0] if rest else "elasticsearch", int(rest[1]) if rest[1:] else None)
