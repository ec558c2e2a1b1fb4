"""Each window's sample: the rows with the smallest hashes, within a limit of rows and of bytes."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from driftgauge.profile.accumulator import Accumulator, Batch
from driftgauge.profile.encoding import shortened
from driftgauge.profile.hashing import Hashes, number_copies
from driftgauge.sources.source import POSITION
from driftgauge.sources.values import spelled_out

SAMPLE_BYTES = 100_000_000

ROW_KEY = "__key"
"""The column of a sample that holds a hash of each row, which its exact copies share."""

_COUNTED_ROWS = 2048
_ANY_HASH = 2**64 - 1
_SLACK = 1.5
"""How many times its size a sample may grow before it is trimmed."""


@dataclass(frozen=True)
class Copies:
    """How often each of the distinct rows with the smallest hashes occurs."""

    keys: Hashes
    counts: NDArray[np.int64]

    @classmethod
    def of(cls, keys: Hashes) -> "Copies":
        distinct, counts = np.unique(keys, return_counts=True)
        return cls(distinct[:_COUNTED_ROWS].copy(), counts[:_COUNTED_ROWS].copy())

    def merge(self, other: "Copies") -> "Copies":
        distinct, index = np.unique(np.r_[self.keys, other.keys], return_inverse=True)
        counts = np.bincount(index, np.r_[self.counts, other.counts]).astype(np.int64)
        return Copies(distinct[:_COUNTED_ROWS], counts[:_COUNTED_ROWS])


@dataclass(frozen=True)
class Sample:
    """Until it is `settled`, it may be in no order and hold some rows too many."""

    keys: Hashes
    rows: pa.Table
    size: int
    copies: Copies
    """Among all the window's rows."""
    ceiling: int = _ANY_HASH
    """No row with a larger hash can get in."""

    def settled(self) -> "Sample":
        """Return the sample itself, in hash order."""
        chosen = _smallest(self.keys, self.size, self.ceiling)
        is_full = len(chosen) == self.size > 0
        if self.rows.get_total_buffer_size() > SAMPLE_BYTES / 2:
            fitting = _row_bytes(self.rows)[chosen].cumsum().searchsorted(SAMPLE_BYTES) + 1
            if fitting < len(chosen):
                keys, is_full = self.keys[chosen], True
                chosen = chosen[keys <= keys[fitting - 1]]
        ceiling = int(self.keys[chosen[-1]]) if is_full else self.ceiling
        is_settled = np.array_equal(chosen, np.arange(len(self.keys)))
        rows = self.rows.combine_chunks() if is_settled else self.rows.take(chosen)
        return replace(self, keys=self.keys[chosen], rows=rows, ceiling=ceiling)

    def merge(self, other: "Sample") -> "Sample":
        rows = pa.concat_tables([self.rows, other.rows], promote_options="permissive")
        keys, ceiling = np.concatenate([self.keys, other.keys]), min(self.ceiling, other.ceiling)
        both = Sample(keys, rows, self.size, self.copies.merge(other.copies), ceiling)
        # Copying the rows at every merge would cost more than the rest of the scan.
        held = rows.get_total_buffer_size()
        is_full = max(len(keys) / max(self.size, 1), held / SAMPLE_BYTES) > _SLACK
        return both.settled() if is_full else both


def _smallest(keys: Hashes, most: int, ceiling: int) -> NDArray[np.intp]:
    """Return the places of the `most` smallest keys that are at most `ceiling`, in order."""
    if most < len(keys):
        ceiling = min(ceiling, int(np.partition(keys, most)[most]))
    chosen = np.flatnonzero(keys <= ceiling)
    return chosen[np.argsort(keys[chosen])[:most]]


@dataclass(frozen=True)
class SamplePlan:
    """Which rows and columns a sample keeps."""

    size: int
    columns: Sequence[str]
    hashed_numbers: Sequence[str] = ()
    hashed_texts: Sequence[str] = ()
    """The columns whose values choose the rows."""
    whole: Collection[str] = ()
    """The columns whose long texts are needed as they are. Other columns' are shortened."""


class Sampler(Accumulator[Sample]):
    """Keeps a sample of each window."""

    takes_codes = True

    def __init__(self, plan: SamplePlan) -> None:
        super().__init__(plan.columns)
        self._plan = plan

    def summarize(self, batch: Batch) -> dict[int, Sample]:
        plan = self._plan
        row_keys = batch.encoded.keys(plan.hashed_numbers, plan.hashed_texts)
        keys, chosen, ceilings = number_copies(row_keys), {}, {}
        for index, (start, end) in batch.bounds.items():
            # An older ceiling is a higher one, so a race with `merge` costs only time.
            ceiling = self.parts[index].ceiling if index in self.parts else _ANY_HASH
            chosen[index] = own = start + _smallest(keys[start:end], plan.size, ceiling)
            ceilings[index] = int(keys[own[-1]]) if len(own) == plan.size > 0 else ceiling
        places = np.concatenate(list(chosen.values()))
        rows = batch.encoded.rows.select([*self.columns, POSITION]).take(places)
        rows = self._with_short_texts(spelled_out(rows))
        rows = rows.append_column(ROW_KEY, pa.array(row_keys[places]))
        found, first = {}, 0
        for index, own in chosen.items():
            # A slice would keep the other windows' rows in memory.
            part = rows.take(first + np.arange(len(own))) if len(chosen) > 1 else rows
            copies = Copies.of(row_keys[slice(*batch.bounds[index])])
            found[index] = Sample(keys[own], part, plan.size, copies, ceilings[index])
            first += len(own)
        return found

    def finish(self) -> Mapping[int, Sample]:
        return {index: self.parts.pop(index).settled() for index in list(self.parts)}

    def _with_short_texts(self, rows: pa.Table) -> pa.Table:
        columns = [
            shortened(column.combine_chunks())
            if column.type == pa.string() and name not in self._plan.whole
            else column
            for name, column in zip(rows.column_names, rows.columns, strict=True)
        ]
        return pa.table(columns, rows.schema.names)


def _row_bytes(rows: pa.Table) -> NDArray[np.int64]:
    """Return about how much memory each row takes."""
    sizes = np.full(len(rows), 8 * rows.num_columns)
    for column in rows.columns:
        if column.type == pa.string():
            sizes += np.asarray(pc.binary_length(column).fill_null(0))
        elif pa.types.is_list(column.type):
            sizes += 8 * np.asarray(pc.list_value_length(column).fill_null(0))
    return sizes
