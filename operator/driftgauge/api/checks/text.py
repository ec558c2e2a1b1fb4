"""The settings of the `text` check."""

from driftgauge.api.checks.base import CheckSpec


class TextSpec(CheckSpec):
    """The settings of the `text` check."""
