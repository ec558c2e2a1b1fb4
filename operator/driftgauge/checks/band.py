"""The shared rule, for figures whose smallest change is a share of their usual value. Pure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from driftgauge.plain import Array, Plain
from driftgauge.verdict import rule
from driftgauge.verdict.wording import number

FEWEST_ROWS = 10
UNKNOWN_VARIATION = (
    "The reference has too few windows to show the usual variation, so a change must be twice "
    "minChange."
)


class Figure(NamedTuple):
    """One window's value."""

    value: float
    variance: float
    """What the choice of rows alone gives it."""
    rows: int | None = None
    """The rows that it averages over. None for a total, which fewer rows do not make noisier."""


@dataclass(frozen=True)
class Reading:
    """One figure against its band. A side that does not alert is infinite."""

    value: float
    expected: float
    lower: float
    upper: float
    moved: bool

    @property
    def size(self) -> float:
        """The change as a share of the expected value, for ordering findings."""
        return relative_change(self.value, self.expected)

    def describe(self) -> str:
        """Return the words after the figure's name.

        >>> Reading(0.015, 0.02, 0.018, 0.022, True).describe()
        'is 0.015, below 0.018; about 0.02 is usual'
        """
        side, bound = ("below", self.lower) if self.value < self.expected else ("above", self.upper)
        value, limit = told_apart(self.value, bound)
        return f"is {value}, {side} {limit}; about {number(self.expected)} is usual"


class Band(Plain):
    """What is usual for some named figures."""

    names: list[str]
    usual: rule.Usual
    shares: Array
    """Each figure's smallest change that matters."""
    rows: Array
    """The rows behind each figure in a reference window, as a harmonic mean; NaN for a total."""

    def read(
        self,
        figures: Mapping[str, Figure],
        start: datetime | None,
        alpha: float,
        directions: Mapping[str, rule.Direction],
    ) -> dict[str, Reading]:
        """Judge the figures that have a history and enough rows."""
        values, own, rows = _columns([figures], self.names)[:, 0]
        values[(rows < FEWEST_ROWS) & (rows < self.rows / 2)] = np.nan
        # A window with no conversion has no spread of its own, and one with a freak order has far
        # more than the reference knows of. Either would alert by chance on the smaller variance.
        inherited = self.usual.sampling * np.nan_to_num(self.rows / rows, nan=1.0)
        floors = self.shares * np.abs(self.usual.expected(start)) * (1 if self.usual.varies else 2)
        verdict = rule.judge(
            self.usual,
            values,
            np.fmax(own, inherited),
            start,
            alpha=alpha,
            min_change=floors,
            direction=[directions[name] for name in self.names],
        )
        parts = (values, verdict.expected, verdict.lower, verdict.upper, verdict.moved)
        return {
            self.names[index]: Reading(*(part[index].item() for part in parts))
            for index in np.flatnonzero(~np.isnan(verdict.change))
        }


def learn_band(
    history: Sequence[Mapping[str, Figure]],
    starts: Sequence[datetime | None],
    shares: Mapping[str, float],
) -> Band | None:
    """Learn from each reference window's figures. Return None where none of `shares` has any."""
    names = [name for name in shares if any(name in figures for figures in history)]
    if not names:
        return None
    held = [index for index, figures in enumerate(history) if figures.keys() & set(names)]
    values, variances, rows = _columns([history[index] for index in held], names)
    present = ~np.isnan(values)
    # One row shows no spread; all that such windows differ by counts as the usual variation.
    variances = np.nan_to_num(variances, nan=0.0, posinf=np.inf)
    floors = np.array([shares[name] for name in names])
    usual = rule.learn(
        values,
        variances,
        [starts[index] for index in held],
        floors * np.nanmedian(np.abs(values), axis=0),
    )
    typical = present.sum(axis=0) / np.where(present, 1 / rows, 0).sum(axis=0)
    return Band(names=names, usual=usual, shares=floors, rows=typical)


def relative_change(value: float, usual: float) -> float:
    return abs(value - usual) / abs(usual) if usual else np.inf


def told_apart(value: float, bound: float) -> tuple[str, str]:
    """Write two numbers with the digits that it takes to see that they differ.

    >>> told_apart(0.019996, 0.02)
    ('0.019996', '0.02')
    """
    digits = next((d for d in range(3, 15) if number(value, d) != number(bound, d)), 15)
    return number(value, digits), number(bound, digits)


def _columns(history: Sequence[Mapping[str, Figure]], names: list[str]) -> NDArray[np.float64]:
    """Return values, variances and rows, each windows × names, with NaN for what is absent."""
    absent = Figure(np.nan, np.nan)
    table = [[figures.get(name, absent) for name in names] for figures in history]
    return np.moveaxis(np.array(table, float), 2, 0)
