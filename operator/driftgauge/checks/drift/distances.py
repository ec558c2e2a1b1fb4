"""The distances that people know, from counts on the reference's bins. Larger is worse.

Each function measures many columns at once, whose bins lie end to end. It compares the values that
are not missing, and gives NaN for a column in which either side has none.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import rel_entr

from driftgauge.sources.values import Floats

Tally = NDArray[np.integer]
"""How many rows lie in each bin."""

_SMOOTHING_ROWS = 0.5


class Bins:
    """Says which bins are whose, given how many each column has."""

    def __init__(self, sizes: ArrayLike) -> None:
        self.sizes = np.asarray(sizes, np.intp)
        self.firsts = self.sizes.cumsum() - self.sizes

    def totals(self, values: Floats | Tally) -> Floats:
        """Return the sum of each column's `values`."""
        return np.asarray(np.add.reduceat(values, self.firsts))

    @np.errstate(invalid="ignore")
    def shares(self, rows: Floats | Tally) -> Floats:
        """Return each bin's share of its column's rows."""
        return np.asarray(rows / self.totals(rows).repeat(self.sizes))

    @np.errstate(invalid="ignore")
    def cumulative(self, rows: Tally) -> Floats:
        """Return the share of its column's rows in each bin and those below it."""
        totals, restarted = self.totals(rows), rows.astype(np.int64)
        restarted[self.firsts[1:]] -= totals[:-1].astype(np.int64)
        return np.asarray(restarted.cumsum() / totals.repeat(self.sizes))


def ks(bins: Bins, reference: Floats, window: Floats) -> Floats:
    """The largest gap between two `cumulative` distribution functions, in [0, 1].

    >>> ks(Bins([3]), np.array([0.5, 1, 1]), np.array([0, 0.25, 1])).tolist()
    [0.75]
    """
    return np.asarray(np.maximum.reduceat(np.abs(reference - window), bins.firsts))


def wasserstein(
    bins: Bins, reference: Floats, reference_means: Floats, window: Floats, means: Floats
) -> Floats:
    """The area between two `cumulative` functions, with each bin's rows standing at their mean.

    That is exact unless the two functions cross inside a bin, however far the outer bins reach.
    The mean of an empty bin may be any place in it.

    >>> wasserstein(Bins([2]), *np.array([[0.5, 1], [0, 1], [0, 1], [0, 100]])).tolist()
    [99.5]
    """
    first, second = np.minimum(reference_means, means), np.maximum(reference_means, means)
    below = np.zeros((2, len(window)))
    below[0, 1:], below[1, 1:] = reference[:-1], window[:-1]
    below[:, bins.firsts] = 0
    # Between a bin's two means, one function has taken its step and the other has not.
    between = np.where(reference_means < means, reference - below[1], below[0] - window)
    areas = np.abs(between) * (second - first)
    areas[1:] += np.abs(below[0, 1:] - below[1, 1:]) * (first[1:] - second[:-1])
    return bins.totals(areas)


def jensen_shannon(bins: Bins, reference: Tally, window: Tally) -> Floats:
    """The square root of the Jensen–Shannon divergence in bits, in [0, 1] (Lin, 1991).

    >>> jensen_shannon(Bins([2]), np.array([5, 0]), np.array([0, 9])).tolist()
    [1.0]
    """
    before, now = bins.shares(reference), bins.shares(window)
    middle = (before + now) / 2
    divergence = bins.totals(rel_entr(before, middle) + rel_entr(now, middle)) / np.log(4)
    return np.asarray(np.sqrt(divergence.clip(0, 1)))


@np.errstate(invalid="ignore")
def psi(bins: Bins, reference: Tally, window: Tally) -> Floats:
    """`Σ (now − before) · ln(now / before)`. A bin that one side lacks gets half a row there.

    >>> psi(Bins([2]), np.array([50, 50]), np.array([25, 75])).round(4).tolist()
    [0.2747]
    """
    used = (reference > 0) | (window > 0)
    before, now = (bins.shares(np.fmax(n, used * _SMOOTHING_ROWS)) for n in (reference, window))
    found = bins.totals(np.where(used, (now - before) * np.log(now / before), 0))
    return np.where((bins.totals(reference) > 0) & (bins.totals(window) > 0), found, np.nan)
