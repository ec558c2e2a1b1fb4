"""The attribution check's accuracy, cost and verdicts.

    accuracy BANK_CSV     the error against TreeSHAP, and the cost beside KernelExplainer's
    coverage BANK_CSV     how often the nDCG interval holds the exact value
    verdicts ADULT_DATA   false alarms, and features that go constant

Times are CPU seconds in this process, after the model has loaded.
"""

import argparse
import json
import runpy
import tempfile
import time
from collections.abc import Callable
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from lightgbm import LGBMClassifier

from driftgauge.api.checks.attribution import AttributionSpec
from driftgauge.api.manifest import load_monitor
from driftgauge.api.monitor import ModelSpec
from driftgauge.checks.attribution.importance import Explainer, Importances
from driftgauge.checks.attribution.ranking import ndcg, ndcg_interval
from driftgauge.engine import Request, run_monitor
from driftgauge.models.loading import load_model
from driftgauge.models.server import configure_mlflow

EXAMPLE = Path(__file__).resolve().parents[1] / "examples" / "bank" / "prepare.py"
ORACLE_ROWS = 2000
ADULT = (
    "age workclass fnlwgt education education_num marital_status occupation relationship race sex "
    "capital_gain capital_loss hours_per_week native_country income"
)
# Rows a day, how much their mix varies by day, and how much it differs at weekends.
TRAFFIC = {"small": (300, 0, 0), "wobbly": (5000, 0.08, 0), "weekly": (5000, 0.03, 0.4)}


def save(model: LGBMClassifier, folder: Path) -> str:
    configure_mlflow()
    import mlflow.lightgbm

    options = {"serialization_format": "cloudpickle", "pip_requirements": []}
    mlflow.lightgbm.save_model(model, str(folder / "model"), **options)
    return str(folder / "model")


class Bank:
    """The bank example, with categories as codes: interventional TreeSHAP misreads `category`."""

    def __init__(self, path: Path, folder: Path) -> None:
        example = runpy.run_path(str(EXAMPLE))
        calls = example["read_calls"](path)
        self.features = example["features"](calls)
        for name in calls[self.features].select_dtypes(exclude="number"):
            calls[name] = calls[name].astype("category").cat.codes
        training, *others = example["split"](calls)
        self.reference, self.current = (rows[self.features].astype(float) for rows in others)
        self.trained = example["train"](training)
        self.model = load_model(ModelSpec(uri=save(self.trained, folder)))

    def ours(self, window: pd.DataFrame, seed: int, **settings: Any) -> Importances:
        reference, rows = (
            pa.Table.from_pandas(
                frame.sample(frac=1, random_state=2 * seed + i).reset_index(drop=True)
            )
            for i, frame in enumerate([self.reference, window])
        )
        spec = AttributionSpec(**settings)
        [found] = Explainer(self.model, reference, self.features, spec).importances(
            [rows], spec.rows
        )
        return found

    def tree_shap(self, window: pd.DataFrame, size: int = ORACLE_ROWS) -> np.ndarray:
        import shap

        background = shap.maskers.Independent(self._spread(self.reference, size), size)
        oracle = shap.TreeExplainer(
            self.trained, background, "probability", feature_perturbation="interventional"
        )
        return shares(oracle.shap_values(self._spread(window, size)))

    def kernel_explainer(
        self, window: pd.DataFrame, seed: int, rows: int, background: int, coalitions: int
    ) -> tuple[np.ndarray, int]:
        import shap

        calls = []

        def predict(matrix: np.ndarray) -> np.ndarray:
            calls.append(len(matrix))
            return self.trained.booster_.predict(matrix)

        np.random.seed(seed)
        explainer = shap.KernelExplainer(predict, self.reference.sample(background).to_numpy())
        sample = window.sample(rows).to_numpy()
        values = explainer.shap_values(sample, nsamples=coalitions, l1_reg=False, silent=True)
        return shares(values), sum(calls)

    def _spread(self, rows: pd.DataFrame, size: int) -> np.ndarray:
        """Take rows evenly by output, which keeps the oracle's own sampling error small."""
        order = np.argsort(self.trained.booster_.predict(rows))
        return rows.to_numpy()[order[((np.arange(size) + 0.5) * len(rows) / size).astype(int)]]


def shares(values: np.ndarray) -> np.ndarray:
    return np.abs(values).sum(axis=0) / np.abs(values).sum()


def accuracy(path: Path, folder: Path, seeds: range) -> None:
    bank = Bank(path, folder)
    window = bank.current[:5000]
    truth = bank.tree_shap(window)

    def trial(name: str, estimate: Callable[[int], tuple[np.ndarray, int]]) -> np.ndarray:
        started = time.process_time()
        found = [estimate(seed) for seed in seeds]
        seconds = (time.process_time() - started) / len(seeds)
        errors = [np.abs(importances - truth).sum() for importances, _ in found]
        rows = np.mean([cost for _, cost in found])
        print(
            f"{name:52} L1 {np.mean(errors):.3f} (worst {max(errors):.3f}) "
            f"{rows:11,.0f} model rows {seconds:6.2f} s",
            flush=True,
        )
        return np.array([np.mean(errors), rows, seconds])

    def batched(rows: int) -> Callable[[int], tuple[np.ndarray, int]]:
        return lambda seed: ((found := bank.ours(window, seed, rows=rows)).shares, found.model_rows)

    ours = [trial(f"driftgauge rows={n}", batched(n)) for n in (25, 50, 100, 200, 400, 1000)]
    theirs = [
        trial(
            "KernelExplainer rows={} background={} nsamples={}".format(*settings),
            lambda seed, settings=settings: bank.kernel_explainer(window, seed, *settings),
        )
        for settings in product((100, 400), (25, 100), (50, 100))
    ]
    for error, rows, seconds in sorted(theirs, key=lambda result: result[0]):
        beaten = any(e < error and r < rows for e, r, _ in theirs)
        if not beaten and (equal := next((o for o in ours if o[0] <= error), None)) is not None:
            print(
                f"At L1 {error:.3f} or less: {rows / equal[1]:.0f}× fewer model rows, "
                f"{seconds / equal[2]:.0f}× less time"
            )


def coverage(path: Path, folder: Path, seeds: range) -> None:
    """The exact value is that of all rows, each against many background rows."""
    bank = Bank(path, folder)

    def exact(rows: pd.DataFrame) -> np.ndarray:
        return bank.ours(rows, 0, rows=len(rows), background_rows=128).shares

    reference = exact(bank.reference)
    windows = {
        "unchanged": bank.reference,
        "later": bank.current[:5000],
        "last": bank.current[-5000:],
    }
    truths = {name: float(ndcg(reference, exact(rows))) for name, rows in windows.items()}
    held, widths = dict.fromkeys(windows, 0), dict.fromkeys(windows, 0.0)
    for seed in seeds:
        before = bank.ours(bank.reference, seed)
        for name, rows in windows.items():
            now = bank.ours(rows, seed)
            score = float(ndcg(before.shares, now.shares))
            low, high = ndcg_interval(score, before.resampled, now.resampled)
            held[name] += low <= truths[name] <= high
            widths[name] += (high - low) / len(seeds)
    for name, truth in truths.items():
        print(
            f"{name:10} nDCG {truth:.4f}: covered in {held[name]} of {len(seeds)} trials, "
            f"mean width {widths[name]:.4f}"
        )


def verdicts(path: Path, folder: Path, seeds: range) -> None:
    """56 reference days, 60 clean ones, and 6 with one of the top three features constant."""
    people = pd.read_csv(path, names=ADULT.split(), skipinitialspace=True)
    label = people.pop("income") == ">50K"
    as_categories = people.astype(dict.fromkeys(people.select_dtypes(exclude="number"), "category"))
    uri = save(LGBMClassifier(n_estimators=40, verbose=-1).fit(as_categories, label), folder)
    spec = {
        "model": {"uri": uri},
        "data": {side: {"uri": f"{side}.parquet"} for side in ("reference", "current")},
        "columns": {"timestamp": "ts"},
    }
    manifest = {"apiVersion": "driftgauge.dev/v1alpha1", "kind": "ModelMonitor", "spec": spec}
    (folder / "monitor.yaml").write_text(json.dumps({**manifest, "metadata": {"name": "adult"}}))
    faults = ["age", "marital_status", "capital_gain"] * 2
    for name, traffic in TRAFFIC.items():
        alarms, caught, scores = 0, 0, []
        for seed in seeds:
            days = simulate(people, 116 + len(faults), *traffic, np.random.default_rng(seed))
            for day, column in zip(days[116:], faults, strict=True):
                day[column] = day[column].iloc[0]
            pd.concat(days[:56]).to_parquet(folder / "reference.parquet", index=False)
            pd.concat(days[56:]).to_parquet(folder / "current.parquet", index=False)
            monitor = load_monitor(folder / "monitor.yaml")
            results = list(run_monitor(monitor, Request(checks=["attribution"])))
            alarms += sum(result.status != "ok" for result in results[:60])
            for result, column in zip(results[60:], faults, strict=True):
                caught += {"feature": column} in [f["labels"] for f in result.findings]
                scores.append(result.value("ndcg"))
        print(
            f"{name:7} {alarms} of {60 * len(seeds)} clean days not ok; {caught} of {len(scores)} "
            f"constant features named, with nDCG above 0.9 on {sum(s > 0.9 for s in scores)}",
            flush=True,
        )


def simulate(
    people: pd.DataFrame, count: int, rows: int, wobble: float, weekend: float, rng: Any
) -> list[pd.DataFrame]:
    ranks = people[["age", "fnlwgt", "hours_per_week"]].rank()
    traits = ((ranks - ranks.mean()) / ranks.std()).to_numpy()
    days = []
    for start in pd.date_range("2026-01-05", periods=count, tz="UTC"):
        tilt = rng.normal(0, wobble, 3) - [weekend * (start.day_of_week >= 5), 0, 0]
        weights = np.exp(traits @ tilt)
        day = people.iloc[rng.choice(len(people), rng.poisson(rows), p=weights / weights.sum())]
        days.append(day.assign(ts=start + pd.to_timedelta(rng.integers(0, 86400, len(day)), "s")))
    return days


if __name__ == "__main__":
    parts = {"accuracy": (accuracy, 8), "coverage": (coverage, 40), "verdicts": (verdicts, 3)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("part", choices=parts)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int)
    parser.add_argument("--first-seed", type=int, default=100)
    args = parser.parse_args()
    measure, count = parts[args.part]
    with tempfile.TemporaryDirectory() as scratch:
        first = args.first_seed
        measure(args.data, Path(scratch), range(first, first + (args.seeds or count)))
