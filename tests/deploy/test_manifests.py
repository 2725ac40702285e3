"""The manifests, judged by the programs that will read them."""

import pytest
import yaml

from tools.servers import Etcd, KubernetesApi
from tools.servers.fixtures import downloading, running
from tools.servers.programs import output_of, promtool
from tools.stack.manifests import DEPLOY, K8S, compose_services, kubernetes_objects, pod_templates

pytestmark = [pytest.mark.deploy, pytest.mark.usefixtures("programs")]

OPERATORS = ("keda.sh", "monitoring.coreos.com")


@pytest.fixture(scope="module")
def cluster():
    with running(Etcd()) as etcd, running(KubernetesApi(etcd)) as api:
        api.kubectl("apply", "--filename", K8S / "overlays" / "production" / "namespace.yaml")
        yield api


def try_to_apply(cluster, objects):
    options = ["--dry-run=server", "--validate=strict", "--namespace=conceptmine", "--output=name"]
    return cluster.kubectl("apply", *options, "--filename=-", manifests=yaml.safe_dump_all(objects)).split()


def as_pod(name, template):
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": template["spec"]}


def of_kind(objects, kind):
    return {each["metadata"]["name"]: each for each in objects if each["kind"] == kind}


def selected(selector, objects):
    """The components of the pods that a selector matches."""
    wanted = [(key, [value]) for key, value in selector.get("matchLabels", {}).items()]
    wanted += [(each["key"], each["values"]) for each in selector.get("matchExpressions", [])]
    pods = [template["metadata"]["labels"] for template in pod_templates(objects).values()]
    matching = [labels for labels in pods if all(labels.get(key) in values for key, values in wanted)]
    return {labels["app.kubernetes.io/component"] for labels in matching}


def test_promtool_accepts_the_configuration_and_the_alerts_pass_their_tests():
    with downloading():
        program = promtool()
    assert "SUCCESS" in output_of(program, "check", "config", DEPLOY / "prometheus" / "prometheus.yml")
    tests = list((DEPLOY / "prometheus" / "tests").iterdir())
    assert output_of(program, "test", "rules", *tests).count("SUCCESS") == len(tests)


def test_compose_refuses_to_start_without_secrets(tmp_path):
    (tmp_path / "empty").touch()
    with pytest.raises(RuntimeError, match="run make secrets first"):
        compose_services(tmp_path / "empty")


def test_in_compose_each_process_listens_beyond_its_container_and_is_checked(secrets):
    services = compose_services(secrets)
    assert all("0.0.0.0" in services[name]["command"] for name in ("miner", "tagger", "api"))
    waits = [each for service in services.values() for each in service.get("depends_on", {}).items()]
    checked = {name for name, wait in waits if wait["condition"] == "service_healthy"}
    assert checked == {"kafka", "elasticsearch", "miner", "api", "prometheus"}
    assert all("healthcheck" in services[name] for name in checked)


@pytest.mark.parametrize(
    "folder", ["base", "overlays/production", "overlays/keda", "overlays/service-monitor"]
)
def test_the_api_server_accepts(cluster, folder):
    objects = [
        each for each in kubernetes_objects(K8S / folder) if not each["apiVersion"].startswith(OPERATORS)
    ]
    assert len(try_to_apply(cluster, objects)) == len(objects)


def test_every_pod_is_admitted_at_the_restricted_level(cluster, production):
    pods = [as_pod(*each) for each in pod_templates(production).items()]
    assert len(try_to_apply(cluster, pods)) == 7
    lax = as_pod("lax", {"spec": pods[0]["spec"] | {"securityContext": {}}})
    with pytest.raises(RuntimeError, match='violates PodSecurity "restricted'):
        try_to_apply(cluster, [lax])


def test_pods_get_no_stray_variables_and_no_secret_is_in_a_manifest(production):
    assert {template["spec"]["enableServiceLinks"] for template in pod_templates(production).values()} == {
        False
    }
    assert not of_kind(production, "Secret")


def test_each_service_reaches_the_port_that_its_own_pods_listen_on(production):
    services = of_kind(production, "Service")
    assert services.keys() == of_kind(production, "Deployment").keys()
    for name, service in services.items():
        assert selected({"matchLabels": service["spec"]["selector"]}, production) == {name.split("-")[1]}
        (container,) = pod_templates(production)[name]["spec"]["containers"]
        ports = {port["name"]: str(port["containerPort"]) for port in container["ports"]}
        assert {"0.0.0.0", ports[service["spec"]["ports"][0]["targetPort"]]} <= set(container["args"])


def test_policies_and_budgets_select_the_pods_that_they_are_meant_for(production):
    everyone = {"miner", "tagger", "api", "train", "backup", "doctor", "shell"}
    policies = of_kind(production, "NetworkPolicy")
    assert {name: selected(each["spec"]["podSelector"], production) for name, each in policies.items()} == {
        "conceptmine-search": everyone,
        "conceptmine-prometheus": everyone,
        "conceptmine-kafka": {"miner", "doctor", "shell"},
        "conceptmine-clients": {"api"},
    }
    budgets = of_kind(production, "PodDisruptionBudget").values()
    assert [selected(each["spec"]["selector"], production) for each in budgets] == [{"api"}, {"miner"}]


def test_keda_alone_sets_the_number_of_miners_and_finds_their_settings():
    objects = kubernetes_objects(K8S / "overlays" / "keda")
    scaling = of_kind(objects, "ScaledObject")["conceptmine-miner"]["spec"]
    assert "replicas" not in of_kind(objects, "Deployment")[scaling["scaleTargetRef"]["name"]]["spec"]
    (trigger,), (settings,) = scaling["triggers"], of_kind(objects, "ConfigMap").values()
    variables = [value for name, value in trigger["metadata"].items() if name.endswith("FromEnv")]
    assert [settings["data"][name] for name in variables] == ["kafka.example.com:9093", "conceptmine"]
    assert trigger["authenticationRef"]["name"] in of_kind(objects, "TriggerAuthentication")


def test_the_service_monitor_gives_the_jobs_the_names_that_they_have_in_compose():
    objects = kubernetes_objects(K8S / "overlays" / "service-monitor")
    monitor = of_kind(objects, "ServiceMonitor")["conceptmine"]["spec"]
    scraped = {
        name
        for name, service in of_kind(objects, "Service").items()
        if monitor["selector"]["matchLabels"].items() <= service["metadata"]["labels"].items()
        and service["spec"]["ports"][0]["name"] == monitor["endpoints"][0]["port"]
    }
    jobs = yaml.safe_load((DEPLOY / "prometheus" / "prometheus.yml").read_text())["scrape_configs"]
    assert scraped == {job["job_name"] for job in jobs}
    assert {each["metadata"].get("namespace") for each in objects if each["kind"] != "Namespace"} == {
        "conceptmine"
    }
