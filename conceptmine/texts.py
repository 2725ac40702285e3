"""The texts that language models read, with their punctuation and line breaks as written."""

import os
from pathlib import Path

import polars as pl

from conceptmine.discover.corpus import lines_of
from miner.errors import ConceptMineError
from miner.logs import Input, Inputs, ReadOptions, read_articles
from miner.logs.inputs import File, each_input, resolve
from miner.text import as_prose

TEXTS = pl.Schema({"id": pl.String(), "text": pl.String(), "topic": pl.String()})


def read_texts(inputs: Inputs, options: ReadOptions | None) -> pl.DataFrame:
    """Articles, or the lines of .txt files, in the `TEXTS` schema. A title stands in for a missing text."""
    parts = [pl.DataFrame(schema=TEXTS)]
    for given in each_input(inputs):
        rows = plain_lines(given, options)
        if rows is None:
            body = pl.when(pl.col("text") != "").then("text").otherwise("title")
            rows = read_articles(given, options).with_columns(text=body)
        parts.append(rows.select(name for name in TEXTS if name in rows.columns))
    texts = pl.concat(parts, how="diagonal").with_columns(_evenly_spaced(pl.col("text")))
    texts = texts.filter(pl.col("text") != "")
    if texts.is_empty():
        raise ConceptMineError("There is no text to read. Name a file of articles, or a .txt file.")
    return texts


def plain_lines(given: Input, options: ReadOptions | None) -> pl.DataFrame | None:
    """The `id` and `text` of each line of a .txt file. None for any other input."""
    if not isinstance(given, str | os.PathLike) or ".txt" not in Path(str(given).lower()).suffixes[-2:]:
        return None
    files = [file for file in resolve(given) if isinstance(file, File) and file.folder is None]
    if not files:
        return None
    name = files[0].name
    lines = as_prose(lines_of(files[0], (options or ReadOptions()).encoding))
    rows = lines.to_frame("text").with_row_index("line", offset=1).filter(pl.col("text") != "")
    if rows.is_empty():
        raise ConceptMineError(f"{name} holds no text.")
    # Excel's "Unicode text" is a table with the name of a text.
    if "\t" in rows["text"][0]:
        return None
    return rows.select("text", id=pl.format("{}:{}", pl.lit(name), "line"))


def _evenly_spaced(text: pl.Expr) -> pl.Expr:
    """One kind of line break, and one space for any run of other spaces and control characters."""
    lines = text.str.replace_all(r"\r\n?", "\n")
    return lines.str.replace_all(r"[[\s\p{Cc}]--\n]+", " ").str.strip_chars()
