"""The text on /metrics."""

from prometheus_client import generate_latest
from prometheus_client.parser import text_string_to_metric_families

from driftgauge.api.result import measure
from driftgauge.controller.publish import samples_of
from driftgauge.controller.telemetry import Telemetry
from driftgauge.export.exposition import Exposition
from driftgauge.export.metrics import MEASUREMENT_HELP
from driftgauge.export.series import MAX_LABEL_BYTES, MAX_SERIES, measurement_samples
from tests.controller.golden import matches_golden
from tests.controller.world import World, failed, finding, result
from tests.support.prometheus import promtool


def text_of(**samples_by_monitor):
    exposition = Exposition()
    for monitor, samples in samples_by_monitor.items():
        exposition.replace("ads", monitor, samples)
    return b"".join(exposition.chunks()).decode()


def parsed(text):
    return [sample for family in text_string_to_metric_families(text) for sample in family.samples]


def test_the_page_joins_monitors_by_metric_and_passes_promtool():
    alerting, failing = World(alerts={"labels": {"team": "ads"}}), World()
    alerting.judge = lambda c, w: result(c, w, findings=[finding()] * (c == "drift"))
    failing.judge = failed
    worlds = {"cvr": alerting.settle(), "ctr": failing.settle()}
    samples = {name: list(samples_of(w.monitor, w.runs)) for name, w in worlds.items()}
    matches_golden("metrics.txt", text_of(**samples))
    every = {check: measure(dict.fromkeys(names, 1)) for check, names in MEASUREMENT_HELP.items()}
    own = generate_latest(Telemetry().registry).decode()
    promtool("check", "metrics", stdin=text_of(**samples, all=measurement_samples(every)) + own)


def test_a_monitor_with_no_samples_leaves_no_trace():
    exposition = Exposition()
    exposition.replace("ads", "cvr", measurement_samples({"drift": measure({"ks": 1})}))
    exposition.replace("ads", "cvr", [])
    assert exposition.chunks() == []


def test_a_feature_name_stays_text():
    names = ['a"b', "年齢", "a\\", 'x"} 1\ndriftgauge_alert{namespace="shop']
    found = [m for name in names for m in measure({"ks": 1}, feature=name)]
    samples = parsed(text_of(cvr=measurement_samples({"drift": found})))
    assert [s.labels["feature"] for s in samples if s.name == "driftgauge_drift_ks"] == names
    assert {sample.labels["namespace"] for sample in samples} == {"ads"}


def test_foreign_labels_bad_names_and_duplicates_are_dropped():
    found = [
        *measure({"ks": 1, "no good": 2, "ks_count": 3}, namespace="shop", job="x", feature="a"),
        *measure({"ks": 4}, feature="a", segment=""),
    ]
    samples = parsed(text_of(cvr=measurement_samples({"drift": found, "a b\n": found[:1]})))
    assert [(s.name, s.labels, s.value) for s in samples] == [
        ("driftgauge_drift_ks", {"feature": "a", "monitor": "cvr", "namespace": "ads"}, 1),
        ("driftgauge_monitor_dropped_series", {"monitor": "cvr", "namespace": "ads"}, 4),
    ]


def test_the_caps_spare_a_small_check_beside_a_large_one():
    many = [m for n in range(MAX_SERIES) for m in measure({"ks": 1}, feature=str(n))]
    *kept, dropped = measurement_samples({"drift": many, "kpi": measure({"value": 1}, kpi="cvr")})
    assert (len(kept), dropped.value, kept[1].metric.name) == (
        MAX_SERIES,
        1,
        "driftgauge_kpi_value",
    )
    long = [m for n in range(MAX_SERIES) for m in measure({"ks": 1}, feature=f"{n:0256}")]
    assert len(measurement_samples({"drift": long})) - 1 == MAX_LABEL_BYTES // 256
