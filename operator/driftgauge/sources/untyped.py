"""Rows that do not state their types: those of CSV, JSON, workbooks and serving logs.

A type can change on the last line, so opening parses every row. The batches wait in a temporary
file, which keeps memory flat and spares later scans the parsing and the download. Plain numbers
wait there as numbers, so the rows are parsed again if their column turns out to be text.
"""

import unicodedata
from abc import abstractmethod
from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from driftgauge.errors import DataError
from driftgauge.sources.batching import coalesced, in_parallel
from driftgauge.sources.conversion import convert, without
from driftgauge.sources.kinds import is_moment
from driftgauge.sources.numerals import respelled_numerals
from driftgauge.sources.request import ReadRequest, Speller
from driftgauge.sources.spool import Spool
from driftgauge.sources.table import TableSource
from driftgauge.sources.type_inference import MIXED, Tally, Typing, typings
from driftgauge.sources.values import Column, is_numeric


class UntypedSource(TableSource):
    def __init__(self, reading: ReadRequest) -> None:
        self.reading, self._kept_as_written = reading, set(reading.as_text)
        if reading.timestamp and reading.source.format.date_format:
            self._kept_as_written.add(reading.timestamp)  # 2026.10 is not 2026.1.
        while not self._infer_types():
            continue
        for name in self._null_objects():
            del self._typings[name]
        if not self._typings:
            raise reading.error("it holds no rows and no header; check the export")
        for name in reading.as_text.intersection(self._typings):
            self._typings[name] = Typing(pa.string())
        stored = pa.schema((name, found.kind) for name, found in self._typings.items())
        super().__init__(reading, stored)
        self._orders = {f.name: self._tallies[f.name].order for f in stored if is_moment(f.type)}

    @abstractmethod
    def _take_in(self) -> bool:
        """Give the rows to `_set_aside`. Return False if they must be parsed anew."""

    def _infer_types(self) -> bool:
        """Parse, tally and spool the rows. Return False where that must be done anew."""
        settings = self.reading.source.format
        self._speller, self._spool = Speller(self.reading.names), Spool(self.reading.name)
        self._tallies: dict[str, Tally] = {}
        self._made_numbers: set[str] = set()
        self._point_is_usual = True
        is_sound = self._take_in()
        for tally in self._tallies.values():
            tally.order.follow(settings.date_format)
        self._typings = typings(
            self._tallies, settings.decimal, point_is_usual=self._point_is_usual
        )
        lost = {name for name in self._made_numbers if not is_numeric(self._typings[name].kind)}
        self._kept_as_written |= lost
        return is_sound and not lost

    def _set_aside(self, tables: Iterable[pa.Table]) -> list[int]:
        """Count the cells of `tables`, and return their numbers in the spool."""
        # A header with no rows still names columns, so tallies start before such a table is lost.
        batches = coalesced(map(self._start_tallies, tables))
        return [self._spool.put(self._tallied(table)) for table in batches]

    def _start_tallies(self, table: pa.Table) -> pa.Table:
        for name in table.column_names:
            if name not in self._tallies:
                exact, decimal = name in self.reading.text, self.reading.source.format.decimal
                self._tallies[name] = Tally(exact=exact, decimal=decimal)
        return table

    def _tallied(self, table: pa.Table) -> pa.Table:
        """Count the cells of `table`, and return it as it is to be spooled."""

        def tallied(field: pa.Field) -> Column:
            cells = without(table[field.name], self.reading.source.format.null_values or ())
            read = self._tallies[field.name].add(cells, is_bare=self._is_bare(field))
            if read.type == cells.type or field.name in self._kept_as_written:
                return self._tidied(field, cells)
            self._made_numbers.add(field.name)
            return read

        return pa.table(list(in_parallel(tallied, table.schema)), table.column_names)

    def _null_objects(self) -> list[str]:
        """Return JSON's empty columns `a` beside a column `a.b`: rows whose object is null."""
        empty = [name for name, found in self._typings.items() if found.kind == pa.null()]
        nested = [name for name in self._typings if "." in name]
        parents = [name for name in empty if any(each.startswith(f"{name}.") for each in nested)]
        return [name for name in parents if not self._is_bare(pa.field(name, pa.null()))]

    def _is_bare(self, field: pa.Field) -> bool:
        """Whether numbers and words are written alike in `field`. JSON quotes only its words."""
        return bool(field.metadata == MIXED)

    def _tidied(self, field: pa.Field, cells: Column) -> Column:
        """Return text without a cell's padding, and with each accent in its letter."""
        if cells.type != pa.string():
            return cells
        if self._is_bare(field):
            cells = pc.utf8_trim_whitespace(cells)
            cells = without(cells, [""]) if field.name in self.reading.model_inputs else cells
        if field.name in self.reading.verbatim or pc.all(pc.string_is_ascii(cells)).as_py():
            return cells
        distinct = pc.unique(cells)
        composed = [text and unicodedata.normalize("NFC", text) for text in distinct.to_pylist()]
        return pa.array(composed, pa.string()).take(pc.index_in(cells, distinct))

    def _converted(self, name: str, column: Column, kind: pa.DataType) -> Column:
        if is_moment(kind):
            return super()._converted(name, column, kind)
        found = self._typings.get(name) or Typing(kind)
        if found.doubt:
            raise DataError(
                f"Column {name!r} of {self.name} has numbers such as {found.doubt}, where the mark "
                'may separate thousands or decimals; set format.decimal to "." or ",".'
            )
        if found.with_unit:
            self._remarks.append(
                f"Column {name!r} of {self.name} is read as categories, because its numbers carry "
                f"a unit, as in {found.with_unit!r}."
            )
        if found.has_numerals and column.type == pa.string():
            return respelled_numerals(column, found.decimal)
        return convert(column, kind, found.decimal)
