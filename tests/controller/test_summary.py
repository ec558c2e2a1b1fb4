"""What a Job writes into its run's status."""

import json

import pytest

from driftgauge.api.result import Status, measure
from driftgauge.api.run import MAX_SUMMARY_BYTES
from driftgauge.export.metrics import MEASUREMENT_HELP
from tests.controller.world import ONLY_DRIFT, World, finding, march, result


def written(world):
    return list(world.run_bodies.values())[-1]["status"]["summary"]


def test_rows_of_data_never_reach_the_summary():
    world = World()
    world.judge = lambda c, w: result(c, w, details={"rows": [{"id": "customer-17"}]})
    assert "customer-17" not in json.dumps(written(world.settle()))


def test_of_too_many_features_the_drifted_and_the_important_are_kept():
    features = [f"年齢{number}" for number in range(2000)]

    def judge(check, window):
        measurements = measure({"rows": 5})
        for number, feature in enumerate(features):
            values = dict.fromkeys(MEASUREMENT_HELP[check], 1 / 3)
            if check == "attribution":
                values["importance"] = number
            measurements += measure(values, feature=feature)
        findings = [finding(features[7])] if check == "drift" else []
        return result(check, window, findings=findings, measurements=measurements)

    world = World(model={"uri": "models:/cvr/1"})
    world.judge = judge
    size = len(json.dumps(written(world.settle())))
    assert 0.99 * MAX_SUMMARY_BYTES < size <= MAX_SUMMARY_BYTES
    kept = [labels["feature"] for labels, _ in world.series("statistics_mean")]
    assert kept[:3] == [features[7], features[-1], features[-2]]
    assert world.series("statistics_rows")[0] == ({}, 5)
    assert world.series("monitor_dropped_series")[0][1] > 40_000


def test_a_backfill_full_of_findings_still_fits_and_alerts_rightly():
    def judge(check, window):
        lasting = [finding(f"f{number}", message="moved " * 60) for number in range(60)]
        return result(check, window, findings=lasting + [finding("new")] * (window.end >= march(9)))

    world = World(schedule={"backfillFrom": "2026-02-01"}, alerts={"after": 3}, checks=ONLY_DRIFT)
    world.judge = judge
    assert len(json.dumps(written(world.settle()))) <= MAX_SUMMARY_BYTES
    assert world.alerts() == sorted(f"f{number}" for number in range(60))
    assert (world.check().streaks[-1].labels, world.check().streaks[-1].windows) == (
        {"feature": "new"},
        2,
    )


def test_the_longest_messages_and_labels_fit():
    def judge(check, window):
        findings = [finding(f"{number}" + "😀" * 999) for number in range(150)]
        return result(check, window, Status.FAILED, findings, message="😀" * 5000)

    world = World(schedule={"backfillFrom": "2026-03-07"})
    world.judge = judge
    assert len(json.dumps(written(world.settle()))) <= MAX_SUMMARY_BYTES
    assert world.condition("Ready") == ("False", "CheckFailed")


def test_a_window_with_no_result_has_failed():
    world = World()
    world.judge = lambda check, window: [] if check == "drift" else result(check, window)
    assert [state.status for state in world.settle().status.checks] == ["ok", "failed"]


@pytest.mark.parametrize(
    "summary",
    [
        "text",
        {"checks": [{"name": "drift"}]},
        {
            "checks": [
                {"name": "drift", "outcomes": [{"end": "2099-01-01T00:00:00Z", "status": "ok"}]}
            ]
        },
        {"checks": [], "padding": "x" * MAX_SUMMARY_BYTES},
    ],
)
def test_a_summary_that_is_malformed_or_about_other_windows_fails_the_run(summary):
    world = World(checks=ONLY_DRIFT)
    world.reconcile()
    world.work()
    next(iter(world.run_bodies.values()))["status"]["summary"] = summary
    world.reconcile()
    assert (world.condition("Ready"), world.check().cursor) == (("False", "JobFailed"), None)
