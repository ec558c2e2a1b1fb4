import numpy as np
import pandas as pd

from tests.support.monitors import public_data
from tests.support.traffic import found, monitored, on_day, statuses, traffic


def test_clean_days_are_quiet(tmp_path):
    results = monitored(
        tmp_path, traffic(0, 28), traffic(28, 100), columns={"segments": ["country"]}
    )
    assert sum(bool(r.findings) for check in results.values() for r in check) <= 2


def test_a_fault_in_one_segment_names_it_and_a_fault_in_all_rows_names_none(tmp_path):
    current = traffic(28, 2, 2000)
    current.loc[on_day(current, 28) & (current.country == "DE"), "visits"] += 2
    current.loc[on_day(current, 29), "visits"] += 2
    columns = {"segments": ["country"]}
    confined, everywhere = monitored(tmp_path, traffic(0, 28, 2000), current, columns=columns)[
        "drift"
    ]
    assert found(confined)[0] == ("DistributionShift", "visits", "country=DE")
    assert confined.value("drifted", feature="visits", segment="country=US") == 0
    assert found(everywhere) == [("DistributionShift", "visits")]


def test_a_broken_join_is_found_though_every_marginal_stays(tmp_path):
    current = traffic(28, 2, 1000)
    day = on_day(current, 29)
    current.loc[day, "spend"] = np.random.default_rng(0).permutation(current.spend[day])
    clean, broken = monitored(tmp_path, traffic(0, 28), current)["drift"]
    assert found(broken) == [("MultivariateShift", "age"), ("MultivariateShift", "spend")]
    assert clean.value("multivariate") < 0.56 < 0.7 < broken.value("multivariate")
    off = monitored(tmp_path, traffic(0, 28), current, checks={"drift": {"multivariate": False}})
    assert statuses(off["drift"]) == ["ok", "ok"]


def test_bounds_are_honoured_as_written(tmp_path):
    bounds = {"max": {"ks": 0.001}, "features": {"age": {"ks": 0.9}, "country": {"psi": 0}}}
    [drift] = monitored(tmp_path, traffic(0, 28), traffic(28, 1), checks={"drift": bounds})["drift"]
    assert found(drift) == [("DistanceAboveBound", name) for name in ("spend", "visits", "country")]


def test_min_change_sets_what_matters(tmp_path):
    current = traffic(28, 1, 2000).eval("age = age + 4")
    for floor, status in ((None, "alert"), (1.0, "ok")):
        checks = {"drift": {"minChange": floor}}
        [drift] = monitored(tmp_path, traffic(0, 28, 2000), current, checks=checks)["drift"]
        assert drift.status == status


def test_real_weather_is_quiet_and_the_stuck_sensor_is_not(tmp_path):
    rows = pd.read_csv(public_data("bike/hour.csv"), parse_dates=["dteday"])
    rows["ts"] = rows.dteday + pd.to_timedelta(rows.hr, unit="h")
    years, columns = (
        (rows[rows.yr == 0], rows[rows.yr == 1]),
        {"features": list(rows.columns[2:14].drop("yr"))},
    )
    weeks = monitored(tmp_path, *years, columns=columns, schedule={"every": "1w"})["drift"]
    assert statuses(weeks).count("alert") <= 2
    assert statuses(weeks).count("ok") >= 50
    days = monitored(tmp_path, *years, columns=columns)["drift"]
    alerts = {str(day.window.start.date()): found(day) for day in days if day.findings}
    assert len(alerts) <= 12
    assert alerts["2012-08-17"] == [("StuckValue", "atemp")]
