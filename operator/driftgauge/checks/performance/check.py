"""Judge each window on its labels once they are complete, and on an estimate until then."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from driftgauge.api.checks.performance import PerformanceSpec
from driftgauge.api.reasons import Reason
from driftgauge.api.result import Finding, Measurement, measure
from driftgauge.checks.band import UNKNOWN_VARIATION, Reading
from driftgauge.checks.base import Check, Observed, Outcome
from driftgauge.checks.outcomes import Outcomes
from driftgauge.checks.performance.baseline import (
    LOSSES,
    PerformanceBaseline,
    figures,
    learn_baseline,
)
from driftgauge.checks.performance.realized import Measured, realize
from driftgauge.checks.performance.scoring import Setup, setup_of
from driftgauge.data.labels import has_values
from driftgauge.data.roles import require_columns
from driftgauge.errors import DataError
from driftgauge.verdict.rule import Direction

ESTIMATED_ROWS = 20_000
_LABELS_SETTLE_IT = 0.5
"""With this share of the rows labelled, an estimate no longer alerts."""


class PerformanceCheck(Check[PerformanceSpec, PerformanceBaseline]):
    """Realized metrics cover all of a window's rows; estimates cover its sample."""

    baseline_type = PerformanceBaseline
    needs_prediction = True
    reads_late_labels = True

    @classmethod
    def sample_rows(cls, settings: PerformanceSpec) -> int:
        return ESTIMATED_ROWS if settings.estimate else 0

    @cached_property
    def _outcomes(self) -> Outcomes:
        return Outcomes(self.context)

    def fingerprint(self) -> str:
        return self._outcomes.fingerprint()

    def learn(self) -> PerformanceBaseline:
        return learn_baseline(self.context, self.reference, self._outcomes.reference, self.settings)

    def judge(
        self, baseline: PerformanceBaseline, windows: Sequence[Observed]
    ) -> Iterator[Outcome]:
        side, setup = self._outcomes.current, setup_of(baseline.target, self.context)
        needed = [name for name in setup.columns if name != setup.label]
        require_columns(side.rows.schema, side.rows.name, "the performance check", needed)
        spans = [window.period.span for window in windows]
        tables = side.read(setup.columns, spans) if has_values(side.rows, setup.label) else ()
        for window, realized in zip(windows, realize(tables, spans, setup), strict=True):
            yield self._outcome(baseline, window, realized, _estimate(baseline, setup, window))

    def _outcome(
        self, baseline: PerformanceBaseline, window: Observed, realized: Measured, guess: Measured
    ) -> Outcome:
        coverage = realized.labelled / window.rows
        notes = self._withheld(baseline, window, realized)
        if notes:
            realized = Measured(problem=realized.problem)
        shared = bool(realized.scores) and coverage < _LABELS_SETTLE_IT
        alpha = self.alpha / 2 if shared else self.alpha
        seen = _read(baseline, realized, window, alpha)
        expected = _read(baseline, guess, window, alpha)
        outcome = Outcome(measure({"label_coverage": coverage}), judged=bool(seen or expected))
        outcome.measurements += _measurements(baseline, realized, guess, expected | seen)
        outcome.findings = _findings(seen, Reason.PERFORMANCE_DROP, "{}")
        if self._outcomes.current.joined:
            for finding in outcome.findings:
                finding["needsLabels"] = True
        if outcome.findings and expected and not any(r.moved for r in expected.values()):
            notes.append(
                "The features do not explain this drop: either they relate to the label in a new "
                "way, or the reference holds rows that the model trained on."
            )
        if shared or not seen:
            outcome.findings += _findings(
                expected, Reason.ESTIMATED_PERFORMANCE_DROP, "estimated {}"
            )
        if problem := realized.problem or guess.problem:
            outcome.failed, notes = True, [problem]
        elif not outcome.judged and (realized.scores or guess.scores or not notes):
            notes.append("Too few rows have a prediction and a label to judge.")
        if outcome.judged and baseline.band and not baseline.band.usual.varies:
            notes.append(UNKNOWN_VARIATION)
        outcome.notes = [*notes, *self._outcomes.current.notes(), *baseline.notes]
        return outcome

    def _withheld(
        self, baseline: PerformanceBaseline, window: Observed, realized: Measured
    ) -> list[str]:
        """Return why the window's labels would mislead or show nothing, if they would."""
        side, span = self._outcomes.current, window.period.span
        if not side.is_mature(span):
            return [f"Realized metrics wait for labels, which mature at {side.matures(span)}."]
        if not realized.labelled:
            return ["No row of the window has a label, so there are no realized metrics."]
        one_sided = side.joined and side.joined.lacks_default and realized.labelled < window.rows
        if one_sided and baseline.target.task == "binary":
            return ["Only one class is labelled, so there are no realized metrics."]
        return []


def _estimate(baseline: PerformanceBaseline, setup: Setup, window: Observed) -> Measured:
    if not baseline.estimator:
        return Measured()
    rows, scoring = window.sample[:ESTIMATED_ROWS], setup.scoring()
    rows = rows.filter(setup.has_prediction(rows))
    try:
        if len(rows):
            scoring.expect(rows, baseline.estimator)
    except DataError as error:
        return Measured(problem=str(error))
    return Measured(scoring.scores(), len(rows))


def _read(
    baseline: PerformanceBaseline, measured: Measured, window: Observed, alpha: float
) -> dict[str, Reading]:
    if not (baseline.band and measured.scores):
        return {}
    worse: dict[str, Direction] = {n: "up" if n in LOSSES else "down" for n in baseline.band.names}
    return baseline.band.read(figures(measured), window.period.local_start, alpha, worse)


def _measurements(
    baseline: PerformanceBaseline,
    realized: Measured,
    guess: Measured,
    readings: Mapping[str, Reading],
) -> Iterator[Measurement]:
    for name, value in baseline.reference.items():
        values = {
            "realized": realized.scores[name].value if name in realized.scores else None,
            "estimated": guess.scores[name].value if name in guess.scores else None,
            "reference": value,
        }
        band = _both_sides(name, readings[name]) if name in readings else {}
        yield from measure(values | band, metric=name)


def _both_sides(metric: str, reading: Reading) -> dict[str, float | None]:
    """Mirror the side that alerts, so that a chart shows the whole usual range."""
    reach = min(reading.upper - reading.expected, reading.expected - reading.lower)
    lower, upper = reading.expected - reach, reading.expected + reach
    return {
        "lower": lower if metric == "r2" else max(lower, 0.0),
        "upper": upper if metric in LOSSES else min(upper, 1.0),
    }


def _findings(readings: Mapping[str, Reading], reason: Reason, subject: str) -> list[Finding]:
    return [
        Finding(
            reason=reason,
            labels={"metric": name},
            message=f"{subject.format(name)} {reading.describe()}",
        )
        for name, reading in sorted(readings.items(), key=lambda item: -item[1].size)
        if reading.moved
    ]
