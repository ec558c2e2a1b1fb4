"""Batches that are bounded both in values and in bytes, and work on a few of them at a time."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

import pyarrow as pa
import pyarrow.compute as pc

from driftgauge.sources.source import BATCH_BYTES, BATCH_CELLS

T = TypeVar("T")
R = TypeVar("R")

_CORES = min(4, pa.cpu_count())  # Arrow counts by OMP_NUM_THREADS, where that is set.
_MOST_CHUNKS = 256
_NARROWEST, _WIDEST = 8, 350
_VALUE_BYTES, _OFFSET_BYTES = 8, 4
_SHORT_TEXT = 32
"""Where no text is longer, it is not worth finding which rows hold which."""
_UNEVENNESS = 16
"""How many times longer than the average some rows may be, and still fit in a batch."""


def batch_rows(columns: int, varying_bytes: float = 0) -> int:
    """Return how many rows to read at once, if an average one has that much in texts and lists.

    A few columns do not make a batch unboundedly long. Nor do very many make it so short
    that the work done once for each column outweighs that done for each value.
    """
    row_bytes = max(_VALUE_BYTES * columns, _UNEVENNESS * varying_bytes, 1)
    by_cells = BATCH_CELLS // min(max(columns, _NARROWEST), _WIDEST)
    return max(1, min(by_cells, int(BATCH_BYTES / row_bytes)))


def coalesced(tables: Iterable[pa.Table], share: float = 1) -> Iterator[pa.Table]:
    """Join small tables and cut large ones to the size of a batch. A new schema starts anew.

    Tables are joined only up to `share` of a batch's bytes.
    """
    held: list[pa.Table] = []
    rows = size = 0
    for table, table_size in (part for whole in tables for part in halved(whole)):
        most = batch_rows(table.num_columns)
        is_alike = not held or table.schema.equals(held[0].schema, check_metadata=True)
        if held and (not is_alike or size + table_size > share * BATCH_BYTES):
            yield pa.concat_tables(held)
            held, rows, size = [], 0, 0
        # Slicing does not shorten a table with no columns, and it has no values to pass on.
        if not (table.num_rows and table.num_columns):
            continue
        while rows + table.num_rows >= most:
            yield pa.concat_tables([*held, table.slice(0, most - rows)])
            table = table.slice(most - rows)
            held, rows, size, table_size = [], 0, 0, _decoded_size(table)
        if table.num_rows:
            held.append(table)
            rows, size = rows + table.num_rows, size + table_size
        if len(held) >= _MOST_CHUNKS:
            held = [pa.concat_tables(held).combine_chunks()]
    if held:
        yield pa.concat_tables(held)


def halved(table: pa.Table) -> Iterator[tuple[pa.Table, int]]:
    """Yield parts that fit in a batch once their dictionaries are decoded, with that size."""
    size = _decoded_size(table)
    if size <= BATCH_BYTES or table.num_rows <= 1:
        yield table, size
    else:
        yield from halved(table.slice(0, table.num_rows // 2))
        yield from halved(table.slice(table.num_rows // 2))


def _decoded_size(table: pa.Table) -> int:
    kinds = table.schema.types
    varying = [index for index, kind in enumerate(kinds) if not pa.types.is_primitive(kind)]
    fixed_bytes = _VALUE_BYTES * len(table) * (len(kinds) - len(varying))
    return fixed_bytes + sum(_decoded_bytes(table[index]) for index in varying)


def _decoded_bytes(column: pa.ChunkedArray) -> int:
    texts = (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())
    if not (pa.types.is_dictionary(column.type) and column.type.value_type in texts):
        return int(column.nbytes)
    size = _OFFSET_BYTES * len(column)
    for chunk in column.chunks:
        lengths = pc.binary_length(chunk.dictionary)
        longest = pc.max(lengths).as_py() or 0
        if longest <= _SHORT_TEXT:
            size += longest * len(chunk)
        else:
            size += pc.sum(lengths.take(chunk.indices)).as_py() or 0
    return size


def in_parallel(work: Callable[[T], R], items: Iterable[T], threads: int = _CORES) -> Iterator[R]:
    """Like `map`, with up to `threads` items worked on ahead. One item alone takes no thread."""
    items = iter(items)
    yield from map(work, islice(items, 1 if threads > 1 else None))
    with ThreadPoolExecutor(threads) as pool:
        ahead = deque(pool.submit(work, item) for item in islice(items, threads))
        while ahead:
            ahead.extend(pool.submit(work, item) for item in islice(items, 1))
            yield ahead.popleft().result()
