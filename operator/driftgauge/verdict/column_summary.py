"""What is kept of each column in each window: about 1 KB, whatever the reference's bins. Pure."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from driftgauge.sources.values import Flags, Floats, padded

Keys = NDArray[np.uint32]

QUANTILES = 127
LEVELS = np.sin((np.arange(QUANTILES) + 0.5) * np.pi / QUANTILES / 2) ** 2
"""Evenly spaced on the arcsine scale, so every share is kept to a tenth of the default floor."""
TOP_VALUES = 32
DECIMALS = (0, 3)
_LARGEST = np.finfo(np.float32).max / 8
"""Leaves room to add up ranges."""
_NO_KEY = np.float32(np.nan).view(np.uint32)

COLUMN = np.dtype(
    [
        ("rows", "f4"),  # The window's rows, exactly.
        ("missing", "f4"),  # The share of them with no value.
        ("sampled", "f4"),  # The values that the rest is taken from.
        ("constant", "?"),  # Every value in the window is the same.
        ("follows_time", "?"),
        ("fractional", "f4", 2),  # The shares with any decimals, and with more than three.
        ("quantiles", "f4", QUANTILES),  # NaN for categories.
        ("top_keys", "u4", TOP_VALUES),  # The commonest values: a hash, or a float32's bits.
        ("top_shares", "f4", TOP_VALUES),
        ("unknown", "f4"),  # The share of values that the reference lacks.
        ("unknown_keys", "u4", TOP_VALUES),
        ("unknown_shares", "f4", TOP_VALUES),
        ("novelty", "f4", 3),  # Far, new and spike, as they were found at the time.
    ]
)
"""A window's summary is an array of these, one for each column."""


@dataclass(frozen=True)
class ColumnValues:
    """One column of one window. Arrays hold the values present in the `independent_rows`."""

    rows: int
    missing: int
    constant: bool
    numbers: Floats | None = None
    """For numbers, and for dates as days since 1970."""
    keys: Keys | None = None
    """For categories: a stable hash of each value."""
    is_unknown: Flags | None = None
    """Which keys the reference lacks. In a reference window: which no other window holds."""
    follows_time: bool = False

    @property
    def sampled(self) -> int:
        values = self.keys if self.numbers is None else self.numbers
        return 0 if values is None else len(values)


def are_groups(copies: NDArray[np.integer]) -> bool:
    """Return whether copies are groups, given how often each distinct row occurs.

    Where most rows have copies, the table just has few possible rows, and all of them count.
    """
    return bool(2 * np.sum(copies > 1) <= len(copies))


def independent_rows(row_hashes: NDArray[np.uint64]) -> NDArray[np.intp]:
    """Return the rows to summarize: exact copies, as of a group booking, count once."""
    ordered = np.sort(row_hashes)
    if (ordered[1:] == ordered[:-1]).any():
        _, first, copies = np.unique(row_hashes, return_index=True, return_counts=True)
        if are_groups(copies):
            return np.sort(first)
    return np.arange(len(row_hashes))


def has_decimals(numbers: Floats, digits: int) -> Flags:
    """Mark the numbers that have more than so many decimals, as far as a float32 can tell."""
    return np.abs(numbers - numbers.round(digits)) > np.abs(numbers) * np.finfo(np.float32).eps


def summarize(columns: list[ColumnValues]) -> NDArray[np.void]:
    """Return one `COLUMN` record for each column. An absent column has all its rows missing."""
    summary = np.zeros(len(columns), COLUMN)
    summary["quantiles"] = summary["novelty"] = summary["fractional"] = np.nan
    for field in ("rows", "constant", "follows_time"):
        summary[field] = [getattr(column, field) for column in columns]
    summary["missing"] = [column.missing / max(column.rows, 1) for column in columns]
    sampled = np.array([column.sampled for column in columns], np.intp)
    summary["sampled"] = sampled

    numbers = {i: c.numbers for i, c in enumerate(columns) if c.numbers is not None and c.sampled}
    numeric, ordered = list(numbers), padded(numbers.values(), np.float64(np.nan), TOP_VALUES)
    ordered.sort(axis=1)
    ordered = ordered.clip(-_LARGEST, _LARGEST) + 0.0
    sizes = sampled[numeric, None]
    summary["quantiles"][numeric] = np.take_along_axis(ordered, (LEVELS * sizes).astype(np.intp), 1)
    fractional = [has_decimals(ordered, digits).sum(axis=1, dtype=np.int32) for digits in DECIMALS]
    summary["fractional"][numeric] = np.transpose(fractional) / sizes
    _list_commonest(summary, "top", numeric, ordered.astype(np.float32).view(np.uint32))

    keys = {i: c.keys for i, c in enumerate(columns) if c.keys is not None and c.sampled}
    categorical, unknown = list(keys), [own[columns[i].is_unknown] for i, own in keys.items()]
    summary["unknown"][categorical] = list(map(len, unknown)) / sampled[categorical]
    _list_commonest(summary, "top", categorical, padded(keys.values(), _NO_KEY, TOP_VALUES))
    _list_commonest(summary, "unknown", categorical, padded(unknown, _NO_KEY, TOP_VALUES))
    return summary


def _list_commonest(summary: NDArray[np.void], kind: str, columns: list[int], keys: Keys) -> None:
    """Fill in the keys and shares of one `kind` for some columns. Spare places keep their zeros."""
    ordered, width = np.sort(keys, axis=1), keys.shape[1]
    is_first = np.ones(keys.shape, bool)
    is_first[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    firsts, counts = np.flatnonzero(is_first), np.zeros(keys.shape, np.int32)
    counts.ravel()[firsts] = np.diff(firsts, append=keys.size)
    counts[ordered == _NO_KEY] = 0
    # One number orders the keys by their count, and then by their place.
    ranks = np.arange(width, dtype=np.int32) - counts * width
    top = np.sort(np.partition(ranks, TOP_VALUES - 1, axis=1)[:, :TOP_VALUES], axis=1) % width
    top_counts = np.take_along_axis(counts, top, axis=1)
    summary[f"{kind}_keys"][columns] = np.take_along_axis(ordered, top, axis=1) * (top_counts > 0)
    summary[f"{kind}_shares"][columns] = top_counts / summary["sampled"][columns, None]
