"""Write two weeks of bids as the reference, and three more days. On the last, prices double."""

from pathlib import Path

import numpy as np
import pandas as pd

rng = np.random.default_rng(0)


def bids(first_day: str, days: int, rows_a_day: int = 20_000) -> pd.DataFrame:
    rows = days * rows_a_day
    seconds = np.sort(rng.uniform(0, days * 86400, rows))
    return pd.DataFrame(
        {
            "ts": pd.Timestamp(first_day, tz="UTC") + pd.to_timedelta(seconds.round(), "s"),
            "price": rng.gamma(4, 0.5, rows),
            "device": rng.choice(["phone", "tablet", "desktop"], rows, p=[0.6, 0.1, 0.3]),
        }
    )


bids("2026-03-01", 14).to_parquet(Path(__file__).with_name("reference.parquet"))
current = bids("2026-03-15", 3)
current.loc[current["ts"] >= "2026-03-17", "price"] *= 2
current.to_parquet(Path(__file__).with_name("current.parquet"))
