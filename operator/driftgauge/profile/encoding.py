"""Turn rows into the arrays that summaries count: numbers, buckets, segments and hashes."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from driftgauge.profile import hashing
from driftgauge.profile.hashing import Hashes
from driftgauge.profile.layout import Layout
from driftgauge.sources.periods import positions
from driftgauge.sources.values import (
    CODED,
    Flags,
    Floats,
    as_text,
    blank_as_null,
    categories,
    number_matrix,
    number_table,
    numbers,
)

_LONGEST_CATEGORY = 256
_KEPT_CHARACTERS = 48
_TEXTS = (pa.string(), CODED)
_BLOCK_VALUES = 100_000
"""Keeps a block in the processor's cache."""


def shortened(texts: pa.Array) -> pa.Array:
    """Return `texts` with each long one as its start and a checksum, which keeps them distinct."""
    lengths = pc.binary_length(texts)
    if (pc.max(lengths).as_py() or 0) <= _LONGEST_CATEGORY:
        return texts
    is_long = pc.greater(lengths, _LONGEST_CATEGORY).fill_null(False)
    long = texts.filter(is_long)
    starts = pc.utf8_slice_codeunits(long, 0, _KEPT_CHARACTERS)
    checksums = pa.array(hashing.hash_texts(long)).cast(pa.string())
    return pc.replace_with_mask(texts, is_long, pc.binary_join_element_wise(starts, checksums, "…"))


def _as_codes(column: pa.ChunkedArray) -> pa.DictionaryArray:
    """Return a column's categories as `CODED`. Blanks are sought among the distinct ones first."""
    encoded = pc.dictionary_encode(as_text(column)).combine_chunks()
    if blank_as_null(encoded.dictionary).null_count:
        return pc.dictionary_encode(categories(column)).combine_chunks()
    return encoded


class Encoded:
    """One table's rows, encoded on demand and once. A column that the table lacks is missing."""

    def __init__(self, rows: pa.Table, layout: Layout) -> None:
        self.rows = rows
        self.layout = layout
        self._numbers: dict[str, Floats] = {}
        self._texts: dict[str, tuple[pa.Array, NDArray[np.int32]]] = {}
        self._buckets: dict[int, NDArray[np.uint8]] = {}
        self._text_buckets: dict[int, NDArray[np.uint8]] = {}
        self._text_hashes: dict[str, Hashes] = {}
        self._number_tables: dict[tuple[str, ...], pa.Table] = {}

    def numbers(self, name: str) -> Floats:
        if name not in self._numbers:
            self._numbers[name] = numbers(self._column(name))
        return self._numbers[name]

    def number_blocks(self, names: tuple[str, ...], part: slice) -> Iterator[tuple[slice, Floats]]:
        """Yield a few of `names` at a time, with a new array `[columns, rows]` of their numbers.

        A small window or a wide table then costs few calls.
        """
        if names not in self._number_tables:
            self._number_tables[names] = number_table(list(map(self._column, names)))
        table = self._number_tables[names][part]
        if not len(table):
            return
        size = max(1, _BLOCK_VALUES // len(table))
        for first in range(0, len(names), size):
            block = slice(first, min(first + size, len(names)))
            yield block, number_matrix(table.select(range(block.start, block.stop)))

    def texts(self, name: str) -> tuple[pa.Array, NDArray[np.int32]]:
        """Return the distinct categories, and each row's index there; one past them is missing.

        A `CODED` column may list categories that none of these rows holds.
        """
        if name not in self._texts:
            column = self._column(name)
            encoded = column.combine_chunks() if column.type == CODED else _as_codes(column)
            index = encoded.indices.fill_null(len(encoded.dictionary)).to_numpy()
            self._texts[name] = shortened(encoded.dictionary), index
        return self._texts[name]

    def text_hashes(self, name: str) -> Hashes:
        """Return the hash of each distinct category of `texts`, and then 0 for a missing one."""
        if name not in self._text_hashes:
            hashes = hashing.hash_texts(self.texts(name)[0])
            self._text_hashes[name] = np.append(hashes, np.uint64(0))
        return self._text_hashes[name]

    def keys(self, numeric: Sequence[str], textual: Sequence[str]) -> Hashes:
        """Return a hash for each row, of the named columns."""
        keys = np.zeros(len(self.rows), np.uint64)
        weights = np.array(list(map(hashing.column_weight, numeric)), np.uint64)
        for block, values in self.number_blocks(tuple(numeric), slice(0, len(keys))):
            keys += np.einsum("c,cr->r", weights[block], hashing.hash_numbers(values))
        for name in textual:
            weighted = self.text_hashes(name) * hashing.column_weight(name)
            keys += weighted.take(self.texts(name)[1])
        return hashing.mix(keys)

    def buckets_of(self, index: int) -> NDArray[np.uint8]:
        """Return the bucket of each row, in the layout's column `index`."""
        if index not in self._buckets:
            self._buckets[index] = self._find_buckets(index)
        return self._buckets[index]

    def _find_buckets(self, index: int) -> NDArray[np.uint8]:
        column = self.layout.columns[index]
        if column.kind == "numeric":
            values = self.numbers(column.name)
            # With so few cuts, this beats a binary search several times over.
            found = np.add.reduce((values >= column.cuts[:, None]).view(np.uint8), dtype=np.uint8)
            found[np.isnan(values)] = column.bucket_count - 1
            return np.asarray(found)
        return self.text_buckets(index).take(self.texts(column.name)[1])

    def text_buckets(self, index: int) -> NDArray[np.uint8]:
        """Return the bucket of each distinct category of `texts`, and then of a missing one."""
        if index not in self._text_buckets:
            column = self.layout.columns[index]
            buckets = column.buckets_of(self.texts(column.name)[0])
            self._text_buckets[index] = np.append(buckets, np.uint8(column.bucket_count - 1))
        return self._text_buckets[index]

    @cached_property
    def segments(self) -> list[NDArray[np.intp]]:
        """What `Slices.locate` returns."""
        return self.layout.slices.locate(self.rows)

    @cached_property
    def positions(self) -> NDArray[np.int64]:
        return positions(self.rows)

    @cached_property
    def unreadable(self) -> dict[int, Flags]:
        """For each numeric column that holds text, by its index: the rows that are no number."""
        kinds = zip(self.rows.schema.names, self.rows.schema.types, strict=True)
        texts = {name for name, kind in kinds if kind in _TEXTS}
        return {
            index: np.isnan(self.numbers(name)) & self.rows[name].is_valid().to_numpy()
            for index, name in zip(self.layout.numeric, self.layout.numeric_names, strict=True)
            if name in texts
        }

    def _column(self, name: str) -> pa.ChunkedArray:
        if self.rows.schema.get_field_index(name) >= 0:
            return self.rows[name]
        return pa.chunked_array([pa.nulls(len(self.rows))])
