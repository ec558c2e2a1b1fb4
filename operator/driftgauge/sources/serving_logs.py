"""A model server's log as a source: a row for each instance of each request, with its answer."""

import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Self

import pyarrow as pa

from driftgauge.sources.files import DamagedFileError, Files
from driftgauge.sources.listing import File
from driftgauge.sources.log_formats import (
    HOURLY,
    HOURLY_FOLDERS,
    SLACK,
    Exchange,
    LogFormat,
    exchanges,
    time_of,
)
from driftgauge.sources.log_rows import RowMaker
from driftgauge.sources.records import tables_of
from driftgauge.sources.source import EVERYTHING, Span
from driftgauge.sources.untyped import UntypedSource

_BYTES_AT_ONCE = 2**19
_NEWEST_FILES = 50
_MOST_FAULTS = 5
_HOUR = 3600 * 10**6


class LogSource(UntypedSource):
    """Opening unpacks the files that may hold the reading's time, and no others."""

    def __init__(self, files: Files, kind: LogFormat) -> None:
        self._files, self._kind, within = files, kind, files.reading.within
        self._others: dict[Span, Self] = {}
        listed = files.covering(Span(within.start - SLACK, within.end + SLACK))
        times = {file: time_of(file, kind) for file in listed}
        self._wanted = [file for file in listed if times[file].overlaps(within)]
        super().__init__(files.reading)
        passed = [at.end - SLACK - 1 for at in times.values() if not at.overlaps(within)]
        self.unopened, self._opened = [*files.unopened, *passed], within

    def version(self, time: Span) -> object:
        """Hash the records themselves, since a file's age does not say which time it holds."""
        sums = [
            (hour, total)
            for hour, total in self._holding(time)._checksums.items()
            if hour is None or time.overlaps(Span(hour * _HOUR, (hour + 1) * _HOUR))
        ]
        return [self._maker.inputs, sorted(sums, key=str)]

    def settings(self) -> dict[str, Any]:
        """Return the fields of a manifest that state what was inferred."""
        found: dict[str, Any] = {"format": {"type": self._kind}}
        if self._maker.inputs:
            found["format"]["inputs"] = list(self._maker.inputs)
        if all(HOURLY_FOLDERS.search(file.label) for file in self._files.typical):
            found["partition"] = HOURLY
        return found

    def notes(self) -> list[str]:
        faults = [
            f"In {self.name}, {fault} ({place}"
            + (f", and {count - 1:,} more)." if count > 1 else ").")
            for fault, (count, place) in self._faults.items()
        ]
        of_rows = [f"{self.name} {remark}." for remark in self._left_out]
        of_others = [note for other in self._others.values() for note in other.notes()]
        notes = [*faults, *self._maker.remarks, *of_rows, *of_others, *super().notes()]
        return list(dict.fromkeys(notes))

    def _raw(self, columns: Sequence[str], span: Span) -> Iterator[pa.Table]:
        source = self._holding(span)
        return map(source._spool.get, source._spooled)

    def _holding(self, span: Span) -> Self:
        """Return this source, or one that was opened for a `span` beyond its time."""
        if self.reading.within.covers(span):
            return self
        if span not in self._others:
            files = Files.find(replace(self.reading, within=span))
            self._others[span] = type(self)(files, self._kind)
        return self._others[span]

    def _take_in(self) -> bool:
        self._maker, self._left_out = RowMaker(self.reading, self._report), list[str]()
        self._faults: dict[str, tuple[int, str]] = {}
        self._checksums: Counter[int | None] = Counter()
        """For each hour, the sum of its records' checksums."""
        self._spooled = self._set_aside(self._unpacked(self._wanted))
        if not (self._checksums or self._faults):  # An empty window still needs columns.
            every = self._files.covering(EVERYTHING)
            by_time = sorted(every, key=lambda file: time_of(file, self._kind).end)
            self._spooled = self._set_aside(self._unpacked(by_time[-_NEWEST_FILES:]))
        if not self._maker.has_read:
            faults = [f"{fault} ({place})" for fault, (_, place) in self._faults.items()]
            cause = faults[0].replace(", and is left out", "") if faults else "it holds no request"
            raise self.reading.error(cause)
        return True

    def _unpacked(self, files: list[File]) -> Iterator[pa.Table]:
        found = exchanges(self._files, files, self._kind, self._report)
        while some := self._next_exchanges(found):
            rows = list(self._maker.rows(some))
            try:
                yield from map(self._speller.rename, tables_of(rows, self._left_out))
            except (DamagedFileError, RecursionError, UnicodeError) as error:
                raise self.reading.error(error) from error

    def _next_exchanges(self, found: Iterator[Exchange]) -> list[Exchange]:
        """Take as many as may be decoded at once, and add them to the checksums."""
        some, size = [], 0
        while size < _BYTES_AT_ONCE and (each := next(found, None)):
            content = repr((each.id, each.time, each.request, each.response, each.label)).encode()
            self._checksums[each.time and each.time // _HOUR] += zlib.crc32(content)
            some.append(each)
            size += len(content)
        return some

    def _report(self, fault: str, place: str, example: str = "") -> None:
        if fault not in self._faults and len(self._faults) >= _MOST_FAULTS:
            fault = "a record has another fault"
        count, first = self._faults.get(
            fault, (0, f"{place}, as in {example!r}" if example else place)
        )
        self._faults[fault] = count + 1, first
