"""The row groups of one Parquet file: where they lie in time, and their rows in little memory.

Nothing is read ahead beyond the batch that is being filled. Plain files and the files of Delta and
Iceberg tables are both read here.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from driftgauge.sources.batching import batch_rows
from driftgauge.sources.kinds import is_moment
from driftgauge.sources.request import ReadRequest, flattened
from driftgauge.sources.source import BATCH_BYTES, EVERYTHING, POSITION, Span
from driftgauge.sources.spool import Spool
from driftgauge.sources.timestamps import parse_timestamps
from driftgauge.sources.values import is_numeric

_BUFFER_BYTES = 2**18
_HELD_BYTES = 2**27
"""How much of a row group may be in memory as it is stored."""
_DICTIONARY_BYTES = 2**20
"""Most writers give up on a dictionary at about this size, and store the rest as it is."""

Bounds = tuple[Any, Any]
"""The least and the greatest value of a column as stored, or None for each."""


class Sizes(NamedTuple):
    """What the footer says of the memory that reading a file takes."""

    group_bytes: int
    """The size of the largest row group."""
    varying_bytes: dict[str, float]
    """For each stored column of texts or lists, the size of an average row."""
    coded: list[str]
    """The text columns that are stored as indices into a dictionary. The footer understates their
    size as text, so they are read as stored, and cut before they are decoded."""


@contextmanager
def open_parquet(filesystem: Any, path: str, sizes: Sizes | None = None) -> Iterator[Any]:
    """Open a `ParquetFile`. From a service, it fetches a row group at once unless that is large."""
    is_local = "file" in filesystem.protocol
    fetch = not is_local and not (sizes and sizes.group_bytes > _HELD_BYTES)
    with pa.OSFile(path) if is_local else filesystem.open(path, cache_type="none") as source:
        yield pq.ParquetFile(
            source,
            read_dictionary=sizes.coded if sizes else None,
            pre_buffer=fetch,
            buffer_size=0 if fetch else _BUFFER_BYTES,
            coerce_int96_timestamp_unit="us",
        )


def read_groups(
    parquet: Any, sizes: Sizes | None, numbers: list[int], names: list[str]
) -> Iterator[pa.Table]:
    """Yield the columns `names` of some row groups, in order. Structs may come flattened."""
    if sizes is None and names:
        yield parquet.read_row_groups(numbers, names, use_threads=False)
        return
    group_rows = [parquet.metadata.row_group(number).num_rows for number in numbers]
    if sizes is None or not names:  # A table with no column forgets how many rows it has.
        yield from (pa.table({POSITION: pa.nulls(rows)}) for rows in group_rows)
        return
    # A list's values are stored under a longer path than its name.
    starts = tuple(f"{name}." for name in names)
    varying = (size for path, size in sizes.varying_bytes.items() if f"{path}.".startswith(starts))
    rows = batch_rows(len(names), sum(varying))
    # Each column that is being read holds its dictionary and a page.
    held = min(sizes.group_bytes / parquet.metadata.num_columns, _DICTIONARY_BYTES)
    columns_at_once, groups_at_once = int(_HELD_BYTES / held), max(1, rows // max(group_rows))
    if any("." in path for path in sizes.coded):
        groups_at_once = 1  # Arrow cannot join the dictionaries of a struct's field.
    for first in range(0, len(numbers), groups_at_once):
        some = numbers[first : first + groups_at_once]
        if len(names) <= columns_at_once:
            yield from _batches(parquet, rows, some, names)
        else:
            yield from _in_strips(parquet, rows, some, names, columns_at_once)


def _batches(parquet: Any, rows: int, numbers: list[int], names: list[str]) -> Iterator[pa.Table]:
    for batch in parquet.iter_batches(rows, numbers, names):
        yield flattened(pa.Table.from_batches([batch]))


def _in_strips(
    parquet: Any, rows: int, numbers: list[int], names: list[str], width: int
) -> Iterator[pa.Table]:
    """Read `width` columns at a time into a temporary file, and put each batch together there."""
    spool = Spool("a wide Parquet file")
    strips = [
        list(map(spool.put, _batches(parquet, rows, numbers, names[first : first + width])))
        for first in range(0, len(names), width)
    ]
    for kept in zip(*strips, strict=True):
        parts = map(spool.get, kept)
        yield pa.table({name: part[name] for part in parts for name in part.column_names})


def sizes_of(metadata: Any) -> Sizes | None:
    """Return the sizes of a file, or None where all of it surely fits in a batch."""
    groups = [metadata.row_group(number) for number in range(metadata.num_row_groups)]
    # However a file repeats its values, no row is larger than all of it.
    if metadata.num_rows * sum(group.total_byte_size for group in groups) < BATCH_BYTES:
        return None
    sizes = Sizes(max(group.total_byte_size for group in groups), {}, [])
    for index in range(metadata.num_columns):
        leaf = metadata.schema.column(index)
        is_list = leaf.max_repetition_level > 0
        if is_list or "BYTE_ARRAY" in leaf.physical_type:
            chunks = [(group.column(index), group.num_rows) for group in groups if group.num_rows]
            # An element of a list becomes a float64, however small it is in the file.
            sizes.varying_bytes[leaf.path] = max(
                max(chunk.total_uncompressed_size, 8 * chunk.num_values) / rows
                for chunk, rows in chunks
            )
            is_text = not is_list and leaf.logical_type.type == "STRING"
            if is_text and all(_is_coded(chunk) for chunk, _ in chunks):
                sizes.coded.append(leaf.path)
    return sizes


def _is_coded(chunk: Any) -> bool:
    """Whether a column chunk is little more than a dictionary and 4-byte indices into it."""
    if not chunk.has_dictionary_page:
        return False
    dictionary_bytes = chunk.data_page_offset - chunk.dictionary_page_offset
    is_mostly_dictionary = 2 * dictionary_bytes > chunk.total_compressed_size
    room = BATCH_BYTES if is_mostly_dictionary else 2 * _DICTIONARY_BYTES
    return bool(chunk.total_uncompressed_size < room + 4 * chunk.num_values)


def bounds_of(group: Any, index: int | None) -> Bounds:
    """Return the bounds of the stored column `index` in a row group."""
    statistics = None if index is None else group.column(index).statistics
    with suppress(OverflowError, ValueError):  # Python cannot hold every placeholder date.
        if statistics and statistics.has_min_max:
            return statistics.min, statistics.max
    return None, None


def spans_between(
    bounds: Sequence[Bounds], schema: pa.Schema, reading: ReadRequest, rounding: int = 1
) -> list[Span]:
    """Return the time between each pair of the timestamp's bounds, or `EVERYTHING` if unsure.

    The last row may be less than `rounding` positions later than its bound. Text does not sort by
    time, and numbers do only within one unit.
    """
    # A query may compute another timestamp under the same name.
    is_stored = reading.timestamp in schema.names and not reading.source.query
    kind = schema.field(reading.timestamp).type if is_stored else pa.null()
    is_epoch = is_numeric(kind) and not reading.source.format.date_format
    if not (is_moment(kind) or is_epoch):
        return [EVERYTHING] * len(bounds)
    try:
        ends = pa.array([end for pair in bounds for end in pair], kind)
    except (pa.ArrowException, OverflowError):  # A bound need not fit the type that is read.
        return [EVERYTHING] * len(bounds)
    at = parse_timestamps(ends, zone=reading.zone, day_first=False).cast(pa.int64()).to_pylist()
    return [
        Span(first, last + rounding)
        if None not in (first, last) and not (is_epoch and high >= 2 * low)
        else EVERYTHING
        for first, last, (low, high) in zip(at[::2], at[1::2], bounds, strict=True)
    ]
