"""False alarms and faults of KPIs that are extremes: `python -m benchmarks.extremes [PART]`.

The default part is `unseen`; `PARTS` has the others. A monitor's `falseAlarmRate` gives each of its
KPIs the budget that it would have alone, which is 0.125% of the days.
"""

import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from tests.support.conversions import START
from tests.support.monitors import PUBLIC_DATA, run, write_monitor

KPIS = {
    "max": "max(x)",
    "min": "min(x)",
    "p99": "quantile_cont(x, 0.99)",
    "p01": "quantile_cont(x, 0.01)",
    "width": "max(x) - min(x)",
}
DEVELOPMENT = {
    "log-normal": lambda random, size: random.lognormal(0, 1, size),
    "Pareto, index 2": lambda random, size: 1 + random.pareto(2, size),
    "normal": lambda random, size: random.normal(0, 1, size),
    "exponential": lambda random, size: random.exponential(1, size),
    "uniform": lambda random, size: random.uniform(0, 1, size),
    "Poisson": lambda random, size: random.poisson(8, size),
    "2% ten times slower": lambda random, size: (
        random.gamma(4, 25, size) * np.where(random.random(size) < 0.02, 10, 1)
    ),
}
UNSEEN = {
    "gamma": lambda random, size: random.gamma(3, 40, size),
    "Weibull, shape 0.7": lambda random, size: random.weibull(0.7, size),
    "log-logistic": lambda random, size: np.exp(random.logistic(3, 0.35, size)),
    "Student, 4 degrees": lambda random, size: random.standard_t(4, size),
    "beta": lambda random, size: random.beta(5, 2, size),
    "negative inverse Gaussian": lambda random, size: -random.wald(50, 60, size),
    "negative binomial": lambda random, size: random.negative_binomial(4, 0.2, size),
    "mostly zero": lambda random, size: random.gamma(2, 30, size) * (random.random(size) < 0.1),
    "capped": lambda random, size: np.minimum(random.lognormal(5, 0.8, size), 2000),
    "3% from a slow path": lambda random, size: np.where(
        random.random(size) < 0.03, random.lognormal(7, 0.4, size), random.exponential(50, size)
    ),
}
SHAPES = {
    "30 rows a day": {"rows": 30},
    "5,000 rows a day": {"rows": 5000},
    "30 to 3,000 rows a day": {"spread": 10},
    "7 days of reference": {"reference_days": 7},
    "a tenth as the reference": {"rows": 3000, "reference_rows": 300},
    "8,400 rows with no time": {"timed": False},
    "500,000 rows with no time": {"timed": False, "reference_rows": 18_000},
}
STREAMS = {
    "flights": ["arr_delay", "distance"],
    "hotels": ["adr", "lead_time"],
    "groceries": ["sales_value", "retail_disc"],
}
FAULTS = {
    "largest ×100": lambda x: np.where(np.arange(len(x)) == np.nanargmax(np.abs(x)), 100 * x, x),
    "first ×100": lambda x: np.where(np.arange(len(x)) == 0, 100 * x, x),
    "all ×100": lambda x: x * 100,
    "all ÷100": lambda x: x / 100,
}
FAULT_EVERY = 5


def monitored(reference, current):
    """Return each day's KPIs that alert, and those that could not be judged."""
    metrics = [{"name": name, "expression": text} for name, text in KPIS.items()]
    with TemporaryDirectory() as folder:
        manifest = write_monitor(
            Path(folder),
            reference,
            current,
            columns={"timestamp": "ts"},
            checks={"kpi": {"metrics": metrics}},
            alerts={"falseAlarmRate": 0.01 * len(KPIS)},
        )
        results = run(manifest, checks=["kpi"], now=(START + pd.Timedelta(days=999)))
    assert all(result.status != "failed" for result in results), results[0].message
    return [
        (
            {finding["labels"]["kpi"] for finding in result.findings},
            {name for name in KPIS if name in (result.message or "").partition("judge ")[2]},
        )
        for result in results
    ]


def tally(reference, current, faulty_days):
    """Count days by KPI: as they are, and then in a copy of the first ones with faults."""
    counts, before = Counter(), set()
    for alerting, unjudged in monitored(reference, current):
        counts.update(["days", *((kpi, "alert") for kpi in alerting)])
        counts.update((kpi, "new") for kpi in alerting - before)
        before = alerting
        counts.update((kpi, "unjudged") for kpi in unjudged)
    day = (current.ts - current.ts.min().floor("D")).dt.days
    broken = current[day < faulty_days].astype({"x": float})
    planted = dict(
        zip(
            range(FAULT_EVERY - 2, faulty_days, FAULT_EVERY),
            list(FAULTS) * faulty_days,
            strict=False,
        )
    )
    for number, fault in planted.items():
        broken.loc[day == number, "x"] = FAULTS[fault](current.x[day == number].to_numpy())
    days = monitored(reference, broken)
    for number, fault in planted.items():
        counts.update([fault, *((kpi, fault) for kpi in days[number][0])])
    return counts


def simulated(
    draw, seed, days, rows=300, spread=1, reference_days=28, reference_rows=None, timed=True
):
    random = np.random.default_rng(seed)

    def traffic(first, count, usual):
        sizes = (usual * spread ** random.uniform(-1, 1, count)).astype(int)
        at = np.concatenate([day + np.arange(size) / size for day, size in enumerate(sizes, first)])
        return pd.DataFrame({"ts": START + pd.to_timedelta(at, "D"), "x": draw(random, len(at))})

    reference = traffic(-reference_days, reference_days, reference_rows or rows)
    return tally(reference if timed else reference[["x"]], traffic(0, days, rows), 20)


def show(title, counts):
    print(f"{title}: {counts['days']:,} days, and {counts['all ×100']} of each fault")
    for kpi in KPIS:
        cells = (f"{what} {counts[kpi, what]:<4}" for what in ("alert", "new", "unjudged", *FAULTS))
        print(f"  {kpi:6}", *cells, flush=True)


def report(cases):
    total = Counter()
    for title, tallies in cases:
        counts = sum(tallies, Counter())
        show(title, counts)
        total += counts
    show("All", total)


def distributions(draws, seeds):
    report((name, [simulated(draw, seed, 100) for seed in seeds]) for name, draw in draws.items())


def shapes(draws, seed):
    report(
        (title, [simulated(draw, seed, 100, **shape) for draw in draws])
        for title, shape in SHAPES.items()
    )


def real(shuffled):
    def cases():
        for stream, columns in STREAMS.items():
            rows = pd.read_parquet(PUBLIC_DATA / "streams" / f"{stream}.parquet")
            day = (rows.ts - rows.ts.min().floor("D")).dt.days
            for column in columns:
                both = rows[["ts", column]].set_axis(["ts", "x"], axis=1)
                if shuffled:  # The values are real and the traffic is steady.
                    both["x"] = np.random.default_rng(0).permutation(both.x)
                current = both[(day >= 56) & (day < 356)]
                yield f"{stream}, {column}", [tally(both[day < 56], current, 100)]

    report(cases())


PARTS = {
    "unseen": lambda: distributions(UNSEEN, range(300, 304)),
    "shapes": lambda: shapes(list(UNSEEN.values())[:4], 200),
    "real": lambda: real(shuffled=False),
    "shuffled": lambda: real(shuffled=True),
    "development": lambda: distributions(DEVELOPMENT, range(2)),
}

if __name__ == "__main__":
    PARTS[sys.argv[1] if sys.argv[1:] else "unseen"]()
