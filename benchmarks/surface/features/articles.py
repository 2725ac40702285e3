"""Tags, topics and keyphrases of articles, and what is served for queries and readers."""

from functools import partial
from urllib.parse import quote

import conceptmine
from benchmarks.surface.cases import Feature, Job, Reference, Shape
from benchmarks.surface.features.calls import articles, engine, history, posts, queries
from benchmarks.surface.features.terms import (
    ARTICLES,
    BOTH,
    CONSUME,
    CUT,
    CUT_AND_WRITE,
    ENGLISH,
    LONG_ARTICLE,
    ONE,
    PARSE,
    READ_PAGE,
    SEVERAL,
)

AN_ARTICLE = Shape("articles", "articles", 1)
SEARCHES = Shape("new_clicks", "queries", 100)
TEXTRANK = Reference("rapid_textrank", "rapid_textrank", "rapid_textrank", ENGLISH)

WithLibrary = partial(Feature, library="usual")


def tag(job: Job) -> object:
    return conceptmine.tag(job.input, store=job.store)


def extract(job: Job) -> object:
    return conceptmine.keyphrases.extract(job.input, store=job.store)


FEATURES = [
    WithLibrary(
        "tag",
        CUT_AND_WRITE,
        input=ARTICLES,
        writes=True,
        cli="tag {input} --out found.jsonl",
        python=tag,
        http=posts("/v1/tag", "articles", articles),
        stores=BOTH,
        headline=True,
    ),
    WithLibrary(
        "tag, long article", CUT, input=LONG_ARTICLE, writes=True, python=tag, sizes=SEVERAL, headline=True
    ),
    Feature(
        "tag, one article",
        CUT_AND_WRITE,
        input=AN_ARTICLE,
        library="growing",
        writes=True,
        python=tag,
        languages=ENGLISH,
    ),
    WithLibrary(
        "tag, index",
        Reference("bare scan and update", "scan_and_update"),
        input=ARTICLES,
        delivery="index",
        writes=True,
        cli="tag --index {index}",
        python=lambda job: conceptmine.tag_index(job.index, store=job.store),
        languages=ENGLISH,
    ),
    WithLibrary(
        "tag, topic",
        CONSUME,
        input=ARTICLES,
        delivery="topic",
        writes=True,
        kafka="stream run --drain --servers {servers} --group {topic} --topic {empty_topic} "
        "--articles-topic {topic} --tags-topic {topic}-tags",
        languages=ENGLISH,
    ),
    WithLibrary("tag, query", READ_PAGE, cli="tag --query {concept}", sizes=ONE),
    WithLibrary(
        "understand",
        CUT,
        input=SEARCHES,
        python=lambda job: engine(job.store).understand(queries(job)),
        http=lambda job: [(f"/v1/understand?query={quote(query)}", None) for query in queries(job)],
    ),
    WithLibrary(
        "rewrite",
        CUT,
        input=SEARCHES,
        python=lambda job: [engine(job.store).rewrite(query) for query in queries(job)],
        http=lambda job: [("/v1/rewrite", {"query": query}) for query in queries(job)],
    ),
    WithLibrary(
        "recommend",
        PARSE,
        input=Shape("articles", "articles read", 20),
        python=lambda job: engine(job.store).recommend(history(job)),
        http=posts("/v1/recommend", "history", history),
    ),
    Feature(
        "related",
        READ_PAGE,
        has_engine=True,
        library="growing",
        python=lambda job: engine(job.store).related({"id": "0"}),
        http=lambda job: [("/v1/related", {"article": {"id": "0"}})],
        languages=ENGLISH,
    ),
    Feature(
        "topics train",
        CUT,
        input=Shape("articles", "articles", 80),
        writes=True,
        cli="topics train {input}",
        python=lambda job: conceptmine.train_topics(job.input, store=job.store),
        sizes=SEVERAL,
    ),
    WithLibrary(
        "keyphrases extract",
        CUT,
        TEXTRANK,
        ARTICLES,
        cli="keyphrases extract {input} --out found.jsonl",
        python=extract,
        http=posts("/v1/keyphrases", "articles", articles),
        headline=True,
    ),
    Feature(
        "keyphrases extract, long article",
        CUT,
        TEXTRANK,
        LONG_ARTICLE,
        python=extract,
        sizes=SEVERAL,
        headline=True,
    ),
    Feature(
        "keyphrases extract, one article",
        CUT,
        input=AN_ARTICLE,
        library="growing",
        python=extract,
        languages=ENGLISH,
    ),
    Feature(
        "keyphrases repeats",
        CUT,
        input=ARTICLES,
        cli="keyphrases repeats {input} --out found.jsonl",
        python=lambda job: conceptmine.keyphrases.repeats(job.input),
    ),
    Feature(
        "keyphrases links",
        CUT,
        input=ARTICLES,
        cli="keyphrases links {input} --out found.jsonl",
        python=lambda job: conceptmine.keyphrases.links(job.input, store=job.store),
        sizes=SEVERAL,
    ),
    Feature(
        "keyphrases train",
        CUT,
        input=Shape("articles", "articles", 50),
        languages=ENGLISH,
        writes=True,
        cli="keyphrases train {input}",
        python=lambda job: conceptmine.keyphrases.train(job.input, store=job.store),
        sizes=SEVERAL,
    ),
    Feature(
        "keyphrases teach, 20 answers",
        CUT,
        input=ARTICLES,
        writes=True,
        python=lambda job: conceptmine.keyphrases.teach(
            job.input, lambda question: len(question.mention.phrase) % 2 == 0, store=job.store
        ),
        sizes=SEVERAL,
        languages=ENGLISH,
    ),
]
