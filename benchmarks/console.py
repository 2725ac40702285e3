"""The time of each console page at the 95th percentile, on a real server with 200,000 concepts.

python benchmarks/console.py SHARED [STORE]

Without a STORE, or if it does not exist yet, one is mined from made-up traffic on the shop's words.
"""

import random
import statistics
import sys
import tempfile
from datetime import date, timedelta
from pathlib import Path
from urllib.parse import quote

import polars as pl

from benchmarks.service import serving
from conceptmine import Library, mine
from conceptmine.tagging import tag

# These give about 200,000 published concepts.
QUERIES = 380_000
ARTICLES = 20_000
REQUESTS = 20


def fill(store: Path, shared: Path) -> None:
    chance = random.Random(0)
    products = pl.read_ndjson(shared / "data/articles/shop-en.jsonl")
    queries = pl.read_ndjson(shared / "data/logs/shop-en.clicks.jsonl")["query"].str.to_lowercase()
    heads = queries.str.extract(r"([a-z]{3,} [a-z]{3,})$").drop_nulls().unique().sort().to_list()
    words = queries.str.extract(r"^([a-z]{4,}) ").drop_nulls().unique().sort().to_list()
    rows = []
    for rank in range(1, QUERIES + 1):
        query = f"{chance.choice(words)} {chance.choice(heads)}"
        for day in chance.sample(range(30), min(1 + 20_000 // rank, 30)):
            searches = 3 + 10_000 // rank + chance.randrange(5)
            time_ = date(2026, 3, 1) + timedelta(days=day)
            rows.append((query, f"{query.title()} Kit", str(time_), chance.randint(1, searches), searches))
    mine(pl.DataFrame(rows, ["query", "title", "date", "clicks", "impressions"], orient="row"), store=store)
    tag(products.head(ARTICLES), store=store)


def pages_of(store: Path) -> list[str]:
    with Library(store) as library:
        print(f"{library.count(status='all'):,} concepts, {library.count():,} in use")
        (busiest,) = library.list_concepts(limit=1)
    sorts = ("audience", "clicks", "score", "concept", "first_seen", "last_seen")
    return [
        *("/", "/gaps", "/hierarchy", "/history", "/review", "/review?search=light"),
        *(f"/concepts?sort={sort}" for sort in sorts),
        *("/concepts?search=light", "/concepts?status=all&page=200", f"/concepts/{busiest.id}"),
        f"/try?query={quote(busiest.concept)}",
    ]


def measure(store: Path) -> None:
    pages = pages_of(store)
    with serving(store) as client:
        client.wait_until_at_rest()
        for page in pages:
            client.wait_for(page)
        for page in pages:
            times = client.send_all([(page, None)] * REQUESTS)
            print(f"{1000 * statistics.quantiles(times, n=20, method='inclusive')[-1]:6.0f} ms  {page}")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(sys.argv[2] if sys.argv[2:] else f"{folder}/large.db")
        if not path.exists():
            fill(path, Path(sys.argv[1]))
        measure(path)
