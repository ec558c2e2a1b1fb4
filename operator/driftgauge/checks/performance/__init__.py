"""How good the predictions are: measured where labels exist, and estimated before they do."""

from driftgauge.checks.performance.check import PerformanceCheck

CHECK = PerformanceCheck
