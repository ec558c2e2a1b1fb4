import numpy as np
import pytest

from driftgauge.checks.kpi.tail import Tail
from tests.kpi.test_kpi import SEGMENTED, history, kpis
from tests.support.conversions import at_day, day_of, statuses, traffic

HIGHEST = {"name": "highest", "expression": "max(amount)"}


def alerting(result):
    return {finding["labels"]["kpi"] for finding in result.findings}


def test_steady_extremes_are_judged_and_quiet_and_gross_faults_alert(tmp_path):
    expressions = {
        "highest": "max(amount)",
        "mirrored": "min(-amount)",
        "p99": "quantile_cont(amount, 0.99)",
        "lowest": "min(amount)",
    }
    rows = traffic(2, 70, rows=300)
    day = day_of(rows)
    rows.loc[rows.amount[day == 60].idxmax(), "amount"] *= 100
    rows.loc[day == 64, "amount"] *= 100
    rows.loc[day == 68, "amount"] /= 100
    metrics = [{"name": name, "expression": text} for name, text in expressions.items()]
    results = kpis(tmp_path, history(rows=300), rows, *metrics, alerts={"falseAlarmRate": 0.04})
    assert statuses(results[:60]) == ["ok"] * 60
    assert not any(result.message for result in results)
    assert alerting(results[60]) == {"highest", "mirrored"}
    assert alerting(results[64]) == alerting(results[68]) == set(expressions)

    wild, largest = results[60], rows.amount[day == 60].max()
    assert wild.value("value", kpi="highest") == largest
    assert largest / 100 < wild.value("upper", kpi="highest") < largest
    assert wild.value("lower", kpi="mirrored") == pytest.approx(-wild.value("upper", kpi="highest"))
    assert any(f"highest is {largest:,.0f}, above" in each["message"] for each in wild.findings)


def test_a_maximum_may_grow_with_the_rows(tmp_path):
    highest = {"name": "highest", "expression": "max(signal)"}
    [few] = kpis(tmp_path / "few", history(rows=100), traffic(2, 1, rows=100), highest)
    [many] = kpis(tmp_path / "many", history(rows=100), traffic(2, 1, rows=50_000), highest)
    assert statuses([few, many]) == ["ok", "ok"]
    assert many.value("upper", kpi="highest") > few.value("upper", kpi="highest") + 1


def test_the_least_of_a_few_counts_may_be_above_zero(tmp_path):
    def counted(rows):
        return rows.assign(amount=np.random.default_rng(len(rows)).poisson(3, len(rows)))

    least = {"name": "least", "expression": "min(amount)"}
    reference, few = counted(history(rows=400)), counted(traffic(2, 30, rows=30))
    results = kpis(tmp_path / "few", reference, few, least)
    assert max(result.value("value", kpi="least") for result in results) > 0
    assert statuses(results) == ["ok"] * 30
    many = counted(traffic(2, 1, rows=400))
    [result] = kpis(tmp_path / "many", reference, many.assign(amount=many.amount + 1), least)
    assert result.findings[0]["message"].startswith("least is 1, above 0;")


def test_the_maximum_of_one_row_a_day_has_an_ordinary_band(tmp_path):
    reference = history(rows=1).assign(amount=np.random.default_rng(0).normal(100, 1, 28))
    rows = traffic(2, 2, rows=1).assign(amount=[101, 110])
    assert statuses(kpis(tmp_path, reference, rows, HIGHEST)) == ["ok", "alert"]


def test_a_day_in_another_unit_in_the_reference_excuses_no_later_one(tmp_path):
    reference, rows = history(), traffic(2, 2)
    reference.loc[day_of(reference) == -9, "amount"] *= 100
    rows.loc[day_of(rows) == 1, "amount"] *= 100
    assert statuses(kpis(tmp_path, reference, rows, HIGHEST)) == ["ok", "alert"]


def test_an_accepted_unit_brings_its_own_tail(tmp_path):
    rows = traffic(2, 16)
    rows["amount"] /= np.where(day_of(rows) == 15, 1, 100)
    accepted = [{"kpi": "highest", "from": "2026-03-02", "to": "2026-03-16"}]
    request = {"start": at_day(14)}
    results = kpis(
        tmp_path, history(), rows, HIGHEST, alerts={"accepted": accepted}, request=request
    )
    assert statuses(results) == ["ok", "alert"]
    assert results[0].value("upper", kpi="highest") < 200


def test_each_segment_has_its_own_tail(tmp_path):
    reference, rows = (
        frame.assign(amount=frame.amount * np.where(frame.country == "JP", 1, 1000))
        for frame in (history(), traffic(2, 2))
    )
    rows.loc[(day_of(rows) == 1) & (rows.country == "JP"), "amount"] *= 100
    clean, broken = kpis(tmp_path, reference, rows, HIGHEST, columns=SEGMENTED)
    assert clean.status == "ok"
    assert [f["labels"] for f in broken.findings] == [{"kpi": "highest", "segment": "country=JP"}]


@pytest.mark.parametrize(("factor", "status"), [(1.04, "ok"), (1.06, "alert")])
def test_a_capped_maximum_keeps_the_ordinary_floor(tmp_path, factor, status):
    reference, rows = (f.assign(amount=f.amount.clip(upper=30)) for f in (history(), traffic(2, 1)))
    [result] = kpis(tmp_path, reference, rows.assign(amount=rows.amount * factor), HIGHEST)
    assert result.status == status


@pytest.mark.parametrize("extreme", [np.max, np.min])
@pytest.mark.parametrize("shift", [-1000, -3, 0, 1000])
def test_straightening_keeps_the_order_and_can_be_undone(extreme, shift):
    groups = extreme(shift + np.random.default_rng(0).lognormal(size=(28, 1, 36, 8)), axis=3)
    tail = Tail.learn(0, extreme(groups, axis=2), np.full((28, 1), 288.0), groups)
    values, rows = shift + np.array([-1e6, -50, -3, 0, 0.05, 1, 3, 20, 1e6]), np.array([500.0])
    judged = tail.straighten(values, rows)
    assert (np.diff(judged) > 0).all()
    assert tail.restore(judged, rows) == pytest.approx(values, abs=1e-6)
