from contextlib import closing

import polars as pl
import pytest

from tagger import partner
from tagger.examples import Material, Source
from tagger.learning import learn
from tagger.partner import PairedTagger
from tagger.snapshot import Snapshot
from tagger.tagging import Tagger

TITLES = ["Hunter 52 in. Ceiling Fan", "Rheem Gas Water Heater", "Remote for Ceiling Fans", "天气", None]
ARTICLES = pl.DataFrame(
    {
        "id": str(row),
        "title": TITLES[row % len(TITLES)],
        "text": "The Aero is a ceiling fan for small rooms." if row % 3 else "",
        "topic": "home" if row % 7 else None,
    }
    for row in range(101)
)


@pytest.fixture
def tagger(monkeypatch):
    monkeypatch.setattr(partner, "PATIENCE_SECONDS", 0)
    monkeypatch.setattr(partner, "_has_room", lambda: True)
    sources = [Source(name, [name], []) for name in ("ceiling fans", "water heaters")]
    return Tagger(Snapshot("", "", learn(Material(sources, [], {}))), min_score=0.3)


def test_two_processes_give_the_tags_of_one_even_if_the_second_dies(tagger, monkeypatch):
    expected, tag, sizes = tagger.tag(ARTICLES), tagger.tag, []
    assert any(tags.concepts for tags in expected)
    monkeypatch.setattr(tagger, "tag", lambda articles: sizes.append(len(articles)) or tag(articles))
    with closing(PairedTagger(tagger)) as paired:
        assert paired.tag(ARTICLES) == expected
        paired._partner.started.result()
        assert paired.tag(ARTICLES) == expected
        assert sizes[-1] == 51

        paired._partner._process.kill()
        assert paired.tag(ARTICLES) == expected
        assert sizes[-1] == 101


def test_closing_ends_a_partner_that_is_still_starting(tagger):
    with closing(PairedTagger(tagger)) as paired:
        paired.tag(ARTICLES)
        process = paired._partner._process
    assert process.poll() is not None
