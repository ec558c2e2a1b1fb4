import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from tests.support.conversions import COLUMNS, at_day, day_of, statuses, traffic
from tests.support.monitors import run, write_monitor
from tests.support.traffic import found


def judged(folder, reference, current, settings=None, request=None, **spec):
    spec = {"columns": COLUMNS, "checks": {"performance": settings or {}}, **spec}
    manifest = write_monitor(folder, reference, current, **spec)
    return run(manifest, checks=["performance"], **{"now": at_day(400), **(request or {})})


def by_metric(result, name="realized"):
    return {m["labels"]["metric"]: m["value"] for m in result.measurements if m["name"] == name}


def history(days=14, **shape):
    return traffic(1, days, first_day=-days, **shape)


def class_metrics(truth, said, **how):
    return {
        "accuracy": metrics.accuracy_score(truth, said),
        "precision": metrics.precision_score(truth, said, zero_division=0, **how),
        "recall": metrics.recall_score(truth, said, zero_division=0, **how),
        "f1": metrics.f1_score(truth, said, **how),
    }


def binary_metrics(rows, threshold=0.5):
    return {
        "roc_auc": metrics.roc_auc_score(rows.converted, rows.score),
        "average_precision": metrics.average_precision_score(rows.converted, rows.score),
        "brier": metrics.brier_score_loss(rows.converted, rows.score),
        "calibration": rows.score.mean() / rows.converted.mean(),
        "log_loss": metrics.log_loss(rows.converted, rows.score),
        **class_metrics(rows.converted, rows.score >= threshold),
    }


@pytest.mark.parametrize("settings", [{}, {"threshold": 0.3}])
def test_binary_metrics_equal_scikit_learns(tmp_path, settings):
    reference, rows = history()[200:], traffic(2, 1, rows=25_000)
    [result] = judged(tmp_path, reference, rows, settings)
    assert by_metric(result) == pytest.approx(binary_metrics(rows, **settings))
    assert by_metric(result, "reference") == pytest.approx(binary_metrics(reference, **settings))
    assert by_metric(result, "estimated") == pytest.approx(by_metric(result), abs=0.03)
    assert (result.status, result.message, result.value("label_coverage")) == ("ok", "", 1)
    for name, value in by_metric(result).items():
        assert result.value("lower", metric=name) < value < result.value("upper", metric=name)


@pytest.mark.parametrize(
    ("before", "now"),
    [
        (["no", "yes"], ["No ", "YES"]),
        ([False, True], [0.0, 1.0]),
        ([0, 1], ["false", "true"]),
        ([-1, 1], [-1, 1]),
        (["stayed", "churned"], ["stayed", "churned"]),
    ],
)
def test_labels_mean_the_same_in_any_spelling(tmp_path, before, now):
    reference, rows = history(3), traffic(2, 1)
    reference["converted"] = np.array(before)[reference.converted]
    [result] = judged(tmp_path, reference, rows.assign(converted=np.array(now)[rows.converted]))
    assert by_metric(result) == pytest.approx(binary_metrics(rows))


def test_a_label_that_is_neither_class_fails_its_window_alone(tmp_path):
    rows = traffic(2, 2).astype({"converted": str})
    rows.loc[700, "converted"] = "pending"
    results = judged(tmp_path, history(3), rows)
    assert statuses(results) == ["ok", "failed"]
    assert "'pending'" in results[1].message


def test_predicted_classes_give_no_auc_and_follow_the_positive_class(tmp_path):
    def named(rows):
        names = np.array(["ham", "spam"])
        return rows.assign(score=names[(rows.score > 0.5) * 1], converted=names[rows.converted])

    rows = named(traffic(2, 1))
    [result] = judged(tmp_path, named(history()), rows, {"positiveClass": "ham"})
    expected = class_metrics(rows.converted, rows.score, pos_label="ham")
    assert by_metric(result) == pytest.approx(expected)


def test_scores_that_are_not_probabilities_give_metrics_of_order_alone(tmp_path):
    reference, rows = history(), traffic(2, 1)
    [result] = judged(
        tmp_path, reference.assign(score=reference.signal), rows.assign(score=rows.signal)
    )
    expected = {name: binary_metrics(rows)[name] for name in ("roc_auc", "average_precision")}
    assert by_metric(result) == pytest.approx(expected)
    assert "threshold" in result.message


def test_scores_that_turn_into_percentages_are_not_believed(tmp_path):
    rows = traffic(2, 1).query("score > 0.01")
    [result] = judged(tmp_path, history(), rows.assign(score=100 * rows.score))
    assert (result.status, by_metric(result, "estimated")) == ("alert", {})


def test_a_prediction_that_vanished_leaves_nothing_to_judge(tmp_path):
    [result] = judged(tmp_path, history(3), traffic(2, 1).drop(columns="score"))
    assert result.status == "insufficient-data"
    assert "lacks 'score'" in result.message


def graded(rows):
    noise = np.random.default_rng(len(rows)).normal(0, 0.4, len(rows))
    cuts = [-0.5, 0.3, 1.2]
    return rows.assign(
        score=np.digitize(rows.signal, cuts), converted=np.digitize(rows.signal + noise, cuts)
    )


def test_multiclass_metrics_are_macro_averages_that_count_a_new_class(tmp_path):
    rows = graded(traffic(2, 2, rows=3000))
    rows.loc[5990:, "converted"] = 9
    results = judged(tmp_path, graded(history()), rows)
    for result, (_, day) in zip(results, rows.groupby(day_of(rows)), strict=True):
        expected = class_metrics(day.converted, day.score, average="macro")
        assert by_metric(result) == pytest.approx(expected)
    assert by_metric(results[0], "estimated") == pytest.approx(by_metric(results[0]), abs=0.03)


def priced(rows, spread=1.0):
    noise = np.random.default_rng(len(rows)).normal(size=len(rows))
    return rows.assign(score=50 + 5 * rows.signal, converted=50 + 5 * rows.signal + spread * noise)


def test_regression_alerts_when_worse_and_not_when_better(tmp_path):
    rows = traffic(2, 3)
    rows = priced(rows, np.array([1, 1.5, 0.5])[day_of(rows)])
    results = judged(tmp_path, priced(history()), rows)
    assert statuses(results) == ["ok", "alert", "ok"]
    day = rows[day_of(rows) == 1]
    assert by_metric(results[1]) == pytest.approx(
        {
            "mae": metrics.mean_absolute_error(day.converted, day.score),
            "rmse": metrics.root_mean_squared_error(day.converted, day.score),
            "r2": metrics.r2_score(day.converted, day.score),
            "mape": metrics.mean_absolute_percentage_error(day.converted, day.score),
            "bias": (day.score - day.converted).mean(),
        }
    )
    assert {finding["reason"] for finding in results[1].findings} == {"PerformanceDrop"}
    assert {finding["labels"]["metric"] for finding in results[1].findings} >= {"mae", "rmse"}
    assert "The estimate did not foresee this drop" in results[1].message


def test_ndcg_equals_scikit_learns_with_ties_and_scattered_queries(tmp_path):
    def searched(rows):
        rows = graded(rows).assign(query=rows.id // 20, score=rows.signal.round(0))
        return rows.sample(frac=1, random_state=0)

    rows = searched(traffic(2, 2))
    rows.loc[day_of(rows) == 1, "score"] *= -1
    results = judged(tmp_path, searched(history()), rows, columns={**COLUMNS, "group": "query"})
    day = rows[day_of(rows) == 0].sort_values("id")
    truth, score = (day[name].to_numpy().reshape(-1, 20) for name in ("converted", "score"))
    assert by_metric(results[0]) == {
        "ndcg_at_10": pytest.approx(metrics.ndcg_score(truth, score, k=10))
    }
    assert statuses(results) == ["ok", "alert"]


def test_a_ranking_whose_log_holds_only_the_clicks_is_not_called_perfect(tmp_path):
    both = [rows.assign(query=rows.id // 20) for rows in (history(), traffic(2, 1))]
    pd.concat(both).query("converted == 1")[["id", "converted"]].to_parquet(tmp_path / "y.parquet")
    [result] = judged(
        tmp_path,
        *(rows.drop(columns="converted") for rows in both),
        columns={**COLUMNS, "group": "query"},
        data={"labels": {"uri": "y.parquet"}},
    )
    assert (result.status, by_metric(result)) == ("insufficient-data", {})
    assert "set data.labels.default" in result.message


def test_queries_of_one_item_are_not_called_perfect(tmp_path):
    alone, columns = traffic(2, 1).eval("query = id"), {**COLUMNS, "group": "query"}
    [result] = judged(tmp_path, history().eval("query = id // 20"), alone, columns=columns)
    assert (result.status, by_metric(result)) == ("insufficient-data", {})
    [result] = judged(tmp_path, history().eval("query = id"), alone, columns=columns)
    assert result.status == "insufficient-data"
    assert "check columns.group" in result.message


def test_one_class_or_one_row_leaves_out_what_does_not_exist(tmp_path):
    rows = traffic(2, 2)[:501].assign(converted=0)
    one_class, one_row = judged(tmp_path, history(), rows)
    assert set(by_metric(one_class)) == {"accuracy", "precision", "log_loss", "brier"}
    assert one_row.status == "insufficient-data"
    assert "Too few rows" in one_row.message


def test_labels_that_come_twice_or_never_count_once_or_not_at_all(tmp_path):
    rows = traffic(2, 1)
    known = rows[:400]
    pd.concat([known, known[:100]])[["id", "converted"]].to_csv(
        tmp_path / "labels.csv", index=False
    )
    data = {"labels": {"uri": "labels.csv"}}
    [result] = judged(tmp_path, history(), rows.drop(columns="converted"), data=data)
    assert result.value("label_coverage") == 0.8
    assert by_metric(result) == pytest.approx(binary_metrics(known))


def positives_only(folder, rows, **settings):
    rows[rows.converted == 1][["id", "converted"]].to_parquet(folder / "labels.parquet")
    return {"labels": {"uri": "labels.parquet", **settings}}


def test_fresh_windows_are_estimated_and_mature_ones_measured(tmp_path):
    rows = traffic(2, 17)
    rows.loc[day_of(rows) == 14, "score"] = 1 - rows.score
    data = positives_only(tmp_path, rows, maturity="2d", default=0)
    data["reference"] = {"from": "2026-03-02", "to": "2026-03-16"}
    request = {"start": at_day(14), "now": at_day(17)}
    mature, *fresh = judged(
        tmp_path, None, rows.drop(columns="converted"), request=request, data=data
    )
    assert by_metric(mature) == pytest.approx(binary_metrics(rows[day_of(rows) == 14]))
    assert by_metric(mature, "reference") == pytest.approx(binary_metrics(rows[day_of(rows) < 14]))
    assert mature.findings
    assert all(finding["needsLabels"] for finding in mature.findings)
    assert all(found(result) == found(mature) for result in fresh)
    assert by_metric(fresh[0]) == {}
    assert len(by_metric(fresh[0], "estimated")) == 9
    assert "wait for labels" in fresh[0].message


def test_a_log_of_positives_with_no_default_is_pointed_out_and_not_judged(tmp_path):
    rows = traffic(2, 1)
    data = positives_only(tmp_path, rows)
    [result] = judged(tmp_path, history(), rows.drop(columns="converted"), data=data)
    assert (by_metric(result), result.findings) == ({}, [])
    assert "set data.labels.default" in result.message


def test_new_labels_for_the_reference_make_a_new_baseline(tmp_path):
    rows, found = traffic(2, 5), []
    for logged in (rows[::2], rows):
        data = positives_only(tmp_path, logged, default=0)
        data["reference"] = {"from": "2026-03-02", "to": "2026-03-06"}
        current = rows.drop(columns="converted")
        found += judged(tmp_path, None, current, data=data, store={"uri": "store"})[-1:]
    assert by_metric(found[1], "reference") == pytest.approx(binary_metrics(rows[day_of(rows) < 4]))
    assert by_metric(found[0], "reference") != by_metric(found[1], "reference")


def test_harder_rows_alert_before_any_label_exists(tmp_path):
    rows = traffic(2, 2, rows=3000)
    rows = rows[(day_of(rows) == 0) | (rows.signal.abs() < 0.6)].drop(columns="converted")
    results = judged(tmp_path, history(), rows)
    assert statuses(results) == ["ok", "alert"]
    assert {finding["reason"] for finding in results[1].findings} == {"EstimatedPerformanceDrop"}
    assert results[1].value("label_coverage") == 0
    [unestimated, _] = judged(tmp_path, history(), rows, {"estimate": False})
    assert unestimated.status == "insufficient-data"


def test_the_estimate_follows_a_shift_towards_rows_where_the_model_is_blind(tmp_path):
    def blind_in_brazil(rows):
        coin = np.random.default_rng(len(rows)).integers(0, 2, len(rows))
        return rows.assign(converted=np.where(rows.country == "BR", coin, rows.converted))

    rows = blind_in_brazil(traffic(2, 1, rows=30_000))
    [result] = judged(tmp_path, blind_in_brazil(history(rows=2000)), rows[rows.country == "BR"])
    assert result.value("reference", metric="roc_auc") > 0.7
    for name in ("roc_auc", "accuracy"):
        assert result.value("estimated", metric=name) == pytest.approx(0.5, abs=0.03)


def test_the_estimated_error_follows_a_shift_towards_noisy_rows(tmp_path):
    def noisy_in_brazil(rows):
        return priced(rows, np.where(rows.country == "BR", 3, 1))

    rows = noisy_in_brazil(traffic(2, 1, rows=15_000))
    [result] = judged(tmp_path, noisy_in_brazil(history()), rows[rows.country == "BR"])
    for name in ("mae", "rmse", "r2"):
        realized = result.value("realized", metric=name)
        assert result.value("estimated", metric=name) == pytest.approx(realized, rel=0.08)


@pytest.mark.parametrize("shape", [lambda rows: rows, priced, graded])
def test_clean_windows_are_quiet(tmp_path, shape):
    current = shape(traffic(2, 200, rows=100, base=-3))
    results = judged(tmp_path, shape(history(base=-3)), current)
    assert statuses(results).count("ok") >= 198


def test_a_reference_that_looks_like_training_data_is_pointed_out(tmp_path):
    reference = history()
    reference["score"] = (reference.score + 2 * reference.converted) / 3
    [result] = judged(tmp_path, reference, traffic(2, 1))
    assert "may be its training data" in result.message


@pytest.mark.parametrize(
    ("change", "spec", "status", "why"),
    [
        (lambda rows: rows.drop(columns="converted"), {}, "insufficient-data", "has no labels"),
        (lambda rows: rows.assign(converted=1), {}, "insufficient-data", "Every label"),
        (lambda rows: rows.assign(converted=rows.country), {}, "failed", "name no class alike"),
        (
            lambda rows: rows.assign(converted=rows.country),
            {"task": "regression"},
            "failed",
            "needs numbers",
        ),
        (priced, {"task": "binary"}, "failed", "takes two"),
        (priced, {"settings": {"threshold": 3}}, "failed", "needs a binary model's score"),
        (
            lambda rows: rows,
            {"settings": {"positiveClass": "spam"}},
            "failed",
            "not one of the labels",
        ),
    ],
)
def test_a_reference_that_does_not_fit_gets_one_sentence(tmp_path, change, spec, status, why):
    [result] = judged(tmp_path, change(history(3)), traffic(2, 1), **spec)
    assert result.status == status
    assert why in result.message


def test_a_drop_in_a_small_segment_is_found_and_named(tmp_path):
    def with_tablets(rows):
        return rows.assign(device=np.where(rows.id % 40, "phone", "tablet"))

    rows = with_tablets(traffic(2, 1, rows=4000))
    tablet = rows.device == "tablet"
    rows.loc[tablet, "score"] = rows.score[tablet].to_numpy()[::-1]
    columns = {**COLUMNS, "segments": ["device", "country"]}
    [result] = judged(tmp_path, with_tablets(history(rows=4000)), rows, columns=columns)
    assert {finding["labels"].get("segment") for finding in result.findings} == {"device=tablet"}
    for name, value in binary_metrics(rows[tablet]).items():
        assert result.value("realized", metric=name, segment="device=tablet") == pytest.approx(
            value
        )
