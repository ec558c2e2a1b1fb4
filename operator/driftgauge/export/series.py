"""Which series a monitor has. Pure.

Measurements and findings come from a tenant's pod. Whatever they hold, the samples made here have
valid names, known labels, no duplicates and a bounded size.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from itertools import chain, groupby, zip_longest
from operator import itemgetter
from typing import NamedTuple
from urllib.parse import quote, urlencode

from driftgauge.api.conditions import Cause, Condition, ConditionReason, ConditionType
from driftgauge.api.result import Measurement
from driftgauge.api.run import NotedFinding, subject
from driftgauge.api.status import MonitorStatus, Streak
from driftgauge.export import metrics
from driftgauge.export.metrics import Metric

MAX_SERIES = 5000
MAX_LABEL_BYTES = 512 * 1024
MAX_NAMES_OF_A_CHECK = 32


class Sample(NamedTuple):
    """One series' value, without the labels `namespace` and `monitor`."""

    metric: Metric
    labels: Mapping[str, str]
    value: float


def measurement_samples(
    measurements: Mapping[str, Sequence[Measurement]], left_out: int = 0
) -> list[Sample]:
    """Return the gauges of each check's measurements, and one that counts those left out.

    Each check lists what matters most first. Checks take turns until a limit is reached.
    """
    turns = zip_longest(*(_gauges(check, found) for check, found in measurements.items()))
    samples: list[Sample] = []
    size = 0
    for sample in filter(None, chain.from_iterable(turns)):
        size += len("".join(sample.labels.values()).encode())
        if len(samples) == MAX_SERIES or size > MAX_LABEL_BYTES:
            break
        samples.append(sample)
    dropped = left_out + sum(map(len, measurements.values())) - len(samples)
    return [*samples, Sample(metrics.SERIES_DROPPED, {}, dropped)]


class _Kind(NamedTuple):
    """The three metrics of findings, or those of notices."""

    flag: Metric
    info: Metric
    since: Metric


_FINDINGS = _Kind(metrics.ALERT, metrics.FINDING_INFO, metrics.ALERT_SINCE)
_NOTICES = _Kind(metrics.NOTICE, metrics.NOTICE_INFO, metrics.NOTICE_SINCE)


def _finding_samples(
    kind: _Kind,
    listed: Iterable[tuple[str, NotedFinding]],
    status: MonitorStatus,
    routing: Mapping[str, str],
) -> Iterator[Sample]:
    """Yield the series of findings or notices, which are given with their checks, largest first."""
    for rank, (check, found) in enumerate(listed, 1):
        labels = {"check": check, "reason": found.reason, **found.labels}
        yield Sample(kind.flag, {**routing, **labels}, 1)
        if rank > metrics.TOP_FINDINGS:
            continue
        # A notice lasts for months, and would start a new series with each window.
        window = _utc_text(found.last) if isinstance(found, Streak) else None
        facts = {
            "window": window,
            "since": found.since and _utc_text(found.since),
            "version": found.model_version or status.model_version,
            "url": status.report_url and _link(status.report_url, found, window),
        }
        known = {name: text for name, text in facts.items() if text}
        yield Sample(kind.info, {**labels, "rank": str(rank), "message": found.message, **known}, 1)
        if found.since:
            yield Sample(kind.since, labels, found.since.timestamp())


def _utc_text(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"


def _link(report: str, found: NotedFinding, window: str | None) -> str:
    """Return the address that opens the report on a finding."""
    labels = found.labels
    place = {"feature": labels.get("feature"), "window": window, "segment": labels.get("segment")}
    fragment = urlencode({name: text for name, text in place.items() if text}, quote_via=quote)
    return f"{report}#{fragment}" if fragment else report


def _readiness(status: MonitorStatus) -> Cause | Condition | None:
    """Return the Ready condition or, while an edit is tried, any failure from before it.

    Otherwise the failure's alert would resolve before any fix.
    """
    ready = status.condition(ConditionType.READY)
    if ready and ready.status == "Unknown":
        return next((check.failure for check in status.checks if check.failure), None)
    return ready


def status_samples(
    status: MonitorStatus, routing: Mapping[str, str], *, suspended: bool, overdue: datetime | None
) -> Iterator[Sample]:
    """Yield the series that follow from a monitor's status. `routing` is its `alerts.labels`."""
    model = {"model": status.model, "version": status.model_version}
    yield Sample(metrics.MONITOR_INFO, {name: text for name, text in model.items() if text}, 1)
    yield Sample(metrics.MONITOR_SUSPENDED, {}, suspended)
    if overdue:
        yield Sample(metrics.MONITOR_OVERDUE, routing, overdue.timestamp())
    if status.report_url:
        yield Sample(metrics.MONITOR_REPORT_INFO, {"url": status.report_url}, 1)
    if ready := _readiness(status):
        reason, works = {"reason": ready.reason.value}, ready.reason == ConditionReason.SUCCEEDED
        yield Sample(metrics.MONITOR_READY, {**routing, **reason}, works)
        if not works:
            yield Sample(metrics.MONITOR_FAILURE_INFO, {**reason, "message": ready.message}, 1)
    for check in status.checks:
        if check.status:
            yield Sample(metrics.CHECK_STATUS, {"check": check.name, "status": check.status}, 1)
        if check.is_blind:
            why = {"check": check.name, "message": check.why_unjudged or ""}
            yield Sample(metrics.CHECK_BLIND, {**routing, **why}, 1)
        if check.window_end:
            yield Sample(metrics.WINDOW_END, {"check": check.name}, check.window_end.timestamp())
    yield from _finding_samples(_FINDINGS, status.firing(), status, routing)
    yield from _finding_samples(_NOTICES, status.notices(), status, routing)


def _gauges(check: str, measurements: Sequence[Measurement]) -> Iterator[Sample]:
    """Yield one check's samples, leaving out invalid names and repeated series."""
    if not metrics.is_measurement_name(check):
        return
    names = dict.fromkeys(measurement["name"] for measurement in measurements)
    allowed = list(filter(metrics.is_measurement_name, names))[:MAX_NAMES_OF_A_CHECK]
    gauges = {name: metrics.measurement_metric(check, name) for name in allowed}
    unused_by_subject: dict[tuple[tuple[str, str], ...], dict[str, Metric]] = {}
    for given, alike in groupby(measurements, itemgetter("labels")):
        labels = subject(given)
        unused = unused_by_subject.setdefault(tuple(labels.items()), gauges.copy())
        for measurement in alike:
            if gauge := unused.pop(measurement["name"], None):
                yield Sample(gauge, labels, measurement["value"])
