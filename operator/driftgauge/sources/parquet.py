"""Parquet files. Footers give the columns and where each row group lies in time.

A scan reads only the wanted columns of the row groups that overlap its span. Little is kept of a
footer, as a folder may hold many.
"""

import copy
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain, groupby, repeat
from typing import Any, NamedTuple, Self

import pyarrow as pa

from driftgauge.sources.batching import coalesced, in_parallel
from driftgauge.sources.files import DamagedFileError, Files, with_folders
from driftgauge.sources.filesystems import requests_at_once
from driftgauge.sources.kinds import INSTANT, common_schema
from driftgauge.sources.listing import File
from driftgauge.sources.periods import hull, positions
from driftgauge.sources.request import Speller, flattened
from driftgauge.sources.row_groups import (
    PIECE_ROWS,
    Bounds,
    Sizes,
    bounds_of,
    open_parquet,
    read_groups,
    sizes_of,
    spans_between,
)
from driftgauge.sources.source import EVERYTHING, Span
from driftgauge.sources.strays import FAR, MOST_STRAYS, Block
from driftgauge.sources.table import TableSource
from driftgauge.sources.type_inference import Tally


@dataclass(frozen=True, eq=False)
class _Columns:
    """What files that were written alike have in common."""

    schema: pa.Schema
    written: dict[str, str]
    """Each column's name in the file."""
    time_index: int | None
    """Which stored column is the timestamp."""


class _Footer(NamedTuple):
    file: File
    columns: _Columns
    sizes: Sizes | None
    rows: list[int]
    """How many each row group holds."""
    bounds: list[Bounds]
    """Those of the timestamp in each row group."""


class _Group(NamedTuple):
    footer: _Footer
    number: int
    rows: int
    span: Span
    """Exactly from its first row to its last, or `EVERYTHING` where statistics do not tell."""


class ParquetSource(TableSource):
    def __init__(self, files: Files) -> None:
        reading = self.reading = files.reading
        self._files, self._speller = files, Speller(reading.names)
        self._footers: dict[str, tuple[pa.Schema, list[_Group]]] = {}
        self._only: list[_Group] | None = None
        while not (footers := self._footers_of(files.typical)):
            files.fall_back()
        stored = common_schema((schema for schema, _ in footers), reading.text)
        for key in (key for key in files.folder_columns() if key not in stored.names):
            tally = Tally(exact=key in reading.text, decimal=".")
            tally.add(pa.array([f.values.get(key) for f in files.typical], "string"), is_bare=True)
            stored = stored.append(pa.field(key, tally.typing(".", point_is_usual=True).kind))
        super().__init__(reading, stored)
        self._remarks, self.unopened, self._damaged = files.remarks, files.unopened, files.damaged

    def pieces(self, span: Span = EVERYTHING, rows: int = PIECE_ROWS) -> list[Self]:
        """Split the row groups of `span` into picklable sources of about `rows` rows each.

        A piece holds no credentials: it opens the source's URI in the process that reads it.
        """
        self._settle_date_order()
        pieces, run = [], []
        start = end = self._first_row
        groups = self._groups(span if self.timed else EVERYTHING)
        for group in groups:
            run.append(group)
            end += group.rows
            if end - start >= rows or group is groups[-1]:
                if self.timed or span.overlaps(Span(start, end)):
                    pieces.append(self._piece(start, run))
                start, run = end, []
        return pieces

    def gather(self, pieces: Sequence[Self]) -> None:
        super().gather(pieces)
        self._files.require_readable()

    def version(self, time: Span) -> object:
        return [(g.footer.file.path, g.footer.file.version, g.number) for g in self._groups(time)]

    def _row_count(self) -> int:
        return sum(group.rows for group in self._groups(EVERYTHING))

    def _blocks(self) -> list[Block]:
        """Footers settle it, except for row groups that do not tell or that may hide a long gap."""
        groups = self._groups(self.reading.opened)
        unsure = [group for group in groups if group.span.end - group.span.start > FAR]
        if unsure and (whole := hull([group.span for group in groups])) != EVERYTHING:
            edges = Span(whole.start, whole.start + FAR), Span(whole.end - FAR, whole.end)
            if all(map(self._is_crowded, edges)):
                return [Block(whole.start, whole.end - 1, sum(group.rows for group in groups))]
        sure = [group for group in groups if group.span.end - group.span.start <= FAR]
        piece = self._piece(0, unsure)
        piece._unread, piece._files = self._unread, self._files
        scanned = TableSource._blocks(piece)
        return [Block(g.span.start, g.span.end - 1, g.rows) for g in sure] + scanned

    def _is_crowded(self, span: Span) -> bool:
        """Whether `span` holds too many rows for them to be strays. It stops once it does."""
        found = map(positions, self.batches([], span))
        counts = (((at >= span.start) & (at < span.end)).sum() for at in found)
        return any(total > MOST_STRAYS for total in accumulate(counts))

    def _raw(self, columns: Sequence[str], span: Span) -> Iterator[pa.Table]:
        by_file = groupby(self._groups(span), lambda group: group.footer)
        files = [(footer, list(groups)) for footer, groups in by_file]
        for _, alike in groupby(files, lambda each: (each[0].columns, each[0].file.values)):
            footers, groups = zip(*alike, strict=True)
            schema, written = footers[0].columns.schema, footers[0].columns.written
            names = {written[name]: name for name in columns if name in written}
            reads = map(self._read, footers, groups, repeat(list(names)))
            for stored in coalesced(chain.from_iterable(reads)):
                table = flattened(stored).select(list(names)).rename_columns(list(names.values()))
                for index, name in enumerate(names.values()):
                    if schema.field(name).type == INSTANT:
                        table = table.set_column(index, name, table[name].cast(INSTANT))
                yield with_folders(table if names else stored, footers[0].file, columns)
        self._files.require_readable()

    def _read(self, footer: _Footer, groups: list[_Group], names: list[str]) -> Iterator[pa.Table]:
        files, file, sizes = self._files, footer.file, footer.sizes
        if file.path not in files.damaged:
            with files.guarding(file), open_parquet(files.filesystem, file.path, sizes) as parquet:
                yield from read_groups(parquet, sizes, [group.number for group in groups], names)

    def _piece(self, first_row: int, groups: list[_Group]) -> Self:
        piece = copy.copy(self)
        piece._first_row, piece._only, piece._files = first_row, groups, self._files.unlisted()
        piece._footers, piece._remarks, piece._unread, piece.unopened = {}, [], {}, []
        piece._damaged = piece._files.damaged
        return piece

    def _groups(self, span: Span) -> list[_Group]:
        groups = self._only
        if groups is None:
            footers = self._footers_of(self._files.covering(span))
            groups = [group for _, in_file in footers for group in in_file]
        return [group for group in groups if group.span.overlaps(span)]

    def _footers_of(self, files: list[File]) -> list[tuple[pa.Schema, list[_Group]]]:
        """Return the schema and the row groups of those of `files` that have a readable footer."""
        known = self._footers.keys() | self._files.damaged.keys()
        new = [file for file in files if file.path not in known]
        for columns, alike in groupby(self._read_footers(new), lambda footer: footer.columns):
            footers = list(alike)
            spans = iter(self._spans([pair for f in footers for pair in f.bounds], columns))
            for footer in footers:
                found = [(number, rows, next(spans)) for number, rows in enumerate(footer.rows)]
                found = [(number, rows, span) for number, rows, span in found if rows]
                # If its pages turn out to be damaged, they spoil only the time in its footer.
                if found and (whole := hull([span for _, _, span in found])) != EVERYTHING:
                    footer = footer._replace(file=replace(footer.file, span=whole))
                groups = [_Group(footer, *each) for each in found]
                self._footers[footer.file.path] = columns.schema, groups
        return [self._footers[file.path] for file in files if file.path in self._footers]

    def _read_footers(self, files: list[File]) -> Iterator[_Footer]:
        guarding, filesystem = self._files.guarding, self._files.filesystem

        def fetched(file: File) -> tuple[File, pa.Schema, Any] | None:
            with guarding(file), open_parquet(filesystem, file.path) as parquet:
                return file, parquet.schema_arrow, parquet.metadata
            return None

        last = None
        whole = filter(None, in_parallel(fetched, files, requests_at_once(filesystem)))
        for file, schema, metadata in whole:
            with guarding(file):
                if last != (schema, metadata.schema):
                    columns, last = self._columns(schema, metadata), (schema, metadata.schema)
                groups = [metadata.row_group(number) for number in range(metadata.num_row_groups)]
                rows = [group.num_rows for group in groups]
                bounds = [bounds_of(group, columns.time_index) for group in groups]
                yield _Footer(file, columns, sizes_of(metadata), rows, bounds)

    def _columns(self, schema: pa.Schema, metadata: Any) -> _Columns:
        leaves = [metadata.schema.column(index) for index in range(metadata.num_columns)]
        # Spark and Hive write instants in this old type, which has no place to say so.
        in_utc = {leaf.path for leaf in leaves if leaf.physical_type == "INT96"}
        fields = flattened(pa.Table.from_batches([], schema)).schema
        if twice := [name for name, count in Counter(fields.names).items() if count > 1]:
            raise DamagedFileError(f"it has two columns named {twice[0]!r}; rename one")
        named = zip(self._speller.spell(fields.names), fields, strict=True)
        kept = {name: field for name, field in named if name}
        flat = pa.schema((n, INSTANT if f.name in in_utc else f.type) for n, f in kept.items())
        stamp, paths = kept.get(self.reading.timestamp or ""), [leaf.path for leaf in leaves]
        index = paths.index(stamp.name) if stamp and stamp.name in paths else None
        return _Columns(flat, {name: field.name for name, field in kept.items()}, index)

    def _spans(self, bounds: list[Bounds], columns: _Columns) -> list[Span]:
        if columns.time_index is None:
            return [EVERYTHING] * len(bounds)
        kind = columns.schema.field(self.reading.timestamp).type
        return spans_between(bounds, kind, self.reading)
