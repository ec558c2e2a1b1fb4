"""Simulated traffic of a conversion model, for the checks that read labels."""

import numpy as np
import pandas as pd

START = pd.Timestamp("2026-03-02", tz="UTC")
COLUMNS = {"timestamp": "ts", "id": "id", "prediction": "score", "label": "converted"}


def traffic(seed, days, rows=500, first_day=0, base=-0.5):
    """Return `rows` for each day, with calibrated scores. `base` is the usual log-odds."""
    random = np.random.default_rng(seed)
    count = days * rows
    signal = random.normal(size=count)
    score = 1 / (1 + np.exp(-(base + 1.5 * signal)))
    return pd.DataFrame(
        {
            "id": seed * 10**7 + np.arange(count),
            "ts": START + pd.to_timedelta(first_day + (np.arange(count) + 0.5) / rows, unit="D"),
            "signal": signal,
            "country": random.choice(["JP", "DE", "BR"], count),
            "amount": random.lognormal(3, 1, count),
            "score": score,
            "converted": (random.random(count) < score).astype(int),
        }
    )


def day_of(frame):
    return (frame.ts - START).dt.days


def at_day(day):
    return (START + pd.Timedelta(days=day)).to_pydatetime()


def statuses(results):
    return [str(result.status) for result in results]
