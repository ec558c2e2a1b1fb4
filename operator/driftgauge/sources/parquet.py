"""Parquet files. Footers give the columns and where each row group lies in time.

A scan reads only the wanted columns of the row groups that overlap its span. Little is kept of a
footer, as a folder may hold many.
"""

import copy
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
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

PIECE_ROWS = 1_000_000
"""About how many rows one Spark task gets."""


@dataclass(frozen=True, eq=False)
class _Columns:
    """What files that were written alike have in common."""

    schema: pa.Schema
    written: dict[str, str]
    """Each column's name in the file."""
    time_index: int | None
    """Which stored column is the timestamp."""


class Footer(NamedTuple):
    file: File
    columns: _Columns
    sizes: Sizes | None
    rows: list[int]
    """How many each row group holds."""
    bounds: list[Bounds]
    """Those of the timestamp in each row group."""


class Group(NamedTuple):
    footer: Footer
    number: int
    rows: int
    span: Span
    """Exactly from its first row to its last, or `EVERYTHING` where statistics do not tell."""


class ParquetSource(TableSource):
    def __init__(self, files: Files) -> None:
        self.reading, self._files = files.reading, files
        self._speller = Speller(self.reading.names)
        self._footers: dict[str, list[Group]] = {}
        self._only: list[Group] | None = None
        super().__init__(self.reading, self._stored_schema())
        self._remarks, self.unopened, self._damaged = files.remarks, files.unopened, files.damaged

    def pieces(self, span: Span = EVERYTHING, rows: int = PIECE_ROWS) -> list[Self]:
        """Split the row groups of `span` into picklable sources of about `rows` rows each.

        A piece holds no credentials: it opens the source's URI in the process that reads it.
        """
        timestamp = self.reading.timestamp
        if timestamp and self.timed and self.stored.field(timestamp).type == pa.string():
            self._date_order(timestamp)  # One piece may hold too few dates to settle it.
        pieces, run = [], []
        start = end = self._first_row
        groups = self._groups(span if self.timed else EVERYTHING)
        for group in groups:
            run.append(group)
            end += group.rows if self.timed else self._rows_in(group)
            if end - start >= rows or group is groups[-1]:
                if self.timed or span.overlaps(Span(start, end)):
                    pieces.append(self._piece(start, run, type(self._files)(self.reading)))
                start, run = end, []
        return pieces

    def gather(self, pieces: Sequence[Self]) -> None:
        unread: dict[str, tuple[int, str]] = {}
        for piece in pieces:
            self._damaged.update(piece._damaged)
            for name, (count, example) in piece._unread.items():
                so_far, first = unread.get(name, (0, example))
                unread[name] = (so_far + count, first)
        self._keep(unread)
        self._files.require_readable()

    def version(self, time: Span) -> object:
        return [(g.footer.file.path, g.footer.file.version, g.number) for g in self._groups(time)]

    def _stored_schema(self) -> pa.Schema:
        files, exact = self._files, self.reading.text
        while not (footers := list(self._read_footers(files.typical))):
            files.fall_back()
        self._keep_groups(footers)
        stored = common_schema((footer.columns.schema for footer in footers), exact)
        for key in (key for key in files.folder_columns() if key not in stored.names):
            tally = Tally(exact=key in exact, decimal=".")
            tally.add(pa.array([f.values.get(key) for f in files.typical], "string"), is_bare=True)
            stored = stored.append(pa.field(key, tally.typing(".", point_is_usual=True).kind))
        return stored

    def _rows_in(self, group: Group) -> int:
        return group.rows

    def _row_count(self) -> int:
        return sum(map(self._rows_in, self._groups(EVERYTHING)))

    def _blocks(self) -> list[Block]:
        """Footers settle it, except for row groups that do not tell or that may hide a long gap."""
        groups = self._groups(self._opened)
        unsure = [group for group in groups if group.span.end - group.span.start > FAR]
        if unsure and (span := hull([group.span for group in groups])) != EVERYTHING:
            whole = Block(span.start, span.end - 1, sum(group.rows for group in groups))
            if all(map(self._is_crowded, whole.edges)):
                return [whole]
        sure = [group for group in groups if group.span.end - group.span.start <= FAR]
        return [Block(g.span.start, g.span.end - 1, g.rows) for g in sure] + self._scanned(unsure)

    def _scanned(self, groups: list[Group]) -> list[Block]:
        """Read the timestamps of `groups`, and return where they lie."""
        piece = self._piece(0, groups, self._files)
        piece._unread, piece._opened = self._unread, EVERYTHING
        return TableSource._blocks(piece)

    def _is_crowded(self, span: Span) -> bool:
        """Whether `span` holds too many rows for them to be strays. It stops once it does."""
        counts = (span.holds(positions(batch)).sum() for batch in self.batches([], span))
        return any(total > MOST_STRAYS for total in accumulate(counts))

    def _raw(self, columns: Sequence[str], span: Span) -> Iterator[pa.Table]:
        by_file = groupby(self._groups(span), lambda group: group.footer)
        files = [(footer, list(groups)) for footer, groups in by_file]
        for _, alike in groupby(files, lambda each: (each[0].columns, each[0].file.values)):
            footers, groups = zip(*alike, strict=True)
            schema, written = footers[0].columns.schema, footers[0].columns.written
            names = {written[name]: name for name in columns if name in written}
            reads = map(self._read, footers, groups, repeat(list(names)))
            for stored in coalesced(chain.from_iterable(reads), share=1 / 4):
                table = flattened(stored).select(list(names)).rename_columns(list(names.values()))
                for index, name in enumerate(names.values()):
                    if pa.types.is_timestamp(kind := schema.field(name).type):
                        table = table.set_column(index, name, table[name].cast(kind, safe=False))
                yield self._completed(table if names else stored, footers[0].file, columns)
        self._files.require_readable()

    def _completed(self, rows: pa.Table, file: File, columns: Sequence[str]) -> pa.Table:
        """Add those of `columns` that have one value for all of `file`, which is not in it."""
        return with_folders(rows, file, columns)

    def _read(self, footer: Footer, groups: list[Group], names: list[str]) -> Iterator[pa.Table]:
        files, file, sizes = self._files, footer.file, footer.sizes
        if file.path not in files.damaged:
            with files.guarding(file), open_parquet(files.filesystem, file.path, sizes) as parquet:
                yield from read_groups(parquet, sizes, [group.number for group in groups], names)

    def _piece(self, first_row: int, groups: list[Group], files: Files) -> Self:
        piece = copy.copy(self)
        piece._first_row, piece._only = first_row, groups
        piece._files, piece._damaged = files, files.damaged
        piece._footers, piece._remarks, piece._unread, piece.unopened = {}, [], {}, []
        return piece

    def _groups(self, span: Span) -> list[Group]:
        groups = self._groups_in(self._files.covering(span)) if self._only is None else self._only
        return [group for group in groups if group.span.overlaps(span)]

    def _groups_in(self, files: list[File]) -> list[Group]:
        """Return the row groups of those of `files` that have a readable footer."""
        known = self._footers.keys() | self._files.damaged.keys()
        self._keep_groups(self._read_footers([file for file in files if file.path not in known]))
        return [group for file in files for group in self._footers.get(file.path, [])]

    def _keep_groups(self, new: Iterable[Footer]) -> None:
        for columns, alike in groupby(new, lambda footer: footer.columns):
            footers = list(alike)
            bounds = [pair for footer in footers for pair in footer.bounds]
            spans = iter(spans_between(bounds, columns.schema, self.reading))
            for footer in footers:
                found = [(number, rows, next(spans)) for number, rows in enumerate(footer.rows)]
                found = [(number, rows, span) for number, rows, span in found if rows]
                # If its pages turn out to be damaged, they spoil only the time in its footer.
                if found and (whole := hull([span for _, _, span in found])) != EVERYTHING:
                    footer = footer._replace(file=replace(footer.file, span=whole))
                self._footers[footer.file.path] = [Group(footer, *each) for each in found]

    def _read_footers(self, files: list[File]) -> Iterator[Footer]:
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
                yield Footer(file, columns, sizes_of(metadata), rows, bounds)

    def _columns(self, schema: pa.Schema, metadata: Any) -> _Columns:
        leaves = [metadata.schema.column(index) for index in range(metadata.num_columns)]
        # Spark and Hive write instants in this old type, which has no place to say so.
        in_utc = {leaf.path for leaf in leaves if leaf.physical_type == "INT96"}
        flat = flattened(pa.Table.from_batches([], schema)).schema
        if twice := [name for name, count in Counter(flat.names).items() if count > 1]:
            raise DamagedFileError(f"it has two columns named {twice[0]!r}; rename one")
        fields = self._named([f.with_type(INSTANT) if f.name in in_utc else f for f in flat])
        written, paths = {n: f.name for n, f in fields.items()}, [leaf.path for leaf in leaves]
        stamp = written.get(self.reading.timestamp or "")
        index = paths.index(stamp) if stamp in paths else None
        return _Columns(pa.schema((n, f.type) for n, f in fields.items()), written, index)

    def _named(self, fields: list[pa.Field]) -> dict[str, pa.Field]:
        """Return the `fields` of a file under the names that the source gives them."""
        names = self._speller.spell([field.name for field in fields])
        return {name: field for name, field in zip(names, fields, strict=True) if name}
