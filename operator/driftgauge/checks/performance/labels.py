"""The label's own distribution: a few shares of rows, judged as those of any column are. Pure."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pyarrow as pa

from driftgauge.api.reasons import Reason
from driftgauge.api.result import Measurement, measure
from driftgauge.checks.meaning.decoding import spellings
from driftgauge.rows.classes import YES, class_codes, class_places, quantities
from driftgauge.rows.weights import effective_rows, unweighted_note
from driftgauge.serialization import Plain
from driftgauge.sources.values import Column, Floats
from driftgauge.verdict.band import FEWEST_ROWS
from driftgauge.verdict.figures import Figures
from driftgauge.verdict.outcome import Outcome
from driftgauge.verdict.wording import number, quoted

_MOST_CLASSES = 20
_QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)
_MIN_CHANGE = 0.15
"""As for a feature: from 50% to 57.5%. It shrinks for a rare class, to a third of its share."""
_LEAST_OF_THE_FLOOR = 0.1
"""It shrinks no further than to this part, or a class that never occurs would have none."""


@dataclass(frozen=True)
class LabelCounts:
    """The counts of some labelled rows, by the shares of a `LabelShape`."""

    rows: int = 0
    unweighted: int = 0
    """Those that have no usable weight."""
    weights: Floats = field(default_factory=lambda: np.zeros((2, 1)))
    """The sums of weights and of their squares: of each share's rows, and last of all rows."""
    total: float = 0.0
    """The weighted sum of labels that are amounts."""

    def merge(self, other: "LabelCounts") -> "LabelCounts":
        rows, unweighted = self.rows + other.rows, self.unweighted + other.unweighted
        return LabelCounts(rows, unweighted, self.weights + other.weights, self.total + other.total)

    def notes(self, weight: str | None) -> list[str]:
        notes = [unweighted_note(weight, self.unweighted, self.rows)] if self.unweighted else []
        weighted, effective = self.rows - self.unweighted, effective_rows(*self.weights[:, -1])
        if effective < FEWEST_ROWS <= weighted:
            notes.append(
                f"The weights in {weight!r} are so uneven, or so often 0, that {weighted:,} "
                f"labelled rows count as {effective}."
            )
        return notes


class LabelShape(Plain):
    """The shares that stand for the label: of its commonest classes, or above some amounts."""

    column: str
    classes: list[str]
    edges: list[float]
    words: list[str]
    """For each share, what the label is in its rows."""
    positive: int | None = None
    """The place of the positive class, among two."""

    @classmethod
    def fit(
        cls, name: str, labels: Column, positive: str | None = YES, *, are_classes: bool
    ) -> "LabelShape":
        """Return the shape of the reference's `labels`, none of which is missing."""
        if not are_classes:
            values = quantities(labels)
            edges = np.unique(np.nanquantile(values, _QUANTILES, method="lower")).tolist()
            words = [f"above {number(edge)}" for edge in edges]
            return cls(column=name, classes=[], edges=edges, words=words)
        (names, codes), written = class_codes(labels), spellings(labels)
        commonest = np.argsort(-np.bincount(codes), kind="stable")[:_MOST_CLASSES]
        classes = [names[index] for index in commonest]
        words = [*(quoted(written.get(each, each)) for each in classes), "another class"]
        place = classes.index(positive) if positive in classes and len(classes) <= 2 else None
        return cls(column=name, classes=classes, edges=[], words=words, positive=place)

    def count(self, rows: pa.Table, weight: Floats) -> LabelCounts:
        """Count the rows whose label can be read."""
        counted = np.fmax(weight, 0)
        if self.classes:
            places = class_places(rows[self.column], self.classes)
            has_label, total = places >= 0, 0.0
            counts = partial(np.bincount, places.clip(min=0), minlength=len(self.words))
        else:
            values = quantities(rows[self.column])
            has_label = ~np.isnan(values)
            total = float(counted[has_label] @ values[has_label])
            counts = partial(np.dot, np.less.outer(self.edges, values))
        weights = [[*counts(w), w.sum()] for w in (counted * has_label, counted**2 * has_label)]
        unweighted = int(np.sum(np.isnan(weight) & has_label))
        return LabelCounts(int(has_label.sum()), unweighted, np.array(weights), total)

    def mean(self, counts: LabelCounts) -> list[Measurement]:
        """Return the mean of amounts, or the share of the `positive` class."""
        if not (weight := counts.weights[0, -1]) or (self.classes and self.positive is None):
            return []
        total = counts.total if self.positive is None else counts.weights[0, self.positive]
        return measure({"label_mean": total / weight})

    def figures(self, counts: LabelCounts, budget: float) -> Figures:
        """Return the shares, which have no value where `counts` is empty."""
        sums = np.broadcast_to(counts.weights, (2, len(self.words) + 1))
        (own, own_squares), (total, squares) = sums[:, :-1], sums[:, -1]
        shares = rows = np.zeros(len(own))
        if total:
            # As many rows of equal weight would give each share the variance that it has.
            shares, spread = own / total, own * (total - own)
            noise = own_squares * (1 - shares) ** 2 + (squares - own_squares) * shares**2
            is_mixed = (shares > 0) & (shares < 1 - 1e-9)
            # That variance is too small where a handful of rows hold the weight.
            is_mixed &= effective_rows(total, squares) >= FEWEST_ROWS
            rows = np.where(is_mixed, spread / np.where(is_mixed, noise, 1), total**2 / squares)
        return Figures.share(
            Reason.DISTRIBUTION_SHIFT,
            hits=shares.clip(max=1) * rows,
            rows=rows,
            sentence=lambda shift: shift.share_sentence(
                f"{self.column} is {self.words[shift.figure]} in ", " of labelled rows"
            ),
            label="feature",
            subjects=[self.column],
            subject_of=np.zeros(len(own), np.intp),
            min_change=_MIN_CHANGE,
            floor=lambda change, usual: change * np.fmax(np.sin(usual), _LEAST_OF_THE_FLOOR),
            budget=budget,
        )


def mark_late(outcome: Outcome) -> None:
    """Mark the findings and notices that rest on labels, where those come late."""
    without_labels = (Reason.ESTIMATED_PERFORMANCE_DROP, Reason.MISSING_VALUES)
    for found in (*outcome.findings, *outcome.notices):
        if found["reason"] not in without_labels:
            found["needsLabels"] = True
