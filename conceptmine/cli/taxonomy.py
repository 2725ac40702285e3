"""`conceptmine taxonomy`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from conceptmine.cli.context import settings_of
from conceptmine.cli.output import counted, file_option, say, show
from conceptmine.cli.reading import Columns, Encoding, read_options

if TYPE_CHECKING:
    from conceptmine.taxonomy import Node

app = typer.Typer(help="Show, export and import the hierarchy.")

Format = Literal["jsonl", "csv", "skos"]
SUFFIXES: dict[Format, str] = {"jsonl": ".jsonl", "csv": ".csv", "skos": ".ttl"}


@app.command("show")
def show_taxonomy(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(help="Only the tree under this topic or concept.")] = None,
    limit: Annotated[
        int,
        typer.Option(
            min=0, metavar="N", help="The most concepts, and entities, under each node, or 0 for all."
        ),
    ] = 10,
) -> None:
    """Print the hierarchy as a tree, with each concept's number of articles."""
    from conceptmine.taxonomy import taxonomy_tree

    store = settings_of(context).store
    nodes = taxonomy_tree(name, store=store, limit=limit or None)
    if not nodes:
        say(f"{store} has no published or approved concept. Run `conceptmine mine LOG` first.")
    show_tree(nodes)


@app.command()
def export(
    context: typer.Context,
    out: Annotated[
        Path | None,
        file_option(
            "--out", "-o", help="Write the edges there: CSV, TSV or SKOS (.ttl) by its name, else JSON Lines."
        ),
    ] = None,
    form: Annotated[
        Format | None,
        typer.Option("--format", metavar="NAME", help="jsonl, csv or skos. Default: by the name of --out."),
    ] = None,
) -> None:
    """Write every edge, with its score and evidence."""
    from conceptmine.export import atomic_file, write_rows
    from conceptmine.skos import as_skos
    from conceptmine.taxonomy import export_taxonomy

    target = out or Path("-")
    suffix = SUFFIXES[form] if form else target.suffix.lower()
    with atomic_file(target) as file:
        edges = export_taxonomy(store=settings_of(context).store)
        if suffix in (".ttl", ".skos"):
            file.write(as_skos(edges).encode())
        else:
            write_rows(edges, file, suffix)
    concepts = counted(edges["concept_id"].n_unique(), "concept")
    say(f"Exported {concepts} and {counted(edges['score'].count(), 'edge')}.")


@app.command("import")
def import_edges(
    context: typer.Context,
    file: Annotated[str, typer.Argument(metavar="FILE")],
    columns: Columns = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Add each {concept, entity?, broader?, topic?} of a file, triples of membership, or UCCM's taxonomy."""
    from conceptmine.taxonomy_import import import_taxonomy

    options = read_options(columns=columns, encoding=encoding)
    imported = import_taxonomy(file, store=settings_of(context).store, options=options)
    say(
        f"Approved {counted(imported.concepts, 'concept')} and imported {counted(imported.edges, 'edge')}, "
        f"{imported.new_edges:,} of them new."
    )


def show_tree(nodes: Sequence["Node"]) -> None:
    from conceptmine.taxonomy import tree_lines

    for node in nodes:
        for line in tree_lines(node):
            show(line)
