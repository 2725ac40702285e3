"""How commands describe themselves, in `--help` and in the manual.

typer's own wording shows Python's types, such as `<list[str]>`, and cuts a command's summary short.
"""

from typing import Any, TypeAlias

from typer import BadParameter
from typer.core import TyperCommand, TyperGroup

Row = tuple[str, str]
HELP = ("-h, --help", "Show this message.")

# typer's context and formatter have no public types.
Context: TypeAlias = Any
Formatter: TypeAlias = Any


def summary(command: TyperCommand | TyperGroup) -> str:
    """The first sentence of its description."""
    return " ".join((command.help or "").split()).partition(". ")[0].removesuffix(".") + "."


def arguments(command: TyperCommand | TyperGroup) -> list[str]:
    """As a line of usage has them: `LOG...`, `[NUMBER]`."""
    given = [each for each in command.params if each.param_type_name == "argument"]
    return [_name(each) if each.required else f"[{_name(each)}]" for each in given]


def rows(command: TyperCommand | TyperGroup) -> list[Row]:
    """The name and meaning of each argument and option."""
    return [(_name(each), meaning) for each in command.params if (meaning := _meaning(each))]


class Command(TyperCommand):
    def parse_args(self, ctx: Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except BadParameter as error:
            error.message = error.message.removeprefix("Value error, ")
            raise

    def collect_usage_pieces(self, ctx: Context) -> list[str]:
        return ["[OPTIONS]", *arguments(self)]

    def format_options(self, ctx: Context, formatter: Formatter) -> None:
        write_section(formatter, "Arguments", [row for row in rows(self) if not row[0].startswith("-")])
        write_section(formatter, "Options", [*(row for row in rows(self) if row[0].startswith("-")), HELP])


class Group(TyperGroup):
    def sections(self) -> dict[str, list[str]]:
        """The names of its commands, under each heading."""
        return {"Commands": list(self.commands)}

    def format_options(self, ctx: Context, formatter: Formatter) -> None:
        commands: dict[str, Any] = dict(self.commands)
        width = max(map(len, commands))
        for heading, names in self.sections().items():
            write_section(
                formatter, heading, [(name.ljust(width), summary(commands[name])) for name in names]
            )
        write_section(formatter, "Options", [*rows(self), HELP])


def write_section(formatter: Formatter, heading: str, lines: list[Row]) -> None:
    if lines:
        with formatter.section(heading):
            formatter.write_dl(lines)


def _name(parameter: Any) -> str:
    value = str(parameter.metavar or parameter.name.upper())
    if parameter.param_type_name == "argument":
        return value
    name = ", ".join([*sorted(parameter.opts, key=len), *parameter.secondary_opts])
    return name if parameter.is_flag else f"{name} {value}"


def _meaning(parameter: Any) -> str:
    meaning = parameter.help or ""
    if parameter.required and parameter.param_type_name == "option":
        return f"{meaning} Required."
    if parameter.default is None or parameter.default == "" or getattr(parameter, "is_flag", False):
        return meaning
    return f"{meaning} Default: {parameter.default}."
