"""CSV, JSON and workbook files. Each is parsed by its kind's reader, and small ones together."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from typing import Any

import pyarrow as pa

from driftgauge.sources.batching import in_parallel
from driftgauge.sources.delimited import joined_delimited, read_delimited
from driftgauge.sources.files import DamagedFileError, Files, with_folders
from driftgauge.sources.filesystems import requests_at_once
from driftgauge.sources.listing import File
from driftgauge.sources.parsing import Parsing
from driftgauge.sources.records import read_records
from driftgauge.sources.request import folded
from driftgauge.sources.source import Span
from driftgauge.sources.untyped import UntypedSource
from driftgauge.sources.workbook import read_workbook

_SMALL_BYTES = 2**15
"""Parsing a file below this size costs less than starting to, so such files are joined."""
_FILES_AT_ONCE = 128


class TextFileSource(UntypedSource):
    def __init__(self, files: Files) -> None:
        self._files = files
        super().__init__(files.reading)
        self._remarks, self.unopened, self._damaged = files.remarks, files.unopened, files.damaged

    def version(self, time: Span) -> object:
        return self._files.version(time)

    def _take_in(self) -> bool:
        """It must be done anew if no file was whole, or one broke after some of its rows."""
        files = self._files
        self._folders, self._has_partial_file = files.folder_columns(), False
        self._spooled: dict[Span, list[int]] = {}
        for span, same_time in groupby(files.typical, lambda file: file.span):
            self._spooled.setdefault(span, []).extend(self._set_aside(self._parse(list(same_time))))
        if all(file.path in files.damaged for file in files.typical):
            files.fall_back()
            return False
        return not self._has_partial_file

    def _is_bare(self, field: pa.Field) -> bool:
        return self._files.kind != "json" or field.name in self._folders or super()._is_bare(field)

    def _raw(self, columns: Sequence[str], span: Span) -> Iterator[pa.Table]:
        waiting = dict(self._spooled)
        for time, same_time in groupby(self._files.covering(span), lambda file: file.span):
            if time in self._spooled:
                yield from map(self._spool.get, waiting.pop(time, []))
                continue
            for table in self._parse(list(same_time)):
                cells = [self._tidied(field, table[field.name]) for field in table.schema]
                yield pa.table(cells, table.column_names)

    def _parse(self, files: list[File]) -> Iterator[pa.Table]:
        """Yield the rows of the files that are whole, under their final names."""
        for some in _joinable([file for file in files if file.path not in self._files.damaged]):
            joined = self._read_joined(some) if len(some) > 1 else None
            for parsed in joined or (table for file in some for table in self._read(file)):
                yield with_folders(self._speller.rename(parsed), some[0], self._folders)

    def _read(self, file: File) -> Iterator[pa.Table]:
        files, rows = self._files, 0
        parsing = Parsing(self.reading, is_in_folder=bool(file.label))
        opened = files.open(file) if files.kind == "xlsx" else files.text(file)
        with files.guarding(file), opened as content:
            for table in _READERS[files.kind](content, parsing):
                rows += table.num_rows
                yield table
            # In a folder, a CSV file may be cut short in its first row like in any other.
            parsing.finish(max(rows, files.kind == "csv" and parsing.is_in_folder))
            files.remarks += [f"{files.name_of(file)} {remark}." for remark in parsing.remarks]
            self._point_is_usual &= not parsing.semicolons
        self._has_partial_file |= rows > 0 and file.path in files.damaged

    def _read_joined(self, small: list[File]) -> list[pa.Table] | None:
        """Parse files as one. Return None if there is anything to say, which needs their names."""
        files, parsing = self._files, Parsing(self.reading, is_in_folder=True)
        if files.kind == "xlsx":
            return None
        fetched = in_parallel(self._text_of, small, requests_at_once(files.filesystem))
        texts = list(filter(None, fetched))
        with suppress(DamagedFileError, pa.ArrowException, RecursionError):
            is_csv = files.kind == "csv"
            joined = joined_delimited(texts, parsing) if is_csv and texts else "\n".join(texts)
            if joined:
                tables = list(_READERS[files.kind](io.StringIO(joined), parsing))
                parsing.finish(sound=0)
                self._point_is_usual &= not parsing.semicolons
                # Names that differ only in case are one column, unless one file has both.
                names = {name for table in tables for name in table.column_names}
                if not parsing.remarks and len(set(map(folded, names))) == len(names):
                    return tables
        return None

    def _text_of(self, file: File) -> str:
        with self._files.guarding(file), self._files.text(file) as text:
            return text.read()
        return ""


_READERS: dict[str, Callable[[Any, Parsing], Iterator[pa.Table]]] = {
    "csv": read_delimited,
    "json": read_records,
    "xlsx": read_workbook,
}


def _joinable(files: list[File]) -> Iterator[list[File]]:
    """Yield runs of small files with the same `k=v` folders, and each other file alone."""

    def folders_and_size(file: File) -> tuple[dict[str, str | None], bool]:
        return file.values, file.size is not None and file.size < _SMALL_BYTES

    for (_, is_small), alike in groupby(files, folders_and_size):
        run, step = list(alike), _FILES_AT_ONCE if is_small else 1
        yield from (run[first : first + step] for first in range(0, len(run), step))
