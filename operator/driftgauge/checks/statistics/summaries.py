"""The measurements that describe each column of a window."""

import numpy as np

from driftgauge.api.result import Measurement, measure
from driftgauge.checks.base import Observed
from driftgauge.checks.statistics.quantiles import quantiles
from driftgauge.profile.layout import Layout

_QUANTILES = {"p01": 0.01, "p25": 0.25, "p50": 0.5, "p75": 0.75, "p99": 0.99}
_LEVELS = np.array(list(_QUANTILES.values()))


def summaries(window: Observed, layout: Layout, present: set[str]) -> list[Measurement]:
    """Describe the columns that are `present` in the data. Of a vector, only its missing share."""
    counts, shape = window.counts, window.shape
    assert shape is not None
    is_constant = (counts.low == counts.high) & (shape.count > 1)
    by_name = {
        "mean": shape.mean.clip(counts.low, counts.high),
        "std": np.where(is_constant, 0, shape.deviations()),
        "min": counts.low,
        "max": counts.high,
        **dict(zip(_QUANTILES, quantiles(_LEVELS, window, layout).T, strict=True)),
        "missing_ratio": counts.buckets[0, layout.bucket_offsets[1:] - 1] / window.rows,
        "distinct": np.minimum(shape.distinct(), window.rows),
    }
    by_column = np.transpose(list(by_name.values())).tolist()
    measurements = []
    for name, (index, *_) in layout.features.items():
        values = dict(zip(by_name, by_column[index], strict=True))
        if layout.columns[index].name != name:
            values = {"missing_ratio": values["missing_ratio"]}
        if name in present:
            measurements += measure(values, feature=name)
    return measurements
