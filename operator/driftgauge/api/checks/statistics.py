"""The settings of the `statistics` check."""

from driftgauge.api.checks.base import CheckSpec


class StatisticsSpec(CheckSpec):
    """Summaries of each column; alerts on the schema and the row count.

    `minChange` is the relative change in the row count, 0.3 by default.
    """
