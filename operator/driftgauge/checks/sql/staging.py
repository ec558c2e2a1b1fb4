"""Put the rows that a scan set aside into a scratch database, where a user's SQL can read them."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from driftgauge.checks.sql.syntax import column_alias
from driftgauge.profile.accumulator import SLICE
from driftgauge.sources.scratch import load, scratch_database
from driftgauge.sources.source import POSITION


@contextmanager
def staged(
    purpose: str,
    columns: Mapping[str, pa.Field],
    tables: Iterable[pa.Table],
    zone: str,
    *,
    keeps_infinity: bool,
) -> Iterator[DuckDBPyConnection]:
    """Open a database whose table `staged` has `place`, `slice`, and `columns` by alias.

    `tables` come from `Sink.by_slice`. `columns` gives their field for each name that the user
    knows. NaN becomes null, and times are shown in `zone`.
    """
    schema = pa.schema([*columns.values(), (POSITION, "int64"), (SLICE, "int64")])
    names = [*map(column_alias, columns), "place", "slice"]

    def usable(column: pa.ChunkedArray) -> pa.ChunkedArray:
        if not pa.types.is_floating(column.type):
            return column
        is_kept = pc.invert(pc.is_nan(column)) if keeps_infinity else pc.is_finite(column)
        return pc.if_else(is_kept, column, None)

    def renamed() -> Iterator[pa.Table]:
        yield schema.empty_table().rename_columns(names)
        for rows in tables:
            yield pa.table([usable(rows[name]) for name in schema.names], names)

    with scratch_database(purpose) as database:
        database.execute("set TimeZone = ?", [zone])
        load(database, "staged", renamed())
        yield database
