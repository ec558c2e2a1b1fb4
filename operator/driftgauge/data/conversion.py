"""Convert a column to the type that its dataset gives it. What does not fit becomes null."""

from collections.abc import Callable, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from driftgauge.data.kinds import simple
from driftgauge.data.numerals import is_missing, read_numerals
from driftgauge.data.values import Column, categories, is_numeric


def convert(column: Column, kind: pa.DataType, decimal: str) -> Column:
    """Return `column` as `kind`, which is a `kinds.simple` type and not a time."""
    if types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if column.type == kind:
        return column
    if types.is_null(kind) or types.is_nested(kind) != types.is_nested(column.type):
        return pa.nulls(len(column), kind)
    if kind == pa.string():
        return _as_text(column)
    if simple(column.type) == pa.string():
        return read_numerals(_as_text(column), kind, decimal)
    return _cast(column, kind)


def column_of(values: Sequence[Any], spell: Callable[[Any], str] = str) -> pa.Array:
    """Return Python values as an array: of their own type if they share one, else as text."""
    try:
        return pa.array(values)
    except (pa.ArrowException, OverflowError, TypeError, UnicodeError):
        # Half of a surrogate pair is valid in JSON and in Python, but not in UTF-8.
        texts = [None if v is None else spell(v).encode(errors="replace") for v in values]
        return pa.array(texts, pa.string())


def without(column: Column, null_values: Sequence[str]) -> Column:
    """Return `column` with null in place of the texts `null_values`."""
    if simple(column.type) != pa.string():
        return column
    texts = convert(column, pa.string(), ".")
    named = pc.is_in(pc.utf8_trim_whitespace(texts), pa.array(null_values, pa.string()))
    return pc.if_else(named, None, texts)


def lost_values(before: Column, after: Column) -> Column:
    """Return the values that a conversion turned into null, other than those that meant it."""
    if after.null_count == before.null_count:
        return pa.nulls(0)
    lost = before.filter(pc.and_(after.is_null(), pc.invert(before.is_null(nan_is_null=True))))
    if simple(lost.type) != pa.string():
        return lost
    return lost.filter(pc.invert(is_missing(_as_text(lost))))


def _as_text(column: Column) -> Column:
    if isinstance(column.type, pa.BaseExtensionType) or "binary" in str(column.type):
        values = column.to_pylist()
        try:
            texts = [v.decode() if isinstance(v, bytes) else v and str(v) for v in values]
        except UnicodeDecodeError:
            texts = [value and value.hex() for value in values]
        return pa.array(texts, pa.string())
    return categories(column)


def _cast(column: Column, kind: pa.DataType) -> Column:
    if types.is_duration(column.type):
        microseconds = column.cast(pa.duration("us"), safe=False).cast(pa.int64())
        column = pc.divide(microseconds.cast(pa.float64(), safe=False), 1e6)
    elif types.is_decimal(column.type) and types.is_floating(kind):
        # Arrow's own cast can land one step away from the nearest float.
        column = column.cast(pa.string())
    if types.is_floating(column.type) and types.is_integer(kind):
        column = column.cast(pa.float64())
        whole = pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 2.0**63))
        column = pc.if_else(whole, column, None)
    try:
        return column.cast(kind, safe=not (is_numeric(kind) or types.is_nested(kind)))
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError, pa.ArrowTypeError):
        return pa.nulls(len(column), kind)
