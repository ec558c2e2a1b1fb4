"""The shares of rows that the drift verdict tests. Each is a run of a column's buckets. Pure."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from driftgauge.api.reasons import Reason
from driftgauge.checks.base import Observed
from driftgauge.checks.drift.distances import Tally
from driftgauge.profile.encoding import Encoded
from driftgauge.profile.layout import LONE, RARE, UNSEEN, ColumnLayout, Layout
from driftgauge.profile.reference import Reference
from driftgauge.rows.slices import ALL_ROWS
from driftgauge.sources.values import Floats
from driftgauge.verdict.figures import Figures, Shift
from driftgauge.verdict.shares import stabilized
from driftgauge.verdict.wording import listed, number, quoted

_SAMPLE_SEES_ALL = 10_000
"""Up to this many rows, a sample of 2,000 shows any fault that is beyond chance in all of them."""
_BUDGET = 0.891
"""The rest goes to the tests of correlations and of stuck values."""
_BUDGET_BESIDE_COLUMNS = 0.45
"""In a window of time, the comparison of each column with its recent windows takes as much."""


@dataclass(frozen=True)
class Share:
    """The rows in the buckets `[first, end)` of one column, or those outside them."""

    column: int
    first: int
    end: int
    reason: Reason = Reason.DISTRIBUTION_SHIFT

    def phrase(self, column: ColumnLayout) -> str:
        """Say which rows these are: "age is ... in 41% of rows"."""
        if self.reason is Reason.MISSING_VALUES:
            return "missing"
        if column.kind == "categorical":
            if self.first < len(column.common):
                return quoted(column.common[self.first])
            return "a value new to the reference" if self.is_novelty else "a rare or new value"
        cuts = column.cuts
        if self.first == 0:
            value, past = _cut(cuts[self.end - 1])
            return f"at most {value}" if past else f"below {value}"
        low, past = _cut(cuts[self.first - 1])
        if self.end > len(cuts):
            return f"above {low}" if past else f"at least {low}"
        if np.nextafter(cuts[self.first - 1], np.inf) == cuts[self.end - 1]:
            return f"exactly {low}"
        return f"between {low} and {_cut(cuts[self.end - 1])[0]}"

    @property
    def is_novelty(self) -> bool:
        return self.reason is Reason.NEW_CATEGORY

    def is_ordinary(self, column: ColumnLayout) -> bool:
        """Whether ordinary swings reach these rows: they are not missing, new or far out."""
        is_far = column.kind == "numeric" and (self.end == 1 or self.first == len(column.cuts))
        return self.reason is Reason.DISTRIBUTION_SHIFT and not is_far


class Shares:
    """Every share of every judged column, in column order."""

    def __init__(self, reference: Reference, absent: Collection[str]) -> None:
        """`absent` are the features that the current data lacks."""
        self._layout = layout = reference.layout
        self._in_reference = reference.buckets[0]
        self._all = [
            share
            for index, column in enumerate(layout.columns)
            if column.judged
            for share in _shares_of(index, column, reference.buckets[0, layout.buckets_of(index)])
            # A vector is missing once, and not in each of its components.
            if share.reason is not Reason.MISSING_VALUES
            or index == layout.features[column.feature][0]
        ]
        named = [layout.columns[share.column].feature for share in self._all]
        self.features = list(dict.fromkeys(named))
        places = {name: place for place, name in enumerate(self.features)}
        self._owners = np.array([places[name] for name in named], np.intp)
        self.firsts = np.flatnonzero(np.diff(self._owners, prepend=-1))
        """The first share of each of `features`."""
        self._present = ~np.isin(self.features, list(absent))[self._owners]
        self._reasons = [share.reason for share in self._all]
        self._novelty = np.array([share.is_novelty for share in self._all])
        self._directions = np.where(self._novelty, "up", "both")
        self._swings = np.array([s.is_ordinary(layout.columns[s.column]) for s in self._all])

        column, first, end = np.array([(s.column, s.first, s.end) for s in self._all]).T
        self._start = layout.bucket_offsets[column]
        self._first, self._end = self._start + first, self._start + end
        is_missing = np.array([reason is Reason.MISSING_VALUES for reason in self._reasons])
        self._is_stray = ~self._swings & ~is_missing
        # Other shares are of the values that are there, so that nulls make one finding, not many.
        column_end = layout.bucket_offsets[column + 1]
        self._total_end = np.where(is_missing, column_end, column_end - 1)

        # Categories count as common partly by luck, so the rest look rarer here than they are.
        is_text = np.array([each.kind == "categorical" for each in layout.columns])[column]
        is_the_rest = is_text & (end - first > 1)
        hits, rows = self._count(reference.buckets, in_reference=True)
        known = hits / np.maximum(rows, 1)
        luck = np.array([_luck(reference, index) for index in range(len(layout.columns))])[column]
        likely = np.minimum(known + np.minimum(known, luck), 1)
        self._allowance: Floats = (stabilized(likely) - stabilized(known)) * is_the_rest

    def __getitem__(self, figure: int) -> Share:
        return self._all[figure]

    def figures(self, window: Observed) -> Figures:
        hits, rows = self._count(window.counts.buckets, in_reference=window.in_reference)
        return Figures.share(
            self._reasons,
            hits=hits,
            rows=rows * (self._present | window.in_reference),
            sentence=lambda shift: self._sentence(shift, window),
            label="feature",
            subjects=self.features,
            subject_of=self._owners,
            direction=self._directions,
            floor=lambda change, _: change + self._allowance[: len(change)],
            swings=self._swings,
            watched=self._watched(window),
            budget=_BUDGET_BESIDE_COLUMNS if window.has_past else _BUDGET,
        )

    def _watched(self, window: Observed) -> NDArray[np.bool_]:
        """Return `[slices, shares]`: which shares are compared with recent windows.

        The judge already watches all rows through their sample. That leaves the segments, and what
        a sample can miss in a large window: a few rows that are new or far out.
        """
        watched = np.ones((len(self._layout.slices), len(self._all)), bool)
        watched[ALL_ROWS] = self._is_stray & (window.rows > _SAMPLE_SEES_ALL)
        return watched

    def _count(self, buckets: Tally, *, in_reference: bool) -> tuple[Tally, Tally]:
        """Return each share's rows and the rows that it is a share of, along the last axis.

        A reference window's new values are those that no other window held.
        """
        running = np.zeros((*buckets.shape[:-1], buckets.shape[-1] + 1), np.int64)
        np.cumsum(buckets, axis=-1, out=running[..., 1:])
        first = self._first
        if in_reference:
            first = np.where(self._novelty, first - UNSEEN + LONE, first)
        before = partial(running.take, axis=-1)
        return before(self._end) - before(first), before(self._total_end) - before(self._start)

    def _narrowed(self, share: Share, window: Observed) -> Share:
        """Drop a middle range's empty ends, or a flag would be "between -0.5 and 0"."""
        column, buckets = self._layout.columns[share.column], self._layout.buckets_of(share.column)
        if column.kind != "numeric" or share.first == 0 or share.end > len(column.cuts):
            return share
        rows = self._in_reference[buckets] + window.counts.buckets[0, buckets]
        filled = share.first + np.flatnonzero(rows[share.first : share.end])
        return replace(share, first=filled[0], end=filled[-1] + 1) if len(filled) else share

    def _sentence(self, shift: Shift, window: Observed) -> str:
        share = self._all[shift.figure]
        column = self._layout.columns[share.column]
        what = self._narrowed(share, window).phrase(column)
        if share.is_novelty and (examples := _new_values(column, window.sample)):
            what += f" ({listed(examples, most=3)})"
        name = column.feature if share.reason is Reason.MISSING_VALUES else column.name
        return shift.share_sentence(f"{name} is {what} in ")


def _new_values(column: ColumnLayout, sample: pa.Table) -> list[str]:
    """Name the commonest new categories. A value that one row holds may be someone's own."""
    encoded = Encoded(sample, Layout(columns=[column]))
    distinct, row_index = encoded.texts(column.name)
    counts = np.bincount(row_index[encoded.buckets_of(0) == len(column.common) + UNSEEN])
    repeated = np.flatnonzero(counts > 1)
    names = distinct.take(repeated).to_pylist()
    return [quoted(name) for _, name in sorted(zip(-counts[repeated], names, strict=True))]


def _luck(reference: Reference, index: int) -> float:
    """Bound the share by which a column's common categories overstate themselves."""
    column = reference.layout.columns[index]
    if not column.common:
        return 0.0
    buckets = reference.buckets[0, reference.layout.buckets_of(index)]
    shares = buckets[: len(column.common)] / max(1, buckets[:-1].sum())
    borderline = shares[shares < 2 * shares.min()]
    return float(np.sqrt(borderline / len(reference.sample)).sum())


def _shares_of(index: int, column: ColumnLayout, reference: Tally) -> list[Share]:
    """Return the shares to test in one column, given the reference's rows in its buckets."""
    values = column.bucket_count - 1
    shares = [Share(index, values, values + 1, Reason.MISSING_VALUES)]
    if column.kind == "categorical":
        common = len(column.common)
        shares.append(Share(index, common + UNSEEN, values, Reason.NEW_CATEGORY))
        shares += [Share(index, bucket, bucket + 1) for bucket in range(common)]
        return [*shares, Share(index, common + RARE, values)]
    below = np.cumsum(reference[: values - 1]) / max(1, reference[:values].sum())
    runs = [(0, cut + 1) if share < 0.5 else (cut + 1, values) for cut, share in enumerate(below)]
    for tail in (0.05, 0.1, 0.25, 0.4):
        low_cut, high_cut = np.abs(below - tail).argmin(), np.abs(1 - below - tail).argmin()
        runs.append((int(low_cut) + 1, int(high_cut) + 1))
    # A value that many rows share, and the narrow buckets where a filled-in default would land.
    exact = np.nextafter(column.cuts[:-1], np.inf) == column.cuts[1:]
    central = (below[1:] > 0.35) & (below[:-1] < 0.65)
    runs += [(int(bucket) + 1, int(bucket) + 2) for bucket in np.flatnonzero(exact | central)]
    return shares + [Share(index, first, end) for first, end in dict.fromkeys(runs) if first < end]


def _cut(cut: float) -> tuple[str, bool]:
    """Return the value that a cut stands at, and whether the cut lies just past that value."""
    before = float(np.nextafter(cut, -np.inf))
    is_past = len(repr(before)) < len(repr(float(cut)))
    return number(before if is_past else cut, digits=4), is_past
