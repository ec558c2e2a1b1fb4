import numpy as np
import pytest

from tests.performance.test_performance import history, judged, priced
from tests.support.conversions import COLUMNS, at_day, day_of, statuses, traffic
from tests.support.monitors import run, write_monitor

UNSCORED = {role: name for role, name in COLUMNS.items() if role != "prediction"}
RARE = {"rows": 5000, "base": -4}


def losing_conversions(rows, day):
    return rows.assign(converted=rows.converted * ((day_of(rows) != day) | (rows.id % 3 == 0)))


def subjects(result):
    return [(finding["reason"], finding["labels"]) for finding in result.findings]


def test_with_no_prediction_and_late_labels_a_window_is_judged_once_it_matures(tmp_path):
    rows = losing_conversions(traffic(2, 4, **RARE), day=2)
    rows[rows.converted == 1][["id", "converted"]].to_parquet(tmp_path / "labels.parquet")
    data = {"labels": {"uri": "labels.parquet", "maturity": "1d", "default": 0}}
    logged = rows.drop(columns="converted")
    manifest = write_monitor(tmp_path, history(**RARE), logged, columns=UNSCORED, data=data)

    def on(day):
        return [
            result for result in run(manifest, now=at_day(day)) if result.check == "performance"
        ]

    early, late = on(3), on(4)
    assert statuses(early) == ["ok", "ok", "insufficient-data", "insufficient-data"]
    assert "wait for labels" in early[2].message
    assert statuses(late) == ["ok", "ok", "alert", "alert"]
    assert subjects(late[2]) == [("DistributionShift", {"feature": "converted"})]
    assert late[2].findings[0]["needsLabels"]
    assert late[2].value("label_mean") == pytest.approx(rows.converted[day_of(rows) == 2].mean())


@pytest.mark.parametrize("spelled", [[0, 1], ["stayed", "left"], [False, True]])
def test_a_logged_label_with_no_prediction_is_judged_by_default(tmp_path, spelled):
    def named(rows):
        return rows.assign(converted=np.array(spelled)[rows.converted])

    rows = named(losing_conversions(traffic(2, 2), day=1))
    results = run(write_monitor(tmp_path, named(history()), rows, columns=UNSCORED))
    assert statuses(results) == ["ok", "ok", "ok", "alert"]
    assert subjects(results[-1]) == [("DistributionShift", {"feature": "converted"})]


def test_a_label_that_only_the_reference_has_blinds_no_check(tmp_path):
    rows = traffic(2, 1).drop(columns="converted")
    assert statuses(run(write_monitor(tmp_path, history(), rows, columns=UNSCORED))) == ["ok", "ok"]


def test_amounts_that_change_their_unit_alert_until_that_is_accepted(tmp_path):
    rows = priced(traffic(2, 10))
    rows.loc[day_of(rows) > 0, "converted"] *= 100
    results = judged(tmp_path, priced(history()), rows, columns=UNSCORED)
    assert statuses(results) == ["ok"] + ["alert"] * 9
    assert "in 100% of labelled rows" in results[1].findings[0]["message"]
    alerts = {"accepted": [{"feature": "converted", "from": "2026-03-03", "to": "2026-03-11"}]}
    results = judged(tmp_path, priced(history()), rows, columns=UNSCORED, alerts=alerts)
    assert statuses(results) == ["ok"] * 10


def test_labels_that_all_turn_negative_alert_though_every_loss_falls(tmp_path):
    rows = traffic(2, 1, **RARE).assign(converted=0)
    [result] = judged(tmp_path, history(**RARE), rows, {"threshold": 1.1})
    assert subjects(result) == [("DistributionShift", {"feature": "converted"})]


def test_a_label_that_always_differed_from_the_reference_is_a_notice(tmp_path):
    reference = history(base=1).drop(columns="ts")
    results = judged(tmp_path, reference, traffic(2, 10), columns=UNSCORED)
    assert statuses(results) == ["ok"] * 10
    assert [notice["labels"] for notice in results[-1].notices] == [{"feature": "converted"}]
