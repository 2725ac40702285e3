"""The options that every command takes, and the settings that follow from them."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from conceptmine.cli.output import WrongUsage

if TYPE_CHECKING:
    from conceptmine.library import Library
    from conceptmine.settings import Settings

GLOBAL_OPTIONS = ("--store", "--config")


@dataclass(frozen=True)
class GlobalOptions:
    store: str | None
    config: Path | None


def global_options_first(arguments: list[str]) -> list[str]:
    """People also type `--store` and `--config` after the command's name, where typer would refuse them."""
    first, rest, remaining = [], [], list(arguments)
    while remaining and remaining[0] != "--":
        argument = remaining.pop(0)
        if argument in GLOBAL_OPTIONS:
            if not remaining:
                raise WrongUsage(f"{argument} needs a value.")
            first += [argument, remaining.pop(0)]
        elif "=" in argument and argument.partition("=")[0] in GLOBAL_OPTIONS:
            first.append(argument)
        else:
            rest.append(argument)
    return [*first, *rest, *remaining]


def settings_of(context: typer.Context, **options: object) -> "Settings":
    """The settings in force. A command passes its own options, with None for one that was not given."""
    from conceptmine.settings import load_settings

    given: GlobalOptions = context.obj
    return load_settings(given.config, store=given.store, **options)


def library_of(context: typer.Context) -> "Library":
    from conceptmine.library import Library

    return Library(settings_of(context).store)
