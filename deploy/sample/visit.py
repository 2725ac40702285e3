"""`visit.py CLICKS URL` asks the API about each click of a log, as a search site would."""

import json
import os
import sys
import time
from pathlib import Path
from urllib.request import Request, urlopen

PAUSE_SECONDS = 0.1
REQUEST_SECONDS = 60
# A site asks about every query, and about fewer articles.
CLICKS_PER_ARTICLE = 5


def ask(url: str, body: object) -> None:
    token = os.environ["CONCEPTMINE_READ_TOKEN"]
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    try:
        urlopen(Request(url, json.dumps(body).encode(), headers), timeout=REQUEST_SECONDS).close()
    except OSError as error:
        print(f"{url}: {error}", file=sys.stderr)


def visit(log: Path, api: str) -> None:
    clicks = map(json.loads, log.read_bytes().splitlines())
    for number, click in enumerate(click for click in clicks if click["query"].strip()):
        ask(f"{api}/v1/rewrite", {"query": click["query"]})
        if number % CLICKS_PER_ARTICLE == 0 and click.get("title"):
            ask(f"{api}/v1/tag", {"articles": [{"title": click["title"]}]})
        time.sleep(PAUSE_SECONDS)


if __name__ == "__main__":
    visit(Path(sys.argv[1]), sys.argv[2])
