"""What holds for every command."""

import json
from collections import defaultdict
from typing import get_args

import pytest

import conceptmine
from conceptmine.cli import concepts, reading
from conceptmine.cli.help import arguments, rows
from conceptmine.library import Sort
from miner.logs import LAYOUTS
from streaming.publishing import Status
from tools.reference import commands

COMMANDS = dict(commands())
WITH_OUT = [name for name, command in COMMANDS.items() if any(each.name == "out" for each in command.params)]


def options():
    for name, command in COMMANDS.items():
        yield from ((name, each) for each in command.params if each.param_type_name == "option")


def test_every_option_is_explained():
    assert [f"{name} {option.opts[0]}" for name, option in options() if not option.help] == []


def test_no_option_is_a_flag_in_one_command_and_takes_a_value_in_another():
    kinds = defaultdict(set)
    for _, option in options():
        kinds[option.opts[0]].add(bool(option.is_flag))
    assert [name for name, found in kinds.items() if len(found) > 1] == []


def test_help_starts_with_the_first_commands_to_run_and_cuts_no_summary_short(cli):
    text = cli("--help").out
    assert text.index("  demo ") < text.index("  mine ") < text.index("  tag ") < text.index("  serve ")
    assert "..." not in text.partition("\n")[2]
    assert cli("tag", "-h").out.startswith("Usage: conceptmine tag [OPTIONS] [ARTICLES...]\n")


def test_the_choices_are_those_of_the_python_api():
    """The commands spell them out, since the modules that define them are slow to import."""
    assert set(get_args(get_args(get_args(reading.Layout)[0])[0])) == set(LAYOUTS)
    assert set(concepts.STATUSES) == {*get_args(Status), "all"}
    assert all(field in dict(rows(COMMANDS["concepts list"]))["--sort FIELD"] for field in get_args(Sort))


@pytest.mark.parametrize(
    ("line", "remedy"),
    [
        ("mine", "Error: Name a click log"),
        ("mine log.csv --layout nonesuch", "orcas"),
        ("mine log.csv --date-order nonesuch", "day-first"),
        ("mine log.csv --column nonesuch", "query=nonesuch"),
        ("mine log.csv --out findings.parquet", ".csv"),
        ("mine log.csv --store", "needs a value"),
        ("doctor --for nonesuch", "replay"),
        ("tag", "--index"),
        ("tag articles.jsonl --watch", "--index"),
        ("concepts list --status nonesuch", "candidate"),
        ("keyphrases extract docs.jsonl --method nonesuch", "textrank"),
        ("discover themes --segmenter nonesuch", "corpus"),
        ("stream run -X acks", "NAME=VALUE"),
        ("stream replay log.csv --articles articles.jsonl", "--as-articles"),
    ],
)
def test_wrong_usage_exits_with_2_and_makes_no_file(cli, tmp_path, monkeypatch, line, remedy):
    monkeypatch.setattr("signal.signal", lambda number, handler: None)
    run = cli(*line.split())
    assert run.code == 2 and remedy in run.err
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("name", WITH_OUT)
def test_a_file_that_cannot_be_written_is_refused_before_any_input_is_read(cli, name):
    needed = ["missing" for each in arguments(COMMANDS[name]) if not each.startswith("[")]
    run = cli(*name.split(), "--out", "nowhere/out.jsonl", *needed)
    assert run.code == 1 and "Cannot write nowhere/out.jsonl" in run.err


@pytest.mark.parametrize("store", [["--store", "other.db"], ["--store=other.db"]])
def test_the_store_may_be_named_after_the_command(cli, tmp_path, store):
    assert cli("blocklist", "add", "casino", *store, "--", "--store=x").code == 0
    assert cli("--store", "other.db", "blocklist", "list").out.split() == ["--store=x", "casino"]
    assert not (tmp_path / "conceptmine.db").exists()


@pytest.mark.parametrize("listing", ["list", "review", "history"])
def test_a_listing_shows_a_screenful_and_writes_everything(cli, plain_miner, listing):
    names = [f"kind{number} lamps" for number in range(120)]
    conceptmine.mine([{"query": name, "clicks": 5} for name in names])
    with conceptmine.Library() as library:
        for name in names[:55]:
            library.approve(name)

    def lines(*options):
        return cli("concepts", listing, *options).out.splitlines()

    written = [json.loads(line) for line in lines("--out", "-")]
    assert len(lines()) == 1 + 50 < len(written) == len(lines("--limit", "0")) - 1
    assert len(lines("--limit", "3", "--out", "-")) == 3


@pytest.mark.parametrize("listing", ["list", "list --trending", "review", "history", "gaps", "export"])
def test_a_table_without_rows_keeps_its_header(cli, tmp_path, listing):
    assert cli("concepts", *listing.split(), "--out", "empty.csv").code == 0
    assert "concept" in (tmp_path / "empty.csv").read_text("utf-8")


def test_a_mistyped_store_does_not_empty_a_file_of_synonyms(cli, tmp_path):
    (tmp_path / "synonyms.txt").write_text("sofa, sofas")
    run = cli("concepts", "export", "--format", "synonyms", "--out", "synonyms.txt", "--store", "typo.db")
    assert run.code == 1 and "typo.db has no concepts" in run.err
    assert (tmp_path / "synonyms.txt").read_text() == "sofa, sofas"
