"""Small simulated tables with timestamps, and a way to monitor them."""

import numpy as np
import pandas as pd

from tests.support.monitors import run, write_monitor

MONDAY = pd.Timestamp("2026-01-05", tz="UTC")
DAY = pd.Timedelta(days=1)


def traffic(first_day, days, rows=400, seed=0):
    """Steady rows from `MONDAY + first_day` on, in time order; `spend` follows `age`."""
    rng, size = np.random.default_rng([seed, first_day]), days * rows
    age = rng.normal(40, 10, size)
    return pd.DataFrame(
        {
            "ts": MONDAY + (first_day + (np.arange(size) + 0.5) / rows) * DAY,
            "age": age,
            "spend": np.exp(age / 20 + rng.normal(0, 0.3, size)),
            "visits": rng.poisson(3, size),
            "country": rng.choice(["US", "JP", "DE"], size, p=[0.6, 0.3, 0.1]),
        }
    ).astype({"ts": "datetime64[us, UTC]"})


def on_day(rows, day):
    return rows.ts.dt.floor("D") == MONDAY + day * DAY


def monitored(folder, reference, current, request=None, **spec):
    """Return the results of a monitor by check. `columns.timestamp` is `ts` unless it is set."""
    spec["columns"] = {"timestamp": "ts", **spec.get("columns", {})}
    by_check = {}
    for result in run(write_monitor(folder, reference, current, **spec), **(request or {})):
        by_check.setdefault(result.check, []).append(result)
    return by_check


def found(result):
    """Return a result's findings as `(reason, *label values)`."""
    return [(finding["reason"], *finding["labels"].values()) for finding in result.findings]


def statuses(results):
    return [result.status for result in results]
