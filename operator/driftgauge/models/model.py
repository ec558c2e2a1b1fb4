"""What a model looks like to the rest of the product."""

from abc import ABC, abstractmethod

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


class Model(ABC):
    """One loaded version of a model. Failures are `ModelError`s."""

    name: str
    """The registered name, else the last part of the URI."""
    version: str | None
    """The registry version, where it has one."""
    fingerprint: str
    """Changes whenever the model does."""
    inputs: list[str] | None
    """The columns that it takes, in order, where it says."""
    text_inputs: list[str]
    """Those of them that it takes as text, and so must get as they were written."""
    classes: list[str] | None
    """A classifier's classes, spelled as `values.categories` spells them. A custom model's are
    learned from its answers."""

    @abstractmethod
    def outputs(self, rows: pa.Table) -> NDArray[np.float64]:
        """Return a matrix with one row for each of `rows`.

        It has one column for a value or the positive class's probability, else one for each class.
        A model with no `inputs` gets every column of `rows`. A row that the model refuses, for a
        null or an unknown category, is NaN here and null in `predictions`.
        """

    @abstractmethod
    def predictions(self, rows: pa.Table) -> pa.Array:
        """Return the prediction column: a value, the positive class's probability, or a class."""

    @abstractmethod
    def artifact_uri(self, path: str) -> str:
        """Return a readable URI for an artifact of the run that made this version."""
