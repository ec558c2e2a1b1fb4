"""Score each window's rows against the domain, and alert when too many lie outside.

Shares and errors come from the window's sample. The list of strangest rows also draws on a rough
score of every row.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
import pyarrow as pa

from driftgauge.api.checks.outliers import OutliersSpec
from driftgauge.api.reasons import Reason
from driftgauge.api.result import Finding, measure
from driftgauge.checks.base import Check, Observed, ReferenceRows
from driftgauge.checks.listing import row_ids
from driftgauge.checks.meaning.describing import decisions_on, describe_target
from driftgauge.checks.meaning.target import Target
from driftgauge.checks.outliers.details import Details
from driftgauge.checks.outliers.fitting import OutliersFit, fit_outliers
from driftgauge.checks.outliers.labelled import Fit, compare, detection, known_anomalies
from driftgauge.checks.outliers.screen import Screen
from driftgauge.checks.tracing import Tracer
from driftgauge.errors import DriftgaugeError
from driftgauge.models.thresholds import Decisions
from driftgauge.profile.sampling import ROW_KEY
from driftgauge.rows.rows import Outline
from driftgauge.sources.source import Span
from driftgauge.sources.values import Flags, categories
from driftgauge.verdict.band import FEWEST_ROWS
from driftgauge.verdict.column_summary import independent_rows
from driftgauge.verdict.figures import Figures, Shift
from driftgauge.verdict.outcome import Outcome
from driftgauge.verdict.wording import listed, percent

SAMPLE_ROWS = 20_000

_DEFAULT_MIN_CHANGE = 0.1
"""On the scale of shares: from 1% of the rows to about 2.2%."""
_HALF_THE_ROWS = 1.4
"""From a few in a thousand, on the scale of shares."""
_SPARE_CANDIDATES = 500


class OutliersCheck(Check[OutliersSpec, OutliersFit]):
    """Which rows lie outside the applicability domain, and whether more do than usual."""

    fitted_type = OutliersFit
    revision = 2
    reads_prediction = True
    accepts = "feature"
    sees_whole_rows = True
    rebuilt_windows = 14
    reads_labels = "sample"

    @classmethod
    def sample_rows(cls, settings: OutliersSpec) -> int:
        return SAMPLE_ROWS

    @classmethod
    def sample_columns(cls, settings: OutliersSpec) -> list[str]:
        return cls.role_columns(settings)

    @classmethod
    def role_columns(cls, settings: OutliersSpec) -> list[str]:
        return [settings.anomaly_label] if settings.anomaly_label else []

    def fit(self, rows: ReferenceRows | None) -> OutliersFit:
        return fit_outliers(self.reference, self.context.roles, self.settings)

    def accumulator(self, rows: Outline, spans: Sequence[Span]) -> Screen | None:
        domain, top = self.fitted.domain, self.settings.top
        wanted = {self.context.roles.id, *(feature.name for feature in domain.encoding.features)}
        columns = [name for name in rows.schema.names if name in wanted]
        return Screen(domain, columns, top + _SPARE_CANDIDATES) if top else None

    def measure(self, window: Observed) -> Outcome:
        fitted = self.fitted
        if (index := window.reference_index) is not None:
            return Outcome(figures=self._figures(fitted.outside[index], fitted.scored[index]))
        sample = window.sample.slice(0, SAMPLE_ROWS)
        scores = fitted.domain.score(sample)
        outside = scores > fitted.domain.threshold
        # As in the reference, a group of identical rows is one strange row and not many.
        counted = outside[independent_rows(sample[ROW_KEY].to_numpy())]
        screened = window.accumulated if window.rows > len(sample) else None
        details = self._details.of(sample, scores, screened)
        trace = partial(self._trace, sample, outside)
        outcome = Outcome(
            measure({"ratio": outside.mean(), "expected_ratio": fitted.expected_ratio}),
            figures=self._figures(counted.sum(), len(counted), _culprits(details["rows"]), trace),
            details=details,
            notes=list(fitted.notes),
        )
        if window.rows > len(sample):
            outcome.notes.append(
                f"Measured on a sample of {len(sample):,} rows; the list draws on all rows."
            )
        if not window.labels.due and (fit := self._fit(sample)):
            outcome.measurements += fit.errors(outside)
            outcome.details["fit"] = self._details.fit_points(sample, fit, outside)
        self._add_detection(outcome, sample, outside)
        if len(outside) < FEWEST_ROWS:
            outcome.judged = False
            outcome.notes.append(f"Judging the share outside takes {FEWEST_ROWS} rows or more.")
        return outcome

    def _figures(
        self,
        outside: int,
        rows: int,
        culprits: str = "",
        trace: Callable[[Finding, Shift], None] | None = None,
    ) -> dict[str, Figures]:
        share = Figures.share(
            Reason.OUTLIER_EXCESS,
            hits=outside,
            rows=rows,
            sentence=lambda shift: (
                f"{percent(shift.value)} of rows lie outside the applicability domain; "
                f"{percent(shift.expected)} is usual{culprits}"
            ),
            direction="up",
            min_change=_DEFAULT_MIN_CHANGE,
            doubles_when_unsure=False,
            skew=_HALF_THE_ROWS,
            trace=trace,
        )
        return {"outside": share}

    def _trace(self, sample: pa.Table, outside: Flags, finding: Finding, shift: Shift) -> None:
        """Tell `finding` which slice holds the rows that lie outside, if one does."""
        before = self.fitted.sample_outside
        tracer = Tracer(self.context, sample, reference_rows=len(before))
        hit = np.r_[outside[: len(tracer.now)], before[: len(tracer.before)]]
        tracer.trace([finding], hit, shift.expected)

    @cached_property
    def _details(self) -> Details:
        ids = partial(row_ids, id_column=self.context.roles.id, timed=self.context.current.timed)
        return Details(self.fitted.domain, ids, self.settings.top)

    def _fit(self, sample: pa.Table) -> Fit | None:
        """Set the sample's labels beside its predictions, where it has both."""
        roles = self.context.roles
        if self._has_both(sample) and (target := self._reference_target or self._target(sample)):
            prediction, label = sample[roles.prediction], sample[roles.label]
            return compare(target, prediction, label, computed=self._is_computed)
        return None

    def _has_both(self, rows: pa.Table) -> bool:
        names = self.context.roles.prediction, self.context.roles.label
        return all(n in rows.column_names and categories(rows[n]).drop_null() for n in names)

    @property
    def _is_computed(self) -> bool:
        return self.context.roles.prediction in self.context.current.computed

    @cached_property
    def _reference_target(self) -> Target | None:
        """What the model predicts, if the reference shows it. A small window could mislead."""
        sample = self.reference.sample
        return self._target(sample) if self._has_both(sample) else None

    @cached_property
    def _decisions(self) -> Decisions | None:
        return decisions_on(self.context.model, self.context.roles, self.reference.sample)

    def _target(self, rows: pa.Table) -> Target | None:
        """Return what the model predicts, or None if in doubt. `performance` says why."""
        context = self.context
        try:
            return describe_target(
                context.spec,
                context.roles,
                context.model,
                rows,
                computed=self._is_computed,
                decisions=lambda: self._decisions,
            )
        except DriftgaugeError:
            return None

    def _add_detection(self, outcome: Outcome, sample: pa.Table, outside: Flags) -> None:
        if not (name := self.settings.anomaly_label):
            return
        if name in sample.column_names:
            anomalous, known = known_anomalies(sample[name], name)
            if known.any():
                outcome.measurements += measure(detection(outside[known], anomalous[known]))
                return
        outcome.measurements += measure(self.fitted.detection)
        outcome.notes.append(
            f"The window has no {name!r}, so precision, recall and F1 are those of the reference."
        )


def _culprits(rows: list[dict[str, Any]]) -> str:
    """Name the features that lead in a fifth or more of the flagged rows that are listed."""
    leading = Counter(name for row in rows if row["flagged"] for name in row["features"][:1])
    names = [name for name, count in leading.most_common(3) if 5 * count >= leading.total()]
    return f"; the strangest stand out in {listed(names)}" if names else ""
