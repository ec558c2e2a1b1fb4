"""Which one type a column has, given the types that its files or batches have. Pure."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import groupby

import pyarrow as pa
from pyarrow import types

from driftgauge.sources.values import is_numeric

INSTANT = pa.timestamp("us", "UTC")
WALL_TIME = pa.timestamp("us")

_INT64_DIGITS = 18


def is_moment(kind: pa.DataType) -> bool:
    return bool(types.is_timestamp(kind) or types.is_date(kind))


def simple(kind: pa.DataType) -> pa.DataType:
    """Drop what only concerns storage, such as width, unit and dictionary encoding."""
    if types.is_dictionary(kind):
        return simple(kind.value_type)
    if types.is_timestamp(kind):
        return INSTANT if kind.tz else WALL_TIME
    if types.is_date(kind):
        return pa.date32()
    if types.is_integer(kind):
        return kind if kind == pa.uint64() else pa.int64()
    if types.is_floating(kind) or types.is_duration(kind) or types.is_interval(kind):
        return pa.float64()
    if types.is_decimal(kind):
        if kind.scale:
            return pa.float64()
        return pa.int64() if kind.precision <= _INT64_DIGITS else kind
    if types.is_nested(kind):
        is_vector = hasattr(kind, "value_type") and (
            is_numeric(kind.value_type) or types.is_decimal(kind.value_type)
        )
        return pa.list_(pa.float64()) if is_vector else kind
    return kind if types.is_boolean(kind) or types.is_null(kind) else pa.string()


def plain(kind: pa.DataType, *, exact: bool) -> pa.DataType:
    """Return a `simple` type as a `Source` has it. An `exact` column keeps every digit."""
    if kind == pa.uint64() or types.is_decimal(kind):  # Whole, but may not fit an int64.
        return pa.string() if exact else pa.float64()
    return INSTANT if is_moment(kind) else kind


def common(kinds: Mapping[pa.DataType, int], *, exact: bool) -> pa.DataType:
    """Return the `simple` type for a column, given how many files or cells have each type.

    Text can hold numbers, and numbers flags. Lists, times and flags hold nothing else, so they
    give the column its type only where they are the most. What does not fit is then unreadable.

    >>> str(common({pa.int32(): 2, pa.null(): 1, pa.float32(): 1, pa.date32(): 1}, exact=False))
    'double'
    """
    votes: Counter[pa.DataType] = Counter()
    for kind, count in kinds.items():
        if count and not types.is_null(kind):
            votes[simple(kind)] += count
    found = [kind for kind, _ in votes.most_common()]
    if len(found) <= 1:
        return found[0] if found else pa.null()
    nested = [kind for kind in found if types.is_nested(kind)]
    moments = [kind for kind in found if is_moment(kind)]
    others = [kind for kind in found if kind not in (*nested, *moments)]
    # In a tie with text the times win, because such text usually spells times.
    tied = [moments, others, nested] if others == [pa.string()] else [others, moments, nested]
    most = max(tied, key=lambda family: sum(votes[kind] for kind in family))
    if most is nested:
        return _common_nested(nested)
    if most is moments:
        return INSTANT
    if set(others) == {pa.string(), pa.bool_()}:
        return pa.bool_() if votes[pa.bool_()] > votes[pa.string()] else pa.string()
    if len(others) == 1:
        return others[0]
    if set(others) == {pa.int64(), pa.bool_()}:
        return pa.int64()
    return pa.string() if exact or pa.string() in others else pa.float64()


def common_schema(schemas: Iterable[pa.Schema], exact: Collection[str]) -> pa.Schema:
    """Return every column of `schemas`, in order of appearance, in its `common` type."""
    seen: dict[str, Counter[pa.DataType]] = defaultdict(Counter)
    for schema, same in groupby(schemas):
        count = len(list(same))
        for name, kind in zip(schema.names, schema.types, strict=True):
            seen[name][kind] += count
    return pa.schema((name, common(kinds, exact=name in exact)) for name, kinds in seen.items())


def _common_nested(kinds: list[pa.DataType]) -> pa.DataType:
    schemas = [pa.schema([("column", kind)]) for kind in kinds]
    try:
        return pa.unify_schemas(schemas, promote_options="permissive").types[0]
    except (pa.ArrowInvalid, pa.ArrowTypeError):
        return kinds[0]
