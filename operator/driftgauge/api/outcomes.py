"""How results add up over windows: which findings last, and which measurements are current."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from driftgauge.api.conditions import shorten
from driftgauge.api.result import Measurement, Result, Status, Window
from driftgauge.api.run import (
    MAX_FINDING_MESSAGE,
    MAX_FINDINGS,
    NotedFinding,
    WindowOutcome,
    subject,
)
from driftgauge.api.status import Streak

_JUDGED = (Status.OK, Status.ALERT)
# These come from the manifest or the check. Features, segments and groups come from the data, and
# one that has left the data must leave the metrics too.
_SETTLED_LABELS = ("kpi", "metric", "domain")


def window_outcome(end: datetime, fresh: Result, labelled: Result | None) -> WindowOutcome:
    """Return what counts for the window that ends at `end`.

    `labelled` is the result whose labels were complete: `fresh` itself, an older window's where
    labels come late, or None. Findings that need labels are taken from it.
    """
    findings = [found for found in fresh.findings if not found.get("needsLabels")]
    labelled_end, deciding = None, fresh
    if labelled:
        late = [found for found in labelled.findings if found.get("needsLabels")]
        findings = fresh.findings if labelled is fresh else late + findings
        if labelled.status in _JUDGED:
            labelled_end = labelled.window.end if isinstance(labelled.window, Window) else end
        elif labelled.status == Status.FAILED and fresh.status != Status.FAILED:
            deciding = labelled
    status = deciding.status
    return WindowOutcome(
        end=end,
        status=Status.ALERT if findings and status == Status.OK else status,
        message="" if status in _JUDGED else shorten(deciding.message),
        labelled_end=labelled_end,
        findings=[
            NotedFinding(
                reason=found["reason"],
                labels=subject(found["labels"]),
                message=shorten(found["message"], MAX_FINDING_MESSAGE),
                needs_labels=found.get("needsLabels", False),
            )
            for found in findings[:MAX_FINDINGS]
        ],
    )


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
        if not (outcome.labelled_end if streak.needs_labels else outcome.status in _JUDGED):
            now.setdefault(key, streak)
    kept = list(now.values())[:MAX_FINDINGS]
    return [streak.model_copy(update={"firing": streak.windows >= after}) for streak in kept]


def newest_measurements(layers: Iterable[Iterable[Measurement]]) -> list[list[Measurement]]:
    """Given windows' measurements, newest first, return what each has that no newer one has.

    >>> from driftgauge.api.result import measure
    >>> today, last_week = measure({"estimated": 0.8}), measure({"estimated": 0.7, "realized": 0.6})
    >>> [[m["value"] for m in kept] for kept in newest_measurements([today, last_week])]
    [[0.8], [0.6]]
    """
    seen: set[tuple[str | None, ...]] = set()
    supplied = []
    for layer in layers:
        supplied.append([found for found in layer if _kind(found) not in seen])
        seen.update(map(_kind, supplied[-1]))
    return supplied


def _kind(measurement: Measurement) -> tuple[str | None, ...]:
    return (measurement["name"], *map(measurement["labels"].get, _SETTLED_LABELS))


def _extended(streak: Streak | None, finding: NotedFinding, end: datetime) -> Streak:
    if streak is None or end < streak.first:
        return Streak(**dict(finding), windows=1, first=end, last=end)
    windows = streak.windows + (end > streak.last)
    return Streak(**dict(finding), windows=windows, first=streak.first, last=max(end, streak.last))
