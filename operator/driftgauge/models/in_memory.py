"""Present an estimator or a function that the caller holds as a `Model`, without MLflow."""

from typing import Any

from driftgauge.errors import UsageError
from driftgauge.models.fingerprints import fingerprint_of
from driftgauge.models.flavors import library_of, native_predictor, predictor_of
from driftgauge.models.inputs import InputForm
from driftgauge.models.model import Model
from driftgauge.models.predictor import Predictor, calling


def held_model(model: Any, keyword: str = "model") -> Model:
    """Return `model` as it would be had it been saved with MLflow, with no signature."""
    if isinstance(model, type) or not (_is_native(model) or callable(model)):
        given = f"the class {model.__name__}" if isinstance(model, type) else type(model).__name__
        raise TypeError(f"{keyword} must be a URI, a fitted estimator or a function, not {given}.")
    _require_fitted(model)
    return _HeldModel(model)


class _HeldModel(Model):
    def __init__(self, model: Any) -> None:
        self.name = getattr(model, "__name__", type(model).__name__)
        with self._contained(), self._explained("cannot be used"):
            self._use(_predictor(model))
            self.fingerprint = fingerprint_of(model)


def _predictor(model: Any) -> Predictor:
    form = InputForm()
    if library_of(model) == "mlflow":
        return predictor_of(model, model.metadata)
    if _is_native(model):
        return native_predictor(model, form)
    return Predictor(form, calling(model, form))


def _require_fitted(model: Any) -> None:
    """Raise for an estimator that is not fitted. Only these libraries' are known to show it."""
    if library_of(model) in ("sklearn", "lightgbm", "xgboost") and hasattr(model, "fit"):
        from sklearn.exceptions import NotFittedError
        from sklearn.utils.validation import check_is_fitted

        try:
            check_is_fitted(model)
        except NotFittedError:
            raise UsageError(f"The {type(model).__name__} is not fitted; call its fit.") from None


def _is_native(model: Any) -> bool:
    return hasattr(model, "predict") or library_of(model) == "onnxruntime"
