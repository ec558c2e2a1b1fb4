"""Judge one window's figures against the same figures in recent windows. Pure.

A figure has moved when it is further from its expected value than both its floor and

    sqrt(z² · sampling variance + t² · variance between windows)

`z` is the normal quantile for the false-alarm budget, so a steady figure has a tight bound. `t` is
Student's, because real swings have long tails. The rule knows nothing of columns. Arrays are
`[earlier windows, tests]`, oldest first, with NaN for what is absent or held out.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtrit

from driftgauge.sources.values import Flags, Floats
from driftgauge.verdict.calendar import are_months_apart

FEWEST_WINDOWS = 7
"""A figure with a shorter history is not judged: a week shows every weekday once."""
LONG_HISTORY = 56
"""Eight of each weekday, for windows of a day or more."""
SHORT_HISTORY = 28
"""A window that is shorter than a day is compared with this many of the latest,"""
HISTORY_DAYS = 28
"""and with the one at the same time of day on this many days."""
_TAIL_DEGREES = 10
"""Swings have the tails of Student's t with at most these degrees of freedom. On real flights,
bookings and baskets, 8 had 0.6 points fewer noisy days, and missed 3 points more hotel faults."""
_GROSS_BOUNDS = 2.0
_GROSS_FLOORS = 4.0
"""A gross change is twice the bound and four times the floor: for a share, from none to 9%. A
lasting change that is gross alerts for 14 days, so a new shop with 5% of the rows must not be."""
_LINGERING = 0.75
"""An open incident lasts while the change is this much of the bound, so it does not flicker."""
_NEAR_LATEST = 0.7
"""A value within this much of the bound from the latest window's is no news. Two windows
differ by √2 deviations, so much less would let a slight change that stays alert again."""
_OFTEN = 1 / 3
"""What alerts in this share of the windows is usual. A fault on one day in four still alerts."""
_HALF_LIFE = 3
"""The windows over which a wandering level forgets half of what it knew."""
_BETTER_FIT = 0.85
"""A richer forecast must cut the squared error to this, which chance seldom does in 56 windows."""
_LARGEST = 1e18
"""Beyond this, as a sentinel may be, a square overflows single precision."""
_TESTS_AT_ONCE = 1000
"""Keeps the working arrays in the processor's cache."""


@dataclass(frozen=True)
class Comparison:
    """One entry for each test. Without a history, the three numbers are NaN and the flags False."""

    expected: Floats
    lower: Floats
    """-inf where a fall does not count."""
    upper: Floats
    """inf where a rise does not count."""
    moved: Flags
    gross: Flags
    """Moved so far that it opens an incident."""
    lingering: Flags
    """Far enough out to keep an incident open, which takes less than `moved`."""

    def band(self, test: int | tuple[int, int]) -> Floats:
        """Return one test's expected value and bounds: the closer ones, where it only lingers."""
        expected, band = self.expected[test], np.array([self.lower[test], self.upper[test]])
        if self.lingering[test] and not self.moved[test]:
            band = expected + _LINGERING * (band - expected)
        return np.array([expected, *band])

    def could_show(self, broken: Floats | float) -> Flags:
        """Return whether the value that a gross fault would give lies outside the band.

        Where it does not, the result should say "could not judge" and not "ok".
        """
        return np.asarray((broken < self.lower) | (broken > self.upper))


def peers(starts: Sequence[datetime], start: datetime) -> Flags:
    """Mark the windows to compare with: those at the same time of day, once there are enough."""
    same_time = np.array([earlier.time() == start.time() for earlier in starts], bool)
    return same_time if same_time.sum() >= FEWEST_WINDOWS else np.ones(len(starts), bool)


def too_thin(history_variances: Floats, variances: Floats, is_quiet: Flags) -> Flags:
    """Mark the windows with under a quarter of this one's rows, as a sampled reference has.

    They blur the bound, so they are left out once two weeks of fuller ones can stand alone.
    """
    is_thin = history_variances > 4 * variances
    return np.asarray(is_thin & ((is_quiet & ~is_thin).sum(axis=0) >= 2 * FEWEST_WINDOWS))


def judge(
    history: Floats,
    history_variances: Floats,
    starts: Sequence[datetime],
    alerted: Flags,
    values: Floats,
    variances: Floats,
    start: datetime,
    *,
    floor: ArrayLike,
    direction: ArrayLike = "both",
    alpha: float = 0.01,
    weights: ArrayLike = 1.0,
    gross_floor: ArrayLike | None = None,
) -> Comparison:
    """Judge `values`, whose sampling variances are `variances`.

    `alerted` is `[earlier windows, tests]`, or `[earlier windows, 1]`. Those windows teach nothing
    unless they recur, but the latest of them keeps a slight change from alerting twice.
    `floor`, `direction` ("up", "down" or "both") and `weights`, by which the tests share `alpha`,
    are one for all tests or one for each. So is `gross_floor`, the least change that can be gross.
    Starts are on the local clock.
    """
    tests = len(values)
    alerted = np.broadcast_to(alerted, history.shape)
    learned = np.full((5, tests), np.nan)
    if len(starts) >= FEWEST_WINDOWS:
        calendar = _calendar(starts, start)
        for first in range(0, tests, _TESTS_AT_ONCE):
            some = slice(first, first + _TESTS_AT_ONCE)
            past, noise, was_alert = history[:, some], history_variances[:, some], alerted[:, some]
            is_quiet = np.isfinite(past) & ~was_alert & calendar.peers[:, None]
            past = np.where(too_thin(noise, variances[some], is_quiet), np.nan, past)
            learned[:, some] = _learn(past, noise, was_alert, calendar)
    expected, latest, scatter, sampling, count = learned
    count = np.fmax(count, 2)

    sides = np.asarray(direction)
    falls, rises = sides != "up", sides != "down"
    is_tested = np.isfinite(values + expected + variances)
    budget = np.sum(is_tested * np.asarray(weights) * (1.0 * falls + rises))
    tail = np.minimum(alpha * np.asarray(weights) / (budget or 1), alpha)
    normal, student = _quantiles(tail, count)

    between = np.maximum(scatter - sampling, 0)
    # Windows smaller than this one, as in a sampled reference, can hide both a swing and a bias.
    hidden = np.maximum(sampling - variances, 0) * np.sqrt(2 / count)
    chance = normal**2 * (variances + sampling / count) + student**2 * (between + hidden)
    bound = np.maximum(np.sqrt(chance), floor)

    lower = np.where(falls, np.minimum(expected - bound, latest - _NEAR_LATEST * bound), -np.inf)
    upper = np.where(rises, np.maximum(expected + bound, latest + _NEAR_LATEST * bound), np.inf)
    beyond = np.maximum(lower - values, values - upper)
    if gross_floor is None:
        gross_floor = _GROSS_FLOORS * np.asarray(floor)
    is_large = np.abs(values - expected) > gross_floor
    return Comparison(
        expected=expected,
        lower=np.where(np.isnan(bound), np.nan, lower),
        upper=np.where(np.isnan(bound), np.nan, upper),
        moved=beyond > 0,
        gross=(beyond > (_GROSS_BOUNDS - 1) * bound) & is_large,
        lingering=(beyond > (_LINGERING - 1) * bound) & (np.abs(values - expected) > floor),
    )


@dataclass(frozen=True)
class _Calendar:
    """What the starts alone decide. A matrix's last row is for the window being judged."""

    peers: Flags
    patterns: list[Floats]
    """`[peers + 1, peers]`: the other windows that are alike: all, by weekend, by weekday."""
    fading: Floats
    """`[peers + 1, peers]`: the weight of each earlier window in a wandering level."""


def _calendar(starts: Sequence[datetime], start: datetime) -> _Calendar:
    chosen = peers(starts, start)
    times = [*(starts[index] for index in np.flatnonzero(chosen).tolist()), start]
    weekday = tuple(time.weekday() for time in times)
    minute = tuple(60 * time.hour + time.minute for time in times)
    # In the first week of short windows the pattern is the time of day; later it is the weekday.
    is_first_week = len(set(minute)) > 1
    slots = [minute] if is_first_week else [tuple(day >= 5 for day in weekday), weekday]
    if are_months_apart(times):
        slots = [tuple(time.month for time in times)]
    return _Calendar(chosen, *_weights(*slots))


@lru_cache(maxsize=32)
def _weights(*slots: tuple[int, ...]) -> tuple[list[Floats], Floats]:
    """Return `patterns` and `fading`, given each window's slot in each pattern but the first."""
    age = np.arange(len(slots[0]))[:, None] - np.arange(len(slots[0]) - 1)
    alike = [True, *(np.equal.outer(slot, slot[:-1]) for slot in slots)]
    fading = np.where(age > 0, 0.5 ** (age / _HALF_LIFE), 0).astype(np.float32)
    return [(each & (age != 0)).astype(np.float32) for each in alike], fading


def _learn(history: Floats, variances: Floats, alerted: Flags, calendar: _Calendar) -> Floats:
    """Return `[5, tests]`, with NaN for a test whose history is too short.

    The five are the expected value, the level that the latest window showed, the squared error of
    the forecast, the mean sampling variance, and the number of windows that taught them.
    """
    is_present = np.isfinite(history) & np.isfinite(variances)
    present, columns = is_present[calendar.peers], np.arange(history.shape[1])
    trusted = _trusted(present, alerted[calendar.peers] & present, calendar.patterns[-1][:-1])
    weight = trusted.astype(np.float32)
    count = weight.sum(axis=0)

    # Centring first lets single precision, which is twice as fast, serve figures of any size.
    last = len(present) - 1 - present[::-1].argmax(axis=0)
    origin = history[calendar.peers][last, columns]
    past = np.where(trusted, history[calendar.peers] - origin, 0).clip(-_LARGEST, _LARGEST)
    past = _without_extremes(past.astype(np.float32), trusted)

    def error_of(forecast: Floats) -> Floats:
        errors = past - forecast[:-1]
        return np.asarray(np.einsum("wt,wt,wt->t", errors, errors, weight) / np.maximum(count, 1))

    def averaged(matrix: Floats, figures: Floats, prior: Floats | float) -> Floats:
        # The prior's tiny weight matters only where no window is alike.
        return np.asarray((matrix @ figures + 1e-4 * prior) / (matrix @ weight + 1e-4))

    # Each window is forecast without itself, so these are the errors of real forecasts.
    forecast = overall = averaged(calendar.patterns[0], past, 0.0)
    scatter = error_of(forecast)
    for pattern in calendar.patterns[1:]:
        candidate = averaged(pattern, past, overall)
        error = error_of(candidate)
        # In a few windows, chance alone often makes a pattern fit.
        is_better = error < _BETTER_FIT ** np.maximum(LONG_HISTORY / np.fmax(count, 1), 1) * scatter
        forecast = np.where(is_better, candidate, forecast)
        scatter = np.where(is_better, error, scatter)
    level = averaged(calendar.fading, (past - forecast[:-1]) * weight, 0.0)
    error = error_of(forecast + level)
    wanders = error < _BETTER_FIT * scatter
    expected = origin + forecast[-1] + wanders * level[-1]

    if calendar.peers.all():
        latest = origin + forecast[-1] - forecast[last, columns]
    else:
        latest = _reported_level(history, alerted & is_present, expected)
    sampling = np.where(trusted, variances[calendar.peers], 0).sum(axis=0) / np.maximum(count, 1)
    learned = [expected, latest, np.where(wanders, error, scatter), sampling, count]
    return np.where(count >= FEWEST_WINDOWS, learned, np.nan)


def _reported_level(history: Floats, alerted: Flags, expected: Floats) -> Floats:
    """Return how far from `expected` both the latest alert and the latest window are.

    This keeps a slight change in short windows from alerting anew at each time of day.
    """
    history, alerted = history[-SHORT_HISTORY:], alerted[-SHORT_HISTORY:]
    reported = history[-1 - alerted[::-1].argmax(axis=0), np.arange(history.shape[1])]
    level = np.clip(expected, np.minimum(reported, history[-1]), np.maximum(reported, history[-1]))
    return np.where(alerted.any(axis=0) & np.isfinite(level), level, expected)


def _trusted(present: Flags, alerted: Flags, alike: Floats) -> Flags:
    """Mark the windows that teach what is usual: the quiet ones, and alerts that recur.

    An alert recurs if alerts are frequent, or fill two or more, and most, of its calendar slot.
    """
    trusted = present & ~alerted
    some = np.flatnonzero(alerted.sum(axis=0) >= 2)
    present, alerted = present[:, some], alerted[:, some]
    others_alerted, others = alike @ alerted.astype(np.float32), alike @ present.astype(np.float32)
    on_calendar = (others_alerted >= 1) & (2 * others_alerted >= others)
    often = alerted.sum(axis=0) >= np.maximum(_OFTEN * present.sum(axis=0), FEWEST_WINDOWS)
    trusted[:, some] |= alerted & (on_calendar | often)
    return trusted


def _without_extremes(past: Floats, trusted: Flags) -> Floats:
    """Pull each test's highest and lowest value in to the next: one event is not a habit."""
    columns = np.arange(past.shape[1])
    for sign in (1, -1):
        signed = np.where(trusted, sign * past, -np.inf)
        extreme = signed.argmax(axis=0)
        signed[extreme, columns] = -np.inf
        runner_up = signed.max(axis=0)
        past[extreme, columns] = sign * np.where(np.isfinite(runner_up), runner_up, 0)
    return past


def _quantiles(tail: Floats, count: Floats) -> tuple[Floats, Floats]:
    """Return the normal and Student's quantiles. The latter are slow, so each is found once."""
    tails = np.unique(tail)
    which = tails.searchsorted(tail)
    table = -stdtrit(np.arange(1, _TAIL_DEGREES + 1), tails[:, None])
    degrees = np.minimum(count - 1, _TAIL_DEGREES).astype(np.intp)
    return -ndtri(tails)[which], table[which, degrees - 1]
