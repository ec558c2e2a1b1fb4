"""What every source looks like to the rest of the product.

Each row has a *position*: its timestamp in microseconds since the epoch or, in data that has no
time, its row number in file order. A window is a span of positions either way.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, Self

import pyarrow as pa

from driftgauge.errors import DataError

POSITION = "__position"
DAY = 86_400_000_000
"""In positions."""
BATCH_CELLS = 2_500_000
"""About how many values one batch holds, which bounds the memory of a scan. A batch of a very wide
table holds more, up to `BATCH_BYTES`."""
BATCH_BYTES = 64 * 2**20
"""The most that one batch holds of long texts or vectors, unless a single row is larger."""

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


@dataclass(frozen=True, order=True)
class Span:
    """The positions `[start, end)`."""

    start: int = -(2**62)
    end: int = 2**62

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end

    def covers(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end

    def holds(self, positions: Any) -> Any:
        """Return whether a position lies inside, or which of an array of them do."""
        return (self.start <= positions) & (positions < self.end)


EVERYTHING = Span()


@dataclass(frozen=True)
class Extent:
    """The first and the last position of a source's rows, both inclusive."""

    first: int
    last: int


class Source(ABC):
    """A table that can be streamed any number of times. Failures are `DataError`s."""

    name: str
    """How messages name the source: its URI as the manifest wrote it."""
    schema: pa.Schema
    """Flat columns in plain types: float64, int64, bool, string, timestamp[us, UTC], a list of
    floats, or null for a column with no value at all. It does not include `POSITION`."""
    timed: bool
    """Whether positions are timestamps."""

    @abstractmethod
    def batches(
        self, columns: Sequence[str], span: Span = EVERYTHING, coded: Collection[str] = ()
    ) -> Iterator[pa.Table]:
        """Yield `columns` and then `POSITION`, in tables of at most `BATCH_BYTES`.

        Every row in `span` comes once. The span only prunes: rows outside it may come too, and so
        may rows with no usable timestamp, whose position is null. Texts among `coded` may
        come as `CODED`, which spares spelling them out.
        """

    def whole_batches(self, columns: Sequence[str], span: Span = EVERYTHING) -> Iterator[pa.Table]:
        """Yield `batches`, and then raise a `DataError` if a damaged file was left out."""
        yield from self.batches(columns, span)
        for covered, cause in self.damaged():
            if covered.overlaps(span):
                raise DataError(cause)

    @abstractmethod
    def extent(self) -> Extent | None:
        """Return where the rows lie, or None where no row has a position.

        A few rows far from all the rest are left out and counted in `notes`, though `batches`
        still yields them. The partition of a damaged file is included.
        """

    @abstractmethod
    def fingerprint(self, span: Span = EVERYTHING, columns: Collection[str] | None = None) -> str:
        """Return a text that changes whenever the rows in `span`, or how they are read, change.

        It need follow only those of `columns` that the source has, if they are given.
        """

    def pieces(self, span: Span = EVERYTHING) -> Sequence[Self]:
        """Split the rows of `span` into sources that can be pickled and read elsewhere."""
        raise DataError(
            "Spark can split only Parquet files and Delta or Iceberg tables that are read with no "
            f"query, and {self.name} is not such a source; write it as Parquet, or remove "
            "engine.spark."
        )

    def gather(self, pieces: Sequence[Self]) -> None:  # noqa: B027 (most have nothing to take)
        """Take over the notes and the damaged files of pieces that were read elsewhere."""

    def stored_times(self, columns: Collection[str]) -> dict[str, pa.DataType]:
        """Return how the times among `columns` were stored: as dates, or with or without a zone."""
        return {}

    def notes(self) -> list[str]:
        """Return sentences on what the scans so far could not read, such as malformed lines."""
        return []

    def damaged(self) -> list[tuple[Span, str]]:
        """Return, for each unreadable file met so far, the span it may cover and why it failed.

        The schema, the batches and the notes leave such a file out. Its span is that of its
        partition, or `EVERYTHING` where its path does not tell.
        """
        return []


def position_of(moment: datetime) -> int:
    """Return the position of a row stamped `moment`."""
    return (moment - _EPOCH) // _MICROSECOND


def moment_at(position: int) -> datetime:
    """Return the timestamp of a row at `position`, in UTC."""
    return _EPOCH + position * _MICROSECOND
