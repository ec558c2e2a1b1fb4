"""Write what the tutorial starts from: two CSV files and an MLflow model, in this folder.

The loans are simulated. From 16 March on, `income` arrives in thousands.
"""

import shutil
from pathlib import Path

import mlflow
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

FEATURES = ["income", "debt_ratio", "years_employed", "late_payments"]
HERE = Path(__file__).parent
random = np.random.default_rng(0)


def loans(first_day, days, first_id):
    size = days * 500
    seconds = np.sort(random.integers(days * 86400, size=size))
    return pd.DataFrame(
        {
            "loan_id": first_id + np.arange(size),
            "applied_at": pd.Timestamp(first_day) + pd.to_timedelta(seconds, "s"),
            "income": random.lognormal(10.7, 0.4, size).round(),
            "debt_ratio": random.beta(2, 5, size).round(3),
            "years_employed": random.gamma(2, 3, size).round(1),
            "late_payments": random.poisson(0.5, size).astype(float),
        }
    )


past, recent = loans("2026-02-02", 28, 0), loans("2026-03-02", 21, 100_000)
risk = 4 * past.debt_ratio + 0.6 * past.late_payments - past.income / 25_000 - 1
defaulted = random.random(len(past)) < 1 / (1 + np.exp(-risk))
model = make_pipeline(StandardScaler(), LogisticRegression()).fit(past[FEATURES], defaulted)
recent.loc[recent.applied_at >= "2026-03-16", "income"] /= 1000

past.to_csv(HERE / "past.csv", index=False)
recent.to_csv(HERE / "recent.csv", index=False)
shutil.rmtree(HERE / "model", ignore_errors=True)
signature = mlflow.models.infer_signature(past[FEATURES])
mlflow.sklearn.save_model(
    model, HERE / "model", signature=signature, pip_requirements=["scikit-learn"]
)
