"""KernelSHAP (Lundberg and Lee, 2017), batched over rows and cut down to what a mean needs.

A coalition's value is the model's output with the coalition's features taken from the explained
row and the rest from a background row. Each such pair of rows gets one chain of nested
coalitions, from none of the features to all. On a chain, KernelSHAP's least squares is solved
exactly by the differences between neighbours, which is also the permutation estimate of Štrumbelj
and Kononenko (2014). Every second chain holds the complements of the one before.

So a feature that the model ignores gets exactly zero, and one on which the two rows agree costs
no model row.
"""

from collections.abc import Iterator

import numpy as np

from driftgauge.checks.attribution.pool import Pool
from driftgauge.checks.attribution.sampling import Indices
from driftgauge.models.outputs import joined, widened
from driftgauge.sources.values import Floats

_ORDERS = 1021  # A prime, so that no stratum keeps meeting the same few orders.
_ROUNDING_ERROR = 1e-12


def explain(
    pool: Pool, rows: Indices, places: Indices, hands: Indices, weights: Floats
) -> Iterator[tuple[Floats, Indices]]:
    """Yield, for runs of `rows`, two estimates of their SHAP values and each row's model rows.

    `hands` and `weights` are (rows, 2, strata); estimates are (rows, 2, features, outputs).
    `places` numbers each row within its window, and picks its chains.
    """
    features, draws = pool.values.shape[1], hands[0].size
    forward = np.argsort(np.random.default_rng(0).random((_ORDERS, features)), axis=1)
    orders = np.stack([forward, forward[:, ::-1]], axis=1).reshape(-1, features)
    chains_in_a_call = max(1, pool.call_rows // max(features, pool.outputs.shape[1]))
    step = max(1, chains_in_a_call // draws)
    for first in range(0, len(rows), step):
        run = slice(first, first + step)
        chains = (places[run, None] * draws + np.arange(draws)).ravel() % len(orders)
        pairs = np.stack([np.repeat(rows[run], draws), hands[run].ravel(), chains])
        calls = np.split(pairs, range(chains_in_a_call, len(chains), chains_in_a_call), axis=1)
        walks = [_walk(pool, own, others, orders[chain]) for own, others, chain in calls]
        gains = joined([gain for gain, _ in walks]).reshape(*hands[run].shape, features, -1)
        cost = np.concatenate([cost for _, cost in walks])
        yield np.einsum("rhs,rhsfo->rhfo", weights[run], gains), cost.reshape(-1, draws).sum(axis=1)


def _walk(pool: Pool, rows: Indices, others: Indices, orders: Indices) -> tuple[Floats, Indices]:
    """Turn each of `others` into its row, feature by feature; return what each change adds."""
    differs = pool.values[rows] != pool.values[others]
    turn = np.empty_like(orders)
    np.put_along_axis(turn, orders, np.take_along_axis(differs, orders, 1).cumsum(axis=1), 1)
    # The pool knows the outputs at both ends of a chain; only the mixtures between are asked for.
    mixtures = np.maximum(differs.sum(axis=1) - 1, 0)
    asked = _ask_mixtures(pool, rows, others, turn, mixtures)
    width = asked.shape[1]

    starts = np.cumsum(mixtures + 2) - mixtures - 2
    path = np.empty((len(asked) + 2 * len(rows), width))
    between = np.ones(len(path), bool)
    between[starts] = between[starts + mixtures + 1] = False
    path[between] = asked
    path[starts] = widened(pool.outputs[others], width)
    path[starts + mixtures + 1] = widened(pool.outputs[rows], width)

    steps = np.diff(path, axis=0, prepend=0)
    steps[~(np.abs(steps) > _ROUNDING_ERROR * np.abs(path))] = 0  # And NaN, a refused mixture.
    return steps[starts[:, None] + turn] * differs[:, :, None], mixtures


def _ask_mixtures(
    pool: Pool, rows: Indices, others: Indices, turn: Indices, mixtures: Indices
) -> Floats:
    if not mixtures.any():
        return np.empty((0, pool.outputs.shape[1]))
    ends = np.column_stack([others, rows]).ravel()
    before = np.clip(turn.T - 1, 0, mixtures)
    counts = np.stack([before, mixtures - before], axis=2).reshape(len(before), -1)
    return pool.ask((ends, each) for each in counts)
