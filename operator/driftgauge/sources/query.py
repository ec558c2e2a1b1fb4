"""A query over files, run by DuckDB. The table `source` is a stream from the files' own reader."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pyarrow as pa

from driftgauge.errors import DataError, DriftgaugeError, first_line
from driftgauge.sources.batching import batch_rows, coalesced
from driftgauge.sources.kinds import common_schema
from driftgauge.sources.request import ReadRequest, Speller
from driftgauge.sources.scratch import scratch_database
from driftgauge.sources.source import Span
from driftgauge.sources.sql import bounds, quoted, rewritten
from driftgauge.sources.table import TableSource

_VARYING_ROWS = 8192
"""Nothing tells how long a query's texts and lists will be. So many of 8 KB make a batch."""


class _Stream:
    """Starts a new scan each time that DuckDB asks, so that a query can join it to itself."""

    def __init__(self, files: TableSource, schema: pa.Schema, span: Span) -> None:
        self._files, self._schema, self._span = files, schema, span
        self.failure: DriftgaugeError | None = None

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any:
        reader = pa.RecordBatchReader.from_batches(self._schema, self._batches())
        return reader.__arrow_c_stream__(requested_schema)

    def _batches(self) -> Iterator[pa.RecordBatch]:
        try:
            for table in self._files.tables(self._schema, self._span):
                yield from table.to_batches()
        except DriftgaugeError as error:
            self.failure = error  # DuckDB passes on only its text, inside a traceback.
            raise


class QuerySource(TableSource):
    def __init__(self, reading: ReadRequest, query: str, files: TableSource) -> None:
        self.reading, self._query, self._files = reading, query, files
        self._speller = Speller(reading.names)
        self._inputs = pa.schema(
            files.schema.field(field.name) if field.name == files.reading.timestamp else field
            for field in files.stored
        )
        result = self._result_schema()
        self._narrow(result)
        self._outputs = {
            name: self._speller.rename(pa.schema([result.field(name)]).empty_table()).column_names
            for name in result.names
        }
        flat = self._speller.rename(result.empty_table()).schema
        super().__init__(reading, common_schema([flat], reading.text))
        self.unopened, self._damaged = files.unopened, files._damaged

    def version(self, time: Span) -> object:
        return [self._files.version(time), bounds(self._query, time)]

    def notes(self) -> list[str]:
        return [*self._files.notes(), *super().notes()]

    def _raw(self, columns: Sequence[str], span: Span) -> Iterator[pa.Table]:
        wanted = [name for name, flat in self._outputs.items() if set(flat) & set(columns)]
        selection = ", ".join(map(quoted, wanted)) or "1"
        is_fixed = all(pa.types.is_primitive(self.stored.field(name).type) for name in columns)
        rows = batch_rows(len(columns)) if is_fixed else _VARYING_ROWS
        with self._run(f"select {selection} from ({{}})", span, rows) as reader:
            tables = coalesced(pa.Table.from_batches([batch]) for batch in reader)
            yield from map(self._speller.rename, tables)

    def _result_schema(self) -> pa.Schema:
        with self._run("select * from ({}) limit 0", self.reading.within, rows=1) as reader:
            return reader.schema

    def _narrow(self, result: pa.Schema) -> None:
        """Read only the columns that the query spells out, if that leaves its result the same."""
        text = self._query.casefold().replace('""', '"')
        if re.search(r"(?<!\()\*|\*(?!\))|columns\s*\(|pivot|natural", text):
            return
        named = [field for field in self._inputs if field.name.casefold() in text]
        whole, self._inputs = self._inputs, pa.schema(named or list(self._inputs)[:1])
        if self._result_schema() != result:
            self._inputs = whole

    @contextmanager
    def _run(self, frame: str, span: Span, rows: int) -> Iterator[pa.RecordBatchReader]:
        import duckdb

        before, _, after = frame.rpartition("{}")
        statement = before + rewritten(self._query, "(${}::timestamptz)") + after
        values = {name: at.isoformat() for name, at in bounds(self._query, span).items()}
        stream = _Stream(self._files, self._inputs, span)
        with scratch_database(f"run the query of {self.reading.name}") as database:
            database.execute("set TimeZone = ?", [self.reading.zone.key])
            # A query runs once for each scan, and one that samples must give the same rows.
            database.execute("select setseed(0)").fetchall()
            database.register("source", stream)
            try:
                result = database.sql(statement, params=values)
                yield result.to_arrow_reader(rows)
            except (duckdb.Error, pa.ArrowException, OSError) as error:
                raise stream.failure or DataError(
                    f"The query of {self.reading.name} failed: {_gist(error)}."
                ) from error


def _gist(error: BaseException) -> str:
    hint = re.search(r"Candidate bindings: .*|Did you mean .*", str(error))
    return first_line(error).rstrip("!.") + (f" ({hint[0]})" if hint else "")
