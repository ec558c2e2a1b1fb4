"""Business figures, against set bounds or a band learned from the reference."""

from driftgauge.checks.kpi.check import KpiCheck

CHECK = KpiCheck
