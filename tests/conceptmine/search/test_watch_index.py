"""`tag --index --watch`, on real servers."""

import subprocess
import sys
import time
from datetime import UTC, datetime
from threading import Event

import pytest

from conceptmine import Library, tag_index, watch_index
from conceptmine.search.index import SearchIndex
from streaming.articles import count_articles
from streaming.indexing.watching import Observer
from streaming.served import NoConcepts
from streaming.store import StoreUnavailable

FILLER = {f"other-{number}": {"title": f"Garden hose number {number}"} for number in range(200)}


def follow(url, script, **settings):
    """Watch until the generator ends. Each of its `yield`s gives the next round's tally, or why it failed."""
    stop = Event()

    class Director(Observer):
        def round_finished(self, tally, started_at):
            self.go_on(tally)

        def waiting(self, cause, tally):
            self.go_on(cause)

        def go_on(self, outcome):
            try:
                script.send(outcome)
            except StopIteration:
                stop.set()

    next(script)
    watch_index(url, interval=0.01, stop=stop, observer=Director(), **settings)


def test_tags_follow_the_library_without_tagging_everything_again(shop, library):
    shop.add(FILLER)

    def settled():
        examined = 0
        while (tally := (yield)).examined:
            examined += tally.examined
        return examined

    def script():
        assert (yield from settled()) >= 204
        library.import_concepts([{"concept": "kitchen sink"}])
        assert 0 < (yield from settled()) < 20
        assert shop.tagged("kitchen sink") == ["sink"]

        library.rename("kitchen sink", "scullery basin")
        assert (yield from settled()) < 20
        assert shop.tagged("kitchen sink") == []

        merged = library.merge("ceiling fan", "water heater")
        assert (yield from settled()) < 20
        assert (shop.tagged("ceiling fan"), "heater" in shop.tagged("water heater")) == ([], True)

        library.block(merged.id, "scullery basin")
        yield from settled()
        assert shop.hits({"exists": {"field": "conceptmine.ids"}}) == {}

    follow(shop.url, script())


@pytest.mark.parametrize("updated_field", [None, "updated"])
def test_new_and_edited_articles_are_tagged(shop, library, monkeypatch, updated_field):
    shop.add({"wrong clock": {"title": "Shovel", "updated": "2099-01-01T00:00:00Z"}})
    shop.add({"old": {"title": "Rake", "updated": "2020-01-01T00:00:00Z"}})

    def script():
        while (yield).examined:
            pass
        if updated_field:
            monkeypatch.delattr(SearchIndex, "scan")
        edit = {"title": "Brass Ceiling Fan", "text": "", "updated": datetime.now(UTC).isoformat()}
        shop.call("POST", "/_update/poem", {"doc": edit})
        shop.add({"new": {"title": "Black Ceiling Fan"}})
        assert {"new", "poem"} <= set((yield).written_ids())
        assert shop.tagged("ceiling fan") == ["fan", "new", "poem"]

        monkeypatch.undo()
        monkeypatch.setattr("streaming.indexing.watching.SCAN_SECONDS", 0)
        shop.call("DELETE", "/_doc/new")
        assert ((yield).deleted, count_articles(library.store)) == (1, 6)

    follow(shop.url, script(), **({"updated_field": updated_field} if updated_field else {}))


def test_a_watcher_follows_an_index_that_is_built_anew(shop, library, monkeypatch):
    monkeypatch.setattr("conceptmine.search.server.RETRY_PAUSES", (0.1,))

    def script():
        yield
        shop.call("DELETE")
        assert "no such index" in str((yield))
        shop.add({"new": {"title": "Black Ceiling Fan"}})
        assert (yield).deleted == 4
        assert shop.tagged("ceiling fan") == ["new"]

    follow(shop.url, script())


def test_a_change_that_was_half_applied_and_then_undone_leaves_no_tag(shop, library, monkeypatch):
    tag_index(shop.url)
    library.import_concepts([{"concept": "kitchen sink"}])
    with monkeypatch.context() as patched, pytest.raises(ZeroDivisionError):
        patched.setattr("streaming.indexing.rounds.summarise", lambda snapshot: 1 / 0)
        watch_index(shop.url)
    assert shop.tagged("kitchen sink") == ["sink"]
    library.block("kitchen sink")
    tag_index(shop.url)
    assert shop.tagged("kitchen sink") == []


def test_a_watcher_goes_on_after_being_killed(elasticsearch, make_index, library):
    with elasticsearch.scratch_name() as (name, url):
        index = make_index(elasticsearch, name, url)
        index.add({str(number): {"title": f"Model {number} White Ceiling Fan"} for number in range(2_500)})
        command = [sys.executable, "-m", "conceptmine", "tag", "--index", url, "--watch"]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as first:
            while first.poll() is None and not index.hits({"exists": {"field": "conceptmine.hash"}}):
                time.sleep(0.05)
            first.kill()
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as second:
            assert any("up to date" in line for line in second.stderr)
            second.terminate()
        assert (second.returncode, len(index.tagged("ceiling fan"))) == (0, 2_500)
        assert count_articles(library.store) == 2_500


def test_a_watcher_waits_for_concepts_and_for_a_server_that_is_down(opensearch, make_index, products):
    def script():
        assert isinstance((yield), NoConcepts)
        with Library(store) as library:
            library.import_concepts([{"concept": "ceiling fan"}])
        yield
        opensearch.stop()
        try:
            assert isinstance((yield), StoreUnavailable)
        finally:
            opensearch.start()
        index.add({"new": {"title": "Black Ceiling Fan"}})
        while isinstance((yield), StoreUnavailable):
            pass
        assert index.tagged("ceiling fan") == ["fan", "new"]

    with opensearch.scratch_name() as (name, url):
        index, store = make_index(opensearch, name, url), f"{url}-store"
        index.add(products)
        follow(url, script(), store=store)
