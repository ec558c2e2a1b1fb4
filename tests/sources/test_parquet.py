import pickle
import subprocess
import sys
from datetime import date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from driftgauge.errors import DataError
from driftgauge.sources import batching, row_groups
from driftgauge.sources.source import POSITION, Extent, Span
from tests.sources.reading import at, between, dataset, rows, table, times


def write(path, columns, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), path, **options)
    return path


def hours(count, start="2026-03-01"):
    return pd.date_range(start, periods=count, freq="h", tz="UTC")


def test_every_storage_type_reads_as_its_plain_equivalent(tmp_path):
    columns = {
        "small": pa.array([1, None], pa.int8()),
        "single": pa.array([0.5, None], pa.float32()),
        "price": pa.array([Decimal("19.99"), None]),
        "whole": pa.array([Decimal(2**53 + 1), None], pa.decimal128(18, 0)),
        "flag": [True, None],
        "kind": pa.array(["a", None]).dictionary_encode(),
        "long": pa.array(["b", None], pa.large_string()),
        "bytes": [b"c", None],
        "waited": pa.array([1500, None], pa.duration("ms")),
        "vector": pa.array([[1, 2], None], pa.list_(pa.float32())),
        "user": [{"age": 3, "home": {"city": "Oslo"}}, None],
        "nothing": [None, None],
    }
    read = table(dataset(write(tmp_path / "a.parquet", columns))).drop([POSITION])
    first = {
        "small": 1,
        "single": 0.5,
        "price": 19.99,
        "whole": 2**53 + 1,
        "flag": True,
        "kind": "a",
        "long": "b",
        "bytes": "c",
        "waited": 1.5,
        "vector": [1.0, 2.0],
        "user.age": 3,
        "user.home.city": "Oslo",
        "nothing": None,
    }
    assert read.equals(pa.Table.from_pylist([first, dict.fromkeys(first)]))


def test_ids_past_an_int64_are_kept_exactly(tmp_path):
    path = write(tmp_path / "a.parquet", {"id": pa.array([2**64 - 1, 2**64 - 2], pa.uint64())})
    assert rows(dataset(path, text=["id"])) == {"id": [str(2**64 - 1), str(2**64 - 2)]}


def test_a_saved_index_is_a_column_only_if_it_has_a_name(tmp_path):
    frame = pd.DataFrame({"x": pd.array([1, pd.NA, 3], "Int64")}, index=[7, 3, 5])
    frame.to_parquet(tmp_path / "a.parquet")
    frame.rename_axis("id").to_parquet(tmp_path / "b.parquet")
    assert rows(dataset(tmp_path / "a.parquet")) == {"x": [1, None, 3]}
    assert rows(dataset(tmp_path / "b.parquet")) == {"x": [1, None, 3], "id": [7, 3, 5]}


def test_files_that_differ_are_read_by_name(tmp_path):
    write(tmp_path / "part-2.parquet", {"a": [1], "b": [None], "code": [7]})
    write(tmp_path / "part-10.parquet", {"new": [True], "code": ["x"], "B ": ["y"], "a": [2.5]})
    assert rows(dataset(tmp_path)) == {
        "a": [1.0, 2.5],
        "b": [None, "y"],
        "code": ["7", "x"],
        "new": [None, True],
    }


def test_a_file_that_has_none_of_the_columns_still_has_its_rows(tmp_path):
    write(tmp_path / "a.parquet", {"a": [1, 2]})
    write(tmp_path / "b.parquet", {"b": [3]})
    (batch,) = dataset(tmp_path).batches(["b"])
    assert batch.to_pydict() == {"b": [None, None, 3], POSITION: [0, 1, 2]}


@pytest.mark.parametrize("stamps", [hours(96), hours(96).as_unit("ms").asi8])
def test_only_the_row_groups_of_the_span_are_read(tmp_path, stamps):
    data = dataset(write(tmp_path / "a.parquet", {"ts": stamps}, row_group_size=24), "ts")
    read = times(data, between("2026-03-02 05:00", "2026-03-03"))
    assert (read[0], read[-1], len(read)) == ("2026-03-02 00:00", "2026-03-02 23:00", 24)


def test_the_extent_comes_from_the_footer(tmp_path):
    path = write(tmp_path / "a.parquet", {"ts": hours(96)}, row_group_size=24)
    content = path.read_bytes()
    path.write_bytes(content[:4] + b"\xff" * 200 + content[204:])
    data = dataset(path, "ts")
    assert data.extent() == Extent(at("2026-03-01"), at("2026-03-04 23:00"))
    with pytest.raises(DataError, match=r"Cannot read .*a\.parquet"):
        table(data)


@pytest.mark.parametrize("options", [{}, {"write_statistics": False}])
def test_placeholder_dates_do_not_stretch_the_extent(tmp_path, options):
    stamps = [datetime(1, 1, 1), datetime(2026, 3, 1), None, datetime(9999, 12, 31)]
    data = dataset(write(tmp_path / "a.parquet", {"ts": stamps}, **options), "ts")
    assert data.extent() == Extent(at("2026-03-01"), at("2026-03-01"))
    assert "2 values that could not be read as a time" in data.notes()[0]


def test_wall_times_and_dates_are_in_the_zone_but_spark_instants_are_not(tmp_path):
    wall = {"ts": [datetime(2026, 3, 1, 9)]}
    write(tmp_path / "a.parquet", wall)
    write(tmp_path / "b.parquet", {"ts": [date(2026, 3, 2)]})
    write(tmp_path / "c.parquet", wall, use_deprecated_int96_timestamps=True, store_schema=False)
    write(tmp_path / "d.parquet", {"ts": ["2026-03-01T09:00:00+01:00"]})
    data = dataset(tmp_path, "ts", "Asia/Tokyo")
    expected = ["2026-03-01 00:00", "2026-03-01 15:00", "2026-03-01 09:00", "2026-03-01 08:00"]
    assert times(data) == expected
    assert data.extent() == Extent(at(expected[0]), at(expected[1]))


@pytest.mark.parametrize("group_rows", [7, 5000])
def test_batches_have_one_size_whatever_the_row_groups(tmp_path, monkeypatch, group_rows):
    monkeypatch.setattr(batching, "BATCH_CELLS", 8000)
    path = write(tmp_path / "a.parquet", {"x": range(3500)}, row_group_size=group_rows)
    batches = list(dataset(path).batches(["x"]))
    assert [batch.num_rows for batch in batches] == [1000, 1000, 1000, 500]
    assert all(batch["x"].equals(batch[POSITION]) for batch in batches)


def test_one_huge_row_group_is_not_held_in_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(batching, "BATCH_CELLS", 80_000)
    values = np.random.default_rng(0).random(3_000_000)
    path = write(tmp_path / "a.parquet", {"x": values}, row_group_size=len(values))
    before = pa.total_allocated_bytes()
    held = [pa.total_allocated_bytes() - before for _ in dataset(path).batches(["x"])]
    assert max(held) < values.nbytes / 4


def test_a_structs_text_is_read_from_several_row_groups(tmp_path):
    names = np.array(["a", "b", None])[np.arange(20_000) % 3]
    user = pa.StructArray.from_arrays([names], ["name"])
    path = write(tmp_path / "a.parquet", {"user": user}, row_group_size=7000)
    assert row_groups.sizes_of(pq.read_metadata(path)).coded == ["user.name"]
    assert table(dataset(path))["user.name"].to_pylist() == names.tolist()


def test_a_wide_row_group_is_read_a_few_columns_at_a_time(tmp_path, monkeypatch):
    monkeypatch.setattr(batching, "BATCH_CELLS", 40_000)
    monkeypatch.setattr(row_groups, "_HELD_BYTES", 2**20)
    values = np.random.default_rng(0).random((40, 20_000))
    columns = {f"x{index}": column for index, column in enumerate(values)}
    names = np.array(["a", "b", None])[np.arange(20_000) % 3]
    user = pa.StructArray.from_arrays([values[0], names], ["age", "name"])
    data = dataset(write(tmp_path / "a.parquet", {**columns, "user": user}))
    before = pa.total_allocated_bytes()
    held = [pa.total_allocated_bytes() - before for _ in data.batches(data.schema.names)]
    assert max(held) < values.nbytes / 2
    expected = pa.table({**columns, "user.age": values[0], "user.name": names})
    assert table(data).drop([POSITION]).equals(expected)


@pytest.mark.parametrize("timestamp", ["ts", None])
def test_pickled_pieces_add_up_to_the_whole(tmp_path, timestamp):
    for day in (1, 2):
        columns = {"ts": hours(24, f"2026-03-0{day}"), f"only{day}": range(24)}
        write(tmp_path / f"shop={day}" / "a.parquet", columns, row_group_size=5)
    data = dataset(tmp_path, timestamp)
    pieces = pickle.loads(pickle.dumps(data.pieces(rows=10)))
    assert len(pieces) == 5
    assert pa.concat_tables(map(table, pieces)).equals(table(data))
    span = between("2026-03-02 21:00", "2026-03-03") if timestamp else Span(45, 48)
    assert len(data.pieces(span, rows=10)) == 1


def test_the_notes_of_pieces_add_up(tmp_path):
    write(tmp_path / "a.parquet", {"ts": ["2026-03-01", "soon", "later"]}, row_group_size=1)
    whole, spread = dataset(tmp_path, "ts"), dataset(tmp_path, "ts")
    pieces = spread.pieces(rows=1)
    for data in (whole, *pieces):
        table(data)
    spread.gather(pieces)
    assert spread.notes() == whole.notes() != []


def test_the_fingerprint_of_a_stretch_outlives_later_files(tmp_path):
    stretch = between("2026-03-01", "2026-03-02")
    write(tmp_path / "a.parquet", {"ts": hours(24), "x": range(24)})
    first = dataset(tmp_path, "ts")
    before = first.fingerprint(stretch), first.fingerprint()
    write(tmp_path / "b.parquet", {"ts": hours(24, "2026-03-02"), "x": range(24)})
    assert dataset(tmp_path, "ts").fingerprint(stretch) == before[0]
    assert dataset(tmp_path, "ts").fingerprint() != before[1]
    assert dataset(tmp_path, "ts", "Asia/Tokyo").fingerprint(stretch) != before[0]
    write(tmp_path / "a.parquet", {"ts": hours(24), "x": range(1, 25)})
    assert dataset(tmp_path, "ts").fingerprint(stretch) != before[0]


def test_reading_parquet_does_not_import_the_other_readers(tmp_path):
    path = write(tmp_path / "a.parquet", {"ts": hours(2)})
    script = (
        "import sys, zoneinfo; from driftgauge.sources.opening import SourceSpec, open_source;"
        "utc = zoneinfo.ZoneInfo('UTC');"
        "data = open_source(SourceSpec(uri=sys.argv[1]), timestamp='ts', zone=utc);"
        "list(data.batches([])); print({'duckdb', 'sqlalchemy', 's3fs'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, path], text=True) == "set()\n"
