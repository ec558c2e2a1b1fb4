"""The one rule. A value has moved when its change from the expected value is

1. beyond chance, after Bonferroni's correction for all the tests of the call;
2. beyond the usual: by Student's t on sampling plus between-window variance, and further than
   three of the reference's own windows went;
3. at least `min_change`.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtr, stdtrit

from driftgauge.sources.values import Floats
from driftgauge.verdict.usual import Expectation

Direction = Literal["down", "up", "both"]
Tests = tuple[int | NDArray[np.intp], ...] | slice
"""An index that picks some tests."""

_AS_GOOD_AS_NORMAL = 1e6
_ROUNDING = 1e-9
# Sampling noise is known in advance, but could be hiding some variance between the windows.
_KNOWN_SAMPLING = 0.3


@dataclass(frozen=True)
class Verdict:
    """One entry for each test. A test that lacks a value or a history is NaN and has not moved."""

    usual: Expectation
    change: Floats
    deviation: Floats
    """The standard deviation of `change` when nothing is wrong."""
    variances: Floats
    """The part of its square that is this window's own sampling."""
    floor: Floats
    """The smallest change that matters."""
    _least_fall: Floats
    _least_rise: Floats
    _correction: Floats
    """What turns the chance of one tail into a p-value corrected for all the tests."""
    _alpha: float
    eligible: NDArray[np.bool_] | None = None
    """The tests that findings may name, where those are not the ones that moved."""

    @property
    def expected(self) -> Floats:
        return self.usual.value

    def naming(self, eligible: NDArray[np.bool_]) -> "Verdict":
        """Return the same verdict, in which findings may name only the `eligible` tests."""
        return replace(self, eligible=eligible)

    @property
    def named(self) -> NDArray[np.bool_]:
        return self.moved if self.eligible is None else self.eligible

    @cached_property
    def moved(self) -> NDArray[np.bool_]:
        large = (self.change > self._least_rise) | (-self.change > self._least_fall)
        tests = large.nonzero()
        large[tests] = self._p_values(tests) < self._alpha
        return large

    @cached_property
    def size(self) -> Floats:
        """The change in standard deviations, for ordering findings."""
        return np.abs(self.change) / self.deviation

    @cached_property
    def lower(self) -> Floats:
        """Below this a value has moved; -inf where a fall does not count."""
        return np.asarray(self.band(slice(None))[0])

    @cached_property
    def upper(self) -> Floats:
        """Above this a value has moved; inf where a rise does not count."""
        return np.asarray(self.band(slice(None))[1])

    def band(self, tests: Tests) -> Floats:
        """Return `lower` and `upper` for some tests only: Student's quantiles are slow."""
        tail = self._alpha / self._correction[tests]
        chance = -stdtrit(self._degrees(tests), tail) * self.deviation[tests]
        fall, rise = self._least_fall[tests], self._least_rise[tests]
        reach = np.array([-np.maximum(chance, fall), np.maximum(chance, rise)])
        return np.asarray(self.expected[tests] + reach)

    def least_p_values(self, firsts: NDArray[np.intp]) -> Floats:
        """Return the p-value of the largest change in each run of tests along the last axis."""
        counts = ~np.isinf(np.where(self.change > 0, self._least_rise, self._least_fall))
        size = self.size * counts
        largest = np.fmax.reduceat(size, firsts, axis=-1)
        lengths = np.diff(firsts, append=size.shape[-1])
        leads = np.nonzero(size == np.repeat(largest, lengths, axis=-1))
        found = np.full(size.shape, np.nan)
        found[leads] = np.where(counts[leads], self._p_values(leads), 1.0)
        return np.asarray(np.fmin.reduceat(found, firsts, axis=-1))

    def _p_values(self, tests: Tests) -> Floats:
        """Return those of some tests, corrected for all the tests of the call."""
        tail = stdtr(self._degrees(tests), -np.abs(self.change[tests]) / self.deviation[tests])
        return np.asarray(np.minimum(tail * self._correction[tests], 1.0))

    def _degrees(self, tests: Tests) -> Floats:
        """Satterthwaite: only the variance that the reference's windows gave is uncertain."""
        usual = self.usual
        scatter, degrees = usual.scatter[tests], usual.degrees[tests]
        uncertain = scatter - _KNOWN_SAMPLING * np.minimum(scatter, usual.sampling[tests])
        estimated = np.maximum(uncertain * (1 + usual.leverage[tests]), 1e-300)
        gain = np.minimum(self.deviation[tests] ** 2, 2 * estimated) / estimated
        return np.where(degrees > 0, degrees * np.clip(gain**2, 1, 2), _AS_GOOD_AS_NORMAL)


def judge(
    usual: Expectation,
    values: ArrayLike,
    variances: ArrayLike,
    *,
    alpha: float,
    min_change: ArrayLike = 0.0,
    direction: Direction | ArrayLike = "both",
    weights: ArrayLike = 1.0,
    ideal: ArrayLike = np.nan,
) -> Verdict:
    """Judge one window's values, given their sampling variances.

    `min_change`, `direction`, `ideal` and `weights`, by which the tests share `alpha`, are one for
    all tests or one for each.
    """
    expected, leverage = usual.value, usual.leverage
    own = np.asarray(variances, float)
    variance = own + usual.between + (usual.between + usual.sampling) * leverage
    change = np.where(np.isfinite(variance), np.asarray(values, float) - expected, np.nan)

    rounding = _ROUNDING * np.abs(expected) + 1e-150
    floor = np.maximum(np.asarray(min_change, float), rounding)
    sides = np.asarray(direction)
    falls, rises = sides != "up", sides != "down"
    weight = np.asarray(weights, float)
    tails = weight * (1.0 * falls + rises)
    tested = (tails * ~np.isnan(change)).sum() or (tails * ~np.isnan(expected)).sum()
    least_fall = least_rise = floor
    if not np.isnan(ideal).all():
        # A move towards the ideal must pass the mirror image of the expected value.
        to_mirror = 2 * (np.asarray(ideal, float) - expected)
        least_fall, least_rise = floor + np.fmax(-to_mirror, 0), floor + np.fmax(to_mirror, 0)
    return Verdict(
        usual=usual,
        change=change,
        deviation=np.maximum(np.sqrt(variance), rounding / 100),
        variances=np.broadcast_to(own, change.shape),
        floor=floor,
        _least_fall=np.where(falls, np.maximum(least_fall, floor / 2 - usual.lowest), np.inf),
        _least_rise=np.where(rises, np.maximum(least_rise, floor / 2 + usual.highest), np.inf),
        _correction=np.broadcast_to(np.maximum(tested / weight, 1.0), change.shape),
        _alpha=alpha,
    )
