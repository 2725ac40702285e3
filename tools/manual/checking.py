"""Checks an example against the real commands, signatures and files, without running it."""

import ast
import inspect
import json
import re
import tomllib
from typing import Any

import conceptmine
from conceptmine.cli.context import global_options_first
from conceptmine.settings import PREFIX, Settings
from tools.manual.pages import ROOT, Example, pipelines
from tools.reference import commands

COMMANDS = dict(commands())
# Of these, only the files that they name and any command of ours within them can be checked.
OTHER_PROGRAMS = {"cd", "curl", "docker", "echo", "grep", "base64", "kubectl", "sh", ".venv/bin/pytest"}
FOLDERS = ("benchmarks/", "deploy/", "k8s/", "tools/", "training/")


def check(example: Example) -> None:
    if example.language in ("sh", "console"):
        found = [words for pipeline in pipelines(example) for words in pipeline]
        assert found, "The example has no command."
        for words in found:
            _check_command(words)
    elif example.language == "python":
        _check_calls(ast.parse(example.text))
    elif example.language == "toml":
        Settings(**tomllib.loads(example.text))
    elif example.language == "json":
        json.loads(example.text)
    else:
        assert example.language == "text", f"No check knows the language {example.language}."


def parse(arguments: list[str]) -> None:
    """Raises what the command line would for an unknown command, option or choice."""
    arguments = global_options_first(arguments)
    while arguments[0] in ("--store", "--config"):
        arguments = arguments[2:]
    length = 1 if arguments[0] in COMMANDS else 2
    name = " ".join(arguments[:length])
    assert name in COMMANDS, f"There is no command {name}."
    COMMANDS[name].make_context(name, arguments[length:])


def _check_command(words: list[str]) -> None:
    program, *arguments = words
    for path in (word for word in arguments if word.startswith(FOLDERS)):
        assert (ROOT / path).exists(), f"There is no {path}."
    if program == "conceptmine":
        parse(arguments)
    elif program == "make":
        assert set(arguments) <= set(re.findall(r"(?m)^([\w-]+):", (ROOT / "Makefile").read_text()))
    elif program == "pip":
        extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
        assert set(re.findall(r"\w+", arguments[-1])) <= set(extras)
    elif program == "export":
        assert arguments[0].partition("=")[0].removeprefix(PREFIX).lower() in Settings.model_fields
    elif program.endswith("python"):
        path = ROOT / (arguments[1].replace(".", "/") if arguments[0] == "-m" else arguments[0])
        assert path.is_dir() or path.with_suffix(".py").exists(), f"There is no {path}."
    else:
        assert program in OTHER_PROGRAMS, f"No check knows the program {program}."
        if inner := re.search(r" (?:cli|-- conceptmine) (.*)", " ".join(words)):
            parse(inner[1].split())


def _check_calls(tree: ast.Module) -> None:
    """Each call of a public function must fit its signature."""
    known: dict[str, Any] = {"conceptmine": conceptmine}
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module == "conceptmine":
            known |= {name.name: getattr(conceptmine, name.name) for name in node.names}
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            owner = known.get(ast.unparse(node.func.value))
            if owner is not None:
                named = {str(keyword.arg): None for keyword in node.keywords}
                inspect.signature(getattr(owner, node.func.attr)).bind(*node.args, **named)
