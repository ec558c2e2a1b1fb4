"""Collect each KPI for each window, and judge it by its bounds or its band."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from zoneinfo import ZoneInfo

from driftgauge.api.checks.kpi import Kpi, KpiSpec
from driftgauge.api.reasons import Reason
from driftgauge.api.result import Finding, Window, measure
from driftgauge.checks.band import (
    UNKNOWN_VARIATION,
    Band,
    Figure,
    Reading,
    learn_band,
    relative_change,
    told_apart,
)
from driftgauge.checks.base import Check, Observed, Outcome
from driftgauge.checks.kpi.aggregate import Series, aggregate
from driftgauge.checks.outcomes import Labelled, Outcomes
from driftgauge.data.periods import Period
from driftgauge.data.sources import query_value
from driftgauge.errors import DataError
from driftgauge.plain import Plain

DEFAULT_MIN_CHANGE = 0.05
MOST_SOURCE_QUERIES = 400
_FEWEST_WINDOWS_OF_A_TOTAL = 3
_NO_REFERENCE = "there is no data.reference to learn one from."


class KpiBaseline(Plain):
    """The bands of the KPIs that have no set bounds."""

    band: Band | None
    unbanded: dict[str, str]
    """Why a KPI has none, by its name."""


class KpiCheck(Check[KpiSpec, KpiBaseline]):
    """One KPI's failure fails the result, but the others are still measured."""

    baseline_type = KpiBaseline
    reads_late_labels = True
    judges_empty_windows = True

    @cached_property
    def _outcomes(self) -> Outcomes:
        return Outcomes(self.context)

    @cached_property
    def _learned(self) -> list[Kpi]:
        return [kpi for kpi in self.settings.metrics if not kpi.bounded]

    def fingerprint(self) -> str:
        return self._outcomes.fingerprint() if any(kpi.expression for kpi in self._learned) else ""

    def learn(self) -> KpiBaseline:
        periods = self._outcomes.periods
        if not periods:
            return KpiBaseline(
                band=None, unbanded={kpi.name: _NO_REFERENCE for kpi in self._learned}
            )
        found = {}
        if any(kpi.expression for kpi in self._learned):
            found = self._aggregate(self._outcomes.reference, self._learned, periods)
        # A source that is down raises, so that no baseline is stored without its band.
        first = max(0, len(periods) - MOST_SOURCE_QUERIES)
        timed = [(i, p) for i, p in enumerate(periods) if isinstance(p.window, Window)][first:]
        found |= {kpi.name: self._query(kpi, dict(timed)) for kpi in self._learned if kpi.source}
        unbanded = {name: why for name, series in found.items() if (why := _why_no_band(series))}
        share = DEFAULT_MIN_CHANGE if self.settings.min_change is None else self.settings.min_change
        band = learn_band(
            [_figures(found, index) for index in range(len(periods))],
            [period.local_start for period in periods],
            {name: share for name in found if name not in unbanded},
        )
        return KpiBaseline(band=band, unbanded=unbanded)

    def judge(self, baseline: KpiBaseline, windows: Sequence[Observed]) -> Iterator[Outcome]:
        kpis, periods = self.settings.metrics, [window.period for window in windows]
        found = {}
        if any(kpi.expression for kpi in kpis):
            found = self._aggregate(self._outcomes.current, kpis, periods)
        for kpi in filter(lambda kpi: kpi.source, kpis):
            try:
                found[kpi.name] = self._query(kpi, dict(enumerate(periods)))
            except DataError as error:
                found[kpi.name] = Series(problem=str(error))
        for index, window in enumerate(windows):
            yield self._outcome(baseline, found, _figures(found, index), window)

    def _aggregate(
        self, side: Labelled, kpis: Sequence[Kpi], periods: Sequence[Period]
    ) -> dict[str, Series]:
        return aggregate(
            side,
            {kpi.name: kpi.expression for kpi in kpis if kpi.expression},
            [period.span for period in periods],
            self.context.spec.schedule.time_zone,
            spread=any(kpi.expression for kpi in self._learned),
        )

    def _query(self, kpi: Kpi, periods: Mapping[int, Period]) -> Series:
        assert kpi.source
        series, zone = Series(total=True), ZoneInfo(self.context.spec.schedule.time_zone)
        for index, period in periods.items():
            window = period.window if isinstance(period.window, Window) else None
            if (value := query_value(kpi.source, window, zone)) is not None:
                series.figures[index] = Figure(value, 0.0)
        return series

    def _outcome(
        self,
        baseline: KpiBaseline,
        found: Mapping[str, Series],
        figures: Mapping[str, Figure],
        window: Observed,
    ) -> Outcome:
        kpis = self.settings.metrics
        excuses = {kpi.name: self._excuse(kpi, found[kpi.name], figures, window) for kpi in kpis}
        readings = {}
        if baseline.band:
            readings = baseline.band.read(
                {name: figure for name, figure in figures.items() if not excuses[name]},
                window.period.local_start,
                self.alpha,
                {kpi.name: kpi.direction for kpi in kpis},
            )
        outcome = Outcome(judged=False, failed=any(series.problem for series in found.values()))
        sized: list[tuple[float, Finding]] = []
        for kpi in kpis:
            figure, reading = figures.get(kpi.name), readings.get(kpi.name)
            lower, upper = (reading.lower, reading.upper) if reading else (kpi.min, kpi.max)
            values = {"value": figure.value if figure else None, "lower": lower, "upper": upper}
            outcome.measurements += measure(values, kpi=kpi.name)
            excuse = excuses[kpi.name] or (
                None if kpi.bounded or reading else _unread(kpi, baseline)
            )
            if excuse or not figure:
                outcome.notes.append(f"KPI {kpi.name} {excuse}")
                continue
            alerts = list(_findings(kpi, figure.value, reading, late=found[kpi.name].late))
            sized += alerts
            # No rows break no maximum, but that does not make the window healthy.
            outcome.judged |= bool(window.rows or kpi.source or alerts)
        outcome.findings = [finding for _, finding in sorted(sized, key=lambda pair: -pair[0])]
        if not (outcome.judged or window.rows or outcome.failed):
            outcome.notes = ["The window holds no rows."]
        if readings and baseline.band and not baseline.band.usual.varies:
            outcome.notes.append(UNKNOWN_VARIATION)
        if any(series.late for series in found.values()):
            outcome.notes += self._outcomes.current.notes()
        return outcome

    def _excuse(
        self, kpi: Kpi, series: Series, figures: Mapping[str, Figure], window: Observed
    ) -> str | None:
        """Return why the KPI cannot be judged in this window, if it cannot."""
        period = window.period
        if series.problem:
            return f"failed: {series.problem}"
        if series.late and not self._outcomes.current.is_mature(period.span):
            return (
                f"waits for labels, which mature at {self._outcomes.current.matures(period.span)}."
            )
        if kpi.name not in figures:
            return "has no value in this window."
        unfinished = isinstance(period.window, Window) and period.window.end > self.context.now
        if series.total and kpi.bounded:
            may_catch_up = unfinished and kpi.min is not None and figures[kpi.name].value < kpi.min
            return "is a total, and the window has not ended." if may_catch_up else None
        if series.total and (unfinished or window.partial or not (window.rows or kpi.source)):
            return "is not compared with whole windows, because this one is covered only in part."
        return None


def _figures(found: Mapping[str, Series], index: int) -> dict[str, Figure]:
    return {name: each.figures[index] for name, each in found.items() if index in each.figures}


def _why_no_band(series: Series) -> str | None:
    if series.problem:
        return f"in the reference, {series.problem}"
    if series.total and len(series.figures) < _FEWEST_WINDOWS_OF_A_TOTAL:
        return f"a total needs values in {_FEWEST_WINDOWS_OF_A_TOTAL} whole reference windows."
    return None if series.figures else "the reference gives it no value."


def _unread(kpi: Kpi, baseline: KpiBaseline) -> str:
    if why := baseline.unbanded.get(kpi.name):
        return f"has no band, so it needs min or max: {why}"
    return "rests on too few rows to judge."


def _findings(
    kpi: Kpi, value: float, reading: Reading | None, *, late: bool
) -> Iterator[tuple[float, Finding]]:
    """Yield the KPI's finding, if it has one, after its size."""
    if reading and reading.moved:
        reason, size, words = Reason.KPI_SHIFT, reading.size, reading.describe()
    elif kpi.min is not None and value < kpi.min:
        reason, size = Reason.KPI_OUT_OF_BOUNDS, relative_change(value, kpi.min)
        words = "is {}, below its minimum of {}".format(*told_apart(value, kpi.min))
    elif kpi.max is not None and value > kpi.max:
        reason, size = Reason.KPI_OUT_OF_BOUNDS, relative_change(value, kpi.max)
        words = "is {}, above its maximum of {}".format(*told_apart(value, kpi.max))
    else:
        return
    finding = Finding(reason=reason, labels={"kpi": kpi.name}, message=f"{kpi.name} {words}")
    if late:
        finding["needsLabels"] = True
    yield size, finding
