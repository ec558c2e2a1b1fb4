"""KPIs and metrics are judged on pooled windows, and stay findings until they recover."""

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier

from tests.support.models import save_model
from tests.support.traffic import DAY, MONDAY, found, monitored, statuses, traffic

OFF = {name: {"enabled": False} for name in ("statistics", "drift")}
LABELLED = {"prediction": "score", "label": "y"}
RATE = {**OFF, "kpi": {"metrics": [{"name": "rate", "expression": "avg(y)"}]}}


def day(number):
    return MONDAY + number * DAY


def scored(days, rows=300, strength=0.6):
    table, rng = traffic(0, days, rows), np.random.default_rng(1)
    table["score"] = 1 / (1 + np.exp(1 - strength * (table.age - 40) / 10))
    return table.assign(y=rng.binomial(1, table.score), id=np.arange(len(table)))


def split(rows, first=28):
    return rows[rows.ts < day(first)], rows[rows.ts >= day(first)]


def alerting_days(results):
    return [(result.window.start - MONDAY).days for result in results if result.findings]


def test_a_model_that_turns_random_alerts_without_a_break_until_it_recovers(tmp_path):
    rows = scored(66, rows=200)
    is_broken = (rows.ts >= day(30)) & (rows.ts < day(54))
    rows.loc[is_broken, "score"] = rows.score[is_broken].sample(frac=1, random_state=0).to_numpy()
    results = monitored(tmp_path, *split(rows), columns=LABELLED, checks=OFF)["performance"]
    days = alerting_days(results)
    assert days == list(range(days[0], days[-1] + 1))
    assert 30 <= days[0] < 40
    assert 53 <= days[-1] < 62
    assert any("over the last" in each["message"] for each in results[20].findings)


def test_an_accepted_kpi_has_a_new_normal(tmp_path):
    rows = scored(44, rows=1000)
    rows["y"] = rows.y.where((rows.ts < day(29)) | (rows.id % 2 == 0), 0)
    rows.loc[rows.ts >= day(43), "y"] *= rows.id % 8 == 0
    accepted = [{"kpi": "rate", "from": "2026-02-05", "to": "2026-02-14"}]
    results = monitored(tmp_path, *split(rows), checks=RATE, alerts={"accepted": accepted})["kpi"]
    assert alerting_days(results) == [29, 30, 43]


def test_a_short_accepted_stretch_is_not_blamed_on_the_reference(tmp_path):
    accepted = [{"kpi": "rate", "from": "2026-02-02", "to": "2026-02-05"}]
    results = monitored(tmp_path, *split(scored(32)), checks=RATE, alerts={"accepted": accepted})
    assert "The accepted stretch has fewer than 7 windows" in results["kpi"][-1].message


def test_an_accepted_metric_has_a_new_normal(tmp_path):
    rows = traffic(0, 42, 300)
    noise = np.random.default_rng(0).normal(size=len(rows)) * np.where(rows.ts < day(29), 1, 2)
    rows = rows.assign(score=rows.age, y=rows.age + noise)
    accepted = [{"metric": "mae", "from": "2026-02-05", "to": "2026-02-14"}]
    spec = {"columns": LABELLED, "checks": OFF, "alerts": {"accepted": accepted}}
    results = monitored(tmp_path, *split(rows), **spec)["performance"]
    assert ("PerformanceDrop", "mae") in found(results[2])
    assert ("PerformanceDrop", "mae") not in found(results[-1])
    assert ("PerformanceDrop", "rmse") in found(results[-1])


def test_accepting_the_findings_that_page_lets_none_of_their_echoes_page(tmp_path):
    rows = scored(34, rows=3000)
    rows.loc[rows.ts >= day(29), "y"] *= rows.id % 3 != 0
    rows.loc[rows.ts >= day(33), "y"] *= rows.id % 4 == 0
    spec = {"columns": LABELLED, "checks": OFF}
    paging = monitored(tmp_path, *split(rows), **spec)["performance"][-2].findings
    assert any("moved too" in finding["message"] for finding in paging)

    accepted = [{**each["labels"], "from": "2026-02-03", "to": "2026-02-06"} for each in paging]
    results = monitored(tmp_path, *split(rows), **spec, alerts={"accepted": accepted})
    assert alerting_days(results["performance"]) == [33]


def test_an_incident_stays_open_while_labels_are_late(tmp_path):
    rows = scored(34, rows=1000)
    rows.loc[rows.ts >= day(29), "y"] *= rows.id % 4 == 0
    rows[["id", "y"]].to_parquet(tmp_path / "labels.parquet")
    reference, current = split(rows)
    results = monitored(
        tmp_path,
        reference,
        current.drop(columns="y"),
        {"now": day(34).to_pydatetime()},
        data={"labels": {"uri": "labels.parquet", "maturity": "3d"}},
        columns={"id": "id", "label": "y"},
        checks=RATE,
    )["kpi"]
    assert statuses(results) == ["ok", *["alert"] * 5]
    waiting = results[-1]
    assert "wait" in waiting.message
    assert waiting.findings[0]["message"].startswith("when labels were last complete")
    assert pd.Timestamp(waiting.findings[0]["since"]) == day(29)


def test_training_rows_as_reference_raise_nothing_and_hide_no_drop(tmp_path):
    rows = scored(30, strength=2).drop(columns=["score", "id", "country"])
    rows.loc[rows.ts >= day(28), "y"] = rows.y[rows.ts >= day(28)].to_numpy()[::-1]
    reference, current = split(rows, 14)
    features = reference[["age", "spend", "visits"]].astype(float)
    forest = RandomForestClassifier(15, random_state=0).fit(features, reference.y)
    results = monitored(
        tmp_path,
        reference,
        current,
        model={"uri": save_model(tmp_path / "model", forest, features)},
        columns={"label": "y"},
        checks={"attribution": {"enabled": False}},
    )
    assert alerting_days(results["drift"]) == []
    assert alerting_days(results["performance"]) == [28, 29]
    assert results["performance"][0].status == "insufficient-data"
    assert "training rows" in results["performance"][10].notices[0]["message"]


def test_a_drop_stays_open_when_the_labels_stop(tmp_path):
    rows = scored(33, strength=2).astype({"y": float})
    rows.loc[rows.ts >= day(29), "y"] = 1 - rows.y
    rows.loc[rows.ts >= day(31), "y"] = np.nan
    results = monitored(tmp_path, *split(rows), columns=LABELLED, checks=OFF)["performance"]
    assert alerting_days(results) == [29, 30, 31, 32]
    assert "No row of the window has a label" in results[-1].message


def test_a_misspelt_acceptance_fails_only_the_check_that_it_concerns(tmp_path):
    accepted = [{"metric": "roc_au", "from": "2026-01-12", "to": "2026-01-13"}]
    spec = {"columns": LABELLED, "checks": RATE, "alerts": {"accepted": accepted}}
    results = monitored(tmp_path, *split(scored(9), first=8), **spec)
    [performance], [kpi] = results["performance"], results["kpi"]
    assert (performance.status, kpi.status) == ("failed", "ok")
    assert "'roc_au', which is no metric; did you mean 'roc_auc'?" in performance.message
