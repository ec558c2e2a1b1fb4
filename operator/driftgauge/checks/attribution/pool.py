"""The rows that take part in an explanation, and the mixtures of them that the model is asked."""

from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from driftgauge.checks.attribution.sampling import Indices
from driftgauge.models.model import Model
from driftgauge.models.outputs import joined
from driftgauge.sources.values import Floats, categories, is_numeric, numbers

CALL_VALUES = 2_000_000
"""The most values in one call of the model. Text is passed as codes, so a value is 8 bytes."""


class Pool:
    """Tables stacked into one, with the model's output for each row."""

    def __init__(self, model: Model, tables: Sequence[pa.Table], known: Sequence[Floats]) -> None:
        """The first table sets the columns, and whether each holds text or numbers.

        `known` are the outputs of the first rows, which the model is not asked for again.
        """
        self._model = model
        self._names = tables[0].column_names
        self._columns = [_stacked([table[name] for table in tables]) for name in self._names]
        self.starts = np.cumsum([0, *map(len, tables)])
        self.values = np.column_stack([_value_ids(column) for column in self._columns])
        """Equal values in a column have equal numbers here."""
        self.call_rows = max(CALL_VALUES // len(self._names), len(self._names))
        rows = pa.table(self._columns, names=self._names)
        firsts = range(sum(map(len, known)), len(rows), self.call_rows)
        asked = [model.outputs(rows.slice(first, self.call_rows)) for first in firsts]
        self.outputs = joined([*known, *asked])

    def ask(self, sources: Iterable[tuple[Indices, Indices | int]]) -> Floats:
        """Return the outputs for new rows, given for each column some rows and their repeats."""
        mixed = [
            _repeated(column, *each) for column, each in zip(self._columns, sources, strict=True)
        ]
        return self._model.outputs(pa.table(mixed, names=self._names))

    def answered(self, table: int) -> Indices:
        """Return the rows of one of the tables for which the model has an output."""
        rows = np.arange(self.starts[table], self.starts[table + 1])
        return rows[np.isfinite(self.outputs[rows]).all(axis=1)]


def _repeated(column: pa.Array, rows: Indices, counts: Indices | int) -> pa.Array:
    if is_numeric(column.type) and not column.null_count:  # This takes a third of the time.
        return pa.array(np.repeat(column.to_numpy(zero_copy_only=False)[rows], counts), column.type)
    return column.take(np.repeat(rows, counts))


def _stacked(parts: list[pa.ChunkedArray]) -> pa.Array:
    kinds = [part.type for part in parts if not pa.types.is_null(part.type)] or [pa.float64()]
    if len(set(kinds)) == 1:
        parts = [part.cast(kinds[0]) for part in parts]
    elif pa.types.is_string(kinds[0]):
        parts = [pa.chunked_array([categories(part)]) for part in parts]
    else:
        parts = [pa.chunked_array([numbers(part)]) for part in parts]
    whole = pa.concat_arrays([chunk for part in parts for chunk in part.chunks])
    return whole.dictionary_encode() if pa.types.is_string(whole.type) else whole


def _value_ids(column: pa.Array) -> Indices:
    if pa.types.is_nested(column.type):
        return np.arange(len(column), dtype=np.int32)
    return np.asarray(pc.dictionary_encode(column).indices.fill_null(-1))
