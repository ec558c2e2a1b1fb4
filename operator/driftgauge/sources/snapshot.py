"""The current snapshot of a Delta or Iceberg table, as a source.

The table's library says which files are live, which of their rows are deleted and what each column
is called in them. The files are read here, because neither library's own scan is both bounded in
memory and in the order of the commits, and neither can be split for Spark.
"""

import copy
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from driftgauge.sources.filesystems import open_filesystem, storage_errors
from driftgauge.sources.kinds import common_schema
from driftgauge.sources.partitions import span_of
from driftgauge.sources.request import ReadRequest, Speller, flattened
from driftgauge.sources.row_groups import (
    PIECE_ROWS,
    Bounds,
    bounds_of,
    open_parquet,
    read_groups,
    sizes_of,
    spans_between,
)
from driftgauge.sources.source import EVERYTHING, POSITION, Span
from driftgauge.sources.strays import FAR, Block
from driftgauge.sources.table import TableSource, blocks_in

FIELD_ID = b"PARQUET:field_id"

_ROUNDING = 1000
"""Delta cuts a file's latest time to milliseconds. This is one, in positions."""


@dataclass(frozen=True)
class TableColumn:
    """A column of the current schema. A nested field is one of its own, named `a.b`."""

    name: str
    kind: pa.DataType
    field_id: int | None
    """What identifies it in files that number their columns."""
    written: tuple[str, ...]
    """The names that it may have in other files."""
    default: Any = None
    """Its value in files that are older than it."""


@dataclass(frozen=True)
class DataFile:
    path: str
    version: str
    """A text that changes when rows of the file are deleted."""
    rows: int | None
    """How many it holds, deleted ones included."""
    bounds: Bounds
    """Those of its timestamps."""
    folders: Sequence[str]
    """Its partition, as the folders that usually spell it."""
    constants: Mapping[str, Any] = field(default_factory=dict)
    """The values of partition columns, which the file may leave out."""
    deleted: Callable[[Any], NDArray[np.int64]] | None = None
    """Takes the file system, and returns the numbers of the deleted rows."""


class Snapshot(Protocol):
    columns: list[TableColumn]
    remarks: list[str]

    def files(self, timestamp: TableColumn | None) -> list[DataFile]:
        """Return the live files, oldest first, with the bounds of `timestamp`."""


class SnapshotSource(TableSource):
    def __init__(self, reading: ReadRequest, snapshot: Snapshot) -> None:
        names = Speller(reading.names).spell([column.name for column in snapshot.columns])
        self._columns = {n: c for n, c in zip(names, snapshot.columns, strict=True) if n}
        stored = pa.schema((name, column.kind) for name, column in self._columns.items())
        super().__init__(reading, common_schema([stored], reading.text))
        self._remarks += snapshot.remarks
        # A query may compute another timestamp under the same name.
        self._time = None if reading.source.query else self._columns.get(reading.timestamp or "")
        files = snapshot.files(self._time)
        by_bounds = self._spans([file.bounds for file in files])
        self._files = [
            (file, self._partition(file) if span == EVERYTHING else span)
            for file, span in zip(files, by_bounds, strict=True)
        ]
        pattern = reading.source.partition
        if pattern and files and all(self._partition(file) == EVERYTHING for file in files):
            raise reading.error(
                f"no partition, such as {'/'.join(files[0].folders)!r}, fits {pattern}; correct "
                "the pattern, or remove it"
            )

    def version(self, time: Span) -> object:
        """Only the snapshot's part in `time`, so that later commits keep a reference's baseline."""
        files = [(file.path, file.version) for file, at in self._files if at.overlaps(time)]
        return [list(self._columns.items()), files]

    def pieces(self, span: Span = EVERYTHING, rows: int = PIECE_ROWS) -> list[Self]:
        """Split the files of `span` into picklable sources of about `rows` rows, or one file."""
        self._settle_date_order()
        pieces: list[Self] = []
        row = 0
        for file, at in self._files:
            if self.timed and not at.overlaps(span):
                continue
            if not pieces or row - pieces[-1]._first_row >= rows:
                pieces.append(self._piece([], row))
            pieces[-1]._files.append((file, at))
            row += (file.rows or rows) if self.timed else self._live_rows(file)
        return pieces

    def _piece(self, files: list[tuple[DataFile, Span]], first_row: int = 0) -> Self:
        piece = copy.copy(self)
        piece._files, piece._first_row, piece._remarks, piece._unread = files, first_row, [], {}
        return piece

    def _row_count(self) -> int:
        return sum(self._live_rows(file) for file, _ in self._files)

    def _live_rows(self, file: DataFile) -> int:
        if file.rows is not None and not file.deleted:
            return file.rows
        return sum(table.num_rows for table in self._read(file, [], EVERYTHING))

    def _blocks(self) -> list[Block]:
        """Bounds are rounded and count deleted rows, so they only stand for files in the middle."""
        first = min((at for _, at in self._files), default=None)
        last = max((at for _, at in self._files), key=lambda at: at.end, default=None)
        blocks, unsure = [], []
        for file, at in self._files:
            is_told = None not in file.bounds and at.end - at.start <= FAR
            if file.rows and is_told and not file.deleted and at is not first and at is not last:
                blocks.append(Block(at.start, at.end - _ROUNDING, file.rows))
            else:
                unsure.append((file, at))
        piece = self._piece(unsure)
        piece._unread = self._unread
        return blocks + blocks_in(piece.batches([]))

    def _partition(self, file: DataFile) -> Span:
        pattern = self.reading.source.partition
        return span_of(file.folders, pattern, self.reading.zone) if pattern else EVERYTHING

    def _spans(self, bounds: Sequence[Bounds]) -> list[Span]:
        kind = self._time.kind if self._time else pa.null()
        return spans_between(bounds, kind, self.reading, _ROUNDING)

    def _raw(self, columns: Sequence[str], span: Span) -> Iterator[pa.Table]:
        for file, at in self._files:
            if at.overlaps(span):
                yield from self._read(file, columns, span)

    def _read(self, file: DataFile, columns: Sequence[str], span: Span) -> Iterator[pa.Table]:
        filesystem, _ = open_filesystem(self.reading.source.uri)
        label = file.path.rpartition("/")[2]
        with storage_errors(f"read {label} in {self.name}"):
            try:
                deleted = np.unique(file.deleted(filesystem)) if file.deleted else None
                with open_parquet(filesystem, file.path) as parquet:
                    written, metadata = (
                        self._written(parquet.schema_arrow, columns),
                        parquet.metadata,
                    )
                for first, rows in self._stored_rows(filesystem, file, metadata, written, span):
                    table = self._completed(rows, written, file, columns)
                    yield table if deleted is None else _without(table, deleted, first)
            except FileNotFoundError as error:
                cause = "the snapshot needs it or its deletes, and they are gone; repair the table"
                raise self.reading.error(cause, label) from error
            except pa.ArrowException as error:
                raise self.reading.error(error, label) from error

    def _written(self, schema: pa.Schema, columns: Sequence[str]) -> dict[str, str]:
        """Return the name in a file of each of `columns` that it has."""
        fields = leaves(schema)
        by_id = {int(f.metadata[FIELD_ID]): f for f in fields if FIELD_ID in (f.metadata or {})}
        by_name = {f.name.casefold(): f for f in fields}
        if not (by_id or any(column.written for column in self._columns.values())):
            raise self.reading.error(
                "a data file has no field ids, and the table has no name mapping; rewrite the file"
            )
        written = {}
        for name in columns:
            column = self._columns[name]
            if by_id and column.field_id is not None:
                found = by_id.get(column.field_id)
            else:
                found = next(
                    filter(None, (by_name.get(n.casefold()) for n in column.written)), None
                )
            if found and _inner_names(found.type) != _inner_names(column.kind):
                self._remarks.append(
                    f"Column {name!r} of {self.name} is read as missing in files where the records "
                    "in its lists have other fields than now."
                )
            elif found:
                written[name] = found.name
        return written

    def _stored_rows(
        self, filesystem: Any, file: DataFile, metadata: Any, written: dict[str, str], span: Span
    ) -> Iterator[tuple[int, pa.Table]]:
        """Yield the row groups that overlap `span` in batches, each with its first row's number."""
        groups = [metadata.row_group(number) for number in range(metadata.num_row_groups)]
        places = {metadata.schema.column(i).path: i for i in range(metadata.num_columns)}
        time_index = places.get(written.get(self.reading.timestamp or ""))
        spans = self._spans([bounds_of(group, time_index) for group in groups])
        sizes, end = sizes_of(metadata), 0
        with open_parquet(filesystem, file.path, sizes, metadata) as parquet:
            for number, group in enumerate(groups):
                row, end = end, end + group.num_rows
                if group.num_rows and spans[number].overlaps(span):
                    for rows in read_groups(parquet, sizes, [number], list(written.values())):
                        yield row, flattened(rows)
                        row += rows.num_rows

    def _completed(
        self, rows: pa.Table, written: dict[str, str], file: DataFile, columns: Sequence[str]
    ) -> pa.Table:
        """Return `columns` under their current names, whether or not the file has them."""
        found = {POSITION: pa.nulls(rows.num_rows)}  # A table with no column has no rows.
        for name in columns:
            column = self._columns[name]
            if name in written:
                cells = rows[written[name]]
                # Spark's old type of timestamp does not say that it is in UTC. The table does.
                is_time = pa.types.is_timestamp(cells.type) and pa.types.is_timestamp(column.kind)
                found[name] = cells.cast(column.kind, safe=False) if is_time else cells
            elif (value := file.constants.get(column.name, column.default)) is not None:
                found[name] = pa.repeat(pa.scalar(value, column.kind), rows.num_rows)
        return pa.table(found)


def leaves(schema: pa.Schema) -> list[pa.Field]:
    """Return the fields of `schema`, with those of a struct as `a.b`."""
    fields = list(schema)
    while any(pa.types.is_struct(each.type) for each in fields):
        fields = [leaf for each in fields for leaf in each.flatten()]
    return fields


def _inner_names(kind: pa.DataType) -> list[str]:
    """Return the names of the fields of all structs inside a list or a map."""
    fields = [kind.field(index) for index in range(kind.num_fields)]
    own = [each.name for each in fields] if pa.types.is_struct(kind) else []
    return own + [name for each in fields for name in _inner_names(each.type)]


def _without(rows: pa.Table, deleted: NDArray[np.int64], first: int) -> pa.Table:
    """Drop the rows whose numbers, counted from `first`, are in the sorted `deleted`."""
    start, end = deleted.searchsorted([first, first + rows.num_rows])
    kept = np.ones(rows.num_rows, bool)
    kept[deleted[start:end] - first] = False
    return rows.filter(kept)
