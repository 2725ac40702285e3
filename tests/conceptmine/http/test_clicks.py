import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from conceptmine import Library, add_clicks, mine
from streaming import intake
from streaming.queries import QUERIES
from streaming.store import StoreUnavailable, read_all


def clicks_of(query, *users):
    return [{"query": query, "title": query.title(), "user_id": user} for user in users]


def post(client, key, clicks):
    return client.post("/v1/clicks", json={"clicks": clicks}, headers={"Idempotency-Key": key})


def test_a_batch_sent_twice_counts_once_on_either_store(start, library):
    client, clicks = start(), clicks_of("kids robes", "a", "b", "c")
    receipts = [post(client, key, clicks).json() for key in ("first", "first", "second")]
    assert [(each["accepted"], each["repeated"]) for each in receipts] == [(3, False), (3, True), (3, False)]
    concept = library.get("kids robes")
    assert (concept.status, concept.clicks, concept.audience) == ("published", 6, 3)

    other = post(client, "first", clicks_of("kids robes", "d"))
    assert (other.status_code, other.json()["faults"][0]["field"]) == (422, "Idempotency-Key")
    assert client.post("/v1/clicks", json={"clicks": clicks}).status_code == 422
    assert library.get("kids robes").clicks == 6


def test_a_bad_click_is_dropped_with_its_cause_and_the_rest_count(start, store):
    client, private = start(), {"query": "mail jo@example.com"}
    receipt = post(client, "1", [private, {"query": "kids robes"}, {"query": "a b", "time": "soon"}]).json()
    assert receipt["dropped"] == [
        {"index": 0, "cause": "private query"},
        {"index": 2, "cause": "unreadable time"},
    ]
    assert read_all(store, QUERIES)["query"].to_list() == ["kids robes"]
    assert "private query (1)" in post(client, "2", [private]).json()["detail"]


def test_a_signed_out_visitor_alone_publishes_nothing(location, library, plain_miner):
    add_clicks(clicks_of("kids robes", "a"), key="1", store=location)
    receipt = add_clicks(clicks_of("zebra robes", None, None, None), key="2", store=location)
    assert (receipt.lacking_user, library.get("zebra robes").status) == (3, "candidate")


@pytest.mark.parametrize("first_id_comes", ["in a request", "in a file"])
def test_the_first_user_id_withdraws_what_signed_out_visitors_had_published(
    location, library, plain_miner, first_id_comes
):
    mine(clicks_of("oak beds", None, None, None), store=location)
    add_clicks(clicks_of("zebra robes", None, None, None), key="1", store=location)
    assert library.get("zebra robes").status == "published"

    if first_id_comes == "in a request":
        add_clicks(clicks_of("kids robes", "a"), key="2", store=location)
    else:
        mine(clicks_of("kids robes", "a"), store=location)
    withdrawn = library.get("zebra robes")
    assert (withdrawn.status, withdrawn.clicks) == ("candidate", 3)
    assert library.show("zebra robes").queries == []
    assert library.get("oak beds").status == "published"


def test_one_user_id_does_not_undo_a_stream_that_plainly_had_none(start, location, library, plain_miner):
    add_clicks(clicks_of("oak beds", None, None, None), key="1", store=location)
    add_clicks(clicks_of("zebra robes", *[None] * 300), key="2", store=location)
    add_clicks(clicks_of("kids robes", "a"), key="3", store=location)
    body = {"clicks": clicks_of("pine beds", None, None, None), "user_ids": False}
    assert start().post("/v1/clicks", json=body, headers={"Idempotency-Key": "4"}).json()["lacking_user"] == 0
    assert {each.concept for each in library.list_concepts()} == {"oak beds", "zebra robes", "pine beds"}


@pytest.mark.parametrize("step", ["record_traffic", "absorb", "replace"])
def test_a_batch_that_broke_off_is_finished_by_the_next_try(
    location, library, plain_miner, monkeypatch, step
):
    real, clicks = getattr(intake, step), clicks_of("kids robes", "a", "b")

    def fail_after(*arguments, **options):
        real(*arguments, **options)
        raise StoreUnavailable("down")

    with monkeypatch.context() as patch, pytest.raises(StoreUnavailable):
        patch.setattr(intake, step, fail_after)
        add_clicks(clicks, key="1", store=location)
    add_clicks(clicks, key="1", store=location)
    assert library.get("kids robes").clicks == 2


def test_racing_senders_and_their_retries_give_the_counts_of_mining_once(
    location, library, store, plain_miner, tmp_path, monkeypatch
):
    monkeypatch.setattr(intake, "LANES", 2)
    generator = random.Random(0)
    batches = [
        [
            {
                "query": f"robe {generator.choice('abc')}",
                "user_id": generator.randrange(9),
                "time": "2026-03-01",
            }
            for _ in range(5)
        ]
        for _ in range(6)
    ]
    sends = generator.sample(list(range(len(batches))) * 2, 2 * len(batches))
    with ThreadPoolExecutor(3) as senders:
        list(senders.map(lambda n: add_clicks(batches[n], key=str(n), store=location), sends))
    mine([click for batch in batches for click in batch], store=tmp_path / "once.db")
    with Library(tmp_path / "once.db") as once:
        assert library.list_concepts(status="all") == once.list_concepts(status="all")
    # A query's record does not grow with the number of batches.
    assert read_all(store, QUERIES)["marks"].list.len().max() == 2
