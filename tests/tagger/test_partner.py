from contextlib import closing
from itertools import cycle

import polars as pl
import pytest

from tagger import partner
from tagger.examples import Material, Source
from tagger.learning import learn
from tagger.partner import Partner, tag_all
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


def test_a_partner_gives_the_same_tags_and_is_stood_in_for_if_it_dies(tagger, monkeypatch):
    expected, tag, sizes = tagger.tag(ARTICLES), tagger.tag, []
    assert any(tags.concepts for tags in expected)
    monkeypatch.setattr(tagger, "tag", lambda articles: sizes.append(len(articles)) or tag(articles))
    with closing(Partner(tagger)) as second:
        assert (second.tag(ARTICLES).result(), sizes) == (expected, [])
        second._process.kill()
        assert (second.tag(ARTICLES).result(), sizes) == (expected, [101])
        second._process.wait()
        assert not second.has_time()


def test_batches_come_back_in_order_whichever_process_tags_them(tagger, monkeypatch):
    turns = cycle([True, False, False])
    monkeypatch.setattr(Partner, "has_time", lambda _: next(turns))
    tagged = list(tag_all(tagger, ARTICLES.iter_slices(10)))
    assert pl.concat(batch for batch, _ in tagged).equals(ARTICLES)
    assert [each for _, tags in tagged for each in tags] == tagger.tag(ARTICLES)


def test_closing_ends_a_partner_that_is_still_starting(tagger):
    with closing(Partner(tagger)) as second:
        pass
    assert second._process.poll() is not None
