"""What the columns of each kind of log mean. Files and messages share these declarations."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import polars as pl

from miner.errors import ConceptMineError
from miner.logs import search_console, ubi
from miner.logs.options import ARTICLE_PREFIX, ReadOptions
from miner.logs.rows import Names, Wanted, key_of, split_names, with_columns_named

USUAL_NAMES = {
    "query": split_names(
        "user_query, query, search_query, search_term, query_text, query_string, search_terms, queries, "
        "search_queries, top_queries, search_keyword, search_phrase, search_text, search_string, keyword, "
        "keywords, site_search_keyword, organic_google_search_query, term, search, q, 查询, 查询词, "
        "搜索词, 搜索关键词, 搜索关键字, 搜索字词, 搜索查询, 搜索内容, 检索词, 关键词, 关键字, 热门查询, "
        "查詢, 查詢詞, 搜尋詞, 搜尋字詞, 關鍵詞, 關鍵字, 熱門查詢, 熱門查詢項目"
    ),
    "title": split_names(
        "title, clicked_title, page_title, doc_title, document_title, result_title, article_title, "
        "product_title, item_title, product_name, item_name, headline, 标题, 点击标题, 页面标题, 网页标题, "
        "文章标题, 文档标题, 商品标题, 商品名称, 標題, 網頁標題, 頁面標題"
    ),
    "doc_id": split_names(
        "doc_id, document_id, clicked_doc_id, clicked_id, article_id, product_id, product_uid, item_id, "
        "object_id, page_id, result_id, content_id, doc, document, sku, 文档id, 文章id, 商品id, 文档编号, "
        "文章编号, 商品编号"
    ),
    "url": split_names(
        "clicked_url, click_url, result_url, doc_url, document_url, product_url, url, page_url, "
        "landing_page, page, page_path, page_location, link, href, 点击url, 点击链接, 网址, 链接, 网页, "
        "页面, 網址, 連結, 網頁, "
        "top_pages, 热门网页, 排名靠前的网页"
    ),
    "user": split_names(
        "user_id, user, uid, client_id, visitor_id, anon_id, anonymous_id, user_pseudo_id, customer_id, "
        "device_id, cookie_id, username, session_id, session, 用户id, 用户, 用户编号, 用户标识, 访客id, "
        "用戶id, 用戶, 使用者"
    ),
    "time": split_names(
        "timestamp, time, datetime, ts, event_time, event_timestamp, click_time, query_time, search_time, "
        "created_at, 时间, 时间戳, 访问时间, 点击时间, 搜索时间, 查询时间, 時間"
    ),
    "date": split_names("date, data_date, event_date, day, dt, 日期"),
    "clicks": split_names(
        "clicks, click_count, num_clicks, n_clicks, total_clicks, url_clicks, "
        "organic_google_search_clicks, click, clicked, count, cnt, frequency, freq, 点击次数, 点击量, "
        "点击数, 点击, 次数, 點擊次數, 點擊量, 點擊數, 點擊, 次數"
    ),
    "searches": split_names(
        "searches, search_count, num_searches, total_searches, total_unique_searches, unique_searches, "
        "search_volume, event_count, 搜索次数, 搜索量, 查询次数, 事件数, 搜尋次數"
    ),
    "impressions": split_names(
        "impressions, impression_count, organic_google_search_impressions, 展示, 展示次数, 展现量, "
        "展现次数, 展示量, 曝光, 曝光量, 曝光次数, 曝光次數"
    ),
}


@dataclass(frozen=True)
class Layout:
    name: str
    names: Names
    signs: tuple[tuple[str, ...], ...] = ()
    """A table has this layout if it has all the columns of any one of these."""
    unless: tuple[str, ...] = ()
    """Usual fields whose columns rule the layout out, but for the first of the signs."""
    positions: tuple[str, ...] = ()
    """The tab-separated columns of a log without a header."""
    prepare: Callable[[pl.DataFrame], pl.DataFrame] = lambda fields: fields
    """Turns the fields as read into those of `USUAL_NAMES`, and may give rows a `cause` to be dropped for."""
    holds_totals: bool = False

    def fits(self, keys: set[str]) -> bool:
        met = [keys.issuperset(map(key_of, sign)) for sign in self.signs]
        ruled_out = any(key_of(name) in keys for field in self.unless for name in USUAL_NAMES[field])
        return any(met[:1] if ruled_out else met)


def _prepare_sogou(fields: pl.DataFrame) -> pl.DataFrame:
    """The 2008 logs put the query in brackets, with `+` for a space. Rank and order take one cell or two."""
    # Some have no time, so that each cell comes one place early.
    lacks_time = pl.col("user").str.contains(r"^\[.*\]$")
    moved = {"time": None, "user": "time", "query": "user", "url": pl.coalesce("url", "rank")}
    fields = fields.with_columns(
        pl.when(lacks_time).then(source).otherwise(field).alias(field) for field, source in moved.items()
    )
    query = pl.col("query")
    bracketed = query.str.extract(r"^\[(.*)\]$").str.replace_all(r"([^+])\+([^+]|$)", "$1 $2")
    return fields.with_columns(query=pl.coalesce(bracketed, query))


def _headerless(*positions: str) -> dict[str, tuple[str, ...]]:
    return {field: (field,) for field in positions}


COLUMNS = Layout("columns", USUAL_NAMES)
UBI = Layout(
    "ubi",
    ubi.NAMES,
    signs=(("query_id", "action_name"), ("query_id", "user_query"), ("action_name", "user_query")),
    unless=("title", "doc_id", "url", "clicks"),
    prepare=ubi.prepare,
)
SEARCH_CONSOLE = Layout(
    "search-console",
    USUAL_NAMES | {"keys": ("keys",), "anonymised": ("is_anonymized_query",)},
    signs=(("keys", "clicks"), ("is_anonymized_query",), ("top_queries",), ("热门查询",), ("熱門查詢項目",)),
    prepare=search_console.prepare,
    holds_totals=True,
)
LAYOUTS = {
    layout.name: layout
    for layout in (
        COLUMNS,
        UBI,
        SEARCH_CONSOLE,
        Layout("list", _headerless("query"), positions=("query",)),
        Layout(
            "orcas", _headerless("query", "doc_id", "url"), positions=("number", "query", "doc_id", "url")
        ),
        Layout(
            "sogou",
            _headerless("time", "user", "query", "rank") | {"url": ("url", "order or url")},
            positions=("time", "user", "query", "rank", "order or url", "url"),
            prepare=_prepare_sogou,
        ),
    )
}


def candidates(options: ReadOptions) -> list[Layout]:
    """The layouts that a log read with these options may have, with the user's own column names."""
    if options.layout is None:
        layouts = [UBI, SEARCH_CONSOLE, COLUMNS]
    elif options.layout.lower() in LAYOUTS:
        layouts = [LAYOUTS[options.layout.lower()]]
    else:
        raise ConceptMineError(f"Unknown layout {options.layout}. The layouts: {', '.join(LAYOUTS)}.")
    named = named_columns(options)
    return [replace(layout, names=with_columns_named(layout.names, named)) for layout in layouts]


def named_columns(options: ReadOptions) -> dict[str, str]:
    """The user's columns by field. A field may go by any of its usual names, such as `user_id`."""
    fields = {key_of(name): field for field, names in USUAL_NAMES.items() for name in names}
    fields |= {key_of(field): field for field in (*USUAL_NAMES, *ubi.NAMES)} | {"id": "doc_id"}
    named = {}
    for name, column in options.columns.items():
        if name.startswith(ARTICLE_PREFIX):
            continue
        if key_of(name) not in fields:
            raise ConceptMineError(
                f"--column {name}={column} names no field of a log. The fields: {', '.join(USUAL_NAMES)}. "
                f"Those of --articles start with `{ARTICLE_PREFIX}`, as in {ARTICLE_PREFIX}title={column}"
            )
        named[fields[key_of(name)]] = column
    return named


def wanted_by(layouts: list[Layout]) -> Wanted:
    """The columns to read before it is known which of the layouts a log has."""
    names: dict[str, tuple[str, ...]] = {}
    for layout in layouts:
        for field, columns in layout.names.items():
            names[field] = (*names.get(field, ()), *columns)
    return Wanted(names, ("query", "keys", "action"), ("keys",), positions=layouts[0].positions, bare="query")


def recognise(columns: Iterable[str], layouts: list[Layout]) -> Layout:
    keys = set(map(key_of, columns))
    return next((layout for layout in layouts if layout.fits(keys)), layouts[-1])
