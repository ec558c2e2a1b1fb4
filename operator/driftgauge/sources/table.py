"""What all readers share: from batches as they are stored to the batches of a `Source`.

A reader yields raw tables under their final column names. Those may lack columns, have any type
and be of any size. Here they get one schema, one size and their positions, and whatever cannot be
read is counted. One output batch is held at a time.
"""

from abc import abstractmethod
from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, datetime
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from driftgauge.errors import DataError
from driftgauge.sources.batching import coalesced, halved
from driftgauge.sources.conversion import convert, decoded, lost_values, without
from driftgauge.sources.kinds import INSTANT, is_moment, plain
from driftgauge.sources.request import ReadRequest
from driftgauge.sources.source import (
    EVERYTHING,
    POSITION,
    Extent,
    Source,
    Span,
    moment_at,
    position_of,
)
from driftgauge.sources.strays import Block, blocks_of, without_strays
from driftgauge.sources.timestamps import DateOrder, parse_timestamps, written_as
from driftgauge.sources.values import CODED, Column, blank_as_null, is_numeric

_MOST_NOTES = 5


class TableSource(Source):
    """A `Source` over the raw tables of a subclass."""

    def __init__(self, reading: ReadRequest, stored: pa.Schema) -> None:
        self.reading = reading
        self.stored = stored
        """The columns as a query sees them: dates, wall times and huge integers stay such."""
        self.name = reading.name
        self.timed = reading.timestamp in stored.names
        self.schema = pa.schema(
            (
                name,
                INSTANT if name == reading.timestamp else plain(kind, exact=name in reading.text),
            )
            for name, kind in zip(stored.names, stored.types, strict=True)
        )
        self._orders: dict[str, DateOrder] = {}
        self._first_row, self._opened = 0, reading.opened
        self.unopened: list[int] = []
        """Positions that stand for the partitions that were passed over."""
        self._remarks: list[str] = []
        self._unread: dict[str, tuple[int, str]] = {}
        self._damaged: dict[str, tuple[Span, str]] = {}
        """As `Files.damaged`."""

    @abstractmethod
    def _raw(self, columns: Sequence[str], span: Span) -> Iterator[pa.Table]:
        """Yield at least the rows whose time is in `span`, with those of `columns` they have."""

    @abstractmethod
    def version(self, time: Span) -> object:
        """Return plain values that change whenever the rows that may lie in `time` do."""

    def fingerprint(self, span: Span = EVERYTHING, columns: Collection[str] | None = None) -> str:
        return self.reading.digest(self.version(span if self.timed else EVERYTHING))

    def batches(
        self, columns: Sequence[str], span: Span = EVERYTHING, coded: Collection[str] = ()
    ) -> Iterator[pa.Table]:
        timestamp = self.reading.timestamp if self.timed else None
        wanted = dict.fromkeys([*columns, *filter(None, [timestamp])])
        schema = pa.schema(self.schema.field(name) for name in wanted)
        row = self._first_row
        for table in self.tables(schema, span if self.timed else EVERYTHING, coded):
            end = row + table.num_rows
            if timestamp or span.overlaps(Span(row, end)):
                at = table[timestamp].cast(pa.int64()) if timestamp else [np.arange(row, end)]
                yield table.select(list(dict.fromkeys(columns))).append_column(POSITION, at)
            if not timestamp and end >= span.end:
                return
            row = end

    def tables(
        self, schema: pa.Schema, span: Span, coded: Collection[str] = ()
    ) -> Iterator[pa.Table]:
        """Yield the rows that may lie in the time `span`, as `schema`, in even batches."""
        # A table with no column forgets how many rows it has.
        schema = schema if schema.names else pa.schema([(POSITION, pa.null())])
        unread: dict[str, tuple[int, str]] = {}
        raw = self._raw([name for name in schema.names if name != POSITION], span)
        parts = (part for table in raw for part, _ in halved(table))
        for table in coalesced(self._conformed(part, schema, unread, coded) for part in parts):
            self._keep(unread)
            yield table

    def extent(self) -> Extent | None:
        if not self.timed:
            rows = self._row_count()
            return Extent(self._first_row, self._first_row + rows - 1) if rows else None
        blocks = self._blocks()
        if not blocks:
            self._refuse_unreadable_times()
        found = without_strays(blocks, now=position_of(datetime.now(UTC)))
        ends = [found.first, found.last, *self.unopened] if found else [*self.unopened]
        for span, _ in self.damaged():
            ends += [span.start, span.end - 1] if span != EVERYTHING else []
        if not ends:
            return None
        extent = Extent(min(ends), max(ends))
        if strays := [b for b in blocks if b.last < extent.first or b.first > extent.last]:
            self._remarks.append(
                f"{self.name} has {counted(sum(block.rows for block in strays), 'row')} dated far "
                f"from all the rest, such as {moment_at(strays[0].first):%Y-%m-%d}, left out of "
                "its range of time."
            )
        return extent

    def damaged(self) -> list[tuple[Span, str]]:
        # A partition is a span of time, which says nothing about row numbers.
        return [(span if self.timed else EVERYTHING, why) for span, why in self._damaged.values()]

    def damage_within(self, time: Span) -> list[str]:
        """Return why each damaged file that may hold rows of `time` could not be read."""
        return [why for span, why in self._damaged.values() if span.overlaps(time)]

    def stored_times(self, columns: Collection[str]) -> dict[str, pa.DataType]:
        times = [f.name for f in self.schema if f.name in columns and f.type == INSTANT]
        found = {name: self.stored.field(name).type for name in times}
        # Only the rows show which zone it was, and whether a timestamp in text has one.
        unsure = [name for name in times if found[name] in (INSTANT, pa.string())]
        for raw in islice(self._raw(unsure, self._opened), 1) if unsure else ():
            for name in set(unsure).intersection(raw.column_names):
                column = decoded(raw[name])
                if getattr(column.type, "tz", None):
                    found[name] = column.type
                elif found[name] == column.type == pa.string():
                    found[name] = written_as(column)
        return {name: kind for name, kind in found.items() if is_moment(kind)}

    def notes(self) -> list[str]:
        notes = [*dict.fromkeys(self._remarks)] + [
            f"Column {name!r} of {self.name} has {counted(count, 'value')} that could not be read "
            f"as {_described(self.schema.field(name).type)}, such as {example}"
            + ("; format.dateFormat can say how." if name == self.reading.timestamp else ".")
            for name, (count, example) in self._unread.items()
        ]
        if len(notes) > _MOST_NOTES:
            notes[_MOST_NOTES:] = [f"{self.name} has {len(notes) - _MOST_NOTES} more such faults."]
        return notes

    def _keep(self, unread: dict[str, tuple[int, str]]) -> None:
        """Scans repeat and overlap, so the largest count is kept, not the sum."""
        self._unread |= {k: max(v, self._unread.get(k, v)) for k, v in unread.items()}

    def _row_count(self) -> int:
        return sum(batch.num_rows for batch in self.batches([]))

    def _blocks(self) -> list[Block]:
        """Return where the rows lie, finely enough to show any gap that strays lie beyond."""
        placed = (batch[POSITION].drop_null() for batch in self.batches([], self._opened))
        return [block for positions in placed for block in blocks_of(positions.to_numpy())]

    def _refuse_unreadable_times(self) -> None:
        timestamp = self.reading.timestamp
        if timestamp in self._unread:
            raise DataError(
                f"Column {timestamp!r} of {self.name} holds values such as "
                f"{self._unread[timestamp][1]}, which do not read as times; set format.dateFormat "
                "to their strptime codes, to %s for seconds since 1970, or to excel for a "
                "spreadsheet's day numbers."
            )

    def _conformed(
        self,
        raw: pa.Table,
        schema: pa.Schema,
        unread: dict[str, tuple[int, str]],
        coded: Collection[str],
    ) -> pa.Table:
        present = dict(zip(raw.column_names, raw.columns, strict=True))
        null_values = self.reading.source.format.null_values
        columns = []
        for name, kind in zip(schema.names, schema.types, strict=True):
            if name not in present:
                columns.append(pa.nulls(raw.num_rows, kind))
                continue
            is_ready = present[name].type == kind and is_numeric(kind)
            may_stay_coded = kind == pa.string() and name in coded and not null_values
            if is_ready or (may_stay_coded and _is_coded(present[name])):
                columns.append(present[name])
                continue
            before = without(decoded(present[name]), null_values or ())
            if before.type == pa.string() and name not in self.reading.model_inputs:
                before = blank_as_null(before)
            columns.append(self._converted(name, before, kind))
            if len(lost := lost_values(before, columns[-1])):
                count, example = unread.get(name) or (0, _quoted(lost))
                unread[name] = (count + len(lost), example)
        return pa.table(columns, schema.names)

    def _converted(self, name: str, column: Column, kind: pa.DataType) -> Column:
        if not is_moment(kind):
            return convert(column, kind, ".")
        moments = self._timestamps(name, column)
        if kind == INSTANT:
            return moments
        local = moments.cast(pa.timestamp("us", self.reading.zone.key))
        return pc.local_timestamp(local).cast(kind)

    def _timestamps(self, name: str, column: Column) -> Column:
        def day_first() -> bool:
            return self._date_order(name).day_first(f"Column {name!r} of {self.name}")

        zone, is_timestamp = self.reading.zone, name == self.reading.timestamp
        codes = self.reading.source.format.date_format if is_timestamp else None
        return parse_timestamps(column, zone=zone, day_first=day_first, date_format=codes)

    def _date_order(self, name: str) -> DateOrder:
        if name not in self._orders:
            tables = self._raw([name], self._opened)
            self._orders[name] = DateOrder(t[name] for t in tables if name in t.column_names)
        return self._orders[name]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def _is_coded(column: pa.ChunkedArray) -> bool:
    """Return whether `column` is `CODED`, with no more distinct texts than rows."""
    return column.type == CODED and all(
        len(chunk.dictionary) <= len(chunk) and not blank_as_null(chunk.dictionary).null_count
        for chunk in column.chunks
    )


def _quoted(values: Column) -> str:
    first = values.slice(0, 1)
    # Python's datetime cannot hold every placeholder date.
    shown = first.cast(pa.string()) if is_moment(first.type) else first
    return repr(str(shown[0].as_py())[:40])


def _described(kind: pa.DataType) -> str:
    words = {INSTANT: "a time", pa.int64(): "a whole number", pa.float64(): "a number"}
    return words.get(kind, "true or false" if kind == pa.bool_() else "the column's other values")
