import subprocess
import sys
import threading

import lightgbm
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import xgboost
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import driftgauge
from driftgauge.models.fingerprints import fingerprint_of
from driftgauge.models.in_memory import held_model
from tests.python.rows import TIMED, content, from_parquet, reference_and_current
from tests.support.models import save_model
from tests.support.monitors import ROOT

REFERENCE, CURRENT = reference_and_current()
INPUTS = REFERENCE.drop(columns="ts").astype({"shop": "category"})
BOUGHT = (INPUTS["age"] + 5 * INPUTS["visits"] + 9 * (INPUTS["shop"] == "east") > 58).astype(int)


def pipeline():
    encoder = make_column_transformer((OneHotEncoder(), ["shop"]), remainder="passthrough")
    return make_pipeline(encoder, LogisticRegression(max_iter=500)).fit(INPUTS, BOUGHT)


def softmax_booster():
    rows = xgboost.DMatrix(INPUTS, INPUTS["visits"] % 3, enable_categorical=True)
    return xgboost.train({"objective": "multi:softmax", "num_class": 3, "nthread": 1}, rows, 3)


SMALL = {"n_estimators": 5, "n_jobs": 1}
MODELS = {
    "pipeline": pipeline,
    "forest": lambda: RandomForestRegressor(**SMALL, random_state=0).fit(INPUTS[["age"]], BOUGHT),
    "lightgbm": lambda: lightgbm.LGBMClassifier(**SMALL, verbose=-1).fit(INPUTS, BOUGHT),
    "xgboost": lambda: xgboost.XGBClassifier(**SMALL, enable_categorical=True).fit(INPUTS, BOUGHT),
    "booster": softmax_booster,
    "function": lambda: lambda rows: rows["age"] * (rows["shop"] == "east") + rows["visits"],
}


def judged(model, **given):
    return driftgauge.run(reference=REFERENCE, current=CURRENT, model=model, columns=TIMED, **given)


@pytest.mark.parametrize("kind", MODELS)
def test_a_model_behaves_as_it_does_when_saved_and_is_not_changed(kind, tmp_path):
    model = MODELS[kind]()
    saved = {"uri": save_model(tmp_path / "model", model)}
    before = fingerprint_of(model)
    results = judged(model)
    assert "attribution" in set(results.measurements()["check"])
    expected = from_parquet(tmp_path, REFERENCE, CURRENT, model=saved, columns=TIMED)
    assert content(results) == content(expected)
    assert fingerprint_of(model) == before


def test_a_model_that_mlflow_loaded_can_be_given(tmp_path):
    import mlflow

    folder = save_model(tmp_path / "model", pipeline())
    assert content(judged(mlflow.pyfunc.load_model(folder))) == content(judged(folder))


def test_a_null_in_an_integer_column_leaves_a_loaded_models_signature_as_it_was(tmp_path):
    import mlflow

    rows = pd.DataFrame({"visits": [1, 2]})
    folder = save_model(tmp_path / "model", lambda given: given["visits"].fillna(7), rows)
    pyfunc = mlflow.pyfunc.load_model(folder)
    assert held_model(pyfunc).predictions(pa.table({"visits": [1, None]})).tolist() == [1, 7]
    assert pyfunc.metadata.get_input_schema().to_dict()[0]["type"] == "long"


def test_a_model_fitted_again_in_place_gets_new_baselines(tmp_path):
    model = pipeline()
    first = judged(model, store=tmp_path)
    assert list(judged(model, store=tmp_path)) == list(first)
    model.fit(INPUTS, INPUTS["visits"] > 3)
    again = judged(model, store=tmp_path, rejudge=True)
    assert content(again) == content(judged(model)) != content(first)


SCORER = """
import dataclasses
import functools
import numpy as np
import weights

OFFSET = 1

@functools.cache
def scale():
    return 2

@dataclasses.dataclass
class Scorer:
    power: int = 3

    def predict(self, rows, cap=4):
        known = [shop in {"north", "south", "east"} for shop in rows.shop]
        parts = [rows[name] * scale() + OFFSET + 5 for name in ("age", "visits")]
        return np.minimum(sum(parts) ** self.power, cap) * weights.AGE * known
"""


def test_a_fingerprint_follows_the_callers_code_and_is_the_same_in_every_process(tmp_path):
    def fingerprint(scorer=SCORER, weights="AGE = 6"):
        (tmp_path / "scorer.py").write_text(scorer)
        (tmp_path / "weights.py").write_text(weights)
        script = (
            "import scorer; from driftgauge.models.fingerprints import fingerprint_of;"
            "print(fingerprint_of(scorer.Scorer()))"
        )
        return subprocess.check_output([sys.executable, "-Bc", script], cwd=tmp_path)

    first = fingerprint()
    assert fingerprint() == first
    edited = {fingerprint(SCORER.replace(digit, "9")) for digit in "12345"}
    assert len({first, fingerprint(weights="AGE = 9"), *edited}) == 7


def test_a_fingerprint_follows_what_a_function_closes_over():
    weights = np.ones((3, 2), order="F")

    def score(rows):
        return rows @ weights

    first = fingerprint_of(score)
    assert fingerprint_of(score) == first
    weights[2, 1] = 2
    assert fingerprint_of(score) != first


def test_a_model_that_cannot_be_pickled_runs_and_shares_no_baseline(tmp_path):
    lock = threading.Lock()

    def score(rows):
        with lock:
            return rows["age"]

    first, second = (judged(score, store=tmp_path, rejudge=True) for _ in range(2))
    assert first.alerting and first[0].baseline != second[0].baseline


def test_a_model_in_memory_does_not_import_mlflow():
    script = """
import sys, driftgauge
from sklearn.linear_model import LinearRegression
from tests.python.rows import TIMED, reference_and_current
reference, current = reference_and_current()
for model in (LinearRegression().fit(reference[["age"]], reference.visits), lambda rows: rows.age):
    results = driftgauge.run(reference=reference, current=current, model=model, columns=TIMED)
    assert results.alerting and not results.gaps()
assert "mlflow" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)


@pytest.mark.parametrize(
    ("model", "error", "words"),
    [
        (LogisticRegression(), driftgauge.UsageError, "LogisticRegression is not fitted"),
        (LogisticRegression, TypeError, "not the class LogisticRegression"),
        (3, TypeError, "a fitted estimator or a function, not int"),
    ],
)
def test_what_is_no_model_is_refused(model, error, words):
    with pytest.raises(error, match=words):
        judged(model)


def test_a_model_in_memory_cannot_stand_for_the_versions_in_a_log():
    with pytest.warns(driftgauge.IncompleteRunWarning, match="modelVersion needs a registry URI"):
        driftgauge.run(
            reference=REFERENCE,
            current=CURRENT.assign(version=2),
            model=pipeline(),
            columns=TIMED | {"model_version": "version"},
        )
