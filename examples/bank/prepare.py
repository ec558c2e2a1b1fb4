"""Train a conversion model on the Bank Marketing data, and lay out what monitor.yaml reads.

    python prepare.py path/to/bank-additional-full.csv

The data is by Moro, Cortez and Rita (2014), from the UCI Machine Learning Repository. It is in
time order but has no dates, so the calls are spaced evenly, 500 to a day.
"""

import argparse
from pathlib import Path

import pandas as pd
from lightgbm import LGBMClassifier

from driftgauge.models.server import configure_mlflow

CALLS_PER_DAY = 500
TRAINING_DAYS, REFERENCE_DAYS = 24, 14
FIRST_DAY = pd.Timestamp("2026-01-05", tz="UTC")


def read_calls(path: Path) -> pd.DataFrame:
    # A call's duration is known only once it is over, and gives the outcome away.
    calls = pd.read_csv(path, sep=";").drop(columns="duration")
    return calls.assign(
        subscribed=(calls["y"] == "yes").astype(int),
        call_id=calls.index,
        ts=FIRST_DAY + pd.to_timedelta(calls.index * 86400 // CALLS_PER_DAY, unit="s"),
    ).drop(columns="y")


def features(calls: pd.DataFrame) -> list[str]:
    return [name for name in calls if name not in ("subscribed", "call_id", "ts")]


def split(calls: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Return the rows to train on, the reference that follows them, and the rows to monitor."""
    first = TRAINING_DAYS * CALLS_PER_DAY
    second = first + REFERENCE_DAYS * CALLS_PER_DAY
    return calls[:first], calls[first:second], calls[second:]


def train(calls: pd.DataFrame) -> LGBMClassifier:
    rows = calls[features(calls)]
    rows = rows.astype(dict.fromkeys(rows.select_dtypes(exclude="number"), "category"))
    return LGBMClassifier(random_state=0, verbose=-1).fit(rows, calls["subscribed"])


def register(model: LGBMClassifier, example: pd.DataFrame, folder: Path) -> None:
    configure_mlflow()
    import mlflow

    mlflow.set_tracking_uri(f"sqlite:///{folder}/mlflow.db")
    if not mlflow.get_experiment_by_name("bank"):
        mlflow.create_experiment("bank", str(folder / "artifacts"))
    mlflow.set_experiment("bank")
    with mlflow.start_run():
        logged = mlflow.lightgbm.log_model(
            model,
            name="model",
            registered_model_name="bank",
            signature=mlflow.models.infer_signature(example),
            pip_requirements=mlflow.lightgbm.get_default_pip_requirements(),
        )
    version = logged.registered_model_version
    mlflow.MlflowClient().set_registered_model_alias("bank", "champion", version)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("calls", type=Path, help="bank-additional-full.csv, gzipped or not")
    folder = Path(__file__).resolve().parent / "data"
    calls = read_calls(parser.parse_args().calls)
    training, reference, current = split(calls)
    folder.mkdir(exist_ok=True)
    reference.to_parquet(folder / "reference.parquet", index=False)
    current.to_parquet(folder / "current.parquet", index=False)
    register(train(training), training[features(calls)], folder)
