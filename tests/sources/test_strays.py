"""A few rows far from all the rest do not stretch a source's extent, and real rows always do."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from driftgauge.sources.parquet import ParquetSource
from driftgauge.sources.source import DAY, Extent
from driftgauge.sources.strays import blocks_of, without_strays
from tests.sources.reading import FORMATS, at, dataset, save, table

START, NOW = at("2020-01-06"), at("2040-01-01")


def traffic(random, first_day, days, a_day):
    return START + first_day * DAY + random.integers(0, days * DAY, round(days * a_day))


def extent(*parts, now=NOW):
    return without_strays([block for part in parts for block in blocks_of(np.array(part))], now)


def whole(*parts):
    return Extent(min(map(min, parts)), max(map(max, parts)))


@pytest.mark.parametrize("seed", range(40))
def test_strays_are_left_out_and_real_rows_never_are(seed):
    random = np.random.default_rng(seed)
    days, a_day = int(random.integers(7, 400)), int(10 ** random.uniform(1.5, 3))
    steady = traffic(random, 0, days, a_day)
    ahead, epoch = traffic(random, days + 730, 1, 1), random.integers(0, DAY, 5)
    assert extent(steady, ahead, epoch) == whole(steady)
    assert extent(random.permutation(np.r_[steady, ahead, epoch])) == whole(steady)

    outage = int(random.integers(31, 1000))
    resumed = traffic(random, days + outage, 1, a_day)
    assert extent(steady, resumed, epoch) == whole(steady, resumed)
    assert extent(steady, resumed[:2], now=resumed[0]) == whole(steady, resumed[:2])
    after_a_holiday = traffic(random, days + 20, 1, 2)
    assert extent(steady, after_a_holiday) == whole(steady, after_a_holiday)

    sparse = traffic(random, 0, 3000, random.uniform(0.01, 0.5))
    assert extent(sparse) == extent(sparse, epoch[:1]) == whole(sparse)
    quarterly = [traffic(random, 91 * n, 1, a_day if n < 6 else 2) for n in range(7)]
    assert extent(*quarterly) == whole(*quarterly)


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("query", [None, "select * from source"])
def test_strays_are_counted_and_still_read(tmp_path, suffix, query):
    hours = pd.date_range("2020-03-01", periods=240, freq="h").to_pydatetime().tolist()
    strays = pd.to_datetime(["1970-01-01", "1970-01-01", "2022-03-01"]).to_pydatetime().tolist()
    save(tmp_path / f"a.{suffix}", ts=hours[:120])
    save(tmp_path / f"b.{suffix}", ts=strays + hours[120:])
    source = dataset(tmp_path, "ts", query=query)
    assert source.extent() == source.extent() == Extent(at("2020-03-01"), at("2020-03-10 23:00"))
    (note,) = source.notes()
    assert "3 rows dated far from all the rest, such as 1970-01-01" in note
    assert len(table(source)) == 243


@pytest.fixture
def files_read(monkeypatch):
    labels, read = [], ParquetSource._read

    def noting(self, footer, *others):
        labels.append(footer.file.label)
        return read(self, footer, *others)

    monkeypatch.setattr(ParquetSource, "_read", noting)
    return labels


def write_times(path, positions):
    pq.write_table(pa.table({"ts": pa.array(positions, pa.timestamp("us"))}), path)


def test_only_the_file_that_may_hide_a_stray_is_read(tmp_path, files_read):
    days = [traffic(np.random.default_rng(day), day, 1, 100) for day in range(50)]
    for day, positions in enumerate(days):
        write_times(tmp_path / f"{day}.parquet", np.r_[positions, 0] if day == 7 else positions)
    assert dataset(tmp_path, "ts").extent() == whole(*days)
    assert set(files_read) == {"7.parquet"}


def test_files_that_each_span_months_are_read_only_until_both_ends_are_crowded(
    tmp_path, files_read
):
    shops = [traffic(np.random.default_rng(shop), 0, 60, 5000) for shop in range(6)]
    for shop, positions in enumerate(shops):
        write_times(tmp_path / f"{shop}.parquet", positions)
    assert dataset(tmp_path, "ts").extent() == whole(*shops)
    assert set(files_read) == {"0.parquet", "1.parquet"}
