"""Find the reference's categories that its sample missed, so that they are never called new."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from driftgauge.profile.accumulator import Accumulator, Batch
from driftgauge.profile.layout import LONE, UNSEEN, ColumnLayout, Layout

_MOST_VALUES = 1000
"""A column with more, such as an id, keeps bringing new values whichever of them are known."""


@dataclass(frozen=True)
class _Values:
    texts: frozenset[str] | None
    """None where they are too many."""

    def merge(self, other: "_Values") -> "_Values":
        if self.texts is None or other.texts is None:
            return _Values(None)
        texts = self.texts | other.texts
        return _Values(texts if len(texts) <= _MOST_VALUES else None)


class Unsampled(Accumulator[_Values]):
    """Keeps a part for each column of the layout, over all windows."""

    takes_codes = True

    def summarize(self, batch: Batch) -> dict[int, _Values]:
        encoded, found = batch.encoded, {}
        for index in encoded.layout.categorical.tolist():
            column = encoded.layout.columns[index]
            is_unseen = encoded.text_buckets(index) == len(column.common) + UNSEEN
            if not is_unseen.any():
                continue
            distinct, row_index = encoded.texts(column.name)
            is_held = np.zeros_like(is_unseen)
            for start, end in batch.bounds.values():
                is_held[row_index[start:end]] = True
            texts = distinct.take(np.flatnonzero(is_unseen & is_held))
            found[index] = _Values(
                frozenset(texts.to_pylist()) if len(texts) <= _MOST_VALUES else None
            )
        return found

    def added_to(self, layout: Layout) -> Layout:
        """Return `layout`, which then knows those categories too."""
        columns = list(layout.columns)
        for index, values in self.parts.items():
            if values.texts:
                column = columns[index]
                buckets = np.full(len(values.texts), len(column.common) + LONE, np.uint8)
                added = pa.table([sorted(values.texts), buckets], schema=column.known.schema)
                known = pa.concat_tables([column.known, added]).combine_chunks()
                columns[index] = ColumnLayout(**dict(column) | {"known": known})
        return Layout(columns=columns, slices=layout.slices)
