"""Shares of rows on the scale where chance is the same for all of them: `2·asin(√share)`."""

import numpy as np
from numpy.typing import ArrayLike

from driftgauge.sources.values import Floats

A_TENTH_OF_THE_ROWS = 0.64
"""The rise on this scale from no rows to 10% of them."""


def stabilized(share: ArrayLike) -> Floats:
    """Return shares on that scale, where the variance of each is `1/rows`."""
    return np.asarray(2 * np.arcsin(np.sqrt(np.clip(share, 0, 1))))


def share_of(stable: ArrayLike) -> Floats:
    """Undo `stabilized`.

    >>> share_of(stabilized(0.25)).round(6).item()
    0.25
    """
    return np.asarray(np.sin(np.clip(stable, 0, np.pi) / 2) ** 2)


@np.errstate(divide="ignore", invalid="ignore")
def cautious_variance(stable: Floats, rows: Floats, expected: Floats, known_rows: Floats) -> Floats:
    """Return `1/rows`, raised where a count near zero makes that too bold.

    No hit where eight were expected is 5.7 deviations on this scale, but happens once in 3,000.
    The variance is raised until the deviation is that of the likelihood-ratio test against the
    `known_rows` that gave the `expected` value.
    """
    stable, rows, expected, known_rows = np.broadcast_arrays(stable, rows, expected, known_rows)
    variances, squares = np.array(1 / rows), (stable - expected) ** 2
    # Within one deviation there is nothing to correct, and that is where most shares lie.
    far = np.flatnonzero(squares > variances + 1 / known_rows)
    now, before = share_of(stable.take(far)), share_of(expected.take(far))
    rows, known_rows = rows.take(far), known_rows.take(far)
    pooled = (now * rows + before * known_rows) / (rows + known_rows)
    deviance = 2 * (rows * _divergence(now, pooled) + known_rows * _divergence(before, pooled))
    matching = squares.take(far) / deviance - 1 / known_rows
    variances.put(far, np.where(deviance > 1, np.fmax(matching, 1 / rows), 1 / rows))
    return variances


def rarity_bias(share: Floats, rows: Floats) -> Floats:
    """Return about how far below its true place a small share lands, on average, in so few rows.

    The form is a fit to the mean square root of a Poisson count.
    """
    hits = share * rows
    return np.asarray(2 * np.sqrt(share) * (1 - np.sqrt(hits / (hits + 0.75))))


def rarity_spread(share: Floats, rows: Floats) -> Floats:
    """Return by what factor the variance exceeds `1/rows` where only a hit or two is expected.

    The form is a fit to the variance of the square root of a Poisson count, which peaks at 1.3.
    """
    return np.asarray(1 + 0.65 * np.exp(-(np.log(np.maximum(share * rows, 1e-9) / 1.3) ** 2) / 1.1))


def _divergence(share: Floats, other: Floats) -> Floats:
    """Return Kullback and Leibler's, in which no rows add nothing."""
    sides = (share, other), (1 - share, 1 - other)
    return np.asarray(sum(own * np.log(np.fmax(own / theirs, 1e-300)) for own, theirs in sides))
