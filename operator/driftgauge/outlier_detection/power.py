"""Make skewed columns about normal, so that a Gaussian does not call a long tail strange."""

from collections.abc import Callable

import numpy as np

from driftgauge.outlier_detection.encoding import Matrix
from driftgauge.sources.values import Flags, Floats

_SKEWED = 1.0
_UNIT_QUANTILE = 0.01


class PowerTransform:
    """Transforms the continuous columns whose skewness exceeds 1, and standardises them again."""

    def __init__(self, points: Matrix, continuous: Flags) -> None:
        self._columns = {}
        for index in np.flatnonzero(continuous & (np.ptp(points, axis=0) > 0)):
            values = points[:, index]
            skewness = (((values - values.mean()) / values.std()) ** 3).mean()
            if abs(skewness) > _SKEWED:
                self._columns[index] = _unskewing(values, np.sign(skewness))

    def apply(self, points: Matrix) -> Matrix:
        points = points.copy()
        for index, unskew in self._columns.items():
            points[:, index] = unskew(points[:, index])
        return points


def _unskewing(values: Floats, sign: float) -> Callable[[Floats], Floats]:
    """Fit Yeo–Johnson to the distance from a column's short end, where it is close to Box–Cox.

    The power stays in [0, 1]. A negative one has a ceiling, under which a wild value would hide.
    """
    from scipy.stats import yeojohnson, yeojohnson_normmax

    origin = values.min() if sign > 0 else values.max()
    gaps = np.abs(values - origin)
    unit = np.quantile(gaps[gaps > 0], _UNIT_QUANTILE)
    power = np.clip(yeojohnson_normmax(gaps / unit), 0, 1)
    transformed = yeojohnson(gaps / unit, power)
    mean, deviation = transformed.mean(), transformed.std()
    return lambda others: (yeojohnson(sign * (others - origin) / unit, power) - mean) / deviation
