"""The first page: traffic, new and rising concepts, and how far tagging has come."""

from dataclasses import dataclass

from fastapi import Request
from fastapi.responses import Response

from conceptmine.concepts import Concept
from conceptmine.console.charts import Series, Window, audience_series, chart_window
from conceptmine.console.rendering import page_router, render
from conceptmine.console.summaries import summary_of
from conceptmine.library import Library
from conceptmine.review import AWAITING_VERDICT
from conceptmine.trends import Trend
from streaming.articles import count_articles, count_tagged
from streaming.concepts import CONCEPTS, IS_SERVED
from streaming.store import Store, Where, keys_of

router = page_router()

LISTED = 6


@dataclass(frozen=True)
class Overview:
    served: int
    candidates: int
    to_review: int
    articles: int
    tagged: int
    traffic: Series | None
    arrivals: Series | None
    """Served concepts, by the day on which they were first searched for. None if the log has no dates."""
    rising: list[Trend]
    newest: list[Concept]
    busiest: list[Concept]
    trends: dict[str, Series]


def work_out_overview(library: Library) -> Overview:
    store = library.store
    window, traffic = chart_window(store)
    rising = library.trending()[:LISTED]
    newest = library.list_concepts(sort="first_seen", limit=LISTED) if window else []
    busiest = library.list_concepts(limit=LISTED)
    records = store.get(CONCEPTS, keys_of(*(concept.id for concept in [*rising, *newest, *busiest])))
    return Overview(
        served=library.count(),
        candidates=library.count(status="candidate"),
        to_review=store.count(CONCEPTS, AWAITING_VERDICT),
        articles=count_articles(store),
        tagged=count_tagged(store),
        traffic=window and Series.of(traffic, window),
        arrivals=window and _arrivals(store, window),
        rising=rising,
        newest=newest,
        busiest=busiest,
        trends=audience_series(records, window),
    )


def _arrivals(store: Store, window: Window) -> Series:
    served = IS_SERVED
    days = Series.of({}, window).days
    return Series(days, [store.count(CONCEPTS, [served, Where("first_seen", "==", day)]) for day in days])


@router.get("/")
def show_overview(request: Request) -> Response:
    overview, time = summary_of(request, "overview").get()
    return render(request, "overview.html", overview=overview, as_of=time)
