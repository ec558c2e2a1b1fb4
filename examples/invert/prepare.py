"""Simulate subscribers, and save a model of whether they renew, for monitor.yaml."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from driftgauge.models.server import configure_mlflow

configure_mlflow()
import mlflow.sklearn  # noqa: E402

ROWS = 1000
rng = np.random.default_rng(0)
rows = pd.DataFrame(
    {
        "plan": rng.choice(["basic", "family", "pro"], ROWS),
        "months": rng.integers(1, 48, ROWS),
        "discount": rng.uniform(0, 30, ROWS),
        "emails": rng.integers(0, 9, ROWS),
    }
)
appeal = (rows.plan == "pro") + rows.months / 24 + rows.discount / 10 - rows.emails / 3
renewed = appeal + rng.logistic(size=ROWS) > 1.5
encode = make_column_transformer((OneHotEncoder(), ["plan"]), remainder=StandardScaler())
model = make_pipeline(encode, LogisticRegression()).fit(rows, renewed)

folder = Path(__file__).resolve().parent / "data"
shutil.rmtree(folder / "model", ignore_errors=True)
mlflow.sklearn.save_model(model, str(folder / "model"), pip_requirements=["scikit-learn"])
rows.to_parquet(folder / "reference.parquet", index=False)
