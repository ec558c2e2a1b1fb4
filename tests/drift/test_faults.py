"""Inputs that mislead monitors, each with the right answer."""

import json

import numpy as np
import pandas as pd
import pytest

from tests.support.traffic import DAY, found, monitored, on_day, statuses, traffic

REFERENCE, TODAY = traffic(0, 28), traffic(28, 1)


def judge(folder, reference=REFERENCE, current=TODAY, **spec):
    results = monitored(folder, reference, current, **spec)
    [statistics], [drift] = results["statistics"], results["drift"]
    for result in (statistics, drift):
        json.loads(result.to_json(), parse_constant=pytest.fail)
        assert "null" not in json.dumps([result.measurements, result.details])
    return statistics, drift


def some(rows, share):
    return np.random.default_rng(0).random(len(rows)) < share


def both(change):
    return change(REFERENCE), change(TODAY)


@pytest.mark.parametrize(
    ("change", "finding", "words"),
    [
        ({"age": np.nan}, ("MissingValues", "age"), "missing in 100% of rows"),
        ({"age": TODAY.age.mask(some(TODAY, 0.3))}, ("MissingValues", "age"), "is missing"),
        ({"age": TODAY.age.mask(some(TODAY, 0.3), -np.inf)}, ("MissingValues", "age"), "missing"),
        ({"country": None}, ("MissingValues", "country"), "missing in 100%"),
        (
            {"country": TODAY.country.mask(some(TODAY, 0.1), "FR")},
            ("NewCategory", "country"),
            "'FR'",
        ),
        ({"country": "JP"}, ("DistributionShift", "country"), "is 'JP' in 100% of rows"),
        ({"spend": TODAY.spend * 100}, ("DistributionShift", "spend"), "in 100% of rows"),
        ({"visits": 3}, ("StuckValue", "visits"), "stuck at 3 in all 400 rows"),
    ],
)
def test_a_fault_makes_one_finding_that_names_it(tmp_path, change, finding, words):
    statistics, drift = judge(tmp_path, current=TODAY.assign(**change))
    assert found(drift) == [finding]
    assert words in drift.findings[0]["message"]
    assert drift.value("drifted", feature=finding[1]) == 1
    assert drift.value("drifted_ratio") == 0.25
    assert statistics.status == "ok"


@pytest.mark.parametrize(
    "change",
    [
        lambda rows: rows.assign(empty=None),
        lambda rows: rows.assign(empty=np.nan),
        lambda rows: rows.assign(constant=7.1),
        lambda rows: rows.assign(request=[f"{hash(t):x}" for t in rows.ts.astype("int64")]),
        lambda rows: rows.assign(
            session=rows.ts.dt.floor("h").astype("int64").map(lambda n: f"{n % 997}-{n}")
        ),
        lambda rows: rows.assign(
            product=[
                f"p{n}" for n in np.random.default_rng(len(rows)).integers(300, size=len(rows))
            ]
        ),
        lambda rows: rows.assign(huge=rows.age.mask(some(rows, 0.1), 1e308)),
        lambda rows: rows.assign(tiny=rows.age * 1e-300),
        lambda rows: rows.rename(columns={"age": 'a"b', "spend": "<script>", "country": "年齢"}),
    ],
    ids=["null", "nan", "constant", "id", "sessions", "long tail", "sentinel", "tiny", "names"],
)
def test_an_odd_but_steady_column_raises_nothing(tmp_path, change):
    assert statuses(judge(tmp_path, *both(change))) == ["ok", "ok"]


@pytest.mark.parametrize("value", [7.0, 7.2])
def test_a_constant_that_moves_is_found(tmp_path, value):
    _, drift = judge(tmp_path, REFERENCE.assign(fee=7.1), TODAY.assign(fee=value))
    assert found(drift) == [("DistributionShift", "fee")]
    assert (drift.value("ks", feature="fee"), drift.value("wasserstein", feature="fee")) == (
        1,
        None,
    )


def test_dates_and_counters_are_described_but_not_judged(tmp_path):
    def growing(rows):
        seconds = rows.ts.astype("int64") // 10**6
        return rows.assign(counter=seconds // 100, day=rows.ts.dt.strftime("%Y%m%d"), at=rows.ts)

    statistics, drift = judge(tmp_path, *both(growing))
    assert drift.status == "ok"
    assert "counter, day and at" in drift.message
    assert statistics.value("mean", feature="counter") > 0


def test_equivalent_types_give_the_same_result(tmp_path):
    reference = REFERENCE.assign(code=REFERENCE.visits, flag=REFERENCE.age > 40)
    plain = TODAY.assign(code=TODAY.visits, flag=TODAY.age > 40)
    other = plain.astype({"visits": float, "code": float, "flag": "boolean", "country": "category"})
    first, second = (
        judge(tmp_path, reference, rows, columns={"categorical": ["code"]})
        for rows in (plain, other[other.columns[::-1]])
    )
    assert [r.measurements for r in first] == [r.measurements for r in second]
    assert statuses(second) == ["ok", "ok"]


@pytest.mark.parametrize(
    ("before", "now"),
    [
        (["True", "False"], [True, False]),
        ([True, False], [1, 0]),
        ([1, 0], [True, False]),
        (["1.0", "2.0"], [1, 2]),
    ],
)
def test_a_code_or_flag_is_the_same_however_it_is_written(tmp_path, before, now):
    reference, current = (
        rows.assign(flag=np.where(rows.age > 45, *values))
        for rows, values in ((REFERENCE, before), (TODAY, now))
    )
    assert statuses(judge(tmp_path, reference, current)) == ["ok", "ok"]


def test_text_in_the_reference_stays_text_in_a_csv_window_of_numerals(tmp_path):
    reference, current = both(
        lambda rows: rows.assign(build=np.where(rows.age > 45, "1.10", "1.2"))
    )
    current.to_csv(tmp_path / "current.csv", index=False)
    data = {"current": {"uri": "current.csv"}}
    assert statuses(judge(tmp_path, reference, None, data=data)) == ["ok", "ok"]


@pytest.mark.parametrize("sizes", [(100, 300_000), (300_000, 100), (300_000, 300_000)])
def test_samples_of_one_source_agree_at_any_size(tmp_path, sizes):
    reference, current = (traffic(0, 1, n, seed).drop(columns="ts") for seed, n in enumerate(sizes))
    _, drift = judge(tmp_path, reference, current, columns={"timestamp": None})
    assert (drift.status, drift.window) == ("ok", None)
    assert "no timestamps" in drift.message


@pytest.mark.parametrize("rows_a_day", [2, 12, 40])
def test_a_thin_sample_of_many_days_is_a_fair_reference_for_large_windows(tmp_path, rows_a_day):
    current = traffic(280, 16, 5000)
    current.loc[on_day(current, 295), "age"] += 4
    drift = monitored(tmp_path, traffic(0, 280, rows_a_day), current)["drift"]
    assert [found(day) for day in drift] == [[]] * 15 + [[("DistributionShift", "age")]]
    assert not any(day.notices for day in drift)


def test_a_fault_in_few_of_many_rows_is_found(tmp_path):
    current = traffic(7, 1, 30_000)
    current.loc[some(current, 0.005), "age"] *= 100
    assert found(judge(tmp_path, traffic(0, 7, 30_000), current)[1]) == [
        ("DistributionShift", "age")
    ]


def test_a_column_that_vanishes_or_changes_type_is_a_schema_finding(tmp_path):
    current = TODAY.drop(columns="spend").assign(age=TODAY.ts, visits="many")
    statistics, drift = judge(tmp_path, current=current)
    expected = [("TypeChanged", "age"), ("ColumnMissing", "spend"), ("TypeChanged", "visits")]
    assert found(statistics) == expected
    assert drift.value("drifted", feature="country") == 0


def test_empty_and_tiny_windows_are_never_ok(tmp_path):
    rows = traffic(28, 4)
    lone = rows[on_day(rows, 30)][200:201]
    results = monitored(
        tmp_path, REFERENCE, pd.concat([rows[on_day(rows, 28) | on_day(rows, 31)], lone])
    )
    assert statuses(results["drift"]) == ["ok", "insufficient-data", "insufficient-data", "ok"]
    assert statuses(results["statistics"]) == ["ok", "insufficient-data", "alert", "ok"]
    assert [found(r) for r in results["statistics"][1:3]] == [
        [("EmptyWindow",)],
        [("RowCountChange",)],
    ]


def test_weekends_without_traffic_are_usual_and_a_silent_tuesday_is_not(tmp_path):
    reference, current = (rows[rows.ts.dt.day_of_week < 5] for rows in (REFERENCE, traffic(28, 9)))
    results = monitored(tmp_path, reference, current[~on_day(current, 29)])["statistics"]
    assert [day for day, result in enumerate(results) if result.findings] == [1]


def test_a_part_of_a_week_is_not_judged_against_whole_ones(tmp_path):
    reference, current = traffic(0, 56, 100), traffic(61, 11, 100)
    for rows in (reference, current):
        rows["ts"] = rows.ts.dt.floor("D")
        rows["weekend"] = rows.ts.dt.day_of_week >= 5
    for results in monitored(tmp_path, reference, current, schedule={"every": "1w"}).values():
        assert statuses(results) == ["insufficient-data", "ok", "insufficient-data"]
        assert results[0].window.end - results[0].window.start == 7 * DAY


def test_rows_without_a_timestamp_are_counted(tmp_path):
    current = TODAY.assign(ts=TODAY.ts.mask(np.arange(len(TODAY)) % 50 == 7))
    statistics, _ = judge(tmp_path, current=current)
    assert statistics.rows == 392
    assert "no usable timestamp: 8" in statistics.message


@pytest.mark.parametrize("categories", [3, 40])
def test_a_rare_category_that_fills_a_tenth_of_a_day_is_named(tmp_path, categories):
    def with_shop(rows):
        draws = np.random.default_rng(len(rows)).random(len(rows))
        return rows.assign(shop=[f"s{int(categories * draw**3)}" for draw in draws])

    reference, current = both(with_shop)
    reference.loc[reference.index[::1000], "shop"] = "other"
    assert judge(tmp_path / "quiet", reference, current)[1].status == "ok"
    current.loc[some(current, 0.1), "shop"] = "other"
    _, drift = judge(tmp_path / "surge", reference, current)
    assert found(drift) == [("DistributionShift", "shop")]
    assert drift.findings[0]["message"].startswith("shop is 'other' in ")


def test_a_category_that_fills_every_monday_is_usual_on_the_next(tmp_path):
    def with_batches(rows):
        is_batch = (rows.ts.dt.day_of_week == 0) & some(rows, 0.8)
        return rows.assign(country=rows.country.mask(is_batch, "batch"))

    assert found(judge(tmp_path, *both(with_batches))[1]) == []


def test_a_category_that_the_references_sample_missed_is_not_new(tmp_path, monkeypatch):
    monkeypatch.setattr("driftgauge.profile.summarizing._SAMPLE_ROWS", (3000, 3000))
    reference, current = REFERENCE.copy(), TODAY.copy()
    rare = [f"r{number}" for number in range(10)]
    reference.loc[500::1100, "country"] = rare
    current.loc[:99, "country"] = np.repeat(rare, 10)
    assert "NewCategory" not in str(found(judge(tmp_path / "rare", reference, current)[1]))
    current.loc[100:139, "country"] = "XX"
    [finding] = judge(tmp_path / "new", reference, current)[1].findings
    assert finding["message"].startswith("country is a new value ('XX') in 10% of rows")


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_sentinel_beyond_single_precision_overflows_nothing(tmp_path):
    reference, current = REFERENCE.copy(), TODAY.copy()
    reference.loc[on_day(reference, 20) | on_day(reference, 22), "spend"] = 1e99
    current.loc[some(current, 0.5), "age"] = 1e99
    checks = {"kpi": {"metrics": [{"name": "spent", "expression": "avg(spend)"}]}}
    results = monitored(tmp_path, reference, current, checks=checks)
    assert ("DistributionShift", "age") in found(results["drift"][0])
    assert results["kpi"][0].status != "failed"
