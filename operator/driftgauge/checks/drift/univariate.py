"""The default verdict: has any share of any column moved, in all rows or in a segment?"""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from driftgauge.api.reasons import Reason
from driftgauge.api.result import Finding
from driftgauge.checks.drift.shares import Shares
from driftgauge.profile.encoding import Encoded
from driftgauge.profile.layout import UNSEEN, Layout
from driftgauge.profile.reference import Reference
from driftgauge.profile.summary import Profile
from driftgauge.verdict import rule
from driftgauge.verdict.shares import (
    cautious_variance,
    rarity_bias,
    rarity_spread,
    share_of,
    stabilized,
)
from driftgauge.verdict.wording import listed, number, percent, percent_range, quoted

Floats = NDArray[np.float64]

FEWEST_ROWS = 10
_WIDE_SWING = 0.1
"""A variance between windows at which a share of one half strays by about 15 points."""
_RARE_SHARE = 0.001
_RARE_FLOOR = 1 / 3
_SEGMENTS_NAMED = 3
_STANDS_OUT = 1.5
_STUCK_ROWS = 12
_ALMOST_NEVER = 0.02


@dataclass(frozen=True)
class Judged:
    """`[groups, columns]` arrays, and the findings with their sizes."""

    p_value: Floats
    """NaN where the column was not judged."""
    drifted: NDArray[np.bool_]
    findings: list[tuple[float, Finding]]


def is_sparse(reference: Reference) -> bool:
    """Whether the reference's windows hold too few rows to show how a share varies."""
    return bool(np.median(reference.period_rows) < FEWEST_ROWS)


class Univariate:
    """Tests run along one axis: every share of all rows, then of each segment in turn."""

    def __init__(self, reference: Reference, min_change: float) -> None:
        self.reference, self.layout = reference, reference.layout
        self.shares = shares = Shares(reference.layout, reference.cells[0])
        hits, self._known_rows = shares.count(reference.cells, in_reference=True)
        known = hits / np.maximum(self._known_rows, 1)
        self._floor = min_change * np.where(
            np.minimum(known, 1 - known) <= _RARE_SHARE, _RARE_FLOOR, 1
        )
        # Categories count as common partly by luck, so the rest look rarer here than they are.
        luck = [self._luck(share.column) for share in shares.all]
        likely = np.minimum(known + np.minimum(known, luck), 1)
        self._floor += shares.uncommon * (stabilized(likely, 1)[0] - stabilized(known, 1)[0])
        self._rarity = np.minimum(known, 1 - known)
        windows = 1 if is_sparse(reference) else len(reference.periods)
        self._bias = rarity_bias(self._rarity, self._known_rows / windows)
        self._directions = np.tile(np.where(shares.novelty, "up", "both"), len(self.layout.groups))

    def learn(self) -> rule.Usual:
        windows, starts = (
            self.reference.period_cells,
            [p.local_start for p in self.reference.periods],
        )
        if is_sparse(self.reference):
            windows, starts = self.reference.cells[None], [None]
        # With hundreds of segments these are the largest arrays of a run.
        values, variances = np.empty((2, len(windows), self._floor.size), np.float32)
        for index, cells in enumerate(windows):
            hits, rows = self.shares.count(cells, in_reference=True)
            value, variance = stabilized(hits, rows)
            values[index] = value.ravel()
            variances[index] = (variance * rarity_spread(self._rarity, rows)).ravel()
        usual = rule.learn(values, variances, starts, self._floor.ravel())
        # Where whole windows swing, as with the weather, a quiet tail has only been lucky so far.
        between = usual.between.reshape(len(self.layout.groups), -1) * self.shares.ordinary
        largest = np.zeros((len(between), len(self.layout.columns)))
        np.maximum.at(largest.T, self.shares.column, between.T)
        swing = largest[:, self.shares.column] * self.shares.ordinary
        shared = swing * np.minimum(swing / _WIDE_SWING, 1)
        return usual.model_copy(update={"between": np.maximum(usual.between, shared.ravel())})

    def judge(
        self,
        usual: rule.Usual,
        profile: Profile,
        start: datetime | None,
        alpha: float,
        absent: list[int],
    ) -> Judged:
        """`absent` are the columns that the data lacks, which is `statistics`' finding."""
        hits, rows = self.shares.count(profile.counts.cells)
        rows = np.where((rows >= FEWEST_ROWS) & ~np.isin(self.shares.column, absent), rows, 0)
        values = stabilized(hits, rows)[0].ravel()
        variances = cautious_variance(
            values, rows.ravel(), usual.expected(start), self._known_rows.ravel()
        )
        # Segments get half of the budget, so that having many does not blunt the test of all rows.
        groups, tests = hits.shape
        weights = np.repeat([max(1, groups - 1), *[1] * (groups - 1)], tests)
        # Small reference windows expect too little of a rare share, unless this one is as small.
        floor = self._floor + np.maximum(self._bias - rarity_bias(self._rarity, rows), 0)
        verdict = rule.judge(
            usual,
            values,
            variances,
            start,
            alpha=alpha,
            min_change=floor.ravel(),
            direction=self._directions,
            weights=weights,
        )
        p_value = np.full((groups, len(self.layout.columns)), np.nan)
        columns, firsts = np.unique(self.shares.column, return_index=True)
        p_value[:, columns] = verdict.least_p_values(
            (firsts + tests * np.arange(groups)[:, None]).ravel()
        ).reshape(groups, -1)
        drifted = np.zeros(p_value.shape, bool)
        findings = []
        for test in self._worth_naming(verdict, drifted):
            findings.append((float(verdict.size[test]), self._finding(verdict, test, profile)))
        for column in self._stuck(profile, alpha):
            name, value = self.layout.columns[column].name, profile.counts.low[column]
            rows_stuck = f"all {profile.shape.count[column]:,} rows"
            message = f"{name} is stuck at {number(value, 6)} in {rows_stuck}; it usually varies"
            labels = {"feature": name}
            findings = [(size, f) for size, f in findings if f["labels"].get("feature") != name]
            size = float(np.pi * np.sqrt(profile.shape.count[column]))
            findings.append(
                (size, Finding(reason=Reason.STUCK_VALUE, labels=labels, message=message))
            )
            drifted[0, column] = True
        return Judged(p_value, drifted, findings)

    def _worth_naming(self, verdict: rule.Verdict, drifted: NDArray[np.bool_]) -> list[int]:
        """Choose each column's most telling share, and the few segments that stand out from it."""
        tests = len(self.shares.all)

        def telling(test: int) -> tuple[bool, float]:
            is_plain = self.shares.all[test % tests].reason is Reason.DISTRIBUTION_SHIFT
            # "Now often this" says more than "now seldom that", when they are about as large.
            return is_plain, -verdict.size[test] * (1.25 if verdict.change[test] > 0 else 1)

        chosen, named = [], np.zeros(drifted.shape[1], int)
        for test in sorted(np.flatnonzero(verdict.moved).tolist(), key=telling):
            group, share = divmod(test, tests)
            column = self.shares.column[share]
            if drifted[group, column]:
                continue
            drifted[group, column] = True
            like_all_rows = verdict.moved[share] and (
                abs(verdict.change[test]) < _STANDS_OUT * abs(verdict.change[share])
                or abs(verdict.change[test] - verdict.change[share]) < 3 * verdict.deviation[test]
            )
            if not group or (not like_all_rows and named[column] < _SEGMENTS_NAMED):
                named[column] += group > 0
                chosen.append(test)
        return chosen

    def _finding(self, verdict: rule.Verdict, test: int, profile: Profile) -> Finding:
        group, index = divmod(test, len(self.shares.all))
        share = self.shares.all[index]
        column, labels = self.layout.columns[share.column], self.layout.groups[group]
        low, high = share_of(verdict.band(test))
        now = share_of(verdict.expected[test] + verdict.change[test])
        what = share.phrase(column)
        if share.is_novelty and (examples := self._new_values(share.column, profile)):
            what += f" ({listed(examples, most=3)})"
        where = f" with {labels['segment']}" if labels else ""
        message = (
            f"{column.name} is {what} in {percent(float(now))} of rows{where}; "
            f"{percent_range(0.0 if share.is_novelty else low, high)} is usual"
        )
        return Finding(
            reason=share.reason, labels={"feature": column.name, **labels}, message=message
        )

    def _new_values(self, index: int, profile: Profile) -> list[str]:
        """Name the commonest new categories. A value that one row holds may be someone's own."""
        column = self.layout.columns[index]
        encoded = Encoded(profile.sample.rows, Layout(columns=[column], segments=[]))
        distinct, row_index = encoded.texts(column.name)
        counts = np.bincount(row_index[encoded.cells[0] == len(column.common) + UNSEEN])
        repeated = np.flatnonzero(counts > 1)
        names = pc.take(distinct, repeated).to_pylist()
        return [quoted(name) for _, name in sorted(zip(-counts[repeated], names, strict=True))]

    def _stuck(self, profile: Profile, alpha: float) -> list[int]:
        counts, reference = profile.counts, self.reference
        stuck = []
        for index in np.flatnonzero(
            (counts.low == counts.high) & (profile.shape.count >= _STUCK_ROWS)
        ):
            before = reference.shape.bin_rows[self.layout.bins_of(index)]
            chance = (before.max() / before.sum()) ** profile.shape.count[index]
            is_rare = reference.period_constant[:, index].mean() <= _ALMOST_NEVER
            if (
                self.layout.columns[index].judged
                and is_rare
                and chance < alpha / 100 / len(counts.low)
            ):
                stuck.append(int(index))
        return stuck

    def _luck(self, index: int) -> float:
        """Bound the share by which a column's common categories overstate themselves."""
        column = self.layout.columns[index]
        if not column.common:
            return 0.0
        cells = self.reference.cells[0, self.layout.cells_of(index)]
        shares = cells[: len(column.common)] / max(1, cells[:-1].sum())
        borderline = shares[shares < 2 * shares.min()]
        return float(np.sqrt(borderline / len(self.reference.sample)).sum())
