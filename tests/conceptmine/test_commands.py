"""The commands, as a user types them."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import conceptmine
from conceptmine import Library

LOG = [
    {"query": query, "title": title, "user_id": user, "timestamp": "2026-03-01T10:00:00Z"}
    for query, title, users in [
        ("best fuel-efficient cars", "The Most Fuel-Efficient Cars", 5),
        ("省油的汽车有哪些", "see: 省油的 汽车", 4),
        ("leather sofas", "Leather Sofas for Small Rooms", 1),
        ("facebook", "Facebook - log in", 3),
    ]
    for user in range(users)
]


def lines(path):
    return [json.loads(line) for line in Path(path).read_text("utf-8").splitlines()]


@pytest.fixture
def log(write_lines):
    return write_lines("clicks.jsonl", LOG)


def test_a_log_is_mined_listed_explained_and_exported(cli, log, plain_miner):
    mined = cli("mine", log, "--out", "found.jsonl")
    assert (mined.code, mined.out) == (0, "")
    assert "13 new" in mined.err and "2 published and 1 candidate." in mined.err
    assert [row["concept"] for row in lines("found.jsonl")] == [
        "fuel-efficient cars",
        "省油的 汽车",
        None,
        "leather sofas",
    ]
    assert "0 new, 13 counted before" in cli("mine", log).err

    listed = cli("concepts", "list")
    assert "省油的 汽车" in listed.out and "sofas" not in listed.out and "1 candidate" in listed.err
    shown = cli("concepts", "show", "fuel efficient car").out
    assert all(
        part in shown for part in ("at least 3 users", "best fuel-efficient cars", "The Most", "pattern")
    )

    exported = [json.loads(line) for line in cli("concepts", "export").out.splitlines()]
    assert [row["clicks"] for row in exported] == [5, 4, 1]
    assert exported[0].keys() >= {"id", "concept", "status", "clicks", "variants", "broader", "articles"}


def test_curation_commands_reach_the_library(cli, tmp_path):
    (tmp_path / "mine.csv").write_text("concept\nred sofas\nred couches\ndesk lamps\noak beds\n")
    for command in (
        ["concepts", "import", "mine.csv"],
        ["concepts", "merge", "red couches", "red sofas"],
        ["concepts", "rename", "red sofas", "Red Sofas"],
        ["concepts", "block", "desk lamps", "oak beds"],
        ["concepts", "approve", "oak beds"],
        ["concepts", "list", "--sort", "concept", "--out", "listed.jsonl"],
    ):
        assert cli(*command).code == 0
    assert [row["concept"] for row in lines("listed.jsonl")] == ["Red Sofas", "oak beds"]


def test_a_users_pattern_changes_stored_queries_until_it_is_removed(cli, write_lines):
    cli("mine", write_lines("clicks.jsonl", [{"query": "gimme oak beds pronto"}] * 3))
    before = cli("concepts", "export").out
    assert cli("patterns", "add", "Gimme {} pronto").code == 0
    assert "gimme {} pronto" in cli("patterns", "list").out
    assert json.loads(cli("concepts", "export").out)["concept"] == "oak beds"
    assert cli("patterns", "remove", "gimme {} pronto").code == 0
    assert cli("concepts", "export").out == before


@pytest.mark.parametrize("group", ["blocklist", "dictionary"])
def test_lists_are_kept_from_arguments_and_files(cli, tmp_path, group):
    (tmp_path / "words.txt").write_text("宜家\r\n\r\nBakeHouse\r\n", "utf-16")
    assert cli(group, "add", "acme", "--file", "words.txt").code == 0
    assert cli(group, "remove", "ACME").code == 0
    assert cli(group, "list").out.splitlines() == ["bakehouse", "宜家"]


def test_the_summary_says_when_most_titles_are_unknown(cli, write_lines, plain_miner):
    log = write_lines("clicks.jsonl", [{"query": "leather sofas", "doc_id": "7"}])
    articles = write_lines(
        "articles.jsonl", [{"id": "7", "title": "Leather Sofas Compared", "text": "Soft."}]
    )
    assert "--articles" in cli("mine", log).err
    assert "1 published" in cli("mine", "--articles", articles).err
    assert "--articles" not in cli("mine", log).err


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (["mine", "missing.jsonl", "--out", "kept.jsonl"], "missing.jsonl"),
        (["mine", "clicks.jsonl", "--out", "nowhere/found.jsonl"], "Cannot write nowhere"),
        (["mine", "clicks.jsonl", "--out", "clicks.jsonl"], "would overwrite"),
        (["mine", "clicks.jsonl", "--out", "conceptmine.db"], "would overwrite"),
        (["--store", "clicks.jsonl", "concepts", "list"], "not a conceptmine store"),
        (["concepts", "show", "red sofa"], "no concept"),
        (["concepts", "show", "\udcff"], "not valid"),
        (["patterns", "add", "best"], "not a pattern"),
        (["train"], "no queries"),
        (["train", "--rollback"], "no earlier model"),
        (["evaluate", "--labels", "clicks.jsonl"], "concept"),
    ],
)
def test_a_mistake_is_explained_and_changes_no_file(cli, log, tmp_path, command, cause):
    (tmp_path / "kept.jsonl").write_text("earlier results")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    run = cli(*command)
    assert run.code == 1 and cause in run.err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_results_never_overwrite_the_store(cli, log, plain_miner):
    cli("mine", log)
    assert "would overwrite" in cli("concepts", "export", "--out", "conceptmine.db").err
    assert "省油的 汽车" in cli("concepts", "list").out


def test_users_text_reaches_the_terminal_as_text(cli, write_lines):
    rows = [{"concept": "[bold]red[/] sofas", "titles": ["\x1b]0;owned\x07 [/]"]}]
    cli("concepts", "import", write_lines("concepts.jsonl", rows))
    shown = cli("concepts", "show", "[bold]red[/] sofas").out
    assert "[bold]red[/] sofas" in shown and "owned" in shown and "\x1b" not in shown


def test_settings_come_from_options_then_the_environment_then_the_file(cli, tmp_path, monkeypatch):
    def store_used(*options):
        return cli(*options, "concepts", "list").err.split()[0]

    assert store_used() == "conceptmine.db"
    (tmp_path / "conceptmine.toml").write_text('store = "file.db"')
    assert store_used() == "file.db"
    (tmp_path / "etc").mkdir()
    (tmp_path / "etc/other.toml").write_text('store = "other.db"')
    assert store_used("--config", "etc/other.toml") == "etc/other.db"
    monkeypatch.setenv("CONCEPTMINE_STORE", "environment.db")
    assert (store_used(), store_used("--store", "option.db")) == ("environment.db", "option.db")


@pytest.mark.parametrize(
    ("text", "cause"),
    [('stor = "hunter2"', "stor is no setting"), ("port = -7", "port"), ("store =", "valid TOML")],
)
def test_a_bad_setting_is_named_without_its_value(cli, tmp_path, text, cause):
    (tmp_path / "conceptmine.toml").write_text(text)
    run = cli("concepts", "list")
    assert run.code == 1 and cause in run.err and "hunter2" not in run.err


def test_the_demo_finds_concepts_in_both_languages_and_leaves_no_file(cli, tmp_path):
    run = cli("demo")
    assert run.code == 0 and "fuel-efficient cars" in run.out and "省油的汽车" in run.out
    assert list(tmp_path.iterdir()) == []


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "conceptmine", "--help"]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "typer" in imported and imported.isdisjoint({"polars", "numpy", "pydantic", "sklearn", "rich"})


def test_every_public_name_can_be_imported():
    assert all(getattr(conceptmine, name).__name__ for name in conceptmine.__all__)


@pytest.mark.parametrize("name", ["-", "/dev/stdout"])
def test_results_can_go_to_standard_output(cli, log, plain_miner, tmp_path, name):
    printed = cli("mine", log, "--out", name).out.splitlines()
    assert [json.loads(line)["query"] for line in printed][:1] == ["best fuel-efficient cars"]
    assert not (tmp_path / "-").exists()


def test_articles_keep_their_own_encoding_beside_a_log_in_another(cli):
    inputs = Path(__file__).parent.parent / "inputs"
    options = ["--layout", "sogou", "--encoding", "gbk", "--articles", inputs / "articles.jsonl"]
    assert cli("mine", inputs / "sogou.txt", *options).code == 0
    assert "十款省油的汽车推荐" in cli("concepts", "show", "省油的汽车").out


def test_a_mistyped_concept_or_store_is_told_apart(cli):
    assert "Is --store right?" in cli("concepts", "show", "oak beds").err
    with Library() as library:
        library.import_concepts([{"concept": "stainless steel sinks"}])
    assert "Did you mean 'stainless steel sinks'?" in cli("concepts", "approve", "stainles steel sink").err
    assert "Did you mean" not in cli("concepts", "approve", "steel doors").err
