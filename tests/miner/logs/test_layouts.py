import io
import json
import zipfile
from decimal import Decimal

import polars as pl
import pytest
import xlsxwriter

from miner.errors import ConceptMineError
from miner.logs import read_messages


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def test_other_columns_are_named_with_dots_for_nested_fields(write, read):
    rows = [{"request": {"text": "lamps"}, "hit": {"name": "Lamp"}, "title": "Search", "uid": 7}]
    columns = {"query": "request.text", "title": "hit.name", "user_id": ""}
    for log in (write("a.jsonl", lines(*rows)), pl.DataFrame(rows)):
        assert read(log, "query title user", columns=columns) == [("lamps", "Lamp", None)]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({}, "no query column. Its columns: Suchbegriff, Klicks.\nName it with --column query="),
        ({"query": "Suchbegriff", "title": "Titel"}, "no title column"),
        ({"qurey": "Suchbegriff"}, "names no field"),
    ],
)
def test_a_missing_column_is_an_error_that_lists_the_others(columns, message, write, read):
    with pytest.raises(ConceptMineError, match=message):
        read(write("a.csv", "Suchbegriff;Klicks\nlampen;3\n"), columns=columns)


def test_numbers_among_texts_lose_no_row(write, read):
    path = write("a.jsonl", lines({"query": 7, "doc_id": 1}, {"query": "007", "doc_id": "1", "clicks": "2"}))
    assert read(path, "query document clicks") == [("7", "1", 1), ("007", "1", 2)]


def test_a_key_that_first_appears_late_is_read(write, read):
    rows = [{"query": "lamps", "hits": 3}] * 500 + [{"query": "lamps", "Page Title": "Lamp"}]
    assert read(write("a.jsonl", lines(*rows)), "title")[-1] == "Lamp"


def test_a_row_with_impressions_but_no_click_is_a_search(write, read):
    path = write("a.csv", "query,clicks,impressions\nlamps,0,40\nrugs,,2\n")
    assert read(path, "clicks searches") == [(0, 40), (0, 2)]


@pytest.mark.parametrize(
    ("content", "holds_totals"),
    [
        ("query,clicks\nlamps,9\n", True),
        ("query,date,impressions\nlamps,2026-01-01,9\n", True),
        ("query,title\nlamps,Lamp\n", False),
        ("query,user,clicks\nlamps,u,9\n", False),
        ("query,time,clicks\nlamps,2026-01-01 10:00:07,2\n", False),
    ],
)
def test_tables_of_sums_are_told_from_logs_of_events(content, holds_totals, write, read):
    read(write("a.csv", content))
    assert read.sources[0].holds_totals == holds_totals


def test_a_folder_is_read_without_what_lies_beside_its_logs(write, read, tmp_path):
    for name, content in {
        "2/b.txt": "rugs",
        "1.txt": "lamps",
        "README.md": "Logs",
        ".x": "x",
        "new.log": "",
    }.items():
        write(name, content)
    assert read(tmp_path, "query") == ["lamps", "rugs"]


def test_sogou_2008_has_brackets_plus_signs_and_two_ways_to_give_ranks(write, read):
    content = "00:00:00\t07\t[汽车+价格]\t8 3\ta.cn/1\n00:00:01\t08\t[c++]\t1\t1\twww.a.cn/2\n"
    found = read(write("a.txt", content), "query user document time", layout="sogou")
    assert found == [("汽车 价格", "07", "a.cn/1", None), ("c++", "08", "a.cn/2", None)]
    undated = write("a.txt", "07\t[汽车]\t8 3\ta.cn/1\n")
    assert read(undated, "query user document", layout="sogou") == [("汽车", "07", "a.cn/1")]


SEARCH_CONSOLE = {
    "Queries": [["Top queries", "Clicks", "Impressions"], ["lamps", 5, 50]],
    "Pages": [["Top pages", "Clicks", "Impressions"], ["https://a.example/", 5, 50]],
    "Dates": [["Date", "Clicks", "Impressions"], ["2026-12-01", 5, 50]],
    "Search appearance": [["Search Appearance", "Clicks", "Impressions"]],
    "Filters": [["Filter", "Value"], ["Search type", "Web"], ["Query", "+lamp"], ["Date", "Last 7 days"]],
}


@pytest.mark.parametrize("form", ["zip", "xlsx", "folder"])
def test_the_tables_of_a_search_console_export_count_once(form, write, read, tmp_path):
    texts = {
        f"{name}.csv": "\n".join(",".join(map(str, row)) for row in rows)
        for name, rows in SEARCH_CONSOLE.items()
    }
    buffer = io.BytesIO()
    if form == "zip":
        with zipfile.ZipFile(buffer, "w") as archive:
            for name, text in texts.items():
                archive.writestr(name, text)
    elif form == "xlsx":
        with xlsxwriter.Workbook(buffer) as book:
            for name, rows in SEARCH_CONSOLE.items():
                sheet = book.add_worksheet(name)
                for number, row in enumerate(rows):
                    sheet.write_row(number, 0, row)
    else:
        for name, text in texts.items():
            write(name, text)
    path = tmp_path if form == "folder" else write(f"export.{form}", buffer.getvalue())
    assert read(path, "query clicks searches") == [("lamps", 5, 50)]
    assert read.sources[0].holds_totals


def test_a_search_console_comparison_asks_which_clicks_to_read(write, read):
    path = write("a.csv", "Top queries,Last 7 days Clicks,Previous 7 days Clicks\nlamps,5,9\n")
    with pytest.raises(ConceptMineError, match="--column clicks="):
        read(path)


def test_the_dimensions_of_search_console_replies_are_told_apart(write, read):
    keys = ["usa", "2026-12-01", "bmw suv", "MOBILE", "https://a.example/x"]
    reply = {"rows": [{"keys": keys, "clicks": 2, "impressions": 9}], "responseAggregationType": "byPage"}
    [first, second] = read(write("a.json", lines(reply, reply)), "query document time")
    assert first == second
    assert (*first[:2], first[2].day) == ("bmw suv", "a.example/x", 1)
    assert read(reply, "query") == ["bmw suv"]
    with pytest.raises(ConceptMineError, match="no query among its keys"):
        read(write("b.json", lines({"rows": [{"keys": ["usa"], "clicks": 2}]})))


def search(number, minute=0):
    return {
        "query_id": number,
        "user_query": f"q{number}",
        "query": "{}",
        "timestamp": f"2026-12-01T10:{minute:02}:00Z",
    }


def event(number, minute=0, action="click"):
    attributes = {"object": {"object_id": "D"}}
    time = f"2026-12-01T10:{minute:02}:30Z"
    return {"query_id": number, "action_name": action, "timestamp": time, "event_attributes": attributes}


def test_ubi_in_bulk_format_counts_each_search_and_click_once(write, read):
    rows = [
        search(1),
        event(1, action="impression"),
        event(1),
        event(1, action="add_to_cart"),
        event(9),
        search(2),
    ]
    path = write("a.ndjson", lines(*(line for row in rows for line in ({"index": {"_index": "ubi"}}, row))))
    assert read(path, "query clicks searches") == [("q1", 0, 1), ("q1", 1, 0), ("q2", 0, 1)]
    assert read.report.rows == 6
    assert read.report.dropped == {"event that is no click": 2, "click whose query_id has no query": 1}


def test_a_growing_ubi_log_keeps_its_first_rows(write, read, small_blocks):
    rows = [search(0), event(2), event(1), event(0), search(1), event(2), event(1), search(2), event(0)]
    whole = read(write("a.jsonl", lines(*rows)), "offset query clicks")
    assert sum(row[2] for row in whole) == 6
    assert [row[0] for row in whole] == sorted({row[0] for row in whole})
    for end in range(1, len(rows)):
        part = read(write("a.jsonl", lines(*rows[:end])), "offset query clicks")
        assert part == whole[: len(part)]


def test_ubi_events_keep_their_first_rows_when_the_file_of_queries_catches_up(write, read):
    events = write("events.jsonl", lines(event(7), event(1, 1), event(2, 5), event(1, 6)))

    def clicks(*searches):
        rows = read([events, write("queries.jsonl", lines(*searches))], "query clicks")
        return [query for query, count in rows if count]

    assert clicks(search(1, 1)) == ["q1"]
    assert read.report.dropped["click past the end of the log of queries"] == 2
    assert clicks(search(1, 1), search(2, 5)) == ["q1", "q2", "q1"]


def test_each_bad_message_has_its_offset_and_cause():
    payloads = [
        b"{",
        None,
        b"\xff",
        b"[1]",
        b"x" * 2**21,
        b'{"query": ""}',
        b'{"query": "a", "date": "1/2/26"}',
        b'{"query": 7}',
    ]
    batch = read_messages(payloads, range(10, 18))
    assert batch.clicks.select("offset", "query").rows() == [(17, "7")]
    assert dict(batch.dropped.select("line", "cause").rows()) == {
        10: "not a JSON object",
        11: "not a JSON object",
        12: "not valid UTF-8",
        13: "not a JSON object",
        14: "line too long",
        15: "empty query",
        16: "date that could be day or month first",
    }
    assert read_messages([], []).clicks.is_empty()


def test_a_ubi_message_must_carry_its_query():
    payloads = [json.dumps(row).encode() for row in (event(1) | {"user_query": "lamps"}, event(2))]
    batch = read_messages(payloads, [0, 1])
    assert batch.clicks.select("query", "document", "clicks").rows() == [("lamps", "D", 1)]
    assert batch.dropped["cause"].to_list() == ["click whose query_id has no query"]


def test_columns_with_misleading_names_do_no_harm(write, read):
    path = write("a.csv", "query,keywords,page,time\nlamps,light,1,0001-01-01T00:00:00Z\n,light,2,0\n")
    assert read(path, "query document time") == [("lamps", None, None)]


def test_every_array_of_a_json_document_is_read(write, read):
    path = write("a.json", json.dumps({"events": [event(1)], "queries": [search(1)]}))
    assert read(path, "query clicks") == [("q1", 1), ("q1", 0)]


@pytest.mark.parametrize("content", ['9\t"27"" monitors"\tD0\ta.example', '9;"27"" monitors";D0;a.example'])
def test_a_headerless_log_saved_by_a_spreadsheet_reads_the_same(content, write, read):
    assert read(write("a.tsv", content), "query document", layout="orcas") == [('27" monitors', "D0")]


def test_a_decimal_count_is_not_taken_for_thousands(read):
    assert read(pl.DataFrame({"query": ["lamps"], "clicks": [Decimal("30.000")]}), "clicks") == [30]
