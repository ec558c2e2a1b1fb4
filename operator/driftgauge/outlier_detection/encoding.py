"""Turn rows of mixed types into points, on scales that the reference fixes.

A number becomes its z-score. A category becomes indicators, left unscaled so that two categories
lie √2 apart, as two z-scores do on average. What the reference never held (a change in a constant
column, a first missing value, a new category) has no scale: it is a *breach*, reported apart.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from driftgauge.serialization import Plain
from driftgauge.sources.values import Column, Flags, Floats, categories, numbers

Matrix = Floats

_COMMON_CATEGORIES = 20
# An id that happens to recur is not a category.
_COMMON_ROWS, _COMMON_SHARE = 5, 0.002
# A column in which more of the rows hold a category of their own keeps getting new ones.
_CLOSED_SINGLETON_SHARE = 1e-4
# Far enough to outrank any real value, and near enough that squares keep their precision.
_LARGEST_Z = 1e6
# The noise of storing a value as float32 is not a change.
_ROUNDING = 1e-7


class Number(Plain):
    """A numeric feature: its z-score (0 if constant), and an indicator if it is ever missing."""

    name: str
    mean: float | None
    """None where the reference held no value at all."""
    deviation: float
    ever_missing: bool

    @classmethod
    def fit(cls, name: str, column: Column) -> Self:
        values = numbers(column)
        present = values[~np.isnan(values)]
        varies = present.size and present.min() < present.max()
        return cls(
            name=name,
            mean=float(present.mean()) if present.size else None,
            deviation=float(present.std(ddof=1)) if varies else 0.0,
            ever_missing=present.size < values.size,
        )

    @property
    def width(self) -> int:
        return 1 + self.ever_missing

    def encode(self, column: Column, out: Matrix) -> None:
        values = numbers(column)
        missing = np.isnan(values)
        z = np.subtract(values, self.mean or 0.0, out=out[:, 0])
        z /= self.deviation or np.inf
        z.clip(-_LARGEST_Z, _LARGEST_Z, out=z)
        z[missing] = 0.0
        if self.ever_missing:
            out[:, 1] = missing * np.sqrt(2)

    def breaches(self, column: Column) -> Flags:
        values = numbers(column)
        missing = np.isnan(values)
        if self.mean is None:
            return ~missing
        is_first_missing = missing & (not self.ever_missing)
        if self.deviation:
            return is_first_missing
        has_moved: Flags = np.abs(values - self.mean) > _ROUNDING * abs(self.mean)
        return is_first_missing | has_moved


class Category(Plain):
    """A categorical feature: an indicator for each common value, and one for all the rest."""

    name: str
    common: list[str | None]
    """Most frequent first. None stands for missing."""
    known: list[str | None] | None
    """Every value, or None where new ones are normal."""
    ever_missing: bool

    @classmethod
    def fit(cls, name: str, column: Column) -> Self:
        tally = pa.Table.from_struct_array(pc.value_counts(categories(column)))
        tally = tally.sort_by([("counts", "descending"), ("values", "ascending")])
        counts = tally["counts"].to_numpy()
        is_common = counts >= max(_COMMON_ROWS, _COMMON_SHARE * len(column))
        is_closed = (counts == 1).sum() <= _CLOSED_SINGLETON_SHARE * len(column)
        return cls(
            name=name,
            common=tally["values"].filter(is_common)[:_COMMON_CATEGORIES].to_pylist(),
            known=tally["values"].to_pylist() if is_closed else None,
            ever_missing=tally["values"].null_count > 0,
        )

    @property
    def width(self) -> int:
        has_others = self.known != self.common
        return len(self.common) + has_others

    def encode(self, column: Column, out: Matrix) -> None:
        slot = pc.index_in(categories(column), pa.array(self.common, pa.string()))
        out[:] = slot.fill_null(len(self.common)).to_numpy()[:, None] == np.arange(self.width)

    def breaches(self, column: Column) -> Flags:
        values = categories(column)
        if self.known is None:
            return np.asarray(np.logical_and(values.is_null(), not self.ever_missing))
        return ~np.asarray(pc.is_in(values, pa.array(self.known, pa.string())))


class Encoding(Plain):
    """How each feature becomes columns of a matrix. An absent column counts as missing."""

    features: list[Number | Category]

    @classmethod
    def fit(cls, rows: pa.Table, features: Sequence[str], categorical: Sequence[str]) -> Self:
        kinds = {name: Category if name in categorical else Number for name in features}
        return cls(features=[kind.fit(name, rows[name]) for name, kind in kinds.items()])

    @cached_property
    def owners(self) -> NDArray[np.intp]:
        """For each column of the matrix, the index of its feature."""
        return np.repeat(np.arange(len(self.features)), [f.width for f in self.features])

    @cached_property
    def continuous(self) -> Flags:
        """For each column of the matrix, whether it is a z-score and not an indicator."""
        scaled = np.array([isinstance(f, Number) for f in self.features])
        is_first_of_its_feature = np.diff(self.owners, prepend=-1) > 0
        return np.asarray(scaled[self.owners] & is_first_of_its_feature)

    def encode(self, rows: pa.Table) -> Matrix:
        """Return one point for each row. They are laid out by column, which takes half the time."""
        points = np.empty((len(rows), len(self.owners)), order="F")
        start = 0
        for feature in self.features:
            feature.encode(column_of(rows, feature.name), points[:, start : start + feature.width])
            start += feature.width
        return points

    def breaches(self, rows: pa.Table) -> Flags:
        """Return, for each row and feature, whether it holds what the reference never did."""
        return np.array([f.breaches(column_of(rows, f.name)) for f in self.features]).T


def column_of(rows: pa.Table, name: str) -> Column:
    """Return a column, or nulls where the rows lack it."""
    return rows[name] if rows.schema.get_field_index(name) >= 0 else pa.nulls(len(rows))
