"""`conceptmine doctor`."""

from typing import Annotated, Literal

import typer

from conceptmine.cli.context import GlobalOptions
from conceptmine.cli.index import (
    IdField,
    Index,
    TagsField,
    TextField,
    TitleField,
    TopicField,
    UpdatedField,
    UrlField,
)
from conceptmine.cli.output import Out, counted, emit_records, say, show
from conceptmine.cli.stream import Group, Servers, Topics
from miner.errors import ConceptMineError


def doctor(
    context: typer.Context,
    commands: Annotated[
        list[Literal["mine", "stream", "replay", "tag", "serve"]] | None,
        typer.Option(
            "--for",
            metavar="COMMAND",
            help="Check only what mine, stream, replay, tag or serve needs. May be repeated.",
        ),
    ] = None,
    servers: Servers = None,
    topic: Topics = None,
    group: Group = None,
    index: Index = None,
    title_field: TitleField = None,
    text_field: TextField = None,
    url_field: UrlField = None,
    topic_field: TopicField = None,
    id_field: IdField = None,
    tags_field: TagsField = None,
    updated_field: UpdatedField = None,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="How long to wait for an answer.")] = 10,
    out: Out = None,
) -> None:
    """Check the settings, connections and permissions. It says what to fix, and changes nothing."""
    import conceptmine.checks

    given: GlobalOptions = context.obj
    checks = conceptmine.checks.doctor(
        store=given.store,
        config=given.config,
        index=index,
        commands=commands or (),
        timeout=timeout,
        kafka_servers=servers,
        kafka_topics=",".join(topic) if topic else None,
        kafka_group=group,
        title_field=title_field,
        text_field=text_field,
        url_field=url_field,
        topic_field=topic_field,
        id_field=id_field,
        tags_field=tags_field,
        updated_field=updated_field,
    )
    if out:
        emit_records(checks, out)
    else:
        for check in checks:
            show(f"{'FIX' if check.verdict == 'fix' else check.verdict:<4}  {check.subject}: {check.message}")
    if faults := sum(check.verdict == "fix" for check in checks):
        raise ConceptMineError(f"{counted(faults, 'thing')} to fix.")
    say("Nothing to fix.")
