"""Whether the model leans on the same features as in the reference."""

from driftgauge.checks.attribution.check import Attribution

CHECK = Attribution
