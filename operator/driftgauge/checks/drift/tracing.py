"""Mark the rows that a column's finding counts, so that the slice which holds them can be found."""

from functools import cached_property

import numpy as np

from driftgauge.api.reasons import Reason
from driftgauge.api.result import Finding
from driftgauge.checks.base import Context, Observed
from driftgauge.checks.drift.shares import Share
from driftgauge.checks.drift.values import category_keys
from driftgauge.checks.tracing import Tracer
from driftgauge.profile.encoding import Encoded
from driftgauge.profile.layout import ColumnLayout
from driftgauge.serialization import Array
from driftgauge.sources.values import Flags, Floats
from driftgauge.verdict.column_breaks import Counted
from driftgauge.verdict.figures import Shift


class ColumnTracer:
    """For one window."""

    def __init__(self, context: Context, window: Observed) -> None:
        assert context.reference is not None
        self._context, self._window, self._layout = context, window, context.reference.layout

    @np.errstate(over="ignore")  # A sentinel may become infinite, and still lies beyond any cut.
    def trace_break(self, finding: Finding, counted: Counted) -> None:
        """Trace a difference from recent windows."""
        column = self._layout.columns[counted.column]
        if not column.judged and counted.holds:
            return
        is_missing = self._buckets(counted.column) == column.bucket_count - 1
        if counted.holds is None:
            hit = is_missing
        elif column.kind == "numeric":
            hit = counted.holds(self._numbers(column).astype(np.float32))
        else:
            texts = (each.texts(column.name) for each in self._encoded)
            keys = [np.append(category_keys(distinct), 0)[index] for distinct, index in texts]
            hit = counted.holds(np.concatenate(keys))
        change = counted.share, counted.usual
        self._trace(finding, column, hit, is_missing, change, counted.is_tail, counted.middle)

    def trace_share(self, finding: Finding, share: Share, shift: Shift) -> None:
        """Trace a difference from the reference."""
        column, buckets = self._layout.columns[share.column], self._buckets(share.column)
        hit, is_missing = (
            (buckets >= share.first) & (buckets < share.end),
            buckets == column.bucket_count - 1,
        )
        is_tail = column.kind == "numeric" and (
            share.first == 0 or share.end == len(column.cuts) + 1
        )
        self._trace(finding, column, hit, is_missing, (shift.value, shift.expected), is_tail)

    def _trace(
        self,
        finding: Finding,
        column: ColumnLayout,
        hit: Flags,
        is_missing: Flags,
        change: tuple[float, float],
        is_tail: bool,
        middle: float | None = None,
    ) -> None:
        """`change` is the share of the rows that are `hit`, and what is usual."""
        share, usual = change
        has_risen = share > usual
        self._tracer.trace(
            [finding],
            hit if has_risen else ~hit,
            usual if has_risen else 1 - usual,
            counted=None if finding["reason"] is Reason.MISSING_VALUES else ~is_missing,
            amounts=self._numbers(column) if is_tail else None,
            usual_middle=middle,
            own_columns=[column.name],
        )

    @cached_property
    def _tracer(self) -> Tracer:
        """Made on first use: most windows have no finding to trace."""
        return Tracer(self._context, self._window.sample)

    @cached_property
    def _encoded(self) -> list[Encoded]:
        return [Encoded(rows, self._layout) for rows in (self._tracer.now, self._tracer.before)]

    def _buckets(self, index: int) -> Array:
        return np.concatenate([each.buckets_of(index) for each in self._encoded])

    def _numbers(self, column: ColumnLayout) -> Floats:
        return np.concatenate([each.numbers(column.name) for each in self._encoded])
