"""nDCG@10 of rewritten queries beside plain BM25, on the shop data in a real OpenSearch.

python benchmarks/rewriting.py SHARED [test] [tuning] [--unjudged FILE]

Both sets of queries are left out of mining. A product in the log for a query is relevant. For `test`, the
other results have model-labelled grades, given without knowing which system found them: 2 for what was
asked for, 1 for a near miss, 0 for the rest. `--unjudged` lists those that have none yet, and count as 0.
`tuning` compares boosts by the log alone. The index stems English, so the baseline is no straw man.
"""

import argparse
import hashlib
import json
import random
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

sys.path.insert(0, str(Path(__file__).parent.parent))

from conceptmine import Engine, mine, tag_index
from miner.text import query_key
from tools.servers import OpenSearch, SearchServer

JUDGEMENTS = Path(__file__).parent / "judgements" / "rewriting.tsv"
SIZES = {"test": 100, "tuning": 600}
DEPTH = 10
RELEVANT = 2
BOOSTS = [(0, 0.2), (0.1, 0), (0.3, 0), (0.3, 0.2), (1, 0)]

Ranking = dict[str, list[str]]


def split(clicks: pl.DataFrame) -> tuple[pl.DataFrame, dict[str, dict[str, set[str]]]]:
    """The clicks to mine, and for each set the products of each of its queries."""
    clicks = clicks.with_columns(key=query_key(pl.col("query")))
    queries = clicks.group_by("key").agg(pl.col("query").min(), "doc_id").sort("key").rows()
    drawn = random.Random(0).sample(queries, sum(SIZES.values()))
    parts = {"test": drawn[: SIZES["test"]], "tuning": drawn[SIZES["test"] :]}
    rest = clicks.filter(~pl.col("key").is_in([key for key, _, _ in drawn])).drop("key")
    return rest, {name: {query: set(ids) for _, query, ids in part} for name, part in parts.items()}


def fill_index(server: SearchServer, products: pl.DataFrame) -> None:
    mapping = {"properties": {name: {"type": "text", "analyzer": "english"} for name in ("title", "text")}}
    server.request("PUT", "/shop", {"settings": {"number_of_replicas": 0}, "mappings": mapping})
    for batch in products.select("id", "title").iter_slices(10_000):
        lines = [line for id_, title in batch.rows() for line in ({"index": {"_id": id_}}, {"title": title})]
        server.request("POST", "/shop/_bulk?refresh=true", lines)


def search(server: SearchServer, bodies: dict[str, dict]) -> Ranking:
    # Ties are broken alike for every system and every run.
    rest = {"size": DEPTH, "_source": False, "sort": ["_score", "_id"]}
    replies = server.request(
        "POST", "/shop/_msearch", [part for body in bodies.values() for part in ({}, body | rest)]
    )
    hits = ([hit["_id"] for hit in reply["hits"]["hits"]] for reply in replies["responses"])
    return dict(zip(bodies, hits, strict=True))


def ndcg(ranking: Ranking, grades: dict[str, dict[str, int]]) -> np.ndarray:
    def gain(found: list[int]) -> float:
        return sum((2**grade - 1) / np.log2(rank + 2) for rank, grade in enumerate(found[:DEPTH]))

    return np.array(
        [
            gain([grades[query].get(id_, 0) for id_ in ids])
            / gain(sorted(grades[query].values(), reverse=True))
            for query, ids in ranking.items()
        ]
    )


def compare(name: str, scores: np.ndarray, plain: np.ndarray) -> None:
    gains = scores - plain
    low, high = np.percentile(
        np.random.default_rng(0).choice(gains, (10_000, len(gains))).mean(axis=1), [2.5, 97.5]
    )
    print(
        f"  {name}: {scores.mean():.4f} against {plain.mean():.4f}, {gains.mean():+.4f} "
        f"(95%: {low:+.4f} to {high:+.4f}); {(gains > 0).sum()} queries better, {(gains < 0).sum()} worse"
    )


def mark_of(query: str) -> str:
    """Stands for a query among the judgements, which hold no text of the data."""
    return hashlib.blake2s(query.encode(), digest_size=4).hexdigest()


def measure(
    part: str, wanted: dict[str, set[str]], server: SearchServer, engine: Engine
) -> dict[str, set[str]]:
    """Returns each query's unjudged results."""
    plain = search(server, {query: {"query": {"match": {"title": query}}} for query in wanted})

    def rewritten(**boosts: float) -> Ranking:
        return search(server, {query: engine.rewrite(query, **boosts).elasticsearch for query in wanted})

    logged = {query: dict.fromkeys(ids, RELEVANT) for query, ids in wanted.items()}
    named = sum(bool(engine.rewrite(query).concepts) for query in wanted)
    print(f"{part}: {len(wanted)} queries, of which {named} name a concept. nDCG@{DEPTH}:")
    if part == "tuning":
        for tags, entities in BOOSTS:
            ranking = rewritten(tag_boost=tags, entity_boost=entities)
            compare(f"tags {tags}, entities {entities}", ndcg(ranking, logged), ndcg(plain, logged))
        return {}

    ours = rewritten()
    judged = pl.read_csv(
        JUDGEMENTS, separator="\t", schema={"query": pl.String, "product": pl.String, "grade": pl.Int8}
    )
    grades = {
        query: dict(judged.filter(query=mark_of(query)).select("product", "grade").rows()) | logged[query]
        for query in wanted
    }
    compare("with model-labelled grades", ndcg(ours, grades), ndcg(plain, grades))
    compare("by the log alone", ndcg(ours, logged), ndcg(plain, logged))
    unjudged = {query: {*plain[query], *ours[query]} - set(grades[query]) for query in wanted}
    print(f"  {sum(map(len, unjudged.values()))} results are unjudged")
    return unjudged


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("shared", type=Path)
    parser.add_argument("parts", nargs="*", default=["test"])
    parser.add_argument("--unjudged", type=Path)
    arguments = parser.parse_args()
    products = pl.read_ndjson(arguments.shared / "data/articles/shop-en.jsonl")
    clicks, sets = split(pl.read_ndjson(arguments.shared / "data/logs/shop-en.clicks.jsonl"))
    unjudged = {}
    with tempfile.TemporaryDirectory() as folder, OpenSearch() as server:
        store = Path(folder, "shop.db")
        mine(clicks, store=store)
        fill_index(server, products)
        tag_index(f"{server.address}/shop", store=store)
        # Until then, the versions that tagging replaced would count in the statistics of words.
        server.request("POST", "/shop/_forcemerge?max_num_segments=1")
        server.request("POST", "/shop/_refresh")
        with Engine(store) as engine:
            for part in arguments.parts:
                unjudged |= measure(part, sets[part], server, engine)
    if arguments.unjudged:
        titles = dict(products.select("id", "title").rows())
        lines = (
            {"mark": mark_of(query), "query": query, "products": {id_: titles[id_] for id_ in sorted(ids)}}
            for query, ids in unjudged.items()
        )
        arguments.unjudged.write_text("".join(json.dumps(line) + "\n" for line in lines))


if __name__ == "__main__":
    main()
