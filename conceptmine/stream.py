"""Mining from Kafka, and producing a file to it."""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from threading import Event
from typing import Any

import polars as pl

from conceptmine.search.settings import IndexLocation
from conceptmine.settings import Settings, load_settings
from conceptmine.storage import StoreLocation, locate_store, open_store
from miner.clicks import ReadReport
from miner.errors import ConceptMineError
from miner.logs import Inputs, ReadOptions, open_articles, open_logs
from miner.logs.messages import check_options
from streaming.endpoints import serving
from streaming.events import log
from streaming.expiry import why_held_back
from streaming.ingest import Progress, no_progress
from streaming.kafka.cluster import Cluster
from streaming.kafka.options import StreamOptions
from streaming.kafka.replay import article_messages, click_messages, produce
from streaming.kafka.worker import Worker
from streaming.kafka.writing import Writer
from streaming.metrics import Metrics


@dataclass(frozen=True)
class ReplaySummary:
    topic: str
    sent: int
    reports: list[ReadReport]
    """What was read from each input, and what was dropped."""


def run_stream(
    *,
    store: StoreLocation = None,
    index: str | IndexLocation | None = None,
    options: ReadOptions | None = None,
    drain: bool = False,
    stop: Event | None = None,
    settings: Settings | None = None,
    **named: Any,
) -> dict[str, int]:
    """Work in a consumer group until `stop` is set or, with `drain`, no message is left.

    Give all the `settings`, or name some, as in `kafka_servers="broker:9092"`. Returns the number of
    messages that had each outcome.
    """
    settings = settings or load_settings(store=locate_store(store), **named)
    stream, config = stream_options(settings, options or ReadOptions()), settings.kafka_config()
    metrics = Metrics()
    with ExitStack() as resources:
        resources.enter_context(serving(metrics, settings.metrics_host, settings.metrics_port))
        opened = resources.enter_context(open_store(settings.store))
        if cause := why_held_back(opened, stream.window_days):
            raise ConceptMineError(cause)
        titles = None
        if index is not None:
            from conceptmine.search.index import open_index

            location = settings.locate_index(index) if isinstance(index, str) else index
            titles = resources.enter_context(open_index(location))
        cluster = resources.enter_context(closing(Cluster(config)))
        log("started", group=stream.group, topics=stream.inputs(), store=settings.store)
        return dict(Worker(opened, cluster, titles, stream, metrics).run(stop or Event(), drain=drain))


def replay(
    inputs: Inputs,
    *,
    as_articles: bool = False,
    rate: float | None = None,
    keyed: bool = True,
    now: bool = False,
    partitions: int | None = None,
    options: ReadOptions | None = None,
    progress: Progress = no_progress,
    settings: Settings | None = None,
    **named: Any,
) -> ReplaySummary:
    """Produce logs to the first topic of clicks, or `as_articles` to theirs, at `rate` messages a second.

    A topic that does not exist is made, with `partitions`. With `now`, clicks are dated as they are sent.
    """
    settings = settings or load_settings(**named)
    topic = settings.kafka_articles_topic if as_articles else settings.click_topics()[0]
    if not topic:
        raise ConceptMineError("Name the topic for the articles with --topic.")
    if rate is not None and not rate > 0:
        raise ConceptMineError(f"The rate must be a number of messages a second above 0, not {rate}.")
    config = settings.kafka_config()
    sources = [open_articles(inputs, options)] if as_articles else open_logs(inputs, options or ReadOptions())

    def batches() -> Iterator[pl.DataFrame]:
        for rows in (rows for source in sources for rows in source.batches() if len(rows)):
            yield article_messages(rows) if as_articles else click_messages(rows, keyed=keyed, now=now)

    with closing(Cluster(config)) as cluster, closing(Writer(cluster)) as writer:
        cluster.ensure_topic(topic, partitions)
        if not as_articles:
            cluster.check_keeps_all(topic)
        sent = produce(writer, topic, batches(), rate, progress)
    if writer.too_large:
        raise ConceptMineError(
            f"{writer.too_large:,} of {sent:,} messages were too large for {topic}. The others were sent. "
            "The limits are the topic's max.message.bytes and -X max_request_size=BYTES."
        )
    return ReplaySummary(topic, sent, [source.report for source in sources])


def stream_options(settings: Settings, reading: ReadOptions) -> StreamOptions:
    check_options(reading)
    return StreamOptions(
        group=settings.kafka_group,
        click_topics=settings.click_topics(),
        articles_topic=settings.kafka_articles_topic,
        tags_topic=settings.kafka_tags_topic,
        concepts_topic=settings.kafka_concepts_topic,
        dead_letter_topic=settings.kafka_dead_letter_topic,
        user_ids=settings.kafka_user_ids,
        window_days=settings.window_days,
        batch_messages=settings.batch_messages,
        batch_seconds=settings.batch_seconds,
        reading=reading,
    )
