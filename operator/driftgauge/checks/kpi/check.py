"""Collect each KPI for each window, of the reference and of the current data."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

import numpy as np
from pydantic import Field

from driftgauge.api.checks.kpi import Kpi, KpiSpec
from driftgauge.api.reasons import Reason
from driftgauge.api.result import Measurement, Window, measure
from driftgauge.checks.base import NO_ROWS, Check, Observed, Verdicts
from driftgauge.checks.kpi.aggregate import Aggregates, Collected
from driftgauge.checks.kpi.expression import parse
from driftgauge.checks.kpi.scales import Scales
from driftgauge.checks.kpi.tail import Tail
from driftgauge.errors import DataError
from driftgauge.rows.roles import Roles
from driftgauge.rows.rows import Outline
from driftgauge.rows.slices import ALL_ROWS
from driftgauge.serialization import Plain
from driftgauge.sources.source import Span
from driftgauge.verdict.figures import Bound, Figures, Scale
from driftgauge.verdict.lengths import Growth, are_months
from driftgauge.verdict.outcome import Outcome
from driftgauge.verdict.rule import Verdict

_DEFAULT_MIN_CHANGE = 0.05
_MOST_SOURCE_QUERIES = 400
_FEWEST_WINDOWS_OF_A_TOTAL = 3
"""A total of one stretch says nothing of another's, and two windows show no usual spread."""
_TOO_FEW_TOTALS = f"a total needs values in {_FEWEST_WINDOWS_OF_A_TOTAL} whole reference windows."


class KpiFit(Plain):
    """What the reference shows of the KPIs, beside their bands."""

    unbanded: dict[str, str] = Field({})
    """Why a KPI has no band, by its name."""
    growth: dict[str, Growth] = Field({})
    """In windows of months, how each total follows their length."""
    tails: dict[str, Tail] = Field({})
    """Of the extremes."""


class KpiCheck(Check[KpiSpec, KpiFit]):
    """One KPI's failure fails the result, but the others are still measured."""

    fitted_type = KpiFit
    reads_features = False
    reads_labels = "all"
    accepts = "kpi"
    judges_empty_windows = True

    @classmethod
    def sample_rows(cls, settings: KpiSpec) -> int:
        return 0

    @classmethod
    def streamed_columns(cls, settings: KpiSpec, roles: Roles, rows: Outline) -> list[str]:
        columns: set[str] = set()
        for text in _expressions(settings).values():
            with suppress(DataError):  # The KPI's own result says what is wrong.
                columns |= parse(text, rows.schema.names).columns
        return sorted(columns) + [name for name in roles.segments if rows.has_values(name)]

    def accumulator(self, rows: Outline, spans: Sequence[Span]) -> Aggregates | None:
        if not (texts := _expressions(self.settings)):
            return None
        columns = self.streamed_columns(self.settings, self.context.roles, rows)
        spread = any(kpi.expression and not kpi.bounded for kpi in self.settings.metrics)
        zone = self.context.spec.schedule.time_zone
        return Aggregates(texts, columns, rows, spans, self.context.slices, zone, spread=spread)

    def fit(self, rows: object) -> KpiFit:
        return KpiFit()

    def refine(self, windows: Sequence[Observed]) -> KpiFit:
        whole = [window for window in windows if not window.partial]
        days = [window.period.days for window in whole]
        unbanded, growth = {}, {}
        for kpi in self.settings.metrics:
            # To spare a source its queries, each window is taken to have a value.
            found = [
                self._collect(kpi, w) if kpi.expression else Collected.queried(0) for w in whole
            ]
            if found[0].problem:
                unbanded[kpi.name] = f"in the reference, {found[0].problem}"
            elif found[0].total and sum(f.has_value for f in found) < _FEWEST_WINDOWS_OF_A_TOTAL:
                unbanded[kpi.name] = _TOO_FEW_TOTALS
            elif found[0].total and not kpi.bounded and are_months(days):
                totals = [self._collect(kpi, window).values[ALL_ROWS] for window in whole]
                growth[kpi.name] = Growth.learn(totals, days)
        tails = self._tails(_expressions(self.settings), windows)
        return KpiFit(unbanded=unbanded, growth=growth, tails=tails)

    def accept(self, subjects: Sequence[str], windows: Sequence[Observed]) -> KpiFit:
        tails = self.fitted.tails | self._tails(subjects, windows)
        return self.fitted.model_copy(update={"tails": tails})

    def _tails(self, names: Collection[str], windows: Sequence[Observed]) -> dict[str, Tail]:
        """Learn the tails of those of the named KPIs that are extremes and need a band."""
        tails = {}
        for kpi in self.settings.metrics:
            if kpi.name not in names or kpi.source or kpi.bounded:
                continue
            collected = (self._collect(kpi, window) for window in windows if not window.partial)
            if found := [each for each in collected if each.depth is not None]:
                values, rows = np.array([(each.values, each.rows) for each in found]).swapaxes(0, 1)
                groups = np.array([each.groups for each in found])
                tails[kpi.name] = Tail.learn(found[0].depth or 0, values, rows, groups)
        return tails

    def measure(self, window: Observed) -> Outcome:
        if window.in_reference and not window.rows:
            return Outcome()
        outcome, kpis = Outcome(), self.settings.metrics
        is_banded = np.zeros(len(kpis), bool)
        window.accumulated = collected = {kpi.name: self._collect(kpi, window) for kpi in kpis}
        for index, kpi in enumerate(kpis):
            found = collected[kpi.name]
            if excuse := self._excuse(kpi, found, window):
                outcome.notes.append(f"KPI {kpi.name} {excuse}")
                outcome.failed |= bool(found.problem)
            elif kpi.bounded:
                value, labels = found.values[ALL_ROWS], {"kpi": kpi.name}
                bound = Bound(Reason.KPI_OUT_OF_BOUNDS, labels, kpi.name, value, kpi.min, kpi.max)
                outcome.bounds.append(bound)
            else:
                is_banded[index] = True
        scales = self._scales(window)
        values, variances, rows = scales.figures()
        segments = [labels.get("segment") for labels in self.context.slices.labels]
        outcome.figures["kpis"] = Figures(
            scale=Scale.AMOUNT,
            values=np.where(is_banded, values, np.nan),
            variances=variances,
            rows=rows,
            sentence=lambda shift: scales.sentence(shift, segments.index(shift.segment)),
            floor=scales.floors,
            gross=scales.gross,
            reason=Reason.KPI_SHIFT,
            label="kpi",
            subjects=[kpi.name for kpi in kpis],
            direction=[kpi.direction for kpi in kpis],
            min_change=_DEFAULT_MIN_CHANGE,
        )
        return outcome

    def annotate(self, window: Observed, outcome: Outcome, verdicts: Verdicts) -> None:
        verdict, given = verdicts.get("kpis"), outcome.figures["kpis"].values[ALL_ROWS]
        judged = {bound.name for bound in outcome.bounds}
        outcome.measurements += self._measurements(window, verdict)
        for index, kpi in enumerate(self.settings.metrics):
            if verdict and not np.isnan(verdict.change[ALL_ROWS, index]):
                judged.add(kpi.name)
            elif not np.isnan(given[index]):
                has_band = verdict and not np.isnan(verdict.expected[ALL_ROWS, index])
                why = "rests on too few rows to judge." if has_band else self._no_band()
                outcome.notes.append(f"KPI {kpi.name} {why}")
        for finding in outcome.findings:
            if window.accumulated[finding["labels"]["kpi"]].late:
                finding["needsLabels"] = True
        if not window.rows:  # It breaks no maximum, but that does not make it healthy.
            judged &= {kpi.name for kpi in self.settings.metrics if kpi.source}
        outcome.judged = bool(outcome.findings or judged)
        if not (outcome.judged or outcome.failed or window.rows):
            outcome.notes = [NO_ROWS]

    def _collect(self, kpi: Kpi, window: Observed) -> Collected:
        """Return the KPI's values in a window, from the scan or by a query of its source."""
        if kpi.source is None:
            found: Collected = window.accumulated[kpi.name]
            is_waiting = found.late and window.labels.due
            return (
                Collected(total=found.total, late=True, problem=found.problem)
                if is_waiting
                else found
            )
        stretch = window.period.window if isinstance(window.period.window, Window) else None
        if window.reference_index is not None:
            is_old = window.reference_index < len(self.reference.periods) - _MOST_SOURCE_QUERIES
            # A source that is down raises here, so that no baseline is stored without its band.
            skip = is_old or kpi.bounded or stretch is None
            return Collected.queried(None if skip else self.context.query(kpi.source, stretch))
        try:
            return Collected.queried(self.context.query(kpi.source, stretch))
        except DataError as error:
            return Collected(problem=str(error))

    def _scales(self, window: Observed) -> Scales:
        """Return the KPIs that `measure` has collected, with their scales."""
        fitted, names = self.fitted, [kpi.name for kpi in self.settings.metrics]
        table = np.full((3, len(self.context.slices), len(names)), np.nan)
        factors = np.ones(len(names))
        for index, name in enumerate(names):
            found: Collected = window.accumulated[name]
            table[:, : len(found.values), index] = found.values, found.variances, found.rows
            if name in fitted.growth:
                factors[index] = fitted.growth[name].factor(window.period.days)
        tails = {names.index(name): tail for name, tail in fitted.tails.items()}
        values, variances, rows = table
        return Scales(values, variances, rows, factors, tails)

    def _excuse(self, kpi: Kpi, found: Collected, window: Observed) -> str | None:
        """Return why the KPI cannot be judged in this window, if it cannot."""
        if found.problem:
            return f"failed: {found.problem}"
        if found.late and window.labels.due:
            return f"waits {window.labels.maturing}"
        if not found.has_value:
            return "has no value in this window."
        stretch = window.period.window
        unfinished = isinstance(stretch, Window) and stretch.end > self.context.now
        if kpi.bounded:
            may_catch_up = found.total and unfinished and kpi.min is not None
            is_short = may_catch_up and found.values[ALL_ROWS] < kpi.min
            return "is a total, and the window has not ended." if is_short else None
        if found.total and (unfinished or window.partial or not (window.rows or kpi.source)):
            return "is a total, and the data covers the window only in part."
        if why := self.fitted.unbanded.get(kpi.name):
            return self._no_band(why)
        return None

    def _no_band(self, why: str = "the reference gives it no value.") -> str:
        cause = why if self.context.reference else "there is no reference to learn one from."
        return f"has no band, so it needs min or max: {cause}"

    def _measurements(self, window: Observed, verdict: Verdict | None) -> Iterator[Measurement]:
        """Yield each KPI's value in each slice, with its band or its set bounds."""
        scales, kpis = self._scales(window), self.settings.metrics
        ends = np.full((2, *scales.values.shape), np.nan)
        ends[:, ALL_ROWS] = [kpi.min for kpi in kpis], [kpi.max for kpi in kpis]
        if verdict:
            band = scales.own(verdict.lower), scales.own(verdict.upper)
            ends = np.where(np.isnan(verdict.change), ends, band)
        for index, kpi in enumerate(kpis):
            for number, labels in enumerate(self.context.slices.labels):
                lower, upper = ends[:, number, index]
                values = {"value": scales.values[number, index], "lower": lower, "upper": upper}
                yield from measure(values, kpi=kpi.name, **labels)


def _expressions(settings: KpiSpec) -> dict[str, str]:
    return {kpi.name: kpi.expression for kpi in settings.metrics if kpi.expression}
