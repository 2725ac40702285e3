"""`conceptmine concepts`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from conceptmine.cli import review
from conceptmine.cli.context import library_of, settings_of
from conceptmine.cli.output import (
    MOST_ROWS,
    Limit,
    Out,
    WrongUsage,
    counted,
    emit,
    emit_records,
    rows_wanted,
    say,
    show,
    show_table,
)
from conceptmine.cli.reading import Columns, Encoding, read_options
from miner.errors import ConceptMineError

if TYPE_CHECKING:
    from conceptmine.concepts import Concept
    from conceptmine.explanation import Explanation
    from conceptmine.library import Library
    from conceptmine.taxonomy import Place
    from conceptmine.trends import Trend

app = typer.Typer(help="List, explain, curate, import and export concepts.")

STATUSES = ("candidate", "published", "approved", "blocked", "all")
NARROWER_SHOWN = 10

Name = Annotated[str, typer.Argument(metavar="CONCEPT", help="An id, or the phrase in any variant.")]
Names = Annotated[list[str], typer.Argument(metavar="CONCEPT...", help="Ids, or phrases in any variant.")]
Statuses = Annotated[
    list[str] | None,
    typer.Option(
        "--status", metavar="NAME", help="candidate, published, approved, blocked or all. May be repeated."
    ),
]


@app.command("list")
def list_concepts(
    context: typer.Context,
    search: review.Search = None,
    status: Statuses = None,
    min_score: Annotated[
        float | None, typer.Option(min=0, max=1, metavar="X", help="Only from this score up.")
    ] = None,
    days: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Only those searched for in the log's last N days.")
    ] = None,
    trending: Annotated[
        bool,
        typer.Option("--trending", help="Only those that rose in the last 2 days or --days, surest first."),
    ] = False,
    sort: Annotated[
        Literal["audience", "clicks", "score", "concept", "first_seen", "last_seen"],
        typer.Option(metavar="FIELD", help="audience, clicks, score, concept, first_seen or last_seen."),
    ] = "audience",
    limit: Limit = None,
    offset: Annotated[int, typer.Option(min=0, max=MOST_ROWS, metavar="N", help="Skip this many.")] = 0,
    out: Out = None,
) -> None:
    """List the published and approved concepts."""
    from conceptmine.concepts import Concept

    filters: dict[str, Any] = {"search": search, "min_score": min_score, "days": days}
    statuses = _statuses(status or ["published", "approved"])
    limit = rows_wanted(limit, out)
    with library_of(context) as library:
        if trending:
            _tell_trends(library.trending(status=statuses, **filters)[offset:][:limit], out)
            return
        concepts = library.list_concepts(status=statuses, sort=sort, limit=limit, offset=offset, **filters)
        if out:
            emit_records(concepts, out, Concept)
        else:
            show_concepts(concepts)
        total = library.count(status=statuses, **filters)
        if total == 0 and (emptiness := _emptiness(library)):
            say(emptiness)
            return
        more = " Pass --limit 0 for all." if len(concepts) < total else ""
        say(f"Listed {len(concepts):,} of {counted(total, 'concept')}.{more}")
        if days and not total and library.count(status=statuses, search=search, min_score=min_score):
            say("None has a click in those days. Clicks without a date are in no day.")
        if not status and (candidates := library.count(status="candidate", **filters)):
            say(f"Not listed: {counted(candidates, 'candidate')}. Pass --status candidate to see them.")


@app.command("show")
def show_concept(context: typer.Context, concept: Name, out: Out = None) -> None:
    """Explain a concept: its status, queries, titles and methods."""
    from conceptmine.taxonomy import place_of

    with library_of(context) as library:
        explanation = library.show(concept)
        place = None if out else place_of(library.store, explanation.concept.id)
    if place:
        show_explanation(explanation, place)
    else:
        emit_records([explanation], out)


@app.command()
def approve(context: typer.Context, concepts: Names) -> None:
    """Serve these concepts, whatever mining finds later."""
    with library_of(context) as library:
        show_concepts(library.approve(*concepts))


@app.command()
def block(context: typer.Context, concepts: Names) -> None:
    """Never serve these concepts."""
    with library_of(context) as library:
        show_concepts(library.block(*concepts))


@app.command()
def merge(
    context: typer.Context, concepts: Names, into: Annotated[str, typer.Argument(metavar="INTO")]
) -> None:
    """Join each CONCEPT to INTO, which keeps its name. All their ids go on working."""
    with library_of(context) as library:
        show_concepts([library.merge(concepts, into)])


@app.command()
def rename(
    context: typer.Context, concept: Name, name: Annotated[str, typer.Argument(metavar="NAME")]
) -> None:
    """Give a concept another name. Its id stays."""
    with library_of(context) as library:
        show_concepts([library.rename(concept, name)])


@app.command()
def reset(context: typer.Context, concepts: Names) -> None:
    """Take back the approval, block, name, merge or import of these concepts."""
    with library_of(context) as library:
        show_concepts(library.reset(*concepts))


for command in (review.review, review.history, review.undo, review.gaps):
    app.command()(command)


@app.command("import")
def import_concepts(
    context: typer.Context,
    file: Annotated[str, typer.Argument(metavar="FILE")],
    columns: Columns = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Add each {concept, titles?, doc_ids?} of a file as approved."""
    with library_of(context) as library:
        imported = library.import_concepts(file, read_options(columns=columns, encoding=encoding))
    blocked = f" {imported.blocked:,} stay blocked." if imported.blocked else ""
    say(
        f"Read {counted(imported.rows, 'row')} and approved {counted(imported.approved, 'concept')}.{blocked}"
    )


@app.command()
def export(
    context: typer.Context,
    status: Statuses = None,
    form: Annotated[
        Literal["table", "suggestions", "synonyms"],
        typer.Option(
            "--format",
            metavar="NAME",
            help="table (CSV with --out FILE.csv), or for a search server suggestions or synonyms.",
        ),
    ] = "table",
    out: Out = None,
) -> None:
    """Write every concept. In a table, candidates may hold text that only one user typed."""
    if form != "table":
        from conceptmine.suggestions import export_for_search

        if status:
            raise WrongUsage(f"{form} are only of served concepts, so they take no --status.")
        with library_of(context) as library:
            # A mistyped --store must not empty the file that a search server reads.
            if emptiness := _emptiness(library):
                raise ConceptMineError(emptiness)
        written = export_for_search(form, out or "-", store=settings_of(context).store)
        say(f"Exported the {form} of {counted(written, 'concept')}.")
        return
    with library_of(context) as library:
        concepts = library.export(_statuses(status or ["all"]))
        emit(concepts, out)
        say(_emptiness(library) or f"Exported {counted(len(concepts), 'concept')}.")


def show_concepts(concepts: Sequence["Concept"]) -> None:
    if concepts:
        header = ["id", "concept", "status", "score", "audience", "clicks", "last seen"]
        rows = [(c.id, c.concept, c.status, c.score, c.audience, c.clicks, c.last_seen) for c in concepts]
        show_table(header, rows)


def _tell_trends(trends: Sequence["Trend"], out: Out) -> None:
    from conceptmine.trends import Trend

    if out:
        emit_records(trends, out, Trend)
    elif trends:
        rows = [(t.id, t.concept, t.status, t.recent, round(t.expected), t.first_seen) for t in trends]
        show_table(["id", "concept", "status", "lately", "expected", "first seen"], rows)
    if trends:
        say(f"Listed {counted(len(trends), 'rising concept')}.")
    else:
        say("No concept has risen more than chance explains. It takes dated clicks from at least 2 days.")


def _emptiness(library: "Library") -> str | None:
    if library.list_concepts(status="all", limit=1):
        return None
    return f"{library.location} has no concepts. Run `conceptmine mine LOG`, or name another --store."


def _statuses(given: list[str]) -> Any:
    names = [name.strip().lower() for names in given for name in names.split(",")]
    if unknown := set(names) - set(STATUSES):
        raise WrongUsage(f"{min(unknown)!r} is no status. Choose from: {', '.join(STATUSES)}.")
    return "all" if "all" in names else names


def show_explanation(explanation: "Explanation", place: "Place | None" = None) -> None:
    concept = explanation.concept
    facts = {
        "id": concept.id,
        "status": f"{concept.status}: {concept.why}",
        "score": concept.score is not None and f"{concept.score:.3f}",
        "found by": ", ".join(explanation.methods),
        "variants": ", ".join(concept.variants),
        "audience": f"{concept.audience:,}",
        "traffic": f"{counted(concept.searches, 'search', 'searches')}, {counted(concept.clicks, 'click')}",
        "seen": concept.first_seen and f"{concept.first_seen} to {concept.last_seen}",
    }
    if place:
        more = f" and {len(place.narrower) - NARROWER_SHOWN:,} more" * (len(place.narrower) > NARROWER_SHOWN)
        facts["broader"] = ", ".join(place.broader)
        facts["narrower"] = ", ".join(place.narrower[:NARROWER_SHOWN]) + more
        facts["articles"] = place.articles > 0 and f"{place.articles:,}"
        facts["hierarchy"] = not place.is_complete and f"see `conceptmine taxonomy show {concept.id}`"
    if explanation.window:
        first, last = explanation.window
        facts["lately"] = (
            f"{counted(sum(day.clicks for day in explanation.days), 'click')} from {first} to {last}"
        )
    show(concept.concept)
    for name, value in facts.items():
        if value:
            show(f"  {name:<9} {value}")

    if explanation.queries:
        show()
        rows = [(q.query, q.audience, q.clicks, q.score, ", ".join(q.methods)) for q in explanation.queries]
        show_table(["query", "audience", "clicks", "score", "methods"], rows)
    if others := explanation.query_count - len(explanation.queries):
        private = explanation.private_queries
        why = f" Too few users typed {private:,} of them." if private else ""
        show(f"Not shown: {counted(others, 'query', 'queries')}.{why}")
    if explanation.titles:
        show()
        show_table(
            ["clicks", "title", "document"], [(t.clicks, t.title, t.document) for t in explanation.titles]
        )
