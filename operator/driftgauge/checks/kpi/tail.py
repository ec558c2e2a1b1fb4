"""The scale on which an extreme, such as a maximum or a 99th percentile, is judged. Pure.

A few rows decide an extreme, so it goes far further by chance than a few weeks of its own values
show. But the reference's rows show it. The same aggregate over a thousand random groups of them has
a tail, to which a generalized Pareto distribution is fitted. That tail is then
*straightened*: values are bent so that it falls off exponentially. There, the k-th most extreme of
n rows has a known mean, variance and skew, whatever the data is.

`python -m benchmarks.extremes` measures the result. Its parts `development` and `real`
chose the constants.
"""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import digamma, gammaincinv, ndtri

from driftgauge.serialization import Array, Plain
from driftgauge.sources.values import Floats
from driftgauge.verdict.band import FEWEST_ROWS

_TAIL_SHARE = 0.25
"""This share of the groups makes up the tail."""
_FAR_SHARE, _HEAVY, _SURELY = 1 / 16, 0.3, 3
"""A Pareto shape above `_HEAVY` gives way to a fit of this share alone, where that is lighter by
so many standard errors."""
_DOUBT = 0.7
"""The tail is taken to be the heaviest whose log-likelihood is within this of the best one's."""
_BENDS = np.geomspace(0.01, 100, 41)
"""The bends that are tried, over the median excess: from exponential to far heavier than Cauchy."""
_CROWD, _CROWD_WIDTH = 7, 0.1
"""Where so many of the farthest values lie within this much of the mean excess, they have met a
limit, such as a timeout. An exponential tail does that once in a million."""
_SOFTNESS = 0.001
"""A tail that ends at zero is stretched only until this share of it is left, so zero is finite."""
_MANY_BEYOND = 16
"""With fewer rows beyond a quantile, most groups hold none of them, and so misjudge its spread."""
_SAME = 1e-6
"""Values that differ by this share differ by rounding."""
_LEVELS = np.geomspace(0.0005, 1, 64)
_RARE = 0.0005
"""About one KPI's budget for one side. An extreme's skew is allowed for at this probability."""


class Tail(Plain):
    """The tail of one KPI. Every array, given or returned, goes by slice."""

    depth: float
    """The share of the rows that lie beyond the value: 0 for a maximum."""
    side: Array
    """1 where the tail is of high values, and -1 where it is of low ones."""
    start: Array
    bend: Array
    """The Pareto shape over its scale. Positive for a heavy tail, negative for one that ends."""
    reach: Array
    """The mean excess over `start`, once straightened. 0 where the reference shows no tail."""
    usual_rows: Array
    spacing: Array
    """Of this many rows, one lies in the tail."""
    group_rows: Array
    body: Array
    """`[slices, _LEVELS]`: the quantiles of the groups' values, from the least extreme on."""

    @classmethod
    def learn(cls, depth: float, values: Floats, rows: Floats, groups: Floats) -> Self:
        """Learn from the reference's `[windows, slices]`. `groups` has a third axis."""
        slices = range(values.shape[1])
        fits = [_fit(depth, values[:, at], rows[:, at], groups[:, at]) for at in slices]
        names = ("side", "start", "bend", "reach", "usual_rows", "spacing", "group_rows", "body")
        arrays = map(np.array, zip(*fits, strict=True))
        return cls(depth=depth, **dict(zip(names, arrays, strict=True)))

    def straighten(self, values: Floats, rows: Floats) -> Floats:
        """Return extremes of so many `rows` as they are judged."""
        excess = self.side * (values - self.start)
        return self.start + self.side * _straight(excess, self._bend_at(excess)) - self._gain(rows)

    def restore(self, judged: Floats, rows: Floats) -> Floats:
        """Undo `straighten`."""
        excess = self.side * (judged + self._gain(rows) - self.start)
        return np.asarray(self.start + self.side * _curved(excess, self._bend_at(excess)))

    def variances(self, values: Floats, rows: Floats, between_groups: Floats) -> Floats:
        """Return the variances at which a normal tail reaches as far as the extreme's own.

        `between_groups` are those of any aggregate. They are right where many rows lie beyond.
        """
        rank = self._rank(rows)
        skewed = (digamma(rank) - np.log(gammaincinv(rank, _RARE))) / ndtri(_RARE)
        shrinking = np.maximum(1 + self.bend * self.side * (values - self.start), 1)
        ordinary = np.where(rank < _MANY_BEYOND, 0, between_groups / shrinking**2)
        # The least of a few rows that come close to zero grows as the rows get fewer.
        scarcity = np.where(self.bend < 0, np.maximum(self.spacing / np.maximum(rows, 1), 1), 1)
        return np.asarray(np.fmax((self.reach * skewed * scarcity) ** 2, ordinary))

    def slack(self, values: Floats, rows: Floats, usual: Floats) -> Floats:
        """Return how far from the `usual` value its size alone may take a window, as judged.

        The allowance for another number of rows may be off by as much as it is. And a few rows may
        hold none from the tail at all: the least of 30 small counts is often above zero.
        """
        slack = np.abs(self._gain(rows))
        if self.depth:
            return slack
        # All of so many groups stay below a quantile with the probability `level ** groups`.
        level = _RARE ** (self.group_rows / np.maximum(rows, 1))
        place = np.maximum(_LEVELS.searchsorted(level, side="right") - 1, 0)
        mildest = self.body[np.arange(len(place)), place]
        short = self.side * (self.straighten(usual, rows) - self.straighten(mildest, rows))
        is_short = self.side * (values - usual) <= _SAME * np.abs(usual - mildest)
        return np.asarray(np.fmax(slack, is_short * short * (1 + _SAME)))

    def steadying_rows(self, rows: Floats) -> Floats:
        """Return `Figures.rows`. More rows make a maximum no steadier, once it is in the tail."""
        return rows if self.depth else np.minimum(rows, np.maximum(self.spacing, FEWEST_ROWS))

    def _gain(self, rows: Floats) -> Floats:
        """Return how much further an extreme of `rows` goes than one of the usual number."""
        now, usual = (digamma(n + 1) - digamma(self._rank(n)) for n in (rows, self.usual_rows))
        return np.asarray(self.side * self.reach * (now - usual))

    def _bend_at(self, excess: Floats) -> Floats:
        """Short of a tail that leads away from zero, ratios count. So a smaller unit shows."""
        room = self.side * self.start
        leads_away = (room > self.reach / 2) & (self.reach > 0)
        return np.where(excess > 0, self.bend, leads_away / np.where(leads_away, room, 1))

    def _rank(self, rows: Floats) -> Floats:
        return 1 + self.depth * np.maximum(rows - 1, 0)


def _fit(depth: float, values: Floats, rows: Floats, groups: Floats) -> Sequence[ArrayLike]:
    """Return the arrays of a `Tail` for one slice."""
    known = ~np.isnan(values) & ~np.isnan(groups).all(axis=1)
    # Where each window is one row, such as a daily total, its maximum is no extreme.
    if not known.any() or np.median(rows[known]) < 2:
        return 1, 0, 0, 0, 1, 1, 1, _LEVELS * np.nan
    values, rows, groups = values[known], rows[known], groups[known]
    gaps = values - np.nanmean(groups, axis=1)
    side = -1 if (np.median(gaps) or gaps.mean()) < 0 else 1
    # A window whose every row was off must not pass for the tail. As in the judge, a tenth may be.
    middles = np.nanmedian(side * groups, axis=1)
    is_off = middles > np.median(side * values)
    is_off &= middles > np.sort(middles)[-1 - (len(values) + 3) // 10]
    outward = side * groups[~is_off]
    outward = outward[~np.isnan(outward)]

    start, bend, reach = _shape(outward, _TAIL_SHARE, is_quantile=depth > 0)
    if not depth and bend * reach > _HEAVY and _thins_out(outward, start, bend, reach):
        start, bend, reach = _shape(outward, _FAR_SHARE, is_quantile=False)
    spacing = rows[~is_off].sum() / (outward > start).sum() if reach else 1
    if depth:  # Its groups may hold only a sample of the rows.
        spacing = min(spacing, 1 / depth)
    group_rows, body = (
        rows[~is_off].sum() / len(outward),
        np.quantile(outward, _LEVELS, method="lower"),
    )
    return side, side * start, bend, reach, np.median(rows), spacing, group_rows, side * body


def _shape(outward: Floats, share: float, *, is_quantile: bool) -> tuple[float, float, float]:
    """Return the start, the bend and the reach of the tail that holds the highest `share`."""
    start = float(np.quantile(outward, 1 - share, method="lower"))
    excesses = outward[outward > start] - start
    if not len(excesses):
        return start, 0, 0
    bend, reach = _heaviest(excesses, room=-start)
    at_limit = excesses >= excesses.max() - _CROWD_WIDTH * excesses.mean()
    if bend > 0 and at_limit.sum() >= _CROWD:
        # A maximum is then nearly always at the limit, and half the reach still spans the tail.
        return start, 0, excesses.mean() / (1 if is_quantile else 2)
    return start, bend, reach


def _thins_out(outward: Floats, start: float, bend: float, reach: float) -> bool:
    """Return whether the far end is surely lighter than the fit, as with a second, slower mode."""
    straight = _straight(outward[outward > start] - start, np.array(bend))
    far = straight - np.quantile(straight, 1 - _FAR_SHARE / _TAIL_SHARE)
    far = far[far > 0]
    return bool(len(far) and far.mean() < reach * (1 - _SURELY / np.sqrt(len(far))))


def _heaviest(excesses: Floats, room: float) -> tuple[float, float]:
    """Return the bend and the reach of the heaviest tail that could have given `excesses`.

    `room` is how far off zero lies. No other end is believed: a sample never shows one for sure.
    """
    bends = _BENDS / np.median(excesses)
    if excesses.max() < room:
        bends = np.r_[-np.linspace(1, 0.1, 10) / room, bends]
    reaches = _straight(excesses, bends[:, None]).mean(axis=1)
    likelihoods = -len(excesses) * (np.log(reaches) + bends * reaches)
    chosen = np.flatnonzero(likelihoods >= likelihoods.max() - _DOUBT)[-1]
    return bends[chosen], reaches[chosen]


@np.errstate(invalid="ignore", over="ignore")
def _straight(excesses: Floats, bend: Floats) -> Floats:
    """Return `log(1 + bend · excess) / bend`, but go on past the end of a tail that has one."""
    logarithm = np.arcsinh((1 + bend * excesses) / _SOFTNESS) - np.arcsinh(1 / _SOFTNESS)
    return np.where(bend == 0, excesses, logarithm / bend)


@np.errstate(all="ignore")
def _curved(straight: Floats, bend: Floats) -> Floats:
    """Undo `_straight`."""
    ratio = _SOFTNESS * np.sinh(straight * bend + np.arcsinh(1 / _SOFTNESS))
    return np.where(bend == 0, straight, (ratio - 1) / bend)
