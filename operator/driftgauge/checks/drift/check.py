"""Measure each window's distances from the reference, and give the judge its shares of rows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, pairwise, product

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from driftgauge.api.checks.drift import DistanceBounds, DriftSpec
from driftgauge.api.reasons import Reason
from driftgauge.api.result import Finding, Measurement, measure
from driftgauge.checks.base import Check, Observed, ReferenceRows, Verdicts
from driftgauge.checks.drift.columns import Comparison
from driftgauge.checks.drift.multivariate import SAMPLE_ROWS, Dependence, fit_dependence
from driftgauge.checks.drift.shares import Shares
from driftgauge.checks.drift.stuck import stuck_columns
from driftgauge.checks.drift.tracing import ColumnTracer
from driftgauge.checks.drift.values import Columns
from driftgauge.errors import DataError, InsufficientDataError, suggestion
from driftgauge.profile.encoding import Encoded
from driftgauge.rows.slices import ALL_ROWS
from driftgauge.serialization import Array, Plain
from driftgauge.sources.values import Floats
from driftgauge.verdict.band import FEWEST_ROWS
from driftgauge.verdict.figures import Bound, Shift
from driftgauge.verdict.outcome import Outcome
from driftgauge.verdict.wording import listed

DEFAULT_MIN_CHANGE = 0.15
_STUCK_BUDGET = 0.009
_VALUES_AT_ONCE = 1_500_000
_SEGMENT_SERIES = 500
"""With more pairs of segment and column than this, only those that drifted are measured."""


class DriftFit(Plain):
    dependence: Dependence | None
    columns: Array
    """The summary of each column over the whole reference."""


class Drift(Check[DriftSpec, DriftFit]):
    fitted_type = DriftFit
    reads_prediction = True
    accepts = "feature"

    @classmethod
    def sample_rows(cls, settings: DriftSpec) -> int:
        return SAMPLE_ROWS

    def fit(self, rows: ReferenceRows | None) -> DriftFit:
        reference, names = self.reference, self.context.roles.monitored
        for name in self.settings.features.keys() - set(names):
            hint = suggestion(name, names) or "."
            raise DataError(f"checks.drift.features names {name!r}, which is not monitored{hint}")
        if reference.rows < FEWEST_ROWS:
            raise InsufficientDataError(
                f"The reference has {reference.rows} of the {FEWEST_ROWS} rows that drift needs."
            )
        if not any(column.judged for column in reference.layout.columns):
            raise InsufficientDataError(
                "The reference has no column to judge but dates and counters."
            )
        assert rows is not None
        return DriftFit(
            dependence=fit_dependence(reference) if self.settings.multivariate else None,
            columns=self._columns.whole_reference(rows.accepted),
        )

    def measure(self, window: Observed) -> Outcome:
        return next(self.measure_all([window]))

    def measure_all(self, windows: Sequence[Observed]) -> Iterator[Outcome]:
        """Encode the samples of a few windows together: most of that work is done once a column."""
        layout = self.reference.layout
        together = max(1, _VALUES_AT_ONCE // (SAMPLE_ROWS * len(layout.columns)))
        for first in range(0, len(windows), together):
            group = windows[first : first + together]
            samples = [window.sample[:SAMPLE_ROWS] for window in group]
            encoded = Encoded(pa.concat_tables(samples, promote_options="permissive"), layout)
            limits = pairwise(accumulate(map(len, samples), initial=0))
            for window, (start, end) in zip(group, limits, strict=True):
                yield self._measure(window, encoded, slice(start, end))

    def _measure(self, window: Observed, encoded: Encoded, part: slice) -> Outcome:
        """The rows `part` of `encoded` are the window's sample."""
        outcome = Outcome(figures={"shares": self._shares.figures(window)})
        if window.has_past:
            outcome.columns = self._columns.of(window, encoded, part, self.fitted.columns)
        if self.fitted.dependence:
            self.fitted.dependence.measure(window, encoded, part, outcome)
        if window.in_reference:
            return outcome
        self._add_tracing(window, outcome)
        outcome.notes += self._notes
        if not window.has_past:
            alpha = self.context.budget * _STUCK_BUDGET
            outcome.findings += stuck_columns(self.reference, window, alpha)
        assert window.shape is not None
        profile = window.counts.buckets[ALL_ROWS], window.shape
        distances, drawn = (
            self._comparison.distances(*profile),
            self._comparison.histograms(*profile),
        )
        compared = [name for name in self._shares.features if name not in self._absent]
        outcome.details["histograms"] = {name: drawn[name] for name in compared}
        for name in compared:
            outcome.measurements += measure(distances[name], feature=name)
            outcome.bounds += [
                replace(bound, value=distances[name][distance])
                for distance, bound in self._bounds[name].items()
            ]
        return outcome

    def annotate(self, window: Observed, outcome: Outcome, verdicts: Verdicts) -> None:
        shares, verdict = self._shares, verdicts["shares"]
        p_values = verdict.least_p_values(shares.firsts)
        drifted = np.logical_or.reduceat(verdict.moved, shares.firsts, axis=1)
        told = (
            each["labels"]
            for each in outcome.findings
            if each["reason"] is not Reason.MULTIVARIATE_SHIFT
        )
        drifted[ALL_ROWS] |= np.isin(
            shares.features, [t["feature"] for t in told if "segment" not in t]
        )
        outcome.measurements += self._verdict_measurements(window, p_values, drifted)
        if np.isnan(p_values[ALL_ROWS]).all():
            few = f"The window has {window.rows} of the {FEWEST_ROWS} rows that a verdict needs."
            gone = "The current data has none of the reference's columns."
            outcome.notes.insert(0, few if window.rows < FEWEST_ROWS else gone)
            outcome.findings, outcome.notices, outcome.judged = [], [], False

    def _add_tracing(self, window: Observed, outcome: Outcome) -> None:
        tracer = ColumnTracer(self.context, window)

        def trace_share(finding: Finding, shift: Shift) -> None:
            tracer.trace_share(finding, self._shares[shift.figure], shift)

        if not window.is_rebuilt:
            outcome.figures["shares"] = replace(outcome.figures["shares"], trace=trace_share)
            if outcome.columns:
                outcome.columns = replace(outcome.columns, trace=tracer.trace_break)

    def _verdict_measurements(
        self, window: Observed, p_values: Floats, drifted: NDArray[np.bool_]
    ) -> Iterator[Measurement]:
        """The arrays are `[slices, features]`."""
        tested = ~np.isnan(p_values)
        has_few_series = tested[1:].size <= _SEGMENT_SERIES
        for number in np.flatnonzero(tested.any(axis=1)).tolist():
            labels = self.context.slices.labels[number]
            yield from measure({"drifted_ratio": drifted[number, tested[number]].mean()}, **labels)
            shown = tested if number == ALL_ROWS or has_few_series else drifted
            distances = {}
            if number != ALL_ROWS and shown[number].any():
                distances = self._comparison.segment_distances(
                    window.counts.buckets[number], number
                )
            for index in np.flatnonzero(shown[number]).tolist():
                name = self._shares.features[index]
                values = {"p_value": p_values[number, index], "drifted": drifted[number, index]}
                yield from measure(values | distances.get(name, {}), feature=name, **labels)

    @cached_property
    def _bounds(self) -> dict[str, dict[str, Bound]]:
        """Those that the manifest sets, by feature and distance. They have no value yet."""
        bounds: dict[str, dict[str, Bound]] = {name: {} for name in self._shares.features}
        for name, (distance, field) in product(bounds, DistanceBounds.model_fields.items()):
            own = getattr(self.settings.features.get(name), distance, None)
            limit = getattr(self.settings.max, distance) if own is None else own
            if limit is not None:
                labels, title = {"feature": name}, f"the {field.alias} of {name}"
                bound = Bound(Reason.DISTANCE_ABOVE_BOUND, labels, title, np.nan, maximum=limit)
                bounds[name][distance] = bound
        return bounds

    @cached_property
    def _shares(self) -> Shares:
        return Shares(self.reference, self._absent)

    @cached_property
    def _columns(self) -> Columns:
        given, prediction = self.settings.min_change, self.context.roles.prediction
        change = DEFAULT_MIN_CHANGE if given is None else given
        return Columns(self.reference, self._absent, prediction, change)

    @cached_property
    def _absent(self) -> list[str]:
        """The features that the current data lacks, which `statistics` reports."""
        present = set(self.context.current.schema.names)
        return [name for name in self.reference.layout.features if name not in present]

    @cached_property
    def _comparison(self) -> Comparison:
        return Comparison(self.reference)

    @cached_property
    def _notes(self) -> list[str]:
        growing = [column.name for column in self.reference.layout.columns if not column.judged]
        groups = {
            "Dates and counters, whose shape is not judged": growing,
            "Not judged, for holding nested values": self.context.roles.unjudged,
            "Not in the current data": self._absent,
        }
        return [f"{title}: {listed(names)}." for title, names in groups.items() if names]
