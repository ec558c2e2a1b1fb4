"""What the judge must know of each metric: which way is worse, and what change matters. Pure."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from driftgauge.api.reasons import Reason
from driftgauge.checks.performance.tallies import Measured
from driftgauge.sources.values import Floats
from driftgauge.verdict.figures import Figures, Scale
from driftgauge.verdict.rule import Direction


class Metric(NamedTuple):
    """`min_change` is a share of the usual value. `ideal` is set where both ways are worse."""

    worse: Direction
    min_change: float
    lowest: float = 0.0
    highest: float = np.inf
    ideal: float = np.nan

    def gain(self, before: float, after: float) -> float:
        """Return how much better `after` is.

        >>> KINDS["mae"].gain(5, 3), KINDS["roc_auc"].gain(1, 0.5), KINDS["bias"].gain(-3, 1)
        (2, -0.5, 2.0)
        """
        if self.worse == "both":
            return abs(before - self.ideal) - abs(after - self.ideal)
        return after - before if self.worse == "down" else before - after


_SCORE, _LOSS = Metric("down", 0.02, highest=1.0), Metric("up", 0.05)
KINDS = {
    **dict.fromkeys(("roc_auc", "average_precision", "ndcg_at_10"), _SCORE),
    **dict.fromkeys(("accuracy", "precision", "recall", "f1"), _SCORE),
    **dict.fromkeys(("log_loss", "brier", "mae", "rmse", "mape"), _LOSS),
    "r2": _SCORE._replace(lowest=-np.inf),
    "calibration": Metric("both", 0.1, ideal=1.0),
    # A share of the usual `mae`. With normal errors, this much raises that by only 2%.
    "bias": Metric("both", 0.25, lowest=-np.inf, ideal=0.0),
}


def figures_of(
    measured: Mapping[int, Measured],
    slices: int,
    reference: Mapping[str, float],
    *,
    flattered: bool,
) -> Figures:
    """Return the metrics that the `reference` has, for all `slices`. Not each was `measured`."""
    names = list(reference)
    values, variances, rows = np.full((3, slices, len(names)), np.nan)
    for number, own in measured.items():
        for index, name in enumerate(names):
            if name in own.metrics:
                values[number, index], variances[number, index] = own.metrics[name]
                rows[number, index] = own.rows
    kinds = [KINDS[name] for name in names]
    is_bias, is_auc = (np.array([name == one for name in names]) for one in ("bias", "roc_auc"))

    def size(usual: Floats) -> Floats:
        """A bias is usually near 0, so the size of the errors stands in for its own."""
        return np.where(is_bias, reference.get("mae", 0.0), np.abs(usual))

    def gross(usual: Floats) -> Floats:
        """A gross fault doubles a loss, leaves an AUC at chance, or biases by twice the `mae`."""
        return size(usual - 0.5 * is_auc) * np.where(is_bias, 2, 1)

    return Figures(
        scale=Scale.AMOUNT,
        values=values,
        variances=variances,
        rows=rows,
        reason=Reason.PERFORMANCE_DROP,
        label="metric",
        subjects=names,
        direction=np.array([kind.worse for kind in kinds]),
        ideal=np.array([kind.ideal for kind in kinds]),
        min_change=np.array([kind.min_change for kind in kinds]),
        floor=lambda change, usual: change * size(usual),
        flattered=flattered,
        gross=gross,
    )
