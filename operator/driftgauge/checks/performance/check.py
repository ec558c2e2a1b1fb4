"""Measure each window on its labels once they are complete, and by an estimate until then."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from driftgauge.api.alerts import Accepted
from driftgauge.api.checks.performance import PerformanceSpec
from driftgauge.api.monitor import MonitorSpec
from driftgauge.api.reasons import Reason
from driftgauge.api.result import Finding, Measurement, measure
from driftgauge.checks.base import Check, Observed, ReferenceRows, Verdicts
from driftgauge.checks.performance.challenge import add_challenge
from driftgauge.checks.performance.contest import Contest
from driftgauge.checks.performance.echoes import ECHOING_METRICS, without_echoes
from driftgauge.checks.performance.fitting import PerformanceFit, fit_performance
from driftgauge.checks.performance.label_check import LabelCheck
from driftgauge.checks.performance.labels import LabelCounts, mark_late
from driftgauge.checks.performance.metrics import KINDS, figures_of
from driftgauge.checks.performance.realized import Deferred, Realized, Tallies
from driftgauge.checks.performance.scoring import start_scoring
from driftgauge.checks.performance.setup import Setup
from driftgauge.checks.performance.tallies import Measured, MetricValue
from driftgauge.errors import DataError, InsufficientDataError
from driftgauge.profile.accumulator import Accumulator
from driftgauge.rows.challenger import CHALLENGER
from driftgauge.rows.roles import Roles
from driftgauge.rows.rows import Outline
from driftgauge.rows.scoring import CHANCES
from driftgauge.rows.slices import ALL_ROWS
from driftgauge.sources.source import Span
from driftgauge.threads import one_blas_thread
from driftgauge.verdict.figures import Bound, Figures
from driftgauge.verdict.outcome import Outcome
from driftgauge.verdict.rule import Verdict
from driftgauge.verdict.shares import A_TENTH_OF_THE_ROWS
from driftgauge.verdict.wording import quoted_list

_ESTIMATED_ROWS = 20_000
_TRACED_ROWS = 5000
_LABELS_SETTLE_IT = 0.5
"""With this share of the rows labelled, an estimate no longer alerts."""
_BUDGET_OF_SHARES = 0.1
"""The part of the check's false-alarm budget that the label's distribution shares with the rows
that have no prediction. The metrics have the rest."""
_FEWEST_BOUNDED_ROWS = 10
"""With fewer effective rows, one could break a set bound."""
_OF_METRICS = ("realized", "estimated")
"""The names of the figures that hold the metrics."""
_UNFORESEEN = (
    "The estimate did not foresee this drop: a feature is broken, the features relate to the label "
    "in a new way, or the reference holds rows that the model trained on."
)


class PerformanceCheck(Check[PerformanceSpec, PerformanceFit]):
    """Realized metrics cover all of a window's rows; estimates cover its sample."""

    fitted_type = PerformanceFit
    revision = 5
    needs_prediction = True
    reads_labels = "all"
    accepts = "metric"

    @classmethod
    def serving(cls, spec: MonitorSpec) -> type[Check[PerformanceSpec, Any]]:
        return cls if spec.is_predicted else LabelCheck

    @classmethod
    def follows(cls, change: Accepted, roles: Roles) -> bool:
        return super().follows(change, roles) or change.feature == roles.label

    @classmethod
    def accepted_subjects(cls, change: Accepted, roles: Roles) -> list[str]:
        """A metric takes along what its finding stood for, or that would page next."""
        echoes = [*ECHOING_METRICS, *filter(None, [roles.label])] if change.metric else []
        return [change.subject, *echoes]

    @classmethod
    def sample_rows(cls, settings: PerformanceSpec) -> int:
        return _ESTIMATED_ROWS if settings.estimate else _TRACED_ROWS

    @classmethod
    def streamed_columns(cls, settings: PerformanceSpec, roles: Roles, rows: Outline) -> list[str]:
        named = [roles.prediction, roles.label, roles.group, roles.weight, CHANCES, *roles.segments]
        return [name for name in named if name and name in rows.schema.names]

    def fingerprint(self) -> str:
        return "" if self._drift_is_on else "with the rows that have no prediction"

    def fit(self, rows: ReferenceRows | None) -> PerformanceFit:
        assert rows is not None
        return fit_performance(self.context, self.reference.layout, rows, self.settings)

    def assumed(self) -> dict[str, str]:
        return self.fitted.target.assumed

    def accumulator(self, rows: Outline, spans: Sequence[Span]) -> Accumulator[Any] | None:
        setup, slices = Setup.of(self.fitted.target, self.context, rows), self.context.slices
        if absent := sorted({*setup.columns} - {setup.label, *rows.schema.names}):
            raise InsufficientDataError(
                f"{rows.name} lacks {quoted_list(absent)}, so no row can be scored."
            )
        if not rows.has_values(setup.label):
            return None
        segments = list(filter(rows.has_values, slices.segments))
        tallies = Tallies(setup, self.fitted.label, slices, segments)
        if CHALLENGER in rows.computed:
            return Contest(tallies, self.context, spans)
        return Deferred(tallies, spans) if setup.group else tallies

    def refine(self, windows: Sequence[Observed]) -> PerformanceFit:
        mature = [w.accumulated for w in windows if w.accumulated and not w.labels.due]
        fitted = self.fitted.with_metrics(mature)
        if strange := [name for name in self.settings.bounded if name not in fitted.reference]:
            raise DataError(
                f"checks.performance sets a bound on {quoted_list(strange)}, and this model has "
                f"only {', '.join(fitted.reference)}; remove the bound, or set task or threshold."
            )
        return fitted

    @one_blas_thread()
    def measure(self, window: Observed) -> Outcome:
        realized: Realized = window.accumulated or Realized()
        withheld = window.labels.withheld("realized metrics", realized.labels.rows, window.rows)
        slices = {} if withheld else realized.metrics()
        labels = LabelCounts() if withheld or realized.problem else realized.labels
        unscored = self._unscored(window)
        of_the_label = _BUDGET_OF_SHARES / (2 if unscored else 1)
        others = {"label": self.fitted.label.figures(labels, of_the_label), **unscored}
        if window.in_reference:
            return Outcome(figures={"realized": self._figures(slices), **others})

        estimates, problem = self._estimate(window)
        coverage = realized.labels.rows / window.rows
        both_alert = bool(slices) and coverage < _LABELS_SETTLE_IT
        budget = (1 - _BUDGET_OF_SHARES) / (2 if both_alert else 1)
        realized_figures = replace(self._figures(slices), budget=budget)
        estimated_figures = replace(
            self._figures(estimates),
            reason=Reason.ESTIMATED_PERFORMANCE_DROP,
            sentence=lambda shift: f"estimated {shift.amount_sentence()}",
            band="realized",
            budget=budget,
            alerts=both_alert or not slices,
        )
        problem = realized.problem or problem
        coverages = {
            "label_coverage": coverage,
            "prediction_coverage": 1 - window.unscored / window.rows,
        }
        outcome = Outcome(
            measure(coverages) + self.fitted.label.mean(labels),
            figures={"realized": realized_figures, "estimated": estimated_figures, **others},
            notes=[problem] if problem else withheld + labels.notes(self.context.roles.weight),
            failed=bool(problem),
            lacks_labels=not slices,
        )
        self._add_bounds(outcome, *slices.get(ALL_ROWS, Measured({}, 0)))
        if self.context.challenger and not problem:
            add_challenge(outcome, window, realized.comparison if slices else None, self.context)
        if slices and self.fitted.row_losses and not window.is_rebuilt:
            outcome.details |= self.fitted.row_losses.details(self._setup, window, realized.rows)
        return outcome

    def annotate(self, window: Observed, outcome: Outcome, verdicts: Verdicts) -> None:
        verdicts = {name: verdicts[name] for name in _OF_METRICS if name in verdicts}
        outcome.measurements += self._measurements(outcome.figures, verdicts)
        judged = {name for name, verdict in verdicts.items() if not np.isnan(verdict.change).all()}
        outcome.judged = bool(judged or outcome.findings)
        outcome.findings = without_echoes(outcome.findings)
        self._trace_drops(window, outcome.findings)
        if self.context.current.late:
            mark_late(outcome)
        if len(judged) == 2 and not window.partial:
            dropped, foreseen = (verdicts[name].moved[ALL_ROWS].any() for name in _OF_METRICS)
            if dropped and not foreseen:
                outcome.notes.append(_UNFORESEEN)
        has_values = any(not np.isnan(outcome.figures[name].values).all() for name in _OF_METRICS)
        if not (judged or outcome.failed) and (has_values or not outcome.notes):
            outcome.notes.append("Too few rows have a prediction and a label to judge.")
        outcome.notes += self.fitted.notes()

    @cached_property
    def _drift_is_on(self) -> bool:
        return "drift" in self.context.spec.enabled_checks()

    @cached_property
    def _setup(self) -> Setup:
        """For the current data."""
        return Setup.of(self.fitted.target, self.context, self.context.current)

    def _figures(self, slices: Mapping[int, Measured]) -> Figures:
        reference, flattered = self.fitted.reference, bool(self.fitted.sign_of_training)
        return figures_of(slices, len(self.context.slices), reference, flattered=flattered)

    def _add_bounds(self, outcome: Outcome, metrics: Mapping[str, MetricValue], rows: int) -> None:
        settings, reason = self.settings, Reason.PERFORMANCE_OUT_OF_BOUNDS
        for name in settings.bounded:
            least, most = settings.min.get(name), settings.max.get(name)
            outcome.measurements += measure({"min": least, "max": most}, metric=name)
            if name in metrics and rows >= _FEWEST_BOUNDED_ROWS:
                value = float(metrics[name].value)
                outcome.bounds.append(Bound(reason, {"metric": name}, name, value, least, most))
            elif metrics:
                outcome.notes.append(f"Too few rows give {name} to hold it against its bound.")
                outcome.is_unsure = True

    def _trace_drops(self, window: Observed, findings: Sequence[Finding]) -> None:
        """Tell the drops on all rows where they are, if the reference shows what is usual."""
        drops = [
            finding
            for finding in findings
            if finding["reason"] is Reason.PERFORMANCE_DROP and "segment" not in finding["labels"]
        ]
        has_new_level = window.past and window.past.accepted.keys() & self.fitted.reference
        reference_misleads = self.fitted.sign_of_training or has_new_level
        if drops and self.fitted.row_losses and not reference_misleads:
            self.fitted.row_losses.trace(self._setup, self.context, window, drops)

    def _unscored(self, window: Observed) -> dict[str, Figures]:
        """Return the share of rows with no prediction, unless `drift` watches it already."""
        layout, prediction = self.reference.layout, self.context.roles.prediction
        if self._drift_is_on or prediction not in layout.features:
            return {}
        buckets = window.counts.buckets[ALL_ROWS, layout.buckets_of(layout.features[prediction][0])]
        share = Figures.share(
            Reason.MISSING_VALUES,
            hits=buckets[-1],
            rows=window.rows,
            sentence=lambda shift: shift.share_sentence(f"{prediction} is missing in "),
            label="feature",
            subjects=[prediction],
            direction="up",
            skew=A_TENTH_OF_THE_ROWS,
            budget=_BUDGET_OF_SHARES / 2,
        )
        return {"unscored": share}

    def _estimate(self, window: Observed) -> tuple[dict[int, Measured], str | None]:
        """Return the estimated metrics, which only all rows have, and what is wrong with those."""
        if not self.fitted.estimator:
            return {}, None
        setup, rows = self._setup, window.sample[:_ESTIMATED_ROWS]
        rows = rows.filter(setup.can_estimate(rows) & setup.has_weight(rows))
        if (problem := setup.strange_classes(rows, labels=False)) or not len(rows):
            return {}, problem
        scoring = start_scoring(setup)
        scoring.expect(rows, self.fitted.estimator)
        return {ALL_ROWS: scoring.measured()}, None

    def _measurements(
        self, figures: Mapping[str, Figures], verdicts: Verdicts
    ) -> Iterator[Measurement]:
        realized, estimated = figures["realized"].values, figures["estimated"].values
        for number, labels in enumerate(self.context.slices.labels):
            for index, name in enumerate(self.fitted.reference):
                values = {"realized": realized[number, index]}
                if number == ALL_ROWS:
                    values["estimated"] = estimated[number, index]
                    values["reference"] = self.fitted.reference[name]
                # The band of the realized value, where there is one, replaces the estimate's.
                for verdict in reversed(list(verdicts.values())):
                    if number < len(verdict.change) and not np.isnan(verdict.change[number, index]):
                        values |= _both_sides(name, verdict, (number, index))
                yield from measure(values, metric=name, **labels)


def _both_sides(metric: str, verdict: Verdict, place: tuple[int, int]) -> dict[str, float]:
    """Return a metric's usual range for a chart. A side that cannot alert mirrors the other."""
    kind, expected = KINDS[metric], verdict.expected[place]
    lower, upper = verdict.lower[place], verdict.upper[place]
    return {
        "lower": max(2 * expected - upper if kind.worse == "up" else lower, kind.lowest),
        "upper": min(2 * expected - lower if kind.worse == "down" else upper, kind.highest),
    }
