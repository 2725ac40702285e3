"""Content gaps are what people failed to find, and not what the tagger missed."""

import pytest

from conceptmine import mine
from streaming.articles import record_tags
from tagger.tags import ArticleTags, ConceptTag


def searches(query, *, clicked, unclicked, same_user=False):
    rows = [{"query": query, "title": f"A page on {query}", "clicks": 1}] * clicked
    rows += [{"query": query, "title": None, "clicks": 0}] * unclicked
    return [row | {"user_id": f"u{number % 3 if same_user else number}"} for number, row in enumerate(rows)]


def tag_articles(library, name, count):
    tags = [ConceptTag(library.get(name).id, name, 0.9, "name", name)]
    record_tags(
        library.store, [ArticleTags(f"{name}{n}", name, tags, [], [], None, []) for n in range(count)]
    )


@pytest.mark.on_a_server
def test_gaps_have_many_searches_few_clicks_and_few_articles(library, location, plain_miner):
    log = [
        *searches("found but untagged", clicked=40, unclicked=10),
        *searches("also found", clicked=16, unclicked=4),
        *searches("found too", clicked=8, unclicked=2),
        *searches("much wanted", clicked=0, unclicked=30),
        *searches("less wanted", clicked=1, unclicked=9),
        *searches("partly stocked", clicked=0, unclicked=32),
        *searches("badly ranked", clicked=0, unclicked=50),
        *searches("robot food", clicked=0, unclicked=200, same_user=True),
        *searches("private wish", clicked=0, unclicked=2),
        *searches("unwanted thing", clicked=0, unclicked=40),
    ]
    mine(log, store=location)
    assert "No article has been tagged" in library.gaps().note
    tag_articles(library, "partly stocked", 3)
    tag_articles(library, "badly ranked", 60)
    library.block("unwanted thing")
    found = library.gaps()
    assert (found.usual_click_rate, found.note) == (0.8, None)
    assert [(gap.concept, gap.missed, gap.tagged_articles, gap.clicked_articles) for gap in found.gaps] == [
        ("much wanted", 24, 0, 0),
        ("partly stocked", 25.6, 3, 0),
        ("less wanted", 7, 0, 1),
        ("robot food", 2.4, 0, 0),
    ]


def test_a_log_that_cannot_show_gaps_says_why(cli, plain_miner):
    assert "no concepts yet" in cli("concepts", "gaps").err
    mine(searches("red sofa", clicked=5, unclicked=0))
    assert "no unclicked searches" in cli("concepts", "gaps").err
    mine(searches("red sofa", clicked=0, unclicked=5), store="other.db")
    assert "no clicks" in cli("--store", "other.db", "concepts", "gaps").err

    mine(searches("oak table", clicked=0, unclicked=4))
    row = cli("concepts", "gaps").out.splitlines()[1]
    assert " ".join(row.split()[1:]) == "oak table 4 4 0.000 0 0"
