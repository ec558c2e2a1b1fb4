"""The settings of the `outliers` check."""

from typing import Literal, Self

from pydantic import Field, model_validator

from driftgauge.api.base import Name
from driftgauge.api.checks.base import CheckSpec

Method = Literal[
    "auto", "knn", "lof", "ocsvm", "iforest", "gaussian", "multivariate-gaussian", "pca"
]

_METHODS_THAT_READ = {
    "neighbors": ("auto", "knn", "lof"),
    "nu": ("ocsvm",),
    "threshold": ("lof", "ocsvm", "iforest"),
}


class OutliersSpec(CheckSpec):
    """Which rows lie outside the model's applicability domain, and whether more do than usual.

    `minChange` is the rise in `2·asin(√share)` of the share outside, 0.1 by default.
    """

    method: Method = "auto"
    """How rows are scored. `auto` combines `knn` and `iforest`."""
    top: int = Field(20, ge=0, le=20_000)
    """How many of the strangest rows a result lists."""
    neighbors: int = Field(5, ge=1, le=200)
    """How many nearest reference rows `auto`, `knn` and `lof` look at."""
    nu: float = Field(0.1, gt=0, lt=1)
    """The share of reference rows that `ocsvm` may leave outside its boundary."""
    quantile: float = Field(0.997, ge=0.5, le=1)
    """The share of reference rows that the threshold keeps inside."""
    threshold: Literal["quantile", "native"] = "quantile"
    """`native` takes scikit-learn's own cut-off for `lof`, `ocsvm` or `iforest`."""
    anomaly_label: Name | None = None
    """A column that is 1 or true for known anomalies. The domain is then learned from the other
    rows, and the threshold is the one with the best F1."""

    @model_validator(mode="after")
    def _no_setting_goes_unread(self) -> Self:
        changed = {name for name, value in self if value != OutliersSpec.model_fields[name].default}
        for name, methods in _METHODS_THAT_READ.items():
            if name in changed and self.method not in methods:
                raise ValueError(
                    f"{name}: {getattr(self, name)} needs method {' or '.join(methods)}"
                )
        if len(changed & {"quantile", "threshold", "anomaly_label"}) > 1:
            raise ValueError(
                "quantile, threshold: native and anomalyLabel each set the threshold; keep one"
            )
        return self
