"""The shares of rows that the drift verdict tests. Each is a run of a column's cells. Pure."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from driftgauge.api.reasons import Reason
from driftgauge.profile.layout import LONE, RARE, UNSEEN, ColumnLayout, Layout
from driftgauge.verdict.wording import number, quoted

Rows = NDArray[np.integer]


@dataclass(frozen=True)
class Share:
    """The rows in the cells `[first, end)` of one column, or those outside them."""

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


class Shares:
    """Every share of every judged column, in column order."""

    def __init__(self, layout: Layout, reference_cells: Rows) -> None:
        self.layout = layout
        self.all = [
            share
            for index, column in enumerate(layout.columns)
            if column.judged
            for share in _shares_of(index, column, reference_cells[layout.cells_of(index)])
        ]
        table = np.array([(s.column, s.first, s.end) for s in self.all], np.intp).reshape(-1, 3)
        self.column = table[:, 0]
        self._start = layout.cell_offsets[self.column]
        self._first, self._end = self._start + table[:, 1], self._start + table[:, 2]
        is_missing = np.array([s.reason is Reason.MISSING_VALUES for s in self.all], bool)
        # Other shares are of the values that are there, so that nulls make one finding, not many.
        self._total_end = layout.cell_offsets[self.column + 1] - ~is_missing

    @cached_property
    def novelty(self) -> NDArray[np.bool_]:
        return np.array([share.is_novelty for share in self.all], bool)

    @cached_property
    def uncommon(self) -> NDArray[np.bool_]:
        """The shares of all that is not a common category."""
        is_text = [self.layout.columns[share.column].kind == "categorical" for share in self.all]
        return np.asarray(np.array(is_text, bool) & (self._end - self._first > 1))

    @cached_property
    def ordinary(self) -> NDArray[np.bool_]:
        """The shares that ordinary swings reach: not missing, new or far out of range."""

        def is_far(share: Share) -> bool:
            column = self.layout.columns[share.column]
            return column.kind == "numeric" and (share.end == 1 or share.first == len(column.cuts))

        shifts = (s.reason is Reason.DISTRIBUTION_SHIFT and not is_far(s) for s in self.all)
        return np.fromiter(shifts, bool)

    def count(self, cells: Rows, *, in_reference: bool = False) -> tuple[Rows, Rows]:
        """Return each share's rows and the rows that it is a share of, along the last axis.

        A reference window's new values are those that no other window held.
        """
        running = np.zeros((*cells.shape[:-1], cells.shape[-1] + 1), np.int64)
        np.cumsum(cells, axis=-1, out=running[..., 1:])
        first = self._first - (UNSEEN - LONE) * self.novelty * in_reference
        hits = running[..., self._end] - running[..., first]
        return hits, running[..., self._total_end] - running[..., self._start]


def _shares_of(index: int, column: ColumnLayout, reference: Rows) -> list[Share]:
    values = column.cell_count - 1
    shares = [Share(index, values, values + 1, Reason.MISSING_VALUES)]
    if column.kind == "categorical":
        common = len(column.common)
        shares.append(Share(index, common + UNSEEN, values, Reason.NEW_CATEGORY))
        shares += [Share(index, cell, cell + 1) for cell in range(common)]
        return [*shares, Share(index, common + RARE, values)]
    below = np.cumsum(reference[: values - 1]) / max(1, reference[:values].sum())
    runs = [(0, cut + 1) if share < 0.5 else (cut + 1, values) for cut, share in enumerate(below)]
    for tail in (0.05, 0.1, 0.25, 0.4):
        runs.append(
            (int(np.abs(below - tail).argmin()) + 1, int(np.abs(1 - below - tail).argmin()) + 1)
        )
    # A value that many rows share, and the narrow cells where a filled-in default would land.
    exact = np.nextafter(column.cuts[:-1], np.inf) == column.cuts[1:]
    central = (below[1:] > 0.35) & (below[:-1] < 0.65)
    runs += [(int(cell) + 1, int(cell) + 2) for cell in np.flatnonzero(exact | central)]
    return shares + [Share(index, first, end) for first, end in dict.fromkeys(runs) if first < end]


def _cut(cut: float) -> tuple[str, bool]:
    """Return the value that a cut stands at, and whether the cut lies just past that value."""
    before = float(np.nextafter(cut, -np.inf))
    is_past = len(repr(before)) < len(repr(float(cut)))
    return number(before if is_past else cut, digits=4), is_past
