import time

import pytest

from miner.errors import ConceptMineError
from streaming.endpoints import serving
from streaming.indexing.observing import Reporter
from streaming.indexing.writing import Tally
from streaming.lease import Lease
from streaming.metrics import Metrics
from streaming.store import StoreUnavailable
from tools.servers import free_port
from tools.streams import get, metric


def test_a_watcher_is_ready_while_its_servers_answer_and_alive_until_it_is_stuck(monkeypatch):
    metrics, port = Metrics(), free_port()
    reporter = Reporter(metrics, interval=0)

    def statuses():
        return get(port, "/healthz")[0], get(port, "/readyz")[0], metric(port, "conceptmine_ready")

    with serving(metrics, "127.0.0.1", port):
        assert statuses() == (200, 503, 0)
        reporter.round_finished(Tally(rejected={"a": "too long"}), started_at=1234)
        assert statuses() == (200, 200, 1)
        assert metric(port, "conceptmine_tags_current_timestamp_seconds") == 1234
        assert metric(port, "conceptmine_articles_rejected_total") == 1
        reporter.waiting(StoreUnavailable("down"), Tally())
        assert statuses() == (200, 503, 0)
        monkeypatch.setattr("streaming.health.STUCK_AFTER_SECONDS", 0)
        assert statuses() == (503, 503, 0)
        with pytest.raises(ConceptMineError, match="--metrics-port"), serving(metrics, "127.0.0.1", port):
            pass


@pytest.mark.on_a_server
def test_chores_pass_to_another_worker_when_the_first_leaves_or_dies(store, monkeypatch):
    monkeypatch.setattr("streaming.lease.LEASE_SECONDS", 1000)
    first, second = Lease(store, "group"), Lease(store, "group")
    assert (first.hold(), second.hold(), first.hold()) == (True, False, True)
    first.release()
    assert (second.hold(), first.hold()) == (True, False)
    later = time.time() + 1001
    monkeypatch.setattr("time.time", lambda: later)
    assert (first.hold(), second.hold()) == (True, False)
