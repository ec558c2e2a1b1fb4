"""Delta and Iceberg tables. What their libraries cannot write follows their specifications."""

import json
import pickle
import shutil
import struct
import sys
import zlib
from datetime import UTC, date, datetime, timedelta
from uuid import uuid4
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyiceberg.manifest import DataFile, DataFileContent, FileFormat, ManifestContent
from pyiceberg.typedef import Record
from pyiceberg.types import LongType
from pyroaring import BitMap

from driftgauge.api.result import Window
from driftgauge.api.sources import SourceSpec
from driftgauge.errors import DataError, DriftgaugeError
from driftgauge.sources.opening import query_value
from driftgauge.sources.source import BATCH_BYTES, POSITION, Extent
from tests.sources.reading import at, between, dataset, rows, table, times
from tests.support.lakes import LAKES, Delta, Iceberg

FIRST = datetime(2026, 3, 1, 12, tzinfo=UTC)
SECOND_DAY = between("2026-03-02", "2026-03-03")


def day(number, ids, **columns):
    return pa.table({"ts": [FIRST + timedelta(number)] * len(ids), "id": ids, **columns})


@pytest.fixture(params=LAKES)
def create(request, tmp_path):
    """Make a table of each format in turn, with a commit for each of `parts`."""

    def made(*parts, **options):
        lake = LAKES[request.param](tmp_path / "a lake", parts[0].schema, **options)
        for part in parts:
            lake.append(part)
        return lake

    return made


def test_only_the_current_rows_are_read_oldest_first(create):
    lake = create(day(0, [1, 2], x=[1.0, 2.0]), day(1, [3, 4], x=[3.0, 4.0]))
    lake.delete("id", [1, 9])
    lake.update(day(1, [3, 4], x=[30.0, 40.0]), "id")
    lake.add_columns(day(2, [5], x=[5.0], city=["Oslo"]))
    data = dataset(lake.uri, names=["X"])
    read = rows(data)
    assert sorted(zip(read["id"], read["X"], strict=True)) == [(2, 2), (3, 30), (4, 40), (5, 5)]
    assert read["city"] == [None, None, None, "Oslo"]
    assert data.extent() == Extent(0, 3)


def test_partition_columns_nested_fields_and_vectors(create):
    columns = {
        "city": ["a b/%41é:", None],
        "dt": [date(2026, 3, 1), date(2026, 3, 2)],
        "user": [{"age": 30}, None],
        "vector": [[1.0, 2.0], [3.0, 4.0]],
    }
    data = dataset(create(pa.table(columns), by=["city", "dt"]).uri, "dt")
    read = table(data).sort_by("dt").to_pydict()
    assert (read["city"], read["vector"]) == (columns["city"], columns["vector"])
    assert read["user.age"] == [30, None]
    assert times(data, SECOND_DAY) == ["2026-03-02 00:00"]


def test_files_outside_a_span_are_not_opened(create, tmp_path):
    lake = create(day(1, [2]))
    [kept] = tmp_path.rglob("*.parquet")
    for number in (0, 2):
        lake.append(day(number, [number]))
    data = dataset(lake.uri, "ts")
    assert data.extent() == Extent(at("2026-03-01 12:00"), at("2026-03-03 12:00"))
    for path in set(tmp_path.rglob("*.parquet")) - {kept}:
        path.unlink()
    assert rows(data, SECOND_DAY)["id"] == [2]
    with pytest.raises(DataError, match=r"parquet in .*: the snapshot needs it"):
        rows(data)


@pytest.mark.parametrize(
    "stamp",
    [
        datetime(2026, 3, 1, 15, 0, 0, 900, tzinfo=UTC),
        datetime(2026, 3, 2, 0, 0, 0, 900),
        1772377200001,
        "2026-03-02 00:00:01",
    ],
)
def test_no_kind_of_timestamp_is_pruned_from_its_own_time(create, stamp):
    data = dataset(create(pa.table({"ts": [stamp]})).uri, "ts", zone="Asia/Tokyo")
    span = between("2026-03-01 15:00:00.000500", "2026-03-01 15:01")
    assert times(data, span) == ["2026-03-01 15:00"]


def test_the_extent_of_a_partitioned_table_is_not_only_that_of_the_window(create):
    lake = create(*(day(n, [n], dt=[f"2026-03-0{n + 1}"]) for n in range(3)), by=["dt"])
    data = dataset(lake.uri, "ts", partition="dt=%Y-%m-%d", within=SECOND_DAY)
    assert data.extent() == Extent(at("2026-03-01 12:00"), at("2026-03-03 12:00"))


def test_a_fingerprint_follows_the_commits_that_touch_its_span(create):
    lake = create(day(1, [1, 2]))
    seen = []
    for change in (list, list, lambda: lake.append(day(5, [3])), lambda: lake.delete("id", [1, 9])):
        change()
        data = dataset(lake.uri, "ts")
        seen.append((data.fingerprint(), data.fingerprint(SECOND_DAY)))
    whole, part = zip(*seen, strict=True)
    assert whole[0] == whole[1] != whole[2] != whole[3]
    assert part[0] == part[1] == part[2] != part[3]


def test_an_open_table_does_not_see_later_commits(create):
    lake = create(day(0, [1]))
    data = dataset(lake.uri)
    lake.append(day(1, [2]))
    assert rows(data)["id"] == [1]


def test_a_table_with_no_rows_has_its_columns(create):
    lake = create(day(0, [1]))
    lake.delete("id", [1, 9])
    data = dataset(lake.uri, "ts")
    assert (rows(data), data.extent()) == ({"ts": [], "id": []}, None)


def test_a_copied_table_is_read_where_it_lies(create, tmp_path):
    lake = create(day(0, [1, 2]))
    shutil.move(lake.uri, tmp_path / "mounted")
    assert rows(dataset(f"{tmp_path}/mounted/"))["id"] == [1, 2]


def test_queries_see_the_snapshot_and_are_pruned_by_partition(create):
    parts = [day(n, [n, n + 10], dt=[f"2026-03-0{n + 1}"] * 2) for n in range(3)]
    lake = create(*parts, by=["dt"])
    lake.delete("id", [11, 99])
    query = {"query": "select ts, id * 2 as twice from source", "partition": "dt=%Y-%m-%d"}
    assert rows(dataset(lake.uri, "ts", **query), SECOND_DAY)["twice"] == [2]
    count = SourceSpec(uri=lake.uri, query="select count(*) from source where ts >= :start")
    window = Window(start=FIRST + timedelta(1), end=FIRST + timedelta(9))
    assert query_value(count, window, ZoneInfo("UTC")) == 3
    with pytest.raises(DataError, match=r"no partition, such as 'dt=2026-03-01', fits day="):
        dataset(lake.uri, "ts", partition="day=%Y-%m-%d")


@pytest.mark.parametrize("timestamp", ["ts", None])
def test_pieces_hold_each_row_once_at_its_position(create, timestamp):
    lake = create(*(day(n, [n, n + 10]) for n in range(3)))
    data = dataset(lake.uri, timestamp)
    pieces = pickle.loads(pickle.dumps(data.pieces(rows=2)))
    assert len(pieces) == 3
    assert pa.concat_tables(map(table, pieces)) == table(data)


def test_a_large_file_is_never_held_whole(create):
    vectors = np.random.default_rng(0).random(BATCH_BYTES // 4)
    column = pa.ListArray.from_arrays(np.arange(0, len(vectors) + 1, 256, np.int32), vectors)
    data, count = dataset(create(pa.table({"vector": column})).uri), len(column)
    before, most = pa.total_allocated_bytes(), 0
    for batch in data._raw(["vector"], SECOND_DAY):
        count, most = count - len(batch), max(most, pa.total_allocated_bytes() - before)
    assert (count, most < BATCH_BYTES) == (0, True)


def test_a_missing_library_is_named_with_its_extra(create, monkeypatch):
    lake = create(day(0, [1]))
    extra = type(lake).__name__.lower()
    monkeypatch.delitem(sys.modules, f"driftgauge.sources.{extra}", raising=False)
    for module in ("deltalake", "pyiceberg.conversions"):
        monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(DriftgaugeError, match=rf"pip install '\.\[{extra}\]'"):
        dataset(lake.uri)


@pytest.mark.parametrize("pattern", ["*.json", "*.parquet"])
def test_a_damaged_table_fails_in_one_sentence(create, tmp_path, pattern):
    lake = create(day(0, [1]))
    for path in tmp_path.rglob(pattern):
        path.write_bytes(path.read_bytes()[:60])
    with pytest.raises(DataError, match=r"^Cannot read .*a lake: [^\n]+\.$"):
        rows(dataset(lake.uri))


def test_hudi_is_refused_even_beside_another_formats_records(create, tmp_path):
    lake = create(day(0, [1]))
    (tmp_path / "a lake/.hoodie").mkdir()
    with pytest.raises(DataError, match=r"a Hudi table, .* export it as Parquet"):
        dataset(lake.uri)


def bitmap(positions):
    """A deletion vector as both formats store it: its length, its content and a checksum."""
    content = struct.pack("<IQI", 1681511377, 1, 0) + BitMap(positions).serialize()
    return struct.pack(">I", len(content)) + content + struct.pack(">I", zlib.crc32(content))


def delta_actions(folder, kind):
    logs = sorted(folder.glob("_delta_log/*.json"))
    lines = (json.loads(line) for log in logs for line in log.read_text().splitlines())
    return [line[kind] for line in lines if kind in line]


def delta_commit(folder, **actions):
    version = len(list(folder.glob("_delta_log/*.json")))
    lines = [json.dumps({kind: action}) for kind, action in actions.items()]
    (folder / f"_delta_log/{version:020}.json").write_text("\n".join(lines))


def test_delta_deletion_vectors_are_applied(tmp_path):
    content = day(0, range(70_000), city=["a b"] * 70_000)
    lake = Delta(tmp_path, content.schema, ["city"], **{"delta.enableDeletionVectors": "true"})
    lake.append(content)
    before, gone = dataset(tmp_path).fingerprint(), [0, 5, 40_000]
    (tmp_path / "vector.bin").write_bytes(b"\x01" + bitmap(gone))
    vector = {
        "storageType": "p",
        "pathOrInlineDv": (tmp_path / "vector.bin").as_uri(),
        "offset": 1,
        "sizeInBytes": len(bitmap(gone)) - 8,
        "cardinality": 3,
    }
    [add] = delta_actions(tmp_path, "add")
    remove = {"path": add["path"], "dataChange": True}
    delta_commit(tmp_path, remove=remove, add={**add, "deletionVector": vector})
    data = dataset(tmp_path)
    live = sorted(pa.table(lake.table.scan())["id"].to_pylist())
    assert rows(data)["id"] == live == [n for n in range(70_000) if n not in gone]
    assert (data.extent(), data.fingerprint() != before) == (Extent(0, 69_996), True)


@pytest.mark.parametrize("mode", ["name", "id"])
def test_delta_columns_keep_their_values_through_renames(tmp_path, mode):
    content = day(1, [1], a=[10], b=[20], user=[{"age": 30}], city=["Oslo"])
    lake = Delta(tmp_path, content.schema, ["city"], **{"delta.columnMapping.mode": mode})
    lake.append(content)
    lake.append(content.set_column(0, "ts", [[FIRST]]))
    [metadata] = delta_actions(tmp_path, "metaData")
    schema = json.loads(metadata["schemaString"])
    schema["fields"][2]["name"], schema["fields"][3]["name"] = "b", "a"
    delta_commit(tmp_path, metaData={**metadata, "schemaString": json.dumps(schema)})
    read = rows(dataset(tmp_path, "ts"), SECOND_DAY)
    assert [read[name] for name in ("a", "b", "user.age", "city")] == [[20], [10], [30], ["Oslo"]]


def test_delta_reads_checkpoints_and_the_timestamps_of_spark(tmp_path):
    pq.write_table(day(1, [1]), tmp_path / "a.parquet", use_deprecated_int96_timestamps=True)
    lake = Delta(tmp_path, day(1, [1]).schema)
    add = {"path": "a.parquet", "partitionValues": {}, "size": 1, "modificationTime": 1}
    delta_commit(tmp_path, add={**add, "dataChange": True})
    lake.table.create_checkpoint()
    assert times(dataset(tmp_path, "ts", zone="Asia/Tokyo")) == ["2026-03-02 12:00"]


def test_an_unknown_delta_feature_is_refused_by_name(tmp_path):
    Delta(tmp_path, day(0, [1]).schema).append(day(0, [1]))
    features = {"readerFeatures": ["rowShuffling"], "writerFeatures": ["rowShuffling"]}
    delta_commit(tmp_path, protocol={"minReaderVersion": 3, "minWriterVersion": 7, **features})
    with pytest.raises(DataError, match="rowShuffling"):
        dataset(tmp_path)


def iceberg(folder, *parts):
    lake = Iceberg(folder, parts[0].schema)
    for part in parts:
        lake.append(part)
    return lake


def iceberg_commit(lake, path, content, file_format, monkeypatch):
    """Commit a kind of file that pyiceberg does not write itself."""
    if content != DataFileContent.DATA:
        writer = "pyiceberg.manifest.ManifestWriterV2"
        monkeypatch.setattr(f"{writer}.content", lambda _: ManifestContent.DELETES)
    file = DataFile.from_args(
        content=content,
        file_path=f"file://{path}",
        file_format=file_format,
        partition=Record(),
        record_count=2,
        file_size_in_bytes=1,
    )
    file.spec_id = 0
    with lake.table.transaction() as change, change.update_snapshot().fast_append() as commit:
        commit.append_data_file(file)


def test_iceberg_columns_follow_their_ids(tmp_path):
    lake = iceberg(tmp_path, day(0, [1], a=[10], b=[20], small=pa.array([7], pa.int32())))
    with lake.table.update_schema() as schema:
        schema.delete_column("a").rename_column("b", "c").update_column("small", LongType())
    lake.add_columns(day(1, [2], c=[21], small=[2**40], a=[11]))
    read = rows(dataset(tmp_path))
    assert (read["a"], read["c"], read["small"]) == ([None, 11], [20, 21], [7, 2**40])


def test_iceberg_reads_adopted_files_by_its_name_mapping(tmp_path):
    content = day(0, [1], user=[{"age": 30}])
    pq.write_table(content, tmp_path / "outside.parquet")
    lake = Iceberg(tmp_path / "lake", content.schema)
    lake.table.add_files([f"file://{tmp_path}/outside.parquet"])
    with lake.table.update_schema() as schema:
        schema.rename_column("id", "key")
    read = rows(dataset(lake.uri))
    assert (read["key"], read["user.age"]) == ([1], [30])


@pytest.mark.parametrize("file_format", [FileFormat.PARQUET, FileFormat.PUFFIN])
def test_iceberg_deletes_by_position_are_applied(tmp_path, monkeypatch, file_format):
    lake = iceberg(tmp_path, day(0, [0, 1, 2, 3]))
    [target] = (task.file.file_path for task in lake.table.scan().plan_files())
    lake.append(day(1, [4, 5]))
    before, path = dataset(tmp_path).fingerprint(), tmp_path / "deletes"
    if file_format == FileFormat.PARQUET:
        pq.write_table(pa.table({"file_path": [target] * 2, "pos": [0, 2]}), path)
    else:
        blob = {
            **{"type": "deletion-vector-v1", "fields": [], "snapshot-id": -1},
            **{"sequence-number": -1, "offset": 4, "length": len(bitmap([0, 2]))},
            "properties": {"referenced-data-file": target, "cardinality": "2"},
        }
        footer = json.dumps({"blobs": [blob]}).encode()
        end = struct.pack("<II", len(footer), 0)
        path.write_bytes(b"PFA1" + bitmap([0, 2]) + b"PFA1" + footer + end + b"PFA1")
    iceberg_commit(lake, path, DataFileContent.POSITION_DELETES, file_format, monkeypatch)
    data = pickle.loads(pickle.dumps(dataset(tmp_path)))
    live = sorted(lake.table.scan().to_arrow()["id"].to_pylist())
    assert rows(data)["id"] == live == [1, 3, 4, 5]
    assert (data.extent(), data.fingerprint() != before) == (Extent(0, 3), True)


def test_deletes_follow_their_rows_into_row_groups_and_pieces(tmp_path, monkeypatch):
    content = pa.concat_tables(day(n, [2 * n, 2 * n + 1]) for n in range(3))
    pq.write_table(content, tmp_path / "data.parquet", row_group_size=2)
    lake, target = Iceberg(tmp_path / "lake", content.schema), f"file://{tmp_path}/data.parquet"
    lake.table.add_files([target])
    deletes = tmp_path / "deletes"
    pq.write_table(pa.table({"file_path": [target] * 2, "pos": [0, 3]}), deletes)
    iceberg_commit(lake, deletes, DataFileContent.POSITION_DELETES, FileFormat.PARQUET, monkeypatch)
    assert rows(dataset(lake.uri, "ts"), SECOND_DAY)["id"] == [2]
    pieces = pickle.loads(pickle.dumps(dataset(lake.uri).pieces(rows=2)))
    read = [table(piece).select(["id", POSITION]).to_pydict() for piece in pieces]
    assert read == [{"id": [1, 2], POSITION: [0, 1]}, {"id": [4, 5], POSITION: [2, 3]}]


@pytest.mark.parametrize(
    ("content", "file_format", "named"),
    [
        (DataFileContent.EQUALITY_DELETES, FileFormat.PARQUET, "equality deletes"),
        (DataFileContent.DATA, FileFormat.ORC, "ORC files"),
    ],
)
def test_what_iceberg_cannot_read_is_refused(tmp_path, monkeypatch, content, file_format, named):
    lake = iceberg(tmp_path, day(0, [1]))
    iceberg_commit(lake, tmp_path / "other", content, file_format, monkeypatch)
    with pytest.raises(DataError, match=named):
        dataset(tmp_path)


def test_the_current_iceberg_metadata_is_never_guessed_in_silence(tmp_path):
    lake = iceberg(tmp_path, day(0, [1]), day(1, [2]))
    *_, older, current = sorted(tmp_path.glob("metadata/*.json"))
    assert "no catalog was asked" in dataset(tmp_path).notes()[0]

    shutil.copy(older, current.with_name(f"{current.name[:5]}-{uuid4()}.metadata.json"))
    with pytest.raises(DataError, match=r"share a number; set uri to the file"):
        dataset(tmp_path)
    named = dataset(lake.table.metadata_location)
    assert (rows(named)["id"], named.notes()) == ([1, 2], [])

    (tmp_path / "metadata/version-hint.text").write_text(current.name + "\n")
    assert (rows(dataset(tmp_path))["id"], dataset(tmp_path).notes()) == ([1, 2], [])


def test_an_iceberg_table_made_again_in_its_old_folder_is_refused(tmp_path):
    iceberg(tmp_path, day(0, [1]), day(1, [2]))
    iceberg(tmp_path, day(2, [3]))
    with pytest.raises(DataError, match="belong to different tables"):
        dataset(tmp_path)


def test_an_iceberg_table_with_no_catalog_is_at_its_highest_version(tmp_path):
    iceberg(tmp_path, day(0, [1]), day(1, [2]))
    for number, path in enumerate(sorted(tmp_path.glob("metadata/*.json")), 8):
        path.rename(path.with_name(f"v{number}.metadata.json"))
    (tmp_path / "metadata/version-hint.text").write_text("9")  # Writers update it last.
    assert (rows(dataset(tmp_path))["id"], dataset(tmp_path).notes()) == ([1, 2], [])
