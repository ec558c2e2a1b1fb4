"""Open a source as the engine does, and collect its rows."""

import json
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pyarrow as pa
import pyarrow.parquet as pq

from driftgauge.api.sources import SourceSpec
from driftgauge.sources.opening import open_source
from driftgauge.sources.source import EVERYTHING, POSITION, Span, moment_at, position_of

FORMATS = ["parquet", "csv", "jsonl"]
TABLE_MARKERS = [
    ("Delta", "_delta_log/00000000000000000000.json"),
    ("Hudi", ".hoodie/hoodie.properties"),
    ("Iceberg", "metadata/v1.metadata.json"),
    ("Iceberg", "metadata/00001-5f2c81d0-7b1e-4c55-9a3e-0c6d1e2f3a4b.metadata.json"),
]


def dataset(uri, timestamp=None, zone="UTC", **options):
    """`options` are those of `open_source`, and the fields of the source."""
    asked = options.keys() & {"names", "text", "within", "as_text", "verbatim"}
    request = {name: options.pop(name) for name in asked}
    source = SourceSpec(uri=str(uri), **options)
    return open_source(source, timestamp=timestamp, zone=ZoneInfo(zone), **request)


def written(folder, content, name="rows.csv", **options):
    """Open a file that holds `content`."""
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return dataset(path, **options)


def save(path, **columns):
    """Write `columns` in the format that the suffix names. CSV may be compressed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    content = pa.table(columns)
    if path.suffix == ".parquet":
        pq.write_table(content, path)
    elif path.suffix == ".jsonl":
        path.write_text("".join(json.dumps(row, default=str) + "\n" for row in content.to_pylist()))
    else:
        content.to_pandas().to_csv(path, index=False)
    return path


def table(data, span=EVERYTHING):
    empty = data.schema.append(pa.field(POSITION, pa.int64())).empty_table()
    return pa.concat_tables([empty, *data.batches(data.schema.names, span)])


def rows(data, span=EVERYTHING):
    return table(data, span).drop([POSITION]).to_pydict()


def times(data, span=EVERYTHING):
    """Return each row's time in UTC, to the minute, or None."""
    positions = table(data, span)[POSITION].to_pylist()
    return [at if at is None else f"{moment_at(at):%Y-%m-%d %H:%M}" for at in positions]


def at(text):
    return position_of(datetime.fromisoformat(text).replace(tzinfo=UTC))


def between(start, end):
    return Span(at(start), at(end))
