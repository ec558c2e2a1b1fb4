"""Conditions on one column, and their SQL. Pure.

A column's values are replaced by the numbers of their *cells*. A condition is a set of cells.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import tzinfo
from math import ceil, floor, log10

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from driftgauge.slicing.spelling import identifier, literal
from driftgauge.sources.source import moment_at
from driftgauge.sources.values import Column, Flags, Floats, categories, numbers

Cells = NDArray[np.integer]

_LONGEST_VALUE = 48
"""A sample shortens long texts to more than this, and a condition on one would match no row."""
_MOVED_AWAY = 0.5
"""A Kolmogorov distance past which most cuts have no row of the reference on one side, as those of
July's temperatures have in January."""
_ROUND_SECONDS = (86_400, 3600, 900, 60, 1)


@dataclass(frozen=True)
class Axis(ABC):
    """One column of some rows. After the `size` cells of its values come `missing` and `other`."""

    name: str
    cells: Cells
    size: int

    @property
    def missing(self) -> int:
        return self.size

    @property
    def other(self) -> int:
        """The cell of the values that no condition may name."""
        return self.size + 1

    def sql(self, chosen: Sequence[int]) -> str:
        """Return the condition that selects these cells."""
        name = identifier(self.name)
        return (
            f"{name} is null" if chosen[0] == self.missing else f"{name} {self._comparison(chosen)}"
        )

    @abstractmethod
    def _comparison(self, chosen: Sequence[int]) -> str:
        """Return what follows the column's name, such as `>= 5`."""


@dataclass(frozen=True)
class Categories(Axis):
    literals: Sequence[str]
    """Each cell's value, in SQL."""

    @classmethod
    def of(cls, name: str, now: Column, before: Column) -> "Categories":
        """Return the rows of `now`, and then those of `before`, in the cells of `now`'s values."""
        texts = categories(now)
        named = shared_categories(texts)
        cells = [category_cells(each, named) for each in (texts, categories(before))]
        literals = [literal(text, now.type) for text in named.to_pylist()]
        return cls(name, np.concatenate(cells), len(named), literals)

    def _comparison(self, chosen: Sequence[int]) -> str:
        values = sorted(self.literals[cell] for cell in chosen)
        return f"= {values[0]}" if len(values) == 1 else f"in ({', '.join(values)})"


@dataclass(frozen=True)
class Numbers(Axis):
    """Cells in rising order. A condition takes the first few, the last few, or one exact value."""

    lows: Floats
    highs: Floats
    """The least and the largest value of each cell."""

    @classmethod
    def of(cls, name: str, now: Column, before: Column) -> "Numbers":
        """Return the rows of `now`, and then those of `before`, in the cells of `now`'s values."""
        own, earlier = numbers(now), numbers(before)
        distinct = np.unique(own[~np.isnan(own)])
        cells = [number_cells(each, distinct) for each in (own, earlier)]
        if distance(*cells) > _MOVED_AWAY:
            cells[1] = dealt_at_random(cells[0], len(earlier))
        return cls(name, np.concatenate(cells), len(distinct), distinct, distinct)

    def _comparison(self, chosen: Sequence[int]) -> str:
        first, last = chosen[0], chosen[-1]
        if first == last and self.lows[first] == self.highs[first]:
            return f"= {self._written(self.lows[first])}"
        if first > 0:
            return f">= {self._written(self._cut(self.highs[first - 1], self.lows[first]))}"
        return f"< {self._written(self._cut(self.highs[last], self.lows[last + 1]))}"

    def _cut(self, below: float, above: float) -> float:
        return roundest(below, above)

    def _written(self, value: float) -> str:
        return repr(float(value) + 0.0).removesuffix(".0")


@dataclass(frozen=True)
class Times(Numbers):
    """The timestamp, in seconds. It says when, within a window, a change began or ended."""

    zone: tzinfo

    def _cut(self, below: float, above: float) -> float:
        rounded = (floor(above / step) * step for step in _ROUND_SECONDS)
        return next((moment for moment in rounded if moment > below), above)

    def _written(self, value: float) -> str:
        return f"'{moment_at(round(value * 1e6)).astimezone(self.zone).isoformat(' ')}'"


@dataclass(frozen=True)
class Condition:
    axis: Axis
    chosen: Sequence[int]
    """Its cells, in rising order."""
    cost: float
    """The logarithm of how many like it there were to choose from."""

    @property
    def rows(self) -> Flags:
        is_chosen = np.zeros(self.axis.size + 2, bool)
        is_chosen[self.chosen] = True
        return is_chosen[self.axis.cells]


def distance(one: Cells, other: Cells) -> float:
    """Return the Kolmogorov–Smirnov distance of two sets of rows, or 0 if either is empty.

    >>> distance(np.array([0, 1, 1, 2]), np.array([1, 3]))
    0.5
    """
    if not (len(one) and len(other)):
        return 0.0
    size = max(one.max(), other.max()) + 1
    own, others = (np.bincount(each, minlength=size).cumsum() / len(each) for each in (one, other))
    return float(np.abs(own - others).max())


def dealt_at_random(cells: Cells, rows: int) -> Cells:
    """Deal the window's cells out to the reference's rows, which say nothing of this column.

    Samples are in the order of a hash, so this is as good as a random deal.
    """
    return np.resize(cells, rows)


def shared_categories(texts: Column, usual: Sequence[str] = ()) -> pa.Array:
    """Return the values of `texts` that a condition may name, commonest first.

    A value that one row holds may be someone's own, unless it is one of the `usual`.
    """
    counted = pc.value_counts(texts.drop_null()).sort("descending", by="counts")
    values = counted.field("values")
    is_usual = pc.is_in(values, pa.array(usual, pa.string()))
    is_shared = pc.or_(pc.greater(counted.field("counts"), 1), is_usual)
    return values.filter(pc.and_(is_shared, pc.less_equal(pc.utf8_length(values), _LONGEST_VALUE)))


def category_cells(texts: Column, named: pa.Array) -> Cells:
    """Return each text's place in `named`; after those come missing, and then any other."""
    places = np.asarray(pc.index_in(texts, named).fill_null(len(named) + 1))
    return np.where(np.asarray(texts.is_null()), len(named), places)


def number_cells(values: Floats, highs: Floats) -> Cells:
    """Return the first cell whose largest value is not below each value; after all, missing."""
    places = np.searchsorted(highs[:-1], values)
    return np.where(np.isnan(values), len(highs), places)


def roundest(below: float, above: float) -> float:
    """Return the number with the fewest digits that is over `below`, and at most `above`.

    >>> roundest(1759, 1805), roundest(0.31, 0.37), roundest(-3, 2), roundest(2, 3)
    (1800.0, 0.34, 0.0, 3.0)
    """
    if below < 0 <= above:
        return 0.0
    middle, largest = (below + above) / 2, ceil(log10(max(abs(below), abs(above))))
    rounded = (round(float(middle), digits) for digits in range(-largest, 16 - largest))
    # Digits that the values themselves lack would only look exact.
    digits = next((d for d in range(-largest, 16 - largest) if round(above, d) == above), 16)
    fitting = (cut for cut in rounded if below < cut <= above and round(cut, digits) == cut)
    return next(fitting, float(above))
