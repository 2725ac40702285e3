"""The `conceptmine` command. Command modules import heavy libraries inside their functions."""

import atexit
import gc
import sys
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from conceptmine.cli.context import GlobalOptions, global_options_first
from conceptmine.cli.help import Command, Context, Group
from conceptmine.cli.memory import collect_seldom
from conceptmine.cli.output import say, show
from miner.errors import ConceptMineError

# Each command, under its heading in `--help`, as `module:name` of a function or of a `typer.Typer` group.
COMMANDS: dict[str, dict[str, str]] = {
    "From clicks to concepts": {
        "demo": "demo:demo",
        "inspect": "inspect:inspect",
        "mine": "mine:mine",
        "concepts": "concepts:app",
    },
    "From concepts to articles": {
        "tag": "tag:tag",
        "taxonomy": "taxonomy:app",
        "topics": "topics:app",
    },
    "Improving the miner": {
        "train": "train:train",
        "evaluate": "train:evaluate",
        "patterns": "lists:patterns",
        "blocklist": "lists:blocklist",
        "dictionary": "lists:dictionary",
    },
    "Running a service": {
        "serve": "serve:serve",
        "stream": "stream:app",
        "store": "store:app",
        "doctor": "doctor:doctor",
    },
    "Studying any text": {
        "keyphrases": "keyphrases:app",
        "discover": "discover:app",
        "generate": "generate:app",
        "triples": "triples:app",
    },
}


class Root(Group):
    def sections(self) -> dict[str, list[str]]:
        return {heading: list(commands) for heading, commands in COMMANDS.items()}

    def parse_args(self, ctx: Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, global_options_first(args))


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        show(f"conceptmine {version('conceptmine')}")
        raise typer.Exit


def _global_options(
    context: typer.Context,
    store: Annotated[
        str | None,
        typer.Option(
            metavar="PATH|URL", help="The store. Default: $CONCEPTMINE_STORE, else ./conceptmine.db."
        ),
    ] = None,
    config: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Settings. Default: $CONCEPTMINE_CONFIG, else ./conceptmine.toml."),
    ] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Learn the categories that your users think in from a search click log."""
    context.obj = GlobalOptions(store, config)


def build_app() -> typer.Typer:
    # Plain help starts sooner than rich help, and a plain traceback prints no local variables.
    app = typer.Typer(
        name="conceptmine",
        cls=Root,
        callback=_global_options,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name, place in (each for section in COMMANDS.values() for each in section.items()):
        module, attribute = place.split(":")
        command = getattr(import_module(f"{__name__}.{module}"), attribute)
        if isinstance(command, typer.Typer):
            for registered in command.registered_commands:
                registered.cls = Command
            app.add_typer(command, name=name, cls=Group, no_args_is_help=True)
        else:
            app.command(name, cls=Command)(command)
    return app


def _skip_last_collection() -> None:
    """Python would end by searching all that was imported for cycles, which takes a tenth of a second."""
    # Without that search, torch's triton prints a page about leaks.
    if "torch" not in sys.modules:
        gc.freeze()


def main(arguments: list[str] | None = None) -> None:
    """Exits with 0 on success, 1 for a mistake that the message explains, and 2 for wrong usage."""
    collect_seldom()
    atexit.register(_skip_last_collection)
    try:
        build_app()(arguments, prog_name="conceptmine")
    except (ConceptMineError, OSError) as error:
        # polars reports a reader that has left, such as `head`, as a plain OSError.
        if not str(error).startswith("Broken pipe"):
            say(str(error))
        sys.exit(1)
    except UnicodeEncodeError as error:
        say(f"Some text is not valid in {error.encoding}. Use a UTF-8 terminal, or set PYTHONUTF8=1.")
        sys.exit(1)
