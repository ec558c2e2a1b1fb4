"""The settings of the `kpi` check."""

from typing import Literal

from pydantic import Field

from driftgauge.api.base import Name, Spec, Sql
from driftgauge.api.checks.base import CheckSpec
from driftgauge.api.sources import Source


class Kpi(Spec):
    """One business figure."""

    name: Name
    """The value of the `kpi` label."""
    expression: Sql | None = None
    """A SQL aggregate over the window's rows and labels."""
    source: Source | None = None
    """Another source, whose query gives the value."""
    min: float | None = None
    """Alert below this value."""
    max: float | None = None
    """Alert above this value."""
    direction: Literal["down", "up", "both"] = "both"
    """Which side of the learned band alerts."""


class KpiSpec(CheckSpec):
    """Business figures, against set bounds or a band learned from the reference."""

    metrics: list[Kpi] = Field(min_length=1, max_length=100)
    """The figures to collect."""
