"""What each feature costs as a process, on awkward shapes: `python -m benchmarks.features`.

Name some cases to run only those.
"""

import os
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import pandas as pd
import pyarrow.csv
import pyarrow.parquet as pq
from lightgbm import LGBMClassifier

from benchmarks.processes import DRIFTGAUGE, cost_of, run_cost
from benchmarks.tables import write_pair
from tests.support.models import save_model
from tests.support.monitors import write_monitor
from tests.support.servers import postgres_server, s3_server

MILLION = 1_000_000
ROLES = ("reference", "current")


def columns(folder):
    yield (
        "1,000 columns, 100,000 rows",
        write_pair(folder, 100_000, 100_000, numeric=900, categorical=100),
    )


def _with_model(folder, features, wrap=lambda model: model):
    write_pair(folder, 50_000, 50_000, numeric=features, categorical=0)
    rows = pd.read_parquet(folder / "reference.parquet")
    signal = (rows - rows.mean()) / rows.std() @ (1 / np.arange(1, features + 1))
    model = LGBMClassifier(verbose=-1).fit(rows, signal > 0)
    uri = save_model(folder / "model", wrap(model), rows.head())
    return write_pair(
        folder, 50_000, 50_000, spec={"model": {"uri": uri}}, numeric=features, categorical=0
    )


def wide_model(folder):
    yield "A LightGBM model of 200 features, 50,000 rows", _with_model(folder, 200)


def slow_model(folder):
    def slowed(model):
        return lambda rows: time.sleep(0.2 + len(rows) / 20_000) or model.predict_proba(rows)[:, 1]

    yield "A model that takes 0.2 s a call and 50 µs a row", _with_model(folder, 20, slowed)


def checks(folder):
    metrics = [
        {"name": "mean", "expression": "avg(x0)"},
        {"name": "p50", "expression": "median(x1)"},
    ]
    off = {name: {"enabled": False} for name in ("statistics", "drift")}
    for title, spec in {
        "`kpi`": {"checks": off | {"kpi": {"metrics": metrics}}},
        "`performance`": {"checks": off, "columns": {"prediction": "x0", "label": "x4"}},
        "`outliers`": {"checks": off | {"outliers": {}}},
    }.items():
        yield f"{title} alone, 1M rows, 7 days", write_pair(folder, MILLION, MILLION, 7, spec)


def sources(folder):
    write_pair(folder, 250_000, 250_000)

    def reading(uri):
        return write_monitor(folder, data={role: uri(role) for role in ROLES})

    yield "Parquet, 250,000 rows", reading(lambda role: {"uri": f"{role}.parquet"})
    for role in ROLES:
        pyarrow.csv.write_csv(pq.read_table(folder / f"{role}.parquet"), folder / f"{role}.csv")
    yield "The same as CSV", reading(lambda role: {"uri": f"{role}.csv"})
    (folder / "s3").mkdir()
    with s3_server(folder / "s3") as s3, patch.dict(os.environ, s3.environment):
        yield (
            "The same on S3",
            reading(lambda role: {"uri": s3.upload(folder / f"{role}.parquet", f"{role}.parquet")}),
        )
    with postgres_server() as postgres, patch.dict(os.environ, postgres.environment):
        for role in ROLES:
            rows = pd.read_parquet(folder / f"{role}.parquet")
            kinds = (f"{name} {'text' if name.startswith('c') else 'float8'}" for name in rows)
            postgres.load(f"{role}_rows", ", ".join(kinds), rows)
        yield (
            "The same in PostgreSQL",
            reading(lambda role: {"uri": postgres.uri, "query": f"select * from {role}_rows"}),
        )


def stored(folder):
    manifest = write_pair(folder, MILLION, MILLION, 365, {"store": {"uri": "store"}})
    print(f"A year of days into a store: {run_cost(manifest, repeats=1)}")
    print(f"One more day from its baselines: {run_cost(manifest, '--from', '2026-12-31')}")
    report = cost_of(DRIFTGAUGE, "report", manifest, "--out", folder / "report.html")
    print(f"`report` of that year: {report}")
    print(f"`metrics` of that year: {cost_of(DRIFTGAUGE, 'metrics', manifest)}")
    print(f"`validate`: {cost_of(DRIFTGAUGE, 'validate', manifest, repeats=3)}")
    return []


CASES = (columns, wide_model, slow_model, checks, sources, stored)

if __name__ == "__main__":
    for case in CASES:
        if case.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with TemporaryDirectory() as scratch:
                for title, manifest in case(Path(scratch)):
                    print(f"{title}: {run_cost(manifest, repeats=1)}", flush=True)
