from typing import get_args

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError
from scipy.spatial.distance import cdist

from driftgauge.api.checks.outliers import Method, OutliersSpec
from driftgauge.errors import InsufficientDataError
from driftgauge.outlier_detection.copies import originals
from driftgauge.outlier_detection.domain import Domain, calibrate
from driftgauge.outlier_detection.encoding import Encoding
from driftgauge.outlier_detection.explanation import Explainer
from driftgauge.outlier_detection.nearest import NearestPoints

every_method = pytest.mark.parametrize("method", get_args(Method))


def fit(columns, method="knn"):
    rows = pa.table(columns)
    categorical = [field.name for field in rows.schema if pa.types.is_string(field.type)]
    encoding = Encoding.fit(rows, rows.column_names, categorical)
    return calibrate(rows, encoding, OutliersSpec(method=method))[0]


def inside(domain, **columns):
    return domain.inside(pa.table(columns)).tolist()


def mixed(rows, seed):
    random = np.random.default_rng(seed)
    size = random.normal(size=rows)
    return {
        "size": size,
        "weight": size + random.normal(0, 0.3, rows),
        "price": np.where(random.random(rows) < 0.1, np.nan, random.lognormal(size=rows)),
        "colour": random.choice(["red", "green", None], rows, p=[0.6, 0.3, 0.1]),
    }


@every_method
def test_the_share_of_clean_rows_outside_is_near_one_minus_the_quantile(method):
    outside = ~fit(mixed(3000, 0), method).inside(pa.table(mixed(6000, 1)))
    assert 0.001 < outside.mean() < 0.007


@every_method
def test_duplicates_and_constants_give_finite_scores(method):
    for values in ([1.0] * 60, [1.0] * 30 + [2.0] * 30):
        domain = fit({"a": values, "b": values}, method)
        assert np.isfinite(domain.score(pa.table({"a": [1, 1.5, 1e140], "b": [1, 1, 1]}))).all()
        assert inside(domain, a=[1.0], b=[1.0]) == [True]


@every_method
def test_any_change_in_a_constant_column_puts_a_row_outside(method):
    domain = fit({"x": np.linspace(-1, 1, 99) ** 3, "flag": [5] * 99, "site": ["a"] * 99}, method)
    verdicts = inside(domain, x=[0, 0, 0, 0], flag=[5, 5.001, None, 5], site=["a", "a", "a", "b"])
    assert verdicts == [True, False, False, False]


@pytest.mark.parametrize("scales", [[1], [1, 1, 1], [1e-5, 1e-5], [1] * 30, [1e6, 1, 1]])
def test_the_nearest_points_are_those_of_an_exact_search(scales):
    random = np.random.default_rng(0)
    indicators = np.eye(4)[random.integers(4, size=2500)]
    points = np.c_[3 + random.normal(size=(2500, len(scales))) * scales, indicators]
    known, new = points[:1200], points[1100:]
    continuous = np.arange(points.shape[1]) < len(scales)
    _, distances = NearestPoints(known, continuous).find(new, 5)
    exact = np.sort(cdist(new, known), axis=1)[:, :5]
    assert distances.mean(axis=1) == pytest.approx(exact.mean(axis=1), rel=1e-3)
    assert not distances[:100].min(axis=1).any()


def test_a_stored_domain_scores_the_same():
    domain, rows = Domain.fit(pa.table(mixed(200, 0)), ["size", "colour"], ["colour"]), mixed(50, 1)
    stored = Domain.model_validate_json(domain.model_dump_json())
    assert stored.score(pa.table(rows)).tolist() == domain.score(pa.table(rows)).tolist()


def test_missing_values_are_strange_only_where_the_reference_had_none():
    domain = fit(mixed(1000, 0))
    verdicts = inside(
        domain,
        size=[0, None, np.inf],
        weight=[0, 0, 0],
        price=[None, 1, 1],
        colour=[None, "red", "red"],
    )
    assert verdicts == [True, False, False]


def test_a_new_category_is_strange_unless_new_ones_are_normal():
    columns = {"x": np.linspace(0, 1, 200), "colour": ["red", "blue"] * 100}
    domain = fit({**columns, "token": [f"t{n}" for n in range(200)]})
    assert inside(domain, x=[0.5, 0.5], colour=["red", "mauve"], token=["u", "v"]) == [True, False]


def test_a_rare_combination_of_known_values_is_strange():
    x = np.random.default_rng(0).normal(size=1000) + np.tile([0, 20], 500)
    domain = fit({"x": x, "kind": ["low", "high"] * 500})
    assert inside(domain, x=[0, 20], kind=["low", "low"]) == [True, False]


def test_only_the_multivariate_gaussian_finds_a_broken_correlation():
    columns = {name: mixed(2000, 0)[name] for name in ("size", "weight")}
    point = {"size": [1.3], "weight": [-1.3]}
    assert inside(fit(columns, "gaussian"), **point) == [True]
    assert inside(fit(columns, "multivariate-gaussian"), **point) == [False]


@pytest.mark.parametrize("method", ["gaussian", "multivariate-gaussian"])
@pytest.mark.parametrize("sign", [1, -1])
def test_the_power_transform_sees_both_ends_of_a_skewed_column(method, sign):
    domain = fit({"price": sign * np.random.default_rng(0).lognormal(size=3000)}, method)
    # Untransformed, -0.5 is one deviation from the mean and 12 is five.
    prices = sign * np.array([-0.5, 0.2, 12, 500])
    assert inside(domain, price=prices) == [False, True, True, False]


def test_an_explanation_names_what_is_off_and_nothing_else():
    rows = {"size": [0, 0], "weight": [0, 0], "price": [900, 1], "colour": ["red", "mauve"]}
    price, colour = Explainer(fit(mixed(1000, 0))).explain(pa.table(rows))
    assert (price.features, colour.features) == (["price"], ["colour"])
    assert price.reason.startswith("price is 900, against ")
    assert colour.reason == "colour is 'mauve', which it never was in the reference"


@settings(max_examples=20)
@given(
    st.lists(st.none() | st.floats(), min_size=20, max_size=40), st.sampled_from(get_args(Method))
)
def test_scores_are_finite_whatever_the_numbers(values, method):
    column = pa.array(values, pa.float64())
    domain = fit({"x": column, "y": column[::-1]}, method)
    assert np.isfinite(domain.score(pa.table({"x": [0, 1e149, None], "y": [0, -1, 1]}))).all()
    assert np.isfinite(domain.threshold)


def test_a_handful_of_rows_is_no_domain():
    with pytest.raises(InsufficientDataError, match="needs 20 normal reference rows"):
        fit(mixed(19, 0))


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"threshold": "native"}, "needs method lof or ocsvm or iforest"),
        ({"method": "knn", "nu": 0.2}, "needs method ocsvm"),
        ({"method": "pca", "neighbors": 9}, "needs method auto or knn or lof"),
        ({"quantile": 0.9, "anomalyLabel": "y"}, "keep one"),
    ],
)
def test_a_setting_that_would_be_ignored_is_refused(fields, complaint):
    with pytest.raises(ValidationError, match=complaint):
        OutliersSpec.model_validate(fields)


def test_rows_that_repeat_by_chance_are_not_copies():
    codes = np.random.default_rng(0).integers(5, size=(3, 2000)).astype(float)
    rows = pa.table(dict(zip("abc", np.where(codes == 0, np.nan, codes), strict=True)))
    assert originals(rows, [*"abc"]).all()
