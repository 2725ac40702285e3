"""From clicks to concepts."""

import conceptmine
from benchmarks.surface.cases import Feature, Job, Reference, Shape
from benchmarks.surface.features.calls import posts
from benchmarks.surface.features.terms import (
    BOTH,
    CLICKS,
    CONSUME,
    CUT,
    CUT_AND_WRITE,
    ENGLISH,
    ONE,
    PARSE,
    READ_STORE,
    SEVERAL,
    START,
)
from benchmarks.surface.inputs import read_rows

LABELS = Shape("labels", "labels", 300)
TEXTBOOK = Reference("textbook miner", "textbook_miner", "jieba")


def mine(job: Job) -> object:
    return conceptmine.mine(job.input, store=job.store)


FEATURES = [
    Feature("help", START, cli="--help", sizes=ONE, languages=ENGLISH),
    Feature("demo", START, cli="demo", sizes=ONE, languages=ENGLISH),
    Feature(
        "inspect",
        PARSE,
        input=CLICKS,
        cli="inspect {input} --out found.jsonl",
        python=lambda job: conceptmine.inspect(job.input),
    ),
    Feature(
        "mine",
        CUT_AND_WRITE,
        TEXTBOOK,
        CLICKS,
        writes=True,
        cli="mine {input} --out found.jsonl",
        python=mine,
        stores=BOTH,
        headline=True,
    ),
    Feature(
        "mine, distinct queries",
        CUT,
        input=Shape("distinct_queries", "queries", 3_000),
        writes=True,
        headline=True,
        python=mine,
        sizes=SEVERAL,
    ),
    Feature(
        "mine, one query",
        CUT_AND_WRITE,
        input=Shape("titles_of_one_query", "titles", 10_000),
        writes=True,
        headline=True,
        python=mine,
        sizes=SEVERAL,
        stores=BOTH,
    ),
    Feature(
        "mine, 1,000 more",
        CUT_AND_WRITE,
        input=Shape("new_clicks", "clicks", 1_000),
        library="growing",
        writes=True,
        python=mine,
        http=posts("/v1/clicks", "clicks", lambda job: read_rows(job.input)),
        stores=BOTH,
        languages=ENGLISH,
    ),
    Feature(
        "add clicks",
        CUT,
        input=Shape("new_clicks", "clicks", 300),
        library="usual",
        writes=True,
        python=lambda job: conceptmine.add_clicks(read_rows(job.input), key="batch", store=job.store),
        http=posts("/v1/clicks", "clicks", lambda job: read_rows(job.input)),
    ),
    Feature(
        "stream run",
        CONSUME,
        input=CLICKS,
        delivery="topic",
        writes=True,
        kafka="stream run --drain --servers {servers} --topic {topic} --group {topic}",
        stores=BOTH,
    ),
    Feature(
        "stream replay",
        Reference("bare producer", "produce"),
        input=Shape("clicks", "clicks", 5_000),
        kafka="stream replay {input} --servers {servers} --topic {topic}",
        languages=ENGLISH,
    ),
    Feature(
        "train",
        READ_STORE,
        library="growing",
        writes=True,
        cli="train",
        python=lambda job: conceptmine.train(store=job.store),
        sizes=SEVERAL,
    ),
    Feature(
        "train, labels",
        CUT,
        input=LABELS,
        writes=True,
        cli="train --labels {input}",
        sizes=("usual",),
        languages=ENGLISH,
    ),
    Feature(
        "evaluate",
        CUT,
        input=LABELS,
        cli="evaluate --labels {input}",
        python=lambda job: conceptmine.evaluate(job.input, store=job.store),
    ),
]
