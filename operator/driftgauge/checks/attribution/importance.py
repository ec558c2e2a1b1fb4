"""Importance shares of whole windows, with their sampling error.

Windows are explained together, so that small ones share calls of the model. A window's result
does not depend on which others it is explained with.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from driftgauge.api.checks.attribution import AttributionSpec
from driftgauge.checks.attribution import kernel, shap_backend
from driftgauge.checks.attribution.pool import CALL_VALUES, Pool
from driftgauge.checks.attribution.sampling import (
    Indices,
    by_output,
    choose_rows,
    deal_background,
    leverage,
)
from driftgauge.errors import InsufficientDataError
from driftgauge.models.model import Model
from driftgauge.serialization import Array, Plain
from driftgauge.sources.values import Floats

FEWEST_ROWS = 12
TOO_SMALL_A_REFERENCE = f"Attribution needs {FEWEST_ROWS} reference rows that the model can score."
RESAMPLES = 400
_BLOCKS = 250
_BACKGROUND_ROWS = (500, 10_000)
_LEAST_KEPT = 0.1


class Importances(Plain):
    """Each feature's share of the mean absolute SHAP value. All are zero if the model is flat."""

    shares: Array
    resampled: Array
    """The shares in each of `RESAMPLES` bootstrap samples of the rows."""
    variety: Array
    """For each feature, the share of rows that do not hold its commonest value."""
    answered: int
    """How many of the rows the model has an output for."""
    explained: int
    model_rows: int


def candidates_for(rows: int) -> int:
    """Return among how many rows, by their output, the `rows` to explain are chosen."""
    return min(10 * rows, 100_000)


def background_rows_for(features: int) -> int:
    """Return the default of `backgroundRows`: fewer where each of them costs more.

    >>> [background_rows_for(features) for features in (5, 19, 200)]
    [20, 20, 4]
    """
    return 2 * int(np.clip(round(190 / features), 2, 10))


@dataclass(frozen=True)
class Explainer:
    """Measures importances against a background drawn from the reference."""

    model: Model
    reference: pa.Table
    """The model's inputs, in hash order."""
    features: Sequence[str]
    """The inputs that share the importance."""
    settings: AttributionSpec
    _known: list[Floats] = field(default_factory=list, init=False)
    """The background's outputs, once the model has given them."""

    @property
    def background(self) -> pa.Table:
        return self.reference[: int(np.clip(candidates_for(self.settings.rows), *_BACKGROUND_ROWS))]

    def importances(self, windows: Sequence[pa.Table], rows: int) -> Iterator[Importances | None]:
        """Explain `rows` rows of each window, which is in hash order. None if it has too few."""
        group: list[pa.Table] = []
        for window in windows:
            group.append(window[: candidates_for(rows)])
            if sum(map(len, group)) * self.background.num_columns >= CALL_VALUES:
                yield from self._together(group, rows)
                group = []
        if group:
            yield from self._together(group, rows)

    def _together(self, windows: list[pa.Table], rows: int) -> Iterator[Importances | None]:
        is_background = len(windows) == 1 and windows[0].equals(self.background)
        tables = windows if is_background else [self.background, *windows]
        pool = Pool(self.model, tables, self._known)
        self._known[:] = [pool.outputs[: len(self.background)]]
        answered = [pool.answered(table) for table in range(len(tables))][-len(windows) :]
        large = [usable for usable in answered if len(usable) >= FEWEST_ROWS]
        totals = iter(zip(*self._totals(pool, large, rows), strict=True) if large else [])
        kept = [self.background.column_names.index(name) for name in self.features]
        for window, usable in zip(windows, answered, strict=True):
            if len(usable) < FEWEST_ROWS:
                yield None
                continue
            blocks, cost = next(totals)
            blocks = blocks[: min(len(usable), rows), :, kept]
            yield Importances(
                shares=_shares(blocks.sum(axis=0)),
                resampled=_shares(_resampled(blocks)),
                variety=np.array([_variety(pool.values[usable, column]) for column in kept]),
                answered=len(usable),
                explained=min(len(usable), rows),
                model_rows=int(cost) + len(window) + len(self.background),
            )

    def _totals(self, pool: Pool, windows: list[Indices], rows: int) -> tuple[Floats, Floats]:
        """Sum absolute SHAP values into blocks of rows: (windows, blocks, 2, features).

        The first of the two sums is of the estimate, the second of estimates from half the draws.
        """
        features = self.background.num_columns
        strata = (self.settings.background_rows or background_rows_for(features)) // 2
        background = pool.answered(0)
        if len(background) < FEWEST_ROWS:
            raise InsufficientDataError(TOO_SMALL_A_REFERENCE)
        background = background[by_output(pool.outputs[background])]
        sizes = leverage(pool.outputs[background])
        plans = []
        for number, usable in enumerate(windows):
            chosen, weights = choose_rows(pool.outputs[usable], rows)
            places = np.arange(len(chosen))
            dealt, shares = deal_background(sizes, len(chosen), strata)
            owner = np.full(len(chosen), number)
            plans.append((owner, weights, usable[chosen], places, background[dealt], shares))
        owners, weights, explained, places, *hands = map(np.concatenate, zip(*plans, strict=True))

        totals = np.zeros((len(windows), min(places.max() + 1, _BLOCKS), 2, features))
        costs, done = np.zeros(len(windows)), 0
        estimator = shap_backend if self.settings.estimator == "shap" else kernel
        for halves, cost in estimator.explain(pool, explained, places, *hands):
            run = slice(done, done + len(halves))
            done = run.stop
            both = np.stack([np.abs(halves.mean(axis=1)), np.abs(halves).mean(axis=1)], axis=1)
            weighted = both.sum(axis=3) * weights[run, None, None]
            np.add.at(totals, (owners[run], places[run] % _BLOCKS), weighted)
            np.add.at(costs, owners[run], cost)
        return totals, costs


def _shares(totals: Floats) -> Floats:
    """Remove the part of each absolute value that is noise, and normalise.

    Noise adds its variance to the square of a mean absolute value (exactly so where both are
    normal), and half the draws have twice the variance.
    """
    whole, half = totals[..., 0, :], totals[..., 1, :]
    ratio = np.divide(half, whole, out=np.ones_like(whole), where=whole > 0)
    signal = whole * np.sqrt(np.maximum(2 - ratio**2, _LEAST_KEPT**2))
    total = signal.sum(axis=-1, keepdims=True)
    return np.divide(signal, total, out=np.zeros_like(signal), where=total > 0)  # type: ignore[no-any-return]


def _resampled(blocks: Floats) -> Floats:
    size = len(blocks)
    counts = np.random.default_rng(0).multinomial(size, np.full(size, 1 / size), RESAMPLES)
    return np.tensordot(counts.astype(np.float64), blocks, 1)


def _variety(values: Indices) -> float:
    return float(1 - np.bincount(values + 1).max() / len(values))
