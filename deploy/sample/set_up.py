"""`set_up.py ARTICLES INDEX` makes the topic of clicks, and an index of the articles. What exists is kept."""

import json
import os
import sys
from contextlib import closing
from pathlib import Path

from elasticsearch import Elasticsearch, helpers

from conceptmine.settings import load_settings
from streaming.kafka.cluster import Cluster

# Up to this many miners can share the work.
PARTITIONS = 6
FIELDS = {"id": "keyword", "title": "text", "text": "text", "url": "keyword", "topic": "keyword"}
# A server that has only just started is slow to make its first index.
REQUEST_SECONDS = 120


def make_topic() -> None:
    settings = load_settings()
    with closing(Cluster(settings.kafka_config())) as cluster:
        cluster.ensure_topic(settings.click_topics()[0], PARTITIONS)


def make_index(articles: Path, index: str) -> None:
    server = os.environ["CONCEPTMINE_STORE"].rpartition("/")[0]
    credentials = os.environ["CONCEPTMINE_STORE_USERNAME"], os.environ["CONCEPTMINE_STORE_PASSWORD"]
    with Elasticsearch(server, basic_auth=credentials, request_timeout=REQUEST_SECONDS) as client:
        if not client.indices.exists(index=index):
            mapping = {"properties": {name: {"type": kind} for name, kind in FIELDS.items()}}
            client.indices.create(index=index, mappings=mapping, settings={"number_of_replicas": 0})
        elif client.count(index=index)["count"]:
            return
        rows = map(json.loads, articles.read_bytes().splitlines())
        actions = ({"_index": index, "_id": row["id"], "_source": row} for row in rows)
        indexed, _ = helpers.bulk(client, actions, refresh=True)
        print(f"Indexed {indexed} articles in {index}.")


if __name__ == "__main__":
    make_topic()
    make_index(Path(sys.argv[1]), sys.argv[2])
