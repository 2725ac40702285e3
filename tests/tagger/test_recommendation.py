import math
import random
from collections import Counter
from datetime import UTC, datetime

import pytest

from tagger.recommendation import Catalogue, freshness, recommend, related
from tagger.tags import ArticleTags, ConceptTag, Entity, as_frame


def article(id_, *concepts, title=None, entities=(), topic=None):
    tags = [ConceptTag(concept, concept, 1.0, "name", "") for concept in concepts]
    named = [Entity(name, 1.0, "title", 0, 0) for name in entities]
    return ArticleTags(id_, title or "", tags, [], named, topic, [])


def chosen(articles, read, times=None, limit=10, name_of=str):
    catalogue = Catalogue(as_frame(articles))
    return recommend(
        catalogue, Catalogue(as_frame(read), catalogue), times or [None] * len(read), name_of, limit
    )


def test_what_was_read_lately_counts_for_more():
    articles, read = (
        [article("car", "cars"), article("fern", "ferns")],
        [article("a", "cars"), article("b", "ferns")],
    )
    early, late = datetime(2026, 3, 1, tzinfo=UTC), datetime(2026, 3, 15, tzinfo=UTC)
    assert [each.id for each in chosen(articles, read, [late, early])] == ["car", "fern"]
    assert [each.id for each in chosen(articles, read)] == ["fern", "car"]
    assert freshness([early, None, late]) == [0.25, 0.25, 1]


def test_a_lesser_interest_is_not_crowded_out():
    articles = [article(f"car {n}", "cars") for n in range(20)] + [
        article(f"fern {n}", "ferns") for n in range(20)
    ]
    reasons = [each.reason for each in chosen(articles, articles[:3] + articles[-1:], limit=4)]
    assert Counter(reasons) == {"because you read about cars": 3, "because you read about ferns": 1}


def test_nothing_read_comes_back_even_under_another_id():
    titles = {"1": "Civic Review", "2": "CIVIC review", "3": "Prius Review", "4": "Prius Review"}
    articles = [article(id_, "cars", title=title) for id_, title in titles.items()]
    assert [each.id for each in chosen(articles, articles[:1])] == ["3"]


def test_without_concepts_entities_and_topics_still_count():
    read = article("0", "cars", entities=["Honda Civic"], topic="motoring")
    articles = [article("1", "cars"), article("2", entities=["honda civic"]), article("3", topic="motoring")]
    found = chosen(articles, [read], name_of=lambda id_: None)
    assert [(each.id, each.because.kind) for each in found] == [("2", "entity"), ("3", "topic")]


def test_no_history_and_no_articles_give_nothing():
    assert chosen([], []) == chosen([article("1", "cars")], []) == chosen([], [article("1", "cars")]) == []


@pytest.mark.parametrize("seed", range(3))
def test_related_articles_are_scored_by_the_plain_cosine(seed):
    generator = random.Random(seed)
    sets = [set(generator.sample("abcdefgh", generator.randint(1, 3))) for _ in range(30)]
    rarity = {name: math.log(31 / (1 + sum(name in each for each in sets))) + 1 for name in "abcdefgh"}

    def dot(first, second):
        return sum(rarity[name] ** 2 for name in first & second)

    cosines = {
        str(n): dot(sets[0], each) / math.sqrt(dot(sets[0], sets[0]) * dot(each, each))
        for n, each in enumerate(sets)
    }
    catalogue = Catalogue(as_frame([article(str(n), *each) for n, each in enumerate(sets)]))
    found = related(catalogue, Catalogue(catalogue.tags[0], catalogue), str, 30)
    expected = {id_: cosine for id_, cosine in cosines.items() if cosine and id_ != "0"}
    assert {each.id: each.score for each in found} == pytest.approx(expected, abs=1e-4)
