"""Numeric columns that hold one value, where they almost never did."""

import numpy as np

from driftgauge.api.reasons import Reason
from driftgauge.api.result import Finding
from driftgauge.profile.reference import Reference
from driftgauge.profile.summary import Profile
from driftgauge.verdict.wording import number

_FEWEST_ROWS = 12
_ALMOST_NEVER = 0.02


def stuck_columns(reference: Reference, profile: Profile, alpha: float) -> dict[int, Finding]:
    """Return a finding for each such column, by its index."""
    layout, counts, rows = reference.layout, profile.counts, profile.shape.count
    stuck = {}
    for index in np.flatnonzero((counts.low == counts.high) & (rows >= _FEWEST_ROWS)).tolist():
        column, before = layout.columns[index], reference.shape.bin_rows[layout.bins_of(index)]
        chance = (before.max() / before.sum()) ** rows[index]
        is_rare = reference.period_constant[:, index].mean() <= _ALMOST_NEVER
        if column.judged and is_rare and chance < alpha / len(layout.columns):
            value = number(counts.low[index], digits=6)
            stuck[index] = Finding(
                reason=Reason.STUCK_VALUE,
                labels={"feature": column.name},
                message=f"{column.name} is stuck at {value} in all {rows[index]:,} rows; "
                "it usually varies",
            )
    return stuck
