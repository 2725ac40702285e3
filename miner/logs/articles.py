"""Articles from tables, and from files of text, Markdown or HTML."""

import hashlib
import json
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from urllib.parse import quote, urljoin

import polars as pl

from miner.clicks import ReadReport
from miner.errors import ConceptMineError
from miner.logs.cleaning import LONG_TITLE, MAX_TITLE_CHARACTERS
from miner.logs.formats import NO_DATA, Table, tables_in
from miner.logs.formats.text import InvalidBytesError, utf8_chunks
from miner.logs.inputs import File, Frame, Inputs, each_input, resolve
from miner.logs.options import ReadOptions
from miner.logs.pages import HTML_SUFFIXES, MARKDOWN_SUFFIXES, PAGE_SUFFIXES, TEXT_SUFFIXES, parse_page
from miner.logs.rows import (
    LINE,
    Rows,
    Wanted,
    check_named,
    fault_frame,
    key_of,
    missing_column,
    nothing_usable,
    record,
    split_names,
    with_columns_named,
)
from miner.logs.tables import TEXTS, as_lists
from miner.logs.urls import absolute
from miner.text import as_prose, tidy_column

ARTICLES = pl.Schema(
    {
        "id": pl.String(),
        # Title and text are never null. One of them may be empty.
        "title": pl.String(),
        "text": pl.String(),
        "url": pl.String(),
        "topic": pl.String(),
        "gold": TEXTS,
        # The targets of the article's links, as written. Never null.
        "links": TEXTS,
    }
)

NAMES = {
    "id": split_names(
        "id, doc_id, document_id, article_id, product_id, product_uid, item_id, object_id, page_id, post_id, "
        "sku, asin, 编号, 文档id, 文章id, 商品id, 文档编号, 文章编号, 商品编号"
    ),
    "title": split_names(
        "title, headline, page_title, doc_title, article_title, product_title, product_name, name, "
        "标题, 题目, 文章标题, 商品标题, 商品名称, 名称, 標題, 題目"
    ),
    "text": split_names(
        "text, body, content, contents, article, full_text, abstract, description, product_description, "
        "summary, 正文, 内容, 文本, 摘要, 描述, 內容"
    ),
    "url": split_names(
        "url, canonical_url, link, permalink, page_url, href, address, 网址, 链接, 網址, 連結"
    ),
    "topic": split_names("topic, category, section, label, 主题, 类别, 分类, 栏目, 主題, 類別, 分類"),
    "gold": split_names("gold, keyphrases, keywords, 关键词, 關鍵詞"),
    "links": split_names("links, outlinks"),
}

MAX_ARTICLE_CHARACTERS = 2_000_000
# JSON may spend six bytes on a character, and a page as much again on its markup.
MAX_ARTICLE_BYTES = 16 << 20
PAGES_PER_BATCH = 1_000

LONG_ARTICLE = f"article over {MAX_ARTICLE_CHARACTERS:,} characters"
EMPTY_ARTICLE = "article without title or text"
UNREADABLE_FILE = "unreadable file"

# In a folder, files with other names are images, styles and the like.
TABLE_SUFFIXES = {".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".parquet", ".xlsx", ".xls", ".ods"}


class ArticleSource:
    """Articles in batches of bounded size. A bad article is counted in `report`, and the rest are read."""

    def __init__(self, inputs: Inputs, options: ReadOptions | None = None) -> None:
        self.report = ReadReport()
        self._options = options or ReadOptions()
        self._wanted = wanted_of_articles(self._options)
        self._inputs = [(given, resolve(given)) for given in each_input(inputs)]

    def batches(self) -> Iterator[pl.DataFrame]:
        """Frames in the `ARTICLES` schema. Each call reads from the start, with a new report."""
        self.report = ReadReport()
        for given, found in self._inputs:
            is_empty = True
            for batch in self._read(found):
                if not batch.is_empty():
                    is_empty = False
                    yield batch
            if is_empty:
                is_folder = not found or getattr(found[0], "folder", None)
                raise nothing_usable(str(given) if is_folder else found[0].name, self.report)

    def _read(self, found: Sequence[File | Frame]) -> Iterator[pl.DataFrame]:
        pages = [file for file in found if isinstance(file, File) and self._is_page(file)]
        for start in range(0, len(pages), PAGES_PER_BATCH):
            yield self._read_pages(pages[start : start + PAGES_PER_BATCH])
        page_names = {page.name for page in pages}
        others = [each for each in found if each.name not in page_names and _may_be_table(each)]
        tables = [table for each in others for table in tables_in(each, self._options.encoding)]
        # Beside articles lie files such as a site's manifest.json, and sheets of notes.
        fitting = [table for table in tables if self._holds_articles(table, is_beside_pages=bool(pages))]
        for table in fitting or tables[: 0 if pages else 1]:
            yield from self._read_table(table)

    def _is_page(self, file: File) -> bool:
        suffix = file.path.suffix.lower()
        if suffix not in TEXT_SUFFIXES:
            return suffix in PAGE_SUFFIXES
        # Excel's "Unicode text" is a table with the name of a text.
        try:
            first_line = next(utf8_chunks(file, self._options.encoding), b"").partition(b"\n")[0]
        except (ConceptMineError, OSError):
            return True
        cells = first_line.decode(errors="replace").split("\t")
        return len(self._wanted.keys.intersection(map(key_of, cells))) < 2

    def _holds_articles(self, table: Table, is_beside_pages: bool) -> bool:
        start = next(table.read(self._wanted), None)
        if start is None:
            return False
        if is_beside_pages:
            return {"title", "text"} <= set(start.pick(self._wanted.names).columns) and start.frame.height > 1
        return self._wanted.is_met_by(start.columns)

    def _read_table(self, table: Table) -> Iterator[pl.DataFrame]:
        for number, rows in enumerate(table.read(self._wanted)):
            if number == 0 and rows.columns:
                if not self._wanted.is_met_by(rows.columns):
                    advice = "Name it with --column title=NAME or --column text=NAME"
                    raise missing_column(table.name, "title or text", rows.columns, advice)
                if not rows.is_json:
                    named = {
                        key: value for key, value in self._options.columns.items() if key in ("id", "text")
                    }
                    check_named(table.name, named, self._wanted.names, rows.columns)
            place = f"{table.name} {rows.unit}"
            self.report.rows += rows.frame.height + len(rows.faults)
            record(self.report, place, fault_frame(rows.faults))
            fields = article_fields(rows, self._wanted)
            articles = judged(fields, self._options)
            dropped = articles.drop_nulls("cause").select(line=LINE, cause="cause", example=pl.lit(""))
            record(self.report, place, dropped)
            kept = usable(articles)
            if self._options.verbatim:
                written = fields.filter(articles["cause"].is_null())
                kept = kept.with_columns(written.select(pl.col("title", "text").fill_null("")))
            yield kept

    def _read_pages(self, files: list[File]) -> pl.DataFrame:
        rows = []
        for file in files:
            self.report.rows += 1
            try:
                rows.append(self._read_page(file))
            except (ConceptMineError, OSError) as error:
                self._drop(LONG_ARTICLE if isinstance(error, _TooLongError) else UNREADABLE_FILE, str(error))
        lines = pl.Series([json.dumps(row) for row in rows], dtype=pl.String)
        articles = judged(lines.str.json_decode(pl.Struct(ARTICLES)).struct.unnest(), self._options)
        for name, cause in articles.drop_nulls("cause").select("id", "cause").rows():
            self._drop(cause, name)
        return usable(articles)

    def _read_page(self, file: File) -> dict[str, object]:
        content = b""
        for chunk in utf8_chunks(file, self._options.encoding):
            content += chunk
            if len(content) > MAX_ARTICLE_BYTES:
                raise _TooLongError(file.name)
        try:
            text, suffix = content.decode(), file.path.suffix.lower()
        except UnicodeDecodeError as error:
            raise InvalidBytesError(file.name, "utf-8") from error
        if len(text) > MAX_ARTICLE_CHARACTERS and suffix not in HTML_SUFFIXES:
            raise _TooLongError(file.name)
        page = parse_page(text, suffix)
        path = PurePosixPath(file.path.relative_to(file.folder or file.path.parent).as_posix())
        url = page.url
        if url is None and self._options.base_url:
            url = urljoin(absolute(self._options.base_url), quote(_published_path(path), errors="replace"))
        # A note is known by its file's name, and links to it use that name.
        title = page.title or (path.stem if page.text and path.suffix.lower() in MARKDOWN_SUFFIXES else "")
        return vars(page) | {"id": str(path).encode(errors="replace").decode(), "title": title, "url": url}

    def _drop(self, cause: str, example: str) -> None:
        self.report.dropped[cause] += 1
        self.report.examples.setdefault(cause, example)


class _TooLongError(ConceptMineError):
    pass


def open_articles(inputs: Inputs, options: ReadOptions | None = None) -> ArticleSource:
    return ArticleSource(inputs, options)


def read_articles(inputs: Inputs, options: ReadOptions | None = None) -> pl.DataFrame:
    """All the articles in one frame. What was dropped is logged; `open_articles` gives it as a report."""
    source = ArticleSource(inputs, options)
    articles = pl.concat(source.batches())
    for cause, count in source.report.dropped.items():
        logging.getLogger(__name__).warning(
            "Dropped %d: %s, first at %r", count, cause, source.report.examples[cause]
        )
    return articles


def wanted_of_articles(options: ReadOptions) -> Wanted:
    names = with_columns_named(NAMES, options.columns)
    return Wanted(names, ("title", "text"), ("gold", "links"), max_line_bytes=MAX_ARTICLE_BYTES)


def article_fields(rows: Rows, wanted: Wanted) -> pl.DataFrame:
    fields = rows.pick_all(wanted.names)
    return fields.with_columns(as_lists(fields["gold"], ";；\n"), as_lists(fields["links"].fill_null("")))


def judged(fields: pl.DataFrame, options: ReadOptions) -> pl.DataFrame:
    """Tidy articles, each with the `cause` that rules it out, if any."""
    articles = fields.with_columns(
        pl.col("id", "url", "topic").str.strip_chars().replace("", None),
        title=tidy_column(fields["title"].cast(pl.String).fill_null("")),
        text=as_prose(fields["text"].cast(pl.String).fill_null("")),
    )
    if base_url := options.base_url:
        urls = [url and _resolved(base_url, url) for url in articles["url"]]
        articles = articles.with_columns(url=pl.Series(urls, dtype=pl.String))
    return articles.with_columns(
        cause=pl.when(pl.col("text").str.len_chars() > MAX_ARTICLE_CHARACTERS)
        .then(pl.lit(LONG_ARTICLE))
        .when(pl.col("title").str.len_chars() > MAX_TITLE_CHARACTERS)
        .then(pl.lit(LONG_TITLE))
        .when((pl.col("title") == "") & (pl.col("text") == ""))
        .then(pl.lit(EMPTY_ARTICLE))
    )


def _may_be_table(found: File | Frame) -> bool:
    if isinstance(found, Frame) or found.folder is None:
        return True
    suffixes = Path(found.path.name.lower()).suffixes
    return not TABLE_SUFFIXES.isdisjoint(suffixes) and not NO_DATA.match(found.path.name)


def _resolved(base_url: str, url: str) -> str:
    return urljoin(absolute(base_url), url) if url.startswith("/") and not url.startswith("//") else url


def _published_path(path: PurePosixPath) -> str:
    """Site generators publish `guide/a.md` as `guide/a`, and `guide/index.md` as `guide/`."""
    if path.suffix.lower() not in MARKDOWN_SUFFIXES:
        return str(path)
    is_index = path.stem.lower() in ("index", "_index", "readme")
    return f"{path.parent}/" if is_index else str(path.with_suffix(""))


def usable(articles: pl.DataFrame) -> pl.DataFrame:
    """An article without an id is known by its URL, or else by a hash of its content."""
    kept = articles.filter(pl.col("cause").is_null()).with_columns(id=pl.coalesce("id", "url"))
    unnamed = kept["id"].is_null().arg_true()
    if not unnamed.is_empty():
        contents = kept[unnamed].select(pl.concat_str("title", "text", separator="\n").cast(pl.Binary))
        digests = [hashlib.blake2s(content, digest_size=8).hexdigest() for content in contents.to_series()]
        kept = kept.with_columns(kept["id"].scatter(unnamed, [f"a{digest}" for digest in digests]))
    return kept.select(ARTICLES.names()).cast(ARTICLES)
