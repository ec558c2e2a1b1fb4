"""What a result keeps of its rows' losses, so that any period's worst slices can be found. Pure.

It is a sample in which each value is replaced by its range or category. It has no ids or times.
"""

import json
import zlib
from base64 import b64decode, b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TypedDict

import numpy as np
import pyarrow as pa

from driftgauge.serialization import Plain
from driftgauge.slicing.conditions import (
    Axis,
    Categories,
    Cells,
    Numbers,
    category_cells,
    roundest,
    shared_categories,
)
from driftgauge.slicing.spelling import literal
from driftgauge.sources.values import Column, Floats, categories, numbers

_LEVELS = np.r_[0.02, np.arange(1, 20) / 20, 0.98]
_ROUNDING = 0.01
"""A cut may move down by this share of the rows, to be a rounder number."""
_MOST_CATEGORIES = 250
"""A cell takes one byte."""
_FLOAT = np.dtype("<f4")


class Losses(TypedDict):
    """One window's `details.losses`."""

    metric: str
    """The one that is the mean of the losses."""
    rows: int
    """How many of the window's rows could be scored."""
    sample: str
    """A packed `LossSample`."""


@dataclass(frozen=True)
class LossSample:
    """Some rows of one window, in the order of a hash, so that any prefix is a fair sample too."""

    losses: Floats
    weights: Floats
    copies: Floats
    """How many of the rows share each one's fate, as those of a group booking do."""
    cells: Cells
    """`[columns, rows]`: the columns of `cuts`, and then those of `literals`."""
    cuts: dict[str, list[float]]
    literals: dict[str, list[str]]
    """The category of each cell, in SQL."""

    def __len__(self) -> int:
        return len(self.losses)

    @cached_property
    def cells_of(self) -> dict[str, Cells]:
        return dict(zip([*self.cuts, *self.literals], self.cells, strict=True))

    def packed(self) -> str:
        """Return a line of JSON, the floats and the cells, deflated and in base64."""
        header = json.dumps([self.cuts, self.literals], separators=(",", ":")).encode()
        floats = np.minimum([self.losses, self.weights, self.copies], np.finfo(_FLOAT).max)
        body = floats.astype(_FLOAT).tobytes() + self.cells.astype(np.uint8).tobytes()
        return b64encode(zlib.compress(header + b"\n" + body, level=1)).decode()

    @classmethod
    def unpacked(cls, packed: str, most_rows: int | None = None) -> "LossSample":
        """Return a sample's first rows. They hold none of the other rows' memory."""
        header, body = zlib.decompress(b64decode(packed)).split(b"\n", 1)
        cuts, literals = json.loads(header)
        rows = len(body) // (3 * _FLOAT.itemsize + len(cuts) + len(literals))
        floats = np.frombuffer(body, _FLOAT, 3 * rows).reshape(3, rows)
        cells = np.frombuffer(body, np.uint8, offset=floats.nbytes).reshape(-1, rows)
        losses, weights, copies = floats[:, :most_rows].astype(float)
        return cls(losses, weights, copies, cells[:, :most_rows].copy(), cuts, literals)


class Grid(Plain):
    """The ranges and categories that stand for each column's values. The reference fixes it."""

    cuts: dict[str, list[float]]
    usual: dict[str, list[str]]
    """The categories that may be named even where only one of a window's rows holds them."""

    @classmethod
    def fit(cls, rows: pa.Table, numeric: Sequence[str], categorical: Sequence[str]) -> "Grid":
        shared = {name: shared_categories(categories(rows[name])) for name in categorical}
        return cls(
            cuts={name: _round_cuts(rows[name]) for name in numeric},
            usual={name: each[:_MOST_CATEGORIES].to_pylist() for name, each in shared.items()},
        )

    def sample(self, rows: pa.Table, losses: Floats, weights: Floats, copies: Floats) -> LossSample:
        """Return `rows` on the grid. A column that they lack is left out."""
        present = set(rows.column_names)
        cuts = {name: own for name, own in self.cuts.items() if name in present}
        cells: list[Cells] = []
        for name, own in cuts.items():
            values = numbers(rows[name])
            ranges = np.searchsorted(own, values, "right")
            cells.append(np.where(np.isnan(values), len(own) + 1, ranges))
        literals = {}
        for name in filter(present.__contains__, self.usual):
            column = rows[name]
            texts = categories(column)
            named = shared_categories(texts, self.usual[name])[:_MOST_CATEGORIES]
            cells.append(category_cells(texts, named))
            literals[name] = [literal(text, column.type) for text in named.to_pylist()]
        return LossSample(losses, weights, copies, np.array(cells), cuts, literals)


def pooled_axes(samples: Sequence[LossSample]) -> list[Axis]:
    """Return the rows of all `samples`, on the columns that each has. The newest comes last."""
    axes: list[Axis] = []
    for name in samples[-1].cuts:
        if all(name in sample.cuts for sample in samples):
            axes.append(_pooled_numbers(name, samples))
    for name in samples[-1].literals:
        if all(name in sample.literals for sample in samples):
            axes.append(_pooled_categories(name, samples))
    return axes


def _round_cuts(column: Column) -> list[float]:
    """Return round numbers that cut a column into about 20 ranges. There is at least one."""
    values = numbers(column)
    values = np.sort(values[~np.isnan(values)])  # Many quantiles are quicker so.
    if not len(values):
        return [0.0]
    lows, highs = np.quantile(values, [_LEVELS - _ROUNDING, _LEVELS], method="lower")
    gaps = {
        (low, high) for low, high in zip(lows.tolist(), highs.tolist(), strict=True) if low < high
    }
    # A value that many rows share, such as zero, gets a range to itself.
    distinct = np.unique(values)
    for place in np.searchsorted(distinct, highs[lows == highs]):
        gaps.update(pairwise(distinct[max(place - 1, 0) : place + 2]))
    return sorted({roundest(low, high) for low, high in gaps}) or [0.0]


def _pooled_numbers(name: str, samples: Sequence[LossSample]) -> Numbers:
    """Pool on the newest cuts. A range of another reference's goes where its middle lies."""
    newest = np.array(samples[-1].cuts[name])
    cuts = [tuple(sample.cuts[name]) for sample in samples]
    places: dict[tuple[float, ...], Cells] = {}
    for own in set(cuts):
        middles = np.r_[np.nextafter(own[0], -np.inf), own[:-1] + np.diff(own) / 2, own[-1]]
        places[own] = np.r_[np.searchsorted(newest, middles, "right"), len(newest) + 1]
    cells = [places[own][sample.cells_of[name]] for own, sample in zip(cuts, samples, strict=True)]
    lows, highs = np.r_[-np.inf, newest], np.r_[np.nextafter(newest, -np.inf), np.inf]
    return Numbers(name, np.concatenate(cells), len(lows), lows, highs)


def _pooled_categories(name: str, samples: Sequence[LossSample]) -> Categories:
    literals = sorted({value for sample in samples for value in sample.literals[name]})
    places = {value: place for place, value in enumerate(literals)}
    missing, other = len(literals), len(literals) + 1
    cells = []
    for sample in samples:
        own_places = np.array([*(places[value] for value in sample.literals[name]), missing, other])
        cells.append(own_places[sample.cells_of[name]])
    return Categories(name, np.concatenate(cells), len(literals), literals)
