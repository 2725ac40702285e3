import json
import sys

import pytest

ROW = {
    "id": "a",
    "title": "ＬＥＤ  lamps",
    "text": "\n They need a constant-current driver in the cafe\u0301.",
}


def test_extract_needs_no_store_and_gives_offsets_into_the_users_own_text(cli, write_lines, tmp_path):
    documents = write_lines("docs.jsonl", [ROW, {"id": "b", "text": "the"}])
    assert cli("keyphrases", "extract", documents, "--out", "out.jsonl").code == 0
    first, second = map(json.loads, (tmp_path / "out.jsonl").read_text("utf-8").splitlines())
    assert second == {"id": "b", "keyphrases": []}
    slices = [ROW[each["field"]][each["start"] : each["end"]] for each in first["keyphrases"]]
    assert slices == [each["phrase"] for each in first["keyphrases"]]
    assert slices == ["ＬＥＤ  lamps", "constant-current driver", "cafe\u0301"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["docs.jsonl", "out.jsonl"]


def test_a_bad_row_is_reported_and_the_rest_are_done(cli, tmp_path):
    (tmp_path / "docs.jsonl").write_text(f"{json.dumps(ROW)}\n{{broken\n{json.dumps(ROW | {'id': 'c'})}\n")
    run = cli("keyphrases", "extract", "docs.jsonl")
    assert [json.loads(line)["id"] for line in run.out.splitlines()] == ["a", "c"]
    assert "Dropped 1 row" in run.err


def test_the_users_own_list_is_preferred(cli, write_lines, tmp_path):
    (tmp_path / "mine.txt").write_text("\ufeffConstant current drivers\r\n\r\n", "utf-8")
    run = cli("keyphrases", "extract", write_lines("docs.jsonl", [ROW]), "--prefer", "mine.txt", "--top", 1)
    assert json.loads(run.out)["keyphrases"][0]["phrase"] == "constant-current driver"


def test_a_chinese_phrase_of_the_users_is_found_across_the_segmenters_words(cli, write_lines, tmp_path):
    (tmp_path / "mine.txt").write_text("\n研究生 \n研究生\n\n", "utf-8")
    documents = write_lines("docs.jsonl", [{"text": "他们在研究生命的起源。"}])
    assert '"研究生"' not in cli("keyphrases", "extract", documents).out
    assert '"研究生"' in cli("keyphrases", "extract", documents, "--prefer", "mine.txt", "--top", 1).out


def test_a_terminal_gets_lists_and_tables(cli, write_lines, monkeypatch):
    documents = write_lines("docs.jsonl", [ROW, ROW | {"id": "b"}])
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    for command in ("extract", "repeats", "links"):
        run = cli("keyphrases", command, documents)
        assert "lamps" in run.out
        assert "{" not in run.out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--segmenter", "sentencepiece"], "these documents have none"),
        (["--model", "some/model"], "--method neural"),
        (["--alone", "--method", "substrings"], "Leave out --alone"),
        (["--out", "docs.jsonl"], "would overwrite"),
        (["--prefer", "missing.txt"], "missing.txt"),
        (["--method", "neural"], 'pip install ".[neural]"'),
    ],
)
def test_a_mistake_gets_its_remedy(cli, write_lines, monkeypatch, options, message):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    run = cli("keyphrases", "extract", write_lines("docs.jsonl", [ROW]).name, *options)
    assert (run.code, run.out) == (1, "")
    assert message in run.err


def test_japanese_without_its_extra_is_an_error(cli, write_lines, monkeypatch):
    monkeypatch.setitem(sys.modules, "fugashi", None)
    run = cli("keyphrases", "extract", write_lines("docs.jsonl", [{"text": "これは日本語の文章です。"}]))
    assert run.code == 1
    assert 'pip install ".[ja]"' in run.err
