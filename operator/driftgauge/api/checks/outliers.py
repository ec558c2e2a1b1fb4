"""The settings of the `outliers` check."""

from driftgauge.api.checks.base import CheckSpec


class OutliersSpec(CheckSpec):
    """The settings of the `outliers` check."""
