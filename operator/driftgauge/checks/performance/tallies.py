"""Running totals that give metrics and their sampling variances, in bounded memory. Pure.

Each takes outcomes that are known (0 or 1) or only expected (a probability), so one formula gives
both the realized and the estimated value. A metric that does not exist is absent from `metrics`.

A row's *effect* is how far a metric moves for each unit of weight that the row gains. The variance
of a metric is the sum over rows of `(weight × effect)²`, which is the delta method.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from driftgauge.sources.values import Floats

EXACT_SCORES = 2**16
"""How many distinct scores an `Ordering` tells apart."""

_FEW_OF_A_CLASS = 30


class MetricValue(NamedTuple):
    """A metric's value, and the variance that it has from the choice of rows alone."""

    value: float
    variance: float


class Measured(NamedTuple):
    """The metrics of some rows, and how many rows of equal weight would show as much."""

    metrics: dict[str, MetricValue]
    rows: int


class _Means(ABC):
    """Metrics that follow from the weighted means of a few terms. The first term is always 1."""

    def __init__(self, terms: int) -> None:
        self._sums, self._products = np.zeros(terms), np.zeros((terms, terms))

    @np.errstate(over="ignore", invalid="ignore")
    def add(self, terms: Floats, weight: Floats, chance: Floats | float = 1.0) -> None:
        """Count rows, which have these `terms` with some `chance`. `terms` is terms × rows."""
        counted = weight * chance
        self._sums += terms @ counted
        self._products += (terms * (counted * weight)) @ terms.T

    def merge(self, other: Self) -> None:
        self._sums += other._sums
        self._products += other._products

    @np.errstate(over="ignore", invalid="ignore")
    def metrics(self) -> dict[str, MetricValue]:
        if not (found := self._with_slopes()):
            return {}
        rows = self._sums[0] ** 2 / self._products[0, 0]
        unbiased = rows / max(rows - 1, 1)
        return {
            name: MetricValue(value, unbiased * max(slope @ self._products @ slope, 0))
            for name, (value, slope) in found.items()
        }

    def effects(self, terms: Floats) -> dict[str, Floats]:
        return {name: slope @ terms for name, (_, slope) in self._with_slopes().items()}

    @abstractmethod
    def _with_slopes(self) -> dict[str, tuple[float, Floats]]:
        """Return each metric, with its derivative by the sum of each term."""

    def _ratio(self, above: int, below: int = 0) -> tuple[float, Floats]:
        value, slope = self._sums[above] / self._sums[below], np.zeros(len(self._sums))
        slope[above], slope[below] = 1 / self._sums[below], -value / self._sums[below]
        return value, slope


class Probabilities(_Means):
    """Log loss, the Brier score, and calibration: the mean score over the mean label.

    >>> tally = Probabilities()
    >>> tally.add(tally.of_two(np.array([0.5, 1.0]), np.array([0.0, 1.0])), np.ones(2))
    >>> [float(tally.metrics()[name].value) for name in ("brier", "calibration")]
    [0.125, 1.5]
    """

    def __init__(self) -> None:
        super().__init__(5)

    @staticmethod
    def of_two(score: Floats, positive: Floats) -> Floats:
        """Return the terms of rows that are `positive` (1) or not (0)."""
        loss = log_loss(np.where(positive, score, 1 - score))
        return np.stack([np.ones(len(score)), loss, (score - positive) ** 2, score, positive])

    @staticmethod
    def of_many(chances: Floats, belongs: Floats) -> Floats:
        """Return the terms of rows × classes. No class is positive, so there is no calibration."""
        loss, none = log_loss((chances * belongs).sum(axis=1)), np.zeros(len(chances))
        # A label that the model does not know is a class to which it gave no chance.
        squared = ((chances - belongs) ** 2).sum(axis=1) + ~belongs.any(axis=1)
        return np.stack([none + 1, loss, squared, none, none])

    def _with_slopes(self) -> dict[str, tuple[float, Floats]]:
        if not self._sums[0]:
            return {}
        found = {"log_loss": self._ratio(1), "brier": self._ratio(2)}
        return found | ({"calibration": self._ratio(3, 4)} if self._sums[4] else {})


def log_loss(probability: Floats) -> Floats:
    """Return the loss of rows whose label was given this probability."""
    return -np.log(np.clip(probability, np.finfo(float).eps, 1))


class Errors(_Means):
    """MAE, RMSE, R², MAPE over the labels that are not 0, and bias: the mean of prediction − label.

    >>> tally = Errors()
    >>> tally.add(tally.known(np.array([1.0, 9.0, 16.0]), np.array([0, 10, 20])), np.ones(3))
    >>> [round(float(tally.metrics()[name].value), 3) for name in ("mae", "mape", "bias")]
    [2.0, 0.15, -1.333]
    """

    def __init__(self, origin: float = 0.0) -> None:
        """`origin` is a typical label. Labels far from it would lose their spread to rounding."""
        super().__init__(8)
        self._origin = origin

    def known(self, prediction: Floats, label: Floats) -> Floats:
        """Return the terms of labelled rows."""
        error, has_size = label - prediction, label != 0
        terms = self.expected(prediction, error, np.abs(error), error**2)
        terms[6] = has_size * np.abs(error) / np.maximum(np.abs(label), np.finfo(float).eps)
        terms[7] = has_size
        return terms

    def expected(
        self, prediction: Floats, error: Floats, absolute: Floats, squared: Floats
    ) -> Floats:
        """Return the terms of rows whose label is about `prediction + error`. They give no MAPE."""
        offset, none = prediction - self._origin, np.zeros(len(error))
        label, label_squared = offset + error, offset**2 + 2 * offset * error + squared
        return np.stack([none + 1, absolute, squared, label, label_squared, -error, none, none])

    def _with_slopes(self) -> dict[str, tuple[float, Floats]]:
        if not self._sums[0]:
            return {}
        (mse, by_mse), (mean, by_mean), (square, by_square) = map(self._ratio, (2, 3, 4))
        rmse = np.sqrt(mse)
        found = {"mae": self._ratio(1), "rmse": (rmse, by_mse / (2 * rmse or 1))}
        spread, by_spread = square - mean**2, by_square - 2 * mean * by_mean
        if spread > 1e-12 * (square + mse):
            found["r2"] = 1 - mse / spread, (by_spread * mse / spread - by_mse) / spread
        if self._sums[7]:
            found["mape"] = self._ratio(6, 7)
        return found | {"bias": self._ratio(5)}


class Ordering:
    """ROC AUC, in which a tie counts half, and average precision.

    The AUC's variance is that of DeLong, DeLong and Clarke-Pearson (1988). Past `resolution`
    distinct scores, they lose their last bits until they fit, which ties neighbours in any order.

    >>> tally = Ordering()
    >>> tally.add(np.array([0.1, 0.4, 0.35, 0.8]), np.array([0.0, 0.0, 1.0, 1.0]), np.ones(4))
    >>> [round(float(each.value), 3) for each in tally.metrics().values()]
    [0.75, 0.833]
    """

    def __init__(self, resolution: int = EXACT_SCORES) -> None:
        self._resolution = resolution
        self._scores: Floats = np.empty(0)
        self._totals: Floats = np.empty((2, 0))
        """For each score, the weight of its negatives and of its positives. Two more rows hold the
        squared weights, once there is a weight other than 1."""
        self._dropped_bits = 0

    def add(self, score: Floats, positive: Floats, weight: Floats) -> None:
        totals = np.stack([1 - positive, positive])
        if (weight != 1).any():
            totals = np.concatenate([totals * weight, totals * weight**2])
        self._include(score, totals)

    def merge(self, other: "Ordering") -> None:
        self._dropped_bits = max(self._dropped_bits, other._dropped_bits)
        self._include(other._scores, other._totals)

    def metrics(self) -> dict[str, MetricValue]:
        squares = self._totals[-2:]
        if not (found := self._with_effects()):
            return {}
        fewest = (self._totals[:2].sum(axis=1) ** 2 / squares.sum(axis=1)).min()
        if round(fewest, 6) < 1:
            return {}
        metrics = {}
        for name, (value, effects) in found.items():
            variance = float(np.vdot(squares, effects**2))
            # A handful of one class says little of its spread; Birnbaum's bound does not need it.
            if fewest < _FEW_OF_A_CLASS:
                variance = max(variance, value * (1 - value) / fewest)
            metrics[name] = MetricValue(value, variance)
        return metrics

    def effects(self, score: Floats, positive: Floats) -> dict[str, Floats]:
        """The rows are among those that were added."""
        place = positive.astype(np.intp), np.searchsorted(self._scores, self._coarse(score))
        return {name: effects[place] for name, (_, effects) in self._with_effects().items()}

    def _with_effects(self) -> dict[str, tuple[float, Floats]]:
        """Return each metric, with the effects of a negative and of a positive at each score."""
        negatives, positives = self._totals[:2]
        n, p = negatives.sum(), positives.sum()
        if min(n, p) <= 0:
            return {}
        # Counted from the highest score down, so that small sums there stay exact.
        false, true = np.cumsum(self._totals[:2, ::-1], axis=1)[:, ::-1]
        beaten, beaten_by = 1 - (false - negatives / 2) / n, (true - positives / 2) / p
        auc = positives @ beaten / p
        flagged = np.where(false + true > 0, false + true, 1)
        precision = true / flagged
        average = positives @ precision / p
        # A row counts in the precision at its own score, and at every lower one.
        pull = positives / flagged
        lowers, raises = np.cumsum(pull * precision), np.cumsum(pull * (1 - precision))
        return {
            "roc_auc": (auc, np.stack([(beaten_by - auc) / n, (beaten - auc) / p])),
            "average_precision": (average, np.stack([-lowers, raises + precision - average]) / p),
        }

    def _include(self, scores: Floats, totals: Floats) -> None:
        both, height = (self._totals, totals), max(len(self._totals), len(totals))
        self._scores = np.concatenate([self._scores, scores])
        self._totals = np.hstack([t if len(t) == height else np.vstack([t, t]) for t in both])
        self._merge_ties()
        while len(self._scores) > self._resolution:
            self._dropped_bits = max(self._dropped_bits + 1, 52 - self._resolution.bit_length())
            self._merge_ties()

    def _merge_ties(self) -> None:
        self._scores, index = np.unique(self._coarse(self._scores), return_inverse=True)
        self._totals = np.array([np.bincount(index, row) for row in self._totals], np.float64)

    def _coarse(self, scores: Floats) -> Floats:
        bits = np.ascontiguousarray(scores).view(np.int64)
        return (bits >> self._dropped_bits << self._dropped_bits).view(np.float64)


class Confusion:
    """Accuracy, precision, recall and F1: of the `positive` class, else the mean over classes.

    The mean covers the classes that occur or are predicted, and counts an undefined share as 0.

    >>> tally, said, truth = Confusion("spam"), np.array([0, 0, 1]), np.array([0, 1, 1])
    >>> tally.add(["ham", "spam"], said, truth, weight=np.array([4.0, 1.0, 3.0]))
    >>> [float(tally.metrics()[name].value) for name in ("accuracy", "recall")]
    [0.875, 0.75]
    """

    def __init__(self, positive: str | None) -> None:
        self._positive = positive
        self._counts: dict[str, Floats] = {}

    def add(
        self,
        classes: Sequence[str],
        said: NDArray[np.intp],
        truth: NDArray[np.intp],
        weight: Floats,
        chance: Floats | float = 1.0,
    ) -> None:
        """Count rows, which belong to `truth` with some `chance`. Both index `classes`."""
        size, counted, is_right = len(classes), weight * chance, said == truth
        counts = [
            [np.bincount(c, v, size) for c, v in ((said, w * is_right), (said, w), (truth, w))]
            for w in (counted, counted * weight)
        ]
        self.add_counts(classes, np.array(counts))

    def add_counts(self, classes: Sequence[str], counts: Floats) -> None:
        """`counts` is 2 × 3 × classes: the sums of weights and of their squares, over the rows that
        were rightly given a class, that were given it, and that belong to it."""
        for name, own in zip(classes, counts.transpose(2, 0, 1), strict=True):
            if own.any():
                self._counts[name] = self._counts.get(name, 0.0) + own

    def merge(self, other: "Confusion") -> None:
        for name, counts in other._counts.items():
            self._counts[name] = self._counts.get(name, 0.0) + counts

    def metrics(self) -> dict[str, MetricValue]:
        if not self._counts:
            return {}
        hits, predicted, _ = self._of(sorted(self._counts)).sum(axis=2, keepdims=True)
        metrics = {"accuracy": _mean_share(hits, predicted)}
        hits, predicted, actual = self._of(self._averaged)
        if predicted.any():
            metrics["precision"] = _mean_share(hits, predicted)
        if actual.any():
            metrics["recall"] = _mean_share(hits, actual)
            # F1 = 2J / (1 + J), where the Jaccard index J is a plain share of rows.
            jaccard, variance = _shares(hits, predicted + actual - hits)
            variance = variance * (2 / (1 + jaccard) ** 2) ** 2
            # Each mistake costs two classes, so their errors are not independent.
            together = min(len(jaccard), 2) / len(jaccard)
            metrics["f1"] = MetricValue(
                (2 * jaccard / (1 + jaccard)).mean(), variance.mean() * together
            )
        return metrics

    def effects(
        self, classes: Sequence[str], said: NDArray[np.intp], truth: NDArray[np.intp]
    ) -> dict[str, Floats]:
        """The rows are among those that were added."""
        total_hits, total, _ = self._of(list(self._counts))[:, 0].sum(axis=1)
        hits, predicted, actual = self._of(classes)[:, 0]
        part, is_right = np.isin(classes, self._averaged) / len(self._averaged), said == truth

        def on_mean_share(trials: Floats, *tried: NDArray[np.intp]) -> Floats:
            """The effect on the mean of hits / trials, of rows that are trials of `tried`."""
            trials = np.where(trials > 0, trials, np.inf)
            gain, loss = part / trials, part * hits / trials**2
            return np.asarray(is_right * gain[said] - sum(loss[each] for each in tried))

        return {
            "accuracy": (is_right - total_hits / total) / total,
            "precision": on_mean_share(predicted, said),
            "recall": on_mean_share(actual, truth),
            "f1": 2 * on_mean_share(predicted + actual, said, truth),
        }

    @property
    def _averaged(self) -> list[str]:
        return sorted(self._counts) if self._positive is None else [self._positive]

    def _of(self, classes: Sequence[str]) -> Floats:
        """Return the hits, the predicted and the actual rows, each as 2 × classes."""
        return np.array([self._counts.get(name, np.zeros((2, 3))) for name in classes]).T


def _shares(hits: Floats, trials: Floats) -> tuple[Floats, Floats]:
    """Return shares and their Agresti–Coull variances, which stay above 0 at 0% and 100%.

    Both arguments hold the sums of weights, and then of their squares. Hits and misses may weigh
    differently, as where negatives were sampled, and the rarer kind's weight decides the variance.
    """

    def divided(above: Floats, below: Floats, otherwise: Floats | float) -> Floats:
        exists = below > 1e-9 * trials[0]
        return np.where(exists, above / np.where(exists, below, 1), otherwise)

    shares, misses = divided(hits[0], trials[0], 0), trials - hits
    of_any = divided(trials[1], trials[0], 1)
    of_a_hit, of_a_miss = divided(hits[1], hits[0], of_any), divided(misses[1], misses[0], of_any)
    rows = trials[0] / ((1 - shares) * of_a_hit + shares * of_a_miss)
    smoothed = (shares * rows + 2) / (rows + 4)
    return shares, smoothed * (1 - smoothed) / np.maximum(rows, 1)


def _mean_share(hits: Floats, trials: Floats) -> MetricValue:
    shares, variances = _shares(hits, trials)
    return MetricValue(shares.mean(), variances.mean() / len(shares))
