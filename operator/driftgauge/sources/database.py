"""The rows of a query on a SQL database. The window and the columns are part of what is sent."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from datetime import timedelta
from typing import Any

import pyarrow as pa
from sqlalchemy import TIMESTAMP, Date, cast, column, func, literal, literal_column, or_

from driftgauge.sources.batching import batch_rows
from driftgauge.sources.dialects import open_database
from driftgauge.sources.kinds import INSTANT, common_schema, is_moment, simple
from driftgauge.sources.periods import positions
from driftgauge.sources.request import ReadRequest, Speller, folded
from driftgauge.sources.scratch import scratch_database
from driftgauge.sources.source import EVERYTHING, POSITION, Span, position_of
from driftgauge.sources.spool import Spool
from driftgauge.sources.sql import bounds, moments
from driftgauge.sources.strays import FAR, MOST_STRAYS, Block
from driftgauge.sources.table import TableSource
from driftgauge.sources.timestamps import EPOCH_UNITS

_SAMPLE_ROWS = 1000
_DAY = timedelta(days=1)
# Rows may be Python objects until they become a table, and those are some ten times larger.
_ROWS_DIVISOR = 16
_ONE: Any = literal_column("1").label("one")


class DatabaseSource(TableSource):
    def __init__(self, reading: ReadRequest, query: str) -> None:
        self.reading, self._database = reading, open_database(reading, query)
        self._speller = Speller(reading.names)
        self._snapshot: tuple[Span, set[str], Spool, list[int]] | None = None
        self._samples = self._sample()
        """Some values of each of the query's columns, with nested fields as columns."""
        stamps = [n for n, s in self._samples.items() if s.column_names == [reading.timestamp]]
        self._stamp: Any = column(stamps[0]) if stamps else None
        schemas = (self._widened(name, sample.schema) for name, sample in self._samples.items())
        super().__init__(reading, common_schema(schemas, reading.text))

    def version(self, time: Span) -> object:
        return self.fingerprint(time)

    def fingerprint(self, span: Span = EVERYTHING, columns: Collection[str] | None = None) -> str:
        """A database has no version to ask for, so this reads the rows, in whatever order.

        They are kept, so that the scans that follow read the same rows and spare the database.
        """
        asked = self.schema.names if columns is None else [*columns, self.reading.timestamp]
        names = [name for name in self.schema.names if name in asked]
        spool = Spool(self.name)
        self._snapshot = span, set(names), spool, [*map(spool.put, self._fetch(names, span))]
        total = rows = 0
        with scratch_database(f"hash the rows of {self.name}") as scratch:
            for batch in self.batches(names, span):
                is_inside = span.holds(positions(batch))
                inside = batch if is_inside.all() else batch.filter(is_inside)
                values = scratch.from_arrow(inside.select(names or [POSITION]))
                [(hashes,)] = values.aggregate("sum(hash(hash(*columns(*))))").fetchall()
                total, rows = total + (hashes or 0), rows + len(inside)
        return self.reading.digest([str(self.schema), names, rows, total])

    def _blocks(self) -> list[Block]:
        """The database finds the ends, and counts each day's rows only if strays may be there."""
        if self._stamp is None or not is_moment(self._stamp_sample().type):
            return super()._blocks()
        ends = self._database.select([func.min(self._stamp), func.max(self._stamp)], EVERYTHING)
        # With no block, one end is a placeholder, which hides the real one.
        for whole in self._blocks_of(ends.add_columns(_ONE)):
            if whole.last - whole.first <= FAR or all(map(self._is_crowded, whole.edges)):
                return [whole]
        return self._blocks_of(ends.add_columns(func.count()).group_by(cast(self._stamp, Date)))

    def _blocks_of(self, statement: Any) -> list[Block]:
        """Run a statement that gives a first time, a last time and a number of rows."""
        *ends, rows = self._all(statement, EVERYTHING).columns
        at = (self._timestamps(self.reading.timestamp or "", end).cast(pa.int64()) for end in ends)
        found = zip(*(each.to_pylist() for each in (*at, rows)), strict=True)
        return [Block(*block) for block in found if None not in block]

    def _is_crowded(self, span: Span) -> bool:
        """Whether `span` holds too many rows for them to be strays."""
        if (window := self._window(span)) is None:
            return False
        rows = self._database.select([_ONE], EVERYTHING).where(window).limit(MOST_STRAYS + 1)
        return len(self._all(rows, EVERYTHING)) > MOST_STRAYS

    def _raw(self, columns: Sequence[str], span: Span) -> Iterator[pa.Table]:
        if self._snapshot:
            kept, names, spool, tables = self._snapshot
            if kept.covers(span) and names.issuperset(columns):
                return map(spool.get, tables)
        return self._fetch(columns, span)

    def _fetch(self, columns: Sequence[str], span: Span) -> Iterator[pa.Table]:
        wanted = {n: s for n, s in self._samples.items() if set(s.column_names) & set(columns)}
        statement = self._database.select([*map(column, wanted)] or [_ONE], span)
        if span != EVERYTHING and (window := self._window(span)) is not None:
            # Rows with no usable time come too, to be counted.
            unusable = [self._stamp.is_(None)]
            if is_moment(self._stamp_sample().type):
                unusable.append(~self._window(self._database.usable))
            statement = statement.where(or_(window, *unusable))
        row_bytes = sum(sample.nbytes / max(len(sample), 1) for sample in wanted.values())
        at_once = min(batch_rows(len(columns)) // _ROWS_DIVISOR + 1, batch_rows(1, row_bytes))
        tables = self._database.tables(statement, span, at_once)
        return (self._speller.rename(table) for table in tables if len(table))

    def _sample(self) -> dict[str, pa.Table]:
        """Most drivers tell a column's type only by its values."""
        database, span = self._database, self.reading.within
        everything: Any = literal_column("*")
        rows = self._all(database.select([everything], span).limit(_SAMPLE_ROWS), span)
        if not len(rows) and bounds(database.query, span, database.dialect):
            span = EVERYTHING
            rows = self._all(database.select([everything], span).limit(_SAMPLE_ROWS), span)
        names, samples = rows.column_names, {}
        if twice := [name for name in names if names.count(name) > 1]:
            raise self.reading.error(f"its query returns {twice[0]!r} twice; rename one with `as`")
        for name in names:
            sample = rows.select([name])
            if sample[name].null_count == _SAMPLE_ROWS:
                filled = database.select([column(name)], span).where(column(name).is_not(None))
                sample = self._all(filled.limit(_SAMPLE_ROWS), span)
            samples[name] = self._speller.rename(sample)
        return samples

    def _widened(self, name: str, schema: pa.Schema) -> pa.Schema:
        """SQLite and JSON columns type each value, so a fraction may follow whole numbers."""
        return pa.schema(
            field.with_type(pa.float64())
            if field.type == pa.int64()
            and field.name not in self.reading.text
            and (self._database.dialect == "sqlite" or folded(field.name) != folded(name))
            else field
            for field in schema
        )

    def _all(self, statement: Any, span: Span) -> pa.Table:
        tables = list(self._database.tables(statement, span, MOST_STRAYS + 1))
        return pa.concat_tables(tables, promote_options="permissive") if tables[1:] else tables[0]

    def _stamp_sample(self) -> pa.ChunkedArray:
        return self._samples[self._stamp.name].column(0).drop_null()

    def _window(self, span: Span) -> Any:
        """Return a condition that holds for all rows in `span`, where the stamps allow one."""
        if self._stamp is None or self.reading.source.format.date_format:
            return None
        stamp, sample, (start, end) = self._stamp, self._stamp_sample(), moments(span)
        if simple(sample.type) == INSTANT and self._database.compares_instants:
            first, last = (literal(at, TIMESTAMP(timezone=True)) for at in (start, end))
            return (stamp >= first) & (stamp < last)
        if pa.types.is_timestamp(sample.type):
            # The wall clock jumps when daylight saving starts or ends.
            slack = timedelta(hours=0 if self.reading.zone.key == "UTC" else 2)
            wall = self._database.wall
            return (stamp >= wall(start) - slack) & (stamp < wall(end) + slack)
        days = (start - _DAY).date(), (end + _DAY).date()
        if pa.types.is_date(sample.type):
            return stamp.between(*days)
        example = sample[0].as_py() if len(sample) else None
        if isinstance(example, str) and re.match(r"\d{4}-\d\d-\d\d", example):
            return stamp.between(str(days[0]), str(days[1] + _DAY))
        if isinstance(example, int | float) and example >= 10**9 and not 1.9e13 < example < 2.3e13:
            at = position_of(start), position_of(end)
            return or_(*(stamp.between(at[0] / s - 1, at[1] / s + 1) for _, s in EPOCH_UNITS))
        return None


def first_rows(reading: ReadRequest, query: str, count: int) -> pa.Table:
    """Return the first `count` or more rows of `query` for the reading's span."""
    database, span = open_database(reading, query), reading.within
    with closing(database.tables(database.bound(query, span), span, count)) as tables:
        return next(tables)
