"""The Prometheus rules: four alerts, and the recorded series that they read.

While the operator restarts, its series are gone, which must not read as "all is well". So each
alert reads a recorded series that follows the operator's while it is scraped, and repeats its own
last value while it is not. `keep_firing_for` would bridge only a fixed time, and would delay every
true resolution by as much.

Annotations are Go templates. A tenant's words reach them only as values that `query` returns, and
Prometheus never expands a value again.
"""

from typing import Any

from driftgauge.api.alerts import RESERVED_LABELS
from driftgauge.api.run import SUBJECT_LABELS
from driftgauge.export import metrics
from driftgauge.export.dashboards import MONITOR_UID, OPERATOR_UID

RUNBOOK = "docs/runbook.md"
"""Where links point until the chart's `alerting.runbookUrl` names a published copy."""

_MONITOR = ("namespace", "monitor")
_FINDING = ("check", "reason", *SUBJECT_LABELS)
# Removing these leaves `namespace`, `monitor` and `alerts.labels`, whose names no rule can know.
_NOT_ROUTING = [name for name in RESERVED_LABELS if name not in _MONITOR]

_ALERTING = "driftgauge:alerting:held"
_FEATURES = "driftgauge:alerting_feature:held"
_FINDINGS = "driftgauge:finding_info:held"
_FAILING = "driftgauge:failing:held"
_FAILURES = "driftgauge:failure_info:held"
_OVERDUE = "driftgauge:overdue_timestamp_seconds:held"

_NAME = "{{ $labels.namespace }}/{{ $labels.monitor }}"
_DESCRIBE = "kubectl describe modelmonitor -n {{ $labels.namespace }} {{ $labels.monitor }}"


def rule_file() -> dict[str, Any]:
    """Return the rules, as a Prometheus rule file and a PrometheusRule's `spec` both hold them."""
    # One group, in this order: an alert must see what was recorded in the same evaluation.
    rules = [*_held_series(), _findings(), _failing(), _stale(), _operator_down()]
    return {"groups": [{"name": "driftgauge", "interval": "30s", "rules": rules}]}


def _held_series() -> list[dict[str, str]]:
    same = f"on ({', '.join(_MONITOR)})"
    suspended = f"{metrics.MONITOR_SUSPENDED.name} == 1"
    failing = f"{metrics.MONITOR_READY.name} == 0"
    current = {
        _ALERTING: _routed(metrics.ALERT.name),
        _FEATURES: _by(["feature"], f'{metrics.ALERT.name}{{feature!=""}}'),
        _FINDINGS: _by([*_FINDING, "rank", "message"], metrics.FINDING_INFO.name),
        _FAILING: _routed(f"{failing} unless {same} {suspended}"),
        _FAILURES: _by(["reason", "message"], metrics.MONITOR_FAILURE_INFO.name),
        # A failing monitor is late too, and its own alert says why.
        _OVERDUE: _routed(f"{metrics.MONITOR_OVERDUE.name} < time() unless {same} {failing}"),
    }
    away = f"unless on () {metrics.OPERATOR_INFO.name}"
    return [
        {"record": name, "expr": f"{expression}\nor {same} ({name} {away})"}
        for name, expression in current.items()
    ]


def _findings() -> dict[str, Any]:
    findings = _fetch("$findings", _FINDINGS, order="rank")
    features = _fetch("$features", _FEATURES, order="feature")
    return _monitor_alert(
        "DriftgaugeModelChanged",
        _ALERTING,
        wait=None,
        summary=findings + _NAME + "{{ with $findings }}: {{ (first .).Labels.message }}{{ end }}",
        description=findings
        + features
        + "{{ range $findings }}"
        + "- {{ .Labels.message }} ({{ .Labels.check }}, {{ .Labels.reason }})\n"
        + "{{ end }}"
        + "{{ if $features }}Features ({{ len $features }}): {{ range $i, $one := $features }}"
        + "{{ if lt $i 10 }}{{ if $i }}, {{ end }}{{ $one.Labels.feature }}"
        + "{{ else if eq $i 10 }}, …{{ end }}"
        + "{{ end }}\n{{ end }}"
        + f"For every finding and when it began: {_DESCRIBE}",
    )


def _failing() -> dict[str, Any]:
    failures = _fetch("$failures", _FAILURES, order="reason")
    return _monitor_alert(
        "DriftgaugeMonitorFailing",
        _FAILING,
        wait="15m",
        summary=failures
        + f"{_NAME} cannot run its checks"
        + "{{ with $failures }}: {{ (first .).Labels.reason }}{{ end }}",
        description=failures
        + "{{ range $failures }}{{ .Labels.message }}\n{{ end }}"
        + "Until this is fixed, a change in the model may go unseen.\n"
        + f"For its conditions and events: {_DESCRIBE}",
    )


def _stale() -> dict[str, Any]:
    return _monitor_alert(
        "DriftgaugeMonitorStale",
        _OVERDUE,
        wait="15m",
        summary=f"{_NAME} has no recent result",
        description=(
            "Its next result has been late since {{ humanizeTimestamp $value }}, though no run "
            "has failed. A run may be slow, or waiting for a limit on concurrent runs.\n"
            "For its runs: kubectl get monitorruns -n {{ $labels.namespace }}"
        ),
    )


def _operator_down() -> dict[str, Any]:
    name = "DriftgaugeOperatorDown"
    return {
        "alert": name,
        "expr": f"absent({metrics.OPERATOR_INFO.name})",
        "for": "10m",
        "labels": {"severity": "critical"},
        "annotations": {
            "summary": "The driftgauge operator is down, or Prometheus cannot scrape it",
            "description": (
                "No monitor's alert can start or resolve until it is back.\n"
                "For its pod: kubectl get pods -A -l app.kubernetes.io/name=driftgauge"
            ),
            "dashboard_url": f"/d/{OPERATOR_UID}",
            "runbook_url": f"{RUNBOOK}#{name.lower()}",
        },
    }


def _monitor_alert(
    name: str, series: str, *, wait: str | None, summary: str, description: str
) -> dict[str, Any]:
    variables = "&".join(f"var-{key}={{{{ urlquery $labels.{key} }}}}" for key in _MONITOR)
    return {
        "alert": name,
        "expr": series,
        **({"for": wait} if wait else {}),
        # A plain value here would replace the severity in `alerts.labels`.
        "labels": {"severity": '{{ or $labels.severity "warning" }}'},
        "annotations": {
            "summary": summary,
            "description": description,
            "dashboard_url": f"/d/{MONITOR_UID}?{variables}",
            "runbook_url": f"{RUNBOOK}#{name.lower()}",
        },
    }


def _routed(expression: str) -> str:
    return f"max without ({', '.join(_NOT_ROUTING)}) ({expression})"


def _by(labels: list[str], expression: str) -> str:
    return f"max by ({', '.join([*_MONITOR, *labels])}) ({expression})"


def _fetch(variable: str, series: str, *, order: str) -> str:
    """Return a template action that sets `variable` to the alerting monitor's samples."""
    selector = f'printf "{series}{{namespace=%q,monitor=%q}}" $labels.namespace $labels.monitor'
    return "{{ " + f'{variable} := {selector} | query | sortByLabel "{order}"' + " }}"
