"""The applicability domain: the region that a model's reference rows cover."""

from driftgauge.domain.domain import Domain

__all__ = ["Domain"]
