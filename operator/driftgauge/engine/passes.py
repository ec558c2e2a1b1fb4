"""A pass: windows that share a cadence, a model version and their checks, and take one scan."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from zoneinfo import ZoneInfo

from driftgauge.api.monitor import MonitorSpec
from driftgauge.engine import registry
from driftgauge.engine.inputs import Inputs, span_of
from driftgauge.engine.request import Request
from driftgauge.errors import DriftgaugeError
from driftgauge.profile.reference_windows import ReferenceWindows
from driftgauge.profile.sampling import SamplePlan
from driftgauge.rows.rows import Outline, Rows
from driftgauge.sources.source import POSITION, Span
from driftgauge.store.store import Store


@dataclass(frozen=True)
class Pass:
    """What the windows of a pass share."""

    spec: MonitorSpec
    inputs: Inputs
    checks: list[str]
    every: timedelta
    length: timedelta
    request: Request
    store: Store | None = None

    @property
    def current(self) -> Rows:
        assert self.inputs.current is not None
        return self.inputs.current

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.spec.schedule.time_zone)

    def reference_windows(self, within: Span) -> ReferenceWindows:
        events = [span_of(self.spec, event) for event in self.spec.schedule.events]
        return ReferenceWindows(self.zone, self.length, self.request.chunk_rows, within, events)

    def columns_read(self, rows: Rows) -> list[str]:
        """Return the columns that the pass may read of `rows`."""
        inputs = rows.scorer.inputs if rows.scorer else []
        return [*self.sample_plan(rows.outline).columns, *self.streamed_columns(rows), *inputs]

    def streamed_columns(self, rows: Rows) -> list[str]:
        """Return what the checks that read all labels need of `rows`, and tell its label lookup."""
        settings, columns = self.spec.enabled_checks(), list[str]()
        for name in self.checks:
            if (kind := registry.check_type(name)).reads_labels == "all":
                with suppress(DriftgaugeError):  # The check will report it.
                    outline = rows.labelled_outline
                    columns += kind.streamed_columns(settings[name], self.inputs.roles, outline)
        if columns and rows.labels:
            rows.labels.expect(columns)
        return columns

    def sample_plan(self, rows: Outline) -> SamplePlan:
        """The plan serves every enabled check, so that running one alone gives the same sample."""
        roles, present = self.inputs.roles, set(rows.schema.names)
        extra = registry.sample_columns(self.spec)
        # A model's last digits may depend on the batch, and a row number on the rows' order.
        steady = present - rows.computed - set(roles.vectors)
        numeric = [n for n in roles.monitored if n in steady and n not in roles.categorical]
        textual = steady - set(numeric)
        others = dict.fromkeys(filter(None, [*roles.monitored, *extra, roles.id, roles.label]))
        model_inputs = roles.inputs if self.inputs.model else []
        return SamplePlan(
            size=registry.sample_rows(self.spec),
            columns=[name for name in dict.fromkeys([*roles.used, *extra]) if name in present],
            hashed_numbers=[*numeric, *([POSITION] if rows.timed else [])],
            hashed_texts=[name for name in others if name in textual],
            whole={*model_inputs, *extra, *roles.segments, *filter(None, [roles.id])},
        )
