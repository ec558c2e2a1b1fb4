"""KPI and MAE alerts on real seasons and growth: `python -m benchmarks.bike_outcomes`.

The data is Fanaee-T and Gama's hourly bike rentals. 2011 is the reference, with predictions from
cross-validation, and each whole week of 2012 is a window. Rentals grew by about two thirds.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.model_selection import KFold, cross_val_predict

from tests.support.monitors import PUBLIC_DATA, run, write_monitor

FEATURES = ["hr", "weekday", "workingday", "season", "weathersit", "temp", "hum", "windspeed"]


def years():
    rows = pd.read_csv(PUBLIC_DATA / "bike" / "hour.csv", parse_dates=["dteday"])
    rows["ts"] = rows.dteday + pd.to_timedelta(rows.hr, unit="h")
    first, second = (rows[rows.yr == year].copy() for year in (0, 1))
    model = HistGradientBoostingRegressor(random_state=0)
    folds = KFold(5, shuffle=True, random_state=0)
    first["predicted"] = cross_val_predict(model, first[FEATURES], first.cnt, cv=folds)
    second["predicted"] = model.fit(first[FEATURES], first.cnt).predict(second[FEATURES])
    return first, second[(second.ts >= "2012-01-02") & (second.ts < "2012-12-31")]


def alerting_weeks(reference, current, check, **labels):
    with TemporaryDirectory() as folder:
        manifest = write_monitor(
            Path(folder),
            reference,
            current,
            columns={
                "timestamp": "ts",
                "prediction": "predicted",
                "label": "cnt",
                "features": FEATURES,
            },
            schedule={"every": "1w"},
            checks={"kpi": {"metrics": [{"name": "rentals", "expression": "avg(cnt)"}]}},
        )
        results = run(manifest, checks=[check])
    assert len(results) == 52
    assert all(result.status in ("ok", "alert") for result in results)
    return sum(any(found["labels"] == labels for found in result.findings) for result in results)


def main():
    first, second = years()
    level = second.assign(cnt=second.cnt * first.cnt.mean() / second.cnt.mean())
    grown = alerting_weeks(first, second, "kpi", kpi="rentals")
    flat = alerting_weeks(first, level, "kpi", kpi="rentals")
    worse = alerting_weeks(first, second, "performance", metric="mae")
    print(f"avg(cnt) alerts in {grown} of 52 weeks (target: at least 40)")
    print(f"with the growth divided out, in {flat} (target: at most 1)")
    print(f"MAE alerts in {worse} (target: at least 48)")
    return 0 if grown >= 40 and flat <= 1 and worse >= 48 else 1


if __name__ == "__main__":
    sys.exit(main())
