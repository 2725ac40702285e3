"""Random clicks, written in every layout by other libraries, are read back as they were."""

import csv
import gzip
import io
import json
import random
import zipfile
from datetime import UTC, datetime, timedelta

import pandas as pd
import polars as pl
import pytest

from miner.logs import read_messages
from miner.logs.formats.text import zstd
from miner.text import tidy

WORDS = [
    '27"',
    '"exact',
    'phrase"',
    "a,b",
    "x;y",
    "null",
    "NA",
    "007",
    "crème",
    "省油的汽车",
    "c#",
    "#1",
    "{a}",
    "|",
    "\\",
]
FIELDS = "query title document user time clicks"
HEADER = ["query", "title", "doc_id", "user_id", "timestamp", "clicks"]
SEEDS = range(3)


def random_clicks(seed, count=30):
    rng = random.Random(seed)

    def text():
        return " ".join(rng.choices(WORDS, k=rng.randint(1, 3)))

    return [
        (
            text(),
            text() if rng.random() < 0.8 else None,
            f"{rng.randrange(50):03}",
            f"u{rng.randrange(9)}",
            datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=rng.randrange(10**7)),
            rng.choice([0, 1, 3, 1204]),
        )
        for _ in range(count)
    ]


def as_dicts(clicks):
    return [dict(zip(HEADER, (*click[:4], click[4].isoformat(), click[5]), strict=True)) for click in clicks]


def as_frame(clicks):
    return pl.DataFrame(clicks, HEADER, orient="row")


def json_lines(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()


def delimited(clicks, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([HEADER, *(row.values() for row in as_dicts(clicks))])
    return text.getvalue()


def with_line_breaks(clicks):
    return [(query, title and title.replace(" ", "\n\n"), *rest) for query, title, *rest in clicks]


def binary(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def zipped(buffer, content):
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("export/clicks.csv", content)


def workbook(buffer, clicks):
    frame = as_frame(clicks).with_columns(pl.col("timestamp").dt.replace_time_zone(None))
    frame.write_excel(buffer, position="B3")


FILES = {
    "a.jsonl": lambda clicks: json_lines(as_dicts(clicks)),
    "sparse.jsonl": lambda clicks: json_lines(
        {k: v for k, v in row.items() if v is not None} for row in as_dicts(clicks)
    ),
    "dump.jsonl": lambda clicks: json_lines({"_id": "x", "_source": row} for row in as_dicts(clicks)),
    "array.json": lambda clicks: json.dumps(as_dicts(clicks)),
    "indented.json": lambda clicks: json.dumps(as_dicts(clicks), indent=2, ensure_ascii=False),
    "wrapped.json": lambda clicks: json.dumps({"data": as_dicts(clicks)}, indent=1),
    "objects.json": lambda clicks: "\n".join(json.dumps(row, indent=2) for row in as_dicts(clicks)),
    "a.csv": delimited,
    "breaks.csv": lambda clicks: delimited(with_line_breaks(clicks)),
    "quoted.csv": lambda clicks: delimited(clicks, delimiter=";", quoting=csv.QUOTE_ALL, lineterminator="\r"),
    "unicode.txt": lambda clicks: delimited(clicks, delimiter="\t").encode("utf-16"),
    "a.csv.gz": lambda clicks: gzip.compress(delimited(clicks).encode("utf-8-sig")),
    "no-suffix": lambda clicks: zstd.compress(json_lines(as_dicts(clicks))),
    "a.zip": lambda clicks: binary(lambda buffer: zipped(buffer, delimited(clicks))),
    "a[1].parquet": lambda clicks: binary(as_frame(clicks).write_parquet),
    "a.xlsx": lambda clicks: binary(lambda buffer: workbook(buffer, clicks)),
}
IN_MEMORY = {
    "dicts": as_dicts,
    "generator": lambda clicks: iter(as_dicts(clicks)),
    "polars": as_frame,
    "lazy": lambda clicks: as_frame(clicks).lazy(),
    "pandas": lambda clicks: pd.DataFrame(clicks, columns=HEADER),
}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", FILES)
def test_every_file_format_gives_back_its_clicks(name, seed, write, read, request):
    if seed:
        request.getfixturevalue("small_blocks")
    clicks = random_clicks(seed)
    assert read(write(name, FILES[name](clicks)), FIELDS) == clicks
    assert (read.report.rows, read.report.dropped) == (len(clicks), {})


@pytest.mark.parametrize("kind", IN_MEMORY)
def test_rows_in_memory_give_back_their_clicks_each_time(kind, read):
    clicks = random_clicks(0)
    assert read(IN_MEMORY[kind](clicks), FIELDS) == clicks
    assert pl.concat(read.sources[0].batches()).select(FIELDS.split()).rows() == clicks


def test_standard_input_can_be_read_twice(read, monkeypatch):
    clicks = random_clicks(0)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(FILES["a.csv.gz"](clicks))))
    assert read("-", FIELDS) == clicks
    assert sum(map(len, read.sources[0].batches())) == len(clicks)


@pytest.mark.parametrize("seed", SEEDS)
def test_messages_give_back_their_clicks(seed):
    clicks = random_clicks(seed)
    payloads = [json.dumps(row, indent=seed or None).encode() for row in as_dicts(clicks)]
    batch = read_messages(payloads, range(100, 130))
    assert batch.clicks.select(FIELDS.split()).rows() == clicks
    assert batch.clicks["offset"].to_list() == list(range(100, 130))


@pytest.mark.parametrize("seed", SEEDS)
def test_headerless_layouts_give_back_their_clicks(seed, write, read):
    clicks = random_clicks(seed)
    orcas = "".join(f"9\t{query}\t{doc}\thttp://a.example/{doc}\n" for query, _, doc, *_ in clicks)
    assert read(write("a.tsv", orcas), "query document", layout="orcas") == [click[:3:2] for click in clicks]

    sogou = "".join(
        f"{time:%Y%m%d%H%M%S}\t{user}\t{query}\t1\t2\thttp://a.cn/{doc}\n"
        for query, _, doc, user, time, _ in clicks
    )
    expected = [(query, f"a.cn/{doc}", user, time) for query, _, doc, user, time, _ in clicks]
    path = write("sogou", sogou.encode("gb18030"))
    assert read(path, "query document user time", layout="sogou", encoding="gb18030") == expected

    queries = [click[0] for click in clicks]
    assert read(write("a.txt", "\n".join(queries)), "query") == queries


@pytest.mark.parametrize("seed", SEEDS)
def test_search_console_and_ubi_give_back_their_clicks(seed, write, read, small_blocks):
    clicks = random_clicks(seed)
    rows = [{"keys": [f"https://a.example/{c[2]}", c[0]], "clicks": float(c[5])} for c in clicks]
    expected = [(c[0], f"a.example/{c[2]}", c[5]) for c in clicks]
    assert read(write("a.json", json.dumps({"rows": rows})), "query document clicks") == expected

    records = [{"query_id": number, "user_query": click[0]} for number, click in enumerate(clicks)]
    for number, click in enumerate(clicks):
        attributes = {"object": {"object_id": click[2]}}
        records.append({"action_name": "click", "query_id": str(number), "event_attributes": attributes})
    random.Random(seed).shuffle(records)
    found = read(write("ubi.jsonl", json_lines(records)), "query document searches")
    assert sorted(row[:2] for row in found if not row[2]) == sorted(click[:3:2] for click in clicks)
    assert sorted(row[0] for row in found if row[2]) == sorted(click[0] for click in clicks)


@pytest.mark.parametrize("name", ["a.jsonl", "array.json", "a.csv", "breaks.csv"])
def test_a_file_cut_anywhere_gives_the_first_rows_of_the_whole(name, write, read):
    content = FILES[name](random_clicks(1, count=8))
    content = content.encode() if isinstance(content, str) else content
    whole = read(write(name, content), f"offset {FIELDS}")
    for end in random.Random(0).sample(range(len(content) // 3, len(content)), 30):
        rows = read(write(name, content[:end]), f"offset {FIELDS}")
        settled = [row for row in rows if row[0] != read.report.unfinished]
        assert settled == whole[: len(settled)]


def test_texts_are_as_tidy_leaves_them(read):
    rng = random.Random(0)
    letters = [chr(code) for code in (*range(32, 0x180), *range(0x2000, 0x2030), *range(0x3000, 0x3012))]
    letters += list("汽车，？Ａ１  \t™") * 20
    texts = ["a" + "".join(rng.choices(letters, k=rng.randint(0, 3))) for _ in range(3000)]
    frame = pl.DataFrame({"query": texts})
    assert read(frame, "query") == frame.select(tidy(pl.first())).to_series().to_list()
