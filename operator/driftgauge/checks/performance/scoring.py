"""Turn one window's rows into metrics, from their labels or from an estimator's expectations."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from driftgauge.checks.base import Context
from driftgauge.checks.performance.estimator import Estimator, Index, fit_estimator
from driftgauge.checks.performance.tallies import (
    Confusion,
    Errors,
    Floats,
    LogLoss,
    Ordering,
    Score,
)
from driftgauge.checks.performance.target import MAX_CLASSES, Target, listed
from driftgauge.data.classes import class_codes, class_name, quantities
from driftgauge.data.values import Column
from driftgauge.errors import DataError
from driftgauge.models.model import Model

CONFIDENCE = "__confidence"
_MOST_BANDS = 16


@dataclass(frozen=True)
class Setup:
    """What all windows' scoring shares."""

    target: Target
    prediction: str
    label: str
    group: str | None
    """Set for a ranking task."""
    model: Model | None
    """Set where the target asks it for probabilities."""
    inputs: list[str]

    @property
    def columns(self) -> list[str]:
        """What realized metrics read."""
        return [self.prediction, self.label, *filter(None, [self.group]), *self.inputs]

    def has_label(self, rows: pa.Table) -> NDArray[np.bool_]:
        return _is_readable(rows[self.label], as_class=bool(self.target.classes))

    def has_prediction(self, rows: pa.Table) -> NDArray[np.bool_]:
        as_class = bool(self.target.classes) and not self.target.scored
        return _is_readable(rows[self.prediction], as_class=as_class)

    def scoring(self) -> "Scoring":
        """Return an empty tally for one window."""
        if self.target.task == "regression":
            return _Values(self)
        return _Scores(self) if self.target.scored else _Classes(self)

    def probabilities(self, rows: pa.Table) -> tuple[list[str], Floats]:
        """Return the model's classes, and one column of probabilities for each."""
        assert self.model and self.model.classes
        outputs = self.model.outputs(rows.select(self.inputs))
        if outputs.shape[1] == 1:
            outputs = np.hstack([1 - outputs, outputs])
        return [class_name(name) for name in self.model.classes], outputs


def setup_of(target: Target, context: Context) -> Setup:
    roles, label = context.roles, context.spec.columns.label
    assert roles.prediction and label
    model = context.model if target.asks_model else None
    group = roles.group if target.task == "ranking" else None
    return Setup(target, roles.prediction, label, group, model, roles.inputs if model else [])


def _is_readable(column: Column, *, as_class: bool) -> NDArray[np.bool_]:
    return class_codes(column)[1] >= 0 if as_class else ~np.isnan(quantities(column))


class Scoring(ABC):
    """The metrics of one window. Callers pass only rows that have a prediction."""

    def __init__(self, setup: Setup) -> None:
        self.setup, self.target = setup, setup.target

    @abstractmethod
    def realize(self, rows: pa.Table) -> None:
        """Count rows, all of which have a label."""

    @abstractmethod
    def expect(self, rows: pa.Table, estimator: Estimator) -> None:
        """Count every row, with the outcome that `estimator` expects."""

    @abstractmethod
    def fit(self, rows: pa.Table, features: list[str], categorical: list[str]) -> Estimator:
        """Return the estimator that `expect` takes. All of `rows` are labelled."""

    @abstractmethod
    def scores(self) -> dict[str, Score]:
        """Return the metrics that exist."""

    def _unknown(self, role: str, names: list[str]) -> DataError:
        return DataError(
            f"The {role} hold {listed(names)}, and the reference's are "
            f"{listed(self.target.classes)}; map them to those in the source's query."
        )


class _Values(Scoring):
    """A regression. The estimator expects each row's error, its size and its square."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._errors = Errors()

    def realize(self, rows: pa.Table) -> None:
        prediction, outcomes = self._outcomes(rows)
        self._errors.add(prediction, *outcomes.T)

    def expect(self, rows: pa.Table, estimator: Estimator) -> None:
        prediction = quantities(rows[self.setup.prediction])
        error, absolute, squared = estimator.expect(prediction, rows).T
        absolute = np.maximum(absolute, 0)
        self._errors.add(prediction, error, absolute, np.maximum(squared, absolute**2))

    def fit(self, rows: pa.Table, features: list[str], categorical: list[str]) -> Estimator:
        return fit_estimator(*self._outcomes(rows), rows.select(features), categorical)

    def scores(self) -> dict[str, Score]:
        return self._errors.scores()

    def _outcomes(self, rows: pa.Table) -> tuple[Floats, Floats]:
        prediction = quantities(rows[self.setup.prediction])
        error = quantities(rows[self.setup.label]) - prediction
        return prediction, np.column_stack([error, np.abs(error), error**2])


class _Scores(Scoring):
    """A binary model's scores. The estimator expects how far the truth is from the probability."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._ordering, self._loss = Ordering(), LogLoss()
        self._confusion = Confusion("positive")

    def realize(self, rows: pa.Table) -> None:
        self._add(quantities(rows[self.setup.prediction]), self._positive(rows))

    def expect(self, rows: pa.Table, estimator: Estimator) -> None:
        score = quantities(rows[self.setup.prediction])
        chance = self._claimed(score) + estimator.expect(score, rows)[:, 0]
        self._add(score, np.clip(chance, 0, 1))

    def fit(self, rows: pa.Table, features: list[str], categorical: list[str]) -> Estimator:
        score = quantities(rows[self.setup.prediction])
        surprise = self._positive(rows) - self._claimed(score)
        cuts = [] if self.target.threshold is None else [self.target.threshold]
        return fit_estimator(score, surprise[:, None], rows.select(features), categorical, cuts)

    def scores(self) -> dict[str, Score]:
        return self._ordering.scores() | self._confusion.scores() | self._loss.scores()

    def _claimed(self, score: Floats) -> Floats:
        return np.clip(score, 0, 1) * self.target.probability

    def _positive(self, rows: pa.Table) -> Floats:
        names, codes = class_codes(rows[self.setup.label])
        if unknown := [name for name in names if name not in self.target.classes]:
            raise self._unknown("labels", unknown)
        return np.array([name == self.target.positive for name in names], float)[codes]

    def _add(self, score: Floats, positive: Floats) -> None:
        self._ordering.add(score, positive)
        if self.target.probability:
            self._loss.add(score, positive)
            self._loss.add(1 - score, 1 - positive)
        if self.target.threshold is not None:
            said = np.stack([score < self.target.threshold, score >= self.target.threshold])
            truth = np.stack([1 - positive, positive])
            counts = ((said * truth).sum(axis=1), said.sum(axis=1), truth.sum(axis=1))
            self._confusion.add(["negative", "positive"], *counts)


class _Classes(Scoring):
    """Predicted classes. The estimator expects whether each is right."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._confusion, self._loss = Confusion(self.target.positive), LogLoss()
        self._orderings: dict[str, Ordering] = {}

    def realize(self, rows: pa.Table) -> None:
        names = list(self.target.classes)
        said, truth = (self._codes(rows, role, names) for role in ("predictions", "labels"))
        counts = (np.bincount(c, minlength=len(names)) for c in (said[said == truth], said, truth))
        self._confusion.add(names, *counts)
        if self.setup.model:
            classes, chances = self.setup.probabilities(rows)
            belongs = np.array(names)[:, None] == np.array(classes)
            self._loss.add((chances * belongs[truth]).sum(axis=1), np.ones(len(rows)))
            for name, chance, members in zip(classes, chances.T, belongs.T, strict=True):
                self._orderings.setdefault(name, Ordering()).add(chance, members[truth])

    def expect(self, rows: pa.Table, estimator: Estimator) -> None:
        classes = self.target.classes
        said = self._codes(rows, "predictions", list(classes))
        rows, said = rows.filter(said < len(classes)), said[said < len(classes)]
        right = np.clip(
            estimator.expect(said.astype(float), self._with_confidence(rows))[:, 0], 0, 1
        )
        hits, predicted = (np.bincount(said, w, len(classes)) for w in (right, None))
        actual = hits + (predicted - hits) @ self.target.mistaken_for
        self._confusion.add(classes, hits, predicted, actual)

    def fit(self, rows: pa.Table, features: list[str], categorical: list[str]) -> Estimator:
        names = list(self.target.classes)
        said, truth = (self._codes(rows, role, names) for role in ("predictions", "labels"))
        told = self._with_confidence(rows).select(features + [CONFIDENCE] * bool(self.setup.model))
        cuts = range(1, len(names)) if len(names) <= _MOST_BANDS else ()
        return fit_estimator(
            said.astype(float), (said == truth)[:, None] * 1.0, told, categorical, cuts
        )

    def scores(self) -> dict[str, Score]:
        each = [
            s for name in sorted(self._orderings) for s in self._orderings[name].scores().values()
        ]
        auc = {"roc_auc": Score(*np.mean(each, axis=0))} if each else {}
        return auc | self._confusion.scores() | self._loss.scores()

    def _codes(self, rows: pa.Table, role: str, names: list[str]) -> Index:
        """Return indices into `names`, which gains the classes that the reference lacks."""
        column = self.setup.label if role == "labels" else self.setup.prediction
        found, codes = class_codes(rows[column])
        new = sorted(set(found) - set(names))
        respelled = len(new) > 1 and not set(found) & set(self.target.classes)
        if new and (self.target.task == "binary" or respelled or len(new) > MAX_CLASSES):
            raise self._unknown(role, new)
        names.extend(new)
        index = {name: at for at, name in enumerate(names)}
        return np.array([index[name] for name in found], np.intp)[codes]

    def _with_confidence(self, rows: pa.Table) -> pa.Table:
        if not (self.setup.model and len(rows)):
            return rows
        return rows.append_column(
            CONFIDENCE, pa.array(self.setup.probabilities(rows)[1].max(axis=1))
        )
