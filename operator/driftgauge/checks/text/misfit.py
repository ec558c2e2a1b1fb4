"""Score how badly each text fits its group. Pure; vectors have unit length.

A text's *fit* blends two cosines, three to one: with its reconstruction by a small PCA of the
group's other texts, and with its near neighbours among them. Its *fall* is how far the fit lies
below the group's median, and counts for more where another group would suit the text. The score is
the fall over a tolerance, so a score above 1 is a flag. The tolerance is the larger of two:

- chance: the spread of the group's fits, times the quantile at which all texts share `alpha`;
- size: most of the way from the group's median down to what an unrelated text would get.

Chance alone would flag every variant in a tidy group, and size alone half of a general store.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from driftgauge.checks.text.embedding import Vectors, unit

FEWEST_TEXTS = 5

_FOLDS = 15
_TEXTS_PER_COMPONENT = 30
_MOST_COMPONENTS = 8
# The very nearest is skipped, or two misplaced twins would vouch for each other.
_NEIGHBOURS = slice(1, 3)
_RIVAL_WEIGHT = 0.45
# Half a dozen fits say little about their spread, so the other groups count as this many more.
_BORROWED_TEXTS = 60
_LEAST_DEGREES = 20
_WAY_TO_UNRELATED = 0.73
_DECISIVE_FALL = 0.45
_LEAST_HEADROOM = 0.02
_UNRELATED_QUANTILE = 0.25
_UNRELATED_FACTOR = 1.7
_MAD_TO_DEVIATION = 1.4826
_TEXTS_AT_ONCE = 500

Floats = NDArray[np.float64]
Groups = Sequence[NDArray[np.intp]]


@dataclass(frozen=True)
class Misfits:
    """One entry for each text; NaN for those in no judged group."""

    fit: Floats
    typical: Floats
    """The median fit in the text's group."""
    score: Floats


def misfits(vectors: Vectors, groups: Groups, alpha: float, unrelated: float | None) -> Misfits:
    """`groups` hold indices into `vectors`, at least `FEWEST_TEXTS` each.

    `unrelated` is the cosine between unrelated texts, or None to estimate it: some encoders give
    them 0, and others 0.7.
    """
    centres = unit(np.array([vectors[members].mean(axis=0) for members in groups]))
    fit, typical, pull, score = np.full((4, len(vectors)), np.nan)
    for index, members in enumerate(groups):
        own = vectors[members]
        fit[members] = (3 * _reconstruction_fits(own) + _neighbour_fits(own)) / 4
        typical[members] = np.median(fit[members])
        pull[members] = _rival_pull(own, np.delete(centres, index, axis=0))

    judged = np.concatenate(groups)
    if unrelated is None:
        unrelated = _estimate_unrelated(vectors, centres, float(np.median(fit[judged])))
    fall, headroom = typical - fit, typical - unrelated
    # A loose group has little headroom and as much noise as any, so it takes some from the rest.
    headroom = (0.75 * headroom + 0.25 * np.median(headroom[judged])).clip(min=_LEAST_HEADROOM)
    pooled = _spread((fall / headroom)[judged])
    # The cap keeps a text that fits its own group from being flagged for fitting another too.
    evidence = fall + _RIVAL_WEIGHT * np.minimum(pull, 2 * fall).clip(min=0)
    quantile = -stdtrit(len(judged) + _LEAST_DEGREES, alpha / len(judged))
    for members in groups:
        room, weight = headroom[members[0]], len(members) / (len(members) + _BORROWED_TEXTS)
        variance = weight * _spread(fall[members]) ** 2 + (1 - weight) * (pooled * room) ** 2
        size = min(_WAY_TO_UNRELATED * room, _DECISIVE_FALL)
        score[members] = evidence[members] / max(quantile * np.sqrt(variance), size)
    return Misfits(fit, typical, score.round(4))


def _reconstruction_fits(vectors: Vectors) -> Vectors:
    """Return each vector's cosine with its reconstruction from a PCA that did not see it."""
    from sklearn.utils.extmath import randomized_svd

    components = min(len(vectors) // _TEXTS_PER_COMPONENT, _MOST_COMPONENTS, vectors.shape[1] // 4)
    fold = np.arange(len(vectors)) % (_FOLDS if components else len(vectors))
    rebuilt = np.empty_like(vectors)
    for held in (fold == index for index in np.unique(fold)):
        rebuilt[held] = centre = vectors[~held].mean(axis=0)
        if components:
            axes = randomized_svd(vectors[~held] - centre, components, n_iter=2, random_state=0)[2]
            rebuilt[held] += (vectors[held] - centre) @ axes.T @ axes
    return np.asarray((vectors * unit(rebuilt)).sum(axis=1))


def _neighbour_fits(vectors: Vectors) -> Vectors:
    fits = []
    for start in range(0, len(vectors), _TEXTS_AT_ONCE):
        cosines = vectors[start : start + _TEXTS_AT_ONCE] @ vectors.T
        np.fill_diagonal(cosines[:, start:], -np.inf)
        nearest_first = -np.partition(-cosines, range(_NEIGHBOURS.stop), axis=1)
        fits.append(nearest_first[:, _NEIGHBOURS].mean(axis=1))
    return np.concatenate(fits)


def _rival_pull(vectors: Vectors, rivals: Vectors) -> Vectors:
    """Return how much nearer each text is to some other group than its fellows usually are."""
    nearest = (vectors @ rivals.T).max(axis=1, initial=-1)
    return np.asarray(nearest - np.median(nearest))


def _estimate_unrelated(vectors: Vectors, centres: Vectors, typical: float) -> float:
    """Most texts are unrelated to most groups. Where there is one group, or all are alike, that
    fails, and an unrelated text is taken to lie a set factor further from 1 than a typical one."""
    seen = float(np.quantile(vectors[:2000] @ centres.T, _UNRELATED_QUANTILE))
    return min(seen, 1 - _UNRELATED_FACTOR * (1 - typical))


def _spread(falls: Floats) -> float:
    return _MAD_TO_DEVIATION * float(np.median(np.abs(falls)))
