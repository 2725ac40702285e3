"""Bad rows are counted by cause, and input past the limits is refused."""

import gzip
import io
import json
import zipfile

import pytest

from miner.errors import ConceptMineError
from miner.logs.formats.text import zstd


def test_each_bad_row_is_counted_with_its_line_and_the_rest_are_read(write, read):
    rows = [
        '{"query": "lamps", "title": NaN},',
        "Jan 3 restarted by ann@mail.example",
        json.dumps({"query": "x" * 1001}),
        json.dumps({"query": "x" * 1000, "title": "y" * 2000}),
        json.dumps({"query": "rugs", "title": "y" * 2001}),
        json.dumps({"query": "rugs", "padding": "y" * 2**20}),
        "",
        '{"query": "ann@mail.example", "title": "Results for ann@mail.example"}',
        '{"query": {"match": "rugs"}}',
        '{"query": "mats", "deep": ' + "[" * 5000 + "]" * 5000 + "}",
        '{"query": "mats"}',
        '{"query": "汽车',
    ]
    path = write("a.jsonl", "\n".join(rows).encode()[:-1])
    assert read(path, "offset") == [1, 4, 11]
    places = {
        cause: example.removeprefix(f"{path} ").split(":")[0]
        for cause, example in read.report.examples.items()
    }
    assert places == {
        "not a JSON object": "line 2",
        "query over 1,000 characters": "line 3",
        "title over 2,000 characters": "line 5",
        "line too long": "line 6",
        "private query": "line 8",
        "query that is not text": "line 9",
        "last line cut off": "line 12",
    }
    assert read.report.rows == 3 + read.report.dropped.total() == 11
    assert "ann" not in str(read.report.examples.values()).replace(str(path), "")


def test_line_numbers_count_the_breaks_inside_cells(write, read):
    path = write("a.csv", 'query,title\nlamps,"A\n\nB"\n\nrugs,C,D\nmats,E\n')
    assert read(path, "offset title") == [(2, "A B"), (7, "E")]
    assert read.report.examples == {"more cells than columns": f"{path} line 6: xxxx,x,x"}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "empty"),
        ("a.csv", "query,title\n", "empty"),
        ("a.json", "[]", "empty"),
        ("a.jsonl", "lamps\n", "not a JSON object"),
        ("a.jsonl", '{"sku": 1}\n', "no query column"),
        ("a.json", '[{"query": "a"},\n{"query" "b"},\n{"query": "c"}]', "line 2"),
        ("a.tsv", "1\tlamps\tD1\thttp://a.example\n", "--layout"),
        ("a.gz", gzip.compress(b"lamps\n" * 99)[:-9], "cut short"),
        ("a.zst", zstd.compress(b"lamps\n" * 99)[:-3], "cut short"),
        ("a.zip", b"PK\x03\x04 and no more", "Cannot unpack"),
        ("a.parquet", b"PAR1 and no more", "Cannot read"),
        ("a.xls", b"\xd0\xcf\x11\xe0 and no more", "as a workbook"),
    ],
)
def test_an_input_without_a_usable_row_is_an_error(name, content, message, write, read):
    with pytest.raises(ConceptMineError, match=message):
        read(write(name, content))


def test_a_missing_file_is_an_error(read, tmp_path):
    with pytest.raises(ConceptMineError, match="Check the path"):
        read(tmp_path / "a.csv")


@pytest.mark.parametrize("start", [b"", b'{"query": "lamps"}\n{"query": "', b'[{"query": "'])
def test_a_line_of_two_gigabytes_is_refused(start, write, read):
    path = write("a.json", start)
    with path.open("r+b") as file:
        file.truncate(2**31)
    with pytest.raises(ConceptMineError, match="too long"):
        read(path)


@pytest.mark.parametrize("unit", [b"\0", b'{"query": "lamps"}\n'])
@pytest.mark.parametrize("compress", [gzip.compress, zstd.compress])
def test_a_file_that_expands_without_end_is_refused(unit, compress, write, read):
    member = compress(unit * (2**22 // len(unit)))
    with pytest.raises(ConceptMineError, match="expands"):
        read(write("a.jsonl.gz", member * 1000))


def test_an_archive_that_expands_too_far_is_refused(write, read):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", b"\n" * 2**25)
    with pytest.raises(ConceptMineError, match="expands"):
        read(write("a.zip", buffer.getvalue()))
