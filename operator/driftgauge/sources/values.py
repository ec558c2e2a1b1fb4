"""Read any plain column as numbers or as categories, the same way everywhere."""

from collections.abc import Collection, Sequence
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Column: TypeAlias = pa.Array | pa.ChunkedArray
Floats: TypeAlias = NDArray[np.floating]
Flags: TypeAlias = NDArray[np.bool_]

CODED = pa.dictionary(pa.int32(), pa.string())
"""Texts as indexes into a list of the distinct ones, of which none is blank."""

_NUMBER = r"^\s*[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?\s*$"
_LARGEST_EXACT_WHOLE = 2.0**53
# Past this, a square overflows; such values are sentinels, not measurements.
_LARGEST_NUMBER = 1e150


def is_numeric(kind: pa.DataType) -> bool:
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind))


def numbers(column: Column) -> Floats:
    """Return float64 values, with NaN for all that is missing, infinite or not a number.

    >>> numbers(pa.array(["1.5", "n/a", None])).tolist()
    [1.5, nan, nan]
    """
    column = column.cast(pa.string()) if column.type == CODED else column
    kind = column.type
    if pa.types.is_nested(kind):
        return np.full(len(column), np.nan)
    if pa.types.is_string(kind):
        readable = pc.match_substring_regex(column, _NUMBER)
        column = pc.utf8_trim_whitespace(pc.if_else(readable, column, None))
    elif pa.types.is_timestamp(kind):
        column = pc.divide(column.cast(pa.int64()).cast(pa.float64(), safe=False), 1e6)
    if not is_numeric(column.type):
        column = column.cast(pa.float64(), safe=False)
    values = np.asarray(column.to_numpy(zero_copy_only=False), np.float64)
    if pa.types.is_integer(kind):
        return values
    unusable = np.abs(values) > _LARGEST_NUMBER
    return np.where(unusable, np.nan, values) if unusable.any() else values


def number_table(columns: Sequence[pa.ChunkedArray]) -> pa.Table:
    """Return the columns in the form that `number_matrix` takes. Most are not copied."""
    plain = (pa.float64(), pa.int64())
    converted = [column if column.type in plain else numbers(column) for column in columns]
    return pa.table(converted, names=[""] * len(columns))


def number_matrix(table: pa.Table) -> Floats:
    """Return a new array `[columns, rows]` of each column's `numbers`, in a few calls."""
    [batch] = table.combine_chunks().to_batches()
    values: Floats = batch.to_tensor(null_to_nan=True, row_major=False).to_numpy().T
    if not (values.min() >= -_LARGEST_NUMBER and values.max() <= _LARGEST_NUMBER):
        values[np.abs(values) > _LARGEST_NUMBER] = np.nan
    return values


def padded(rows: Collection[NDArray[Any]], filler: np.generic, width: int = 0) -> NDArray[Any]:
    """Return arrays of any lengths as the rows of one matrix, of at least this `width`."""
    matrix = np.full((len(rows), max([width, *map(len, rows)])), filler)
    for index, row in enumerate(rows):
        matrix[index, : len(row)] = row
    return matrix


def spelled_out(rows: pa.Table) -> pa.Table:
    """Return `rows` with each `CODED` column as plain text."""
    if CODED not in rows.schema.types:
        return rows
    columns = [each.cast(pa.string()) if each.type == CODED else each for each in rows.columns]
    return pa.table(columns, rows.schema.names)


def categories(column: Column) -> Column:
    """Return strings, with null for what is missing or blank. The codes 1 and 1.0 are both "1".

    >>> categories(pa.array([1.0, 2.5, float("nan")])).to_pylist()
    ['1', '2.5', None]
    """
    return blank_as_null(as_text(column))


def blank_as_null(texts: Column) -> Column:
    """Return `texts` with null for those that are empty or only ASCII white space."""
    blank = pc.or_(pc.equal(pc.binary_length(texts), 0), pc.ascii_is_space(texts))
    return pc.if_else(blank, None, texts) if pc.any(blank).as_py() else texts


def as_text(column: Column) -> Column:
    """Return `categories`, except that blank text stays as it is."""
    if pa.types.is_string(column.type):
        return column
    if isinstance(column, pa.ChunkedArray):
        return pa.chunked_array(map(as_text, column.chunks), pa.string())
    if pa.types.is_nested(column.type):
        return pa.nulls(len(column), pa.string())
    if not pa.types.is_floating(column.type):
        return column.cast(pa.string())
    values = numbers(column)
    is_whole = (values == np.floor(values)) & (np.abs(values) <= _LARGEST_EXACT_WHOLE)
    whole = pa.array(np.where(is_whole, values, 0).astype(np.int64)).cast(pa.string())
    return pc.if_else(is_whole, whole, pa.array(values, mask=np.isnan(values)).cast(pa.string()))
