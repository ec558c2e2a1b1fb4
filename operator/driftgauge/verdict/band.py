"""Learn what is usual for some figures, and compare a window's with it. Pure.

This is where each scale meets the rule: how its values are made steady, what variance they have by
chance, and how `minChange` becomes a floor.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property

import numpy as np

from driftgauge.rows.slices import ALL_ROWS
from driftgauge.serialization import Array, Plain
from driftgauge.sources.values import Floats
from driftgauge.verdict import rule
from driftgauge.verdict.figures import Figures, Scale
from driftgauge.verdict.shares import (
    cautious_variance,
    rarity_bias,
    rarity_spread,
    share_of,
    stabilized,
)
from driftgauge.verdict.usual import ENOUGH_WINDOWS, Expectation, Usual, learn, median

FEWEST_ROWS = 10
"""A share or a mean of fewer rows is not judged."""

RARE_SHARE, RARE_FLOOR = 0.001, 1 / 3
"""A share this rare has this much of the floor, so that a fault in a few of many rows is found."""
_OUTCOME_WINDOWS = 1000
_WIDE_SWING = 0.1
"""A variance between windows at which a share of one half strays by about 15 points."""


class Band(Plain):
    """What is usual for one set of figures."""

    usual: list[Usual]
    """For all rows, and then for the segments, which may have been counted in fewer windows."""
    varies: Array
    """`[figures]`: whether the reference has enough windows to show how they differ."""
    rows: Array
    """`[slices, figures]`: the rows behind each in a reference window, as a harmonic mean."""
    total_rows: Array
    outcomes: Array = np.empty(0)
    """For an outcome, `[2, windows, figures]`: each window's change and sampling variance."""
    rarity: Array
    """For a share: the lesser of it and its complement, over the whole reference."""

    def compare(
        self, figures: Figures, start: datetime | None, alpha: float, min_change: float | None
    ) -> rule.Verdict:
        """Judge one window's figures. `min_change` is the user's, if they set one."""
        expected = Expectation.stacked([usual.at(start) for usual in self.usual], len(self.varies))
        values, rows = (_padded(a, len(self.rows)) for a in (figures.values, _rows_of(figures)))
        too_few = rows < FEWEST_ROWS
        if figures.scale is not Scale.SHARE:
            # Where windows of a row or two are the rule, such as daily totals, they are judged.
            normally_small = rows[ALL_ROWS] >= self.rows[ALL_ROWS] / 2
            too_few[ALL_ROWS] &= ~normally_small
        values = steadied(figures.scale, np.where(too_few, np.nan, values))
        floors = self.floors(figures, min_change, expected.value)
        if figures.scale is Scale.SHARE:
            variances = cautious_variance(values, rows, expected.value, self.total_rows)
            # Small reference windows expect too little of a rare share, unless this is as small.
            floors = floors + np.fmax(self._bias - rarity_bias(self.rarity, rows), 0)
        else:
            variances = self._variances(figures, values, rows, expected)
        return _judge(figures, expected, values, variances, floors, alpha)

    @cached_property
    def _bias(self) -> Floats:
        return rarity_bias(self.rarity, self.rows)

    def floors(self, figures: Figures, min_change: float | None, expected: Floats) -> Floats:
        """Return the smallest change that matters, on the scale where figures are judged."""
        change = np.asarray(figures.min_change if min_change is None else min_change, float)
        if min_change is None and figures.doubles_when_unsure:
            change = change * np.where(self.varies, 1, 2)
        if figures.scale is Scale.SHARE:
            change = change * np.where(self.rarity <= RARE_SHARE, RARE_FLOOR, 1)
        if figures.floor:
            return figures.floor(change, expected)
        unit = np.abs(expected) if figures.scale is Scale.AMOUNT else np.ones_like(expected)
        return np.asarray(change * unit)

    def _variances(
        self, figures: Figures, values: Floats, rows: Floats, expected: Expectation
    ) -> Floats:
        if figures.variances is None:
            return np.ones_like(values)
        own = _padded(figures.variances, len(values))
        if figures.scale is Scale.AMOUNT:
            is_one_sided = np.isnan(np.asarray(figures.ideal, float))
            own = np.where(is_one_sided, _on_root_scale(own, values, expected.value), own)
        if figures.rows is None:
            return own
        # A window with no conversion has no spread of its own, and one with a freak order has far
        # more than the reference knows of. Either would alert by chance on the smaller variance.
        fewer_rows = np.nan_to_num(self.rows / np.maximum(rows, 1), nan=1)
        inherited = expected.sampling * fewer_rows
        return np.asarray(np.fmax(own, inherited))


def compare_mean(
    figures: Figures,
    one: Expectation,
    mean: Floats,
    variance: Floats,
    windows: Array,
    floors: Floats,
    alpha: float,
) -> rule.Verdict:
    """Judge the `mean` change of several `windows`, given what is expected of `one`.

    A week of windows has outlasted its swings, so only the choice of rows is left as chance.
    """
    swing = np.where(windows < ENOUGH_WINDOWS, 1 / windows, 0)
    several = replace(
        one,
        between=one.between * swing,
        scatter=one.scatter * swing,
        lowest=one.lowest * swing,
        highest=one.highest * swing,
    )
    return _judge(figures, several, one.value + mean, variance, floors, alpha)


def _judge(
    figures: Figures,
    expected: Expectation,
    values: Floats,
    variances: Floats,
    floors: Floats,
    alpha: float,
) -> rule.Verdict:
    is_segment = np.arange(len(values))[:, None] != ALL_ROWS
    return rule.judge(
        expected,
        values,
        variances,
        alpha=alpha * figures.budget,
        min_change=floors,
        direction=figures.direction,
        ideal=figures.ideal,
        # Segments share half of the budget, so that they do not blunt the test of all rows.
        weights=np.where(is_segment, 1, max(1, len(values) - 1)),
    )


def learn_band(
    windows: Sequence[Figures], starts: Sequence[datetime | None], min_change: float | None
) -> Band:
    """Learn from the figures of the reference's windows, oldest first."""
    slices = max(len(figures.values) for figures in windows)
    present, inverse_rows, total_rows, hits = np.zeros((4, slices, windows[0].values.shape[1]))
    for figures in windows:
        has_value, own = ~np.isnan(figures.values), slice(len(figures.values))
        is_counted = has_value & ~np.isnan(_rows_of(figures))
        rows = np.where(is_counted, _rows_of(figures), 0)
        present[own] += has_value
        inverse_rows[own] += is_counted / np.maximum(rows, 1)
        total_rows[own] += rows
        hits[own] += np.where(is_counted, figures.values, 0) * rows
    first, shares = windows[0], hits / np.maximum(total_rows, 1)
    if first.scale is Scale.SHARE and len(windows) > 1 and _is_sparse(windows):
        pooled = replace(first, values=np.where(total_rows > 0, shares, np.nan), rows=total_rows)
        return learn_band([pooled], [None], min_change)

    windows_of_subject = np.zeros(first.owners.max() + 1)
    np.maximum.at(windows_of_subject, first.owners, present[ALL_ROWS])
    band = Band(
        usual=[],
        varies=windows_of_subject[first.owners] >= ENOUGH_WINDOWS,
        rows=present / np.where(inverse_rows > 0, inverse_rows, np.nan),
        total_rows=total_rows,
        rarity=np.minimum(shares, 1 - shares),
    )
    all_rows, segments = slice(0, 1), slice(1, slices)
    for part in [all_rows, segments] if slices > 1 else [all_rows]:
        held = [i for i, each in enumerate(windows) if not np.isnan(each.values[part]).all()]
        held = held or [next(i for i, each in enumerate(windows) if len(each.values) == slices)]
        chosen = [windows[index] for index in held]
        band.usual.append(_learn(band, chosen, [starts[index] for index in held], part, min_change))
    if first.scale is not Scale.AMOUNT:
        return band
    newest = list(zip(windows, starts, strict=True))[-_OUTCOME_WINDOWS:]
    changes = [each.values[ALL_ROWS] - band.usual[0].at(start).value for each, start in newest]
    variances = [each.variances[ALL_ROWS] for each, _ in newest if each.variances is not None]
    return band.model_copy(update={"outcomes": np.array([changes, np.nan_to_num(variances)])})


def steadied(scale: Scale, values: Floats) -> Floats:
    """Return `values` on the scale where they are judged."""
    return stabilized(values) if scale is Scale.SHARE else values


def in_own_units(scale: Scale, steady: Floats) -> Floats:
    """Undo `steadied`."""
    return share_of(steady) if scale is Scale.SHARE else steady


def _learn(
    band: Band,
    windows: Sequence[Figures],
    starts: Sequence[datetime | None],
    part: slice,
    min_change: float | None,
) -> Usual:
    """Learn the figures of the slices `part`."""
    first, shape = windows[0], band.rows[part].shape
    # With hundreds of segments, shares are the largest arrays of a run.
    precision = np.float32 if first.scale is Scale.SHARE else np.float64
    values, variances = np.ones((2, len(windows), *shape), precision)
    for index, figures in enumerate(windows):
        values[index] = steadied(figures.scale, figures.values[part])
        if figures.scale is Scale.SHARE:
            rows = _rows_of(figures)[part]
            variances[index] = rarity_spread(band.rarity[part], rows) / np.maximum(rows, 1)
        elif figures.variances is not None:
            # One row shows no spread; all that such windows differ by is the usual variation.
            variances[index] = np.nan_to_num(figures.variances[part], nan=0.0, posinf=np.inf)
    if first.min_coverage:
        values[:, np.isnan(values).mean(axis=0) > 1 - first.min_coverage] = np.nan
    typical = np.zeros(band.rows.shape)
    if first.scale is not Scale.SHARE:
        typical[part] = np.nan_to_num(median(np.abs(values)))
    floors = band.floors(first, min_change, typical)[part]
    flat = len(windows), -1
    usual = learn(values.reshape(flat), variances.reshape(flat), starts, floors.ravel())
    if first.swings is None:
        return usual
    # Where whole windows swing, as with the weather, a quiet tail has only been lucky so far.
    between = usual.between.reshape(shape)
    widest = np.zeros((len(first.subjects), len(between)))
    np.maximum.at(widest, first.owners, (between * first.swings).T)
    swing = widest.T[:, first.owners] * first.swings
    shared = swing * np.minimum(swing / _WIDE_SWING, 1)
    return usual.model_copy(update={"between": np.maximum(between, shared).ravel()})


def _is_sparse(windows: Sequence[Figures]) -> bool:
    """Whether the windows hold too few rows to show how a share varies."""
    sizes = [np.nan_to_num(_rows_of(figures)[ALL_ROWS]).max() for figures in windows]
    return bool(np.median(sizes) < FEWEST_ROWS)


def _rows_of(figures: Figures) -> Floats:
    return np.full(figures.values.shape, np.nan) if figures.rows is None else figures.rows


def _padded(values: Floats, slices: int) -> Floats:
    """Return `values` with a row for each of the band's slices."""
    if len(values) >= slices:
        return values[:slices]
    return np.pad(values, ((0, slices - len(values)), (0, 0)), constant_values=np.nan)


def _on_root_scale(variances: Floats, values: Floats, expected: Floats) -> Floats:
    """Return the variances that make a rise a test of square roots.

    Counts, sums and errors spread more as they grow, so on the plain scale a rise widens the very
    band that should catch it. One freak row still moves a figure by at most two deviations.

    >>> _on_root_scale(np.full(3, 16.0), np.array([4.0, 1.0, -4.0]), np.ones(3)).tolist()
    [9.0, 16.0, 16.0]
    """
    rose = (values > expected) & (expected > 0)
    ratio = np.divide(expected, values, out=np.ones_like(values), where=rose)
    return np.asarray(variances * ((1 + np.sqrt(ratio)) / 2) ** 2)
