"""A window's quantiles, from its bins and its sample."""

import numpy as np

from driftgauge.checks.base import Observed
from driftgauge.profile.layout import Layout
from driftgauge.sources.values import Floats, numbers

_CROWDED_BIN = 0.005


def quantiles(levels: Floats, window: Observed, layout: Layout) -> Floats:
    """Return `[columns, levels]`, with NaN for a column that holds no number.

    A sample that holds every row gives them exactly. Otherwise the counts say which bin holds
    each. In a crowded bin the sample says where: after a change of unit, one holds all rows.
    """
    counts, shape = window.counts, window.shape
    assert shape is not None
    columns = np.flatnonzero(shape.count)
    totals, least, most = (each[columns, None] for each in (shape.count, counts.low, counts.high))
    ranks = levels * (totals - 1)
    # The bins of all columns lie end to end, so the rows of earlier columns come first.
    ends, earlier = shape.bin_rows.cumsum(), totals.cumsum(axis=0) - totals
    bins = ends.searchsorted(earlier + ranks.astype(np.int64), side="right")
    rows = shape.bin_rows[bins]
    within = np.minimum((ranks - (ends[bins] - earlier) + rows + 0.5) / rows, 1)
    is_last = bins + 1 == layout.bin_offsets[columns + 1, None]
    upper = np.where(is_last, np.inf, layout.bin_limits.take(bins + 1, mode="clip"))
    low, high = np.clip([layout.bin_limits[bins], upper], least, np.nextafter(most, np.inf))
    is_wide = np.nextafter(low, np.inf) < high
    found = low + within * (high - low) * is_wide

    is_crowded = is_wide & (rows > _CROWDED_BIN * totals)
    is_whole = len(window.sample) == window.rows
    for place in np.flatnonzero(is_crowded.any(axis=1) | is_whole):
        sample = np.sort(numbers(window.sample[layout.columns[columns[place]].name]))
        sample = sample[: sample.searchsorted(np.inf)]
        if len(sample) == totals[place, 0]:
            found[place] = np.interp(ranks[place], np.arange(len(sample)), sample)
            continue
        for level in np.flatnonzero(is_crowded[place]):
            limits = low[place, level], high[place, level]
            inside = np.r_[limits[0], sample[slice(*sample.searchsorted(limits))], limits[1]]
            rank = within[place, level] * (len(inside) - 1)
            found[place, level] = np.interp(rank, np.arange(len(inside)), inside)
    by_column = np.full((len(layout.columns), len(levels)), np.nan)
    by_column[columns] = np.minimum(found, most)
    return by_column
