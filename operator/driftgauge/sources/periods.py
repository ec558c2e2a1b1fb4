"""Windows as spans of positions, and which rows fall in each."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from driftgauge.api.result import RowRange, Window
from driftgauge.sources.source import BATCH_BYTES, DAY, EVERYTHING, POSITION, Span, position_of
from driftgauge.sources.values import spelled_out

NOWHERE = np.iinfo(np.int64).min
"""The position of a row that has none: before every span."""

_SCATTERED_SPANS = 32
_ROWS_WORTH_A_SPAN = 3000
"""The work on this many rows about equals the work that is done once for each span."""
_MOST_BYTES_HELD = 8 * BATCH_BYTES


@dataclass(frozen=True)
class Period:
    """One window, as results name it and as scans find it."""

    window: Window | RowRange | None
    span: Span
    local_start: datetime | None = None
    """The start on the schedule's wall clock, for patterns by hour, weekday and season."""

    @classmethod
    def of(cls, window: Window | RowRange | None, zone: ZoneInfo) -> "Period":
        if isinstance(window, Window):
            span = Span(position_of(window.start), position_of(window.end))
            return cls(window, span, window.start.astimezone(zone))
        return cls(window, Span(window.start, window.end) if window else EVERYTHING)

    @property
    def days(self) -> float:
        """The length of a window of time, and 0 for any other."""
        return (self.span.end - self.span.start) / DAY if self.local_start else 0


def hull(spans: Sequence[Span]) -> Span:
    """Return the shortest span that holds all of `spans`."""
    return Span(min(span.start for span in spans), max(span.end for span in spans))


def positions(rows: pa.Table) -> NDArray[np.int64]:
    """Return each row's position, or `NOWHERE`."""
    return np.asarray(rows[POSITION].fill_null(NOWHERE).to_numpy())


def locate(at: NDArray[np.int64], spans: Sequence[Span]) -> NDArray[np.intp]:
    """Return the index of the span that holds each position, or -1. Spans are sorted and apart."""
    index = np.searchsorted([span.start for span in spans], at, side="right") - 1
    return np.where(at < np.array([span.end for span in spans])[index], index, -1)


def split(rows: pa.Table, spans: Sequence[Span]) -> Iterator[tuple[int, pa.Table]]:
    """Yield each span's index and its rows, where it has any. Spans may overlap."""
    rows, bounds = arrange(rows, spans)
    for index, (start, end) in bounds.items():
        yield index, rows.slice(start, end - start)


def arrange(rows: pa.Table, spans: Sequence[Span]) -> tuple[pa.Table, dict[int, tuple[int, int]]]:
    """Order the rows so that each span's are adjacent; return them and each span's row range."""
    limits = np.array([(span.start, span.end) for span in spans], np.int64).reshape(-1, 2)
    cuts = np.unique(limits)
    piece = np.searchsorted(cuts, positions(rows), side="right")
    if (piece[1:] < piece[:-1]).any():
        order = np.argsort(piece, kind="stable")
        rows, piece = rows.take(order), piece[order]
    bounds = np.searchsorted(piece, np.searchsorted(cuts, limits) + 1)
    occupied = np.flatnonzero(bounds[:, 1] > bounds[:, 0])
    return rows, {int(i): (int(bounds[i, 0]), int(bounds[i, 1])) for i in occupied}


def regrouped(batches: Iterable[pa.Table], spans: Sequence[Span]) -> Iterator[pa.Table]:
    """Sort several batches at a time where each is scattered over many spans.

    Work is done for each span in each batch, so rows in no order of time would multiply it.
    """
    starts = np.unique([span.start for span in spans])
    held: list[pa.Table] = []
    for batch in batches:
        piece = starts.searchsorted(positions(batch), side="right")
        in_order = (piece[1:] >= piece[:-1]).all()
        if in_order or np.count_nonzero(np.bincount(piece)) < _SCATTERED_SPANS:
            yield batch
            continue
        held.append(spelled_out(batch.take(np.argsort(positions(batch)))))
        is_enough = sum(map(len, held)) >= _ROWS_WORTH_A_SPAN * len(starts)
        if is_enough or sum(each.get_total_buffer_size() for each in held) > _MOST_BYTES_HELD:
            yield from _dealt_by_position(held)
            held = []
    if held:
        yield from _dealt_by_position(held)


def _dealt_by_position(tables: list[pa.Table]) -> Iterator[pa.Table]:
    """Deal the rows of sorted `tables` into as many, each with one stretch of the positions."""
    order = np.argsort(np.concatenate(list(map(positions, tables))), kind="stable")
    origins = np.repeat(np.arange(len(tables)), list(map(len, tables)))[order]
    dealt = np.zeros(len(tables), np.intp)
    for stretch in np.array_split(origins, len(tables)):
        counts = np.bincount(stretch, minlength=len(tables))
        yield pa.concat_tables(map(pa.Table.slice, tables, dealt, counts))
        dealt += counts
