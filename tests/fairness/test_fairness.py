"""Rates by group and their gaps, from the manifest to the result."""

import numpy as np
import pytest
from fairlearn import metrics
from pydantic import ValidationError
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

import driftgauge
from driftgauge.api.manifest import load_monitor
from driftgauge.api.monitor import MonitorSpec
from driftgauge.cli.trial import try_inputs
from driftgauge.errors import DataError
from driftgauge.sources import batching
from tests.support.monitors import run, write_monitor
from tests.support.traffic import DAY, MONDAY, found, monitored, statuses, traffic

OFF = {name: {"enabled": False} for name in ("statistics", "drift", "attribution", "performance")}
LABELLED = {"prediction": "score", "label": "y"}
RATES = ("selection_rate", "true_positive_rate", "false_positive_rate")


def loans(days, rows=1000, seed=0):
    """A calibrated score that treats all groups alike."""
    table, random = traffic(0, days, rows, seed), np.random.default_rng(seed)
    table["sex"] = random.choice(["f", "m"], len(table), p=[0.4, 0.6])
    table["score"] = 1 / (1 + np.exp(-(table.age - 42) / 5))
    return table.assign(y=random.binomial(1, table.score), id=np.arange(len(table)))


def since(rows, day):
    return rows.ts >= MONDAY + day * DAY


def judged(folder, rows, first, request=None, performance=(), *, settings=(), **spec):
    """Return the results of the days from `first` on, against those before."""
    fairness = {"by": ["sex"], **dict(settings)}
    checks = {**OFF, "performance": {"enabled": False, **dict(performance)}, "fairness": fairness}
    spec = {"columns": LABELLED, "checks": checks, **spec}
    is_current = since(rows, first)
    return monitored(folder, rows[~is_current], rows[is_current], request, **spec)["fairness"]


def test_what_cannot_be_judged_is_told_by_its_rate_or_by_its_weights(tmp_path):
    rows = loans(12, rows=150).assign(w=lambda rows: ~since(rows, 11) * 1)
    few, weightless = judged(tmp_path, rows, 10, columns={**LABELLED, "weight": "w"})
    assert "Could not judge the selection_rate of sex=f" in few.message
    assert "fewer than two groups of sex with a weight above 0" in weightless.message


@pytest.mark.parametrize("seed", range(12))
def test_every_number_equals_fairlearns(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(batching, "BATCH_CELLS", 4000)
    random = np.random.default_rng(seed)
    rows = loans(2, int(random.integers(600, 1500)), seed).sample(frac=1, random_state=seed)
    rows["band"] = random.integers(0, random.integers(2, 8), len(rows))
    rows["w"] = random.lognormal(0, 1, len(rows)) * (random.random(len(rows)) < 0.9)
    threshold, is_weighted = random.uniform(0.2, 0.8), seed % 2
    rows["said"] = np.where(rows.score >= threshold, "yes", "no")
    columns = {"label": "y", "prediction": "score" if seed % 3 else "said"}
    [result] = judged(
        tmp_path,
        rows,
        1,
        performance={"threshold": threshold} if seed % 3 else {},
        settings={"by": ["sex", "band"]},
        columns=columns | ({"weight": "w"} if is_weighted else {}),
    )
    day = rows[since(rows, 1)]
    pair, weight = (day.y, day.said == "yes"), {"sample_weight": day.w if is_weighted else None}
    for column in ("sex", "band"):
        for group, own in day.groupby(column):
            weights = {"sample_weight": own.w if is_weighted else None}
            for rate in RATES:
                expected = getattr(metrics, rate)(own.y, own.said == "yes", **weights)
                value = result.value(rate, segment=f"{column}={group}")
                assert value == pytest.approx(expected, abs=1e-9)
        for name, gap in (
            ("parity_ratio", metrics.demographic_parity_ratio),
            ("equalized_odds_gap", metrics.equalized_odds_difference),
        ):
            expected = gap(*pair, sensitive_features=day[column], **weight)
            assert result.value(name, feature=column) == pytest.approx(expected, abs=1e-9)


def test_a_gap_that_opens_alerts_until_it_closes_and_as_one_run_at_a_time(tmp_path):
    rows = loans(42)
    rows.loc[since(rows, 16) & ~since(rows, 36) & (rows.sex == "f"), "score"] *= 0.55
    spec = {"settings": {"minRatio": 0.8}}
    results = judged(tmp_path, rows, 14, **spec)
    assert statuses(results) == ["ok"] * 2 + ["alert"] * 20 + ["ok"] * 6
    assert sorted(found(results[21])) == [
        ("ErrorGap", "sex=f"),
        ("ParityOutOfBounds", "sex"),
        ("SelectionGap", "sex=f"),
    ]
    assert {finding["since"][:10] for finding in results[21].findings} == {"2026-01-21"}
    judged(
        tmp_path, rows, 14, {"end": (MONDAY + 35 * DAY).to_pydatetime()}, **spec, store={"uri": "s"}
    )
    request = {"start": (MONDAY + 35 * DAY).to_pydatetime()}
    later = judged(tmp_path, rows, 14, request, **spec, store={"uri": "s"})
    assert [result.findings for result in later] == [result.findings for result in results[21:]]


def test_a_usual_gap_is_no_finding_nor_is_its_closing_but_its_reversal_is(tmp_path):
    rows = loans(20, 3000)
    rows.loc[~since(rows, 16) & (rows.sex == "f"), "score"] *= 0.8
    rows.loc[since(rows, 19) & (rows.sex == "m"), "score"] *= 0.55
    assert statuses(judged(tmp_path, rows, 14)) == ["ok"] * 5 + ["alert"]


def test_a_fall_in_every_group_is_no_gap_in_selection(tmp_path):
    rows = loans(17, 3000)
    random = np.random.default_rng(1)
    chance = np.where(rows.sex == "f", 0.3, 0.6) * np.where(since(rows, 15), 0.4, 1)
    rows["score"] = random.binomial(1, chance)
    assert statuses(judged(tmp_path, rows, 14, columns={"prediction": "score"})) == ["ok"] * 3


def test_a_new_mix_of_groups_is_no_gap(tmp_path):
    rows, random = loans(16, 6000), np.random.default_rng(1)
    rows["score"] = random.binomial(1, rows.country.map({"US": 0.6, "JP": 0.2, "DE": 0.4}))
    rows = rows[~since(rows, 14) | (rows.country != "US") | (rows.id % 20 == 0)]
    spec = {"settings": {"by": ["country"]}, "columns": {"prediction": "score"}}
    assert statuses(judged(tmp_path, rows, 14, **spec)) == ["ok"] * 2


def test_rows_that_come_in_clumps_raise_no_gap_when_a_rare_error_grows_in_all_groups(tmp_path):
    rows, random = loans(70, 250), np.random.default_rng(100)
    chance = np.where(rows.y, 0.5, np.where(since(rows, 28), 0.3, 0.002))
    rows["score"] = random.binomial(1, chance)
    parties = rows.loc[rows.index.repeat(12)]
    results = judged(tmp_path, parties, 28)
    assert "alert" not in statuses(results)
    is_wronged = since(parties, 60) & (parties.sex == "f")
    results = judged(tmp_path, parties.assign(score=parties.score.mask(is_wronged, 0)), 28)
    assert statuses(results)[32:] == ["alert"] * 10
    assert all("sex=m" in finding["message"] for finding in results[-1].findings)


def test_an_accepted_gap_is_usual_and_the_bound_still_holds(tmp_path):
    rows = loans(26)
    rows.loc[since(rows, 15) & (rows.sex == "f"), "score"] *= 0.55
    accepted = [{"metric": "parity_ratio", "from": "2026-01-22", "to": "2026-01-30"}]
    results = judged(tmp_path, rows, 14, settings={"minRatio": 0.8}, alerts={"accepted": accepted})
    assert ("SelectionGap", "sex=f") in found(results[2])
    assert found(results[-1]) == [("ParityOutOfBounds", "sex")]


@pytest.mark.parametrize("settings", [{}, {"minRatio": 0.8}])
def test_a_group_of_five_rows_pages_nobody_and_is_not_called_ok(tmp_path, settings):
    rows = loans(9).assign(sex=lambda rows: np.where(rows.id % 200 == 0, "f", "m"))
    rows.loc[since(rows, 8) & (rows.sex == "f"), "score"] = 0.0
    [result] = judged(tmp_path, rows, 8, settings=settings)
    assert (result.status, result.findings) == ("insufficient-data", [])
    assert result.value("parity_ratio", feature="sex") == 0
    assert "too few rows to judge the selection rate of sex=f" in result.message


def test_rows_with_no_group_are_measured_and_are_in_no_gap(tmp_path):
    rows = loans(9, 3000)
    rows.loc[rows.id % 10 == 0, ["sex", "score"]] = None, 0.0
    rows.loc[rows.id % 10 == 1, ["sex", "score"]] = " ", 0.0
    [result] = judged(tmp_path, rows, 8, settings={"minRatio": 0.8})
    assert result.status == "ok"
    assert result.value("selection_rate", segment="sex=(missing)") == 0
    assert result.value("parity_ratio", feature="sex") > 0.85
    assert "Rows with no sex are in no gap" in result.message
    rows.loc[since(rows, 8), "sex"] = None
    assert statuses(judged(tmp_path, rows, 8, settings={"minRatio": 0.8})) == ["insufficient-data"]


def test_rows_with_no_prediction_or_weight_are_left_out_and_counted(tmp_path):
    rows = loans(2).assign(w=2.0)
    rows.loc[1000:1099, "score"], rows.loc[1100:1149, "w"] = np.nan, -1
    [result] = judged(tmp_path, rows, 1, columns=LABELLED | {"weight": "w"})
    kept = rows[1150:].query("sex == 'f'")
    assert result.value("selection_rate", segment="sex=f") == (kept.score >= 0.5).mean()
    assert "no prediction: 100 of 1,000" in result.message
    assert "not a number: 50 of 1,000" in result.message


def test_a_wrong_column_names_its_cause_and_hides_no_other(tmp_path):
    rows = loans(2)
    rows.loc[rows.sex == "f", "score"] = 0.0
    [result] = judged(tmp_path, rows, 1, settings={"by": ["sex", "age", "contry"], "minRatio": 0.8})
    assert (result.status, found(result)) == ("failed", [("ParityOutOfBounds", "sex")])
    assert "'age' has more than 50 values" in result.message
    assert "did you mean 'country'" in result.message
    assert len(result.measurements) == 8
    with pytest.raises(DataError, match="no column 'contry', which checks"):
        list(try_inputs(load_monitor(tmp_path / "monitor.yaml").spec))


def test_a_group_or_a_column_that_the_reference_lacks_is_held_to_the_bound(tmp_path):
    rows = loans(2, 2000)
    reference, current = rows[:2000].assign(member=rows.id % 2 == 0), rows[2000:].copy()
    current["member"] = current.id % 2
    current.loc[current.id % 5 == 0, ["sex", "score"]] = "x", 0.0
    checks = {**OFF, "fairness": {"by": ["sex", "country", "member"], "minRatio": 0.8}}
    columns = {"prediction": "score", "features": ["age"]}
    [result] = monitored(
        tmp_path, reference.drop(columns="country"), current, columns=columns, checks=checks
    )["fairness"]
    assert found(result) == [("ParityOutOfBounds", "sex")]
    assert result.findings[0]["message"].startswith("sex=x is selected in 0% of rows")
    assert "reference has no rows of sex=x" in result.message
    assert "has no rows of country=DE, country=JP and country=US" in result.message
    assert result.value("selection_rate", segment="member=true")


def test_naming_a_column_changes_no_other_check(tmp_path):
    rows = loans(3, 300)
    rows.to_csv(tmp_path / "rows.csv", index=False)
    data = {"reference": {"from": "2026-01-05", "to": "2026-01-07"}, "current": {"uri": "rows.csv"}}
    spec = {"data": data, "columns": {"timestamp": "ts", "ignore": ["sex", "id"], **LABELLED}}
    without = run(write_monitor(tmp_path, **spec))
    results = run(write_monitor(tmp_path, **spec, checks={"fairness": {"by": ["sex", "visits"]}}))
    others = [result for result in results if result.check != "fairness"]
    assert [(r.measurements, r.details) for r in others] == [
        (r.measurements, r.details) for r in without
    ]
    assert results[-1].value("selection_rate", segment="sex=f")


def test_selection_is_judged_at_once_and_errors_when_late_labels_mature(tmp_path):
    rows = loans(20, 2000)
    is_wrong = since(rows, 15) & (rows.sex == "f")
    rows.loc[is_wrong, "y"] = rows.y[is_wrong].sample(frac=1, random_state=0).to_numpy()
    rows.loc[since(rows, 19) & (rows.sex == "f"), "score"] *= 0.5
    rows[["id", "y"]].to_parquet(tmp_path / "labels.parquet")
    results = judged(
        tmp_path,
        rows.drop(columns="y"),
        14,
        {"now": (MONDAY + 20 * DAY).to_pydatetime()},
        data={"labels": {"uri": "labels.parquet", "maturity": "3d"}},
        columns=LABELLED | {"id": "id"},
    )
    errors = [("ErrorGap", "sex=f")]
    assert [found(r) for r in results] == [[], *[errors] * 4, [("SelectionGap", "sex=f"), *errors]]
    assert "true positive" in (message := results[1].findings[0]["message"])
    assert "false positive" in message
    assert results[-1].findings[1]["message"].startswith("when labels were last complete")
    assert {m["name"] for m in results[-1].measurements} == {"selection_rate", "parity_ratio"}
    assert "Error rates wait for labels" in results[-1].message


@pytest.mark.parametrize(
    ("predict", "performance", "is_selected"),
    [
        (lambda s: s, {}, lambda s: s >= 0.5),
        (lambda s: 100 * s, {"threshold": 70}, lambda s: s >= 0.7),
        (lambda s: s, {"threshold": 0.2, "direction": "lower"}, lambda s: s <= 0.2),
        (lambda s: s > 0.6, {}, lambda s: s > 0.6),
        (
            lambda s: np.where(s > 0.6, "grant", "deny"),
            {"positiveClass": "deny"},
            lambda s: s <= 0.6,
        ),
    ],
)
def test_with_no_labels_it_measures_selection(tmp_path, predict, performance, is_selected):
    rows = loans(2, 4000).drop(columns="y")
    rows["said"] = predict(rows.score)
    [result] = judged(tmp_path, rows, 1, None, performance, columns={"prediction": "said"})
    expected = is_selected(rows[4000:].query("sex == 'f'").score).mean()
    assert result.value("selection_rate", segment="sex=f") == pytest.approx(expected)
    assert {m["name"] for m in result.measurements} == {"selection_rate", "parity_ratio"}
    assert result.status == "ok"


@pytest.mark.parametrize(
    ("said", "label", "cause"),
    [
        (lambda r: r.age, "spend", "the task is regression"),
        (lambda r: r.age, None, "the task is regression, as the predictions are no probabilities"),
        (lambda r: r.country, "country", "the task is multiclass"),
        (lambda r: r.age, "y", "needs a threshold"),
        (lambda r: np.where(r.y, "grant", "deny"), None, "which of 'deny' and 'grant' is the pos"),
    ],
)
def test_what_makes_no_clear_decision_is_refused_and_validate_says_so(tmp_path, said, label, cause):
    rows = loans(2, 200).assign(said=said)
    [result] = judged(tmp_path, rows, 1, columns={"prediction": "said", "label": label})
    assert result.status == "failed"
    assert cause in result.message
    with pytest.raises(DataError, match=cause):
        list(try_inputs(load_monitor(tmp_path / "monitor.yaml").spec))


@pytest.mark.parametrize(
    ("yes", "no", "before"),
    [("paid", "lost", "paid"), ("paid", "lost", "lost"), ("paid", "lost", None), ("1", "-1", "-1")],
)
def test_labels_that_the_reference_does_not_explain_need_the_positive_class(
    tmp_path, yes, no, before
):
    rows = loans(2)
    expected = (rows[1000:].query("sex == 'f' and y == 1").score >= 0.5).mean()
    rows["y"] = np.where(since(rows, 1), np.where(rows.y, yes, no), before)
    [result] = judged(tmp_path, rows, 1)
    assert result.status == "failed"
    assert result.message.startswith(f"y holds {no!r}")
    assert "name it in checks.performance.positiveClass" in result.message
    assert "'0'" not in result.message
    [result] = judged(tmp_path, rows, 1, performance={"positiveClass": yes})
    assert result.status == "ok"
    assert result.value("true_positive_rate", segment="sex=f") == pytest.approx(expected)


def test_a_window_with_no_predictions_does_not_blame_its_groups(tmp_path):
    rows = loans(2)
    [result] = judged(tmp_path, rows.assign(score=rows.score.mask(since(rows, 1))), 1)
    assert result.status == "insufficient-data"
    assert "groups of sex, among its rows that have a prediction" in result.message


def test_classes_that_only_predictions_gave_are_not_called_the_labels(tmp_path):
    rows = loans(2).assign(score=lambda rows: rows.score > 0.5)
    rows["y"] = np.where(since(rows, 1), "repaid", None)
    [result] = judged(tmp_path, rows, 1)
    assert "'repaid', and the reference's predicted classes are '0' and '1'" in result.message


def test_classes_that_are_respelled_fail_it(tmp_path):
    rows = loans(2).assign(said=lambda rows: np.where(rows.score > 0.5, "yes", "no"))
    rows.loc[1000:, "said"] = rows.said.replace({"yes": "granted"})
    [result] = judged(tmp_path, rows, 1, columns={"prediction": "said", "label": "y"})
    assert (result.status, result.measurements) == ("failed", [])
    assert "said holds 'granted'" in result.message


@pytest.mark.parametrize(
    ("spec", "why"),
    [
        ({}, "needs columns.prediction"),
        ({"columns": LABELLED, "task": "regression"}, "a binary task"),
    ],
)
def test_a_manifest_that_cannot_work_is_refused(spec, why):
    data = {"reference": {"uri": "a"}, "current": {"uri": "b"}}
    with pytest.raises(ValidationError, match=why):
        MonitorSpec(data=data, checks={"fairness": {"by": ["a"]}}, **spec)


@pytest.mark.filterwarnings("ignore:The check fairness judged no window")
@pytest.mark.parametrize("has_labels", [True, False])
def test_from_python_it_decides_as_the_model_and_performance_do(has_labels):
    rows = loans(2).assign(y=lambda rows: np.where(rows.y, "repaid", "lost"))
    model = LogisticRegression().fit(rows[["age"]], rows.y)
    rows = rows[["age", "sex", *(["y"] if has_labels else [])]]
    performance = {"enabled": has_labels, "positiveClass": "lost"}
    results = driftgauge.run(
        reference=rows[:1000],
        current=rows[1000:].assign(everyone=1),
        model=model,
        columns={"label": "y"} if has_labels else {},
        checks={**OFF, "performance": performance, "fairness": {"by": ["sex", "everyone"]}},
    )
    numbers = {(row.name, row.segment): row.value for row in results.measurements().itertuples()}
    women = rows[1000:].query("sex == 'f'")
    assert numbers["selection_rate", "sex=f"] == (model.predict(women[["age"]]) == "lost").mean()
    if has_labels:
        quality, fairness = results
        assert quality.assumed == fairness.assumed
        recall = quality.value("realized", metric="recall")
        assert fairness.value("true_positive_rate", segment="everyone=1") == pytest.approx(recall)


@pytest.mark.filterwarnings("ignore:The check fairness judged no window")
def test_training_rows_as_the_reference_raise_no_gap_in_errors():
    rows = loans(6, 2000)
    rows["y"] = rows.y.where((rows.sex == "m") | (rows.id % 4 == 0), 1 - rows.y)
    train, live = rows[:4000].drop(columns="ts"), rows[4000:]
    model = RandomForestClassifier(20, random_state=0).fit(train[["age", "spend"]], train.y)
    results = driftgauge.run(
        reference=train,
        current=live,
        model=model,
        columns={"timestamp": "ts", "label": "y"},
        checks={**OFF, "fairness": {"by": ["sex"]}},
    )
    assert min(result.value("equalized_odds_gap", feature="sex") for result in results) > 0.15
    assert not results.alerting
    assert all(result.notices for result in results)
