"""Write four weeks of requests and their conversions. On 26 March the app's checkout is broken."""

from pathlib import Path

import numpy as np
import pandas as pd

HERE = Path(__file__).parent
DAYS, ROWS = 28, 28 * 3000

random = np.random.default_rng(0)
interest = random.normal(size=ROWS)
requests = pd.DataFrame(
    {
        "request_id": np.arange(ROWS),
        "ts": pd.Timestamp("2026-03-02") + pd.to_timedelta(random.uniform(0, DAYS, ROWS), unit="D"),
        "interest": interest,
        "channel": random.choice(["app", "web"], ROWS),
        "score": 1 / (1 + np.exp(2 - 1.5 * interest)),
    }
)
broken = (requests.ts.dt.day == 26) & (requests.channel == "app")
bought = requests[(random.random(ROWS) < requests.score) & ~broken]
conversions = pd.DataFrame(
    {
        "request_id": bought.request_id,
        "paid_at": bought.ts + pd.to_timedelta(random.exponential(2, len(bought)), unit="h"),
        "converted": 1,
        "amount": random.lognormal(3, 0.6, len(bought)).round(2),
    }
)
requests.to_parquet(HERE / "requests.parquet", index=False)
conversions.to_parquet(HERE / "conversions.parquet", index=False)
