"""The user's own lists: `conceptmine patterns`, `blocklist` and `dictionary`."""

from pathlib import Path
from typing import Annotated

import typer

from conceptmine.cli.context import library_of
from conceptmine.cli.output import Out, WrongUsage, counted, emit_records, say, show, show_table
from conceptmine.cli.reading import read_lines

patterns = typer.Typer(help="See the miner's patterns, and add your own.")
blocklist = typer.Typer(help="Block every concept that holds certain words.")
dictionary = typer.Typer(help="Name words that must stay whole, such as brands.")

Entries = Annotated[list[str] | None, typer.Argument(metavar="ENTRY...")]
EntryFile = Annotated[
    Path | None, typer.Option("--file", metavar="FILE", help="A UTF-8 file with an entry on each line.")
]


@patterns.command("list")
def list_patterns(context: typer.Context, out: Out = None) -> None:
    """List your own patterns, the learned ones and the seeds."""
    with library_of(context) as library:
        found = library.patterns()
    if out:
        emit_records(found, out)
    else:
        show_table(["pattern", "origin", "concepts"], [(p.template, p.origin, p.concepts) for p in found])


@patterns.command("add")
def add_patterns(context: typer.Context, templates: Entries = None, file: EntryFile = None) -> None:
    """Add patterns such as 'best {} to buy', and mine the stored queries again."""
    entries = _entries(templates, file)
    with library_of(context) as library:
        library.add_patterns(*entries)
    say(f"Added {counted(len(entries), 'pattern')}.")


@patterns.command("remove")
def remove_patterns(context: typer.Context, templates: Entries = None, file: EntryFile = None) -> None:
    """Remove patterns of your own, and mine the stored queries again."""
    entries = _entries(templates, file)
    with library_of(context) as library:
        library.remove_patterns(*entries)
    say(f"Removed {counted(len(entries), 'pattern')}.")


@blocklist.command("list")
def list_block_list(context: typer.Context) -> None:
    """Print the block list."""
    with library_of(context) as library:
        _show_entries(library.block_list(), "The block list")


@blocklist.command("add")
def add_to_block_list(context: typer.Context, words: Entries = None, file: EntryFile = None) -> None:
    """Add words, phrases or patterns, in which * stands for any text."""
    with library_of(context) as library:
        library.add_to_block_list(*_entries(words, file))
        say(f"The library has {counted(library.count(status='blocked'), 'blocked concept')}.")


@blocklist.command("remove")
def remove_from_block_list(context: typer.Context, words: Entries = None, file: EntryFile = None) -> None:
    """Remove entries. The concepts that they blocked get their status back."""
    with library_of(context) as library:
        library.remove_from_block_list(*_entries(words, file))
        say(f"The library has {counted(library.count(status='blocked'), 'blocked concept')}.")


@dictionary.command("list")
def list_dictionary(context: typer.Context) -> None:
    """Print the dictionary."""
    with library_of(context) as library:
        _show_entries(library.dictionary(), "The dictionary")


@dictionary.command("add")
def add_to_dictionary(context: typer.Context, words: Entries = None, file: EntryFile = None) -> None:
    """Add words, and mine the stored queries again."""
    with library_of(context) as library:
        library.add_to_dictionary(*_entries(words, file))
        say(f"The dictionary has {counted(len(library.dictionary()), 'word')}.")


@dictionary.command("remove")
def remove_from_dictionary(context: typer.Context, words: Entries = None, file: EntryFile = None) -> None:
    """Remove words, and mine the stored queries again."""
    with library_of(context) as library:
        library.remove_from_dictionary(*_entries(words, file))
        say(f"The dictionary has {counted(len(library.dictionary()), 'word')}.")


def _entries(given: list[str] | None, file: Path | None) -> list[str]:
    entries = [*(given or []), *(read_lines(file) if file else [])]
    entries = [entry for entry in entries if entry.strip()]
    if not entries:
        raise WrongUsage("Give at least one entry, or a --file that holds some.")
    return entries


def _show_entries(entries: list[str], name: str) -> None:
    for entry in entries:
        show(entry)
    if not entries:
        say(f"{name} is empty.")
