"""The estimator against exact answers, and what it costs."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lightgbm import LGBMClassifier
from numpy.testing import assert_allclose
from scipy.special import expit, softmax

from driftgauge.api.checks.attribution import AttributionSpec
from driftgauge.checks.attribution.importance import Explainer
from driftgauge.checks.attribution.pool import CALL_VALUES
from driftgauge.checks.attribution.ranking import ndcg, ndcg_interval
from driftgauge.checks.attribution.sampling import choose_rows
from tests.attribution.support import Function, exact_shares, importances
from tests.support.models import bank

FUNCTIONS = {
    "interactions": lambda x: x[:, 0] * x[:, 1] * x[:, 2] + np.maximum(x[:, 3], 0),
    "rare positives": lambda x: expit(x @ [2, 1, 0.5, 0.2] - 4),
    "three classes": lambda x: softmax(x[:, :3] * [3, 1, 0.5] + x[:, 3:] * [0, 1, 0], axis=1),
}


def normal(seed, *shape):
    return np.random.default_rng(seed).normal(size=shape)


@pytest.mark.parametrize(("estimator", "rows"), [("kernel", 400), ("shap", 120)])
@pytest.mark.parametrize("name", FUNCTIONS)
def test_shares_match_the_definition(name, estimator, rows):
    reference, window = normal(0, 400, 4), normal(1, rows, 4) + np.array([0.5, 0, 0, 0])
    [found] = importances(Function(FUNCTIONS[name]), reference, window, estimator=estimator)
    assert np.abs(found.shares - exact_shares(FUNCTIONS[name], reference, window)).sum() < 0.07


def test_the_bank_model_matches_interventional_tree_shap():
    import shap

    _, calls, _, features = bank()
    rows = calls[features].apply(lambda column: column.astype("category").cat.codes).to_numpy(float)
    trained = LGBMClassifier(n_estimators=40, verbose=-1).fit(rows, calls["subscribed"])
    reference, window = np.split(np.random.default_rng(0).permutation(rows)[:1000], 2)
    background = shap.maskers.Independent(reference, len(reference))
    oracle = shap.TreeExplainer(trained, background, "probability", "interventional")
    truth = np.abs(oracle.shap_values(window)).mean(axis=0)
    [found] = importances(Function(trained.booster_.predict), reference, window)
    assert np.abs(found.shares - truth / truth.sum()).sum() <= 0.07


@pytest.mark.parametrize(("estimator", "rows"), [("kernel", 1000), ("shap", 30)])
def test_many_features_all_matter_and_an_ignored_one_does_not(estimator, rows):
    weights = np.r_[np.linspace(1, 2, 14), 0]
    model = Function(lambda x: x @ weights)
    [found] = importances(model, normal(0, 500, 15), normal(1, rows, 15), estimator=estimator)
    assert_allclose(found.shares, weights / weights.sum(), rtol=3 / rows**0.5, atol=1e-9)


def test_an_ignored_feature_is_exactly_zero_among_interactions():
    [found] = importances(Function(FUNCTIONS["interactions"]), normal(0, 99, 6), normal(1, 99, 6))
    assert found.shares[4:].tolist() == [0, 0]


def test_a_feature_at_the_background_mean_keeps_little_of_the_noise():
    window = normal(1, 1000, 2) * [1, 0]
    [found] = importances(Function(lambda x: x.sum(axis=1)), normal(0, 5000, 2), window)
    assert found.shares[1] < 0.05


def test_one_feature_takes_all_and_a_constant_model_gives_none():
    [single] = importances(Function(np.sin), normal(0, 50, 1), normal(1, 50, 1))
    [flat] = importances(Function(lambda x: 0 * x[:, 0] + 3), normal(0, 50, 3), normal(1, 50, 3))
    assert (single.shares.tolist(), flat.shares.tolist()) == ([1], [0, 0, 0])


@pytest.mark.parametrize(("rows", "background", "error"), [(150, None, 0.1), (12, 64, 0.25)])
def test_calls_are_bounded_and_counted_with_200_features(rows, background, error):
    weights = 0.97 ** np.arange(200)
    model = Function(lambda x: x @ weights)
    [found] = importances(
        model, normal(0, 500, 200), normal(1, rows, 200), background_rows=background
    )
    assert max(map(np.prod, model.calls)) <= CALL_VALUES
    assert found.model_rows == sum(size for size, _ in model.calls)
    assert np.abs(found.shares - weights / weights.sum()).sum() < error


def test_the_background_is_scored_once():
    reference, window = normal(0, 500, 1), normal(1, 40, 1)
    model = Function(np.sin)
    tables = [pa.table({"x0": rows[:, 0]}) for rows in (reference, window)]
    explainer = Explainer(model, tables[0], ["x0"], AttributionSpec())
    assert all(found for table in tables for found in explainer.importances([table], 100))
    assert model.calls == [(500, 1), (40, 1)]


def test_small_windows_share_calls_and_do_not_affect_each_other():
    reference, windows = normal(0, 500, 4), [normal(seed, 5 + seed, 4) for seed in range(60)]
    model = Function(FUNCTIONS["rare positives"])
    together = importances(model, reference, *windows)
    assert len(model.calls) == 2
    assert together[:7] == [None] * 7
    [alone] = importances(model, reference, windows[40])
    assert_allclose(alone.shares, together[40].shares, rtol=1e-12)
    assert_allclose(alone.resampled, together[40].resampled, rtol=1e-9)
    assert alone.model_rows == together[40].model_rows


@given(st.integers(0, 999), st.integers(1, 300), st.integers(1, 300), st.integers(0, 7))
def test_chosen_rows_are_distinct_and_stand_for_about_all(seed, size, count, skew):
    chosen, weights = choose_rows(normal(seed, size, 1) ** skew, count)
    assert len(set(chosen)) == min(size, count)
    assert weights.min() >= 1
    assert count < 20 or weights.sum() == pytest.approx(size, rel=0.1)


def test_ndcg():
    linear = np.arange(20.0, 0, -1)
    assert ndcg(linear, np.r_[0, linear[1:]]) == pytest.approx(0.972, abs=5e-4)
    assert ndcg(linear, linear * 2) == ndcg(linear, 0 * linear) == ndcg(0 * linear, linear) == 1


@pytest.mark.parametrize("scale", [[1, 1, 1, 1, 1, 1], [0.5, 1, 1, 1.3, 1, 2]])
def test_the_interval_covers_the_exact_ndcg(scale):
    weights = np.array([1, 0.9, 0.85, 0.6, 0.55, 0.3])
    exact, covered = ndcg(weights, weights * scale), 0
    for seed in range(40):
        reference, window = normal(seed, 300, 6), normal(seed + 99, 300, 6) * scale
        before, now = importances(Function(lambda x: x @ weights), reference, reference, window)
        score = float(ndcg(before.shares, now.shares))
        low, high = ndcg_interval(score, before.resampled, now.resampled)
        assert low <= score <= high < low + 0.15
        covered += low <= exact <= high
    assert covered >= 36
