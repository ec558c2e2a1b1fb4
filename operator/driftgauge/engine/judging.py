"""Judge windows against one reference: learn the baselines, scan once, and call each check.

Windows are scanned in groups whose profiles fit in `_PROFILE_BYTES`, so memory depends neither on
the rows nor on the number of windows.
"""

import logging
import traceback
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

from driftgauge.api.environment import redact
from driftgauge.api.monitor import WORK_WITHOUT_REFERENCE, MonitorSpec
from driftgauge.api.result import RowRange
from driftgauge.checks.base import Context, Observed, Outcome
from driftgauge.data.dataset import Extent
from driftgauge.data.periods import Period
from driftgauge.engine import baselines, registry
from driftgauge.engine.inputs import Inputs
from driftgauge.engine.registry import AnyCheck
from driftgauge.engine.request import Request
from driftgauge.errors import DriftgaugeError, InsufficientDataError, first_line
from driftgauge.plain import Plain
from driftgauge.profile.layout import Layout
from driftgauge.profile.reference import Reference
from driftgauge.profile.scan import scanner
from driftgauge.profile.summary import SKETCH_SIZE, Profile
from driftgauge.store import Store

_PROFILE_BYTES = 600_000_000

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Judgement:
    """What every check made of one window."""

    period: Period
    rows: int | None
    outcomes: dict[str, Outcome]
    starts_late: bool = False
    ends_early: bool = False


class Judge:
    """One check's failure, at any step, becomes that check's outcome and stops no other."""

    def __init__(
        self,
        spec: MonitorSpec,
        inputs: Inputs,
        checks: Sequence[str],
        length: timedelta,
        request: Request,
        store: Store | None,
    ) -> None:
        assert inputs.current is not None
        self.keys: dict[str, str] = {}
        self._spec, self._inputs, self._current, self._request = (
            spec,
            inputs,
            inputs.current,
            request,
        )
        self._doing, self._rows_read = "Reading the reference", 0
        self._scan = scanner(spec.engine.spark, self._count_rows)
        self._reference: Reference | None = None
        self._reference_error: DriftgaugeError | None = None
        self._reference_key = ""
        if spec.data.reference:
            cutting = baselines.cutting_of(spec, inputs, length, request.chunk_rows)
            try:
                learned = baselines.learn_reference(spec, inputs, cutting, store, self._scan)
                self._reference_key, self._reference = learned
            except DriftgaugeError as error:
                self._reference_error = error
        self._ready: dict[str, tuple[AnyCheck, Plain] | Outcome] = {}
        for name in checks:
            request.progress(f"Learning the {name} baseline")
            try:
                self._ready[name] = self._prepare(name, store)
            except Exception as error:  # noqa: BLE001 (see the class)
                self._ready[name] = failure(error, spec)

    def judgements(self, periods: Sequence[Period]) -> Iterator[Judgement]:
        layout = self._reference.layout if self._reference else Layout(columns=[], segments=[])
        plan = baselines.scan_plan(self._spec, self._inputs, self._current, layout)
        each = 8 * (plan.sample_rows * (len(plan.columns) + 2) + 2 * layout.bin_offsets[-1])
        each += 8 * len(layout.groups) * layout.cell_offsets[-1] + 4 * SKETCH_SIZE * len(
            layout.columns
        )
        size = max(1, _PROFILE_BYTES // max(int(each), 1))
        for group in (periods[at : at + size] for at in range(0, len(periods), size)):
            self._doing, self._rows_read = "Scanning", 0
            try:
                scanned = self._scan(self._current, plan, [period.span for period in group])
                profiles = [scanned.profile(index, layout) for index in range(len(group))]
                edges = [self._edges(*pair) for pair in zip(group, profiles, strict=True)]
            except DriftgaugeError as error:
                for period in group:
                    yield Judgement(
                        period, None, {name: failure(error, self._spec) for name in self._ready}
                    )
                continue
            windows = [
                Observed(*pair, any(edge))
                for *pair, edge in zip(group, profiles, edges, strict=True)
            ]
            notes = self._notes(scanned.unplaced)
            streams = {name: self._outcomes(name, windows) for name in self._ready}
            for window, edge in zip(windows, edges, strict=True):
                outcomes = {name: next(stream) for name, stream in streams.items()}
                for outcome in outcomes.values():
                    outcome.notes = list(dict.fromkeys([*outcome.notes, *notes]))
                yield Judgement(window.period, window.rows, outcomes, *edge)

    def _prepare(self, name: str, store: Store | None) -> tuple[AnyCheck, Plain]:
        spec, inputs, kind = self._spec, self._inputs, registry.check_type(name)
        lacks_prediction = kind.needs_prediction and inputs.roles.prediction is None
        if inputs.model_error and (kind.needs_model or lacks_prediction):
            raise inputs.model_error
        if self._reference_error and name not in WORK_WITHOUT_REFERENCE:
            raise self._reference_error
        reference_data = inputs.reference if self._reference else None
        context = Context(
            spec,
            inputs.roles,
            inputs.model,
            self._current,
            reference_data,
            self._reference,
            self._request.now,
        )
        check = kind(spec.enabled_checks()[name], context, registry.alpha_of(spec, name))
        model = inputs.model.fingerprint if inputs.model else None
        settings = (check.settings, check.alpha, spec.task, spec.data.labels)
        key = baselines.key_of(
            self._reference_key, model, kind.revision, settings, check.fingerprint()
        )
        self.keys[name] = key
        return check, baselines.remembered(store, name, key, kind.baseline_type, check.learn)

    def _outcomes(self, name: str, windows: list[Observed]) -> Iterator[Outcome]:
        ready, done = self._ready[name], 0
        if not isinstance(ready, Outcome):
            check, baseline = ready
            offered = [window for window in windows if window.rows or check.judges_empty_windows]
            try:
                stream = iter(check.judge(baseline, offered) if offered else ())
                for window in windows:
                    empty = Outcome(judged=False, notes=["The window has no rows."])
                    outcome = next(stream) if window.rows or check.judges_empty_windows else empty
                    # A check that can do without the reference has still not done all its work.
                    outcome.failed |= _is_failure(self._reference_error) and not outcome.findings
                    done += 1
                    yield outcome
                return
            except Exception as error:  # noqa: BLE001 (see the class)
                ready = failure(error, self._spec)
        for _ in windows[done:]:
            yield Outcome(judged=False, failed=ready.failed, notes=ready.notes)

    def _edges(self, period: Period, profile: Profile) -> tuple[bool, bool]:
        """Whether the data begins, and whether it ends, plainly inside this window."""
        span, counts = period.span, profile.counts
        if isinstance(period.window, RowRange):
            return False, profile.rows < (self._request.chunk_rows or 0)
        margins = self._reference.margins if self._reference else None
        if not (margins and period.window and profile.rows):
            return False, False
        late = margins.starts_late(span, counts) and self._extent.first >= span.start
        return late, margins.ends_early(span, counts) and self._extent.last < span.end

    @cached_property
    def _extent(self) -> Extent:
        return self._current.extent() or Extent(0, 0)

    def _notes(self, unplaced: int) -> list[str]:
        errors = (self._inputs.model_error, self._reference_error)
        notes = [str(error) for error in errors if error]
        notes += self._current.notes() + (self._reference.notes if self._reference else [])
        if unplaced:
            notes.append(
                f"{unplaced:,} rows of {self._current.name} have no usable timestamp, and are in no window."
            )
        return notes

    def _count_rows(self, rows: int) -> None:
        self._rows_read += rows
        self._request.progress(f"{self._doing}: {self._rows_read:,} rows")


def failure(error: Exception, spec: MonitorSpec) -> Outcome:
    """Return the outcome of a check that `error` stopped. A bug's traceback goes to the log."""
    message = str(error)
    if not isinstance(error, DriftgaugeError):
        log.error("%s", redact("".join(traceback.format_exception(error)), spec))
        message = f"An unexpected {type(error).__name__} stopped the check: {first_line(error)}"
    return Outcome(judged=False, failed=_is_failure(error), notes=[message])


def _is_failure(error: Exception | None) -> bool:
    return error is not None and not isinstance(error, InsufficientDataError)
