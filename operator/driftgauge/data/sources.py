"""Open a manifest's source as a `Dataset`."""

from collections.abc import Iterator, Sequence
from zoneinfo import ZoneInfo

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds

from driftgauge.api.sources import Source
from driftgauge.data.dataset import BATCH_CELLS, EVERYTHING, POSITION, Dataset, Extent, Span
from driftgauge.data.filesystems import open_filesystem, storage_errors


def open_dataset(
    source: Source,
    *,
    timestamp: str | None,
    zone: ZoneInfo,
    names: Sequence[str] = (),
    text: Sequence[str] = (),
) -> Dataset:
    """Open `source`. It is `timed` if it has the column `timestamp`."""
    with storage_errors(f"read {source.uri}"):
        return _Files(source, timestamp, zone)


def _plain(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_dictionary(kind):
        return _plain(kind.value_type)
    if pa.types.is_integer(kind):
        return pa.int64()
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return pa.float64()
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return pa.timestamp("us", "UTC")
    return pa.string() if pa.types.is_large_string(kind) else kind


class _Files(Dataset):
    def __init__(self, source: Source, timestamp: str | None, zone: ZoneInfo) -> None:
        fs, path = open_filesystem(source.uri)
        paths = sorted(fs.glob(path) if "*" in path else fs.find(path)) or [path]
        self._stamp = str([(p, fs.ukey(p)) for p in paths])
        kind = "csv" if ".csv" in paths[0] else "parquet"
        self._data = ds.dataset(paths, filesystem=fs, format=kind)
        self.name, self._timestamp, self._zone = source.uri, timestamp, zone
        self.schema = pa.schema([(f.name, _plain(f.type)) for f in self._data.schema])
        self.timed = timestamp in self.schema.names

    def batches(self, columns: Sequence[str], span: Span = EVERYTHING) -> Iterator[pa.Table]:
        read = list(dict.fromkeys([*columns, *([self._timestamp] if self.timed else [])]))
        start = 0
        for batch in self._data.to_batches(read, batch_size=BATCH_CELLS // max(len(read), 1)):
            table = pa.table(batch).cast(pa.schema(map(self.schema.field, read)), safe=False)
            if self.timed:
                at = table[self._timestamp].cast(pa.timestamp("us", "UTC")).cast(pa.int64())
            else:
                at = pa.array(range(start, start + len(batch)), pa.int64())
            start += len(batch)
            yield pa.table({**{name: table[name] for name in columns}, POSITION: at})

    def extent(self) -> Extent | None:
        at = pa.chunked_array([c for t in self.batches([]) for c in t[POSITION].chunks], pa.int64())
        first, last = pc.min_max(at).as_py().values()
        return None if first is None else Extent(first, last)

    def fingerprint(self, span: Span = EVERYTHING) -> str:
        return self._stamp
