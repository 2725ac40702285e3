"""One deployment's life, in order: Compose's services, Kubernetes' jobs, an outage, and a restore.

Every process is the program that the Dockerfile installs, with a manifest's command and variables.
"""

import json
import math
import os
import re
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest

from tools.servers import Prometheus
from tools.servers.fixtures import downloading
from tools.stack.image import ROOT, build
from tools.stack.manifests import compose_services, pod_container, pod_templates
from tools.stack.stack import API_PORT, Stack
from tools.streams import wait_until

pytestmark = pytest.mark.deploy

SAMPLE_CLICKS = len((ROOT / "conceptmine" / "sample" / "clicks.jsonl").read_bytes().splitlines())
# Its empty and its private queries are never sent.
MOST_UNUSABLE = 20
# Alerts wait seconds instead of minutes.
HASTE = 120
STARTED = time.time()


@pytest.fixture(scope="module")
def stack(programs, secrets):
    with Stack(compose_services(secrets, {"REPLAY_RATE": "500"})) as stack:
        with downloading():
            stack.kafka.install(), stack.elasticsearch.install(), Prometheus.install()
        with ThreadPoolExecutor() as pool:
            image = pool.submit(build, stack.folder)
            stack.start_servers()
        stack.start_services(image.result(), HASTE)
        yield stack


@pytest.fixture(scope="module")
def tokens(secrets):
    return dict(line.split("=") for line in secrets.read_text().splitlines())


@pytest.fixture(scope="module")
def backups(tmp_path_factory):
    return tmp_path_factory.mktemp("backups")


@pytest.fixture(scope="module")
def pod(production, tokens, backups):
    """A container of the production overlay, with what an operator edits and puts into its Secrets."""
    (settings,) = [each for each in production if each["kind"] == "ConfigMap"]
    credentials = {
        "CONCEPTMINE_STORE_USERNAME": "elastic",
        "CONCEPTMINE_STORE_PASSWORD": tokens["ELASTIC_PASSWORD"],
    }

    def container(name, store="conceptmine"):
        edits = {
            "CONCEPTMINE_STORE": f"http://elasticsearch:9200/{store}",
            "CONCEPTMINE_KAFKA_SERVERS": "kafka:9092",
        }
        sources = {
            settings["metadata"]["name"]: settings["data"] | edits,
            "conceptmine-credentials": credentials,
            "conceptmine-tokens": tokens,
        }
        template = pod_templates(production)[f"conceptmine-{name}"]
        return pod_container(name, template["spec"], sources, {"conceptmine-backups": backups})

    return container


def call(url, token, body=None):
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    with urlopen(Request(url, body and json.dumps(body).encode(), headers)) as reply:
        return json.load(reply)


def library(api, tokens):
    concepts = call(f"{api}/v1/concepts?limit=1000", tokens["CONCEPTMINE_READ_TOKEN"])["concepts"]
    return {each["concept"]: (each["status"], each["clicks"]) for each in concepts}


def value_of(stack, query):
    found = stack.prometheus.ask("query", query=query)["result"]
    return float(found[0]["value"][1]) if found else None


def firing(stack):
    return {
        each["labels"]["alertname"]
        for each in stack.prometheus.ask("alerts")["alerts"]
        if each["state"] == "firing"
    }


def tagged_with(stack, concept):
    search = {"query": {"term": {"conceptmine.concepts": concept}}, "size": 100}
    return {
        hit["_id"] for hit in stack.elasticsearch.request("POST", "/articles/_search", search)["hits"]["hits"]
    }


def wait_until_counted(stack, clicks):
    counted = 'sum(conceptmine_messages_total{outcome="counted"})'
    wait_until(lambda: value_of(stack, counted) == clicks, f"{clicks} clicks are counted")


def sent_by(replay):
    return int(re.search(r"Sent ([\d,]+) messages", replay.finish())[1].replace(",", ""))


def test_the_sample_becomes_concepts_in_the_api_and_tags_in_the_index(stack, tokens):
    sent = sent_by(stack.services["replay"][0])
    assert SAMPLE_CLICKS - MOST_UNUSABLE < sent < SAMPLE_CLICKS
    wait_until_counted(stack, sent)
    wait_until(
        lambda: {"fuel-efficient cars", "国内滑雪场"} <= library(stack.api, tokens).keys(), "they are served"
    )
    # The list, and the Honda Civic's review, which does not name the concept.
    wait_until(lambda: {"a001", "a008"} <= tagged_with(stack, "fuel-efficient cars"), "the cars are tagged")
    stack.services["tagger"][0].wait_until_healthy()
    with pytest.raises(HTTPError, match="401"):
        call(f"{stack.api}/v1/concepts", "a token that nobody has set")
    assert stack.services["visitor"][0].log.read_text() == ""


def test_doctor_finds_nothing_to_fix(stack, pod):
    doctors = [
        stack.start(pod("doctor")),
        stack.run(stack.containers["cli"], "doctor", "--index", "articles"),
    ]
    assert all("Partitions: 6" in doctor.finish() for doctor in doctors)


def test_the_miners_take_up_the_model_of_the_scheduled_training(stack, pod):
    assert "The new model is in use" in stack.start(pod("train")).finish()
    wait_until(lambda: value_of(stack, "min(conceptmine_model_version)") == 1, "the miners use it")


def test_the_scheduled_backup_keeps_a_week_of_copies(stack, pod, tokens, backups):
    call(
        f"{stack.api}/v1/decisions/approve",
        tokens["CONCEPTMINE_CURATOR_TOKEN"],
        {"concepts": ["hybrid cars"]},
    )
    for name, days in {"old.db": 8, "recent.db": 6}.items():
        (backups / name).touch()
        os.utime(backups / name, (time.time() - days * 86400,) * 2)
    stack.start(pod("backup")).finish()
    new, recent = sorted(path.name for path in backups.iterdir())
    assert re.fullmatch(r"\d{4}-\d\d-\d\d-\d{6}\.db", new)
    assert recent == "recent.db"


def test_no_alert_fires_while_all_is_well(stack):
    """These clicks also come after the backup, for the restore to catch up with."""
    again = stack.start(stack.containers["replay"])
    wait_until_counted(stack, 2 * sent_by(again))
    wait_until(lambda: value_of(stack, "sum(conceptmine_ready)") == 4, "all are ready")
    wait_until(lambda: not stack.prometheus.ask("alerts")["alerts"], "the alerts of the start have ended")
    rules = [rule for group in stack.prometheus.ask("rules")["groups"] for rule in group["rules"]]
    assert [rule["name"] for rule in rules if rule["health"] == "err"] == []


def test_every_metric_of_an_alert_or_a_panel_exists(stack, alerts, panels):
    queries = [
        each["expr"] for each in [*alerts, *(target for panel in panels for target in panel["targets"])]
    ]
    selector = r"\b(?:namespace:)?(?:conceptmine|process)_[\w:]+(?:\{[^}]*\})?"
    selectors = {
        each.replace("$namespace", ".*") for query in queries for each in re.findall(selector, query)
    }
    assert len(selectors) > 40
    wait_until(lambda: value_of(stack, "namespace:conceptmine_served_concepts:sum"), "the rules have run")
    assert [each for each in selectors if value_of(stack, each) is None] == []


def test_stopping_the_miners_fires_their_alert_and_no_other(stack):
    for miner in stack.services["miner"]:
        miner.terminate()
    assert all('"stopped"' in miner.finish() for miner in stack.services["miner"])
    wait_until(lambda: firing(stack) == {"ConceptmineMinersDown"}, "the alert fires")


def test_every_query_of_the_dashboards_has_had_a_number(stack, panels):
    variables = {"$namespace": ".*", "$__rate_interval": "20s", "$__range": "30m"}

    def has_number(query):
        filled = re.sub(r"\$\w+", lambda found: variables[found[0]], query)
        found = stack.prometheus.ask("query_range", query=filled, start=STARTED, end=time.time() + 1, step=1)
        return any(math.isfinite(float(value)) for each in found["result"] for _, value in each["values"])

    wait_until(lambda: value_of(stack, 'ALERTS{alertstate="firing"}'), "the alert is recorded")
    targets = [(panel["title"], target) for panel in panels for target in panel["targets"]]
    assert [(title, each["legendFormat"]) for title, each in targets if not has_number(each["expr"])] == []


def test_pods_on_a_restored_backup_catch_up_to_the_same_library(stack, pod, production, tokens, backups):
    before = library(stack.api, tokens)
    assert before["hybrid cars"][0] == "approved"
    for name in ("visitor", "tagger", "api"):
        stack.services[name][0].kill()
    stack.elasticsearch.request("DELETE", "/conceptmine.*")
    article = {"title": "Hybrid Cars for Commuters", "text": "These hybrid cars save fuel in traffic."}
    stack.elasticsearch.request("PUT", "/articles/_doc/new", article)

    backup = min(path.name for path in backups.iterdir())
    target = "http://elasticsearch:9200/conceptmine2"
    stack.run(pod("shell"), "store", "copy", f"/backups/{backup}", target).finish()
    pods = {name: stack.start(pod(name, store="conceptmine2")) for name in ("miner", "tagger", "api")}
    for name, process in pods.items():
        (container,) = pod_templates(production)[f"conceptmine-{name}"]["spec"]["containers"]
        for probe in ("startupProbe", "readinessProbe", "livenessProbe"):
            process.wait_for_page(container["ports"][0]["containerPort"], container[probe]["httpGet"]["path"])

    api = f"http://{pods['api'].address(API_PORT)}"
    wait_until(lambda: library(api, tokens) == before, "the library is as it was", pause=1)
    wait_until(lambda: "new" in tagged_with(stack, "hybrid cars"), "a new article is tagged")


def test_no_process_needed_a_writable_home_or_printed_a_secret(stack, tokens):
    assert [path for process in stack.processes for path in process.home.iterdir()] == []
    printed = "".join(process.log.read_text() for process in stack.processes)
    assert [name for name, secret in tokens.items() if secret in printed] == []
