"""Reads click logs, articles and other tables in the forms that people have them."""

from miner.logs.articles import ARTICLES, ArticleSource, open_articles, read_articles
from miner.logs.inputs import Input, Inputs
from miner.logs.layouts import LAYOUTS, Layout
from miner.logs.messages import read_messages
from miner.logs.options import ReadOptions
from miner.logs.sources import LogSource, open_logs
from miner.logs.tables import read_table
from miner.logs.titles import read_beside, read_titles, title_lookup
from miner.logs.urls import canonical_urls

__all__ = [
    "ARTICLES",
    "LAYOUTS",
    "ArticleSource",
    "Input",
    "Inputs",
    "Layout",
    "LogSource",
    "ReadOptions",
    "canonical_urls",
    "open_articles",
    "open_logs",
    "read_articles",
    "read_beside",
    "read_messages",
    "read_table",
    "read_titles",
    "title_lookup",
]
