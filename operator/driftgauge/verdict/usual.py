"""Learn what is usual for many measurements at once, from the reference's own windows.

Arrays are `[windows, tests]`, with NaN where a window lacks a measurement. Each test gets the
calendar pattern that its history supports, and the variance between windows that is left once
that pattern, sampling noise and past incidents are taken out.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from numpy.typing import ArrayLike, NDArray

from driftgauge.serialization import Array, Plain
from driftgauge.sources.batching import in_parallel
from driftgauge.sources.values import Floats
from driftgauge.verdict import calendar

ENOUGH_WINDOWS = 7
"""A reference shows how windows differ once it has this many: every weekday once."""
_FEWEST_FOR_SCATTER = 3
"""With fewer windows no scatter is estimated, and only sampling noise counts."""
_INCIDENT_DEVIATIONS = 5
"""A reference window this many robust deviations out is an incident, and teaches nothing."""
_PRECEDENTS = 3
"""A deviation that this many reference windows reached, as holidays do, is allowed."""
_WANDERING_INFLATION = 4
"""The variance of a level that wanders is taken as this many times what the reference shows."""
_PATTERN_EVIDENCE = 4
"""By how much a calendar pattern's BIC must beat that of the plain mean."""
_VALUES_AT_ONCE = 200_000


@dataclass(frozen=True)
class Expectation:
    """What `Usual` expects of one window. Its other fields are those of `Usual`."""

    value: Floats
    """NaN for a test with no history."""
    leverage: Floats
    """The variance of `value`, in units of one reference window's variance."""
    between: Floats
    sampling: Floats
    scatter: Floats
    degrees: Floats
    lowest: Floats
    highest: Floats

    @classmethod
    def stacked(cls, parts: Sequence["Expectation"], width: int) -> "Expectation":
        """Return the tests of all `parts`, in rows of `width`."""
        fields = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(*(np.concatenate(arrays).reshape(-1, width) for arrays in fields))


class Usual(Plain):
    """For each test: its expected value on the calendar, and how far windows stray from it."""

    terms: list[int]
    """The calendar terms in use."""
    coefficients: Array
    """`[terms, tests]`."""
    covariances: Array
    """`[patterns, terms, terms]`: the coefficients' covariance, per unit of variance."""
    pattern: Array
    between: Array
    """The variance between windows that sampling does not explain."""
    sampling: Array
    """The mean sampling variance of a reference window; NaN for a test with no history."""
    scatter: Array
    """The observed variance around the pattern, which has `degrees` degrees of freedom."""
    degrees: Array
    coverage: Array
    """The share of the windows that inform the test."""
    lowest: Array
    highest: Array
    """The deviations that three reference windows, incidents included, reached."""

    def at(self, start: datetime | None) -> Expectation:
        """Return what is expected of a window that starts then, on the local clock."""
        terms = calendar.terms([start])[0, self.terms]
        return Expectation(
            np.where(np.isnan(self.sampling), np.nan, terms @ self.coefficients),
            (self.covariances @ terms @ terms)[self.pattern] / self.coverage,
            self.between,
            self.sampling,
            self.scatter,
            self.degrees,
            self.lowest,
            self.highest,
        )


@dataclass(frozen=True)
class _Pattern:
    terms: list[int]
    design: Floats
    solver: Floats
    rank: int


def learn(
    values: ArrayLike, variances: ArrayLike, starts: calendar.Starts, floor: ArrayLike = 0.0
) -> Usual:
    """Learn from the reference's windows, oldest first.

    `variances` are the values' sampling variances. A window counts as an incident only where it
    strays by more than `floor`, the smallest change that matters.
    """
    history = np.atleast_2d(np.asarray(values))
    noise = np.broadcast_to(np.asarray(variances), history.shape)
    floors = np.broadcast_to(np.asarray(floor, float), history.shape[1])
    patterns = _supported_patterns(starts)
    step = max(1, _VALUES_AT_ONCE // len(starts))

    def learn_some(at: int) -> dict[str, NDArray[np.generic]]:
        some = slice(at, at + step)
        return _learn_tests(history[:, some], noise[:, some], floors[some], patterns)

    parts = list(in_parallel(learn_some, range(0, max(1, history.shape[1]), step)))
    chosen = {index for part in parts for index in np.unique(part["pattern"])}
    terms = sorted({0, *(term for index in chosen for term in patterns[index].terms)})
    for part in parts:
        part["coefficients"] = part["coefficients"][terms]
    learned = {name: np.concatenate([part[name] for part in parts], axis=-1) for name in parts[0]}
    covariances = np.zeros((len(patterns), calendar.TERMS, calendar.TERMS))
    for covariance, pattern in zip(covariances, patterns, strict=True):
        covariance[np.ix_(pattern.terms, pattern.terms)] = pattern.solver @ pattern.solver.T
    return Usual(terms=terms, covariances=covariances[:, terms][:, :, terms], **learned)


def _supported_patterns(starts: calendar.Starts) -> list[_Pattern]:
    terms = calendar.terms(starts)
    supported: list[_Pattern] = []
    for chosen in calendar.patterns(starts):
        design = terms[:, chosen]
        rank = int(np.linalg.matrix_rank(design))
        if not supported or len(starts) >= max(2 * rank, rank + 4):
            solver = np.asarray(np.linalg.pinv(design, rcond=1e-9), float)
            supported.append(_Pattern(chosen, design, solver, rank))
    return supported


def _learn_tests(
    history: Floats, noise: Floats, floors: Floats, patterns: list[_Pattern]
) -> dict[str, NDArray[np.generic]]:
    present = np.isfinite(history) & np.isfinite(noise)
    history, noise = np.where(present, history.astype(float), np.nan), noise.astype(float)
    kept, guess = present.copy(), _mean(history, present)
    chosen, coefficients, fitted = _best_fit(history, kept, guess, patterns)

    def fit_again(tests: NDArray[np.intp]) -> None:
        found = _best_fit(history[:, tests], kept[:, tests], fitted[:, tests], patterns)
        chosen[tests], coefficients[:, tests], fitted[:, tests] = found

    # An incident can hide a pattern, and a weekend can pass for an incident, so take turns.
    tests = np.arange(len(floors))
    for turn in range(3):
        if turn:
            fit_again(tests)
        strays = _incidents(history[:, tests] - fitted[:, tests], noise[:, tests], floors[tests])
        previous, kept[:, tests] = kept[:, tests], present[:, tests] & ~strays
        if (kept[:, tests] == previous).all():
            break
        # A test that keeps all its windows, as most do, has its final fit.
        tests = tests[~(kept[:, tests] & previous).all(axis=0)]
    for _ in range(0 if kept.all() else 4):
        fit_again(tests[~kept[:, tests].all(axis=0)])

    deviations = history - fitted
    residuals = np.where(kept, deviations, 0.0)
    count = kept.sum(axis=0)
    degrees = count - np.array([pattern.rank for pattern in patterns])[chosen]
    degrees = np.where(count >= _FEWEST_FOR_SCATTER, np.maximum(degrees, 1), 0)
    squares = (residuals**2).sum(axis=0)
    scatter = squares / np.maximum(degrees, 1)
    sampling = np.where(count > 0, _mean(noise, kept), np.nan)
    between = np.where(degrees > 0, np.maximum(scatter - sampling, 0.0), 0.0)
    # A slow wander has not shown its whole range yet, unless a year of it was seen.
    lagged = (residuals[1:] * residuals[:-1]).sum(axis=0)
    wanders = lagged * np.sqrt(count) > 2 * squares
    wanders &= ~np.array([calendar.is_seasonal(pattern.terms) for pattern in patterns])[chosen]
    lowest, highest = _precedents(deviations, present)
    inflated = np.where(wanders, _WANDERING_INFLATION * between, between)
    return {
        "coefficients": coefficients,
        "pattern": chosen.astype(np.int8),
        "between": inflated,
        "sampling": sampling,
        "scatter": scatter + inflated - between,
        # On fewer degrees Student's tails are so long that even a gross fault would pass.
        "degrees": np.where(degrees > 0, np.maximum(degrees, ENOUGH_WINDOWS - 1), 0),
        "coverage": np.maximum(count, 1) / len(history),
        "lowest": lowest,
        "highest": highest,
    }


def _best_fit(
    history: Floats, kept: NDArray[np.bool_], guess: Floats, patterns: list[_Pattern]
) -> tuple[NDArray[np.intp], Floats, Floats]:
    """Choose each test's pattern by BIC. `guess` stands in for the windows that are left out."""
    level = _mean(history, kept)
    centred = np.where(kept, history, guess) - level
    count = np.maximum(kept.sum(axis=0), 1)
    tests = history.shape[1]
    scores, solutions = [], []
    # Rounding must not pass for a better fit.
    negligible = 1e-12 * (centred**2).sum(axis=0) + 1e-24 * level**2 + 1e-300
    for index, pattern in enumerate(patterns):
        solved = pattern.solver @ centred if index else np.zeros((1, tests))
        errors = (centred - pattern.design @ solved) * kept
        squares = np.einsum("wt,wt->t", errors, errors)
        score = count * np.log(squares + negligible) + pattern.rank * np.log(count)
        if index:
            enough = count >= max(2 * pattern.rank, pattern.rank + 4)
            score = np.where(enough, score + _PATTERN_EVIDENCE, np.inf)
        scores.append(score)
        solutions.append(solved)
    chosen = np.argmin(scores, axis=0)
    # No term after the patterns' last is ever used, and with segments there are very many tests.
    terms = 1 + max(max(pattern.terms) for pattern in patterns)
    coefficients, design = np.zeros((terms, tests)), np.zeros((len(history), terms))
    for index, (pattern, solved) in enumerate(zip(patterns, solutions, strict=True)):
        coefficients[pattern.terms] += solved * (chosen == index)
        design[:, pattern.terms] = pattern.design
    coefficients[0] += level
    return chosen, coefficients, design @ coefficients


def _incidents(deviations: Floats, noise: Floats, floors: Floats) -> NDArray[np.bool_]:
    """Mark the windows that stray far from the rest: at most a tenth, or one of seven."""
    allowed = (len(deviations) + 3) // 10
    distance = np.abs(deviations - median(deviations))
    far = distance > np.fmax(_INCIDENT_DEVIATIONS * np.sqrt(noise), floors)
    some = np.flatnonzero(far.any(axis=0))
    spread = 1.4826 * median(distance[:, some])
    far[:, some] &= distance[:, some] > _INCIDENT_DEVIATIONS * spread
    crowded = np.flatnonzero(far.sum(axis=0) > allowed)
    order = np.argsort(np.where(far[:, crowded], -distance[:, crowded], 0), axis=0, kind="stable")
    far[order[allowed:], crowded] = False
    return np.asarray(far)


def _precedents(deviations: Floats, present: NDArray[np.bool_]) -> Floats:
    """Return the largest fall and the largest rise that `_PRECEDENTS` windows reached."""
    if len(deviations) < _PRECEDENTS:
        return np.zeros((2, deviations.shape[1]))
    ordered = np.sort(np.where(present, deviations, 0.0), axis=0)
    return np.array([np.minimum(ordered[_PRECEDENTS - 1], 0), np.maximum(ordered[-_PRECEDENTS], 0)])


def _mean(values: Floats, kept: NDArray[np.bool_]) -> Floats:
    return np.asarray(np.where(kept, values, 0.0).sum(axis=0) / np.maximum(kept.sum(axis=0), 1))


def median(values: Floats) -> Floats:
    """The median of each column's numbers; unlike `np.nanmedian`, quick and quiet on gaps."""
    count = (~np.isnan(values)).sum(axis=0)
    middle = np.stack([np.maximum(count - 1, 0) // 2, count // 2])
    return np.asarray(np.take_along_axis(np.sort(values, axis=0), middle, axis=0).mean(axis=0))
