"""Drift that no single column shows: columns that no longer move together as they did.

Each column becomes a few *traits*: its rank and its distance from the median, or a flag for each
large category. The verdict tests the correlation of every pair of traits, so it can name the
columns. The measurement is the held-out AUC of a classifier on the traits and their products.
"""

from collections.abc import Collection
from math import ceil

import numpy as np
from numpy.typing import NDArray

from driftgauge.api.reasons import Reason
from driftgauge.api.result import measure
from driftgauge.checks.base import Observed
from driftgauge.profile.encoding import Encoded
from driftgauge.profile.layout import Layout
from driftgauge.profile.reference import Reference
from driftgauge.profile.sampling import ROW_KEY
from driftgauge.rows.slices import ALL_ROWS
from driftgauge.serialization import Array, Plain
from driftgauge.sources.periods import positions
from driftgauge.sources.values import Floats
from driftgauge.threads import one_blas_thread
from driftgauge.verdict.column_summary import independent_rows
from driftgauge.verdict.figures import Choice, Figures, Scale, Shift
from driftgauge.verdict.outcome import Outcome
from driftgauge.verdict.rule import Verdict

Scores = NDArray[np.float32]

SAMPLE_ROWS = 2000
_REFERENCE_ROWS = 5 * SAMPLE_ROWS
"""More would take less than a tenth off the uncertainty of a window's difference."""
_FEWEST_ROWS = 100
_MOST_TRAITS = 100
_FLAGS_PER_COLUMN = 5
_SMALLEST_FLAG = 0.05
_JOINT_ROWS = 15
"""A pair of flags is tested only where about this many rows would carry both by chance."""
_MOST_WINDOWS = 120
_MOST_NAMED = 3
_RUN_CORRELATION = 0.3
"""A trait comes in runs if it correlates this much from each row to the next in time."""
_CORRELATION_PER_SHARE = 4 / 3
"""Turns `minChange` into a change of correlation: 0.2 by default."""
_BUDGET = 0.1
"""Of `drift`'s false alarms. Most faults show in one column, so the shares get the rest."""


class Traits(Plain):
    """Trait `i` of a row is `scores[i, bucket]`, for its bucket in the column `column[i]`."""

    column: Array
    scores: Array
    meaning: list[str]

    def of(self, rows: Encoded, part: slice = slice(None)) -> Scores:
        """Return `[traits, rows]`, with mean 0 and variance 1 on the reference."""
        buckets = [rows.buckets_of(column)[part] for column in self.column.tolist()]
        firsts = np.arange(0, self.scores.size, self.scores.shape[1])[:, None]
        return np.asarray(self.scores.take(firsts + buckets))

    def pairs(self) -> tuple[NDArray[np.intp], ...]:
        """Return the first and the second trait of each pair from different columns."""
        return np.nonzero(self.column[:, None] < self.column)


class Dependence(Plain):
    """How the reference's columns move together."""

    traits: Traits
    windows: list[int]
    """The reference's windows that show how far correlations usually stray."""
    products: Array
    """The mean product of each pair of traits."""
    rivals: Array
    """Traits of reference rows, which the classifier must tell from a window's."""

    @one_blas_thread()
    def measure(self, window: Observed, sample: Encoded, part: slice, outcome: Outcome) -> None:
        """Add the window's correlations and its AUC to `outcome`, if it has the rows for them.

        The rows `part` of `sample` are its first `SAMPLE_ROWS` sampled rows.
        """
        layout, joint_rows = sample.layout, _JOINT_ROWS
        if window.reference_index in self.windows:
            joint_rows = 2
            if len(window.sample) > SAMPLE_ROWS:
                sample, part = Encoded(window.sample[:_REFERENCE_ROWS], layout), slice(None)
        elif window.in_reference or len(window.sample) < _FEWEST_ROWS:
            return
        scores = self.traits.of(sample, part)
        if not window.in_reference:
            outcome.measurements += measure({"multivariate": _held_out_auc(self, scores)})
        # A group of identical rows would tie together whatever its members happen to hold.
        chosen = independent_rows(sample.rows[ROW_KEY][part].to_numpy())
        scores = scores.take(chosen, axis=1) if len(chosen) < scores.shape[1] else scores
        values, variances = _correlations(scores, self.traits.pairs(), joint_rows)[:, None]
        blame = _Blame(self.traits, layout)
        outcome.figures["correlations"] = Figures(
            scale=Scale.PLAIN,
            values=values,
            variances=variances,
            reason=Reason.MULTIVARIATE_SHIFT,
            sentence=blame.sentence,
            label="feature",
            subject_of=np.zeros(values.shape[1], np.intp),
            choose=blame.choose,
            min_change=0.15,
            floor=lambda change, expected: np.broadcast_to(
                change * _CORRELATION_PER_SHARE, expected.shape
            ),
            min_coverage=0.8,
            budget=_BUDGET,
        )


class _Blame:
    """One broken column breaks all its pairs, so the column that explains the most is named."""

    def __init__(self, traits: Traits, layout: Layout) -> None:
        self._traits, self._layout = traits, layout

    def choose(self, verdict: Verdict, explained: Collection[str]) -> list[Choice]:
        names = np.array([column.feature for column in self._layout.columns])
        columns, size = self._traits.column[np.array(self._traits.pairs())], verdict.size[ALL_ROWS]
        is_explained = np.isin(names, list(explained))[columns].any(axis=0)
        left = np.flatnonzero(verdict.named[ALL_ROWS] & ~is_explained)
        chosen: dict[str, Choice] = {}
        while len(left) and len(chosen) < _MOST_NAMED:
            blame = np.bincount(columns[:, left].ravel(), np.tile(size[left], 2))
            blamed = np.flatnonzero(blame >= blame.max() * (1 - 1e-9))
            for column in blamed:
                own, name = left[(columns[:, left] == column).any(axis=0)], str(names[column])
                chosen.setdefault(name, Choice(ALL_ROWS, int(own[size[own].argmax()]), name))
            left = left[~np.isin(columns[:, left], blamed).any(axis=0)]
        return list(chosen.values())

    def sentence(self, shift: Shift) -> str:
        traits, columns = self._traits, self._layout.columns
        first, second = (side[shift.figure] for side in traits.pairs())
        if columns[traits.column[first]].feature != shift.subject:
            first, second = second, first
        return (
            f"{shift.subject} no longer moves with the other columns as it did: the correlation "
            f"of {traits.meaning[first]} and {traits.meaning[second]} is {shift.value:.2f}; "
            f"{max(shift.lower, -1):.2f} to {min(shift.upper, 1):.2f} is usual"
        )


@one_blas_thread()
def fit_dependence(reference: Reference) -> Dependence | None:
    """Return None where the reference is too small or too narrow."""
    traits, rows = _traits(reference), reference.sample[:_REFERENCE_ROWS]
    if not len(traits.column) or len(rows) < _FEWEST_ROWS:
        return None
    encoded = Encoded(rows, reference.layout)
    oldest_first = np.argsort(positions(rows), kind="stable")
    traits = _most_telling(traits, traits.of(encoded)[:, oldest_first])
    if len(np.unique(traits.column)) < 2:
        return None
    scores = traits.of(encoded)
    sizes = np.bincount(reference.sample_periods + 1, minlength=len(reference.periods) + 1)[1:]
    usable = np.flatnonzero(sizes >= _FEWEST_ROWS / 2)
    if len(usable) < len(sizes) / 2:
        return None  # Without the windows' own variation, every slow column would raise an alarm.
    return Dependence(
        traits=traits,
        windows=usable[:: ceil(len(usable) / _MOST_WINDOWS)].tolist(),
        products=scores.astype(float) @ scores.T / scores.shape[1],
        rivals=scores[:, : SAMPLE_ROWS // 2],
    )


def _traits(reference: Reference) -> Traits:
    """Return every trait that varies in the reference."""
    layout = reference.layout
    width = max((column.bucket_count for column in layout.columns), default=0)
    found: list[tuple[int, Floats, str]] = []
    for index, column in enumerate(layout.columns):
        rows = reference.buckets[0, layout.buckets_of(index)][:-1]
        # A column that is compared with an accepted stretch has no rows in these windows.
        is_here = reference.window_buckets[:, layout.buckets_of(index)].any()
        if not (column.judged and rows.any() and is_here):
            continue
        shares = rows / rows.sum()
        if column.kind == "numeric":
            rank = np.cumsum(shares) - shares / 2
            raw = {column.name: rank}
            if shares.max() < 0.5:
                raw[f"{column.name}'s distance from its median"] = np.abs(rank - 0.5)
        else:
            large = column.common[: min(_FLAGS_PER_COLUMN, max(1, len(column.common) - 1))]
            raw = {
                f"{column.name} = {value[:40]}": 1.0 * (np.arange(len(rows)) == bucket)
                for bucket, value in enumerate(large)
                if _SMALLEST_FLAG <= shares[bucket] <= 1 - _SMALLEST_FLAG
            }
        for meaning, scores in raw.items():
            centred = scores - shares @ scores
            if (deviation := np.sqrt(shares @ centred**2)) > 1e-3:
                # The bucket of missing values keeps the score 0, the mean.
                found.append((index, np.pad(centred / deviation, (0, width - len(rows))), meaning))
    return Traits(
        column=np.array([column for column, _, _ in found], np.intp),
        scores=np.array([scores for _, scores, _ in found], np.float32),
        meaning=[meaning for _, _, meaning in found],
    )


def _most_telling(traits: Traits, scores: Scores) -> Traits:
    """Keep the traits that move most with another, as only they can show a broken join.

    Traits that come in runs, such as the weather or a holiday, correlate by accident within one
    window, and are dropped. `scores` are in time order.
    """
    in_runs = (scores[:, 1:] * scores[:, :-1]).mean(axis=1) > _RUN_CORRELATION
    scores = scores[:, :: max(1, scores.shape[1] // SAMPLE_ROWS)]
    others = (traits.column[:, None] != traits.column) & ~in_runs
    order = np.argsort(-(np.abs(scores @ scores.T) * others).max(axis=1), kind="stable")
    keep = np.sort(order[~in_runs[order]][:_MOST_TRAITS])
    meaning = [traits.meaning[index] for index in keep]
    return Traits(column=traits.column[keep], scores=traits.scores[keep], meaning=meaning)


def _correlations(scores: Scores, pairs: tuple[NDArray[np.intp], ...], joint_rows: int) -> Floats:
    """Return Pearson's r for each pair, and its variance by the delta method."""
    rows, (left, right) = scores.shape[1], pairs
    centred = scores - scores.mean(axis=1, keepdims=True)
    deviation = np.sqrt((centred * centred).mean(axis=1, keepdims=True))
    varies = deviation > 1e-3
    z = centred / np.where(varies, deviation, np.float32(np.inf))
    squares = z * z
    both_squared, cubed = squares @ squares.T / rows, (squares * z) @ z.T / rows
    kurtosis = np.where(varies[:, 0], np.diag(both_squared), np.inf)
    r = (z @ z.T)[pairs].astype(float) / rows
    r[kurtosis[left] * kurtosis[right] > rows / joint_rows] = np.nan
    spread = (
        (1 + r**2 / 2) * both_squared[pairs]
        - r * (cubed + cubed.T)[pairs]
        + r**2 / 4 * (kurtosis[left] + kurtosis[right])
    )
    # A pair that happens to have few joint rows also looks steadier than it is.
    return np.stack([r, np.maximum(spread, 1 - r**2 + 0.01) / rows])


def _held_out_auc(known: Dependence, scores: Scores) -> float:
    """Weigh each trait and product by how far it moved in half the window; test on the rest."""
    train, test = scores[:, 0::2].astype(float), scores[:, 1::2]
    noise = 3 / np.sqrt(train.shape[1])

    def clear(change: Floats) -> Floats:
        return np.asarray(change * (np.abs(change) > noise)).round(4)

    means = train.mean(axis=1)
    linear = clear(means)
    quadratic = clear(train @ train.T / train.shape[1] - np.outer(means, means) - known.products)
    moved = np.flatnonzero(quadratic.any(axis=1) | (linear != 0))  # As a rule, few have.
    linear, quadratic = linear[moved], quadratic[np.ix_(moved, moved)]

    def score(traits: Scores) -> Scores:
        rows = traits[moved].astype(float)
        # Equal rows must tie, whatever order the machine adds in.
        return np.asarray(linear @ rows + ((quadratic @ rows) * rows).sum(axis=0) / 2).round(6)

    rivals, own = np.sort(score(known.rivals)), score(test)
    beaten = (rivals.searchsorted(own, "left") + rivals.searchsorted(own, "right")) / 2
    return float(beaten.mean() / len(rivals))
