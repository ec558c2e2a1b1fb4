"""The reference, or an accepted stretch of `current`, as a pass reads it."""

from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import pyarrow as pa

from driftgauge.api.base import duration
from driftgauge.api.monitor import ModelMonitor
from driftgauge.checks.base import Observed, ReferenceRows
from driftgauge.engine.caching import key_of, remembered
from driftgauge.engine.inputs import open_inputs
from driftgauge.engine.passes import Pass
from driftgauge.engine.request import Request
from driftgauge.errors import UsageError
from driftgauge.models.model import Model
from driftgauge.profile.accumulator import Accumulator, Sink
from driftgauge.profile.layout import NO_COLUMNS
from driftgauge.profile.reference import Reference
from driftgauge.profile.scan import Scanner, finished, replay, sink_for
from driftgauge.profile.summarizing import Summarizer
from driftgauge.profile.summary import Counts
from driftgauge.rows.roles import Roles
from driftgauge.rows.rows import Rows
from driftgauge.sources.periods import Period
from driftgauge.sources.source import Span


class ReferenceReader:
    """Loads the summary or makes it. Its rows are read again only where a check must learn."""

    def __init__(
        self, work: Pass, scanner: Scanner, rows: Rows, within: Span, like: Reference | None = None
    ) -> None:
        """`like` is the reference proper, where these rows are an accepted stretch."""
        self._work, self._scanner, self._is_sunk = work, scanner, False
        inputs, source = work.inputs, work.spec.data.reference
        columns = work.columns_read(rows)
        if source and source.artifact and inputs.model and not like:
            # An artifact arrives as a fresh copy each time, but never changes under one version.
            self.files = inputs.model.fingerprint
        else:
            self.files = rows.source.fingerprint(within, columns)
        roles, plan = inputs.roles.within(rows.outline.schema.names), work.sample_plan(rows.outline)
        windows, declared = work.reference_windows(within), work.spec.columns.categorical
        scoring = rows.scorer and (rows.scorer.model.identity, rows.scorer.fields)
        settings = (
            source,
            work.spec.columns,
            roles,
            list(rows.outline.schema),
            plan.columns,
            sorted(plan.whole),
            windows,
        )
        self.key = key_of(self.files, scoring, settings, like and like.content_digest())
        self._rows = rows

        def summarize() -> Reference:
            sinks, self._is_sunk = [self._sink] if self._sink.columns else [], True
            return Summarizer(
                rows, roles, plan, windows, scanner, sinks, declared, like
            ).summarize()

        self.summary = remembered(work.store, "reference", self.key, Reference, summarize)
        self._rows = replace(rows, conventions=self.summary.conventions)

    @classmethod
    def of(cls, work: Pass, scanner: Scanner) -> "ReferenceReader":
        inputs = work.inputs
        if inputs.reference is None:
            raise inputs.reference_error or UsageError("The manifest has no data.reference.")
        return cls(work, scanner, inputs.reference, inputs.reference_span)

    def rows(self, *, labelled: bool) -> ReferenceRows:
        outline = self._rows.labelled_outline if labelled else self._rows.outline
        mature = [span for span in self._spans if not self._rows.label_status(span).due]
        return ReferenceRows(outline, self._labelled_sample, mature)

    def labels_fingerprint(self) -> str:
        """Return a text that changes when its late labels change or mature."""
        labels = self._rows.labels
        return f"{labels.fingerprint()}+{len(self.rows(labelled=True).spans)}" if labels else ""

    def windows(self, on: Reference, accumulate: Any = None) -> list[Observed]:
        """Return its whole windows, then its edges, counted as `on` counts them.

        `accumulate` makes the accumulator, if any, that is to see all their rows.
        """
        found: dict[int, Any] = {}
        accumulator: Accumulator[Any] | None
        if accumulate and (accumulator := accumulate(self._rows.labelled_outline, self._spans)):
            if not self._is_sunk:
                self._scanner.scan(self._rows, self._spans, NO_COLUMNS, [self._sink])
                self._is_sunk = True
            replay(self._sink, self._rows, self._spans, [accumulator])
            found = dict(finished(accumulator))
        windows = [
            Observed(period, on.window_counts(index), partial(on.window_sample, index), None, index)
            for index, period in enumerate(on.periods)
        ]
        windows += [replace(self._empty(Period(None, edge), on), partial=True) for edge in on.edges]
        for index, window in enumerate(windows if accumulate else ()):
            window.accumulated = found.get(index)
            window.labels = self._rows.label_status(window.period.span)
        return windows

    def pauses(self, on: Reference) -> list[Observed]:
        """Return its windows that are usually empty."""
        return [self._empty(Period.of(w, self._work.zone), on) for w in on.empty_windows]

    @staticmethod
    def _empty(period: Period, on: Reference) -> Observed:
        return Observed(
            period, Counts.empty(on.layout, sliced=False), on.sample.schema.empty_table, None, -1
        )

    @cached_property
    def _spans(self) -> list[Span]:
        return [*(period.span for period in self.summary.periods), *self.summary.edges]

    @cached_property
    def _sink(self) -> Sink:
        return sink_for(self._rows, self._work.streamed_columns(self._rows))

    def _labelled_sample(self) -> pa.Table:
        labels, sample = self._rows.labels, self.summary.sample
        return labels.labelled([sample])[0] if labels else sample


def open_reference(monitor: ModelMonitor) -> tuple[Model | None, Roles, Reference]:
    """Return the model, the columns' roles and the reference, without touching `current`."""
    spec = monitor.spec
    inputs = open_inputs(spec, Request(), within=None)
    if inputs.model_error:
        raise inputs.model_error
    every = duration(spec.schedule.every)
    work = Pass(
        spec, inputs, [], every, duration(spec.schedule.window or spec.schedule.every), Request()
    )
    return inputs.model, inputs.roles, ReferenceReader.of(work, Scanner()).summary
