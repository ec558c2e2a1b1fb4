"""How results add up over windows: which findings, notices and measurements are current."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime

from driftgauge.api.conditions import shorten
from driftgauge.api.excerpts import without_excerpts
from driftgauge.api.result import Finding, Measurement, Result, Status, Window
from driftgauge.api.run import (
    MAX_FINDING_MESSAGE,
    MAX_FINDINGS,
    MAX_NOTICES,
    NotedFinding,
    WindowOutcome,
    subject,
)
from driftgauge.api.status import Streak

_JUDGED = (Status.OK, Status.ALERT)
# These come from the manifest or the check. Features, segments and groups come from the data, and
# one that has left the data must leave the metrics too.
_SETTLED_LABELS = ("kpi", "metric", "domain", "rule")


def window_outcome(end: datetime, fresh: Result, labelled: Result | None) -> WindowOutcome:
    """Return what counts for the window that ends at `end`.

    `labelled` is the result whose labels were complete: `fresh` itself, an older window's where
    labels come late, or None. Findings and notices that need labels are taken from it.
    """
    findings = _merged(fresh, labelled, lambda result: result.findings[:MAX_FINDINGS])
    notices = _merged(fresh, labelled, lambda result: result.notices[:MAX_NOTICES])
    labelled_end, deciding = None, fresh
    if labelled and labelled.status in _JUDGED:
        labelled_end = labelled.window.end if isinstance(labelled.window, Window) else end
    elif labelled and labelled.status == Status.FAILED and fresh.status != Status.FAILED:
        deciding = labelled
    status = Status.ALERT if findings and deciding.status == Status.OK else deciding.status
    return WindowOutcome(
        end=end,
        status=status,
        message="" if status in _JUDGED else shorten(without_excerpts(deciding.message)),
        labelled_end=labelled_end,
        rows=fresh.rows,
        findings=findings[:MAX_FINDINGS],
        notices=notices[:MAX_NOTICES],
    )


def has_verdict(outcome: WindowOutcome) -> bool:
    return outcome.status in _JUDGED


def advance(streaks: Sequence[Streak], outcome: WindowOutcome, after: int) -> list[Streak]:
    """Return the streaks after one more window, with those of `after` windows or more firing.

    A window that was not judged ends no streak, though its findings count. A window that is
    judged a second time is not counted twice.
    """
    before = {streak.key: streak for streak in streaks}
    now: dict[tuple[str, ...], Streak] = {}
    for finding in outcome.findings:
        end = (finding.needs_labels and outcome.labelled_end) or outcome.end
        now.setdefault(finding.key, _extended(before.get(finding.key), finding, end))
    for key, streak in before.items():
        if not _could_end(outcome, streak):
            now.setdefault(key, streak)
    kept = list(now.values())[:MAX_FINDINGS]
    return [streak.model_copy(update={"firing": streak.windows >= after}) for streak in kept]


def replay(
    streaks: Sequence[Streak], outcomes: Iterable[WindowOutcome], after: int
) -> tuple[list[Streak], list[Streak]]:
    """Return the streaks after these windows, and those that ended after `after` or more."""
    now, ended = list(streaks), []
    for outcome in outcomes:
        before, now = now, advance(now, outcome, after)
        lasting = {streak.key for streak in now}
        ended += [s for s in before if s.windows >= after and s.key not in lasting]
    return now, ended


def standing_notices(before: Sequence[NotedFinding], outcome: WindowOutcome) -> list[NotedFinding]:
    """Return the notices after one more window. As with streaks, only a verdict ends one."""
    earlier = {notice.key: notice for notice in before}
    now = {n.key: _continued(earlier.get(n.key), n) for n in outcome.notices}
    for key, notice in earlier.items():
        if not _could_end(outcome, notice):
            now.setdefault(key, notice)
    return list(now.values())[:MAX_NOTICES]


def newest_measurements(layers: Iterable[Iterable[Measurement]]) -> list[list[Measurement]]:
    """Given windows' measurements, newest first, return what each has that no newer one has.

    >>> from driftgauge.api.result import measure
    >>> today, last_week = measure({"estimated": 0.8}), measure({"estimated": 0.7, "realized": 0.6})
    >>> [[m["value"] for m in kept] for kept in newest_measurements([today, last_week])]
    [[0.8], [0.6]]
    """
    seen: set[tuple[str | None, ...]] = set()
    supplied: list[list[Measurement]] = []
    for layer in layers:
        if supplied:
            seen.update(map(_kind, supplied[-1]))
        supplied.append([found for found in layer if not seen or _kind(found) not in seen])
    return supplied


def _kind(measurement: Measurement) -> tuple[str | None, ...]:
    return (measurement["name"], *map(measurement["labels"].get, _SETTLED_LABELS))


def _noted(found: Finding, result: Result) -> NotedFinding:
    message, where = found["message"], found.get("where")
    if where:  # The message becomes a metric's label, which must not hold the slice's values.
        message = message.replace(f"where {where}", "in one slice of the rows")
    return NotedFinding(
        reason=found["reason"],
        labels=subject(found["labels"]),
        message=shorten(without_excerpts(message), MAX_FINDING_MESSAGE),
        where=where and shorten(where, MAX_FINDING_MESSAGE),
        needs_labels=found.get("needsLabels", False),
        since=_moment(found.get("since")),
        model_version=shorten(result.model_version, 256) if result.model_version else None,
    )


def _moment(since: str | None) -> datetime | None:
    """Return `since` as a time, or None where it is absent or a row's number."""
    return datetime.fromisoformat(since) if since and not since.isdigit() else None


def _merged(
    fresh: Result, labelled: Result | None, pick: Callable[[Result], list[Finding]]
) -> list[NotedFinding]:
    """Return what `pick` finds: in `labelled` where that needs labels, and else in `fresh`.

    A window that waits for labels only repeats the open findings, so it cannot confirm them.
    """
    own = [_noted(found, fresh) for found in pick(fresh)]
    if labelled is fresh:
        return own
    late = [_noted(found, labelled) for found in pick(labelled)] if labelled else []
    return [f for f in late if f.needs_labels] + [f for f in own if not f.needs_labels]


def _could_end(outcome: WindowOutcome, found: NotedFinding) -> bool:
    """Return whether the window was judged well enough that lacking `found` means it is over."""
    return bool(outcome.labelled_end) if found.needs_labels else has_verdict(outcome)


def _continued(earlier: NotedFinding | None, found: NotedFinding) -> NotedFinding:
    """Return `found` with the earliest known `since`. A run with no store may know a later one."""
    known = filter(None, [earlier.since if earlier else None, found.since])
    return found.model_copy(update={"since": min(known, default=None)})


def _extended(streak: Streak | None, finding: NotedFinding, end: datetime) -> Streak:
    """Return the streak after the window that ends at `end` had `finding`."""
    if streak is None or end < streak.first:
        return Streak(**dict(finding), windows=1, first=end, last=end)
    windows = streak.windows + 1 if end > streak.last else streak.windows
    finding = _continued(streak, finding)
    return Streak(**dict(finding), windows=windows, first=streak.first, last=max(end, streak.last))
