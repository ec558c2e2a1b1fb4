"""The attribution check's accuracy, cost and verdicts: `python -m benchmarks.attribution [PART]`.

    accuracy   the error against TreeSHAP, and the cost beside KernelExplainer's
    oracle     how far TreeSHAP itself is from SHAP values by their definition
    coverage   how often the nDCG interval holds the exact value
    verdicts   false alarms, and features that go constant

Times are CPU seconds in this process, after the model has loaded.
"""

import argparse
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
from driftgauge.api.monitor import ModelSpec
from driftgauge.checks.attribution.importance import Explainer, Importances
from driftgauge.checks.attribution.ranking import ndcg, ndcg_interval
from driftgauge.models.loading import load_model
from driftgauge.models.server import configure_mlflow
from tests.attribution.support import Function, importances
from tests.support.monitors import PUBLIC_DATA, ROOT, run, write_monitor

ORACLE_ROWS = 2000
# How far each feature's scale moves between the reference and the window, as the sd of its log.
MOVES = {"none": 0, "slight": 0.15, "clear": 0.5, "gross": 1.2}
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

    def __init__(self, folder: Path, first: int | None = None) -> None:
        """With `first`, so many rows are both the training data and the reference."""
        example = runpy.run_path(str(ROOT / "examples" / "bank" / "prepare.py"))
        calls = example["read_calls"](PUBLIC_DATA / "bank" / "bank-additional-full.csv.gz")
        self.features = example["features"](calls)
        for name in calls[self.features].select_dtypes(exclude="number"):
            calls[name] = calls[name].astype("category").cat.codes
        training, *others = (
            (calls[:first], calls[:first], calls[first:]) if first else example["split"](calls)
        )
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

    def by_permutations(self, window: pd.DataFrame, size: int) -> np.ndarray:
        """Walk from every background row to every row in a random order, and in its reverse."""
        rng, count = np.random.default_rng(0), len(self.features)
        background, values = np.tile(self._spread(self.reference, size), (2, 1)), []
        for row in self._spread(window, size):
            turns = rng.random((size, count)).argsort(axis=1)
            turns = np.r_[turns, count - 1 - turns]
            mixed = np.where(turns[:, None] < np.c_[: count + 1], row, background[:, None])
            outputs = self.trained.booster_.predict(mixed.reshape(-1, count))
            steps = np.diff(outputs.reshape(2 * size, -1))
            values.append(np.take_along_axis(steps, turns, 1).mean(axis=0))
        return shares(np.array(values))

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


def accuracy(folder: Path, seeds: range) -> None:
    bank = Bank(folder)
    window = bank.current[:5000]
    truth = bank.tree_shap(window)

    def trial(name: str, estimate: Callable[[int], tuple[np.ndarray, int]]) -> np.ndarray:
        started = time.process_time()
        found = [estimate(seed) for seed in seeds]
        seconds = (time.process_time() - started) / len(seeds)
        errors = [np.abs(estimated - truth).sum() for estimated, _ in found]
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


def oracle(folder: Path, seeds: range) -> None:
    bank = Bank(folder, first=20_000)
    window = bank.current[:5000]
    ours = np.array([bank.ours(window, seed).shares for seed in seeds])
    exact, tree = bank.by_permutations(window, 500), bank.tree_shap(window, 500)
    for name, one, other in [
        ("TreeSHAP from the definition", tree, exact),
        ("driftgauge from the definition", ours, exact),
        ("driftgauge from TreeSHAP", ours, tree),
    ]:
        print(f"{name:32} L1 {np.abs(one - other).sum(axis=-1).mean():.3f}")


def coverage(_: Path, seeds: range) -> None:
    """Linear models of features with mean 0, whose exact importances are weight times scale."""
    for name, move in MOVES.items():
        trials = []
        for seed in seeds:
            rng = np.random.default_rng([seed, int(100 * move)])
            features = rng.integers(5, 17)
            weights, scales = rng.lognormal(0, 0.8, features), rng.lognormal(0, move, features)
            reference, window = rng.laplace(size=(2, 4000, features))
            model = Function(lambda x, weights=weights: x @ weights)
            before, now = importances(model, reference, reference, window * scales)
            score = float(ndcg(before.shares, now.shares))
            low, high = ndcg_interval(score, before.resampled, now.resampled)
            trials.append((low <= ndcg(weights, weights * scales) <= high, high - low))
        held, width = np.mean(trials, axis=0)
        print(f"change {name:7} covered in {held:.1%} of {len(seeds)} trials, width {width:.4f}")


def verdicts(folder: Path, seeds: range) -> None:
    """56 reference days, 60 clean ones, and 6 with one of the top three features constant."""
    path = PUBLIC_DATA / "adult" / "adult.data"
    people = pd.read_csv(path, names=ADULT.split(), skipinitialspace=True)
    label = people.pop("income") == ">50K"
    as_categories = people.astype(dict.fromkeys(people.select_dtypes(exclude="number"), "category"))
    uri = save(LGBMClassifier(n_estimators=40, verbose=-1).fit(as_categories, label), folder)
    spec = {"model": {"uri": uri}, "columns": {"timestamp": "ts"}}
    faults = ["age", "marital_status", "capital_gain"] * 2
    for name, traffic in TRAFFIC.items():
        alarms, caught, scores = 0, 0, []
        for seed in seeds:
            days = simulate(people, 116 + len(faults), *traffic, np.random.default_rng(seed))
            for day, column in zip(days[116:], faults, strict=True):
                day[column] = day[column].iloc[0]
            manifest = write_monitor(folder, pd.concat(days[:56]), pd.concat(days[56:]), **spec)
            results = run(manifest, checks=["attribution"])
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
    parts = {
        "accuracy": (accuracy, 4),
        "oracle": (oracle, 4),
        "coverage": (coverage, 250),
        "verdicts": (verdicts, 3),
    }
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("part", nargs="?", choices=parts, help="default: all")
    parser.add_argument("--seeds", type=int)
    parser.add_argument("--first-seed", type=int, default=0)
    args = parser.parse_args()
    for part in [args.part] if args.part else parts:
        measure, count = parts[part]
        with tempfile.TemporaryDirectory() as scratch:
            measure(Path(scratch), range(args.first_seed, args.first_seed + (args.seeds or count)))
