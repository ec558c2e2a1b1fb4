"""Detectors: each is fitted on reference points and gives any point a score. Higher is stranger."""

from abc import ABC, abstractmethod

import numpy as np

from driftgauge.api.checks.outliers import OutliersSpec
from driftgauge.outlier_detection.encoding import Matrix
from driftgauge.outlier_detection.nearest import NearestPoints
from driftgauge.outlier_detection.power import PowerTransform
from driftgauge.sources.values import Flags, Floats

Scores = Floats

_SEED = 0
_FOLDS = 5
_EXPLAINED_VARIANCE = 0.9
_SMALLEST_VARIANCE = 1e-6


class Detector(ABC):
    """Fitted on creation. `continuous` tells the z-scores among the columns from the indicators."""

    native_threshold: float
    """scikit-learn's own cut-off on this score, for the detectors that have one."""

    def __init__(self, points: Matrix, continuous: Flags, settings: OutliersSpec) -> None:
        self.points = points
        self.continuous = continuous
        self.settings = settings
        self._fit()

    @abstractmethod
    def _fit(self) -> None: ...

    @abstractmethod
    def score(self, points: Matrix) -> Scores:
        """Return a finite score for each of some new points."""

    def held_out_scores(self) -> Scores:
        """Return the score of each fitted point, from a fit that did not see it."""
        fold = np.arange(len(self.points)) % _FOLDS
        scores = np.empty(len(fold))
        for index in range(_FOLDS):
            held = fold == index
            others = type(self)(self.points[~held], self.continuous, self.settings)
            scores[held] = others.score(self.points[held])
        return scores


class Neighbors(Detector):
    """The mean Euclidean distance to the nearest reference points."""

    def _fit(self) -> None:
        self._count = min(self.settings.neighbors, len(self.points) - 1)
        self._nearest = NearestPoints(self.points, self.continuous)

    def score(self, points: Matrix) -> Scores:
        return np.asarray(self._nearest.find(points, self._count)[1].mean(axis=1))

    def held_out_scores(self) -> Scores:
        # Each point finds itself too, at a distance of 0.
        distances = self._nearest.find(self.points, self._count + 1)[1]
        return np.asarray(distances.sum(axis=1) / self._count)


class LocalOutlierFactor(Detector):
    """The density around a point's neighbours over its own (Breunig et al., 2000); 1 is usual."""

    def _fit(self) -> None:
        from sklearn import neighbors

        # More copies of a point than it has neighbours would make its density infinite.
        distinct, copies = np.unique(self.points, axis=0, return_counts=True)
        kept = np.repeat(distinct, copies.clip(max=self.settings.neighbors), axis=0)
        if len(distinct) == 1:
            kept = self.points
        count = min(self.settings.neighbors, len(kept) - 1)
        self._estimator = neighbors.LocalOutlierFactor(count, novelty=True).fit(kept)
        self.native_threshold = -self._estimator.offset_

    def score(self, points: Matrix) -> Scores:
        return -np.asarray(self._estimator.score_samples(points))


class OneClassSvm(Detector):
    """One minus the weighted mean kernel to the support vectors (Schölkopf et al., 2001)."""

    def _fit(self) -> None:
        from sklearn.svm import OneClassSVM

        self._estimator = OneClassSVM(nu=self.settings.nu, gamma="auto").fit(self.points)
        # The weights sum to nu·n. Dividing by that makes fits of different sizes comparable.
        self._weight = self._estimator.dual_coef_.sum()
        # A copy of a support vector lies on the boundary, and the solver's noise must not move it.
        boundary = self._estimator.offset_[0] - self._estimator.tol
        self.native_threshold = float(1 - boundary / self._weight)

    def score(self, points: Matrix) -> Scores:
        return np.asarray(1 - self._estimator.score_samples(points) / self._weight)


class IsolationForest(Detector):
    """How few random cuts isolate a point (Liu et al., 2008), in (0, 1]."""

    def _fit(self) -> None:
        from sklearn import ensemble

        self._estimator = ensemble.IsolationForest(random_state=_SEED).fit(self.points)
        self.native_threshold = -self._estimator.offset_

    def score(self, points: Matrix) -> Scores:
        return -np.asarray(self._estimator.score_samples(points))


class Gaussian(Detector):
    """Minus the log of the product of per-feature densities, up to a constant.

    Numbers are normal after a power transform. A category has its share of the rows.
    """

    def _fit(self) -> None:
        self._power = PowerTransform(self.points, self.continuous)
        counts = (self.points[:, ~self.continuous] > 0).sum(axis=0)
        self._surprise = -np.log((counts + 1) / (len(self.points) + 1))

    def score(self, points: Matrix) -> Scores:
        z = self._power.apply(points)[:, self.continuous]
        holds_category = points[:, ~self.continuous] > 0
        return np.asarray((z**2).sum(axis=1) / 2 + holds_category @ self._surprise)


class MultivariateGaussian(Detector):
    """Half the squared Mahalanobis distance after a power transform: minus the log density, up to
    a constant. The covariance is shrunk (Ledoit and Wolf, 2004)."""

    def _fit(self) -> None:
        self._power = PowerTransform(self.points, self.continuous)
        transformed = self._power.apply(self.points)
        self._centre = transformed.mean(axis=0)
        self._whitening = whitening(transformed)

    def score(self, points: Matrix) -> Scores:
        white = (self._power.apply(points) - self._centre) @ self._whitening
        return np.asarray((white**2).sum(axis=1) / 2)


class Reconstruction(Detector):
    """The distance from the principal components that hold 90% of the variance."""

    def _fit(self) -> None:
        self._centre = self.points.mean(axis=0)
        covariance = np.atleast_2d(np.cov(self.points, rowvar=False, bias=True))
        variances, axes = np.linalg.eigh(covariance)
        variances, axes = variances[::-1], axes[:, ::-1]  # The largest first.
        needed = np.searchsorted(variances.cumsum(), _EXPLAINED_VARIANCE * variances.sum()) + 1
        # With every component kept, every point would be rebuilt exactly.
        varying = np.count_nonzero(np.ptp(self.points, axis=0))
        self._left_out = axes[:, min(needed, max(varying - 1, 0)) :]

    def score(self, points: Matrix) -> Scores:
        return np.asarray(np.linalg.norm((points - self._centre) @ self._left_out, axis=1))


def whitening(points: Matrix) -> Matrix:
    """Return the matrix that takes centred points to unit covariance, after shrinking theirs."""
    from sklearn.covariance import ledoit_wolf

    variances, axes = np.linalg.eigh(ledoit_wolf(points)[0])
    return np.asarray(axes / np.sqrt(variances.clip(min=_SMALLEST_VARIANCE)))


DETECTORS: dict[str, tuple[type[Detector], ...]] = {
    "auto": (Neighbors, IsolationForest),
    "knn": (Neighbors,),
    "lof": (LocalOutlierFactor,),
    "ocsvm": (OneClassSvm,),
    "iforest": (IsolationForest,),
    "gaussian": (Gaussian,),
    "multivariate-gaussian": (MultivariateGaussian,),
    "pca": (Reconstruction,),
}
