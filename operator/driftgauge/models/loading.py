"""Load an MLflow model, and present any flavor as a `Model`."""

import hashlib
import pkgutil
import shutil
import sys
import tempfile
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from driftgauge.api.environment import errors_redacted
from driftgauge.api.monitor import ModelSpec
from driftgauge.api.uris import display
from driftgauge.errors import ModelError
from driftgauge.models.child.process import Child
from driftgauge.models.crashes import AS_CHALLENGER, watched
from driftgauge.models.databases import refuse_databases, schemas_kept
from driftgauge.models.environments import own_python
from driftgauge.models.fetching import fetch_artifact, fetch_model
from driftgauge.models.flavors import predictor_of
from driftgauge.models.model import Model, quietly
from driftgauge.models.packages import Saved
from driftgauge.models.server import configure_mlflow


def load_model(spec: ModelSpec, version: str | None = None) -> Model:
    """Load the model that `spec` names. `version` overrides the URI's alias or version."""
    if not spec.endpoint:
        return _MlflowModel(spec, version)
    if version:
        raise ModelError(
            "columns.modelVersion needs a registry URI such as models:/name@alias, and the model "
            "is an endpoint; list that column in columns.segments instead."
        )
    from driftgauge.models.endpoint import EndpointModel

    return EndpointModel(spec.endpoint, spec.output)


def load_challenger(spec: ModelSpec) -> Model:
    """Load the model at `spec.challenger`, from the same server and with the same settings."""
    own = spec.model_copy(update={"uri": spec.challenger, "endpoint": None})
    return _MlflowModel(own, None, AS_CHALLENGER)


class _MlflowModel(Model):
    def __init__(self, spec: ModelSpec, version: str | None, role: str = "") -> None:
        configure_mlflow()
        self._spec = spec
        # A model may open its files at any call, so they stay for as long as it does.
        self._scratch = Path(tempfile.mkdtemp(prefix="driftgauge-model-"))
        weakref.finalize(self, shutil.rmtree, self._scratch, ignore_errors=True)
        with schemas_kept(), quietly():
            fetched = fetch_model(spec, version, self._scratch / "model")
        self.name, self.version, self._folder = fetched.name + role, fetched.version, fetched.folder
        if not (self._folder / "MLmodel").is_file():
            raise ModelError(
                f"There is no MLflow model at {display(str(spec.uri))}; model.uri must lead to a "
                "folder that holds an MLmodel file. Save a fitted model as one, for example with "
                "mlflow.sklearn.save_model, or pass it to driftgauge.run in Python."
            )
        with self._explained("cannot be loaded"), self._contained():
            self.fingerprint = _digest(self._folder)
            metadata = import_module("mlflow.models").Model.load(str(self._folder))
            load = self._importer()("mlflow.pyfunc").load_model
            pyfunc = load(str(self._folder.absolute()), suppress_warnings=True)
            self._use(predictor_of(pyfunc, metadata))
        self._run_id = fetched.run_id or metadata.run_id

    def artifact_uri(self, path: str) -> str:
        if not self._run_id:
            return super().artifact_uri(path)
        with schemas_kept(), quietly():
            return str(fetch_artifact(self._spec, self._run_id, path, self._scratch / "artifacts"))

    def _importer(self) -> Callable[[str], Any]:
        """Return what imports modules for it: here, or in a child where `environment` says so."""
        saved, environment = Saved(self._folder), self._spec.environment or "auto"
        differences = saved.differences()
        if environment == "own" or (environment == "auto" and differences):
            with errors_redacted(self._spec):
                python = own_python(saved, self.name)
        elif self.name.endswith(AS_CHALLENGER) and _shares_a_module(self._folder):
            python = Path(sys.executable)
        else:
            if differences:
                self._advice = (
                    f"; it was saved with {', '.join(differences)}, so remove model.environment, "
                    "or install those here or in the monitor's job.image"
                )
            return import_module
        child = Child(python, self.name)
        refuse_databases(child.module)
        return child.module

    @contextmanager
    def _contained(self) -> Iterator[None]:
        """Keep the model's code from printing among results, migrating a database or crashing."""
        with schemas_kept(), quietly(), watched(self.name):
            yield


def _shares_a_module(folder: Path) -> bool:
    """Whether an import of the model's own code would find another's, such as the champion's."""
    names = (module.name for module in pkgutil.iter_modules([str(folder / "code")]))
    return any(name in sys.modules or find_spec(name) for name in names)


def _digest(folder: Path) -> str:
    """Return a hash of the files, since a folder can be overwritten and keep its name."""
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        if path.is_file() and path.suffix != ".pyc" and path.name != "registered_model_meta":
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
