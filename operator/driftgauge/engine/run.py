"""Run a monitor: choose the windows, group them into passes, and judge each pass.

A *pass* is a run of windows that share a cadence, a model version, their checks and the accepted
changes. It takes one scan.
"""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from functools import cache
from itertools import groupby

from driftgauge.api.alerts import Accepted
from driftgauge.api.monitor import ModelMonitor
from driftgauge.api.result import Result
from driftgauge.data.periods import Period, hull
from driftgauge.engine import selection
from driftgauge.engine.accepted import in_force, with_accepted
from driftgauge.engine.baselines import key_of
from driftgauge.engine.inputs import Inputs, open_inputs, open_source
from driftgauge.engine.judging import Judge, Judgement, failure
from driftgauge.engine.recording import finished_before, recorded
from driftgauge.engine.request import Request
from driftgauge.engine.results import result_of
from driftgauge.engine.versions import serving_versions
from driftgauge.errors import DriftgaugeError, UsageError
from driftgauge.store import Store, result_path


def run_monitor(monitor: ModelMonitor, request: Request) -> Iterator[Result]:
    """Yield a result for each check and window, storing it first where there is a store.

    Trouble with the data, the model or the store gives `failed` results. Only a request that the
    manifest cannot serve raises, a `UsageError`.
    """
    return _Run(monitor, request).results()


class _Run:
    def __init__(self, monitor: ModelMonitor, request: Request) -> None:
        self.monitor, self.spec, self.request = monitor, monitor.spec, request
        self.checks = selection.chosen_checks(self.spec, request)
        self.within = selection.span_to_open(self.spec, request, self.checks)
        self.store = Store(self.spec.store.uri, monitor.metadata) if self.spec.store.uri else None
        self.inputs = cache(self._open)
        self.judged = self.windows = 0

    def results(self) -> Iterator[Result]:
        spec, request, extent, versions = self.spec, self.request, None, {}
        try:
            if spec.model and spec.columns.model_version and spec.data.current:
                current = open_source(spec, spec.data.current, self.within, [], needs_time=True)
            else:
                current = self.inputs(None).current
            assert current is not None
            extent = current.extent() if selection.needs_extent(spec, request) else None
            work = selection.select(spec, request, self.checks, extent)
            if spec.model and spec.columns.model_version:
                periods = [period for needs in work.values() for period in needs]
                served = serving_versions(current, spec.columns.model_version, periods)
                versions = dict(zip(periods, served, strict=True))
        except UsageError:
            raise
        except DriftgaugeError as error:
            for needs in selection.select(spec, request, self.checks, extent).values():
                for period, checks in needs.items():
                    yield from self._failed([period], checks, error)
            return
        self.windows = sum(map(len, work.values()))
        for cadence, needs in work.items():
            kinds = {p: (versions.get(p), checks, in_force(spec, p)) for p, checks in needs.items()}
            for (version, checks, accepted), group in groupby(needs, kinds.__getitem__):
                periods = list(group)
                try:
                    yield from self._pass(
                        self.inputs(version), checks, cadence.length, accepted, periods
                    )
                except DriftgaugeError as error:
                    yield from self._failed(periods, checks, error)

    def _open(self, version: str | None) -> Inputs:
        self.request.progress(
            "Opening the model and the data" if self.spec.model else "Opening the data"
        )
        return open_inputs(self.spec, version, self.within)

    def _pass(
        self,
        inputs: Inputs,
        checks: list[str],
        length: timedelta,
        accepted: Sequence[Accepted],
        periods: list[Period],
    ) -> Iterator[Result]:
        spec, request, store = self.spec, self.request, self.store
        judge = Judge(spec, inputs, checks, length, request, store)
        key = None
        if store and inputs.current and len(periods) > 1:
            span = hull([period.span for period in periods])
            key = key_of(
                spec, judge.keys, inputs.current.fingerprint(span), span, request.now.date()
            )
        before = finished_before(store, key)
        paths = {
            period: [result_path(check, period.window) for check in checks] for period in periods
        }
        left = [period for period in periods if not set(paths[period]) <= before.keys()]
        done = (
            [path for period in periods if period not in set(left) for path in paths[period]]
            if before
            else []
        )
        self.judged += len(periods) - len(left)
        judgements = judge.judgements(left)
        if accepted:
            judgements = with_accepted(
                judgements, accepted, left, spec, inputs, checks, length, request, store
            )

        def fresh() -> Iterator[Result]:
            for judgement in judgements:
                self.judged += 1
                request.progress(f"Judged {self.judged:,} of {self.windows:,} windows")
                for check in checks:
                    yield result_of(
                        self.monitor,
                        check,
                        judgement,
                        model=inputs.model,
                        baseline=judge.keys.get(check),
                        scheduled=request.scheduled is not None,
                    )

        yield from (before[path] for path in done)
        yield from recorded(fresh(), spec, store, key, done)

    def _failed(
        self, periods: list[Period], checks: list[str], error: DriftgaugeError
    ) -> Iterator[Result]:
        for period in periods:
            judgement = Judgement(
                period, None, {check: failure(error, self.spec) for check in checks}
            )
            yield from (result_of(self.monitor, check, judgement) for check in checks)
