"""The files of one source: what kind they are, how each is opened, and which are damaged."""

import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import IO, Any, Self

import pyarrow as pa
from fsspec.compression import compr

from driftgauge.errors import DataError
from driftgauge.sources.filesystems import open_filesystem, storage_errors
from driftgauge.sources.listing import File, Listing
from driftgauge.sources.partitions import folder_values
from driftgauge.sources.request import ReadRequest
from driftgauge.sources.source import EVERYTHING, Span
from driftgauge.sources.table import counted

_KINDS = {
    **dict.fromkeys(("parquet", "pq", "parq", "pqt"), "parquet"),
    **dict.fromkeys(("csv", "tsv"), "csv"),
    **dict.fromkeys(("json", "jsonl", "ndjson"), "json"),
    **dict.fromkeys(("xlsx", "xlsm", "xls", "ods"), "xlsx"),
}
_SIGNATURES = {b"PAR1": "parquet", b"PK\x03\x04": "xlsx", b"{": "json", b"[": "json"}
_FSSPEC_CODECS = {"gz": "gzip", "gzip": "gzip", "bz2": "bz2", "xz": "xz", "zip": "zip"}
# Arrow's gzip also reads the zlib streams that Hadoop and Spark name .deflate.
_ARROW_CODECS = {"zst": "zstd", "zstd": "zstd", "deflate": "gzip"}
_BLOCK_BYTES = 8 * 2**20


class DamagedFileError(DataError):
    """Why a file's content cannot be read. `Files.guarding` adds the file's name."""


_BAD_CONTENT = (
    *(DamagedFileError, pa.ArrowException, RecursionError),
    *(EOFError, gzip.BadGzipFile, lzma.LZMAError, zipfile.BadZipFile, zlib.error),
)


@dataclass
class Files:
    """The data files of one source. Each span is listed once, so that repeated scans agree."""

    reading: ReadRequest
    listed: dict[Span, list[File]] = field(default_factory=dict)
    kind: str = "parquet"
    typical: list[File] = field(default_factory=list)
    """The files that give the source its columns."""
    unopened: list[int] = field(default_factory=list)
    """The first and last positions of the partitions outside the reading's time."""
    remarks: list[str] = field(default_factory=list)
    damaged: dict[str, tuple[Span, str]] = field(default_factory=dict)
    """For the path of each file found unreadable, the time that it may cover and why."""
    _is_named: bool = False
    _has_fallen_back: bool = False

    @classmethod
    def find(cls, reading: ReadRequest) -> Self:
        """List the files under the source's URI, and tell their kind."""
        listing = Listing(reading, reading.opened)
        unopened = [at for span in listing.passed_over for at in (span.start, span.end - 1)]
        files = cls(reading, {reading.opened: listing.files}, unopened=unopened)
        # An empty window still needs columns, and the newest partition has the likeliest ones.
        found = listing.files or _newest(files.covering(EVERYTHING))
        if not found:
            raise reading.error("it holds no data files; check the URI")
        is_dated = unopened or any(file.span != EVERYTHING for file in found)
        if reading.source.partition and not is_dated:
            raise reading.error(
                f"no path, such as {found[0].label or 'this file'}, fits the partition "
                f"{reading.source.partition}; correct the pattern"
            )
        named = sorted(set(filter(None, map(named_kind, found))))
        files.kind = reading.source.format.type or files._only_kind(named, found[0])
        files._is_named = files.kind in named
        files.typical = files._of_kind(found)
        return files

    def __getstate__(self) -> dict[str, Any]:
        """A file system's options may hold credentials, so another process opens its own."""
        return {name: value for name, value in vars(self).items() if name != "filesystem"}

    @cached_property
    def filesystem(self) -> Any:
        return open_filesystem(self.reading.source.uri)[0]

    def covering(self, span: Span) -> list[File]:
        """Return the files that may hold rows of the time `span`, in order."""
        known = next((k for k in self.listed if k == EVERYTHING or k.covers(span)), span)
        if known not in self.listed:
            self.listed[span] = Listing(self.reading, span).files
        return self._of_kind([file for file in self.listed[known] if file.span.overlaps(span)])

    def version(self, time: Span) -> list[tuple[str, str]]:
        return [(file.path, file.version) for file in self.covering(time)]

    def name_of(self, file: File) -> str:
        return f"{file.label} in {self.reading.name}" if file.label else self.reading.name

    @contextmanager
    def guarding(self, file: File) -> Iterator[None]:
        """Record bad content in `damaged`, unless `file` is the source. Storage errors raise."""
        with storage_errors(f"read {self.name_of(file)}"):
            try:
                yield
            except MemoryError as error:  # Arrow's is an ArrowException too, but no damage.
                raise self.reading.error(error, file.label) from error
            except (*_BAD_CONTENT, OSError) as error:
                # An OSError of storage has a number or a subclass, and one of a decoder neither.
                is_bare = type(error) is OSError and error.errno is None
                if not (is_bare or isinstance(error, _BAD_CONTENT)):
                    raise
                why = self.reading.error(error, file.label)
                if not file.label:
                    raise why from error
                self.damaged[file.path] = file.span, str(why)

    def fall_back(self) -> None:
        """Make the newest other partition `typical`, because all typical files are damaged."""
        others = [file for file in self.covering(EVERYTHING) if file.path not in self.damaged]
        # A second failure points to a wrong setting, which no further partition would mend.
        if self._has_fallen_back or not others:
            raise DataError(self.damaged[self.typical[0].path][1])
        self.typical, self._has_fallen_back = _newest(others), True

    def require_readable(self) -> None:
        """Raise if every file of the source has turned out to be damaged."""
        if self.typical and not self.unopened and all(f.path in self.damaged for f in self.typical):
            raise DataError(self.damaged[self.typical[0].path][1])

    @contextmanager
    def open(self, file: File) -> Iterator[IO[bytes]]:
        """Open a file to read it from start to end, decompressed. Do so while `guarding` it."""
        suffix = "".join(file.suffixes[-1:])
        with self.filesystem.open(file.path, block_size=_BLOCK_BYTES) as stream:
            if suffix == "zip" and len(zipfile.ZipFile(stream).namelist()) != 1:
                raise DamagedFileError("the archive must hold one file; unpack it")
            if suffix in _ARROW_CODECS:
                yield pa.CompressedInputStream(stream, _ARROW_CODECS[suffix])
            else:
                yield compr[_FSSPEC_CODECS.get(suffix)](stream, mode="rb")

    @contextmanager
    def text(self, file: File) -> Iterator[IO[str]]:
        """Open a file as text in `format.encoding`, with every line end as a line feed."""
        encoding = self.reading.source.format.encoding or "UTF-8"
        codec = "utf-8-sig" if re.fullmatch(r"(?i)utf[-_]?8", encoding) else encoding
        with self.open(file) as stream:
            try:
                yield io.TextIOWrapper(stream, codec)
            except UnicodeError as error:
                raise DamagedFileError(
                    f"it is not {encoding} text; set format.encoding, such as cp1252 or utf-16, "
                    "or if it is compressed, give it its suffix, such as .gz"
                ) from error

    def folder_columns(self) -> list[str]:
        """Return the `k=v` keys. Those that only restate the time count if something asks."""
        source = self.reading.source
        of_time = folder_values((source.partition or "").split("/"))
        keys = dict.fromkeys(key for file in self.typical for key in file.values)
        return [k for k in keys if k not in of_time or k in self.reading.names or source.query]

    def _only_kind(self, named: list[str], first: File) -> str:
        """Return the one kind that the files' names give, else what the first one starts like."""
        if len(named) > 1:
            raise self.reading.error(
                f"it holds both {named[0]} and {named[1]} files; choose with format.type or a glob"
            )
        if named:
            return named[0]
        start = b""
        with self.guarding(first), self.open(first) as stream:
            start = stream.read(64).lstrip()
        return next((kind for mark, kind in _SIGNATURES.items() if start.startswith(mark)), "csv")

    def _of_kind(self, files: list[File]) -> list[File]:
        """Where names tell the kind, leave out the files that are named otherwise."""
        if not self._is_named:
            return files
        kinds = list(zip(files, map(named_kind, files), strict=True))
        if strangers := [file.label for file, kind in kinds if not kind]:
            self.remarks.append(
                f"Skipped {counted(len(strangers), 'file')} of {self.reading.name} not named as "
                f"{self.kind}, such as {strangers[0]}."
            )
        return [file for file, kind in kinds if kind == self.kind]


def with_folders(table: pa.Table, file: File, columns: Sequence[str]) -> pa.Table:
    """Add those of `columns` that only the `k=v` folders of `file` hold, as text."""
    for name, value in file.values.items():
        if name in columns and name not in table.column_names:
            table = table.append_column(name, pa.repeat(pa.scalar(value, pa.string()), len(table)))
    return table


def named_kind(file: File) -> str | None:
    """Return the kind that a file's suffix names, if any."""
    return next(filter(None, map(_KINDS.get, reversed(file.suffixes))), None)


def _newest(files: list[File]) -> list[File]:
    last = max((file.span for file in files), default=None)
    return [file for file in files if file.span == last]
