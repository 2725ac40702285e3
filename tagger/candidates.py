"""Gathers, for each article, the concepts that it may belong to and what speaks for each."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from tagger.entities import KeyMentions, find_key_mentions, is_in_focus
from tagger.guessing import prominent_roots
from tagger.inference import infer
from tagger.mentions import KnownNames
from tagger.nearness import RARE_IN_TEXT, Vectors
from tagger.readings import Reading
from tagger.semantic import Meanings
from tagger.signals import Candidate, Case
from tagger.snapshot import TagModel

# Less near than this by the keys of its profile, a concept gets no tag for nearness.
LEAST_TITLE_COSINE, LEAST_TEXT_COSINE = 0.15, 0.03
# The nearest concepts that are judged for each article.
MOST_BY_TITLE, MOST_BY_TEXT = 5, 12
# An entity with more concepts than this says less of each: an article on a star is not on all her lists.
FEW_CONCEPTS = 4

Candidates = defaultdict[int, Candidate]


@dataclass(frozen=True)
class Gathered:
    reading: Reading
    mentions: KeyMentions
    cases: dict[int, Case]
    """By concept."""


def gather(
    articles: pl.DataFrame, model: TagModel, known: KnownNames, meanings: Meanings | None = None
) -> list[Gathered]:
    pairs = articles.select("title", "text").iter_rows()
    readings = [Reading(title or "", text or "") for title, text in pairs]
    texts = Vectors([reading.counts for reading in readings], model.statistics, RARE_IN_TEXT)
    titles = Vectors([reading.title_counts for reading in readings], model.statistics)
    mentions = find_key_mentions(readings, known)

    found: list[Candidates] = [defaultdict(Candidate) for _ in readings]
    for row, (reading, documents) in enumerate(zip(readings, document_keys(articles), strict=True)):
        _add_clicked(found[row], model, documents, reading)
        _add_named(found[row], model, reading, texts, row)
        _add_by_entities(found[row], model, reading, mentions[row])
    by_title = model.title_profiles.nearest(titles, found, least=LEAST_TITLE_COSINE, most=MOST_BY_TITLE)
    by_text = model.text_profiles.nearest(texts, found, least=LEAST_TEXT_COSINE, most=MOST_BY_TEXT)
    for candidates, title_cosines, text_cosines in zip(found, by_title, by_text, strict=True):
        for number, cosine in title_cosines.items():
            candidates[number].title_cosine = cosine
        for number, cosine in text_cosines.items():
            candidates[number].text_cosine = cosine
    if meanings:
        _add_meanings(found, readings, meanings)

    return [
        Gathered(
            reading,
            mentions[row],
            {
                number: Case(reading, texts, row, model.concept(number), each)
                for number, each in found[row].items()
            },
        )
        for row, reading in enumerate(readings)
    ]


def document_keys(articles: pl.DataFrame) -> list[list[str]]:
    """For each article, what a click may know it by: its id, its URL, or that URL's path."""
    ids: list[str] = articles["id"].to_list()
    urls = articles["url"].to_list() if "url" in articles.columns else [None] * len(ids)
    addresses = [url or (id_ if "://" in id_ else None) for id_, url in zip(ids, urls, strict=True)]
    if not any(addresses):
        return [[id_] for id_ in ids]
    from miner.logs.urls import canonical_urls

    canonical = canonical_urls(pl.Series(addresses, dtype=pl.String)).to_list()
    return [
        [id_, url, address, "/" + url.partition("/")[2]] if url and address else [id_]
        for id_, url, address in zip(ids, canonical, addresses, strict=True)
    ]


def _add_clicked(found: Candidates, model: TagModel, documents: Sequence[str], reading: Reading) -> None:
    by_title = model.titles.get(reading.title.key()) if model.titles and reading.title.words else None
    for trusts in filter(None, [*map(model.documents.get, documents), by_title]):
        for number, trust in trusts.items():
            found[number].clicked = max(found[number].clicked, trust)


def _add_named(found: Candidates, model: TagModel, reading: Reading, texts: Vectors, row: int) -> None:
    for number in model.index.within(reading.title_roots):
        found[number].is_in_title = True
    if reading.counts:
        for number in model.index.within(prominent_roots(reading, texts, row)):
            found.setdefault(number, Candidate())


def _add_by_entities(found: Candidates, model: TagModel, reading: Reading, mentions: KeyMentions) -> None:
    # An article on Nairobi names Kenya often, and is on no country.
    about = {
        key: each
        for key, each in mentions.entities.items()
        if each.field == "title" or not mentions.has_subject
    }
    total = sum(each.score for each in about.values())
    for key, each in about.items():
        if member := model.members.get(key):
            in_focus = is_in_focus(each, reading)
            if in_focus or not mentions.has_subject:
                telling = min(1.0, math.sqrt(FEW_CONCEPTS / len(member.concepts)))
                for number, belongs in member.concepts.items():
                    found[number].members.append((key, belongs * telling, each.score / total, in_focus))
    if reading.counts:
        for number, inference in infer(reading, mentions, model.index, model.concept).items():
            found[number].inference = inference


def _add_meanings(found: list[Candidates], readings: list[Reading], meanings: Meanings) -> None:
    rows = [row for row, reading in enumerate(readings) if reading.counts]
    if not rows:
        return
    compared = meanings.compare([readings[row] for row in rows], [set(found[row]) for row in rows])
    for row, cosines in zip(rows, compared, strict=True):
        for number, meaning in cosines.items():
            found[row][number].meaning = meaning
