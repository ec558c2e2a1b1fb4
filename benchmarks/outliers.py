"""Accuracy and cost of the `outliers` check: `python -m benchmarks.outliers [PART...]`.

The parts are `solubility`, `methods`, `clean`, `bike` and `million`. All run through a manifest.
"""

import resource
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

from driftgauge.api.checks.outliers import Method
from tests.support.monitors import PUBLIC_DATA, driftgauge, json_lines, run, write_monitor

SEEDS = range(5)


def check(reference, current, columns=None, **settings):
    with TemporaryDirectory() as folder:
        manifest = write_monitor(
            Path(folder), reference, current, columns=columns or {}, checks={"outliers": settings}
        )
        return run(manifest, checks=["outliers"])


def solubility():
    molecules = pd.read_csv(PUBLIC_DATA / "solubility/logSdataset1290.csv", index_col=0).copy()
    train, test = train_test_split(molecules, test_size=0.2, random_state=334)
    inputs = list(molecules.columns.drop("logS"))
    model = RandomForestRegressor(random_state=334).fit(train[inputs], train["logS"])
    train, test = (rows.assign(predicted=model.predict(rows[inputs])) for rows in (train, test))
    for method, threshold in (("knn", "quantile"), ("lof", "native"), ("ocsvm", "native")):
        columns = {"prediction": "predicted", "label": "logS"}
        [result] = check(train, test, columns, method=method, threshold=threshold)
        inside, outside = (result.value("error", domain=side) for side in ("inside", "outside"))
        print(
            f"{method}: {result.value('ratio') * len(test):.0f} of {len(test)} outside; "
            f"RMSE {inside:.3f} inside and {outside:.3f} outside"
        )


def roc_auc(rows, method, seed, clean):
    train, test = train_test_split(rows, test_size=0.4, random_state=seed, stratify=rows["y"])
    train = train[train["y"] == 0] if clean else train
    [result] = check(train, test, {"ignore": ["y"]}, method=method, top=len(test))
    listed = pd.DataFrame(result.details["rows"])
    return roc_auc_score(test["y"].to_numpy()[listed["id"]], listed["score"])


def methods():
    sets = [pd.read_csv(path) for path in sorted((PUBLIC_DATA / "outliers").glob("*.csv"))]
    print("mean ROC-AUC with outliers in the reference, and without")
    for method in get_args(Method):
        means = [
            np.mean([roc_auc(rows, method, seed, clean) for rows in sets for seed in SEEDS])
            for clean in (False, True)
        ]
        print(f"{method:22} {means[0]:.3f} {means[1]:.3f}", flush=True)


def clean():
    """Days drawn at random from the Adult census rows, the last ten with 2% of them damaged."""
    people = pd.read_csv(PUBLIC_DATA / "adult/adult.data", header=None).add_prefix("c")
    ratios, false_alarms, found = [], [], []
    for seed in SEEDS:
        rows = people.sample(32_000, random_state=seed, ignore_index=True)
        rows["ts"] = pd.Timestamp("2026-01-01") + pd.to_timedelta(rows.index / 500, unit="D")
        rows.loc[27_000::50, "c12"] *= 60
        results = check(rows[:7000], rows[7000:], {"timestamp": "ts"})
        ratios += [result.value("ratio") for result in results[:40]]
        false_alarms += [bool(result.findings) for result in results[:40]]
        found += [bool(result.findings) for result in results[40:]]
    print(f"clean days of 500 rows: {np.mean(ratios):.2%} of rows outside")
    print(
        f"alerts on {sum(false_alarms)} of {len(ratios)} clean days, "
        f"and on {sum(found)} of {len(found)} damaged ones"
    )


def bike():
    hours = pd.read_csv(PUBLIC_DATA / "bike/hour.csv")
    hours["ts"] = pd.to_datetime(hours["dteday"]) + pd.to_timedelta(hours["hr"], unit="h")
    hours = hours.drop(columns=["yr", "casual", "registered", "cnt"])
    early = hours["ts"] < "2012"
    for every in ("1w", "1d"):
        results = check(hours[early], hours[~early], {"timestamp": "ts"}, every=every)
        alerts = [f"{result.window.start:%m-%d}" for result in results if result.findings]
        print(f"bike in 2012, every {every}: alerts on {', '.join(alerts)}")


def million():
    random = np.random.default_rng(0)
    mixing = random.normal(size=(40, 40))

    def table():
        rows = pd.DataFrame(random.normal(size=(10**6, 40)) @ mixing).add_prefix("x")
        for index in range(10):
            rows[f"c{index}"] = pd.Categorical.from_codes(
                random.integers(8, size=10**6), [*"abcdefgh"]
            )
        return rows

    reference, current = table(), table()
    current.loc[777_777, "x3"] *= 100
    with TemporaryDirectory() as folder:
        manifest = write_monitor(Path(folder), reference, current, checks={"outliers": {}})
        started = time.monotonic()
        [result] = json_lines(
            driftgauge("run", manifest, "--check", "outliers", "--output", "json")
        )
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(
        f"a million rows against a million, 50 columns: {time.monotonic() - started:.1f} s, "
        f"{usage.ru_utime + usage.ru_stime:.1f} s of CPU; {result['measurements'][0]['value']:.2%} "
        f"outside; row 777777 is wild, and row {result['details']['rows'][0]['id']} is listed first"
    )


if __name__ == "__main__":
    for part in (solubility, methods, clean, bike, million):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
