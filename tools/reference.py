"""Writes the reference of commands in docs/commands.md from the commands themselves: `make docs`."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from typer.main import get_command

from conceptmine.cli import build_app
from conceptmine.cli.help import Group, Row, arguments, rows

PAGE = Path(__file__).parent.parent / "docs" / "commands.md"
MARK = "<!-- `make docs` writes the rest of this page. -->\n"
# An option is explained once if its words are the same in this many commands, and this share of its uses.
SHARED_BY = 3
SHARE = 0.75
# What Markdown would misread, and what a reader expects to see as code.
CODE = re.compile(r"`[^`]*`|(?<![\w-])--[a-z][\w-]*|\{[^}]*\}|\$\w+|\*")


def commands(group: Any = None, path: str = "") -> Iterator[tuple[str, Any]]:
    """Each command that can be run, by its full name, in the order of `--help`."""
    group = group or get_command(build_app())
    for name in (name for names in group.sections().values() for name in names):
        command = group.commands[name]
        if isinstance(command, Group):
            yield from commands(command, f"{path}{name} ")
        else:
            yield path + name, command


def page() -> str:
    """The page as it should be."""
    root, every = get_command(build_app()), dict(commands())
    uses = Counter(row for command in every.values() for row in rows(command) if row[0].startswith("-"))
    by_name = Counter(_option(row) for row in uses.elements())
    shared = [row for row, count in uses.items() if count >= max(SHARED_BY, SHARE * by_name[_option(row)])]
    parts = ["## Options of every command", _table(rows(root)), "## Shared options", _table(shared)]
    for heading, names in root.sections().items():
        parts.append(f"## {heading}")
        for name, command in every.items():
            if name.split()[0] in names:
                parts += _describe(name, command, shared)
    return PAGE.read_text("utf-8").partition(MARK)[0] + MARK + "\n" + "\n\n".join(parts) + "\n"


def _describe(name: str, command: Any, shared: list[Row]) -> Iterator[str]:
    yield f"### `{' '.join([name, *arguments(command)])}`"
    description = _as_markdown(" ".join(command.help.split()))
    own = [row for row in rows(command) if row not in shared]
    others = [f"`{_option(row)}`" for row in rows(command) if row in shared]
    yield f"{description} Takes {', '.join(others)}." if others else description
    if own:
        yield _table(own)


def _option(row: Row) -> str:
    return re.findall("--[a-z-]+", row[0])[0]


def _table(lines: list[Row]) -> str:
    cells = [(f"`{name}`".replace("|", r"\|"), _as_markdown(meaning)) for name, meaning in lines]
    return "\n".join(["| Name | Meaning |", "| --- | --- |", *(f"| {' | '.join(row)} |" for row in cells)])


def _as_markdown(text: str) -> str:
    return CODE.sub(lambda found: f"`{found[0].strip('`')}`", text)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
