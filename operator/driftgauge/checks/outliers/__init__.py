"""The `outliers` check: rows outside the applicability domain, and whether there are too many."""

from driftgauge.checks.outliers.check import OutliersCheck as CHECK

__all__ = ["CHECK"]
