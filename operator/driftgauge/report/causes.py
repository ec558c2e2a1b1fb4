"""Rank what a window's findings point at, so that the likely cause comes before its effects.

A feature's score is `drift × importance`: a large move in a feature that the model ignores explains
as little as a small move in one that it leans on. What is no input of the model (the prediction, a
KPI, a quality metric) is an effect, and follows the features.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from driftgauge.api.reasons import Reason
from driftgauge.api.result import Finding

Column = tuple[str, str | None]
"""A column's name, and the segment in which it was measured."""

_WHOLLY_CHANGED = (Reason.COLUMN_MISSING, Reason.TYPE_CHANGED)
_SUBJECT_LABELS = ("feature", "kpi")


@dataclass(frozen=True)
class Cause:
    """Everything that the checks found about one thing in one window."""

    kind: str
    """`feature`, `kpi`, or `reason` for a finding about the window as a whole."""
    name: str
    score: float
    findings: tuple[tuple[str, Finding], ...]
    """Each with its check. The first one is the one to quote."""

    @property
    def subject(self) -> tuple[str, str]:
        return self.kind, self.name

    @property
    def checks(self) -> list[str]:
        return list(dict.fromkeys(check for check, _ in self.findings))

    @property
    def message(self) -> str:
        return self.findings[0][1]["message"]


def rank_causes(
    findings: Iterable[tuple[str, Finding]],
    drift: Mapping[Column, float],
    importance: Mapping[str, float],
) -> list[Cause]:
    """Group findings by what they are about, likeliest cause first. Ties keep the given order.

    `drift` holds Jensen–Shannon distances, in [0, 1]; a column that vanished or changed type counts
    as 1. Without any `importance`, drift alone decides.

    >>> found = [
    ...     ("drift", {"reason": "DistributionShift", "labels": {"feature": name}, "message": ""})
    ...     for name in ("browser", "price")
    ... ]
    >>> drift = {("browser", None): 0.8, ("price", None): 0.25}
    >>> [(c.name, c.score) for c in rank_causes(found, drift, {"browser": 0.125, "price": 0.5})]
    [('price', 0.125), ('browser', 0.1)]
    """

    def distance(name: str, finding: Finding) -> float:
        if finding["reason"] in _WHOLLY_CHANGED:
            return 1.0
        return drift.get((name, finding["labels"].get("segment")), drift.get((name, None), 0.0))

    grouped: dict[tuple[str, str], list[tuple[str, Finding]]] = {}
    for check, finding in findings:
        grouped.setdefault(_subject(finding), []).append((check, finding))
    causes = []
    for (kind, name), found in grouped.items():
        score = 0.0
        if kind == "feature":
            weight = importance.get(name, 0.0) if importance else 1.0
            score = weight * max(distance(name, finding) for _, finding in found)
        causes.append(Cause(kind, name, score, tuple(found)))
    return sorted(causes, key=lambda cause: -cause.score)


def _subject(finding: Finding) -> tuple[str, str]:
    labels = finding["labels"]
    named = ((kind, labels[kind]) for kind in _SUBJECT_LABELS if kind in labels)
    return next(named, ("reason", str(finding["reason"])))
