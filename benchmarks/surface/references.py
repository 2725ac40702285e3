"""Floors, which do the least that a job needs, and peers, which are other programs for the same job.

Each imports only what it uses, since it is timed as a whole process beside a command.
"""

import json
import sys
from contextlib import closing, redirect_stdout
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import polars as pl

    from benchmarks.surface.cases import Job

PAGE = 50
BULK, BULK_CHARACTERS, RECORD_ROWS = 1_000, 5_000_000, 20_000
POLL_MESSAGES = 5_000
STEPS = 3
TOPICS = 10
# About where tomotopy converges on news.
SWEEPS = 200
# As many as conceptmine makes over a small corpus.
PASSES = 25


def start(job: "Job") -> None:
    pass


def gpt_steps(job: "Job") -> None:
    """Forward and back through layers of the default GPT's size."""
    import torch

    from discovery.gpt.settings import HEAD_WIDTH, GptTraining

    size = GptTraining()
    layer = torch.nn.TransformerEncoderLayer(
        size.width, size.width // HEAD_WIDTH, 4 * size.width, dropout=0, batch_first=True
    )
    model = torch.nn.TransformerEncoder(layer, size.layers)
    for _ in range(STEPS):
        model(torch.rand(size.batch_size, size.context, size.width)).sum().backward()


def load_weights(job: "Job") -> None:
    from safetensors.torch import load_file

    for file in Path(job.prepared).rglob("*.safetensors"):
        sum(weights.sum() for weights in load_file(file).values())


def t5_passes(job: "Job") -> None:
    """Load the base model, and pass each text through it once."""
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    from discovery.triples.settings import BASE

    texts = AutoTokenizer.from_pretrained(BASE)(
        [row["text"] for row in _rows(job)], padding=True, return_tensors="pt"
    )
    AutoModelForSeq2SeqLM.from_pretrained(BASE)(**texts, labels=texts["input_ids"])


def parse(job: "Job") -> "pl.DataFrame":
    import polars as pl

    return pl.read_ndjson(job.input)


def cut(job: "Job") -> list[list[str]]:
    """Parse, and cut each distinct text into words."""
    return _words(parse(job), job.language)


def cut_and_write(job: "Job") -> None:
    """Cut into words, and write a record for each distinct query or article to a store of the same kind."""
    import polars as pl

    rows = parse(job)
    _words(rows, job.language)
    key = "query" if "query" in rows else "id"
    # A small search server refuses one record of 100,000 rows.
    rows = rows.with_columns(part=pl.int_range(pl.len()).over(key) // RECORD_ROWS)
    records = rows.group_by(key, "part").all().write_ndjson().splitlines()
    if "://" not in job.store:
        import sqlite3

        with closing(sqlite3.connect(Path(job.folder, "floor.db"))) as database, database:
            database.execute("CREATE TABLE records (record)")
            database.executemany("INSERT INTO records VALUES (?)", zip(records))
        return
    size = min(BULK, max(BULK_CHARACTERS * len(records) // sum(map(len, records)), 1))
    for first in range(0, len(records), size):
        lines = "".join(f'{{"index": {{}}}}\n{record}\n' for record in records[first : first + size])
        assert not _ask(f"{job.store}-floor/_bulk", lines)["errors"]


def read_page(job: "Job") -> None:
    _read(job.store, "concepts", PAGE)


def read_concepts(job: "Job") -> None:
    _read(job.store, "concepts")


def read_store(job: "Job") -> None:
    for collection in ("concepts", "queries"):
        _read(job.store, collection)


def scan_and_update(job: "Job") -> None:
    from elasticsearch import Elasticsearch, helpers

    address, _, index = job.index.rpartition("/")
    with Elasticsearch(address) as client:
        hits = helpers.scan(client, index=index, size=BULK)
        updates = ({"_op_type": "update", "_id": hit["_id"], "doc": {"tags": ["a"]}} for hit in hits)
        helpers.bulk(client, updates, index=index, chunk_size=BULK, refresh=False)


def consume(job: "Job") -> None:
    from kafka import KafkaConsumer, TopicPartition

    with KafkaConsumer(bootstrap_servers=job.servers, auto_offset_reset="earliest") as consumer:
        places = [TopicPartition(job.topic, number) for number in consumer.partitions_for_topic(job.topic)]
        consumer.assign(places)
        left = sum(consumer.end_offsets(places).values())
        while left:
            for records in consumer.poll(1000, POLL_MESSAGES).values():
                left -= len([json.loads(record.value) for record in records])


def produce(job: "Job") -> None:
    from kafka import KafkaProducer

    producer = KafkaProducer(bootstrap_servers=job.servers)
    for line in Path(job.input).read_bytes().splitlines():
        producer.send(job.topic, line)
    producer.close()


def textbook_miner(job: "Job") -> None:
    from importlib import import_module

    sys.path.append(str(Path(job.prepared, "tools").resolve()))
    with Path(job.folder, "found.jsonl").open("w", encoding="utf-8") as out, redirect_stdout(out):
        import_module("textbook_miner").mine(f"{job.prepared}/model", job.input)


def rapid_textrank(job: "Job") -> None:
    from rapid_textrank import BaseTextRank

    ranker = BaseTextRank(top_n=10, language="en")
    for text in _texts(job):
        ranker.extract_keywords(text)


def jionlp_words(job: "Job") -> None:
    import jionlp

    corpus = Path(job.folder, "corpus.txt")
    corpus.write_text("\n".join(_texts(job)), "utf-8")
    jionlp.new_word.new_word_discovery(str(corpus))


def gensim_vectors(job: "Job") -> None:
    from gensim.models import Word2Vec

    Word2Vec(cut(job), sg=1, workers=1, epochs=PASSES)


def tomotopy_topics(job: "Job") -> None:
    import tomotopy

    model = tomotopy.LDAModel(k=TOPICS, seed=0)
    for words in filter(None, cut(job)):
        model.add_doc(words)
    model.train(SWEEPS, workers=1)


def _words(rows: "pl.DataFrame", language: str) -> list[list[str]]:
    import polars as pl

    columns = [name for name in ("query", "title", "text", "concept") if name in rows]
    texts = pl.concat([rows[name].cast(pl.String) for name in columns]).drop_nulls().unique()
    if language == "en":
        return texts.str.to_lowercase().str.extract_all(r"\w+").to_list()
    import rjieba

    return [rjieba.cut(text) for text in texts]


def _rows(job: "Job") -> list[dict[str, str]]:
    with Path(job.input).open(encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def _texts(job: "Job") -> list[str]:
    return [f"{row['title']}\n{row['text']}" for row in _rows(job)]


def _read(store: str, collection: str, most: int | None = None) -> None:
    if "://" not in store:
        import sqlite3

        with closing(sqlite3.connect(store)) as database:
            database.execute(f"SELECT * FROM {collection} LIMIT ?", [most or -1]).fetchall()
        return
    search = {"size": most or BULK, "sort": ["_doc"]}
    while (hits := _ask(f"{store}.{collection}/_search", json.dumps(search))["hits"]["hits"]) and not most:
        search["search_after"] = hits[-1]["sort"]


def _ask(url: str, body: str) -> Any:
    from http.client import HTTPConnection

    _, _, host, path = url.split("/", 3)
    connection = HTTPConnection(host)
    connection.request("POST", f"/{path}", body.encode(), {"Content-Type": "application/json"})
    with connection.getresponse() as reply:
        return json.load(reply)


if __name__ == "__main__":
    globals()[sys.argv[1]](SimpleNamespace(**json.loads(sys.argv[2])))
