"""How close performance estimates come to the truth: `python -m benchmarks.employment`.

First on NannyML's preparation of US census data, then on simulated covariate shifts. Each is set
beside plain CBPE, which calibrates the scores on the reference by isotonic regression.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, f1_score, roc_auc_score

from tests.support.monitors import PUBLIC_DATA, run, write_monitor

METRICS = ["roc_auc", "accuracy", "f1"]
WINDOW_ROWS = 5000
FALLING = slice(26, 29)


def errors(reference, current, score, label, **columns):
    """Return the absolute errors of our estimate and of CBPE's, each windows × metrics."""
    with TemporaryDirectory() as folder:
        manifest = write_monitor(
            Path(folder),
            reference,
            current.drop(columns=label),
            columns={"prediction": score, "label": label, **columns},
        )
        results = run(manifest, checks=["performance"], chunk_rows=WINDOW_ROWS)
    ours = [[result.value("estimated", metric=name) for name in METRICS] for result in results]
    calibration = IsotonicRegression(out_of_bounds="clip").fit(reference[score], reference[label])
    windows = [current[at : at + WINDOW_ROWS] for at in range(0, len(current), WINDOW_ROWS)]
    truth = np.array([expected_metrics(rows[score], rows[label]) for rows in windows])
    cbpe = [expected_metrics(rows[score], calibration.predict(rows[score])) for rows in windows]
    alerts = [index for index, result in enumerate(results) if result.findings]
    return np.abs(ours - truth), np.abs(cbpe - truth), alerts


def expected_metrics(score, chance):
    """Count each row as a positive with weight `chance`, and as a negative with the rest."""
    label, both = np.repeat([1, 0], len(score)), np.tile(score, 2)
    weight = np.concatenate([chance, 1 - chance])
    return [
        roc_auc_score(label, both, sample_weight=weight),
        accuracy_score(label, both >= 0.5, sample_weight=weight),
        f1_score(label, both >= 0.5, sample_weight=weight),
    ]


def census():
    def read(part):
        return pd.read_parquet(PUBLIC_DATA / "employment" / f"employment_MA_{part}.pq")

    current = read("analysis").merge(read("analysis_target"), on="id")
    columns = {"id": "id", "ignore": ["year", "prediction"]}
    return errors(read("reference"), current, "predicted_probability", "employed", **columns)


def simulated(seed, shift):
    """A linear model of a world that is not linear. Each window moves in a new direction."""
    random = np.random.default_rng(seed)
    linear, curved = random.normal(size=(2, 8))

    def draw(rows, centre):
        x = random.normal(size=(rows, 8)) + centre
        odds = x @ linear / 2 + np.cos(1.5 * x) @ curved / 2 + x[:, 0] * x[:, 1] / 2
        return x, (random.random(rows) < 1 / (1 + np.exp(-odds))).astype(int)

    model = LogisticRegression().fit(*draw(10_000, 0))

    def scored(x, label):
        return pd.DataFrame(x).add_prefix("x").assign(score=model.predict_proba(x)[:, 1], y=label)

    reference = scored(*draw(50_000, 0))
    windows = [scored(*draw(WINDOW_ROWS, random.normal(0, shift, 8))) for _ in range(20)]
    return errors(reference, pd.concat(windows), "score", "y")[:2]


def report(name, ours, cbpe):
    pairs = zip(ours.mean(axis=0), cbpe.mean(axis=0), strict=True)
    print(f"{name:<28}" + "".join(f"{a:>11.5f} ({b:.5f})" for a, b in pairs))


def main():
    print(f"{'mean absolute error (CBPE)':<28}" + "".join(f"{name:>21}" for name in METRICS))
    ours, cbpe, alerts = census()
    report("census, all windows", ours, cbpe)
    report("census, windows 26–28", ours[FALLING], cbpe[FALLING])
    for shift in (0, 0.3, 0.6):
        trials = np.concatenate([simulated(seed, shift) for seed in range(5)], axis=1)
        report(f"simulated, shift {shift} sd", *trials)
    print(f"census windows that alert without labels: {alerts}")
    beats = ours.mean(axis=0) < cbpe.mean(axis=0)
    halves = ours[FALLING].mean(axis=0) <= cbpe[FALLING].mean(axis=0) / 2
    return 0 if beats.all() and halves.all() else 1


if __name__ == "__main__":
    sys.exit(main())
