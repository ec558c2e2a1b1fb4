"""The settings of the `performance` check."""

from driftgauge.api.checks.base import CheckSpec


class PerformanceSpec(CheckSpec):
    """The settings of the `performance` check."""
