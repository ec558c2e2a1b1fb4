"""Patterns by hour, weekday and season, as columns of a regression on a window's start."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import pairwise, product

import numpy as np

from driftgauge.sources.values import Floats

Starts = Sequence[datetime | None]

_WEEKEND = [1]
_WEEKDAYS = list(range(2, 8))
_DAILY_WAVES = list(range(8, 12))
_HOURS = list(range(12, 35))
_WEEKEND_HOURS = list(range(35, 58))
_YEARLY_WAVES = list(range(58, 64))
TERMS = 64

_UNDER_A_MONTH = timedelta(days=27)
_NEARLY_A_YEAR = timedelta(days=330)


def terms(starts: Starts) -> Floats:
    """Return a `[windows, TERMS]` matrix. Column 0 is the constant."""
    readings = ((s.weekday(), s.hour, s.timetuple().tm_yday) if s else (0, 0, 0) for s in starts)
    return np.array([_terms(*reading) for reading in readings])


@lru_cache(maxsize=64)
def _terms(weekday: int, hour: int, day: int) -> Floats:
    is_weekend, hours = weekday >= 5, hour == np.arange(1, 24)
    weekly = [1, is_weekend], weekday == np.arange(1, 7)
    daily = _waves(hour / 24, 2), hours, hours & is_weekend
    return np.concatenate([*weekly, *daily, _waves(day / 365.25, 3)])


def patterns(starts: Starts) -> list[list[int]]:
    """Return the sets of terms that these windows can support, the constant alone first."""
    known = [start for start in starts if start]
    weekly: list[list[int]] = [[]]
    daily: list[list[int]] = [[]]
    yearly: list[list[int]] = [[]]
    if len({start.weekday() for start in known}) == 7 and not are_months_apart(known):
        weekly += [_WEEKEND, _WEEKDAYS]
    # A change of the clocks alone gives two hours, but no pattern.
    if len({start.hour for start in known}) > 1 and known[-1] - known[0] >= timedelta(hours=18):
        daily += [_DAILY_WAVES, _HOURS] + [_HOURS + _WEEKEND_HOURS] * (len(weekly) > 1)
    if len({start.month for start in known}) == 12 and known[-1] - known[0] >= _NEARLY_A_YEAR:
        yearly += [_YEARLY_WAVES[:2], _YEARLY_WAVES[:4], _YEARLY_WAVES]
    return [[0, *week, *day, *year] for week, day, year in product(weekly, daily, yearly)]


def are_months_apart(starts: Sequence[datetime]) -> bool:
    """Return whether windows are so far apart that the weekday of their start means nothing."""
    return len(starts) > 1 and all(b - a > _UNDER_A_MONTH for a, b in pairwise(starts))


def is_seasonal(pattern: Sequence[int]) -> bool:
    return _YEARLY_WAVES[0] in pattern


def _waves(cycles: float, harmonics: int) -> Floats:
    angles = 2 * np.pi * cycles * np.arange(1, harmonics + 1)
    return np.array([np.sin(angles), np.cos(angles)]).T.ravel()
