"""Open a manifest's source. This module only chooses the reader; `table` has what they share."""

from collections.abc import Sequence
from dataclasses import replace
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa

from driftgauge.api.environment import expand
from driftgauge.api.result import Window
from driftgauge.api.sources import SourceSpec
from driftgauge.errors import DataError, needs_extra
from driftgauge.sources.conversion import convert
from driftgauge.sources.files import Files
from driftgauge.sources.filesystems import open_filesystem
from driftgauge.sources.log_formats import log_format
from driftgauge.sources.memory import MemorySource
from driftgauge.sources.parquet import ParquetSource
from driftgauge.sources.periods import Period
from driftgauge.sources.query import QuerySource
from driftgauge.sources.request import LogNames, ReadRequest
from driftgauge.sources.snapshot import SnapshotSource
from driftgauge.sources.source import EVERYTHING, Source, Span
from driftgauge.sources.table import TableSource
from driftgauge.sources.table_formats import DELTA, HUDI, ICEBERG, refusal, table_at
from driftgauge.sources.values import numbers

_KEPT_OPEN = 4
_last_queried: dict[str, TableSource] = {}


def open_source(
    source: SourceSpec,
    *,
    timestamp: str | None,
    zone: ZoneInfo,
    names: Sequence[str] = (),
    text: Sequence[str] = (),
    within: Span = EVERYTHING,
    as_text: Sequence[str] = (),
    verbatim: Sequence[str] = (),
    model_inputs: Sequence[str] = (),
    table: pa.Table | None = None,
    log_names: LogNames | None = None,
) -> Source:
    """Open `source`. It is `timed` if it has the column `timestamp`.

    A header that differs from one of `names` only by case or padding takes that spelling. The
    columns `text` lose no digit or leading zero. In the columns `as_text` and `verbatim`, text
    never becomes a number or a boolean. In `verbatim` and `model_inputs`, blank text does not
    become null. Where the caller needs only the time `within`, other partitions are not opened, so
    the schema leaves them out and `extent` goes by their names. A `table` holds the rows in place
    of the URI.
    """
    reading = ReadRequest(
        source,
        timestamp,
        zone,
        names=tuple(dict.fromkeys(filter(None, [timestamp, *names, *text]))),
        text=tuple(text),
        within=within if timestamp else EVERYTHING,
        as_text=frozenset([*as_text, *verbatim]),
        verbatim=tuple(verbatim),
        model_inputs=frozenset([*verbatim, *model_inputs]),
        log_names=log_names,
    )
    if table is None and _is_database(source):
        from driftgauge.sources.database import DatabaseSource

        return DatabaseSource(reading, _database_query(reading))
    if not source.query:
        return _open_rows(reading, table)
    # The query may compute the timestamp, so its input's is left alone unless it has a format.
    stamp = timestamp if source.format.date_format else None
    before = replace(reading, timestamp=stamp, as_text=frozenset(verbatim))
    return QuerySource(reading, source.query, _open_rows(before, table))


def query_value(source: SourceSpec, window: Window | None, zone: ZoneInfo) -> float | None:
    """Return the one number that the source's query gives for `window`, or None for no value."""
    span = Period.of(window, zone).span
    reading = ReadRequest(source, None, zone, within=span)
    if _is_database(source):
        from driftgauge.sources.database import first_rows

        result = first_rows(reading, _database_query(reading), 2)
    else:
        result = _query_files(reading)
    if result.num_columns != 1 or result.num_rows > 1:
        raise DataError(f"The query of {reading.name} must give one row with one column.")
    if result.column(0).null_count == result.num_rows:
        return None
    value = convert(result.column(0), pa.float64(), ".")
    if value.null_count:
        raise DataError(f"The query of {reading.name} must give a number.")
    return next((float(number) for number in numbers(value) if np.isfinite(number)), None)


def _query_files(reading: ReadRequest) -> pa.Table:
    if not reading.source.query:
        raise DataError(f"{reading.name} needs a query that gives the value.")
    opened = _open_snapshot(reading) or _kept_open(Files.find(reading))
    source = QuerySource(reading, reading.source.query, opened)
    result = next(source.tables(source.schema, reading.within), source.schema.empty_table())
    # One number has no place for a warning, so a file that may bear on it must be whole.
    if causes := opened.damage_within(reading.within):
        raise DataError(causes[0])
    return result


def _kept_open(files: Files) -> TableSource:
    """A backfill asks once for each window, and need not parse the same files each time."""
    if log_format(files):  # A log unpacks each window apart, and would hold on to them all.
        return _open_files(files)
    key = files.reading.digest(files.version(files.reading.within))
    opened = _last_queried.pop(key, None) or _open_files(files)
    _last_queried[key] = opened
    if len(_last_queried) > _KEPT_OPEN:
        del _last_queried[next(iter(_last_queried))]
    return opened


def _open_rows(reading: ReadRequest, table: pa.Table | None) -> TableSource:
    if table is not None:
        return MemorySource(reading, table)
    return _open_snapshot(reading) or _open_files(Files.find(reading))


def _open_snapshot(reading: ReadRequest) -> SnapshotSource | None:
    filesystem, path = open_filesystem(reading.source.uri)
    path = path.rstrip("/")
    table = table_at(filesystem, path)
    if table == HUDI:
        raise reading.error(refusal(table))
    if table == DELTA:
        with needs_extra("delta", "Reading a Delta table"):
            from driftgauge.sources.delta import DeltaSnapshot
        return SnapshotSource(reading, DeltaSnapshot(reading, filesystem, path))
    if table == ICEBERG:
        with needs_extra("iceberg", "Reading an Iceberg table"):
            from driftgauge.sources.iceberg import IcebergSnapshot
        return SnapshotSource(reading, IcebergSnapshot(reading, filesystem, path))
    return None


def _open_files(files: Files) -> TableSource:
    if kind := log_format(files):
        from driftgauge.sources.serving_logs import LogSource

        return LogSource(files, kind)
    if files.kind == "parquet":
        return ParquetSource(files)
    from driftgauge.sources.text_files import TextFileSource

    return TextFileSource(files)


def _is_database(source: SourceSpec) -> bool:
    from fsspec import available_protocols
    from fsspec.registry import registry

    scheme, separator, _ = expand(source.uri).partition("://")
    is_storage = "::" in scheme or scheme in available_protocols() or scheme in registry
    return bool(separator) and not is_storage


def _database_query(reading: ReadRequest) -> str:
    if not reading.source.query:
        raise reading.error(
            "its scheme names no file system, and a database needs a query, such as "
            "`select * from predictions`"
        )
    if reading.source.partition:
        raise reading.error("a database has no folders; remove partition")
    return reading.source.query
