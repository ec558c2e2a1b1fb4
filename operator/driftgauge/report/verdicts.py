"""Fold results into what a person asks first: when was it quiet, when was it not, and why.

Results may come in any order. Of each, only the verdict and what ranks its causes is kept.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from statistics import median_low

from driftgauge.api.checks import CHECK_NAMES
from driftgauge.api.result import Result, Status
from driftgauge.report.causes import Cause, Column, rank_causes
from driftgauge.report.said import ByWindow, CheckVerdict, earliest, held_open
from driftgauge.report.spans import AnyWindow, bounds

_FIGURE = re.compile(r"\b\d[\d.,:T-]*")


@dataclass(frozen=True)
class Judged:
    """What the checks that share a window said of it together."""

    span: AnyWindow
    state: Status
    causes: list[Cause]
    unjudged: tuple[tuple[str, Status], ...]
    """The checks that failed or had too little data."""
    event: str | None


@dataclass
class Stretch:
    """Windows in a row that tell the same story. One that alerts is an incident."""

    checks: tuple[str, ...]
    windows: list[Judged]

    @property
    def first(self) -> Judged:
        return self.windows[0]

    @property
    def last(self) -> Judged:
        return self.windows[-1]

    def causes(self) -> list[tuple[Cause, list[AnyWindow]]]:
        """Return each cause at its strongest, likeliest first, with the windows that show it."""
        seen: dict[tuple[str, str], list[tuple[Cause, AnyWindow]]] = defaultdict(list)
        for window in self.windows:
            for cause in window.causes:
                seen[cause.subject].append((cause, window.span))
        merged = [
            (max((cause for cause, _ in pairs), key=lambda c: c.score), [s for _, s in pairs])
            for pairs in seen.values()
        ]
        return sorted(merged, key=lambda pair: -pair[0].score)

    def began_earlier(self, subject: tuple[str, str]) -> AnyWindow:
        """Return where a cause of the first window began, if that was before this stretch."""
        causes = (cause for cause in self.first.causes if cause.subject == subject)
        found = [finding for cause in causes for _, finding in cause.findings]
        began = earliest(self.first.span, found)
        return began if began != self.first.span else None


@dataclass
class Note:
    """A message, once for all the windows in which it differs only by its figures."""

    status: Status
    message: str
    """As worded for the first of `spans`."""
    checks: list[str] = field(default_factory=list)
    spans: dict[AnyWindow, None] = field(default_factory=dict)


class VerdictLog:
    """The verdicts of one monitor, to be read once all its results have been added.

    A later result for a check and window replaces the earlier.
    """

    def __init__(self, accepted: Mapping[str, datetime] | None = None) -> None:
        self._accepted = accepted or {}
        self.monitor = ""
        self._verdicts: dict[str, dict[AnyWindow, CheckVerdict]] = defaultdict(dict)
        self._spans: dict[AnyWindow, AnyWindow] = {}
        self._drift: dict[AnyWindow, dict[Column, float]] = {}
        self._importance: dict[AnyWindow, dict[str, float]] = {}
        self._reference_importance: dict[str | None, dict[str, float]] = {}

    def add(self, result: Result) -> None:
        self.monitor = result.monitor
        # One object for each window: comparing two equal ones is slow, and a year has thousands.
        span = self._spans.setdefault(result.window, result.window)
        self._verdicts[result.check][span] = CheckVerdict.of(result)
        if result.check == "drift" and result.findings:
            self._drift[result.window] = _by_column(result, "jensen_shannon")
        if result.check == "attribution":
            if usual := _by_feature(result, "reference_importance"):
                self._reference_importance[result.model_version] = usual
            if result.findings:
                self._importance[result.window] = _by_feature(result, "importance")

    @cached_property
    def verdicts(self) -> dict[str, ByWindow]:
        """By check, in the manifest's order, then by window, oldest first."""
        known = [check for check in CHECK_NAMES if check in self._verdicts]
        checks = known + sorted(self._verdicts.keys() - known)
        return {check: held_open(self._verdicts[check], self._accepted) for check in checks}

    def stretches(self) -> list[Stretch]:
        """Return every window in a stretch, oldest first."""
        stretches: list[Stretch] = []
        for checks, spans in self._lanes():
            lane: list[Stretch] = []
            for span in spans:
                window = self._judged(span, checks)
                if lane and _continues(lane[-1].last, window):
                    lane[-1].windows.append(window)
                else:
                    lane.append(Stretch(checks, [window]))
            stretches += lane
        return sorted(stretches, key=lambda stretch: bounds(stretch.first.span))

    def notes(self) -> list[Note]:
        """Return each distinct message: failures first, then gaps, then remarks."""
        notes: dict[tuple[Status, str], Note] = {}
        for check, verdicts in self.verdicts.items():
            for span, verdict in verdicts.items():
                if verdict.message:
                    status = Status.OK if verdict.status is Status.ALERT else verdict.status
                    gist = _FIGURE.sub("", verdict.message)
                    note = notes.setdefault((status, gist), Note(status, verdict.message))
                    note.spans[span] = None
                    if check not in note.checks:
                        note.checks.append(check)
        order = (Status.FAILED, Status.INSUFFICIENT_DATA, Status.OK)
        return sorted(notes.values(), key=lambda note: (order.index(note.status), -len(note.spans)))

    def _lanes(self) -> Iterator[tuple[tuple[str, ...], list[AnyWindow]]]:
        """Keep checks with windows of another length apart, or they would cut up each stretch."""
        lanes: dict[float, list[str]] = defaultdict(list)
        for check, verdicts in self.verdicts.items():
            lanes[median_low(end - start for start, end in map(bounds, verdicts))].append(check)
        for checks in lanes.values():
            spans = {span: None for check in checks for span in self._verdicts[check]}
            yield tuple(checks), sorted(spans, key=bounds)

    def _judged(self, span: AnyWindow, checks: tuple[str, ...]) -> Judged:
        said = {check: v for check in checks if (v := self.verdicts[check].get(span))}
        states = {verdict.state for verdict in said.values()}
        precedence = (Status.ALERT, Status.FAILED, Status.OK, Status.INSUFFICIENT_DATA)
        findings = [(check, found) for check, v in said.items() for found in v.findings]
        version = next((v.model_version for v in said.values() if v.model_version), None)
        importance = self._weights(span, version) if findings else {}
        return Judged(
            span=span,
            state=min(states, key=precedence.index),
            causes=rank_causes(findings, self._drift.get(span, {}), importance),
            unjudged=tuple(
                (check, verdict.status)
                for check, verdict in said.items()
                if verdict.status in (Status.FAILED, Status.INSUFFICIENT_DATA)
            ),
            event=next((verdict.event for verdict in said.values() if verdict.event), None),
        )

    def _weights(self, span: AnyWindow, version: str | None) -> dict[str, float]:
        """A feature that died mattered before, and one that blew up matters now."""
        usual, now = self._reference_importance.get(version, {}), self._importance.get(span, {})
        return {name: max(usual.get(name, 0.0), now.get(name, 0.0)) for name in usual | now}


def _continues(before: Judged, after: Judged) -> bool:
    if bounds(after.span)[0] > bounds(before.span)[1]:
        return False
    if (before.state, before.event) != (after.state, after.event):
        return False
    if not (before.causes and after.causes):
        return before.unjudged == after.unjudged
    # Two causes may swap places within an incident, but a new leading cause starts another.
    return all(
        one.causes[0].subject in {cause.subject for cause in other.causes}
        for one, other in ((before, after), (after, before))
    )


def _by_column(result: Result, name: str) -> dict[Column, float]:
    return {
        (m["labels"]["feature"], m["labels"].get("segment")): m["value"]
        for m in result.measurements
        if m["name"] == name and "feature" in m["labels"]
    }


def _by_feature(result: Result, name: str) -> dict[str, float]:
    measured = _by_column(result, name)
    return {feature: value for (feature, segment), value in measured.items() if segment is None}
