"""A file as a spreadsheet or a person saves it gives the same result as a clean one."""

import io
from datetime import UTC, datetime

import pytest
import xlsxwriter

from miner.errors import ConceptMineError

CLEAN = [("red shoes", "Red Shoes", 1204), ("total", None, 3)]


@pytest.mark.parametrize(
    "content",
    [
        "Report\n\nSearch Term;Page Title;Clicks\nred shoes;Red Shoes;1.204\n;;\ntotal;;3,0\n",
        "Query,all\nSite,a.example\n\nCLICKS,TITLE,QUERY\n1204,Red Shoes,red shoes\n3,,total",
        'query, title, clicks\nred shoes, "Red Shoes", "1,204"\n   \ntotal, , 3.0\n',
        "sep=|\n搜索词|标题|点击次数|\nred shoes|Red Shoes|1 204|\ntotal||３|\n",
        "query,title,clicks\nred shoes,Red Shoes,1204\ntotal,,3\nGrand total,,1207\n",
        "query,title,clicks\nred shoes,Red Shoes,1204\n\ufeffquery,title,clicks\ntotal,,3\n",
        "```csv\nquery,clicks,title\nred shoes,1.204e3,Red Shoes\ntotal,3\n```\n",
    ],
)
def test_a_table_is_found_however_it_was_saved(content, write, read):
    assert read(write("a.csv", content)) == CLEAN


def test_only_the_table_of_queries_is_read_from_an_analytics_export(write, read):
    content = (
        "# ----------------------------------------\n# Site search\n# Start date: 20261201\n\n"
        "Nth day,Users\n0000,7\n\n# All Users\n"
        "Search term,Event count\n(not set),90\n#1 dad mugs,12\nlamps,3\n"
        "\n# All Users\nCountry,Users\nFrance,40\n"
    )
    assert read(write("a.csv", content), "query clicks searches") == [
        ("#1 dad mugs", 12, 12),
        ("lamps", 3, 3),
    ]
    assert read.report.dropped == {"empty query": 1, "row of another table": 2}


def test_quotes_in_an_unquoted_file_swallow_no_row(write, read):
    content = 'query\ttitle\n"red shoes\tA\nlamps\tB\nmonitors 27"\tC\n"exact" phrase\tD\n'
    assert read(write("a.tsv", content), "query") == ['"red shoes', "lamps", 'monitors 27"', '"exact" phrase']


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
def test_a_plain_list_keeps_commas_and_words_that_name_columns(name, write, read):
    queries = ["lamps", "paris, texas", "search", "keyword", "NA", "null", "007", "[sale] rugs"]
    assert read(write(name, "\n".join(queries)), "query") == queries
    assert read(write(name, "\n".join(["Keyword", *queries])), "query") == queries


def test_all_sheets_with_queries_are_read_and_notes_are_not(write, read):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        book.add_worksheet("Notes").write_column(0, 0, ["Exported in May", "Ask the search team"])
        for name, query in (("April", "007"), ("May", 7)):
            sheet = book.add_worksheet(name)
            sheet.write_row(2, 0, ["Query", "Clicks"])
            sheet.write_row(4, 0, [query, 1204.0])
    assert read(write("a.xlsx", buffer.getvalue()), "offset query clicks") == [
        (5, "007", 1204),
        (5, "7", 1204),
    ]


@pytest.mark.parametrize(
    ("text", "count"),
    [("1,204", 1204), ("1.204", 1204), ("1.000", 1000), ("3.0", 3), ("3,00", 3), ("1,204.00", 1204),
     ("1.204,0", 1204), ("1'204", 1204), ("1\u202f204", 1204), ("1.204.000", 1204000), ("1,20,400", 120400),
     ("1.2E+03", 1200), ("0", 0), ("", 1), ("TRUE", 1)],
)  # fmt: skip
def test_counts_are_read_in_any_spelling(text, count, write, read):
    assert read(write("a.tsv", f"query\tclicks\nlamps\t{text}\n"), "clicks") == [count]


@pytest.mark.parametrize("text", ["2.5", "-3", "NaN", "inf", "#REF!", "about 3", "1e30", "0.500"])
def test_what_is_no_count_drops_its_row(text, write, read):
    assert read(write("a.tsv", f"query\tclicks\nlamps\t2\nrugs\t{text}\n"), "query") == ["lamps"]
    assert read.report.examples["unreadable count"].endswith(f"a.tsv line 3: {text}")


@pytest.mark.parametrize(
    "text",
    ["2026-01-31T14:05:00Z", "2026-01-31T22:05:00+08:00", "2026-01-31 09:05:00.000 -0500", "2026-01-31 14:05",
     "2026-01-31 14:05:00 UTC", "2026-01-31 14:05:00+00", "1769868300", "1769868300000", "1769868300000000",
     "1769868300.0", "20260131140500", "2026/1/31 14:05", "2026年1月31日 下午2:05", "31.01.2026 14:05",
     "31/01/26 14:05", "1/31/2026 2:05:00 PM", "31 Jan 2026 14:05", "January 31, 2026 at 2:05 pm",
     "Sat, 31 Jan 2026 14:05:00 GMT", "31/Jan/2026:15:05:00 +0100", "Sat Jan 31 14:05:00 UTC 2026",
     "Jan 31, 2026 @ 14:05:00.000", "46053.586805556", "2026-01-31T19:35:00+05:30", "2026-01-31 10:35-03:30"],
)  # fmt: skip
def test_times_are_read_in_any_spelling(text, write, read):
    path = write("a.tsv", f"query\ttime\nlamps\t{text}\n")
    assert read(path, "time") == [datetime(2026, 1, 31, 14, 5, tzinfo=UTC)]


def test_a_date_and_a_time_of_day_in_two_columns_give_the_day(write, read):
    path = write("a.csv", "Date,Time,Query\n20260131,14:05:00,lamps\n2026-02-30,,rugs\n,,mats\n")
    assert read(path, "query time") == [("lamps", datetime(2026, 1, 31, tzinfo=UTC)), ("mats", None)]
    assert read.report.dropped == {"unreadable time": 1}


def test_an_ambiguous_date_stops_with_the_option_that_settles_it(write, read):
    path = write("a.csv", "query,date\nlamps,01/02/2026\n")
    with pytest.raises(ConceptMineError, match=r"(?s)line 2: the date 01/02/2026.*--date-order"):
        read(path)
    assert read(path, "time", date_order="day-first")[0].month == 2
    assert read(path, "time", date_order="month-first")[0].month == 1


@pytest.mark.parametrize(("last", "month"), [("13/02/2026", 2), ("02/13/2026", 1)])
def test_a_date_far_into_the_file_settles_the_order(last, month, write, read, small_blocks):
    path = write("a.csv", "query,date\n" + "lamps,01/02/2026\n" * 90 + f"rugs,{last}\n")
    assert read(path, "time")[0].month == month


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl"])
def test_invalid_bytes_stop_with_their_line_and_the_option(name, write, read):
    text = "query\nlamps\n汽车\n" if name == "a.csv" else '{"query": "lamps"}\n\n{"query": "汽车"}\n'
    path = write(name, text.encode("gbk"))
    with pytest.raises(ConceptMineError, match=r"(?s)line 3 .*--encoding"):
        read(path)
    assert read(path, "query", encoding="gbk") == ["lamps", "汽车"]


def test_utf16_without_its_mark_is_not_misread(write, read):
    path = write("a.txt", "lamps\nrugs\n".encode("utf-16-le"))
    with pytest.raises(ConceptMineError, match="--encoding"):
        read(path)
    assert read(path, "query", encoding="utf-16le") == ["lamps", "rugs"]
