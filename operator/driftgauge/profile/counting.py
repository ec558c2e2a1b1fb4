"""Count a range of rows on the layout. Pure.

Each numeric column is sorted, and its cuts and edges are then placed among the values, which is ten
times faster than the other way round.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from driftgauge.profile.encoding import Encoded
from driftgauge.profile.hashing import hash_numbers
from driftgauge.profile.summary import NO_HASH, SKETCH_SIZE, Counts, Shape, smallest_distinct
from driftgauge.rows.slices import ALL_ROWS
from driftgauge.sources.values import Floats, padded


def count(encoded: Encoded, part: slice, *, by_segment: bool, shape: Shape | None = None) -> Counts:
    """Return the counts of the rows `part`. An empty `shape` is filled from the same sorting."""
    layout, at = encoded.layout, encoded.positions[part]
    rows, buckets = _segment_counts(encoded, part, by_segment=by_segment)
    low, high = np.full((2, len(layout.columns)), np.nan)
    for block, ordered in _sorted_blocks(encoded, part):
        starts = _starts(ordered, [layout.columns[index].bucket_limits for index in block])
        places = np.concatenate([layout.bucket_places[index] for index in block])
        buckets[ALL_ROWS, places] = np.diff(starts, append=ordered.size)
        present = ordered.shape[1] - buckets[ALL_ROWS, layout.bucket_offsets[block + 1] - 1]
        low[block], high[block] = ordered[:, 0], ordered[np.arange(len(block)), present - 1]
        if shape:
            _fill_bins(shape, encoded, block, ordered)
        if shape and shape.sketch.size:
            _fill_sketches(shape, block, _distinct_number_hashes(ordered))
    held = []
    for index in layout.categorical.tolist():
        column, own = layout.columns[index], buckets[ALL_ROWS, layout.buckets_of(index)]
        distinct, row_index = encoded.texts(column.name)
        by_text = np.bincount(row_index[part], minlength=len(distinct) + 1)
        own[:] = np.bincount(encoded.text_buckets(index), by_text, len(own))
        if shape and shape.sketch.size:
            held.append(encoded.text_hashes(column.name)[np.flatnonzero(by_text[:-1])])
    if shape and held:
        hashes = [_fewest(each.astype(np.uint32)) for each in held]
        _fill_sketches(shape, layout.categorical, padded(hashes, np.uint32(NO_HASH)))
    unreadable = np.zeros(len(layout.columns), np.int64)
    for index, is_text in encoded.unreadable.items():
        unreadable[index] = np.count_nonzero(is_text[part])
    return Counts(rows, buckets, low, high, unreadable, int(at.min()), int(at.max()))


def shape_of(encoded: Encoded, part: slice) -> Shape:
    """Return the fine distributions of the rows `part`, without their sketches."""
    shape = Shape.empty(encoded.layout)
    for block, ordered in _sorted_blocks(encoded, part):
        _fill_bins(shape, encoded, block, ordered)
    return shape


def _fill_sketches(shape: Shape, columns: NDArray[np.intp], hashes: NDArray[np.uint32]) -> None:
    """Each row of `hashes` holds one hash for each distinct value, and may hold `NO_HASH`."""
    sketches = smallest_distinct(_fewest(hashes))
    shape.sketch[columns, : sketches.shape[1]] = sketches


def _fewest(hashes: NDArray[np.uint32]) -> NDArray[np.uint32]:
    """Drop the hashes that are too large for a sketch, along the last axis."""
    enough = 2 * SKETCH_SIZE  # Two values may share a hash.
    return np.partition(hashes, enough)[..., :enough] if hashes.shape[-1] > enough else hashes


def _distinct_number_hashes(ordered: Floats) -> NDArray[np.uint32]:
    """Return hashes with `NO_HASH` for repeated and missing values. `ordered` is overwritten."""
    is_spare = np.isnan(ordered)
    is_spare[:, 1:] |= ordered[:, 1:] == ordered[:, :-1]
    hashes = hash_numbers(ordered).astype(np.uint32)
    hashes[is_spare] = NO_HASH
    return hashes


def _sorted_blocks(encoded: Encoded, part: slice) -> Iterator[tuple[NDArray[np.intp], Floats]]:
    """Yield some numeric columns' indexes, and `[columns, rows]`: their values, with NaN last."""
    for block, values in encoded.number_blocks(encoded.layout.numeric_names, part):
        values.sort(axis=1)
        yield encoded.layout.numeric[block], values


def _starts(ordered: Floats, limits: Sequence[Floats]) -> NDArray[np.intp]:
    """Return where each column's `limits` fall in the flattened block."""
    found = [values.searchsorted(own) for values, own in zip(ordered, limits, strict=True)]
    firsts = np.arange(len(ordered)) * ordered.shape[1]
    return np.asarray(np.concatenate(found) + np.repeat(firsts, list(map(len, limits))))


def _fill_bins(shape: Shape, encoded: Encoded, block: NDArray[np.intp], ordered: Floats) -> None:
    layout = encoded.layout
    bins = slice(layout.bin_offsets[block[0]], layout.bin_offsets[block[-1] + 1])
    firsts = layout.bin_offsets[block] - bins.start
    starts = _starts(ordered, [layout.columns[index].bin_limits for index in block])
    rows = shape.bin_rows[bins]
    rows[:] = np.diff(starts, append=ordered.size)
    # Missing values sort into each column's last bin, to which they must add nothing.
    is_missing = np.isnan(ordered)
    missing = np.count_nonzero(is_missing, axis=1) if is_missing[:, -1].any() else 0
    values = np.where(is_missing, 0, ordered) if np.any(missing) else ordered
    held = np.flatnonzero(rows > 0)
    shape.bin_sums[bins][held] = np.add.reduceat(values.ravel(), starts[held])
    rows[np.append(firsts[1:], len(rows)) - 1] -= missing
    shape.count[block] = ordered.shape[1] - missing
    totals = np.add.reduceat(shape.bin_sums[bins], firsts)
    shape.mean[block] = totals / np.maximum(shape.count[block], 1)
    centred = ordered - shape.mean[block, None]
    centred[is_missing] = 0
    shape.squares[block] = np.einsum("cr,cr->c", centred, centred)


def _segment_counts(
    encoded: Encoded, part: slice, *, by_segment: bool
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return the rows of each slice, and the buckets of each segment below a row of zeros."""
    layout = encoded.layout
    size = len(layout.slices) + 1  # The last takes the rows that are in no segment.
    rows = np.zeros(size, np.int64)
    rows[ALL_ROWS] = part.stop - part.start
    for segment in encoded.segments:
        rows += np.bincount(segment[part], minlength=size)
    buckets = np.zeros((size if by_segment else 2, layout.bucket_offsets[-1]), np.int64)
    for segment in encoded.segments if by_segment else ():
        for index in range(len(layout.columns)):
            own = buckets[:, layout.buckets_of(index)]
            flat = segment[part] * own.shape[1] + encoded.buckets_of(index)[part]
            own += np.bincount(flat, minlength=own.size).reshape(own.shape)
    return rows[:-1], buckets[:-1]
