"""Every click counts once."""

import gzip
import json
import subprocess
import sys

import polars as pl
import pytest

from miner.errors import ConceptMineError
from streaming.ingest import NOTES, settle


def test_a_log_mined_twice_counts_once(store, ingest, random_clicks, stored_clicks, clicks_in, plain_miner):
    log = random_clicks(1)
    assert ingest(store, log).queries["new_rows"].sum() == len(log)
    plain_miner.clear()
    again = ingest(store, log).queries
    assert (again["new_rows"].sum(), len(again), plain_miner) == (0, len(clicks_in(log)), [])
    assert stored_clicks(store) == clicks_in(log)


@pytest.mark.parametrize("lengths", [(1, 2, 40), (25, 40, 10, 25, 39), (40, 1)])
@pytest.mark.parametrize("in_one_command", [False, True])
@pytest.mark.on_a_server
def test_grown_and_older_copies_count_once(
    store, ingest, random_clicks, stored_clicks, clicks_in, monkeypatch, lengths, in_one_command
):
    monkeypatch.setattr("streaming.sources.BLOCK_ROWS", 8)
    log = random_clicks(2)
    copies = [log[:length] for length in lengths]
    for command in [copies] if in_one_command else [[copy] for copy in copies]:
        ingest(store, *command)
    assert stored_clicks(store) == clicks_in(log)


def test_a_file_is_known_under_another_name_compression_or_format(
    store, ingest, random_clicks, stored_clicks, clicks_in, write_lines, tmp_path
):
    log = random_clicks(3)
    path = write_lines("monday.jsonl", log)
    (tmp_path / "old.gz").write_bytes(gzip.compress(path.read_bytes()))
    pl.DataFrame(log).write_csv(tmp_path / "saved.csv")
    ingest(store, path, path)
    ingest(store, tmp_path / "old.gz", tmp_path / "saved.csv")
    assert stored_clicks(store) == clicks_in(log)


def test_files_that_only_begin_alike_both_count(store, ingest, random_clicks, stored_clicks, clicks_in):
    first = random_clicks(4)
    second = [*first[:-1], first[-1] | {"user_id": "somebody else"}]
    ingest(store, first)
    ingest(store, second)
    ingest(store, first, second)
    assert stored_clicks(store) == clicks_in(first, second)


def test_two_files_may_continue_the_same_one(store, ingest, random_clicks, stored_clicks, clicks_in):
    start, left, right = random_clicks(5), random_clicks(6), random_clicks(7)
    for log in (start, start + left, start + right[:9], start + right, start + left, start + right[:20]):
        ingest(store, log)
    assert stored_clicks(store) == clicks_in(start, left, right)


@pytest.mark.parametrize("order", [("cut", "whole", "cut"), ("whole", "cut")])
def test_a_log_read_in_the_middle_of_a_line_is_the_same_log(store, ingest, stored_clicks, tmp_path, order):
    whole = "query,title\n" + "red sofa,Red Sofa\n" * 5 + "desk lamp,A desk lamp\n" * 2
    (tmp_path / "whole").write_text(whole)
    (tmp_path / "cut").write_text(whole[: whole.index("A desk") + 4])
    for name in order:
        ingest(store, tmp_path / name)
    assert stored_clicks(store) == {"redsofa": 5, "desklamp": 2}


def test_a_bad_log_among_good_ones_stores_no_click(store, ingest, random_clicks, stored_clicks):
    with pytest.raises(ConceptMineError):
        ingest(store, random_clicks(8), [{"query": " "}])
    assert stored_clicks(store) == {}


def test_a_crash_at_any_write_is_made_good_by_running_again(
    store, ingest, random_clicks, interrupted, contents
):
    log = random_clicks(9, 60)
    ingest(store, log)
    for crashed in interrupted(lambda store: ingest(store, log[:3]), lambda store: ingest(store, log)):
        ingest(crashed, log)
        assert contents(crashed) == contents(store)
        assert crashed.count(NOTES) == 0


def test_a_concept_loses_a_query_that_moved_just_before_a_crash(ingest, interrupted, contents):
    first = [{"query": "desk lamp", "title": "A desk lamp"}]
    second = [{"query": "desk lamp", "title": "see: floor lamp"}] * 2
    for crashed in interrupted(lambda store: ingest(store, first), lambda store: ingest(store, second)):
        settle(crashed)
        queries, concepts = contents(crashed)
        assert [concept[1] for concept in concepts] == [queries[0][2]]


@pytest.mark.parametrize("same_log", [True, False])
def test_another_writer_may_come_between_any_two_writes(
    store, ingest, random_clicks, interrupted, contents, same_log
):
    mine, theirs = random_clicks(10), random_clicks(10, 50) if same_log else random_clicks(11)
    ingest(store, mine, theirs)
    for shared in interrupted(None, lambda store: ingest(store, mine), lambda store: ingest(store, theirs)):
        assert contents(shared) == contents(store)


@pytest.mark.on_a_server
def test_two_processes_mine_into_one_new_store(
    location, store, random_clicks, write_lines, stored_clicks, clicks_in
):
    common, *own = logs = [random_clicks(seed, 300) for seed in (12, 13, 14)]
    paths = [write_lines(f"{number}.jsonl", log) for number, log in enumerate(logs)]
    command = [sys.executable, "-m", "conceptmine", "--store", location, "mine", paths[0]]
    runs = [subprocess.Popen([*command, path], stderr=subprocess.PIPE, text=True) for path in paths[1:]]
    for run in runs:
        errors = run.communicate()[1]
        assert run.returncode == 0, errors
    assert stored_clicks(store) == clicks_in(common, *own)
    exported = subprocess.run([*command[:-2], "concepts", "export"], capture_output=True, check=True).stdout
    lamps = next(row for row in map(json.loads, exported.splitlines()) if "desk lamp" in row["variants"])
    assert lamps["clicks"] == clicks_in(*logs)["desklamp"] + clicks_in(*logs)["bestdesklamps"]
