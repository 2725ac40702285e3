"""The accuracy and speed of tagging.

python benchmarks/tagging.py SHARED wiki [--semantic]   F1 with five clicks a concept, and with names alone
python benchmarks/tagging.py SHARED shop                precision of tags and entity edges, recall on clicks
python benchmarks/tagging.py SHARED news                precision and recall on Toutiao headlines
python benchmarks/tagging.py SHARED sohu                wrong tags of UCCM's concepts, where few apply
python benchmarks/tagging.py SHARED speed [--semantic]  with 200,000 concepts; --semantic times MiniLM too

Tags are judged by the model-labelled files in judgements/. A sample is the pairs with the smallest hashes,
so that most of it outlasts a change to the tagger. Pairs without a judgement are printed, and not counted.
"""

import argparse
import hashlib
import json
import random
import statistics
import tempfile
import time
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import polars as pl
from mining_speed import report, run

import conceptmine
from conceptmine.storage import open_store
from miner.logs import read_articles
from streaming.snapshot import METHOD, make_tagger

JUDGEMENTS = Path(__file__).parent / "judgements"
JUDGED = 200
LIBRARY_SIZE = 200_000
# MiniLM is timed on one article in so many, which makes three of its batches.
MINILM_STEP = 23

Pair = tuple[str, str]
"""A concept, and a title or an entity."""


def read_lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]


def key_of(pair: Pair) -> str:
    return hashlib.blake2s("\n".join(pair).encode(), digest_size=5).hexdigest()


def judged(name: str, pairs: Iterable[Pair], size: int | None = JUDGED) -> list[Pair]:
    """Report the precision of a sample of the pairs, and return its right ones."""
    verdicts = dict(line.split() for line in (JUDGEMENTS / f"{name}.txt").read_text().splitlines())
    sample = sorted(set(pairs), key=key_of)[:size]
    for pair in sample:
        if key_of(pair) not in verdicts:
            print(f"  unjudged {name} {key_of(pair)} {pair[0]} | {pair[1]}")
    right = [pair for pair in sample if verdicts.get(key_of(pair)) == "right"]
    count = sum(key_of(pair) in verdicts for pair in sample)
    print(f"{name}: {len(right)} of {count} right, precision {len(right) / max(count, 1):.3f}")
    return right


def tag(store: Path, articles: Any, concepts: Any = None, semantic: bool = False) -> pl.DataFrame:
    """A row for each tag: `article`, `title`, `id`, `concept`, `score` and `reason`."""
    if concepts is not None:
        with conceptmine.Library(store) as library:
            library.import_concepts(concepts)
    result = conceptmine.tag(articles, store=store, semantic=semantic)
    print(f"{result.summary.tagged:,} of {result.summary.articles:,} articles have a tag")
    tags = result.tags.select("title", "concepts", article="id").explode("concepts")
    return tags.drop_nulls("concepts").unnest("concepts")


def wiki(data: Path, scratch: Path, semantic: bool) -> None:
    concepts = read_lines(data / "wiki/dev.concepts.jsonl")
    scored = read_lines(data / "wiki/dev.gold.jsonl")
    gold = {(row["id"], concept) for row in scored for concept in row["concepts"]}
    names = [concept["concept"] for concept in concepts]
    halves = {"all concepts": names, "those fitted on": names[::2], "the others": names[1::2]}
    # One store serves both runs, so that each article is encoded once.
    for library, rows in ("names alone", [{"concept": name} for name in names]), ("five clicks", concepts):
        tags = tag(scratch / "wiki.db", data / "wiki/dev.articles.jsonl", rows, semantic)
        tags = tags.filter(pl.col("article").is_in([row["id"] for row in scored]))
        for half, among in halves.items():
            found = set(tags.filter(pl.col("concept").is_in(among)).select("article", "concept").iter_rows())
            wanted = {pair for pair in gold if pair[1] in among}
            right = len(found & wanted)
            print(
                f"{library}, {half}: F1 {2 * right / (len(found) + len(wanted)):.3f}, "
                f"precision {right / len(found):.3f}, recall {right / len(wanted):.3f}"
            )


def shop(data: Path, scratch: Path, semantic: bool) -> None:
    clicks = read_lines(data / "logs/shop-en.clicks.jsonl")
    is_left_out = [zlib.crc32(click["doc_id"].encode()) % 5 == 0 for click in clicks]
    store = scratch / "shop.db"
    kept = [click for click, left_out in zip(clicks, is_left_out, strict=True) if not left_out]
    findings = conceptmine.mine(kept, store=store).findings
    tags = tag(store, data / "articles/shop-en.jsonl", semantic=semantic)

    with conceptmine.Library(store) as library:
        served = library.export(["published", "approved"]).explode("variants")
    by_query = findings.join(served.select("id", concept="variants"), on="concept")
    concept_of = dict(by_query.select(pl.col("query").str.to_lowercase(), "id").iter_rows())
    pairs = [(click["doc_id"], concept_of.get(click["query"].lower())) for click in clicks]
    left_out = {pair for pair, left_out in zip(pairs, is_left_out, strict=True) if left_out and pair[1]}
    found = left_out & set(tags.select("article", "id").iter_rows())
    print(f"recall on the {len(left_out):,} left-out clicks with a concept: {len(found) / len(left_out):.3f}")

    clicked = set(pairs)
    rows = tags.select("article", "id", "concept", "title").iter_rows()
    unclicked = [(concept, title) for *pair, concept, title in rows if tuple(pair) not in clicked]
    judged("shop-tags", [pair for pair in unclicked if is_drawn(pair[1], 4)])
    edges = conceptmine.export_taxonomy(store=store).drop_nulls("entity").select("concept", "entity")
    judged("shop-edges", [pair for pair in edges.iter_rows() if is_drawn(pair[1], 3)])


def is_drawn(title: str, draw: int) -> bool:
    """Tags and edges are each judged on a random fiftieth of the products. Draws 0 to 2 were tuned on."""
    return zlib.crc32(title.encode()) % 50 == draw


def news(data: Path, scratch: Path, semantic: bool) -> None:
    articles = read_articles(data / "articles/toutiao.jsonl")
    titles = dict(articles.select("id", "title").iter_rows())
    concepts = read_lines(JUDGEMENTS / "news-concepts.jsonl")
    rows = [concept | {"titles": [titles[id_] for id_ in concept["doc_ids"]]} for concept in concepts]
    tags = tag(scratch / "news.db", articles, rows, semantic)
    given = {(row["concept"], title) for row in rows for title in row["titles"]}
    found = set(tags.select("concept", "title").iter_rows()) - given
    judged("news-tags", found)

    # Headlines that a pattern of each concept's members finds, whatever the tagger does.
    pool = [
        (concept["concept"], title)
        for concept in concepts
        for title in articles["title"].filter(articles["title"].str.contains(concept["pattern"]))
    ]
    members = judged("news-pool", set(pool) - given, JUDGED // 2)
    print(f"recall on those right ones: {len(found.intersection(members)) / max(len(members), 1):.3f}")


def sohu(data: Path, scratch: Path, semantic: bool) -> None:
    labels = read_lines(data / "uccm/train.jsonl") + read_lines(data / "uccm/dev.jsonl")
    rows = [
        {
            "concept": row["concept"].replace(" ", ""),
            "titles": [title.replace(" ", "") for title in row["titles"]],
        }
        for row in labels
    ]
    conceptmine.import_taxonomy(data / "uccm/taxonomy_sample.tsv", store=scratch / "sohu.db")
    tags = tag(scratch / "sohu.db", data / "articles/sohu.jsonl", rows, semantic)
    pairs = tags.select("concept", "title").rows()
    right = set(judged("sohu-tags", pairs, None))
    print(
        f"with the copies of each story: {sum(pair not in right for pair in pairs)} of {len(pairs)} not right"
    )


def large_library(data: Path, articles: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """Real concepts and queries, then phrases cut from the very articles to tag, so that many nearly match.

    Half of them have clicked titles, and one in fifty has clicked articles.
    """
    generator = random.Random(0)
    names = [click["query"] for click in read_lines(data / "logs/shop-en.clicks.jsonl")]
    names += (data / "logs/web-en.queries.txt").read_text("utf-8").splitlines()
    rows = {name: {"concept": name} for name in names}
    while len(rows) < LIBRARY_SIZE * 1.1:
        article = generator.choice(articles)
        words = [word for word in article["text"].lower().split() if word.isalpha() and len(word) > 3]
        if len(words) > 20:
            start = generator.randrange(len(words) - 2)
            name = " ".join([generator.choice(words), *words[start : start + generator.choice([1, 1, 2])]])
            titles = [" ".join([name, *generator.sample(words, 5)]) for _ in range(generator.choice([0, 3]))]
            clicked = generator.sample(articles, 3) if generator.random() < 1 / 50 else []
            rows[name] = {"concept": name, "titles": titles, "doc_ids": [each["id"] for each in clicked]}
    return list(rows.values())


def speed(data: Path, scratch: Path, semantic: bool) -> None:
    articles = read_lines(data / "wiki/dev.articles.jsonl") + read_lines(data / "articles/bbc.jsonl")
    store, path, one = scratch / "large.db", scratch / "articles.jsonl", scratch / "one.jsonl"
    copies = [article | {"id": f"{article['id']}{'+' * copy}"} for copy in range(5) for article in articles]
    pl.DataFrame(copies, infer_schema_length=None).write_ndjson(path)
    pl.DataFrame(articles[:1]).write_ndjson(one)
    if not store.exists():
        with conceptmine.Library(store) as library:
            library.import_concepts(large_library(data, articles))
            print(f"{library.count():,} concepts")
    command = "-m", "conceptmine", "--store", store, "tag"
    if not (learned := scratch / f"learned-{METHOD}").exists():
        report(f"{len(copies):,} articles, learning the library too", run(*command, path))
        learned.touch()
    # The memory is that of the larger process. A partner, if there is one, needs less besides.
    cost = report(f"{len(copies):,} articles, with the snapshot stored", run(*command, path))
    rate = len(copies) / cost.seconds
    print(f"  {rate:,.0f} articles/s, {len(copies) / cost.cpu_seconds:,.0f} by CPU")
    report("one article", run(*command, one))

    frame = read_articles(articles[::4])
    with open_store(store) as opened:
        tagger = make_tagger(opened)
    print(f"Tagger.tag, on one core and just loaded: {len(frame) / timed(tagger.tag, frame):,.0f} articles/s")
    alone = [timed(tagger.tag, frame[row]) for row in range(0, len(frame), 5)]
    print(f"one article at the 95th percentile: {1000 * statistics.quantiles(alone, n=20)[-1]:.1f} ms")
    queries = (data / "logs/web-en.queries.txt").read_text("utf-8").splitlines()
    print(f"one query: {1e6 * timed(tagger.explain, queries) / len(queries):.0f} µs")
    if semantic:
        from tagger.embeddings import ENGLISH_MODEL, embed

        texts = [f"{article['title']}\n{article['text']}" for article in articles[::MINILM_STEP]]
        embed(texts[:1], ENGLISH_MODEL)
        encoding_rate = len(texts) / timed(embed, texts, ENGLISH_MODEL)
        print(
            f"MiniLM: {encoding_rate:.1f} articles/s. The command is {rate / encoding_rate:.1f} times as fast"
        )


def timed(work: Any, *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def main() -> None:
    figures = {figure.__name__: figure for figure in (wiki, shop, news, sohu, speed)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shared", type=Path)
    parser.add_argument("figure", choices=figures)
    parser.add_argument("--semantic", action="store_true")
    parser.add_argument(
        "--keep", type=Path, help="A folder to keep the stores in. `speed` uses its own again."
    )
    arguments = parser.parse_args()
    if arguments.keep:
        arguments.keep.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        figures[arguments.figure](
            arguments.shared / "data", arguments.keep or Path(scratch), arguments.semantic
        )


if __name__ == "__main__":
    main()
