"""Visits to the shop, one day at a time, and whether each ended in an order."""

from datetime import date

import numpy as np
import pandas as pd

from driftgauge.demo.story import BROKEN_CHECKOUT, DEAD_FEATURE, SALE, UNIT_BUG, date_of

SKEWED = ["price", "past_orders", "pages_viewed", "seconds_on_site", "days_since_visit"]
CATEGORICAL = ["channel", "device"]
FEATURES = [*SKEWED, "discount", *CATEGORICAL]

_VISITS_IN_A_WEEK = (5000, 4900, 4900, 5000, 5300, 6200, 6000)
"""The shop's week starts with the month. On real weekdays, each start would draw other rows."""
# For each value: its share of the visits, and what it adds to the log-odds of an order.
_CHANNELS = {"search": (0.4, 0.1), "ads": (0.3, -0.3), "direct": (0.2, 0.2), "email": (0.1, 0.5)}
_DEVICES = {"phone": (0.6, -0.1), "desktop": (0.33, 0.15), "tablet": (0.07, 0.0)}
_COUNTRIES = {"US": (0.55, 0.0), "DE": (0.25, 0.0), "JP": (0.2, 0.0)}


def visits(day: int, end: date, rng: np.random.Generator) -> pd.DataFrame:
    """Return the log of a day, counted from the first of the month. `end` only dates its rows.

    A bug changes what is logged, and not what the visitors did.
    """
    on_sale = day in SALE.days
    count = int(_VISITS_IN_A_WEEK[day % 7] * rng.normal(1, 0.03) * (2 if on_sale else 1))
    interest = rng.normal(size=count)
    midnight = pd.Timestamp(date_of(day, end), tz="UTC")
    pages = 1 + rng.poisson(np.exp(1.2 + 0.45 * interest))
    log = pd.DataFrame(
        {
            "ts": midnight
            + pd.to_timedelta(np.sort(rng.beta(2.2, 1.6, count) * 86399).round(), unit="s"),
            "visit_id": [f"d{day}-{number:05}" for number in range(count)],
            # No two days are quite alike, which is what makes naive monitors cry wolf.
            "price": rng.lognormal(rng.normal(3.6, 0.015), 0.6, count).round(2),
            "past_orders": rng.negative_binomial(1, rng.normal(0.3, 0.004), count),
            "pages_viewed": pages,
            "seconds_on_site": (pages * rng.lognormal(3.3, 0.6, count)).round(),
            "days_since_visit": rng.exponential(rng.normal(12, 0.2), count).round(),
            "discount": rng.choice([0, 0.05, 0.1, 0.2], count, p=[0.6, 0.2, 0.15, 0.05]),
        }
    )
    if on_sale:
        log["discount"] = (log["discount"] + 0.1).round(2)
    odds = (
        -2.4
        - 0.75 * np.log1p(log["price"])
        + 0.95 * np.log1p(log["past_orders"])
        + 0.85 * np.log1p(log["pages_viewed"])
        + 0.15 * np.log1p(log["seconds_on_site"])
        - 0.2 * np.log1p(log["days_since_visit"])
        + 3 * log["discount"]
        + rng.normal(0, 0.03)
    )
    for column, values in {"channel": _CHANNELS, "device": _DEVICES, "country": _COUNTRIES}.items():
        shares, effects = np.array(list(values.values())).T
        drawn = rng.choice(len(values), count, p=shares)
        log[column] = np.array(list(values))[drawn]
        odds += effects[drawn]
    completed = 0.6 if day in BROKEN_CHECKOUT.days else 1.0
    log["converted"] = (rng.random(count) < completed / (1 + np.exp(-odds))).astype("int64")
    if day in UNIT_BUG.days:
        log["price"] = (log["price"] * 100).round()
    if day in DEAD_FEATURE.days:
        log["past_orders"] = 0
    return log
