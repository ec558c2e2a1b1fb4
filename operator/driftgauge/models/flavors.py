"""Choose how to call a model.

MLflow's generic wrapper gives a classifier's labels and loses `category` columns, so the libraries
that are known here are called directly.
"""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from driftgauge.models.boosters import catboost_predictor, lightgbm_predictor, xgboost_predictor
from driftgauge.models.estimators import estimator_predictor
from driftgauge.models.inputs import InputForm
from driftgauge.models.introspection import missing_text
from driftgauge.models.onnx_sessions import onnx_predictor
from driftgauge.models.predictor import Predictor, calling
from driftgauge.models.regressions import statsmodels_predictor

_BY_LIBRARY: dict[str, Callable[[Any, InputForm], Predictor]] = {
    "lightgbm": lightgbm_predictor,
    "xgboost": xgboost_predictor,
    "catboost": catboost_predictor,
    "onnxruntime": onnx_predictor,
    "statsmodels": statsmodels_predictor,
}
_NATIVE_FLAVORS = {"sklearn", "lightgbm", "xgboost", "catboost", "onnx", "statsmodels"}
_WITHOUT_NULLS = ("integer", "long", "boolean")
# Where MLflow's wrappers kept the library's own model before they had `get_raw_model`.
_RAW_MODELS = ("sklearn_model", "lgb_model", "xgb_model", "cb_model", "statsmodels_model", "rt")


def predictor_of(pyfunc: Any, metadata: Any) -> Predictor:
    """Return the most direct way to call a loaded `mlflow.pyfunc` model.

    In a child process, an older MLflow may have loaded it. `metadata` is as our own reads it.
    """
    schema, outputs = metadata.get_input_schema(), metadata.get_output_schema()
    form = InputForm.of(schema) if schema else InputForm()
    if metadata.flavors.keys() & _NATIVE_FLAVORS:
        found = native_predictor(_raw_model(pyfunc._model_impl), form)
    else:
        if metadata.flavors["python_function"]["loader_module"] == "mlflow.pyfunc.model":
            form = replace(form, missing_text=missing_text(pyfunc._model_impl.python_model))
        takes_frame = schema and not (schema.is_tensor_spec() or form.records)
        predict = partial(_predict_frame, pyfunc, schema) if takes_frame else pyfunc.predict
        found = Predictor(form, calling(predict, form))
    # A classifier's signature describes its labels, and it is asked for probabilities.
    if outputs and outputs.has_input_names() and found.traits.classes is None:
        return replace(found, traits=replace(found.traits, output_names=outputs.input_names()))
    return found


def native_predictor(raw: Any, form: InputForm) -> Predictor:
    """Return the way to call an estimator, a booster or a session, which is left as it is."""
    raw = getattr(raw, "best_estimator_", raw)
    return _BY_LIBRARY.get(library_of(raw), estimator_predictor)(raw, form)


def library_of(model: Any) -> str:
    return type(model).__module__.partition(".")[0]


def _raw_model(wrapper: Any) -> Any:
    if hasattr(wrapper, "get_raw_model"):
        return wrapper.get_raw_model()
    return next((getattr(wrapper, n) for n in _RAW_MODELS if hasattr(wrapper, n)), wrapper)


def _predict_frame(pyfunc: Any, schema: Any, frame: Any) -> Any:
    """Call the model, with `double` in its signature for whole numbers that `frame` has as floats.

    MLflow would refuse an integer column with a null, which the model may well take.
    """
    kinds = dict(frame.dtypes.items() if schema.has_input_names() else enumerate(frame.dtypes))
    widened = [
        place
        for place, spec in enumerate(schema.to_dict())
        if kinds.get(spec.get("name", place)) == np.float64 and spec["type"] in _WITHOUT_NULLS
    ]
    if not widened:
        return pyfunc.predict(frame)
    signature = pyfunc.metadata.signature
    stated = signature.inputs
    specs = json.loads(stated.to_json())  # An older MLflow could not read one of our schemas.
    for place in widened:
        specs[place]["type"] = "double"
    signature.inputs = stated.from_json(json.dumps(specs))
    try:
        return pyfunc.predict(frame)
    finally:
        signature.inputs = stated
