"""Write three weeks of flat valuations. On 19 March one agency sends areas in square feet."""

from pathlib import Path

import numpy as np
import pandas as pd

ROWS = 21 * 1000

random = np.random.default_rng(0)
rooms = random.integers(1, 6, ROWS)
area = rooms * random.normal(24, 3, ROWS)
flats = pd.DataFrame(
    {
        "flat_id": np.arange(ROWS),
        "ts": pd.Timestamp("2026-03-02") + pd.to_timedelta(random.uniform(0, 21, ROWS), unit="D"),
        "rooms": rooms,
        "area": area.round(1),
        "age": random.gamma(3, 10, ROWS).round(),
        "district": random.choice(["centre", "harbour", "hills"], ROWS),
    }
)
flats["price"] = (4 * area - flats.age + random.normal(100, 15, ROWS)).round()
in_feet = (flats.ts.dt.day == 19) & (random.random(ROWS) < 0.03)
flats.loc[in_feet, "area"] *= 10.76
flats["valuation"] = (4 * flats.area - flats.age + 100).round()
flats.to_parquet(Path(__file__).parent / "flats.parquet", index=False)
