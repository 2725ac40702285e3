"""Logs and articles made by recombining real queries, titles and sentences. They serve for speed alone.

Nothing was tuned on them, and another seed gives others. The same call always gives the same rows.
"""

import json
import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

Row = dict[str, Any]

CLICKS_PER_QUERY = 10
CLICKS_PER_USER = 5
# Shorter than the window, so that a worker expires nothing.
FIRST_DAY, DAYS = datetime(2027, 1, 1), 20
# Articles mention the most searched queries, which are in the library of the usual log.
MENTIONED_QUERIES = 2_000
SENTENCES = 12
SENTENCE = re.compile(r"[^.。\n]{10,400}[.。]")


class Sources(NamedTuple):
    logs: list[str]
    news: str
    """With topics."""
    prose: str
    space: str


SOURCES = {
    "en": Sources(["logs/shop-en.clicks.jsonl"], "articles/bbc.jsonl", "wiki/dev.articles.jsonl", " "),
    "zh": Sources(
        ["logs/web-zh.clicks.jsonl", "uccm/train.raw-clicks.jsonl"],
        "articles/toutiao.jsonl",
        "articles/sohu.jsonl",
        "",
    ),
}


def read_rows(path: Path | str) -> list[Row]:
    with Path(path).open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def write_rows(path: Path, rows: Iterable[Row]) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{json.dumps(row, ensure_ascii=False)}\n" for row in rows)


class Maker:
    """Each public method makes one shape of input, of `count` items, from the draws of `chance`."""

    def __init__(self, data: Path, language: str, seed: int) -> None:
        self._data, self._sources, self._seed = data, SOURCES[language], seed

    def clicks(self, count: int, chance: random.Random) -> Iterator[Row]:
        """Zipf traffic, with a distinct query for every 10 clicks."""
        pool = list(islice(self._queries(), max(count // CLICKS_PER_QUERY, 1)))
        weights = [1 / rank for rank in range(1, len(pool) + 1)]
        picks = pool + chance.choices(pool, weights, k=count - len(pool))
        chance.shuffle(picks)
        return _as_clicks([(query, chance.choice(titles)) for query, titles in picks], chance)

    def distinct_queries(self, count: int, chance: random.Random) -> Iterator[Row]:
        pairs = [(query, chance.choice(titles)) for query, titles in islice(self._queries(), count)]
        return _as_clicks(pairs, chance)

    def new_clicks(self, count: int, chance: random.Random) -> Iterator[Row]:
        """Traffic that is spread evenly, over queries that a library of any size partly knows."""
        picks = chance.choices(self._real, k=count)
        return _as_clicks([(query, chance.choice(titles)) for query, titles in picks], chance)

    def titles_of_one_query(self, count: int, chance: random.Random) -> Iterator[Row]:
        query, others = self._real[0][0], chance.choices(self._real, k=count)
        titles = [f"{query} {chance.choice(titles)} {number}" for number, (_, titles) in enumerate(others)]
        return _as_clicks([(query, title) for title in titles], chance)

    def labels(self, count: int, chance: random.Random) -> Iterator[Row]:
        for query, titles in chance.sample(list(islice(self._queries(), 2 * count)), count):
            yield {"query": query, "titles": titles[:5], "concept": chance.choice([query, query, None])}

    def concepts(self, count: int, chance: random.Random) -> Iterator[Row]:
        """Each with its entities, of which no two concepts share one."""
        for number, (query, _) in enumerate(islice(self._queries(), count)):
            yield {"concept": query, "entity": f"{self._opening(chance.choice(self._real)[0])} M{number}"}

    def articles(self, count: int, chance: random.Random) -> Iterator[Row]:
        """The opening of a news story, a run of other prose, and a title that was clicked for a query."""
        for number in range(count):
            story, (query, titles) = chance.choice(self._news), chance.choice(self._real[:MENTIONED_QUERIES])
            title, other_title = chance.sample([story["title"], chance.choice(titles)], 2)
            opening = SENTENCE.findall(story["text"])[: SENTENCES // 2]
            sentences = [*opening, *self._prose(SENTENCES - len(opening), chance)]
            text = "\n".join([other_title, "".join(sentences), query])
            yield {"id": str(number), "title": title, "text": text, "topic": story["topic"], "gold": [query]}

    def long_article(self, characters: int, chance: random.Random) -> Iterator[Row]:
        paragraphs, length = [], 0
        for article in self.articles(characters, chance):
            paragraphs.append(article["text"])
            if (length := length + len(article["text"]) + 1) >= characters:
                break
        yield {"id": "0", "title": article["title"], "text": "\n".join(paragraphs)[:characters]}

    def pairs(self, count: int, chance: random.Random) -> Iterator[Row]:
        """Triples with their texts. These are real rows, in English."""
        for row in chance.sample(read_rows(self._data / "triples/webnlg.dev.jsonl"), count):
            yield {"triples": row["triples"], "text": row["texts"][0]}

    def _queries(self) -> Iterator[tuple[str, list[str]]]:
        """Distinct, with their titles. Past the real ones, each has the opening of another in front."""
        yield from self._real
        chance, seen = random.Random(self._seed), {query for query, _ in self._real}
        while True:
            (query, titles), (other, _) = chance.sample(self._real, 2)
            opening = self._opening(other) + self._sources.space
            if opening + query not in seen:
                seen.add(opening + query)
                yield opening + query, [opening + title for title in titles]

    def _opening(self, query: str) -> str:
        return query.split()[0] if self._sources.space else query[:2]

    def _prose(self, count: int, chance: random.Random) -> list[str]:
        start = chance.randrange(len(self._sentences) - count)
        return self._sentences[start : start + count]

    @cached_property
    def _real(self) -> list[tuple[str, list[str]]]:
        titles = defaultdict(list)
        for log in self._sources.logs:
            for click in read_rows(self._data / log):
                titles[click["query"]].append(click["title"])
        return random.Random(self._seed).sample(list(titles.items()), len(titles))

    @cached_property
    def _news(self) -> list[Row]:
        return read_rows(self._data / self._sources.news)

    @cached_property
    def _sentences(self) -> list[str]:
        texts = (row["text"] for row in read_rows(self._data / self._sources.prose))
        return [sentence for text in texts for sentence in SENTENCE.findall(text)]


def _as_clicks(pairs: list[tuple[str, str]], chance: random.Random) -> Iterator[Row]:
    for number, (query, title) in enumerate(pairs):
        user = chance.randrange(len(pairs) // CLICKS_PER_USER + 1)
        time = (FIRST_DAY + timedelta(DAYS * number / len(pairs))).isoformat(timespec="seconds")
        yield {"query": query, "title": title, "user_id": f"u{user}", "timestamp": time}
