"""Tell where a source's rows lie from the few whose timestamps are far from all the rest. Pure."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from driftgauge.sources.source import DAY, Extent, Span

FAR = 30 * DAY
"""A shorter gap may be a holiday or an outage, and costs only a few empty windows."""
MOST_STRAYS = 10_000
"""More rows than this at one end are data, however large the source."""

_HANDFUL = 10
_LARGEST_SHARE = 0.05
_LONGER_THAN_USUAL = 3
"""A source that pauses for months may skip a turn or two."""
_NO_OUTAGE = 3650 * DAY
"""No stream resumes after ten years, so even a sparse source's rows are strays that far out."""


@dataclass(frozen=True, order=True)
class Block:
    """Some rows, from the position of the first to that of the last."""

    first: int
    last: int
    rows: int

    @property
    def edges(self) -> tuple[Span, Span]:
        """The time at either end. If both are crowded, it has no strays."""
        return Span(self.first, self.first + FAR), Span(self.last - FAR, self.last + 1)


def blocks_of(positions: NDArray[np.int64]) -> list[Block]:
    """Summarise `positions` in blocks that hide no gap longer than `FAR`."""
    if not len(positions):
        return []
    first, last = int(positions.min()), int(positions.max())
    if last - first <= FAR:
        return [Block(first, last, len(positions))]
    ordered = np.sort(positions)
    days = np.split(ordered, np.flatnonzero(np.diff(ordered // DAY)) + 1)
    return [Block(int(day[0]), int(day[-1]), len(day)) for day in days]


def without_strays(blocks: Sequence[Block], now: int) -> Extent | None:
    """Return the extent of `blocks`, less the strays at either end.

    Strays lie beyond a gap that is longer than `FAR`, and much longer than the source's own
    pauses. They are too few for a day's traffic. Rows within a day of `now` are never strays.

    >>> week = Block(20_000 * DAY, 20_007 * DAY, rows=700)
    >>> without_strays([Block(0, 0, rows=3), week], now=30_000 * DAY).first // DAY
    20000
    """
    runs = _merged(blocks, gap=FAR)
    if not runs:
        return None
    rows = sum(run.rows for run in runs)
    days = sum((part.last - part.first) // DAY + 1 for part in _merged(blocks, gap=DAY // 2))
    usual_day = rows / days
    most = min(MOST_STRAYS, _LARGEST_SHARE * rows)
    few = min(most, max(min(_HANDFUL, usual_day / 2), usual_day / 100))

    gaps = [later.first - earlier.last for earlier, later in pairwise(runs)]
    core_gaps = gaps[_runs_within(runs, few) : len(gaps) - _runs_within(runs[::-1], few)]
    pause = max((gap for gap in core_gaps if gap < _NO_OUTAGE), default=0)

    def strays_at_start(runs: list[Block], gaps: list[int]) -> int:
        strays = outer_rows = 0
        for index, (run, gap) in enumerate(zip(runs, gaps, strict=False)):
            outer_rows += run.rows
            if run.first - DAY <= now <= run.last + DAY:
                break
            allowed = most if gap >= _NO_OUTAGE else few
            if outer_rows <= allowed and gap > min(_LONGER_THAN_USUAL * pause, _NO_OUTAGE):
                strays = index + 1
        return strays

    early, late = strays_at_start(runs, gaps), strays_at_start(runs[::-1], gaps[::-1])
    return Extent(runs[early].first, runs[-1 - late].last)


def _runs_within(runs: Iterable[Block], rows: float) -> int:
    """Return how many of the first runs hold at most `rows` together."""
    return sum(total <= rows for total in accumulate(run.rows for run in runs))


def _merged(blocks: Iterable[Block], gap: int) -> list[Block]:
    """Join the blocks that are at most `gap` apart, in order."""
    runs: list[Block] = []
    for block in sorted(blocks):
        if runs and block.first - runs[-1].last <= gap:
            run = runs.pop()
            runs.append(Block(run.first, max(run.last, block.last), run.rows + block.rows))
        else:
            runs.append(block)
    return runs
