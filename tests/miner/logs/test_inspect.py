import json
from pathlib import Path

import pytest

import conceptmine
from conceptmine.cli import main

INPUTS = Path(__file__).parents[2] / "inputs"
CASES = [json.loads(line) for line in (INPUTS / "cases.jsonl").read_text("utf-8").splitlines()]


def run(*arguments):
    with pytest.raises(SystemExit) as stopped:
        main(["inspect", *map(str, arguments)])
    return stopped.value.code


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_each_sample_is_read_as_listed(case, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(INPUTS)
    out = tmp_path / "read.jsonl"
    code = run(case["file"], *case["args"], "--out", out)
    if "error" in case:
        assert code == 1
        assert case["error"] in capsys.readouterr().err.replace(case["file"], "")
        assert not out.exists()
    else:
        rows = [list(json.loads(line).values()) for line in out.read_text("utf-8").splitlines()]
        assert sorted(rows) == sorted(case["expected"])


def test_spellings_join_under_the_most_frequent():
    rows = [{"query": "LED  Lamps"}, {"query": "led lamps", "clicks": 2}, {"query": "rugs", "impressions": 4}]
    assert conceptmine.inspect(rows).pairs.rows() == [("led lamps", None, 3), ("rugs", None, 0)]


def test_the_diagnosis_says_what_was_found_and_stores_nothing(write, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write(
        "a.csv",
        "Search Term,doc_id,title,date,\x1b[2Jctr\nred shoes,1,Red Shoes,2026-01-02,\n"
        "省油的汽车,2,,2026-03-04,\n"
        "省油的汽车,3,,,\nann@mail.example,2,,,\n",
    )
    assert run("a.csv") == 0
    shown = capsys.readouterr().out
    for fact in (
        "query=Search Term",
        "50% English, 50% Chinese",
        "2026-01-02 00:00 to 2026-03-04 00:00",
        "33% of clicks have one",
        "1 row: private query (a.csv line 5: xxx@xxxx.xxxxxxx)",
        "Most clicks are on unknown articles",
    ):
        assert fact in shown
    assert "\x1b" not in shown
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]


def test_out_never_replaces_the_log(write):
    path = write("a.jsonl", '{"query": "lamps", "user": "u"}\n')
    assert run(path, "--out", path) == 1
    assert '"user"' in path.read_text()


def test_articles_have_their_own_encoding_and_columns(write, capsys):
    log = write("a.csv", "query,doc_id\n汽车,1\n")
    articles = write("b.csv", "id,Titel\n1,汽车大全\n".encode("gbk"))
    arguments = log, "--articles", articles, "--column", "article.title=Titel"
    assert run(*arguments) == 1
    assert "--articles-encoding" in capsys.readouterr().err
    assert run(*arguments, "--articles-encoding", "gbk") == 0
    assert "100% of clicks" in capsys.readouterr().out
