"""The bins and categories that the reference fixes, on which every window is then counted.

A column has a few *buckets*, whose shares the verdicts test, for every window and segment. A
numeric column also has about 800 fine *bins*, which give its distances and quantiles.
"""

from functools import cached_property
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from driftgauge.rows.slices import Slices
from driftgauge.serialization import Array, Plain, Table

RARE, LONE, UNSEEN = 0, 1, 2
"""The buckets after a categorical column's common categories. Lone values are those that only one
window of the reference held: they show how much novelty is usual."""


class ColumnLayout(Plain):
    """One column. Bin `i` holds `edges[i-1] <= x < edges[i]`. The last bucket is for missing."""

    name: str
    feature: str
    """The same name, unless this is one of a vector's components."""
    kind: Literal["numeric", "categorical"]
    judged: bool = True
    """False for a date or counter, which only grows with time."""
    is_calendar: bool = False
    """Whether it is a field of the timestamp, such as the month."""
    edges: Array = np.empty(0)
    cuts: Array = np.empty(0)
    """The edges of the buckets."""
    bars: Array = np.empty(0)
    """The fine edges that histograms are drawn on."""
    common: list[str] = []  # noqa: RUF012 (pydantic copies defaults)
    known: Table = pa.table({})
    """The reference's categories, with their buckets. Of very many, only its sample's."""

    @property
    def bucket_count(self) -> int:
        return len(self.cuts) + 2 if self.kind == "numeric" else len(self.common) + UNSEEN + 2

    def buckets_of(self, categories: pa.Array) -> NDArray[np.uint8]:
        """Return the bucket of each of these categories."""
        places = pc.index_in(categories, self.known["value"]).fill_null(len(self.known))
        return self._known_buckets.take(np.asarray(places))

    @cached_property
    def _known_buckets(self) -> NDArray[np.uint8]:
        """The last is that of a category which the reference lacks."""
        return np.append(self.known["bucket"].to_numpy(), np.uint8(len(self.common) + UNSEEN))

    @cached_property
    def bucket_limits(self) -> Array:
        """Where each bucket of a numeric column begins. Missing values sort after infinity."""
        return np.concatenate([[-np.inf], self.cuts, [np.inf]])

    @cached_property
    def bin_limits(self) -> Array:
        """Where each of its bins begins."""
        return np.concatenate([[-np.inf], self.edges])


class Layout(Plain):
    """All columns, with their buckets and bins laid end to end."""

    columns: list[ColumnLayout]
    slices: Slices = Slices()

    @cached_property
    def bucket_offsets(self) -> NDArray[np.intp]:
        return np.cumsum([0, *(column.bucket_count for column in self.columns)])

    @cached_property
    def bin_offsets(self) -> NDArray[np.intp]:
        sizes = (len(c.edges) + 1 if c.kind == "numeric" else 0 for c in self.columns)
        return np.cumsum([0, *sizes])

    @cached_property
    def bin_limits(self) -> Array:
        """Where each bin of each column begins."""
        return np.concatenate([[], *(self.columns[index].bin_limits for index in self.numeric)])

    @cached_property
    def numeric(self) -> NDArray[np.intp]:
        """The indexes of the numeric columns."""
        return np.flatnonzero([column.kind == "numeric" for column in self.columns])

    @cached_property
    def numeric_names(self) -> tuple[str, ...]:
        return tuple(self.columns[index].name for index in self.numeric)

    @cached_property
    def categorical(self) -> NDArray[np.intp]:
        return np.flatnonzero([column.kind != "numeric" for column in self.columns])

    @cached_property
    def bucket_places(self) -> list[NDArray[np.intp]]:
        """The places of each column's buckets, among those of all columns."""
        return np.split(np.arange(self.bucket_offsets[-1]), self.bucket_offsets[1:-1])

    @cached_property
    def features(self) -> dict[str, list[int]]:
        """The indexes of each feature's columns. Only a vector has more than one."""
        found: dict[str, list[int]] = {}
        for index, column in enumerate(self.columns):
            found.setdefault(column.feature, []).append(index)
        return found

    def buckets_of(self, index: int | np.integer) -> slice:
        return slice(self.bucket_offsets[index], self.bucket_offsets[index + 1])

    def bins_of(self, index: int | np.integer) -> slice:
        return slice(self.bin_offsets[index], self.bin_offsets[index + 1])


NO_COLUMNS = Layout(columns=[])
"""The layout of a scan that keeps only row counts and samples."""
