"""Simulated tables for the speed benchmarks, written a million rows at a time."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from tests.support.monitors import write_monitor

_ROWS_AT_ONCE = 1_000_000
DAY_MICROSECONDS = 86_400_000_000
NEW_YEAR = np.datetime64("2026-01-01", "us").astype(np.int64)


def write_table(path, rows, seed, numeric=40, categorical=10, categories=20, days=None, order=True):
    """With `days`, a range of day numbers, rows get a timestamp `ts`; `order` sorts them by it."""
    rng, writer = np.random.default_rng(seed), None
    names = pa.array([f"value-{index}" for index in range(categories)])
    draws = (rng.normal, rng.lognormal, rng.uniform, lambda size: rng.poisson(8, size))
    for first in range(0, rows, _ROWS_AT_ONCE):
        size = min(_ROWS_AT_ONCE, rows - first)
        columns = {f"x{i}": draws[i % len(draws)](size=size) for i in range(numeric)}
        for index in range(categorical):
            columns[f"c{index}"] = names.take((categories * rng.random(size) ** 2).astype(int))
        if days:
            share = (first + np.arange(size)) / rows if order else rng.random(size)
            at = NEW_YEAR + ((days.start + share * len(days)) * DAY_MICROSECONDS).astype(np.int64)
            columns["ts"] = pa.array(at, pa.timestamp("us", "UTC"))
        table = pa.table(columns)
        writer = writer or pq.ParquetWriter(path, table.schema)
        writer.write_table(table)
    writer.close()
    return path


def write_pair(folder, reference_rows, current_rows, days=None, spec=None, **shape):
    """Write both tables and a manifest. With `days`, the reference is the eight weeks before."""
    folder.mkdir(exist_ok=True)
    before, after = (range(-56, 0), range(days)) if days else (None, None)
    write_table(folder / "reference.parquet", reference_rows, 1, days=before, **shape)
    write_table(folder / "current.parquet", current_rows, 2, days=after, **shape)
    spec = spec or {}
    data = {role: {"uri": f"{role}.parquet"} for role in ("reference", "current")}
    columns = ({"timestamp": "ts"} if days else {}) | spec.get("columns", {})
    return write_monitor(folder, **(spec | {"data": data, "columns": columns}))
