"""What the manual names must exist, and what exists must be in the manual."""

import re
from functools import reduce
from urllib.parse import unquote

import pytest

import conceptmine
from conceptmine.settings import Settings
from tools import reference
from tools.manual.checking import COMMANDS
from tools.manual.pages import PAGES, ROOT, anchors, code_spans, links

DOCS = ROOT / "docs"
MODULES = ("keyphrases", "discover", "generate", "triples")
# The figures name the options of benchmarks, and the others are those of pytest and docker.
MANUAL = [page for page in PAGES if page.name != "figures.md"]
FOREIGN_OPTIONS = {"--every-server", "--build-arg"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    broken = []
    for link in (link for link in links(page) if "://" not in link):
        name, _, anchor = unquote(link).partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


def test_the_readme_links_every_page():
    assert {f"docs/{page.name}" for page in PAGES[1:]} - set(links(PAGES[0])) == set()


def test_the_reference_of_commands_is_current():
    assert reference.PAGE.read_text("utf-8") == reference.page(), "Run `make docs`."


def test_options_in_prose_exist():
    def options_of(commands):
        named = (each.opts + each.secondary_opts for command in commands for each in command.params)
        return {"--store", "--config", "--help", "--version"}.union(*named)

    anywhere, wrong = options_of(COMMANDS.values()) | FOREIGN_OPTIONS, []
    for page in MANUAL:
        for span in code_spans(page):
            words = span.removeprefix("conceptmine ")
            named = [command for name, command in COMMANDS.items() if words.startswith(f"{name} ")]
            if named or span.startswith("--"):
                unknown = set(re.findall(r"--[a-z][a-z-]*", span)) - (
                    options_of(named) if named else anywhere
                )
                wrong += [f"{page.name}: {span}"] * bool(unknown)
    assert wrong == []


def test_every_command_has_a_twin():
    rows = re.findall(r"(?m)^\| (`.*?) \| (`.*?) \|", (DOCS / "python-api.md").read_text("utf-8"))
    listed = {name for commands, _ in rows for name in re.findall("`(.*?)`", commands)}
    in_modules = {name for name in COMMANDS if name.startswith(MODULES)}
    assert listed == set(COMMANDS) - in_modules
    twins = [name.split(".") for _, twins in rows for name in re.findall("`(.*?)`", twins)]
    assert all(callable(reduce(getattr, path, conceptmine)) for path in [*twins, *map(str.split, in_modules)])


def test_every_setting_and_route_is_described():
    spans = {span for page in MANUAL for span in code_spans(page)}
    assert set(Settings.model_fields) - spans == set()
    page = (DOCS / "http-api.md").read_text("utf-8")
    last_parts = {path.rpartition("/")[2] for path in conceptmine.create_app().openapi()["paths"]}
    assert {part for part in last_parts if f"{part}`" not in page} == set()
