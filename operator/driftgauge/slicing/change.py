"""Does one slice hold a change? Pure.

A change is a rise in the share of rows that are *hit*: missing, far out, wrongly predicted. Each
slice has a usual share of its own, which the reference shows. If the change is everywhere, the same
part of every slice's other rows has been hit too. A slice gains where its part is larger.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import rel_entr

from driftgauge.slicing.conditions import Axis, distance
from driftgauge.slicing.search import Search, Slice
from driftgauge.sources.values import Flags, Floats

_BEYOND_CHANCE = 3.0
"""By how much a slice's gain must exceed its cost. `benchmarks/where.py` chose this and the next
three, on seeds other than those that it reports."""
_MOST_OF_THE_CHANGE = 0.7
_STANDS_OUT = 4
"""How many times more of the slice's rows were hit than of the others."""
_MOVED_ALIKE = 0.5
"""Other rows moved too if their mean went this part of the way that the slice's did."""
_MOVED_IN_THE_SLICE, _MOVED_IN_THE_REST = 1 / 3, 0.2
"""Kolmogorov–Smirnov distances of predictions from the reference's. On census rows, faults in all
predictions gave at least 0.38 and 0.22, and faults in a slice at most 0.06 in the rest."""
_LARGEST_SLICE = 0.65
_PRIOR_ROWS = 20
"""A slice with few rows in the reference borrows this many at the share of all rows."""


@dataclass(frozen=True)
class Change:
    """Arrays have the window's rows, and then the reference's."""

    hit: Flags
    weights: Floats
    """Zero for a row that the share leaves out."""
    is_now: Flags
    usual: float
    """The share of all rows that would be hit in a usual window. The reference may be stale."""
    amounts: Floats | None = None
    """The numbers themselves, where a row is hit by lying beyond a cut."""
    usual_middle: float | None = None
    """Their median in recent windows."""
    predictions: Floats | None = None
    """Each row's, where a row is hit by its loss."""

    @cached_property
    def sums(self) -> Floats:
        """The rows and the hits of the window, and then those of the reference."""
        now, before = self.weights * self.is_now, self.weights * ~self.is_now
        return np.array([now, now * self.hit, before, before * self.hit])

    @cached_property
    def _totals(self) -> Floats:
        return np.asarray(self.sums.sum(axis=1, keepdims=True))

    def sides(self, sums: Floats) -> tuple["_Side", "_Side"]:
        return self._side(sums), self._side(self._totals - sums)

    def gain(self, sums: Floats) -> Floats:
        inside, outside = self.sides(sums)
        everywhere = np.maximum((inside.excess + outside.excess) / (inside.room + outside.room), 0)
        gain = inside.misfit(everywhere) + outside.misfit(everywhere)
        # A fault only adds hits, so there is nothing to gain from the others having too few.
        gain -= outside.misfit(np.maximum(outside.part_hit, 0))
        is_small = inside.rows <= _LARGEST_SLICE * self._totals[0]
        return np.where((inside.part_hit > everywhere) & is_small, gain, 0)

    def _side(self, sums: Floats) -> "_Side":
        rows, hits, rows_before, hits_before = sums
        overall, usual = self._totals[3, 0] / max(self._totals[2, 0], 1), self.usual
        own = (hits_before + _PRIOR_ROWS * overall) / (rows_before + _PRIOR_ROWS)
        if usual < overall:
            return _Side(rows, hits, own * usual / overall)
        return _Side(rows, hits, own + (1 - own) * (usual - overall) / max(1 - overall, 1e-9))


@dataclass(frozen=True)
class Located:
    where: str
    rows: Flags
    share: float
    """The part of the change that the slice holds."""


def slice_holding(change: Change, axes: Sequence[Axis]) -> Located | None:
    """Return the slice that holds most of a change; None where it is everywhere, or by chance."""
    if not 0 < change.sums[1].sum() < change.sums[0].sum():
        return None
    found = Search(axes, change.sums, change.gain).best()
    if found is None or found.score < _BEYOND_CHANCE:
        return None
    if change.amounts is not None:
        found = _widened(found, change)
        if _moved_alike(change, found.rows, ~found.rows):
            return None
    rows = found.rows
    if _predictions_moved_everywhere(change, rows):
        return None
    inside, outside = change.sides(change.sums[:, rows].sum(axis=1, keepdims=True))
    held, elsewhere = inside.excess.item(), max(outside.excess.item(), 0)
    stands_out = inside.part_hit.item() >= _STANDS_OUT * outside.part_hit.item()
    if not (stands_out and held >= _MOST_OF_THE_CHANGE * (held + elsewhere) > 0):
        return None
    return Located(found.sql, rows, held / (held + elsewhere))


@dataclass(frozen=True)
class _Side:
    """The rows inside each of some slices, or those outside."""

    rows: Floats
    hits: Floats
    usual: Floats
    """The share that is usually hit."""

    @property
    def excess(self) -> Floats:
        return self.hits - self.rows * self.usual

    @property
    def room(self) -> Floats:
        return np.maximum(self.rows * (1 - self.usual), 1e-9)

    @property
    def part_hit(self) -> Floats:
        """Of the rows that are not usually hit."""
        return self.excess / self.room

    def misfit(self, part_hit: Floats) -> Floats:
        """Return the log-likelihood that is lost by supposing that this part was hit."""
        share = np.clip(self.usual + part_hit * (1 - self.usual), 1e-6, 1 - 1e-6)
        hits, misses = np.maximum(self.hits, 0), np.maximum(self.rows - self.hits, 0)
        rows = np.maximum(hits + misses, 1e-9)
        return np.asarray(rel_entr(hits, rows * share) + rel_entr(misses, rows * (1 - share)))


def _widened(found: Slice, change: Change) -> Slice:
    """Drop a condition that leaves out rows which moved too, only not beyond the cut."""
    if len(found.conditions) == 1:
        return found
    for condition in sorted(found.conditions, key=lambda each: each.rows.sum()):
        if _moved_alike(change, found.rows, condition.rows & ~found.rows):
            return replace(found, conditions=(condition,))
    return found


@np.errstate(divide="ignore", invalid="ignore")
def _moved_alike(change: Change, rows: Flags, others: Flags) -> bool:
    """Return whether `others` moved by a like amount, or by a like factor, as `rows` did."""
    amounts, counts = change.amounts, change.weights > 0
    assert amounts is not None
    before = counts & ~change.is_now
    groups = [part & side for part in (rows, others) for side in (before, counts & change.is_now)]
    if not all(group.any() for group in groups):
        return False
    # A few extreme values must not decide a mean.
    means = np.array([_trimmed_mean(amounts[g], change.weights[g]) for g in groups]).reshape(2, 2)
    if change.usual_middle is not None:
        means[:, 0] += change.usual_middle - np.median(amounts[before])
    steps, factors = means[:, 1] - means[:, 0], np.log(means[:, 1] / means[:, 0])
    return any(moves[1] / moves[0] >= _MOVED_ALIKE for moves in (steps, factors))


def _predictions_moved_everywhere(change: Change, rows: Flags) -> bool:
    """Return whether the predictions moved far in `rows`, and in the other rows too.

    If all scores are halved, the loss rises only where the positives are, but the fault is in
    every row.
    """
    predictions, counts = change.predictions, change.weights > 0
    if predictions is None:
        return False
    now, before = counts & change.is_now, counts & ~change.is_now
    _, cells = np.unique(predictions, return_inverse=True)
    inside, rest = (distance(cells[part & now], cells[part & before]) for part in (rows, ~rows))
    return inside >= _MOVED_IN_THE_SLICE and rest >= _MOVED_IN_THE_REST


def _trimmed_mean(values: Floats, weights: Floats) -> float:
    return float(np.average(values.clip(*np.quantile(values, [0.05, 0.95])), weights=weights))
