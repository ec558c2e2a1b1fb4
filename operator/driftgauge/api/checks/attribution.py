"""The settings of the `attribution` check."""

from typing import Literal

from pydantic import Field

from driftgauge.api.checks.base import CheckSpec


class AttributionSpec(CheckSpec):
    """Whether the model leans on the same features as in the reference."""

    ndcg_below: float = Field(0.9, ge=0, le=1)
    """Alert when the nDCG of the feature ranking falls below this."""
    estimator: Literal["kernel", "shap"] = "kernel"
    """`kernel` is the batched KernelSHAP; `shap` runs that library's KernelExplainer."""
    rows: int = Field(1000, ge=10, le=100_000)
    """How many rows of each window are explained."""
