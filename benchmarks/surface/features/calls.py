"""The pieces from which features' Python calls and HTTP requests are made."""

from collections.abc import Callable
from functools import cache
from urllib.parse import quote

import conceptmine
from benchmarks.service import Request
from benchmarks.surface.cases import Job
from benchmarks.surface.inputs import Row, read_rows

REQUEST_ITEMS = 1_000


@cache
def engine(store: str) -> "conceptmine.Engine":
    return conceptmine.Engine(store)


def in_library(work: Callable[["conceptmine.Library", Job], object]) -> Callable[[Job], object]:
    def call(job: Job) -> None:
        with conceptmine.Library(job.store) as library:
            work(library, job)

    return call


def queries(job: Job) -> list[str]:
    return [row["query"] for row in read_rows(job.input)]


def articles(job: Job) -> list[Row]:
    return [{"title": row["title"], "text": row["text"]} for row in read_rows(job.input)]


def history(job: Job) -> list[Row]:
    return [{"id": row["id"]} for row in read_rows(job.input)]


def posts(path: str, field: str, items: Callable[[Job], list]) -> Callable[[Job], list[Request]]:
    def requests(job: Job) -> list[Request]:
        found = items(job)
        return [(path, {field: found[at : at + REQUEST_ITEMS]}) for at in range(0, len(found), REQUEST_ITEMS)]

    return requests


def gets(*paths: str) -> Callable[[Job], list[Request]]:
    return lambda job: [(path.format(concept=quote(job.concept)), None) for path in paths]
