"""The chart's objects for the Prometheus operator and for Grafana's sidecar."""

import json

import pytest
import yaml

from tests.support.cluster import CHART, helm
from tests.support.prometheus import promtool

VALUES = {
    "serviceMonitor": {"enabled": True, "labels": {"release": "stack"}, "interval": "30s"},
    "prometheusRule": {"enabled": True, "labels": {"release": "stack"}},
    "dashboards": {"enabled": True, "annotations": {"grafana_folder": "Models"}},
    "alerting": {
        "grafanaUrl": "https://grafana.example.com/",
        "runbookUrl": "https://wiki.example.com/runbook",
    },
}


def rendered(folder, values):
    (folder / "values.json").write_text(json.dumps(values))
    arguments = ("template", "driftgauge", CHART, "--values", folder / "values.json")
    return list(yaml.safe_load_all(helm(*arguments, folder=folder, kubeconfig=folder / "none")))


def of_kind(objects, kind):
    return [found for found in objects if found and found["kind"] == kind]


def sidecar_maps(objects):
    maps = of_kind(objects, "ConfigMap")
    return [found for found in maps if found["metadata"]["labels"].get("grafana_dashboard") == "1"]


@pytest.fixture(scope="module")
def objects(tmp_path_factory):
    return rendered(tmp_path_factory.mktemp("chart"), VALUES)


def test_by_default_the_chart_needs_neither_the_prometheus_operator_nor_grafana(tmp_path):
    plain = rendered(tmp_path, {})
    assert of_kind(plain, "Service")
    assert not of_kind(plain, "ServiceMonitor") + of_kind(plain, "PrometheusRule")
    assert not sidecar_maps(plain)


def test_the_service_monitor_finds_the_service_and_keeps_each_monitors_namespace(objects):
    [monitor], [service] = of_kind(objects, "ServiceMonitor"), of_kind(objects, "Service")
    assert monitor["metadata"]["labels"]["release"] == "stack"
    selector = monitor["spec"]["selector"]["matchLabels"]
    assert selector.items() <= service["metadata"]["labels"].items()
    port = service["spec"]["ports"][0]["name"]
    assert monitor["spec"]["endpoints"] == [{"port": port, "interval": "30s", "honorLabels": True}]


def test_the_rule_object_is_the_rule_file_with_whole_links(objects, tmp_path):
    [rule] = of_kind(objects, "PrometheusRule")
    assert rule["metadata"]["labels"]["release"] == "stack"
    plain = (CHART / "files/rules.yaml").read_text()
    linked = plain.replace("url: /d/", "url: https://grafana.example.com/d/")
    linked = linked.replace("url: docs/runbook.md", "url: https://wiki.example.com/runbook")
    assert rule["spec"] == yaml.safe_load(linked) != yaml.safe_load(plain)
    (tmp_path / "rules.yaml").write_text(yaml.safe_dump(rule["spec"]))
    assert "SUCCESS" in promtool("check", "rules", tmp_path / "rules.yaml")


def test_the_sidecar_gets_each_dashboard(objects):
    maps = sidecar_maps(objects)
    assert {found["metadata"]["annotations"]["grafana_folder"] for found in maps} == {"Models"}
    shipped = {name: json.loads(text) for found in maps for name, text in found["data"].items()}
    files = (CHART / "files/dashboards").iterdir()
    assert shipped == {f"driftgauge-{path.name}": json.loads(path.read_text()) for path in files}
    assert len(shipped) == 3
