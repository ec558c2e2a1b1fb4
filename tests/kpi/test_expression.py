import pytest
from pydantic import ValidationError

from driftgauge.api.checks.kpi import KpiSpec
from driftgauge.checks.kpi.expression import parse
from driftgauge.errors import DataError

COLUMNS = ["amount", "Country", "user.age", 'a"b']


@pytest.mark.parametrize(
    ("text", "degree"),
    [
        ("avg(amount)", 0),
        ("count(*)", 1),
        ("100 * sum(amount) filter (where country = 'JP')", 1),
        ("count(distinct country)", 1),
        ("sum(amount) / nullif(count(*), 0)", 0),
        ("round(sum(amount)::double / 1000, 1)", 1),
        ("case when count(*) > 0 then sum(amount) / count(*) end", 0),
        ("quantile_cont(amount, 0.9) - min(amount)", 0),
    ],
)
def test_totals_are_told_from_averages(text, degree):
    assert parse(text, COLUMNS).degree == degree


@pytest.mark.parametrize(
    ("text", "depth"),
    [
        ("MAX(amount) / 1000", 0),
        ("quantile_cont(amount, 0.99) - min(amount)", 0),
        ("approx_quantile(amount, 1 - 0.05)", 0.05),
        ("percentile_cont(0.01) within group (order by amount)", 0.01),
        ("quantile(amount, [0.5, 0.9])[2]", 0.1),
        ("quantile_cont(amount, 0.75)", None),
        ("avg(greatest(amount, 0))", None),
        ("max(amount) * count(*)", None),
    ],
)
def test_extremes_are_told_from_other_aggregates(text, depth):
    assert parse(text, COLUMNS).depth == depth


def test_columns_resolve_by_any_case_path_or_quoting():
    text = 'avg(user.age + "a""b") filter (where COUNTRY = \'amount\') -- amount'
    assert parse(text, COLUMNS).columns == {"user.age", 'a"b', "Country"}


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("avg(amount", "not valid SQL"),
        ("avg(amont)", "did you mean 'amount'"),
        ("avg(amount), count(*)", "one aggregate"),
        ("avg(amount) from other", "one aggregate"),
        ("avg(amount) where amount > 1", "one aggregate"),
        ("avg(amount) union select 1", "one aggregate"),
        ("avg(amount); select 1", "one aggregate"),
        ("avg(amount); drop table staged", "one aggregate"),
        ("(select count(*) from 'other.csv')", "no subquery"),
        ("sum(amount) over ()", "window function"),
        ("max(columns(*))", "one aggregate"),
        ("avg(amount) + $1", "one aggregate"),
    ],
)
def test_anything_but_one_aggregate_is_refused(text, why):
    with pytest.raises(DataError, match=why):
        parse(text, COLUMNS)


MEAN = {"name": "a", "expression": "avg(x)"}


@pytest.mark.parametrize(
    ("metrics", "why"),
    [
        ([{"name": "a"}], "exactly one of expression, source"),
        ([{**MEAN, "source": {"uri": "a.csv", "query": "select 1"}}], "exactly one of"),
        ([{"name": "a", "source": {"uri": "a.csv"}}], "needs a query"),
        ([{**MEAN, "min": 2, "max": 1}], "must not be above max"),
        ([{**MEAN, "max": 0, "direction": "down"}], "contradicts max"),
        ([MEAN, MEAN], "2 KPIs are named 'a'"),
    ],
)
def test_conflicting_settings_are_refused(metrics, why):
    with pytest.raises(ValidationError, match=why):
        KpiSpec(metrics=metrics)
