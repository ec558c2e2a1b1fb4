"""Each window's columns, as the judge compares them with their own recent windows."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from driftgauge.checks.base import Observed
from driftgauge.profile.encoding import Encoded
from driftgauge.profile.hashing import hash_texts
from driftgauge.profile.layout import LONE, UNSEEN, ColumnLayout
from driftgauge.profile.reference import Reference
from driftgauge.profile.sampling import ROW_KEY
from driftgauge.profile.timekeeping import Clock, is_date_text
from driftgauge.serialization import Array
from driftgauge.sources.values import Floats, numbers
from driftgauge.verdict.column_breaks import ColumnSet, WindowColumns
from driftgauge.verdict.column_summary import ColumnValues, Keys, independent_rows, summarize

_REFERENCE_ROWS = 20_000
_CLOCK_ROWS = 100
_SECONDS_A_DAY = 86_400
_ABSENT = ColumnValues(rows=0, missing=0, constant=False)


@dataclass(frozen=True)
class _Sample:
    encoded: Encoded
    chosen: Array | slice
    """The rows that count."""
    clock: Clock | None = None
    """The times of the first of those."""
    in_reference: bool = True


class Columns:
    """Reads every column of the layout from a window's counts and its sample."""

    def __init__(
        self,
        reference: Reference,
        absent: Collection[str],
        prediction: str | None,
        min_change: float,
    ) -> None:
        """`absent` are the features that the current data lacks, which `statistics` reports."""
        self._reference, self._layout, self._absent = reference, reference.layout, absent
        self._zone = ZoneInfo(reference.zone)
        # The model may have trained on the reference's rows, and is surer of those.
        self._unseeded = prediction if prediction in reference.computed else None
        columns, sample = self._layout.columns, reference.sample
        self._is_date = np.array(
            [
                not c.judged
                and (pa.types.is_timestamp(sample[c.name].type) or is_date_text(sample[c.name]))
                for c in columns
            ]
        )
        self._set = ColumnSet(
            names=[column.name for column in columns],
            features=[column.feature for column in columns],
            is_numeric=self._is_date | [column.kind == "numeric" for column in columns],
            is_date=self._is_date,
            reference=summarize([]),
            min_change=min_change,
            dated={column.name for column in columns if not column.judged},
        )

    def whole_reference(self, samples: Mapping[str, pa.Table]) -> Array:
        """Summarize the reference as one window. `samples` has the rows of each accepted column."""
        reference, found = self._reference, []
        usual = Encoded(reference.sample[:_REFERENCE_ROWS], self._layout)
        for index, column in enumerate(self._layout.columns):
            encoded = usual
            if column.name in samples:
                encoded = Encoded(samples[column.name][:_REFERENCE_ROWS], self._layout)
            sample = _Sample(encoded, slice(None))
            found.append(summarize([self._values(index, sample, reference.buckets[0])]))
        return np.concatenate(found)

    def of(self, window: Observed, encoded: Encoded, part: slice, whole: Array) -> WindowColumns:
        """The rows `part` are the window's sample. `whole` is what `whole_reference` returned."""
        chosen = part.start + independent_rows(encoded.rows[ROW_KEY][part].to_numpy())
        clock = Clock(encoded.positions[chosen[:_CLOCK_ROWS]], self._zone)
        rows = chosen if len(chosen) < part.stop - part.start else part
        sample, counts = _Sample(encoded, rows, clock, window.in_reference), window.counts
        left_out = [self._unseeded] if window.in_reference else self._absent
        values = []
        for index, column in enumerate(self._layout.columns):
            found = _ABSENT
            if column.feature not in left_out:
                found = self._values(index, sample, counts.buckets[0])
            if found.constant and found.numbers is not None and not window.in_reference:
                # The sample may have missed the few rows that differ.
                found = replace(found, constant=not counts.low[index] < counts.high[index])
            values.append(found)

        def spell(index: int, key: int) -> str | None:
            column = self._layout.columns[index]
            held, _ = Encoded(encoded.rows[part], self._layout).texts(column.name)
            texts = pa.concat_arrays([held, pa.array(column.common, pa.string())])
            return next(iter(texts.filter(category_keys(texts) == key).to_pylist()), None)

        return WindowColumns(replace(self._set, reference=whole), values, spell)

    def _values(self, index: int, sample: _Sample, buckets: Array) -> ColumnValues:
        """`buckets` are the counts of all the window's rows."""
        column, counts = self._layout.columns[index], buckets[self._layout.buckets_of(index)]
        rows, missing = int(counts.sum()), int(counts[-1])
        if index != self._layout.features[column.feature][0]:
            missing = 0  # A vector is missing once, and not in each of its components.
        if not rows:
            return _ABSENT
        read = self._numbers if self._set.is_numeric[index] else self._categories
        return read(index, sample, rows, missing)

    def _numbers(self, index: int, sample: _Sample, rows: int, missing: int) -> ColumnValues:
        column, encoded, clock = self._layout.columns[index], sample.encoded, sample.clock
        values = _days(encoded, column) if self._is_date[index] else encoded.numbers(column.name)
        values = values[sample.chosen]
        present = values[~np.isnan(values)]
        is_constant = bool(len(present) and present.min() == present.max())
        follows_time = not column.judged or bool(clock and clock.is_followed_by(values))
        return ColumnValues(rows, missing, is_constant, present, follows_time=follows_time)

    def _categories(self, index: int, sample: _Sample, rows: int, missing: int) -> ColumnValues:
        column, encoded, clock = self._layout.columns[index], sample.encoded, sample.clock
        distinct, row_index = encoded.texts(column.name)
        row_index = row_index[sample.chosen]
        present = row_index[row_index < len(distinct)]
        # In the reference, the values that no other window holds show how much novelty is usual.
        unknown = len(column.common) + (LONE if sample.in_reference else UNSEEN)
        is_constant = bool(len(present) and present.min() == present.max())
        is_clock = bool(is_constant and clock and clock.is_named_by(distinct[present[0]].as_py()))
        return ColumnValues(
            rows,
            missing,
            is_constant,
            keys=encoded.text_hashes(column.name).take(present).astype(np.uint32),
            is_unknown=encoded.text_buckets(index).take(present) == unknown,
            follows_time=is_clock or not column.judged,
        )


def category_keys(texts: pa.Array) -> Keys:
    """Return the keys by which the history knows these categories."""
    return hash_texts(texts).astype(np.uint32)


def _days(encoded: Encoded, column: ColumnLayout) -> Floats:
    """Return dates, or texts that start with one, as days since 1970."""
    values = encoded.rows[column.name]
    if values.type == pa.string():
        values = pc.strptime(
            pc.utf8_slice_codeunits(values, 0, 10), "%Y-%m-%d", "us", error_is_null=True
        )
    return numbers(values) / _SECONDS_A_DAY
