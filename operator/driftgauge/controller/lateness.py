"""Wait for rows that come late, and tell which `delay` would have fitted. Pure.

A window that lacks rows is judged again a few times, with every window after it. Until its rows
come or the wait is over, a finding that their absence could explain does not alert.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from math import ceil

from driftgauge.api.base import duration
from driftgauge.api.monitor import MonitorSpec
from driftgauge.api.reasons import Reason
from driftgauge.api.result import Status
from driftgauge.api.run import MAX_RUN_WINDOWS, CheckWork, Fill, NotedFinding, WindowOutcome
from driftgauge.api.status import CheckState, Lateness, Streak, Wait
from driftgauge.windows import cadence_of

# An outage pages only when the wait is over, so by default that takes one window. These bounds let
# short windows outlast a batch loader, and a daily monitor still page in the morning. They, and the
# numbers below, are judgements and were not fitted to data.
_SHORTEST_WAIT, _LONGEST_WAIT = timedelta(minutes=30), timedelta(hours=6)
_RECHECKS = (1 / 12, 1 / 4, 1 / 2, 1)
"""When a window is judged again, as shares of the wait: after 5, 15, 30 and 60 minutes of 60."""
_NEARLY_ALL = 0.9
"""An unusual count that is this share of the window before, or more, is no sign of late rows."""
_REMEMBERED_WINDOWS = 30
"""After this many windows that needed less, a suggested delay is withdrawn."""
_OF_TOTALS = {
    *(Reason.EMPTY_WINDOW, Reason.ROW_COUNT_CHANGE),
    *(Reason.KPI_SHIFT, Reason.KPI_OUT_OF_BOUNDS),
}
_OF_SINGLE_ROWS = {Reason.COLUMN_MISSING, Reason.TYPE_CHANGED, Reason.NEW_CATEGORY}


@dataclass(frozen=True)
class Patience:
    """How long one check waits for a window's rows, from the moment that the window is due."""

    delay: timedelta
    every: timedelta
    length: timedelta

    @classmethod
    def of(cls, spec: MonitorSpec, check: str) -> "Patience":
        cadence, given = cadence_of(spec, check), spec.alerts.wait_for_rows
        default = min(max(cadence.every, _SHORTEST_WAIT), _LONGEST_WAIT)
        # The windows that wait must fit in one run, with room for new ones.
        length = min(duration(given) if given else default, cadence.every * (MAX_RUN_WINDOWS // 2))
        return cls(cadence.delay, cadence.every, length if spec.columns.timestamp else timedelta(0))

    def next_recheck(self, end: datetime, now: datetime) -> datetime | None:
        """Return when to judge the window that ends at `end` again, unless its wait is over."""
        seconds = (round(self.length.total_seconds() * share) for share in _RECHECKS)
        moments = (end + self.delay + timedelta(seconds=count) for count in seconds)
        return next((at for at in moments if at > now), None)

    def still_holds(self, lateness: Lateness, newest: datetime) -> bool:
        """Return whether a suggested delay is worth showing at the window that ends at `newest`."""
        is_recent = newest - lateness.window_end < _REMEMBERED_WINDOWS * self.every
        return is_recent and duration(lateness.delay) > self.delay


NO_PATIENCE = Patience(timedelta(0), timedelta(0), timedelta(0))


@dataclass(frozen=True)
class Awaited:
    """A check's part of a run, once late rows are allowed for."""

    state: CheckState
    outcomes: list[WindowOutcome]
    """A window that lacks rows has no verdict yet."""
    complete: list[WindowOutcome]
    """The outcomes of the other windows."""


def await_rows(
    state: CheckState,
    work: CheckWork,
    outcomes: Sequence[WindowOutcome],
    patience: Patience,
    now: datetime,
) -> Awaited:
    """Decide which of a run's windows to judge again, and hold back what must not page yet."""
    old, rows, lateness = state.wait, state.rows, state.lateness
    is_covered = old is not None and work.after <= old.start < outcomes[-1].end
    waits = [old] if old and not is_covered else []
    lacking: set[datetime] = set()
    starts = [work.after, *(outcome.end for outcome in outcomes)]
    for start, outcome in zip(starts, outcomes, strict=False):
        if outcome.status == Status.FAILED or outcome.rows is None:
            continue
        recheck, is_short = patience.next_recheck(outcome.end, now), _lacks_rows(outcome, rows)
        has_grown = old is not None and old.start == start and outcome.rows > old.rows
        if old and has_grown and not is_short:
            lateness = _longer_delay(lateness, outcome.end, min(old.at, now))
        # The last few rows leave no gap that shows, so a window is watched until it stops growing.
        if recheck and (is_short or has_grown):
            waits.append(Wait(start=start, end=outcome.end, rows=outcome.rows, at=recheck))
        if recheck and is_short:
            lacking.add(outcome.end)
        else:
            rows = outcome.rows or rows
    if lateness and not patience.still_holds(lateness, outcomes[-1].end):
        lateness = None
    wait = min(waits, key=lambda found: found.start, default=None)
    if wait:
        wait = wait.model_copy(update={"end": max(found.end for found in waits)})
    return Awaited(
        state.model_copy(update={"wait": wait, "rows": rows, "lateness": lateness}),
        [_undecided(o, state) if o.end in lacking else o for o in outcomes],
        [o for o in outcomes if o.end not in lacking],
    )


def held_back(
    missed: Sequence[Streak], wait: Wait | None, patience: Patience, now: datetime
) -> list[Streak]:
    """Return the findings that only `wait` kept from alerting before newer windows ended them."""
    if not wait or now - wait.at > patience.length:
        return []  # After downtime they are as old as any other.
    return [streak for streak in missed if wait.has(streak.last)]


def _lacks_rows(outcome: WindowOutcome, rows_before: int | None) -> bool:
    """Return whether a window looks as if some of its rows have not come yet."""
    if outcome.fill == Fill.UNUSUAL:
        return rows_before is None or (outcome.rows or 0) < _NEARLY_ALL * rows_before
    return outcome.fill in (Fill.EMPTY, Fill.PARTIAL)


def _longer_delay(known: Lateness | None, end: datetime, arrived: datetime) -> Lateness:
    """Return the delay that rows which `arrived` after `end` call for, or `known` if longer."""
    minutes = max(1, ceil((arrived - end) / timedelta(minutes=1)))
    if known and duration(known.delay) > timedelta(minutes=minutes):
        return known
    hours = ceil(minutes / 60)
    is_in_hours = minutes % 60 == 0 or hours > 24
    return Lateness(delay=f"{hours}h" if is_in_hours else f"{minutes}m", window_end=end)


def _undecided(outcome: WindowOutcome, state: CheckState) -> WindowOutcome:
    """Return the outcome of a window that lacks rows, without the findings that must wait.

    A finding that alerts already is kept, and so is one on an older window's labels.
    """
    firing = {streak.key for streak in state.streaks if streak.firing}
    labelled_end = None if outcome.labelled_end == outcome.end else outcome.labelled_end
    findings = [
        found
        for found in outcome.findings
        if found.key in firing
        or (found.needs_labels and labelled_end)
        or not _could_be_lateness(found, outcome.fill)
    ]
    changes = {"findings": findings, "labelled_end": labelled_end}
    return outcome.model_copy(update={"status": Status.INSUFFICIENT_DATA, **changes})


def _could_be_lateness(found: NotedFinding, fill: Fill | None) -> bool:
    """Return whether missing rows alone could explain a finding.

    Where a window stops early, the engine has allowed for that, except in totals. Where rows are
    missing throughout, they may be one region's, which moves any share.
    """
    if fill == Fill.UNUSUAL:
        return found.reason not in _OF_SINGLE_ROWS
    return found.reason in _OF_TOTALS
