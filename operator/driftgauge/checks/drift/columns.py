"""Compare the columns of a window with the reference: their distances and their histograms."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from driftgauge.checks.drift import distances
from driftgauge.checks.drift.distances import Bins, Tally
from driftgauge.profile.layout import ColumnLayout
from driftgauge.profile.reference import Reference
from driftgauge.profile.summary import Shape
from driftgauge.sources.values import Floats
from driftgauge.verdict.wording import number

Distances = dict[str, dict[str, float]]
"""By feature, and then by name. NaN for one that does not apply."""

_DECILES = np.arange(1, 10) / 10


class _Grouping(Bins):
    """Wider bins, each of which is a range of the counts that `_running` adds up."""

    def __init__(self, ranges: Sequence[Sequence[tuple[int, int]]]) -> None:
        """`ranges` has the first and the end of each wider bin, for each column."""
        super().__init__([len(own) for own in ranges])
        self._starts, self._ends = np.concatenate(ranges).T

    def rows(self, running: Tally) -> Tally:
        return np.asarray(running[self._ends] - running[self._starts])


def _running(buckets: Tally, shape: Shape | None = None) -> Tally:
    """Return the rows before each of a slice's buckets, and then before each of its fine bins."""
    return np.concatenate([[0], buckets, *([shape.bin_rows] if shape else [])]).cumsum()


class Comparison:
    """What the reference contributes is worked out once, for all windows."""

    def __init__(self, reference: Reference) -> None:
        self._reference, self._layout = reference, reference.layout
        layout, shape = reference.layout, reference.shape
        groupings = zip(*map(self._ranges, range(len(layout.columns))), strict=True)
        self._coarse, self._buckets, self._bars = map(_Grouping, groupings)
        self._counts = _running(reference.buckets[0], shape)
        self._labels = [[*_bar_labels(column), "missing"] for column in layout.columns]
        self._usual_bars = self._bar_shares(self._counts)

        self._fine = Bins(np.diff(layout.bin_offsets)[layout.numeric])
        self._cumulative = self._fine.cumulative(shape.bin_rows)
        edges = (layout.columns[index].edges for index in layout.numeric)
        self._means = _means(shape, np.concatenate([[], *(np.r_[own[0], own] for own in edges)]))
        # The spread of a constant is rounding alone.
        is_varied = self._fine.totals(1 * (shape.bin_rows > 0)) > 1
        deviations = shape.deviations()[layout.numeric]
        self._deviations = np.where(is_varied & (deviations > 0), deviations, np.nan)

    def distances(self, buckets: Tally, shape: Shape) -> Distances:
        """Return those of a window's rows, given their buckets and their shape."""
        bins, before, now = self._fine, self._cumulative, self._fine.cumulative(shape.bin_rows)
        area = distances.wasserstein(bins, before, self._means, now, _means(shape, self._means))
        ks, wasserstein = fine = np.full((2, len(self._layout.columns)), np.nan)
        fine[:, self._layout.numeric] = distances.ks(bins, before, now), area / self._deviations
        binned = _binned(self._coarse, self._counts, _running(buckets, shape))
        return self._by_feature({"ks": ks, "wasserstein": wasserstein, **binned})

    def segment_distances(self, buckets: Tally, segment: int) -> Distances:
        """A segment is counted on buckets alone, which give only two of them."""
        before = _running(self._reference.buckets[segment])
        return self._by_feature(_binned(self._buckets, before, _running(buckets)))

    def histograms(self, buckets: Tally, shape: Shape) -> dict[str, dict[str, Any]]:
        """A vector is drawn by its second component, which a move in any direction changes."""
        bars = self._bar_shares(_running(buckets, shape))
        drawn = {name: columns[:2][-1] for name, columns in self._layout.features.items()}
        return {
            name: {
                "labels": self._labels[at],
                "reference": self._usual_bars[at],
                "window": bars[at],
            }
            for name, at in drawn.items()
        }

    def _by_feature(self, by_column: dict[str, Floats]) -> Distances:
        """Take each distance at its largest. Only a vector has several columns."""
        features = self._layout.features
        firsts = [columns[0] for columns in features.values()]
        largest = np.fmax.reduceat(list(by_column.values()), firsts, axis=1).T.tolist()
        named = (dict(zip(by_column, own, strict=True)) for own in largest)
        return dict(zip(features, named, strict=True))

    def _bar_shares(self, running: Tally) -> list[list[float]]:
        shares = self._bars.shares(self._bars.rows(running)).round(4).tolist()
        return [shares[first:end] for first, end in pairwise([*self._bars.firsts, len(shares)])]

    def _ranges(self, index: int) -> list[list[tuple[int, int]]]:
        """Return a column's wider bins: for a window's distances, a segment's, and the bars."""
        layout, column = self._layout, self._layout.columns[index]
        buckets, bins = layout.buckets_of(index), layout.bins_of(index)
        missing = buckets.stop - 1
        if column.kind == "categorical":
            common = range(buckets.start, buckets.start + len(column.common) + 1)
            coarse = by_bucket = bars = np.array([*common, missing])
        else:
            rows, first = (
                self._reference.shape.bin_rows[bins],
                layout.bucket_offsets[-1] + bins.start,
            )
            coarse = first + np.r_[_decile_starts(rows), len(rows)]
            by_bucket = np.arange(buckets.start, buckets.stop)
            bars = first + np.r_[0, column.edges.searchsorted(column.bars) + 1, len(rows)]
        return [
            [*pairwise(coarse)],
            [*pairwise(by_bucket)],
            [*pairwise(bars), (missing, missing + 1)],
        ]


def _means(shape: Shape, of_empty_bins: Floats) -> Floats:
    rows = shape.bin_rows
    return np.where(rows > 0, shape.bin_sums / np.maximum(rows, 1), of_empty_bins)


def _binned(bins: _Grouping, reference: Tally, window: Tally) -> dict[str, Floats]:
    before, now = bins.rows(reference), bins.rows(window)
    return {
        "jensen_shannon": distances.jensen_shannon(bins, before, now),
        "psi": distances.psi(bins, before, now),
    }


def _decile_starts(reference: Tally) -> NDArray[np.intp]:
    """Return the first fine bin of each decile. A value that fills a decile gets its own."""
    shares = reference / max(1, reference.sum())
    ends = np.searchsorted(np.cumsum(shares), _DECILES - 1e-12) + 1
    starts = np.unique(np.concatenate(([0], ends, np.flatnonzero(shares >= 0.1))))
    return np.asarray(starts[starts < len(reference)])


def _bar_labels(column: ColumnLayout) -> list[str]:
    """Say exactly which values each bar counts. A bar runs from its edge to just below the next."""
    if column.kind == "categorical":
        # A category must not pass for one of the two bars that follow.
        unclear = ("", "missing", "other values")
        return [*(f'"{c}"' if c in unclear else c for c in column.common), "other values"]
    edges = column.bars
    is_just_above = np.r_[False, edges[1:] == np.nextafter(edges[:-1], np.inf)]
    marks = _told_apart(np.where(is_just_above, np.r_[0, edges[:-1]], edges).tolist())
    labels = [f"< {marks[0]}"]
    for low, high in pairwise(range(len(edges))):
        if is_just_above[high]:
            labels.append(marks[low])
        elif is_just_above[low]:
            labels.append(f"> {marks[low]}, < {marks[high]}")
        else:
            labels.append(f"{marks[low]} to < {marks[high]}")
    return [*labels, f"{'>' if is_just_above[-1] else '≥'} {marks[-1]}"]


def _told_apart(values: list[float]) -> list[str]:
    """Write values with six digits, or as many more as keep different ones different."""
    for digits in range(6, 18):
        marks = [number(value, digits) for value in values]
        if len(set(marks)) == len(set(values)):
            break
    return marks
