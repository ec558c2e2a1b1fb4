"""Models as plain functions, and Shapley values by their definition."""

from itertools import product
from math import comb

import numpy as np
import pyarrow as pa

from driftgauge.api.checks.attribution import AttributionSpec
from driftgauge.checks.attribution.importance import Explainer


class Function:
    """Takes the place of a loaded model, and records the size of each call."""

    def __init__(self, function):
        self.function, self.calls = function, []

    def outputs(self, rows):
        self.calls.append(rows.shape)
        matrix = np.column_stack([column.to_numpy() for column in rows.columns])
        return self.function(matrix).reshape(len(rows), -1)


def table(matrix):
    return pa.table(list(matrix.T), names=[f"x{i}" for i in range(matrix.shape[1])])


def importances(model, reference, *windows, **settings):
    spec, rows = AttributionSpec(**settings), table(reference)
    explainer = Explainer(model, rows, rows.column_names, spec)
    return list(explainer.importances([table(window) for window in windows], spec.rows))


def exact_shares(function, background, rows):
    """Sum over every coalition, with the whole background."""
    count = rows.shape[1]
    values = 0
    for members in map(np.array, product([False, True], repeat=count)):
        mixed = np.where(members, rows[:, None], background[None]).reshape(-1, count)
        worth = function(mixed).reshape(len(rows), len(background), -1).mean(axis=1)
        size = members.sum()
        weights = [
            1 / comb(count - 1, size - 1) if member else -1 / comb(count - 1, size)
            for member in members
        ]
        values = values + worth[:, :, None] * weights / count
    return np.abs(values).sum(axis=(0, 1)) / np.abs(values).sum()
