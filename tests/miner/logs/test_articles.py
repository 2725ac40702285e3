import json

import polars as pl
import pytest

from miner.errors import ConceptMineError
from miner.logs import (
    ReadOptions,
    canonical_urls,
    open_articles,
    open_logs,
    read_articles,
    read_table,
    title_lookup,
)

MARKDOWN = """---
title: "Lamps: a guide"
url: /guide/lamps
keywords:
  - desk lamps
  - bulbs
---
# Lamps: a guide

Put *one* on a [rug](rugs.md), or see [[Desks|a desk]].

```
code
```
"""
HTML = """<html><head><title>Rugs &amp; Mats</title><link rel="canonical" href="https://a.example/rugs">
<script>var x</script></head><body><nav><a href="/">Home</a></nav>Cookies
<main><p>Wool <b>rug</b>s
last.<p>See <a href="lamps.md">lamps</a>.</main></body></html>"""


def test_a_folder_of_pages_gives_prose_urls_and_links(write, tmp_path):
    write("lamps.md", MARKDOWN)
    write("rugs.html", HTML)
    write("notes/Oak desks.md", "Oak lasts.")
    write("notes/z.txt", "Chairs\r\n\r\nSit down.".encode("utf-16"))
    write("logo.png", b"\x89PNG")
    write("manifest.json", '{"name": "Site", "description": "A shop"}')
    articles = read_articles(tmp_path, ReadOptions(base_url="https://a.example/docs"))
    assert articles.select("id", "title", "text", "url").rows() == [
        ("lamps.md", "Lamps: a guide", "Put one on a rug, or see a desk.", "https://a.example/guide/lamps"),
        ("notes/Oak desks.md", "Oak desks", "Oak lasts.", "https://a.example/docs/notes/Oak%20desks"),
        ("notes/z.txt", "Chairs", "Sit down.", "https://a.example/docs/notes/z.txt"),
        ("rugs.html", "Rugs & Mats", "Wool rugs last.\nSee lamps.", "https://a.example/rugs"),
    ]
    assert articles["links"].to_list() == [["rugs.md", "Desks"], [], [], ["lamps.md"]]
    assert articles["gold"].to_list() == [["desk lamps", "bulbs"], None, None, None]


def test_tables_of_articles_read_alike(write):
    rows = [{"ID": 7, "Headline": "Lamps", "Body": 'A "lamp",\n\nlit.', "gold": ['27" \\', "b"]}]
    csv = 'id,标题,正文,keywords\n7,Lamps,"A ""lamp"",\n\nlit.","27"" \\; b"\n'
    expected = [("7", "Lamps", 'A "lamp",\n\nlit.', None, None, ['27" \\', "b"], [])]
    for given in (rows, pl.DataFrame(rows), write("a.json", json.dumps(rows)), write("a.csv", csv)):
        assert read_articles(given).rows() == expected


def test_an_article_without_an_id_gets_the_same_one_wherever_it_stands():
    rows = [{"text": "one"}, {"text": "two"}]
    ids = read_articles(rows)["id"].to_list()
    assert len(set(ids)) == 2
    assert read_articles(rows[::-1])["id"].to_list() == ids[::-1]


def test_a_bad_article_is_reported_and_the_others_are_read(write, tmp_path):
    rows = [{"id": 1, "text": "汽" * 2_000_001}, {"id": 2, "text": "汽" * 2_000_000}, {"id": 3}]
    table = write("a.jsonl", "".join(json.dumps(row) + "\n" for row in rows) + "{\n")
    write("pages/bad.txt", b"caf\xe9 au lait")
    write("pages/good.txt", "Tea.")
    source = open_articles([table, tmp_path / "pages"])
    assert pl.concat(source.batches())["id"].to_list() == ["2", "good.txt"]
    assert source.report.rows == 6
    assert source.report.dropped == {
        "article over 2,000,000 characters": 1,
        "article without title or text": 1,
        "not a JSON object": 1,
        "unreadable file": 1,
    }


def test_a_table_without_articles_is_an_error(write):
    with pytest.raises(ConceptMineError, match="Its columns: sku, price"):
        read_articles(write("a.csv", "sku,price\nA1,9\n"))


def test_urls_match_despite_scheme_fragment_and_tracking():
    same = [
        "https://a.example/灯?a=1&b=2",
        "HTTP://WWW.A.example:80/%E7%81%AF/?b=2&utm_source=x&a=1#top",
        "a.example/灯?gclid=9&a=1&b=2&to=ann%40mail.example",
        "/灯?a=1&b=2",
    ]
    assert set(canonical_urls(pl.Series(same), "a.example")) == {"a.example/灯?a=1&b=2"}
    different = ["a.example/p?id=1", "a.example/p?id=2", "a.example/P?id=1", "a.example/#/p", "a.example"]
    assert canonical_urls(pl.Series(different)).n_unique() == len(different)


@pytest.mark.parametrize(
    ("click", "article"),
    [
        ({"doc_id": 7}, {"id": "7"}),
        ({"url": "http://a.example/p/?utm_medium=x"}, {"id": "7", "url": "https://a.example/p"}),
        ({"url": "http://a.example/p"}, {"id": "https://a.example/p"}),
        ({"url": "/p"}, {"url": "https://a.example/p"}),
        ({"doc_id": "D9", "url": "http://a.example/p"}, {"url": "https://a.example/p"}),
        ({"doc_id": "D9", "url": "http://a.example/p"}, {"id": "D9"}),
    ],
)
def test_a_click_finds_its_title_by_whatever_it_shares_with_the_article(click, article):
    logs = open_logs([{"query": "lamps"} | click])
    titles = dict(title_lookup(read_articles([article | {"title": "Lamp"}]), logs).rows())
    assert titles[next(logs[0].batches())["document"].item()] == "Lamp"


def test_labels_keep_their_lists_nulls_and_lines(write):
    rows = [{"query": "007", "titles": ['a "b" | c', 7], "concept": None}, {"query": "null", "concept": "x"}]
    csv = 'Labels\n\nQuery,Titles,Concept\n007,"[""a \\""b\\"" | c"", 7]",\nnull,,x\n'
    expected = [("007", None, ['a "b" | c', "7"]), ("null", "x", [])]
    assert read_table(rows, ["query", "concept"], ["titles"]).drop("line", "place").rows() == expected
    table = read_table(write("a.csv", csv), ["query", "concept"], ["titles"])
    assert table.drop("line", "place").rows() == expected
    assert table["line"].to_list() == [4, 5]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"query": "a", "concept": null}\n{oops\n', "line 2: not a JSON"),
        ('{"query": "a"}\n', "no concept column"),
        ("", "empty"),
    ],
)
def test_a_bad_table_of_labels_is_an_error(content, message, write):
    with pytest.raises(ConceptMineError, match=message):
        read_table(write("a.jsonl", content), ["query", "concept"], required=["query", "concept"])
