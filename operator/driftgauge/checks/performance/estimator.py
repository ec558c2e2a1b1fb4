"""Expect each row's outcome before its label arrives, from the reference's labelled rows. Pure.

The first step reads the outcome off the model's own output, its *level*, through a curve fitted on
the reference. For a classifier that is confidence-based performance estimation (CBPE).

The curve is right on average over the reference, and may be wrong for a window that holds more of
some kinds of rows. So the second step, within each band of levels, weights the reference's rows
until their features are distributed like the window's, and adds their weighted mean residual, as
probabilistic adaptive performance estimation (PAPE) does. With the weights of least variance, that
mean equals the window's mean of a ridge regression of the residuals on the features' bins. So the
fit is made once, and a window costs only table look-ups.

Both steps assume that the outcome depends on the features as it did in the reference.
"""

from collections.abc import Collection, Sequence
from itertools import combinations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from driftgauge.serialization import Array, Plain
from driftgauge.sources.values import Column, Floats, categories, numbers
from driftgauge.threads import one_blas_thread

_MAX_FEATURES = 20
_MAX_CATEGORIES = 30
_MAX_KNOTS = 50
_ROWS_PER_KNOT = 250
_MAX_BANDS = 4
_ROWS_PER_BAND = 2000
_NEIGHBOURS = 100
_SCREENED_ROWS = 20_000
_QUANTILES = (0.01, 0.03, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.97, 0.99)
_PENALTIES = np.geomspace(3, 1e6, 20)

Index = NDArray[np.intp]


class Bins(Plain):
    """How one feature is cut. Bin 0 holds what is missing, and the last what is rare or new."""

    column: str
    edges: list[float] | None = None
    categories: list[str] | None = None

    @classmethod
    def fit(cls, name: str, column: Column, *, categorical: bool) -> "Bins":
        if categorical:
            counts = pc.value_counts(categories(column).drop_null()).to_pylist()
            common = sorted(counts, key=lambda item: (-item["counts"], item["values"]))
            return cls(column=name, categories=[c["values"] for c in common[:_MAX_CATEGORIES]])
        values = numbers(column)
        values = np.sort(values[~np.isnan(values)])  # Many quantiles are quicker so.
        edges = np.unique(np.quantile(values, _QUANTILES)) if len(values) else np.empty(0)
        return cls(column=name, edges=edges.tolist())

    @property
    def count(self) -> int:
        return len(self.edges or self.categories or ()) + 2

    def of(self, column: Column) -> Index:
        if self.edges is not None:
            values = numbers(column)
            # Among so few edges, this is ten times as fast as a binary search.
            passed = np.less.outer([-np.inf, *self.edges], values).sum(axis=0, dtype=np.uint8)
            return np.asarray(passed, np.intp)
        known = pa.array([None, *(self.categories or ())], pa.string())
        return np.asarray(pc.index_in(categories(column), known).fill_null(self.count - 1), np.intp)


class Estimator(Plain):
    """A curve from levels to outcomes, and corrections to it by band and feature."""

    knots: Array
    curve: Array
    """Outcomes at the knots: knots × outcomes."""
    cuts: Array
    """The levels at which a new band starts."""
    features: list[Bins]
    corrections: list[Array]
    """For each feature: bands × bins × outcomes."""

    def expect(self, level: Floats, rows: pa.Table) -> Floats:
        """Return the expected outcomes: rows × outcomes. An absent feature adds nothing."""
        expected = _interpolate(level, self.knots, self.curve)
        band = np.searchsorted(self.cuts, level, side="right")
        present = set(rows.column_names)
        for bins, correction in zip(self.features, self.corrections, strict=True):
            if bins.column in present:
                expected += correction[band, bins.of(rows[bins.column])]
        return expected


def fit_estimator(
    level: Floats,
    outcomes: Floats,
    weight: Floats,
    features: pa.Table,
    categorical: Collection[str],
    cuts: Sequence[float] = (),
) -> Estimator:
    """Fit on labelled rows in random order. `outcomes` is a matrix; bands start at `cuts`."""
    weight = weight * weight.sum() / (weight @ weight)  # They now sum to the effective rows.
    knots, curve = _fit_curve(level, outcomes, weight)
    residuals = outcomes - _interpolate(level, knots, curve)
    starts = np.union1d(cuts, _equal_parts(level, min(_MAX_BANDS, len(level) // _ROWS_PER_BAND)))
    band = np.searchsorted(starts, level, side="right")
    head = slice(_SCREENED_ROWS)
    weighted = (residuals * weight[:, None])[head]
    chosen = telling_features(features[head], categorical, band[head], weighted)[:_MAX_FEATURES]
    firsts = np.cumsum([0, *(bins.count for bins in chosen)])
    slopes = np.zeros((len(starts) + 1, firsts[-1], outcomes.shape[1]))
    if chosen:
        cells = np.array([bins.of(features[bins.column]) for bins in chosen]) + firsts[:-1, None]
        for index in np.unique(band):
            own = band == index
            slopes[index] = _ridge(
                cells.compress(own, axis=1), firsts[-1], residuals[own], weight[own]
            )
    corrections = np.split(slopes, firsts[1:], axis=1)[:-1]
    return Estimator(
        knots=knots, curve=curve, cuts=starts, features=chosen, corrections=corrections
    )


def confined(expected: Floats, level: Floats, weight: Floats, highest: float = np.inf) -> Floats:
    """Bring expectations between 0 and `highest`, and keep the total of rows of similar level.

    Corrections add up, so they can overshoot. Clipping alone would bias every mean.

    >>> confined(np.array([-0.1, 0.5]), np.array([0.1, 0.2]), np.ones(2)).round(6).tolist()
    [0.0, 0.4]
    """
    clipped = np.clip(expected, 0, highest)
    run = np.empty(len(level), np.intp)
    run[np.argsort(level, kind="stable")] = np.arange(len(level)) // _NEIGHBOURS
    gained = np.bincount(run, weight * (clipped - expected))
    room = clipped if np.isinf(highest) else np.where(gained[run] > 0, clipped, highest - clipped)
    share = np.clip(gained / np.maximum(np.bincount(run, weight * room), 1e-200), -1, 1)
    return np.asarray(clipped - share[run] * room)


def _equal_parts(level: Floats, parts: int) -> Floats:
    return np.unique(np.quantile(level, np.arange(1, parts) / max(parts, 1), method="lower"))


def _totals(group: Index, values: Floats, groups: int = 0) -> Floats:
    return np.column_stack([np.bincount(group, column, groups) for column in values.T])


def _fit_curve(level: Floats, outcomes: Floats, weight: Floats) -> tuple[Floats, Floats]:
    """Return mean levels and outcomes, in groups of equal size or of equal level."""
    distinct, group = np.unique(level, return_inverse=True)
    are_codes = len(distinct) <= min(len(level) / 20, 1000) and not (distinct % 1).any()
    if not are_codes:
        parts = min(_MAX_KNOTS, max(3, len(level) // _ROWS_PER_KNOT))
        part = np.searchsorted(_equal_parts(level, parts), level)
        group = np.unique(part, return_inverse=True)[1]
    sums = _totals(group, np.column_stack([level, outcomes]) * weight[:, None])
    means = sums / np.bincount(group, weight)[:, None]
    return means[:, 0], means[:, 1:]


def _interpolate(level: Floats, knots: Floats, curve: Floats) -> Floats:
    return np.column_stack([np.interp(level, knots, values) for values in curve.T])


def telling_features(
    features: pa.Table, categorical: Collection[str], band: Index, residuals: Floats
) -> list[Bins]:
    """Return the features that vary, by how much of the residuals they explain beyond chance."""
    spread = residuals.std(axis=0)
    scaled = residuals / np.where(spread > 0, spread, 1)
    found = []
    for name, column in zip(features.column_names, features.columns, strict=True):
        bins = Bins.fit(name, column, categorical=name in categorical)
        index = bins.of(column)
        if index.min() < index.max():
            cell = band * bins.count + index
            rows = np.maximum(np.bincount(cell), 1)[:, None]
            excess = (_totals(cell, scaled) ** 2 - _totals(cell, scaled**2)) / rows
            found.append((excess.sum(), bins))
    return [bins for _, bins in sorted(found, key=lambda pair: -pair[0])]


@one_blas_thread()
def _ridge(cells: Index, size: int, residuals: Floats, weight: Floats) -> Floats:
    """Regress on indicators of `cells`, with the penalty that cross-validates best (GCV).

    `cells` is features × rows. The indicators' products are the weights that two cells share.
    """
    shared, weighted = np.zeros(size * size), residuals * weight[:, None]
    for one, other in combinations(cells, 2):
        np.add.at(shared, one * size + other, weight)
    alone = sum(np.bincount(feature, weight, size) for feature in cells)
    gram = shared.reshape(size, size) + np.diag(alone)
    strengths, directions = np.linalg.eigh(gram, UPLO="U")
    along = directions.T @ sum(_totals(feature, weighted, size) for feature in cells)
    damped = 1 / (strengths + _PENALTIES[:, None])
    left = (weighted * residuals).sum(axis=0) - (damped * (2 - strengths * damped)) @ along**2
    freedom = np.maximum(weight.sum() - damped @ strengths, 1e-9)
    best = np.argmin(left / freedom[:, None] ** 2, axis=0)
    return np.asarray(directions @ (damped[best].T * along))
