"""The options that come before a command's name, and the settings that follow from them."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from conceptmine.library import Library
    from conceptmine.settings import Settings


@dataclass(frozen=True)
class GlobalOptions:
    store: str | None
    config: Path | None


def settings_of(context: typer.Context, **options: object) -> "Settings":
    """The settings in force. A command passes its own options, with None for one that was not given."""
    from conceptmine.settings import load_settings

    given: GlobalOptions = context.obj
    return load_settings(given.config, store=given.store, **options)


def library_of(context: typer.Context) -> "Library":
    from conceptmine.library import Library

    return Library(settings_of(context).store)
