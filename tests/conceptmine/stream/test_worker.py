import json
import logging
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from threading import Event

import pytest
from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, TopicPartition
from kafka.admin import ConfigResource, OffsetSpec

from conceptmine import (
    ConceptMineError,
    Library,
    ReadOptions,
    copy_store,
    doctor,
    mine,
    replay,
    run_stream,
    train,
)
from conceptmine.storage import open_store
from streaming.articles import count_articles
from streaming.kafka.bookmarks import note_for
from tools.faults import contents
from tools.servers import free_port
from tools.streams import Topic, get, metric, wait_until, workers_of

pytestmark = pytest.mark.usefixtures("plain_miner")


def clicks(query, users=3, day="2026-03-01", **fields):
    return [{"query": query, "user_id": f"user-{n}", "timestamp": day, **fields} for n in range(users)]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "store.db"


@pytest.fixture
def topic(kafka):
    return Topic(kafka, 2)


@pytest.fixture
def admin(kafka):
    with KafkaAdminClient(bootstrap_servers=kafka.address) as client:
        yield client


@pytest.fixture
def run(path, topic):
    def run_worker(**settings):
        own = {"kafka_servers": topic.servers, "kafka_topics": topic.name, "kafka_group": topic.name}
        return run_stream(**{"store": path, "drain": True, "batch_seconds": 0.1, **own, **settings})

    return run_worker


@pytest.fixture
def running(run):
    """A worker on a thread. Gives a function that waits for a condition, and the port of its metrics."""

    @contextmanager
    def start(**settings):
        stop, port = Event(), free_port()
        with ThreadPoolExecutor() as pool:
            worker = pool.submit(run, drain=False, stop=stop, metrics_port=port, **settings)
            try:
                yield lambda is_so: wait_until(lambda: worker.done() or is_so(), "it is so"), port
            finally:
                stop.set()
                worker.result()

    return start


@pytest.fixture
def served(path):
    def clicks_by_concept():
        with Library(path) as library:
            return {concept.concept: concept.clicks for concept in library.list_concepts()}

    return clicks_by_concept


def test_a_replayed_log_gives_what_mine_gives_and_counts_once(run, topic, path, tmp_path):
    log = [
        *clicks("red sofa", title="Red Sofa", clicks=2),
        *clicks("Best Red Sofas", 5, url="https://a.example/1"),
    ]
    assert replay(log, kafka_servers=topic.servers, kafka_topics=topic.name, keyed=False, rate=50).sent == 8
    assert run() == {"counted": 8}
    assert topic.uncommitted() == 0
    assert run(kafka_group=f"{topic.name}-again") == {"repeated": 8}
    mine(log, store=tmp_path / "mined.db")
    with open_store(path) as streamed, open_store(tmp_path / "mined.db") as mined:
        assert contents(streamed) == contents(mined)


def test_unreadable_messages_are_named_without_their_payload(run, topic, kafka, served, caplog):
    caplog.set_level(logging.INFO, "conceptmine")
    letters = Topic(kafka)
    bad = [
        b"secret \xff",
        b'{"query": "secret',
        None,
        b'{"secret": 1}',
        b'{"query": "secret", "clicks": "secret"}',
    ]
    others = [
        {"query": "secret@example.com"},
        {"action_name": "hover", "query_id": "1", "user_query": "secret"},
    ]
    topic.send([*((b"one partition", payload) for payload in bad), *others, *clicks("red sofa")])
    assert run(kafka_dead_letter_topic=letters.name) == {"counted": 3, "unreadable": 5, "dropped": 2}
    assert served() == {"red sofa": 3}
    payloads = {(message.partition, message.offset): message.value for message in topic.messages()}
    assert [payloads[letter["partition"], letter["offset"]] for letter in letters.values()] == bad
    assert {tuple(letter) for letter in letters.values()} == {("topic", "partition", "offset", "cause")}
    assert "secret" not in repr([letters.messages(), [vars(record) for record in caplog.records]])


def test_several_topics_in_a_layout_of_the_users_own(run, topic, kafka, path):
    other = Topic(kafka)
    topic.send([{"suche": {"text": "red sofa"}}] * 2)
    other.send([{"suche": {"text": "red sofa"}}])
    first_day = datetime.now(UTC).date()
    run(kafka_topics=f"{topic.name},{other.name}", options=ReadOptions(columns={"query": "suche.text"}))
    with Library(path) as library:
        (concept,) = library.list_concepts()
    assert concept.clicks == 3
    assert abs((concept.last_seen - first_day).days) <= 1


def test_aborted_transactions_are_not_counted(run, topic, served):
    with closing(KafkaProducer(bootstrap_servers=topic.servers, transactional_id=topic.name)) as producer:
        producer.init_transactions()
        for query, end in [
            ("red sofa", producer.commit_transaction),
            ("desk lamp", producer.abort_transaction),
        ]:
            producer.begin_transaction()
            for click in clicks(query):
                producer.send(topic.name, json.dumps(click).encode())
            producer.flush()
            end()
    wait_until(lambda: run() is not None and served(), "the transaction shows")
    assert served() == {"red sofa": 3}


def test_a_topic_that_is_made_again_is_read_from_its_start(running, run, topic, served):
    def send(users):
        topic.send((b"one partition", json.dumps(click).encode()) for click in clicks("red sofa", users))

    send(3)
    with running() as (wait, _):
        wait(lambda: not topic.uncommitted())
        topic.delete()
        topic.create()
        send(5)
        wait(lambda: served() == {"red sofa": 8})
    topic.delete()
    topic.create()
    send(4)
    wait_until(lambda: not topic.members(), "the group is empty")
    topic.set_offsets(3, note_for("deleted", -1))
    run()
    assert served() == {"red sofa": 12}


def test_articles_wait_for_concepts_and_their_tags_go_to_a_topic(run, topic, kafka, path):
    articles, tags = Topic(kafka), Topic(kafka)
    topics = {"kafka_articles_topic": articles.name, "kafka_tags_topic": tags.name}
    fan = json.dumps({"title": "White Ceiling Fan", "text": "A quiet ceiling fan."}).encode()
    articles.send([(b"fan", fan), b"no article", {"id": "rug", "title": "Wool Rug"}])
    assert run(**topics) == {}
    topic.send(clicks("ceiling fan", doc_id="fan"))
    assert run(**topics) == {"counted": 3, "article": 2, "unreadable": 1}
    tagged = {each["id"]: [tag["concept"] for tag in each["concepts"]] for each in tags.values()}
    assert tagged == {"fan": ["ceiling fan"], "rug": []}

    articles.send([(b"fan", None)])
    run(**topics)
    assert (tags.messages()[-1].key, tags.messages()[-1].value) == (b"fan", None)
    with open_store(path) as store:
        assert count_articles(store) == 1


def test_titles_come_from_an_index_even_after_their_clicks(
    running, topic, elasticsearch, served, monkeypatch
):
    monkeypatch.setattr("streaming.kafka.upkeep.LATE_TITLES_SECONDS", 0.5)
    with elasticsearch.scratch_name() as (name, url):
        elasticsearch.request("PUT", f"/{name}/_doc/early?refresh=true", {"title": "see: floor lamp"})
        topic.send([*clicks("tall light", doc_id="early"), *clicks("long seat", doc_id="late")])
        with running(index=url) as (wait, _):
            wait(lambda: not topic.uncommitted())
            assert served() == {"floor lamp": 3, "long seat": 3}
            elasticsearch.request("PUT", f"/{name}/_doc/late?refresh=true", {"title": "see: red sofa"})
            wait(lambda: served() == {"floor lamp": 3, "red sofa": 3})


def test_concepts_are_announced_as_they_come_and_expire(run, topic, kafka, served):
    news = Topic(kafka)
    topic.send([*clicks("red sofa"), *clicks("one user only", 1)])
    run(kafka_concepts_topic=news.name)
    topic.send(clicks("desk lamp", day="2026-04-15"))
    run(kafka_concepts_topic=news.name)
    first, *later = news.values()
    assert (first["concept"], first["status"], first["clicks"]) == ("red sofa", "published", 3)
    assert {(each["concept"], each["status"]) for each in later} == {
        ("desk lamp", "published"),
        (None, "removed"),
    }
    assert first["id"] in [each["id"] for each in later]
    assert run(kafka_group=f"{topic.name}-again") == {"expired": 4, "repeated": 3}
    assert served() == {"desk lamp": 3}


def test_a_worker_pauses_in_its_group_while_the_store_is_down(running, topic, path, served, monkeypatch):
    monkeypatch.setattr("conceptmine.storage.sqlite_file.LOCK_WAIT_SECONDS", 0.1)
    with running() as (wait, port):
        topic.send(clicks("red sofa"))
        wait(lambda: get(port, "/readyz")[0] == 200 and not topic.uncommitted())
        with closing(sqlite3.connect(path, timeout=60)) as rival:
            rival.execute("BEGIN IMMEDIATE")
            topic.send(clicks("red sofa"))
            wait(lambda: metric(port, "conceptmine_lag_messages") == 3 and "store" in get(port, "/readyz")[1])
            assert metric(port, "conceptmine_errors_total", kind="store") > 0
            assert (get(port, "/healthz")[0], topic.members(), topic.uncommitted()) == (200, 1, 3)
        wait(lambda: get(port, "/readyz")[0] == 200 and not topic.uncommitted())
    assert served() == {"red sofa": 6}


def test_a_process_picks_up_a_trained_model_and_ends_cleanly_on_sigterm(topic, path, served, monkeypatch):
    monkeypatch.undo()
    topic.send(clicks("best ceiling fans", title="White Ceiling Fans"))
    with workers_of(path, topic) as start:
        worker = start()
        worker.wait_until_ready()
        wait_until(
            lambda: metric(worker.port, "conceptmine_messages_total", outcome="counted") == 3, "it counts"
        )
        assert train(store=path).accepted
        wait_until(lambda: metric(worker.port, "conceptmine_model_version") == 1, "it has the model")
        assert metric(worker.port, "conceptmine_findings_total", verdict="accepted") >= 1
        assert "fan" not in worker.page("/metrics")[1]
        worker.stop()
        assert (worker.events()[-1]["event"], worker.events()[-1]["counted"]) == ("stopped", 3)
    assert (topic.uncommitted(), topic.members(), served()) == (0, 0, {"ceiling fans": 3})


def test_a_new_or_restored_store_gets_the_clicks_that_its_group_has_passed(run, topic, path, tmp_path):
    topic.send(clicks("red sofa"))
    run()
    copy_store(path, tmp_path / "backup.db")
    topic.send(clicks("desk lamp", 4))
    run()
    assert run(store=tmp_path / "backup.db") == {"counted": 4}
    assert run(store=tmp_path / "new.db") == {"counted": 7}
    assert run() == {}


def test_a_group_is_not_shared_with_the_workers_of_another_store(running, run, topic, path, tmp_path):
    own = {"kafka_servers": topic.servers, "kafka_topics": topic.name, "kafka_group": topic.name}
    with running() as (wait, port):
        wait(lambda: get(port, "/readyz")[0] == 200)
        copy_store(path, tmp_path / "staging.db")
        with pytest.raises(ConceptMineError, match="Workers of another store"):
            run(store=tmp_path / "staging.db")
        verdicts = [doctor(store=store, **own)[-1].verdict for store in (path, tmp_path / "staging.db")]
        assert verdicts == ["ok", "fix"]


def test_messages_that_kafka_deleted_unread_are_counted_as_lost(run, topic, admin):
    def send(users):
        topic.send((b"one partition", json.dumps(click).encode()) for click in clicks("red sofa", users))

    send(2)
    run()
    send(8)
    admin.delete_records({TopicPartition(topic.name, topic.messages()[0].partition): 7})
    assert run() == {"counted": 3, "lost": 5}


def test_a_compacted_topic_of_clicks_is_refused(run, topic, admin, path):
    admin.alter_configs([ConfigResource("TOPIC", topic.name, {"cleanup.policy": "compact"})])
    own = {"kafka_servers": topic.servers, "kafka_topics": topic.name}
    wait_until(lambda: any("compacted" in each.message for each in doctor(store=path, **own)), "it shows")
    with pytest.raises(ConceptMineError, match=r"cleanup\.policy"):
        run()


def test_a_message_that_is_too_large_is_reported_and_holds_up_no_other(topic, admin):
    small = f"{topic.name}-small"
    admin.create_topics({small: {"configs": {"max.message.bytes": "2000"}}}, wait_for_metadata=True)
    articles = [{"id": size, "title": "A", "text": "a" * size} for size in (10, 5_000, 1_500_000, 20)]
    with pytest.raises(ConceptMineError, match="2 of 4 messages were too large"):
        replay(articles, as_articles=True, kafka_servers=topic.servers, kafka_articles_topic=small)
    place = TopicPartition(small, 0)
    assert admin.list_partition_offsets({place: OffsetSpec.LATEST})[place].offset == 2


def test_a_worker_takes_new_partitions_even_if_the_client_loses_the_join(
    running, topic, admin, served, monkeypatch
):
    with running(kafka_options={"metadata_max_age_ms": 300}) as (wait, port):
        wait(lambda: get(port, "/readyz")[0] == 200)
        poll = KafkaConsumer.poll

        def poll_too_briefly(consumer, timeout_ms, most):
            """The join ends in the pause. A consumer that is made later polls as usual."""
            if slowed.setdefault("consumer", consumer) is not consumer:
                return poll(consumer, timeout_ms, most)
            time.sleep(0.3)
            return poll(consumer, 0, most)

        slowed = {}
        monkeypatch.setattr("streaming.kafka.reading.JOIN_SECONDS", 1)
        monkeypatch.setattr(KafkaConsumer, "poll", poll_too_briefly)
        admin.create_partitions({topic.name: 3})
        wait(lambda: len(admin.describe_topics([topic.name])[0]["partitions"]) == 3)
        with closing(KafkaProducer(bootstrap_servers=topic.servers)) as producer:
            for click in clicks("red sofa"):
                producer.send(topic.name, json.dumps(click).encode(), partition=2).get(30)
        wait(lambda: served() == {"red sofa": 3})
        assert metric(port, "conceptmine_errors_total", kind="kafka") == 1


def test_draining_a_topic_that_does_not_exist_is_an_error(run):
    with pytest.raises(ConceptMineError, match="has no topic clikcs"):
        run(kafka_topics="clikcs")
