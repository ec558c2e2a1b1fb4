"""A window's quantiles, from its bins and its sample."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def quantiles(
    levels: Floats, bin_rows: NDArray[np.int64], limits: Floats, sample: Floats
) -> list[float]:
    """Return the quantiles of a column whose bin `i` lies in `limits[i : i + 2]`.

    A sorted `sample` that holds every row gives them exactly. Otherwise the counts say which bin
    holds each, and the sample says where in it: after a change of unit, one bin holds all rows.
    """
    total = int(bin_rows.sum())
    ranks = levels * (total - 1)
    if len(sample) == total:
        return list(np.interp(ranks, np.arange(total), sample))
    ends = np.cumsum(bin_rows)
    found = []
    for rank, index in zip(ranks, ends.searchsorted(ranks, side="right"), strict=True):
        low, high = limits[index : index + 2]
        inside = np.r_[low, sample[sample.searchsorted(low) : sample.searchsorted(high)], high]
        within = (rank - ends[index] + bin_rows[index] + 0.5) / bin_rows[index]
        value = float(np.interp(within * (len(inside) - 1), np.arange(len(inside)), inside))
        found.append(float(low) if np.nextafter(low, np.inf) >= high else value)
    return found
