"""`conceptmine concepts review`, `history`, `undo` and `gaps`."""

import sys
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from conceptmine.cli.context import library_of
from conceptmine.cli.output import (
    Limit,
    Out,
    counted,
    emit_records,
    is_for_a_person,
    rows_wanted,
    say,
    show,
    show_table,
)
from miner.errors import ConceptMineError

if TYPE_CHECKING:
    from conceptmine.journal import Decision
    from conceptmine.library import Library
    from conceptmine.review import ReviewItem

Search = Annotated[
    str | None, typer.Option(metavar="TEXT", help="Only concepts that hold all of these words.")
]
CHOICES = "[a]pprove, [b]lock, [r]ename NAME, [m]erge INTO, [s]kip, [u]ndo, [q]uit"


def review(
    context: typer.Context,
    search: Search = None,
    status: Annotated[
        Literal["all", "published", "candidate"],
        typer.Option(metavar="NAME", help="published, candidate or all."),
    ] = "all",
    limit: Limit = None,
    ask: Annotated[
        bool | None,
        typer.Option("--ask/--list", help="Ask about each, or only list them. Default: ask on a terminal."),
    ] = None,
    out: Out = None,
) -> None:
    """Go through the concepts that await a verdict, the most useful first."""
    from conceptmine.review import ReviewItem

    if ask is None:
        ask = is_for_a_person(out) and sys.stdin.isatty()
    with library_of(context) as library:
        items = library.review(status=status, search=search, limit=rows_wanted(limit, out))
        if out:
            emit_records(items, out, ReviewItem)
        elif items and ask:
            _ask_about(library, items)
        elif items:
            rows = [(i.id, i.concept, i.status, i.score, i.audience, i.doubt) for i in items]
            show_table(["id", "concept", "status", "score", "audience", "doubt"], rows)
        waiting = library.count_to_review(status=status, search=search)
    say(f"Awaiting a verdict: {counted(waiting, 'concept')}.")


def history(
    context: typer.Context,
    concept: Annotated[str | None, typer.Argument(help="Only decisions about this concept.")] = None,
    limit: Limit = None,
    out: Out = None,
) -> None:
    """List people's decisions, the latest first."""
    from conceptmine.journal import Decision

    with library_of(context) as library:
        decisions = library.decisions(concept, limit=rows_wanted(limit, out))
    if out:
        emit_records(decisions, out, Decision)
    elif decisions:
        rows = [(d.number, f"{d.time:%Y-%m-%d %H:%M}", d.summary + " (undone)" * d.undone) for d in decisions]
        show_table(["number", "time (UTC)", "decision"], rows)
    else:
        say("There are no decisions yet. Start with `conceptmine concepts review`.")


def undo(
    context: typer.Context,
    number: Annotated[
        int | None, typer.Argument(min=1, help="From `concepts history`. Default: the latest that stands.")
    ] = None,
) -> None:
    """Take back a decision."""
    with library_of(context) as library:
        _tell_undone(library.undo(number))


def gaps(context: typer.Context, limit: Limit = None, out: Out = None) -> None:
    """List content gaps: many searches, few clicks and few articles."""
    from conceptmine.gaps import Gap

    with library_of(context) as library:
        found = library.gaps(limit=rows_wanted(limit, out))
    if out:
        emit_records(found.gaps, out, Gap)
    elif found.gaps:
        rows = [
            (g.id, g.concept, g.audience, g.searches, g.click_rate, g.clicked_articles, g.tagged_articles)
            for g in found.gaps
        ]
        show_table(["id", "concept", "audience", "searches", "click rate", "clicked", "tagged"], rows)
    if found.usual_click_rate is not None:
        say(
            f"Listed {counted(len(found.gaps), 'gap')}. The usual click rate is {found.usual_click_rate:.1%}."
        )
    if found.note:
        say(found.note)


def _ask_about(library: "Library", items: list["ReviewItem"]) -> None:
    """Undoing takes back only what was decided here, and returns to that concept."""
    made: list[tuple[int, Decision]] = []
    place = 0
    while place < len(items):
        _describe(library, items[place], f"{place + 1}/{len(items)}")
        say(CHOICES)
        line = sys.stdin.readline()
        word, _, name = line.strip().partition(" ")
        choice = word.lower()[:1]
        if not line or choice == "q":
            return
        try:
            if choice == "u" and made:
                _tell_undone(library.undo(made[-1][1].number))
                place = made.pop()[0]
            elif decision := _decide(library, items[place].id, choice, name):
                show(f"{decision.summary}.")
                made.append((place, decision))
            # A renamed concept still awaits its verdict.
            place += choice not in ("r", "u")
        except ConceptMineError as error:
            say(str(error))


def _decide(library: "Library", concept_id: str, choice: str, name: str) -> "Decision | None":
    from conceptmine import curation

    if choice in ("a", "b"):
        return curation.judge(library.store, [concept_id], "approved" if choice == "a" else "blocked")
    if choice in ("r", "m") and name:
        return (curation.rename if choice == "r" else curation.merge)(library.store, concept_id, name)
    if choice in ("s", ""):
        return None
    if choice == "u":
        raise ConceptMineError("There is nothing to undo in this review.")
    raise ConceptMineError("Type a letter. After r or m, add a name: m leather sofas")


def _describe(library: "Library", item: "ReviewItem", position: str) -> None:
    concept = library.get(item.id) or item
    show(f"\n{position}  {concept.concept}")
    show(f"  {concept.status}: {concept.why}. Score {item.score:.2f}, audience {concept.audience:,}.")
    for label, texts in (("query", item.queries), ("title", item.titles)):
        for text in texts:
            show(f"  {label}  {text}")


def _tell_undone(decision: "Decision") -> None:
    show(f"Undid decision {decision.number}: {decision.summary}.")
