"""Scan the current data once, for all checks, and give each its windows."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import pyarrow as pa

from driftgauge.api.result import RowRange, Window
from driftgauge.checks.base import Observed
from driftgauge.engine.passes import Pass
from driftgauge.engine.registry import AnyCheck
from driftgauge.profile.accumulator import Accumulator
from driftgauge.profile.layout import NO_COLUMNS
from driftgauge.profile.profiling import Profiler
from driftgauge.profile.reference import Reference
from driftgauge.profile.sampling import SAMPLE_BYTES, Sample, SamplePlan, Sampler
from driftgauge.profile.scan import Scanner, finished, replay, sink_for
from driftgauge.profile.summary import SKETCH_SIZE, Counts, Profile
from driftgauge.profile.unscored import Unscored
from driftgauge.rows.rows import Rows
from driftgauge.rows.scoring import CHANCES
from driftgauge.sources.periods import Period


@dataclass(frozen=True)
class Scanned:
    """What one scan found in a group of windows."""

    rows: Rows
    checks: Mapping[str, AnyCheck]
    windows: list[Observed]
    accumulators: Mapping[str, Accumulator[Any] | Exception]
    """Each check's, or what kept it from making one."""
    read_late_labels: list[str]
    labelled_rows: Counter[int]
    """By window: the rows that the label source has a label for."""
    unplaced: int

    def reads(self, name: str, prediction: str | None) -> bool:
        """Return whether a check's result depends on the prediction."""
        accumulator, check = self.accumulators.get(name), self.checks[name]
        columns = accumulator.columns if isinstance(accumulator, Accumulator) else []
        return check.reads_prediction or check.needs_prediction or prediction in columns

    def windows_of(self, name: str) -> list[Observed]:
        """Return the windows as one check sees them, or raise what stopped its accumulator."""
        accumulator, check = self.accumulators.get(name), self.checks[name]
        if isinstance(accumulator, Exception):
            raise accumulator
        found = finished(accumulator) if accumulator else {}
        windows = [replace(w, accumulated=found.get(index)) for index, w in enumerate(self.windows)]
        for index, window in enumerate(windows if check.reads_labels else ()):
            window.join_labels = partial(self._labelled_sample, index)
            if check.reads_labels == "sample":
                window.sample = window.labelled_sample
            window.labels = self.rows.label_status(window.period.span)
        return windows

    def _labelled_sample(self, index: int) -> pa.Table:
        return self._labelled_samples[index]

    @cached_property
    def _labelled_samples(self) -> list[pa.Table]:
        """One join serves all windows and checks."""
        samples = [window.sample for window in self.windows]
        return self.rows.labels.labelled(samples) if self.rows.labels else samples


class Observer:
    """Scans groups of windows for the checks of one pass."""

    def __init__(
        self,
        work: Pass,
        scanner: Scanner,
        rows: Rows,
        reference: Reference | None,
        checks: Mapping[str, AnyCheck],
    ) -> None:
        self._work, self._scanner, self._rows = work, scanner, rows
        self._reference, self._checks = reference, checks
        self._layout = reference.layout if reference else NO_COLUMNS
        plan, present = work.sample_plan(rows.outline), set(rows.outline.schema.names)
        if not any(check.reads_features for check in checks.values()):
            plan, present = SamplePlan(0, []), present & set(self._layout.slices.segments)
        self._profiled = [column.name for column in self._layout.columns if column.name in present]
        self._profiled += [name for name in self._layout.slices.segments if name in present]
        unused = set(work.inputs.roles.vectors).difference(plan.whole)
        kept = [
            name for name in dict.fromkeys([*plan.columns, *self._profiled]) if name not in unused
        ]
        self._plan = replace(plan, columns=kept, size=plan.size if reference else 0)
        work.streamed_columns(rows)

    @property
    def bytes_per_window(self) -> int:
        """About the most that one window's summaries hold."""
        layout, row_bytes = self._layout, 8 * (len(self._plan.columns) + 2)
        if self._reference:
            row_bytes = max(row_bytes, self._reference.sample.nbytes // len(self._reference.sample))
        counts = 2 * layout.bin_offsets[-1] + len(layout.slices) * (1 + layout.bucket_offsets[-1])
        sample = min(self._plan.size * row_bytes, SAMPLE_BYTES)
        return int(sample + 8 * counts + 4 * SKETCH_SIZE * len(layout.columns))

    def observe(self, periods: Sequence[Period]) -> Scanned:
        rows, spans = self._rows, [period.span for period in periods]
        made: dict[str, Accumulator[Any] | Exception] = {}
        direct: list[Accumulator[Any]] = []
        late: dict[str, Accumulator[Any]] = {}
        for name, check in self._checks.items():
            try:
                accumulator = check.accumulator(check.context.current, spans)
            except Exception as error:  # noqa: BLE001 (it fails that check alone)
                made[name] = error
                continue
            if accumulator:
                made[name] = accumulator
                if check.context.current.late.intersection(accumulator.columns):
                    late[name] = accumulator
                else:
                    direct.append(accumulator)
        wanted = [column for each in (*direct, *late.values()) for column in each.columns]
        chances = [CHANCES] if CHANCES in wanted else []
        profiler = Profiler(self._profiled)
        sampler = Sampler(replace(self._plan, columns=[*self._plan.columns, *chances]))
        # Checks that need late labels see their columns after the scan, once those are joined.
        late_columns = [column for each in late.values() for column in each.columns]
        sinks = [sink_for(rows, late_columns)] if late else []
        prediction = self._work.inputs.roles.prediction
        is_read = prediction in (*self._profiled, *wanted)
        counters = [Unscored(prediction)] if prediction and is_read else []
        accumulators: list[Accumulator[Any]] = [profiler, sampler, *counters, *direct, *sinks]
        unplaced = self._scanner.scan(rows, spans, self._layout, accumulators)
        labelled = replay(sinks[0], rows, spans, list(late.values())) if late else Counter()
        profiles, samples = finished(profiler), finished(sampler)
        windows = [
            self._observed(period, profiles.get(index), samples.get(index))
            for index, period in enumerate(periods)
        ]
        for window, count in zip(windows, unplaced.by_span.tolist(), strict=True):
            window.unplaced = count
        for index, unscored in finished(counters[0]).items() if counters else ():
            windows[index].unscored = unscored.rows
        return Scanned(rows, self._checks, windows, made, list(late), labelled, unplaced.total)

    def _observed(self, period: Period, profile: Profile | None, sample: Sample | None) -> Observed:
        if profile is None or sample is None:
            window = Observed(period, Counts.empty(self._layout), lambda: pa.table({}))
        else:
            window = Observed(period, profile.counts, lambda: sample.rows, profile.shape)
            window.copies = sample.copies
        window.has_past = isinstance(period.window, Window)
        if isinstance(period.window, RowRange):
            window.partial = window.rows < (self._work.request.chunk_rows or 0)
        return window
