"""Stored results as timestamped OpenMetrics, which promtool turns into Prometheus blocks.

Each window gives one sample of each series, stamped with the window's end. The series come from
the code behind `/metrics`, so history and scrapes join into one line. OpenMetrics wants each
series' samples together, so all are held until the last result is read, at 16 bytes each.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime

from driftgauge.api.checks import CHECK_NAMES
from driftgauge.api.environment import redact
from driftgauge.api.monitor import ModelMonitor
from driftgauge.api.outcomes import advance, standing_notices, window_outcome
from driftgauge.api.result import Result, Status
from driftgauge.api.status import CheckState, MonitorStatus
from driftgauge.export import metrics
from driftgauge.export.exposition import Labels, header, in_braces
from driftgauge.export.series import Sample, measurement_samples, status_samples


class Backfill:
    """The samples of one monitor's windows."""

    def __init__(self, monitor: ModelMonitor, results: Iterable[tuple[datetime, Result]]) -> None:
        """`results` come with the ends of their windows, in any order."""
        self._monitor = monitor
        self._points: dict[metrics.Metric, dict[Labels, array[float]]] = defaultdict(
            lambda: defaultdict(lambda: array("d"))
        )
        verdicts: dict[datetime, dict[str, Result]] = defaultdict(dict)
        dropped: Counter[datetime] = Counter()
        for end, result in results:
            *measured, left_out = measurement_samples({result.check: result.measurements})
            self._add(end, measured)
            dropped[end] += int(left_out.value)
            bare = result.model_copy(update={"measurements": [], "details": {}})
            verdicts[end][result.check] = bare
        states: dict[str, CheckState] = {}
        for end, by_check in sorted(verdicts.items()):
            for check, result in by_check.items():
                states[check] = self._after(states.get(check, CheckState(name=check)), end, result)
            self._add(end, self._state_samples(by_check, states))
            self._add(end, [Sample(metrics.SERIES_DROPPED, {}, dropped[end])])

    def text(self) -> Iterator[bytes]:
        """Yield the OpenMetrics text, a series at a time."""
        namespace, monitor = self._monitor.metadata.namespace, self._monitor.metadata.name
        for metric, series in sorted(self._points.items()):
            yield header(metric)
            for labels, points in series.items():
                name = (metric.name + in_braces(namespace, monitor, labels)).encode()
                by_time = sorted(dict(zip(points[::2], points[1::2], strict=True)).items())
                yield b"".join(b"%s %r %d\n" % (name, value, at) for at, value in by_time)
        yield b"# EOF\n"

    def _add(self, end: datetime, samples: Iterable[Sample]) -> None:
        at = end.timestamp()
        for metric, labels, value in samples:
            self._points[metric][tuple(labels.items())].extend((at, value))

    def _after(self, state: CheckState, end: datetime, result: Result) -> CheckState:
        # A window that waits for labels only repeats the findings that need them. It neither
        # counts towards `alerts.after` nor ends them.
        outcome = window_outcome(end, result, labelled=None if result.waits_for_labels else result)
        return CheckState(
            name=state.name,
            status=result.status,
            window_end=None if result.status is Status.FAILED else end,
            streaks=advance(state.streaks, outcome, self._monitor.spec.alerts.after),
            notices=standing_notices(state.notices, outcome),
        )

    def _state_samples(
        self, results: dict[str, Result], states: dict[str, CheckState]
    ) -> list[Sample]:
        """Return what the operator would serve for these checks, had it just recorded them."""
        met = next((result for result in results.values() if result.model), None)
        status = MonitorStatus.model_construct(
            model=redact(met.model, self._monitor.spec) if met and met.model else None,
            model_version=met.model_version if met else None,
            checks=[states[check] for check in CHECK_NAMES if check in results],
        )
        routing = self._monitor.spec.alerts.labels
        samples = status_samples(status, routing, suspended=False, overdue=None)
        # The store does not say when the monitor was suspended.
        return [sample for sample in samples if sample.metric != metrics.MONITOR_SUSPENDED]
