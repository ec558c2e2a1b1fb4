"""What a message quotes of a row stays out of statuses, Events, `/metrics` and a Job's log."""

import json
import logging

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.linear_model import LinearRegression

from driftgauge.api.excerpts import without_excerpts
from driftgauge.api.manifest import load_monitor
from driftgauge.api.result import Status
from driftgauge.api.run import CheckWork, MonitorRunSpec
from driftgauge.controller.publish import samples_of
from driftgauge.job.main import perform
from tests.controller.world import DAY, ONLY_DRIFT, START, World, finding, march, result
from tests.support.logs import sagemaker
from tests.support.monitors import run, write_monitor

PRIVATE = "O'Neil@example.org"
AGES = pd.DataFrame({"ts": march(8), "age": np.arange(200) % 60})


def csv(folder, *lines):
    (folder / "log.csv").write_text("\n".join(["ts,age", *lines]))
    return {"data": {"current": {"uri": "log.csv"}}}


def malformed_lines(folder):
    return csv(
        folder, "2026-03-09,1", *[f"2026-03-09,1,{PRIVATE},{n}" + ",x" * n for n in range(5)]
    )


def unreadable_times(folder):
    return csv(folder, f"{PRIVATE},1", f"{PRIVATE},2")


def an_unreadable_request(folder):
    sagemaker(folder / "log", f'{{"{PRIVATE}', "0.5", march(9, 12), content_type="application/json")
    return {"data": {"current": {"uri": "log/"}}}


def a_failed_cast(folder, expression="avg(cast(age as integer))"):
    kpi = {"name": "age", "expression": expression, "max": 99}
    off = {name: {"enabled": False} for name in ("statistics", "drift")}
    checks = off | {"kpi": {"metrics": [kpi]}}
    return csv(folder, *[f"2026-03-09,{PRIVATE}"] * 3) | {"checks": checks}


def a_failed_date(folder):
    return a_failed_cast(folder, "avg(year(cast(age as date)))")


@pytest.mark.parametrize(
    "fault",
    [malformed_lines, unreadable_times, an_unreadable_request, a_failed_cast, a_failed_date],
)
def test_a_row_that_cannot_be_read_is_quoted_only_outside_the_cluster(fault, tmp_path, caplog):
    manifest = write_monitor(tmp_path, AGES, columns={"timestamp": "ts"}, **fault(tmp_path))
    at_the_terminal = run(manifest)[-1]
    assert "example.org" in at_the_terminal.message

    window = {"start": march(9), "end": march(9) + DAY}
    work = CheckWork(name=at_the_terminal.check, after=march(9), windows=[window])
    asked = MonitorRunSpec(monitor="cvr", sequence=1, revision="r", monitor_spec={}, checks=[work])
    with caplog.at_level(logging.INFO):
        summary = perform(load_monitor(manifest), asked, START)
    for said in (summary.checks[0].outcomes[0].message, caplog.text):
        assert "***" in said and "example.org" not in said and "Neil" not in said


@pytest.mark.parametrize("status", [Status.FAILED, Status.INSUFFICIENT_DATA, Status.OK])
def test_a_value_that_a_model_refused_reaches_no_status_event_or_series(status):
    with pytest.raises(ValueError, match="Neil") as refusal:
        LinearRegression().fit([[1], [2]], [1, 2]).predict(pd.DataFrame([[PRIVATE]]))
    message = f"The model failed on these rows ({refusal.value})."
    notices = [finding(reason="ChallengerUnusable", message=message)] * (status is Status.OK)
    world = World(checks=ONLY_DRIFT, schedule={"backfillFrom": "2026-03-06"})
    world.judge = lambda c, w: result(c, w, status, message=message, notices=notices)
    world.settle()
    series = str(list(samples_of(world.monitor, world.runs)))
    assert "could not convert string to float: ***)." in series
    everything = [series, json.dumps([world.body, world.run_bodies]), str(world.notes)]
    assert not any("Neil" in text for text in everything)


def test_a_value_that_arrow_cannot_convert_is_hidden():
    with pytest.raises(pa.ArrowInvalid, match="Neil") as refusal:
        pa.array([PRIVATE]).cast(pa.float64())
    assert without_excerpts(str(refusal.value)).endswith("string: *** as a scalar of type double")
