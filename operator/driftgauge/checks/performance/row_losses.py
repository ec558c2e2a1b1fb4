"""Each labelled row's loss: kept for the worst slices, and searched for the rows behind a drop."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from driftgauge.api.result import Finding
from driftgauge.checks.base import Context, Observed
from driftgauge.checks.performance.estimator import telling_features
from driftgauge.checks.performance.scoring import start_scoring
from driftgauge.checks.performance.setup import Setup
from driftgauge.checks.tracing import Tracer, copies_of, slicing_columns
from driftgauge.rows.classes import class_places
from driftgauge.serialization import Array, Plain
from driftgauge.slicing.losses import Grid, Losses
from driftgauge.sources.values import Flags, Floats
from driftgauge.verdict.shares import stabilized

_REFERENCE_ROWS = 20_000
_KEPT_ROWS_A_DAY, _FEWEST_KEPT_ROWS = 1000, 50
_KEPT_COLUMNS = 30
"""With the rows a day, this keeps a year of results within about 15 MB."""
_BADLY_PREDICTED = 0.85
"""A row is badly predicted if its loss is above that of this share of the reference's rows."""


class RowLosses(Plain):
    """What the reference fixes for the losses of later windows."""

    metric: str
    """The one that is their mean."""
    in_reference: Array
    """The `_signed_losses` of the first rows of the reference's sample."""
    grid: Grid

    @classmethod
    def fit(
        cls, setup: Setup, context: Context, sample: pa.Table, is_usable: Flags
    ) -> "RowLosses | None":
        """Return None for a model whose rows have no loss, or where no column could name a slice.

        `sample` is the reference's, with its labels.
        """
        metric = None if setup.group else start_scoring(setup).loss_metric
        kinds = slicing_columns(context, sample)
        if metric is None or not kinds:
            return None
        sample = sample[:_REFERENCE_ROWS]
        losses = np.where(is_usable[: len(sample)], _signed_losses(setup, sample), np.nan)
        categorical = [name for name, kind in kinds.items() if kind == "categorical"]
        names = list(kinds)
        if len(names) > _KEPT_COLUMNS:
            telling = _most_telling(sample.select(names), categorical, np.abs(losses, dtype=float))
            segments = [name for name in context.slices.segments if name in kinds]
            names = list(dict.fromkeys([*segments, *telling, *names]))[:_KEPT_COLUMNS]
        grid = Grid.fit(
            sample,
            numeric=[name for name in names if name not in categorical],
            categorical=[name for name in names if name in categorical],
        )
        return cls(metric=metric, in_reference=losses, grid=grid)

    def details(self, setup: Setup, window: Observed, scored_rows: int) -> dict[str, Losses]:
        """Return what the window's result keeps: nothing, unless a sampled row has a loss."""
        rows = window.labelled_sample
        chosen = np.flatnonzero(setup.can_score(rows))[: _rows_to_keep(window)]
        if not len(chosen):
            return {}
        rows = rows.take(chosen)
        losses = np.abs(start_scoring(setup).signed_losses(rows))
        sample = self.grid.sample(rows, losses, setup.weights(rows), copies_of(rows))
        return {"losses": Losses(metric=self.metric, rows=scored_rows, sample=sample.packed())}

    def trace(
        self, setup: Setup, context: Context, window: Observed, drops: Sequence[Finding]
    ) -> None:
        """Tell `drops` which slice holds the change, if one does.

        A drop may show in large losses. It may also show only in the side to which the model errs:
        where conversions go missing, the loss falls. The clearest rise is the one that is traced.
        """
        tracer = Tracer(context, window.labelled_sample, reference_rows=len(self.in_reference))
        errors = np.r_[_signed_losses(setup, tracer.now), self.in_reference[: len(tracer.before)]]
        has_loss = ~np.isnan(errors)
        is_now = np.arange(len(errors)) < len(tracer.now)
        now, before = has_loss & is_now, has_loss & ~is_now
        if not (now.any() and before.any()):
            return
        usual_losses = np.abs(errors[before])
        # Where a loss is 0 or 1, the quantile may be 1, and every mistake must still count.
        limit = np.quantile(usual_losses, _BADLY_PREDICTED)
        limit = min(limit, np.nextafter(usual_losses.max(), np.float32(0)))
        marks = np.abs(errors) > limit, errors > 0, errors < 0
        hit = max(marks, key=lambda m: stabilized(m[now].mean()) - stabilized(m[before].mean()))
        predictions = np.r_[_predictions(setup, tracer.now), _predictions(setup, tracer.before)]
        usual = float(hit[before].mean())
        tracer.trace(drops, hit, usual, counted=has_loss, predictions=predictions)


def _predictions(setup: Setup, rows: pa.Table) -> Floats:
    """Return each row's score or amount, or its predicted class as a number."""
    if setup.predicts_class:
        return class_places(setup.said(rows), setup.target.classes).astype(float)
    return setup.score(rows)


def _signed_losses(setup: Setup, rows: pa.Table) -> NDArray[np.float32]:
    """Return each row's loss: negative where the prediction is too low, NaN where it has none."""
    losses, can_score = np.full(len(rows), np.nan, np.float32), setup.can_score(rows)
    if can_score.any():
        with np.errstate(over="ignore"):
            losses[can_score] = start_scoring(setup).signed_losses(rows.filter(can_score))
    return losses


def _most_telling(columns: pa.Table, categorical: Sequence[str], losses: Floats) -> list[str]:
    """Return the columns in the order of how much the loss varies along them."""
    has_loss = ~np.isnan(losses)
    if not has_loss.any():
        return []
    excess = losses[has_loss, None] - losses[has_loss].mean()
    one_band = np.zeros(len(excess), np.intp)
    found = telling_features(columns.filter(has_loss), categorical, one_band, excess)
    return [bins.column for bins in found]


def _rows_to_keep(window: Observed) -> int:
    """Data that is not cut into windows keeps its whole sample. A chunk counts as a day."""
    if window.period.window is None:
        return len(window.sample)
    return max(_FEWEST_KEPT_ROWS, round(_KEPT_ROWS_A_DAY * (window.period.days or 1)))
