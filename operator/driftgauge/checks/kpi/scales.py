"""Take one window's KPIs to the scales on which they are judged, and back. Pure.

Most are judged as they are. A total of a month is judged as in a month of the usual length, and an
extreme on its straightened `Tail`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from driftgauge.checks.kpi.tail import Tail
from driftgauge.rows.slices import ALL_ROWS
from driftgauge.sources.values import Floats
from driftgauge.verdict.figures import Shift

_CHANGE_OF_UNIT = 100


@dataclass(frozen=True)
class Scales:
    """Arrays are `[slices, KPIs]`, or can be broadcast to that."""

    values: Floats
    variances: Floats
    rows: Floats
    factors: Floats
    """What each KPI is divided by, for the window's length."""
    tails: Mapping[int, Tail]
    """By the KPI's index."""

    def figures(self) -> tuple[Floats, Floats, Floats]:
        """Return the window's values, variances and rows, as the judge takes them."""
        variances, rows = self.variances / self.factors**2, self.rows.copy()
        for at, tail in self.tails.items():
            variances[:, at] = tail.variances(self.values[:, at], rows[:, at], variances[:, at])
            rows[:, at] = tail.steadying_rows(rows[:, at])
        return self.judged(self.values), variances, rows

    def judged(self, own: Floats) -> Floats:
        values = own / self.factors
        for at, tail in self.tails.items():
            values[:, at] = tail.straighten(values[:, at], self.rows[:, at])
        return values

    def own(self, judged: Floats | float) -> Floats:
        values = np.broadcast_to(judged, self.values.shape) * self.factors
        for at, tail in self.tails.items():
            values[:, at] = tail.restore(values[:, at], self.rows[:, at])
        return np.asarray(values)

    @np.errstate(invalid="ignore")
    def floors(self, share: Floats, expected: Floats) -> Floats:
        """Return how far a KPI goes by that `share` of its usual value, towards its own value."""
        usual = self.own(expected)
        step = np.where(self.values < usual, -share, share) * np.abs(usual)
        floors = np.abs(self.judged(usual + step) - expected)
        for at, tail in self.tails.items():
            slack = tail.slack(self.values[:, at], self.rows[:, at], usual[:, at])
            floors[:, at] = np.fmax(floors[:, at], slack)
        return np.nan_to_num(floors)

    def gross(self, expected: Floats) -> Floats:
        """Return the change that a band must show: to double, or for an extreme to another unit."""
        changes, usual = np.abs(expected), self.own(expected)
        for at, tail in self.tails.items():
            # An extreme may be all but 0 in any unit, so the start of its tail counts too.
            wild = _CHANGE_OF_UNIT * np.array([usual[:, at], tail.start])
            judged = tail.straighten(wild, self.rows[:, at])[:, ALL_ROWS]
            changes[at] = np.abs(judged - expected[at]).max()
        return changes

    def sentence(self, shift: Shift, number: int) -> str:
        """Word a shift in the slice `number`, in the KPI's own units."""
        names = ("value", "expected", "lower", "upper")
        own = {name: self.own(getattr(shift, name))[number, shift.figure] for name in names}
        return replace(shift, **own).amount_sentence()
