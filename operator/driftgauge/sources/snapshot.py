"""The current snapshot of a Delta or Iceberg table, as a source.

The table's library says which files are live, which of their rows are deleted and what each column
is called in them. The files are read as any Parquet, because neither library's own scan is both
bounded in memory and in the order of the commits, and neither can be split for Spark.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Protocol, cast

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from driftgauge.errors import DataError
from driftgauge.sources.files import DamagedFileError, Files
from driftgauge.sources.kinds import common_schema
from driftgauge.sources.listing import File
from driftgauge.sources.parquet import Footer, Group, ParquetSource
from driftgauge.sources.partitions import span_of
from driftgauge.sources.request import ReadRequest, Speller
from driftgauge.sources.row_groups import Bounds, spans_between
from driftgauge.sources.source import EVERYTHING, Span
from driftgauge.sources.strays import FAR, Block
from driftgauge.sources.values import Flags

_FIELD_ID = b"PARQUET:field_id"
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
class DataFile(File):
    """Its label has the folders that usually spell its partition. Deletes change its version."""

    rows: int | None
    """How many it holds, deleted ones included."""
    bounds: Bounds
    """Those of its timestamps."""
    constants: dict[str, Any]
    """The values of partition columns, which the file may leave out."""
    deleted: Callable[[Any], NDArray[np.int64]] | None
    """Takes the file system, and returns the numbers of the deleted rows."""

    @property
    def values(self) -> dict[str, Any]:
        return self.constants


class Snapshot(Protocol):
    columns: list[TableColumn]
    remarks: list[str]

    def files(self, timestamp: TableColumn | None) -> list[DataFile]:
        """Return the live files, oldest first, with the bounds of `timestamp`."""


class _LiveFiles(Files):
    @contextmanager
    def guarding(self, file: File) -> Iterator[None]:
        """A table says which files it needs, so none may be left out."""
        with super().guarding(file):
            try:
                yield
            except FileNotFoundError as error:
                cause = "the snapshot needs it or its deletes, and they are gone; repair the table"
                raise DamagedFileError(cause) from error
        if file.path in self.damaged:
            raise DataError(self.damaged.pop(file.path)[1])


class SnapshotSource(ParquetSource):
    def __init__(self, reading: ReadRequest, snapshot: Snapshot) -> None:
        names = Speller(reading.names).spell([column.name for column in snapshot.columns])
        self._current = {n: c for n, c in zip(names, snapshot.columns, strict=True) if n}
        self._declared = pa.schema((name, column.kind) for name, column in self._current.items())
        files = snapshot.files(self._current.get(reading.timestamp or ""))
        spans = spans_between([file.bounds for file in files], self._declared, reading, _ROUNDING)
        if files and (pattern := reading.source.partition):
            partitions = [span_of(file.label.split("/"), pattern, reading.zone) for file in files]
            if set(partitions) == {EVERYTHING}:
                raise reading.error(
                    f"no partition, such as {files[0].label.rpartition('/')[0]!r}, fits {pattern}; "
                    "correct the pattern, or remove it"
                )
            spans = [p if s == EVERYTHING else s for s, p in zip(spans, partitions, strict=True)]
        live: list[File] = [replace(f, span=span) for f, span in zip(files, spans, strict=True)]
        super().__init__(_LiveFiles(reading, {EVERYTHING: live}, remarks=snapshot.remarks))

    def version(self, time: Span) -> object:
        """Only the snapshot's part in `time`, so that later commits keep a reference's baseline."""
        return [list(self._current.items()), self._files.version(time)]

    def _stored_schema(self) -> pa.Schema:
        return common_schema([self._declared], self.reading.text)

    def _blocks(self) -> list[Block]:
        """Bounds are rounded and count deleted rows, so they only stand for files in the middle."""
        files = cast(list[DataFile], self._files.covering(EVERYTHING))
        first = min(files, key=lambda file: file.span, default=None)
        last = max(files, key=lambda file: file.span.end, default=None)
        blocks, unsure = [], list[File]()
        for file in files:
            is_told = None not in file.bounds and file.span.end - file.span.start <= FAR
            if file.rows and is_told and not file.deleted and file not in (first, last):
                blocks.append(Block(file.span.start, file.span.end - _ROUNDING, file.rows))
            else:
                unsure.append(file)
        return blocks + self._scanned(self._groups_in(unsure))

    def _named(self, fields: list[pa.Field]) -> dict[str, pa.Field]:
        by_id = {int(f.metadata[_FIELD_ID]): f for f in fields if _FIELD_ID in (f.metadata or {})}
        by_name = {f.name.casefold(): f for f in fields}
        if not (by_id or any(column.written for column in self._current.values())):
            raise self.reading.error(
                "a data file has no field ids, and the table has no name mapping; rewrite the file"
            )
        named = {}
        for name, column in self._current.items():
            if by_id and column.field_id is not None:
                found = by_id.get(column.field_id)
            else:
                spellings = map(str.casefold, column.written)
                found = next(filter(None, map(by_name.get, spellings)), None)
            if found and _inner_names(found.type) != _inner_names(column.kind):
                self._remarks.append(
                    f"Column {name!r} of {self.name} is read as missing in files where the records "
                    "in its lists have other fields than now."
                )
            elif found:
                # Only the table is sure to say whether a time is in UTC.
                is_time = pa.types.is_timestamp(found.type) and pa.types.is_timestamp(column.kind)
                named[name] = found.with_type(column.kind) if is_time else found
        return named

    def _completed(self, rows: pa.Table, file: File, columns: Sequence[str]) -> pa.Table:
        for name in set(columns).difference(rows.column_names):
            column = self._current[name]
            if (value := file.values.get(column.name, column.default)) is not None:
                rows = rows.append_column(name, pa.repeat(pa.scalar(value, column.kind), len(rows)))
        return rows

    def _rows_in(self, group: Group) -> int:
        live = self._live(group.footer, [group])
        return group.rows if live is None else int(live.sum())

    def _read(self, footer: Footer, groups: list[Group], names: list[str]) -> Iterator[pa.Table]:
        live, end = self._live(footer, groups), 0
        for rows in super()._read(footer, groups, names):
            start, end = end, end + len(rows)
            yield rows if live is None else rows.filter(live[start:end])

    def _live(self, footer: Footer, groups: list[Group]) -> Flags | None:
        """Return which rows of `groups` are not deleted, or None if their file has no deletes."""
        if not (deleted := cast(DataFile, footer.file).deleted):
            return None
        live = np.ones(sum(footer.rows), bool)
        with self._files.guarding(footer.file):
            numbers = deleted(self._files.filesystem)
        live[numbers[numbers < len(live)]] = False
        by_group = np.split(live, np.cumsum(footer.rows))
        return np.concatenate([by_group[group.number] for group in groups])


def _inner_names(kind: pa.DataType) -> list[str]:
    """Return the names of the fields of all structs inside a list or a map."""
    fields = [kind.field(index) for index in range(kind.num_fields)]
    own = [each.name for each in fields] if pa.types.is_struct(kind) else []
    return own + [name for each in fields for name in _inner_names(each.type)]
