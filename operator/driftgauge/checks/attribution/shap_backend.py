"""`estimator: shap`: the same question, put to that library's KernelExplainer."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from driftgauge.checks.attribution.pool import Pool
from driftgauge.checks.attribution.sampling import Indices
from driftgauge.errors import needs_extra
from driftgauge.models.outputs import joined
from driftgauge.sources.values import Floats

_SPARE_COALITIONS = 32


def explain(
    pool: Pool, rows: Indices, places: Indices, hands: Indices, weights: Floats
) -> Iterator[tuple[Floats, Indices]]:
    """Yield what `kernel.explain` does, a row at a time."""
    with needs_extra("shap", "estimator: shap"):
        from shap import KernelExplainer

    for row, place, pair, weighted in zip(rows, places, hands, weights, strict=True):
        # The library draws its coalitions from NumPy's global generator.
        state = np.random.get_state()
        np.random.seed(place)
        try:
            with warnings.catch_warnings(action="ignore"):
                estimates, costs = zip(
                    *(
                        _against_hand(KernelExplainer, pool, row, hand, weight)
                        for hand, weight in zip(pair, weighted, strict=True)
                    ),
                    strict=True,
                )
        finally:
            np.random.set_state(state)
        yield np.stack(estimates)[None], np.array([sum(costs)])


def _against_hand(
    explainer: Any, pool: Pool, row: int, hand: Indices, weights: Floats
) -> tuple[Floats, int]:
    """The library takes only numbers, so it mixes row numbers, and the pool looks them up."""
    from shap.utils._legacy import DenseData  # What `shap.kmeans` returns: rows with weights.

    members = np.r_[row, hand]
    features, width = pool.values.shape[1], pool.outputs.shape[1]
    numbered = np.arange(len(members))[:, None] * (pool.values[members] != pool.values[row])
    cost = 0

    def predict(mixed: Floats) -> Floats:
        nonlocal cost
        cost += len(mixed)
        sources = members[mixed.astype(np.intp)]
        calls = np.split(sources, range(pool.call_rows, len(sources), pool.call_rows))
        outputs = [pool.ask((rows, 1) for rows in call.T) for call in calls]
        return np.nan_to_num(joined(outputs)[:, :width])

    names = [str(feature) for feature in range(features)]
    background = DenseData(numbered[1:].astype(float), names, None, weights.copy())
    values = explainer(predict, background).shap_values(
        np.zeros((1, features)),
        nsamples=4 * features + _SPARE_COALITIONS,
        l1_reg=False,  # Its default keeps only ten features.
        silent=True,
    )
    return np.reshape(values, (features, width)), cost
