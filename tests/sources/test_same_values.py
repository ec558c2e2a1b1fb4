"""One value means the same in every format, and one retyped file changes no other's rows."""

import json
import sqlite3
from contextlib import closing
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from driftgauge.sources.float32 import widened
from driftgauge.sources.values import categories, numbers
from tests.sources.reading import FORMATS, dataset, rows, save, table, times, written


@pytest.mark.parametrize("query", [None, "select price::float as price from source"])
def test_a_float32_is_the_decimal_that_was_stored(tmp_path, query):
    prices = [4.99, 0.07, -19.99, 12345.67, 1e-7, 3.0, None, float("inf")]
    path = save(tmp_path / "a.parquet", price=pa.array(prices, pa.float32()))
    assert rows(dataset(path, query=query)) == {"price": prices}


def test_every_float32_casts_back_to_itself():
    bits = np.random.default_rng(0).integers(0, 2**32, (200, 1000), np.uint32)
    for singles in bits.view(np.float32):
        back = widened(pa.array(singles)).to_numpy().astype(np.float32)
        np.testing.assert_array_equal(back, singles)


def test_long_columns_are_rounded_unless_they_are_continuous():
    continuous = np.random.default_rng(0).normal(size=50_000).astype(np.float32)
    capped = np.minimum(continuous, np.float32(0.99))
    cents = np.arange(50_000) / 100
    assert (widened(pa.array(continuous)).to_numpy() == continuous).all()
    assert widened(pa.array(capped)).to_numpy().max() == 0.99
    assert (widened(pa.array(cents, pa.float32())).to_numpy() == cents).all()


@pytest.mark.parametrize("suffix", FORMATS)
def test_blank_text_is_missing(tmp_path, suffix):
    path = save(tmp_path / f"a.{suffix}", n=[1, 2, 3, 4], coupon=["A", "", " \t", None])
    assert rows(dataset(path))["coupon"] == ["A", None, None, None]


def test_blank_text_in_a_database_is_missing(tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.db")) as database, database:
        database.execute("create table log as select 'A' as coupon union all select ''")
    source = dataset(f"sqlite:///{tmp_path}/a.db", query="select * from log")
    assert rows(source) == {"coupon": ["A", None]}


@pytest.mark.parametrize("suffix", ["parquet", "jsonl"])
def test_a_models_text_stays_as_logged_but_is_no_category(tmp_path, suffix):
    logged = ["e\N{COMBINING ACUTE ACCENT}", "", " ", None]
    read = table(dataset(save(tmp_path / f"a.{suffix}", note=logged), verbatim=["note"]))["note"]
    assert read.to_pylist() == logged
    assert categories(read).to_pylist() == [logged[0], None, None, None]


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize(
    "texts", [["10001", "94105"], ["01067", "10115"], ["1.50", "2.0"], ["7", "NA"], ["True"] * 2]
)
def test_a_column_that_is_text_elsewhere_can_be_kept_as_text(tmp_path, suffix, texts):
    path = save(tmp_path / f"a.{suffix}", code=texts, n=[1, 2])
    assert rows(dataset(path, as_text=["code", "absent"])) == {"code": texts, "n": [1, 2]}


@pytest.mark.parametrize(
    "kind",
    [
        pa.list_(pa.float32(), 2),
        pa.large_list(pa.int8()),
        pa.list_(pa.decimal128(5, 2)),
        pa.list_(pa.float16()),
    ],
    ids=str,
)
def test_every_list_of_numbers_is_a_list_of_floats(tmp_path, kind):
    vectors = pa.array([[1.0, 2.0], [3.0, 4.0]]).cast(kind)
    pq.write_table(pa.table({"v": vectors}), tmp_path / "a.parquet")
    read = table(dataset(tmp_path))["v"]
    assert (read.type, read.to_pylist()) == (pa.list_(pa.float64()), [[1, 2], [3, 4]])


@pytest.mark.parametrize("as_array", [False, True])
def test_one_odd_value_does_not_cost_the_other_json_vectors(tmp_path, as_array):
    records = [{"v": v} for v in ([1, 2], "error", [0.5, 3], None)]
    content = json.dumps(records) if as_array else "\n".join(map(json.dumps, records))
    source = written(tmp_path, content, "a.json")
    assert rows(source) == {"v": [[1, 2], None, [0.5, 3], None]}
    assert "1 value of 'v' other than a list" in source.notes()[0]


USUAL = {
    "numbers": [1.5, 2.0],
    "whole": [7, 8],
    "words": ["high", "low"],
    "flags": [True, False],
    "dates": [date(2026, 1, 1), date(2026, 1, 2)],
    "times": np.array(["2026-01-01T09:00", "2026-01-02T09:00"], "datetime64[us]").tolist(),
    "lists": [[1.0], [2.0]],
}


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("usual", USUAL)
def test_a_retyped_file_leaves_the_others_as_they_were(tmp_path, suffix, usual):
    for day in (1, 3, 4):
        save(tmp_path / f"{day}.{suffix}", x=USUAL[usual])
    before = table(dataset(tmp_path))["x"]
    for odd in USUAL.keys() - {usual}:
        save(tmp_path / f"2.{suffix}", x=USUAL[odd])
        source = dataset(tmp_path)
        after = table(source)["x"]
        others = after.take([0, 1, 4, 5, 6, 7])
        if usual == "flags":  # Checks take true, True and 1 for one category.
            spelled = [text.lower() for text in categories(others).to_pylist()]
            assert spelled in (["true", "false"] * 3, ["1", "0"] * 3), odd
        elif usual in ("numbers", "whole"):
            assert numbers(others).tolist() == before.to_pylist(), odd
        else:
            assert others.to_pylist() == before.to_pylist(), odd
        assert after.null_count == 0 or source.notes(), odd


@pytest.mark.parametrize("suffix", FORMATS)
def test_words_in_place_of_numbers_can_be_seen(tmp_path, suffix):
    save(tmp_path / f"1.{suffix}", x=[1.5, 2.5])
    save(tmp_path / f"2.{suffix}", x=["n.a.", "n.a."])
    assert rows(dataset(tmp_path)) == {"x": ["1.5", "2.5", "n.a.", "n.a."]}


def test_numbers_keep_their_marks_beside_a_file_of_words(tmp_path):
    (tmp_path / "1.csv").write_text("n;x\n1;1.200,5\n2;NA\n3;0,25\n")
    (tmp_path / "2.csv").write_text("n;x\n4;error\n")
    assert rows(dataset(tmp_path))["x"] == ["1200.5", None, "0.25", "error"]


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("odd", ["numbers", "words", "flags", "lists"])
def test_a_retyped_timestamp_costs_only_its_own_rows(tmp_path, suffix, odd):
    save(tmp_path / f"1.{suffix}", ts=USUAL["times"])
    save(tmp_path / f"2.{suffix}", ts=USUAL[odd])
    source = dataset(tmp_path, "ts")
    assert times(source) == ["2026-01-01 09:00", "2026-01-02 09:00", None, None]
    assert "2 values that could not be read as a time" in source.notes()[0]
