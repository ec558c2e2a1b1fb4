"""How true the default alerts are on real traffic: `python -m benchmarks.field [PART ...]`.

`exam` runs the field exam that lies beside the public data. `floods` plants one more kind of
fault. The other parts monitor real streams as they are, and count the windows that alert.
"""

import runpy
import sys
from collections import Counter
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder

from tests.support.models import save_model
from tests.support.monitors import PUBLIC_DATA, run, write_monitor

field = SimpleNamespace(**runpy.run_path(str(PUBLIC_DATA.parent / "exam" / "field_exam.py")))
SEEDS = (20, 21, 22)
DAY = pd.Timedelta(days=1)
INPUT_CHECKS = ("statistics", "drift", "attribution", "outliers")


def alerting(results, checks):
    """Return the starts of the windows in which one of `checks` has a finding."""
    return sorted({r.window.start for r in results if r.check in checks and r.findings})


def separate(starts, every):
    """Count the unbroken runs of alerting windows."""
    return sum(start - every not in starts for start in starts)


def exam(folder):
    for seed in SEEDS:
        field.examine(field.streams(), folder / str(seed), seed)


def models(folder):
    """A classifier trains on four weeks, the next eight are the reference, and the rest is live."""
    flights = pd.read_parquet(PUBLIC_DATA / "streams" / "flights.parquet")
    hotels = pd.read_parquet(PUBLIC_DATA / "streams" / "hotels.parquet")
    for name, rows in {
        "flights": flights.assign(y=flights.arr_delay.fillna(99) > 15).drop(columns="arr_delay"),
        "hotels": hotels.rename(columns={"is_canceled": "y"}),
    }.items():
        age, rows["y"] = (rows.ts - rows.ts.min().normalize()) / DAY, rows.y.astype(int)
        features = rows.drop(columns=["ts", "y", "tailnum"], errors="ignore")
        features = features.astype(dict.fromkeys(features.select_dtypes("number"), float))
        encoder = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
        text = make_column_selector(dtype_exclude="number")
        classifier = make_pipeline(
            make_column_transformer((encoder, text), remainder="passthrough"),
            HistGradientBoostingClassifier(max_iter=40, random_state=0),
        ).fit(features[age < 28], rows.y[age < 28])
        manifest = write_monitor(
            folder / name,
            rows[(age >= 28) & (age < 84)],
            rows[(age >= 84) & (age < 84 + 365)],
            model={"uri": save_model(folder / name / "model", classifier, features[age < 28])},
            columns={"timestamp": "ts", "label": "y"},
            checks={"outliers": {}, "kpi": {"metrics": [{"name": "y", "expression": "avg(y)"}]}},
        )
        results = run(manifest)
        days, inputs = len({r.window.start for r in results}), alerting(results, INPUT_CHECKS)
        everything = alerting(results, {r.check for r in results})
        print(
            f"{name}: the input checks alert on {len(inputs)} of {days} days, in "
            f"{separate(inputs, DAY)} alerts; all checks on {len(everything)}, in "
            f"{separate(everything, DAY)}"
        )
        print("   ", dict(Counter((r.check, str(r.status)) for r in results if r.status != "ok")))


def others(folder):
    """Streams that the field exam does not hold. The bank's calls have a month but no date."""
    bike = pd.read_csv(PUBLIC_DATA / "bike" / "hour.csv", parse_dates=["dteday"])
    bike["ts"] = bike.dteday + pd.to_timedelta(bike.hr, unit="h")
    bike = bike[["ts", *bike.columns[2:14]]]
    bank = pd.read_csv(PUBLIC_DATA / "bank" / "bank-additional-full.csv.gz", sep=";")
    day = np.cumsum(bank.day_of_week != bank.day_of_week.shift()) - 1
    bank = bank.drop(columns="y").assign(ts=pd.Timestamp("2008-05-05") + day * DAY)
    for name, rows in {"bike": bike, "bank": bank}.items():
        is_past = rows.ts < rows.ts.min() + field.REFERENCE_DAYS * DAY
        untimed = rows[is_past].drop(columns="ts").sample(frac=1, random_state=0)
        for form, reference in {"eight weeks": rows[is_past], "a training file": untimed}.items():
            columns = {"timestamp": "ts"}
            results = run(write_monitor(folder, reference, rows[~is_past], columns=columns))
            starts = alerting(results, INPUT_CHECKS)
            print(
                f"{name}, with {form}: {len(starts)} of {len(results) // 2} days alert, in "
                f"{separate(starts, DAY)} alerts"
            )


def floods(folder):
    """Once a week, a category with under 0.5% of the reference's rows fills a tenth of the day."""
    for name, stream in field.streams().items():
        references, current = field.split(stream, SEEDS[0])
        reference, current, rng = references["whole"], current.copy(), np.random.default_rng(0)
        shares = {c: reference[c].value_counts(normalize=True) for c in stream.categorical}
        rare = [(c, own.index[own < 0.005]) for c, own in shares.items() if own.min() < 0.005]
        days, planted = current.ts.dt.floor("D"), {}
        for day, (column, values) in zip(days.unique()[14::7], cycle(rare), strict=False):
            current.loc[(days == day) & field.some(days, 0.1, rng), column] = rng.choice(values)
            planted[day.date()] = {"feature": column}
        results = run(write_monitor(folder / name, reference, current, columns={"timestamp": "ts"}))
        caught = sum(
            planted.get(r.window.start.date()) in [each["labels"] for each in r.findings]
            for r in results
        )
        print(f"{name}: a finding names the column on {caught} of {len(planted)} such days")


PARTS = {part.__name__: part for part in (exam, models, others, floods)}

if __name__ == "__main__":
    for name in sys.argv[1:] or PARTS:
        with TemporaryDirectory() as scratch:
            PARTS[name](Path(scratch) / name)
