"""All that `performance` can do where rows have a label and no prediction."""

from collections.abc import Sequence

import numpy as np

from driftgauge.api.alerts import Accepted
from driftgauge.api.checks.performance import PerformanceSpec
from driftgauge.api.result import measure
from driftgauge.checks.base import Check, Observed, ReferenceRows, Verdicts
from driftgauge.checks.meaning.task import first_classes, holds_numbers
from driftgauge.checks.performance.fitting import labelled_sample
from driftgauge.checks.performance.labels import LabelCounts, LabelShape, mark_late
from driftgauge.profile.accumulator import Accumulator, Batch
from driftgauge.rows.roles import Roles, require_columns
from driftgauge.rows.rows import Outline
from driftgauge.rows.weights import weights_of
from driftgauge.sources.source import Span
from driftgauge.verdict.outcome import Outcome

_MOST_NUMBERED_CLASSES = 10
"""With no task set, a label of more distinct numbers is an amount."""


class LabelCheck(Check[PerformanceSpec, LabelShape]):
    """Judges the label's distribution."""

    fitted_type = LabelShape
    reads_labels = "all"

    @classmethod
    def follows(cls, change: Accepted, roles: Roles) -> bool:
        return change.feature == roles.label

    @classmethod
    def sample_rows(cls, settings: PerformanceSpec) -> int:
        return 0

    def fit(self, rows: ReferenceRows | None) -> LabelShape:
        spec, name = self.context.spec, self.context.roles.label
        assert rows and name
        sample, is_usable = labelled_sample(self.context, rows)
        labels = sample[name].filter(is_usable)
        are_few = len(first_classes(labels)) <= _MOST_NUMBERED_CLASSES
        are_named = spec.task in ("binary", "multiclass") or name in spec.columns.categorical
        are_classes = are_named or (are_few and not spec.task) or not holds_numbers(labels)
        return LabelShape.fit(name, labels, are_classes=are_classes)

    def accumulator(self, rows: Outline, spans: Sequence[Span]) -> "_Counter | None":
        weight = self.context.roles.weight
        require_columns(rows.schema, rows.name, "columns.weight", [weight])
        return _Counter(self.fitted, weight) if rows.has_values(self.fitted.column) else None

    def measure(self, window: Observed) -> Outcome:
        counts: LabelCounts = window.accumulated or LabelCounts()
        withheld = window.labels.withheld("shares of the label", counts.rows, window.rows)
        shown = LabelCounts() if withheld else counts
        return Outcome(
            measure({"label_coverage": counts.rows / window.rows}) + self.fitted.mean(shown),
            figures={"label": self.fitted.figures(shown, budget=1)},
            notes=withheld + shown.notes(self.context.roles.weight),
            lacks_labels=bool(withheld),
        )

    def annotate(self, window: Observed, outcome: Outcome, verdicts: Verdicts) -> None:
        outcome.judged = "label" in verdicts and not np.isnan(verdicts["label"].change).all()
        if not (outcome.judged or outcome.lacks_labels):
            outcome.notes.append("Too few rows have a label to judge.")
        if self.context.current.late:
            mark_late(outcome)


class _Counter(Accumulator[LabelCounts]):
    def __init__(self, shape: LabelShape, weight: str | None) -> None:
        super().__init__([shape.column, *filter(None, [weight])])
        self._shape, self._weight = shape, weight

    def summarize(self, batch: Batch) -> dict[int, LabelCounts]:
        return {
            index: self._shape.count(rows, weights_of(rows, self._weight))
            for index, rows in batch.windows(self.columns)
        }
