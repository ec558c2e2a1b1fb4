"""Boil a run's results down to the summary that goes into its status. Pure.

Only measurements, findings, notices and messages are taken. A result's `details`, which may hold
rows of data, never are.
"""

import json
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from datetime import datetime
from itertools import chain

from driftgauge.api.base import duration
from driftgauge.api.conditions import shorten
from driftgauge.api.monitor import MonitorSpec
from driftgauge.api.outcomes import newest_measurements, replay, standing_notices, window_outcome
from driftgauge.api.reasons import Reason
from driftgauge.api.result import Result, Status, Window
from driftgauge.api.run import (
    MAX_FINDINGS,
    MAX_NOTICES,
    MAX_READINGS,
    MAX_SUMMARY_BYTES,
    CheckSummary,
    CheckWork,
    Fill,
    NotedFinding,
    RunSummary,
    SubjectValues,
    WindowOutcome,
    subject,
)
from driftgauge.engine import registry
from driftgauge.windows import cadence_of

_FINDING_BYTES = MAX_SUMMARY_BYTES * 5 // 8
_FINDING_AND_NOTICE_BYTES = MAX_SUMMARY_BYTES * 6 // 8
_ENDED_FINDINGS = 3
_WORDED_NOTICES = 10
"""A check's further notices lose their messages, which a fleet's statuses would hold for months."""
_UNWORDED = {"message": "", "where": None}


def summarise(
    spec: MonitorSpec,
    works: Sequence[CheckWork],
    results: Sequence[Result],
    now: datetime,
    *,
    failure: str = "The check gave no result.",
    warning: str = "",
) -> RunSummary:
    """Return a summary of at most 256 KiB. Findings are kept first, then notices, then readings.

    A window with no result has failed, and `failure` says why.
    """
    whole = _most_telling_first([_check_summary(spec, w, results, now, failure) for w in works])

    def summary(checks: list[CheckSummary], notices: int = 0, readings: int = 0) -> RunSummary:
        shortened = [_shortened(check, notices, readings) for check in checks]
        return RunSummary(checks=shortened, warning=shorten(warning))

    def condensed(findings: int) -> list[CheckSummary]:
        return [_condensed(check, spec.alerts.after, findings) for check in whole]

    kept = whole
    if _size(summary(whole)) > _FINDING_BYTES:
        limit = MAX_FINDINGS + _ENDED_FINDINGS
        kept = condensed(_most_that_fit(limit, lambda n: summary(condensed(n)), _FINDING_BYTES))
    notices = _most_that_fit(MAX_NOTICES, lambda n: summary(kept, n), _FINDING_AND_NOTICE_BYTES)
    limit = min(max(len(check.readings) for check in kept), MAX_READINGS)
    readings = _most_that_fit(limit, lambda n: summary(kept, notices, n), MAX_SUMMARY_BYTES)
    return summary(kept, notices, readings)


def _check_summary(
    spec: MonitorSpec, work: CheckWork, results: Sequence[Result], now: datetime, failure: str
) -> CheckSummary:
    # A result with no window is of a monitor with no timestamp, which has one turn in a run.
    by_end = {
        result.window.end if isinstance(result.window, Window) else work.windows[-1].end: result
        for result in results
        if result.check == work.name
    }
    missing = Result(monitor="", check=work.name, status=Status.FAILED, message=failure)
    of_all_checks = defaultdict(list)
    for result in results:
        of_all_checks[result.window].append(result)
    outcomes = [
        window_outcome(
            window.end,
            by_end.get(window.end, missing),
            by_end.get(_labelled_window(spec, work.name, window, now).end),
        ).model_copy(update={"fill": _fill_of(of_all_checks[window])})
        for window in work.windows
    ]
    newest_first = [by_end[end] for end in sorted(by_end, reverse=True)]
    met = next((result for result in newest_first if result.model), missing)
    values: dict[tuple[tuple[str, str], ...], dict[str, float]] = {}
    for found in chain(*newest_measurements(result.measurements for result in newest_first)):
        labels = tuple(subject(found["labels"]).items())
        values.setdefault(labels, {}).setdefault(found["name"], found["value"])
    return CheckSummary.model_construct(
        name=work.name,
        model=shorten(met.model, 256) if met.model else None,
        model_version=shorten(met.model_version, 256) if met.model_version else None,
        outcomes=_with_few_messages(_with_standing_notices(outcomes)),
        readings=[
            SubjectValues(labels=dict(labels), values=named) for labels, named in values.items()
        ],
    )


def _fill_of(results: Sequence[Result]) -> Fill | None:
    """Return what hints that a window's rows are still on their way, given all its results."""
    read = [result for result in results if result.status != Status.FAILED]
    reasons = {found["reason"] for result in read for found in result.findings}
    if any(result.rows == 0 for result in read):
        is_judged = any(result.check == "statistics" for result in read)
        return Fill.PAUSE if is_judged and Reason.EMPTY_WINDOW not in reasons else Fill.EMPTY
    if any(result.partial for result in read):
        return Fill.PARTIAL
    return Fill.UNUSUAL if Reason.ROW_COUNT_CHANGE in reasons else None


def _labelled_window(spec: MonitorSpec, check: str, window: Window, now: datetime) -> Window:
    """Return the window whose labels mature with `window`: itself, unless labels come late."""
    labels = spec.data.labels
    if not labels or not spec.columns.timestamp or window.end + duration(labels.maturity) <= now:
        return window
    if registry.check_type(check).reads_labels != "all":
        return window
    return cadence_of(spec, check).matured_with(window, duration(labels.maturity))


def _with_standing_notices(outcomes: list[WindowOutcome]) -> list[WindowOutcome]:
    """Leave notices only on the last window, since they repeat: those that stand after it."""
    notices: list[NotedFinding] = []
    for outcome in outcomes:
        notices = standing_notices(notices, outcome)
    notices[_WORDED_NOTICES:] = [
        notice.model_copy(update=_UNWORDED) for notice in notices[_WORDED_NOTICES:]
    ]
    earlier = [outcome.model_copy(update={"notices": []}) for outcome in outcomes[:-1]]
    return [*earlier, outcomes[-1].model_copy(update={"notices": notices})]


def _with_few_messages(outcomes: list[WindowOutcome]) -> list[WindowOutcome]:
    """Leave a message only on the newest window of each status, since a cause mostly repeats."""
    newest = {outcome.status: outcome for outcome in outcomes}
    return [o if newest[o.status] is o else o.model_copy(update={"message": ""}) for o in outcomes]


def _most_telling_first(checks: list[CheckSummary]) -> list[CheckSummary]:
    """Order readings: the window as a whole, what has findings, then features by importance."""
    moved = [finding.labels for check in checks for finding in check.outcomes[-1].findings]
    moved_features = {labels.get("feature") for labels in moved}
    moved_segments = {labels.get("segment") for labels in moved} | {None}
    importance = {
        reading.labels.get("feature"): reading.values["importance"]
        for check in checks
        for reading in check.readings
        if "importance" in reading.values and "segment" not in reading.labels
    }

    def place(reading: SubjectValues) -> tuple[bool, bool, bool, float]:
        feature, segment = reading.labels.get("feature"), reading.labels.get("segment")
        has_moved = feature in moved_features and segment in moved_segments
        return bool(feature or segment), not has_moved, bool(segment), -importance.get(feature, 0)

    return [c.model_copy(update={"readings": sorted(c.readings, key=place)}) for c in checks]


def _shortened(check: CheckSummary, notices: int, readings: int) -> CheckSummary:
    """Keep only so many of a check's notices and readings, and count the values left out."""
    *earlier, last = check.outcomes
    outcomes = [*earlier, last.model_copy(update={"notices": last.notices[:notices]})]
    left_out = sum(len(reading.values) for reading in check.readings[readings:])
    changes = {"outcomes": outcomes, "readings": check.readings[:readings], "left_out": left_out}
    return check.model_copy(update=changes)


def _condensed(check: CheckSummary, after: int, limit: int) -> CheckSummary:
    """Keep what decides the alerts: the last `after` sightings of the top findings that last.

    A few that have ended are kept too, for the Event that tells of them.
    """
    streaks, ended = replay([], check.outcomes, after)
    kept = [*streaks, *ended[:_ENDED_FINDINGS]][:limit]
    room = Counter({streak.key: after for streak in kept})
    outcomes = []
    for outcome in reversed(check.outcomes):
        findings = [
            found if room[found.key] == after else found.model_copy(update=_UNWORDED)
            for found in outcome.findings
            if room[found.key] > 0
        ]
        room.subtract({found.key for found in findings})
        outcomes.append(outcome.model_copy(update={"findings": findings}))
    return check.model_copy(update={"outcomes": outcomes[::-1]})


def _most_that_fit(limit: int, build: Callable[[int], RunSummary], size: int) -> int:
    """Return the largest count up to `limit` whose summary is at most `size` bytes."""
    if _size(build(limit)) <= size:
        return limit
    return bisect_right(range(1, limit), size, key=lambda count: _size(build(count)))


def _size(summary: RunSummary) -> int:
    """Return its bytes in the longest spelling: with spaces, and with all but ASCII escaped."""
    return len(json.dumps(summary.to_wire()))
