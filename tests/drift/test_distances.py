import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial.distance import jensenshannon

from tests.support.monitors import public_data
from tests.support.traffic import monitored

UNTIMED = {"columns": {"timestamp": None}}
PAIRS = {
    "same": (lambda r, n: r.normal(size=n),) * 2,
    "shifted": (lambda r, n: r.normal(size=n), lambda r, n: r.normal(0.3, 1.2, n)),
    "unit": (lambda r, n: r.lognormal(size=n), lambda r, n: 100 * r.lognormal(size=n)),
    "tiny": (lambda r, n: r.uniform(1, 2, n), lambda r, n: r.uniform(1, 2, n) / 1000),
    "counts": (lambda r, n: r.poisson(3, n), lambda r, n: r.poisson(3.5, n)),
    "between": (lambda r, n: r.poisson(3, n), lambda r, n: r.poisson(3, n) + 0.5),
    "zeros": (lambda r, n: r.pareto(2, n) * (r.random(n) < 0.1), lambda r, n: r.pareto(2, n) - 1),
    "offset": (lambda r, n: 1e9 + r.normal(size=n), lambda r, n: 1e9 + r.normal(0.5, 1, n)),
}


def assert_near_scipy(folder, reference, current):
    results = monitored(folder, reference, current, **UNTIMED)
    [drift], [statistics] = results["drift"], results["statistics"]
    for name in reference:
        before, now = reference[name], current[name]
        ks = stats.ks_2samp(before, now, method="asymp").statistic
        assert drift.value("ks", feature=name) == pytest.approx(ks, abs=0.003), name
        area = stats.wasserstein_distance(before, now) / before.std()
        assert drift.value("wasserstein", feature=name) == pytest.approx(area, 0.02, 0.005), name
        exact = {"mean": now.mean(), "std": now.std(), "min": now.min(), "max": now.max()}
        for measurement, value in exact.items():
            assert statistics.value(measurement, feature=name) == pytest.approx(value, 1e-6, 1e-9)
        for level in (1, 25, 50, 75, 99):
            low, high = np.percentile(now, np.clip([level - 3, level + 3], 0, 100))
            assert low <= statistics.value(f"p{level:02}", feature=name) <= high, (name, level)


@pytest.mark.parametrize("sizes", [(300, 5000), (150_000, 40_000), (5000, 40)])
def test_distances_and_summaries_match_the_full_columns(tmp_path, sizes):
    rng = np.random.default_rng(1)
    frames = [
        pd.DataFrame({name: pair[side](rng, size) for name, pair in PAIRS.items()})
        for side, size in enumerate(sizes)
    ]
    assert_near_scipy(tmp_path, *frames)


def test_distances_match_on_real_drift(tmp_path):
    rows = pd.read_csv(public_data("bank/bank-additional-full.csv.gz"), sep=";")
    rows = rows.select_dtypes("number")
    assert_near_scipy(tmp_path, rows[:28_000], rows[28_000:])


def test_binned_distances_match_their_formulas(tmp_path):
    rng = np.random.default_rng(2)
    reference, current = (
        pd.DataFrame({"x": rng.normal(mean, 1, 20_000), "c": rng.choice(list("abc"), 20_000, p=p)})
        for mean, p in ((0, [0.5, 0.3, 0.2]), (0.5, [0.2, 0.3, 0.5]))
    )
    [drift] = monitored(tmp_path, reference, current, **UNTIMED)["drift"]
    edges = np.r_[-np.inf, np.quantile(reference.x, np.arange(1, 10) / 10), np.inf]
    shares = {
        "x": [np.histogram(rows.x, edges)[0] / len(rows) for rows in (reference, current)],
        "c": [rows.c.value_counts(normalize=True).sort_index() for rows in (reference, current)],
    }
    for name, (before, now) in shares.items():
        psi = ((now - before) * np.log(now / before)).sum()
        assert drift.value("psi", feature=name) == pytest.approx(psi, rel=0.02)
        distance = jensenshannon(before, now, base=2)
        assert drift.value("jensen_shannon", feature=name) == pytest.approx(distance, rel=0.02)
        histogram = drift.details["histograms"][name]
        assert len(histogram["labels"]) == len(histogram["window"]) == len(histogram["reference"])
        assert sum(histogram["window"]) == pytest.approx(1, abs=0.002)
