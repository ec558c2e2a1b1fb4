"""Summarize the reference, in two scans: one for a sample, which fixes the layout, and one to count
all the rows on it. A reference that fits in its sample is read once."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from driftgauge.errors import DataError, InsufficientDataError
from driftgauge.profile.accumulator import Sink
from driftgauge.profile.binning import choose_layout
from driftgauge.profile.coverage import Margins, margins_of
from driftgauge.profile.layout import NO_COLUMNS, Layout
from driftgauge.profile.profiling import Profiler, ReferenceProfiler
from driftgauge.profile.reference import Reference
from driftgauge.profile.reference_windows import MAX_PERIODS, ReferenceWindows, pauses, spread_over
from driftgauge.profile.sampling import ROW_KEY, SamplePlan, Sampler
from driftgauge.profile.scan import Scanner, feed, finished
from driftgauge.profile.summary import Counts, Profile
from driftgauge.profile.unsampled import Unsampled
from driftgauge.rows.conventions import Conventions
from driftgauge.rows.roles import Roles
from driftgauge.rows.rows import Rows
from driftgauge.rows.slices import Slices
from driftgauge.serialization import Array
from driftgauge.sources.periods import Period, locate, positions
from driftgauge.sources.source import EVERYTHING, POSITION, Extent

_SAMPLE_VALUES = 2_500_000
_SAMPLE_ROWS = (10_000, 100_000)
_SEGMENT_COUNTS = 30_000_000
"""The most counts that are kept by segment, over all windows: 250 MB while learning."""
_FEWEST_SLICED_WINDOWS = 14


@dataclass(frozen=True)
class Summarizer:
    """Reads one reference. `sinks` get every row of its windows, for checks that need them all."""

    rows: Rows
    roles: Roles
    plan: SamplePlan
    windows: ReferenceWindows
    scanner: Scanner
    sinks: Sequence[Sink]
    declared: Collection[str] = ()
    """The columns that the manifest calls categorical."""
    like: Reference | None = None
    """For an accepted stretch: the reference whose conventions and segments it shares."""

    def summarize(self) -> Reference:
        sample, extent, is_complete, unplaced = self._draw_sample()
        timed = self.rows.source.timed
        notes = (
            [f"Rows of the reference with no usable timestamp: {unplaced:,}."] if unplaced else []
        )
        periods = self.windows.cut(extent, timed=timed)
        if len(periods) == MAX_PERIODS:
            notes.append(f"Only the newest {MAX_PERIODS:,} windows of the reference are used.")
        where = locate(positions(sample), [p.span for p in periods]) if periods else np.full(1, -1)
        if (where < 0).all():
            raise InsufficientDataError(
                "All rows of the reference lie in windows of schedule.events."
            )
        sample, where = sample.filter(where >= 0), where[where >= 0]
        if scorer := self.rows.scorer:
            sample = scorer.scored(sample, self.rows.outline.computed)

        conventions = self.like.conventions if self.like else Conventions.fit(sample, self.roles)
        sample = conventions.apply(sample)
        slices = self.like.layout.slices if self.like else Slices.of(sample, self.roles.segments)
        features = conventions.components(self.roles.monitored)
        layout = choose_layout(
            sample,
            where - where.min(),
            features,
            self.roles,
            slices,
            declared=self.declared,
            zone=self.windows.zone if timed else None,
        )

        spans = [self.windows.clipped(period.span) for period in periods]
        sliced = _spread(np.unique(where), layout)
        profiler = ReferenceProfiler([*features, *self.roles.segments], sliced)
        if is_complete:
            feed([sample], spans, layout, [profiler, *self.sinks])
        else:
            rows, unsampled = replace(self.rows, conventions=conventions), Unsampled(features)
            self.scanner.scan(rows, spans, layout, [profiler, unsampled, *self.sinks])
            layout = unsampled.added_to(layout)
        profiles = dict(finished(profiler))
        pooled: Profile = profiles.pop(profiler.POOLED)
        assert pooled.shape is not None
        counts = {index: profile.counts for index, profile in profiles.items()}
        kept = [*self.plan.columns, *features, *self.rows.outline.computed, ROW_KEY, POSITION]
        unused = set(self.roles.vectors).difference(self.plan.whole)
        return Reference(
            zone=self.windows.zone.key,
            unplaced=unplaced,
            computed=sorted(self.rows.outline.computed),
            conventions=conventions,
            layout=layout,
            shape=pooled.shape,
            sample=sample.select([name for name in dict.fromkeys(kept) if name not in unused]),
            notes=self.rows.notes() + notes,
            **self._by_window(periods, counts, sliced, layout),
        )

    def _draw_sample(self) -> tuple[pa.Table, Extent, bool, int]:
        """Return the sample, where the rows lie, whether the sample has them all, and how many
        have no time."""
        source, within = self.rows.source, self.windows.within
        size = int(np.clip(_SAMPLE_VALUES // max(1, len(self.plan.columns)), *_SAMPLE_ROWS))
        streamed = [name for sink in self.sinks for name in sink.columns]
        streamed += self.rows.scorer.inputs if self.rows.scorer else []
        wanted = dict.fromkeys([*self.plan.columns, *streamed])
        stored = [name for name in wanted if name not in self.rows.outline.computed]
        whole = {*self.plan.whole, *streamed}
        sampler = Sampler(replace(self.plan, size=size, columns=stored, whole=whole))
        counter = Profiler([])
        unplaced = self.scanner.scan(Rows(source), [within], NO_COLUMNS, [counter, sampler]).total
        if not finished(counter):
            stretch = "" if within == EVERYTHING else " in the stretch that it names"
            raise InsufficientDataError(f"The reference {source.name} has no rows{stretch}.")
        counts, sample = counter.parts[0].counts, finished(sampler)[0].rows
        extent = Extent(counts.first, counts.last)
        is_open = within.start == EVERYTHING.start or within.end == EVERYTHING.end
        if source.timed and is_open and (without_strays := source.extent()):
            first, last = (
                max(counts.first, without_strays.first),
                min(counts.last, without_strays.last),
            )
            extent = Extent(first, last) if first <= last else extent
        if damaged := [text for span, text in source.damaged() if span.overlaps(within)]:
            raise DataError(damaged[0])
        return sample, extent, len(sample) == counts.rows[0], unplaced

    def _by_window(
        self,
        periods: Sequence[Period],
        counts: Mapping[int, Counts],
        sliced: set[int],
        layout: Layout,
    ) -> dict[str, Any]:
        """Return the fields of a `Reference` that follow from its windows' counts."""
        held, margins = sorted(counts), None
        if self.rows.source.timed and len(held) >= 3:
            margins = Margins.usual([margins_of(periods[i].span, counts[i]) for i in held])
        whole = self.windows.whole(periods, counts, margins)
        totals = Counts.empty(layout).buckets
        for part in counts.values():
            totals[: len(part.buckets)] += part.buckets
        small = np.min_scalar_type(max(part.rows[0] for part in counts.values()))
        by_segment = [place for place, index in enumerate(whole) if index in sliced]
        return {
            "rows": sum(int(part.rows[0]) for part in counts.values()),
            "buckets": totals,
            "windows": [periods[index].window for index in whole],
            "edges": [self.windows.clipped(periods[i].span) for i in sorted({*held} - {*whole})],
            "empty_windows": pauses(periods, held),
            "slice_rows": np.stack([counts[index].rows for index in whole]),
            "window_buckets": np.array([counts[index].buckets[0] for index in whole], small),
            "sliced": by_segment,
            "segment_buckets": np.array(
                [counts[whole[place]].buckets for place in by_segment], small
            ).reshape(len(by_segment), *totals.shape),
            "constant_share": np.mean([counts[i].low == counts[i].high for i in whole], axis=0),
            "margins": margins,
        }


def _spread(windows: Array, layout: Layout) -> set[int]:
    """Return as many of `windows` as can be counted by segment, from all over the reference."""
    if len(layout.slices) == 1:
        return set()
    affordable = _SEGMENT_COUNTS // max(1, len(layout.slices) * int(layout.bucket_offsets[-1]))
    return set(spread_over(windows, max(_FEWEST_SLICED_WINDOWS, affordable)).tolist())
