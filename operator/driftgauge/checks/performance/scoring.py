"""Turn rows into metrics, from their labels or from an estimator's expectations. Pure."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from driftgauge.checks.performance.estimator import Estimator, Index, confined, fit_estimator
from driftgauge.checks.performance.setup import Setup
from driftgauge.checks.performance.tallies import (
    EXACT_SCORES,
    Confusion,
    Errors,
    Measured,
    MetricValue,
    Ordering,
    Probabilities,
    log_loss,
)
from driftgauge.rows.classes import class_codes, class_places, quantities
from driftgauge.rows.weights import effective_rows
from driftgauge.sources.values import Floats

_CONFIDENCE = "__confidence"
_MOST_BANDS = 16
"""Up to so many classes, each predicted class gets its own corrections in the estimator."""
_FEWEST_SCORES = 256
_SIDES = ("negative", "positive")


class Scoring(ABC):
    """The metrics of one slice of a window. Every row has a prediction and a weight."""

    loss_metric: str | None
    """The name of the mean of the rows' losses; None where a single row has no loss."""

    def __init__(self, setup: Setup) -> None:
        self.setup, self.target = setup, setup.target
        self.tallies: list[Any] = []
        self._weights = np.zeros(2)
        """The sums of the counted rows' weights and of their squares."""

    def merge(self, other: "Scoring") -> None:
        self._weights += other._weights
        for mine, theirs in zip(self.tallies, other.tallies, strict=True):
            mine.merge(theirs)

    def metrics(self) -> dict[str, MetricValue]:
        """Return the metrics that exist."""
        return {name: own for tally in self.tallies for name, own in tally.metrics().items()}

    def measured(self) -> Measured:
        return Measured(self.metrics(), effective_rows(*self._weights))

    def _weigh_in(self, rows: pa.Table) -> Floats:
        """Return the weights of rows that are being counted, and add them to the sums."""
        weight = self.setup.weights(rows)
        self._weights += weight.sum(), weight @ weight
        return weight

    @abstractmethod
    def realize(self, rows: pa.Table) -> None:
        """Count rows, all of which have a label."""

    @abstractmethod
    def expect(self, rows: pa.Table, estimator: Estimator) -> None:
        """Count rows, with the outcome that `estimator` expects."""

    @abstractmethod
    def fit(self, rows: pa.Table, features: list[str], categorical: list[str]) -> Estimator:
        """Return the estimator that `expect` takes. All of `rows` are labelled."""

    @abstractmethod
    def effects(self, rows: pa.Table) -> dict[str, Floats]:
        """Return how far each row moves each metric, for each unit of its weight.

        The rows are among those that were realized.
        """

    @abstractmethod
    def signed_losses(self, rows: pa.Table) -> Floats:
        """Return each labelled row's loss, with a minus sign where its prediction is too low."""


def start_scoring(setup: Setup, resolution: int = EXACT_SCORES) -> Scoring:
    """Return an empty tally, which tells `resolution` scores apart."""
    if setup.target.task == "regression":
        return _Values(setup)
    return _Scores(setup, resolution) if setup.target.scored else _Classes(setup, resolution)


class _Values(Scoring):
    """A regression. The estimator expects each row's error, its size and its square."""

    loss_metric = "mae"

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._errors = Errors(setup.target.typical_label)
        self.tallies = [self._errors]

    def realize(self, rows: pa.Table) -> None:
        self._errors.add(self._errors.known(*self._pair(rows)), self._weigh_in(rows))

    def expect(self, rows: pa.Table, estimator: Estimator) -> None:
        prediction, weight = quantities(rows[self.setup.prediction]), self._weigh_in(rows)
        error, *losses = estimator.expect(prediction, rows).T
        losses = [confined(loss, prediction, weight) for loss in losses]
        self._errors.add(self._errors.expected(prediction, error, *losses), weight)

    def fit(self, rows: pa.Table, features: list[str], categorical: list[str]) -> Estimator:
        (prediction, label), weight = self._pair(rows), self.setup.weights(rows)
        error = label - prediction
        outcomes = np.column_stack([error, np.abs(error), error**2])
        return fit_estimator(prediction, outcomes, weight, rows.select(features), categorical)

    def effects(self, rows: pa.Table) -> dict[str, Floats]:
        return self._errors.effects(self._errors.known(*self._pair(rows)))

    def signed_losses(self, rows: pa.Table) -> Floats:
        prediction, label = self._pair(rows)
        return prediction - label

    def _pair(self, rows: pa.Table) -> tuple[Floats, Floats]:
        return quantities(rows[self.setup.prediction]), quantities(rows[self.setup.label])


class _Scores(Scoring):
    """A binary model's scores. The estimator expects how far the truth is from the probability."""

    def __init__(self, setup: Setup, resolution: int) -> None:
        super().__init__(setup)
        self._ordering, self._probabilities = Ordering(resolution), Probabilities()
        self._confusion = Confusion("positive")
        self.tallies = [self._ordering, self._confusion, self._probabilities]
        if self.target.probability:
            self.loss_metric = "log_loss"
        else:
            self.loss_metric = None if self.target.threshold is None else "error_rate"

    def realize(self, rows: pa.Table) -> None:
        score, weight = self.setup.score(rows), self._weigh_in(rows)
        positive = self.setup.is_positive(rows)
        self._ordering.add(score, positive, weight)
        self._add(score, positive, weight, 1.0)

    def expect(self, rows: pa.Table, estimator: Estimator) -> None:
        score, weight = self.setup.score(rows), self._weigh_in(rows)
        unconfined = self._claimed(score) + estimator.expect(score, rows)[:, 0]
        chance = confined(unconfined, score, weight, highest=1)
        self._ordering.add(score, chance, weight)
        self._add(score, np.ones(len(rows)), weight, chance)
        self._add(score, np.zeros(len(rows)), weight, 1 - chance)

    def fit(self, rows: pa.Table, features: list[str], categorical: list[str]) -> Estimator:
        score, weight = self.setup.score(rows), self.setup.weights(rows)
        surprise = (self.setup.is_positive(rows) - self._claimed(score))[:, None]
        cuts = [] if self.target.threshold is None else [self.target.threshold]
        return fit_estimator(score, surprise, weight, rows.select(features), categorical, cuts)

    def effects(self, rows: pa.Table) -> dict[str, Floats]:
        score, positive = self.setup.score(rows), self.setup.is_positive(rows)
        found = self._ordering.effects(score, positive)
        found |= self._probabilities.effects(Probabilities.of_two(score, positive))
        if self.target.threshold is not None:
            found |= self._confusion.effects(_SIDES, *self._sides(score, positive))
        return found

    def signed_losses(self, rows: pa.Table) -> Floats:
        score, positive = self.setup.score(rows), self.setup.is_positive(rows)
        if self.target.probability:
            return np.where(positive, -log_loss(score), log_loss(1 - score))
        said, truth = self._sides(score, positive)
        return (said - truth).astype(float)

    def _claimed(self, score: Floats) -> Floats:
        return np.clip(score, 0, 1) * self.target.probability

    def _sides(self, score: Floats, positive: Floats) -> tuple[Index, Index]:
        assert self.target.threshold is not None
        return (score >= self.target.threshold).astype(np.intp), positive.astype(np.intp)

    def _add(self, score: Floats, positive: Floats, weight: Floats, chance: Floats | float) -> None:
        """Count rows whose label is `positive` (1) or not (0), with some `chance`."""
        if self.target.probability:
            self._probabilities.add(Probabilities.of_two(score, positive), weight, chance)
        if self.target.threshold is not None:
            self._confusion.add(_SIDES, *self._sides(score, positive), weight, chance)


class _Classes(Scoring):
    """Predicted classes. The estimator expects whether each is right."""

    loss_metric = "error_rate"

    def __init__(self, setup: Setup, resolution: int) -> None:
        super().__init__(setup)
        self._confusion, self._probabilities = Confusion(self.target.positive), Probabilities()
        classes = setup.model_classes
        ranked = [n for n in classes if n == self.target.positive] or classes
        self._orderings = {
            classes.index(name): Ordering(max(_FEWEST_SCORES, resolution // len(ranked)))
            for name in ranked
        }
        """By the place of the class among the model's: the positive one, or else each."""
        self.tallies = [self._confusion, self._probabilities, *self._orderings.values()]

    def realize(self, rows: pa.Table) -> None:
        names, said, truth = self._codes(rows)
        weight = self._weigh_in(rows)
        self._confusion.add(names, said, truth, weight)
        if self._orderings:
            answered, chances, belongs = self._answered(rows, names, truth)
            self._probabilities.add(self._terms(chances, belongs), weight[answered])
            for place, ordering in self._orderings.items():
                ordering.add(chances[:, place], belongs[:, place], weight[answered])

    def expect(self, rows: pa.Table, estimator: Estimator) -> None:
        classes, weight = self.target.classes, self._weigh_in(rows)
        said = class_places(self.setup.said(rows), classes)
        level = said.astype(float)
        right = confined(
            estimator.expect(level, self._with_confidence(rows))[:, 0], level, weight, highest=1
        )

        def counts(counted: Floats) -> Floats:
            # The reference says nothing of a class that it lacks, so such rows are left out.
            hits, predicted = (
                np.bincount(said, w, len(classes))[: len(classes)]
                for w in (counted * right, counted)
            )
            return np.stack([hits, predicted, hits + (predicted - hits) @ self.target.mistaken_for])

        self._confusion.add_counts(classes, np.stack([counts(weight), counts(weight**2)]))

    def fit(self, rows: pa.Table, features: list[str], categorical: list[str]) -> Estimator:
        names, said, truth = self._codes(rows)
        inputs = self._with_confidence(rows).select(
            [*features, _CONFIDENCE] if self.setup.model_classes else features
        )
        right, weight = (said == truth).astype(float)[:, None], self.setup.weights(rows)
        cuts = range(1, len(names)) if len(names) <= _MOST_BANDS else ()
        return fit_estimator(said.astype(float), right, weight, inputs, categorical, cuts)

    def metrics(self) -> dict[str, MetricValue]:
        means = _mean_of_classes([ordering.metrics() for ordering in self._orderings.values()])
        ranked = {name: MetricValue(*mean) for name, mean in means.items()}
        return ranked | self._confusion.metrics() | self._probabilities.metrics()

    def effects(self, rows: pa.Table) -> dict[str, Floats]:
        names, said, truth = self._codes(rows)
        found = self._confusion.effects(names, said, truth)
        if self._orderings:
            answered, chances, belongs = self._answered(rows, names, truth)
            each = [o.effects(chances[:, c], belongs[:, c]) for c, o in self._orderings.items()]
            of_chances = self._probabilities.effects(self._terms(chances, belongs))
            for name, effects in (_mean_of_classes(each) | of_chances).items():
                found[name] = np.zeros(len(rows))
                found[name][answered] = effects
        return found

    def signed_losses(self, rows: pa.Table) -> Floats:
        _, said, truth = self._codes(rows)
        return np.where(self.setup.is_positive(rows), -1.0, 1.0) * np.not_equal(said, truth)

    def _answered(
        self, rows: pa.Table, names: list[str], truth: Index
    ) -> tuple[NDArray[np.bool_], Floats, Floats]:
        """Return which rows have probabilities, those, and which class each such row is of."""
        chances = self.setup.chances(rows)
        answered = ~np.isnan(chances[:, 0])
        is_same = np.array(names)[:, None] == np.array(self.setup.model_classes)
        return answered, chances[answered], is_same[truth[answered]].astype(float)

    def _terms(self, chances: Floats, belongs: Floats) -> Floats:
        if len(self._orderings) > 1:
            return Probabilities.of_many(chances, belongs)
        [positive] = self._orderings
        return Probabilities.of_two(chances[:, positive], belongs[:, positive])

    def _codes(self, rows: pa.Table) -> tuple[list[str], Index, Index]:
        """Return the reference's classes and then any new ones, and the places among them of
        each row's prediction and label."""
        prediction, label = self.setup.said(rows), rows[self.setup.label]
        occurring = [*class_codes(prediction)[0], *class_codes(label)[0]]
        names = list(dict.fromkeys([*self.target.classes, *occurring]))
        return names, class_places(prediction, names), class_places(label, names)

    def _with_confidence(self, rows: pa.Table) -> pa.Table:
        """Add how sure the model was, which says more of a mistake than any feature."""
        if not self.setup.model_classes:
            return rows
        return rows.append_column(_CONFIDENCE, pa.array(self.setup.chances(rows).max(axis=1)))


def _mean_of_classes(of_classes: list[dict[str, Any]]) -> dict[str, Floats]:
    """Return the mean under each metric's name. A class has all of the metrics, or none."""
    known = list(filter(None, of_classes))
    names = known[0] if known else ()
    return {name: np.mean([own[name] for own in known], axis=0) for name in names}
