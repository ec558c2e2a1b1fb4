"""The settings of the `drift` check."""

from pydantic import Field

from driftgauge.api.base import MAX_COLUMNS, Spec
from driftgauge.api.checks.base import CheckSpec


class DistanceBounds(Spec):
    """Distances above which a column alerts, whatever is usual."""

    ks: float | None = Field(None, ge=0, le=1)
    """The Kolmogorov–Smirnov statistic, for numeric columns."""
    wasserstein: float | None = Field(None, ge=0)
    """The Wasserstein distance in reference standard deviations, for numeric columns."""
    jensen_shannon: float | None = Field(None, ge=0, le=1)
    """The Jensen–Shannon distance, base 2."""
    psi: float | None = Field(None, ge=0)
    """The population stability index."""


class DriftSpec(CheckSpec):
    """Whether features and the prediction are distributed as in the reference.

    `minChange` is the change in `2·asin(√share)` of a share of rows, 0.15 by default.
    """

    multivariate: bool = True
    """Also test how columns move together, which finds a broken join."""
    max: DistanceBounds = DistanceBounds()
    """Bounds for every column."""
    features: dict[str, DistanceBounds] = Field({}, max_length=MAX_COLUMNS)
    """Bounds for single columns, by name. Each replaces the same bound in `max`."""
