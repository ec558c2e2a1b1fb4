"""The `text` check: items that do not belong in their group, and drift in what texts are about."""

from driftgauge.checks.text.check import TextCheck as CHECK

__all__ = ["CHECK"]
