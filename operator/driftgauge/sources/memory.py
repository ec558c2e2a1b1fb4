"""An Arrow table that the caller holds. It reads as the same rows in a Parquet file would.

A scan copies one batch at a time, and nothing is written to disk.
"""

from collections.abc import Iterator, Sequence

import pyarrow as pa

from driftgauge.hashing import HashingFile
from driftgauge.sources.batching import coalesced
from driftgauge.sources.kinds import common_schema
from driftgauge.sources.periods import positions
from driftgauge.sources.request import ReadRequest, Speller
from driftgauge.sources.source import EVERYTHING, Span
from driftgauge.sources.table import TableSource


class MemorySource(TableSource):
    def __init__(self, reading: ReadRequest, table: pa.Table) -> None:
        self._table = Speller(reading.names).rename(table)
        super().__init__(reading, common_schema([self._table.schema], reading.text))

    def version(self, time: Span) -> object:
        """Hash the rows themselves, so that rows added after a reference keep its baselines."""
        rows, content = self._table, HashingFile()
        if self.timed and time != EVERYTHING:
            at = pa.chunked_array(map(positions, self.batches([])), pa.int64())
            rows = rows.filter(time.holds(at.to_numpy()))
        with pa.ipc.new_stream(pa.PythonFile(content, "w"), rows.schema) as writer:
            writer.write_table(rows)
        return content.hexdigest()

    def _raw(self, columns: Sequence[str], span: Span) -> Iterator[pa.Table]:
        for part in coalesced([self._table.select(columns or self._table.column_names[:1])]):
            # A slice keeps the offsets of the whole column, which may not fit a plain string's.
            yield pa.table([pa.concat_arrays(each.chunks) for each in part], part.column_names)
