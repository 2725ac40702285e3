"""`conceptmine stream`."""

import json
import signal
from contextlib import suppress
from threading import Event, Thread
from typing import TYPE_CHECKING, Annotated, Any

import typer

from conceptmine.cli.context import settings_of
from conceptmine.cli.index import IdField, Index, TitleField, UrlField
from conceptmine.cli.memory import collect_as_usual
from conceptmine.cli.monitoring import MetricsHost, MetricsPort
from conceptmine.cli.output import WrongUsage, counted, progress_bar, say
from conceptmine.cli.reading import (
    BaseUrl,
    Columns,
    DateOrder,
    Encoding,
    Layout,
    Logs,
    read_options,
    say_dropped,
)

if TYPE_CHECKING:
    from conceptmine.settings import Settings

app = typer.Typer(help="Mine clicks from Kafka, or produce a log to it.")


def _topic_option(meaning: str) -> Any:
    return typer.Option(metavar="NAME", help=meaning)


Servers = Annotated[
    str | None,
    typer.Option(metavar="HOST:PORT,...", help="Kafka's brokers. Default: $CONCEPTMINE_KAFKA_SERVERS."),
]
Topics = Annotated[list[str] | None, _topic_option("A topic of clicks. May be repeated. Default: clicks.")]
Group = Annotated[str | None, _topic_option("The consumer group. Default: conceptmine.")]
ClientOptions = Annotated[
    list[str] | None,
    typer.Option(
        "--kafka-option", "-X", metavar="NAME=VALUE", help="A setting of kafka-python. May be repeated."
    ),
]


@app.command()
def run(
    context: typer.Context,
    servers: Servers = None,
    topic: Topics = None,
    group: Group = None,
    articles_topic: Annotated[str | None, _topic_option("A topic of articles to tag.")] = None,
    tags_topic: Annotated[str | None, _topic_option("Where their tags go.")] = None,
    concepts_topic: Annotated[
        str | None, _topic_option("Where new and changed concepts are announced.")
    ] = None,
    dead_letter_topic: Annotated[
        str | None, _topic_option("Where unreadable messages are named. Default: conceptmine.dead-letters.")
    ] = None,
    window_days: Annotated[
        int | None,
        typer.Option(
            metavar="DAYS",
            help="Older clicks are deleted from the store. Default: 30, but none that came from files.",
        ),
    ] = None,
    drain: Annotated[bool, typer.Option("--drain", help="Stop when no message is left.")] = False,
    client_options: ClientOptions = None,
    metrics_port: MetricsPort = None,
    metrics_host: MetricsHost = None,
    layout: Layout = None,
    columns: Columns = None,
    date_order: DateOrder = None,
    base_url: BaseUrl = None,
    index: Index = None,
    title_field: TitleField = None,
    url_field: UrlField = None,
    id_field: IdField = None,
) -> None:
    """Mine clicks as they arrive. Run as many workers as you need on one store: each click counts once."""
    stop = _stop_on_signals()
    settings = _settings(
        context,
        client_options,
        kafka_servers=servers,
        kafka_topics=",".join(topic) if topic else None,
        kafka_group=group,
        kafka_articles_topic=articles_topic,
        kafka_tags_topic=tags_topic,
        kafka_concepts_topic=concepts_topic,
        kafka_dead_letter_topic=dead_letter_topic,
        window_days=window_days,
        metrics_port=metrics_port,
        metrics_host=metrics_host,
        title_field=title_field,
        url_field=url_field,
        id_field=id_field,
    )

    from conceptmine.stream import run_stream
    from streaming.events import log_as_json

    log_as_json()
    collect_as_usual()
    options = read_options(layout, columns, date_order=date_order, base_url=base_url)
    run_stream(settings=settings, index=index, options=options, drain=drain, stop=stop)


@app.command()
def replay(
    context: typer.Context,
    logs: Logs,
    servers: Servers = None,
    topic: Annotated[str | None, _topic_option("It is made if it does not exist. Default: clicks.")] = None,
    rate: Annotated[
        float | None, typer.Option(metavar="X", help="Messages a second. Default: as fast as it can.")
    ] = None,
    partitions: Annotated[
        int | None, typer.Option(min=1, max=2**20, metavar="N", help="Of a topic that has to be made.")
    ] = None,
    keyed: Annotated[bool, typer.Option("--key/--no-key", help="Key each message by its query.")] = True,
    now: Annotated[bool, typer.Option("--now", help="Date each click as it is sent.")] = False,
    as_articles: Annotated[
        bool, typer.Option("--as-articles", help="The files hold articles, not clicks.")
    ] = False,
    client_options: ClientOptions = None,
    layout: Layout = None,
    columns: Columns = None,
    encoding: Encoding = "utf-8",
    date_order: DateOrder = None,
    base_url: BaseUrl = None,
) -> None:
    """Produce logs of any layout to a topic. A log that is sent twice counts twice."""
    named = {"kafka_articles_topic" if as_articles else "kafka_topics": topic}
    settings = _settings(context, client_options, kafka_servers=servers, **named)

    from conceptmine import stream

    with progress_bar() as progress:
        summary = stream.replay(
            logs,
            as_articles=as_articles,
            rate=rate,
            keyed=keyed,
            now=now,
            partitions=partitions,
            options=read_options(layout, columns, encoding, date_order, base_url),
            progress=progress,
            settings=settings,
        )
    for report in summary.reports:
        say_dropped(report)
    say(f"Sent {counted(summary.sent, 'message')} to {summary.topic}.")


def _settings(context: typer.Context, client_options: list[str] | None, **options: object) -> "Settings":
    settings = settings_of(context, **options)
    passed = dict(settings.kafka_options)
    for option in client_options or []:
        name, equals, text = option.partition("=")
        if not equals:
            raise WrongUsage("Write a Kafka option as NAME=VALUE, as in -X session_timeout_ms=20000")
        passed[name] = text
        # A password may look like a number.
        if not name.endswith(("password", "username", "_id", ".id")):
            with suppress(ValueError):
                passed[name] = json.loads(text)
    return settings.model_copy(update={"kafka_options": passed})


def _stop_on_signals() -> Event:
    """The first signal lets the batch finish. A second one ends the process at once, which is safe too."""
    stop = Event()

    def handle(number: int, frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        # The handler may interrupt a wait for the event, which holds its lock.
        Thread(target=stop.set).start()

    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, handle)
    return stop
