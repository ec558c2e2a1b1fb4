"""The demo as a newcomer runs it, and what it leaves behind."""

import shutil
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from driftgauge.api.manifest import load_monitor
from driftgauge.demo.detection import Detection, detections
from driftgauge.demo.simulate import write_demo
from driftgauge.demo.story import BROKEN_CHECKOUT, DEAD_FEATURE, SALE, UNIT_BUG
from driftgauge.demo.traffic import visits
from driftgauge.errors import UsageError
from driftgauge.models.loading import load_model
from tests.support.browser import chromium, opened
from tests.support.monitors import driftgauge, run

pytestmark = pytest.mark.xdist_group("demo")

END = date(2026, 4, 1)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    home = tmp_path_factory.mktemp("a home")
    done = driftgauge("demo", cwd=home)
    assert done.returncode == 0, done.stderr
    return home / "driftgauge-demo", done.stdout


def test_it_says_what_was_planted_and_found_and_ends_with_the_report(demo):
    folder, said = demo
    assert "sends price in cents" in said
    assert "2 of 2 days alerted, led by price" in said
    assert f"to {datetime.now(UTC).date() - timedelta(days=1)}" in said
    assert Path(said.splitlines()[-1].partition(": ")[2]) == folder / "report.html"
    assert [path.name for path in folder.parent.iterdir()] == ["driftgauge-demo"]


def test_the_report_command_gives_the_same_page_from_the_store(demo, tmp_path):
    done = driftgauge("report", demo[0] / "monitor.yaml", "--out", tmp_path / "again.html")
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "again.html").read_bytes() == (demo[0] / "report.html").read_bytes()


def test_its_report_draws_in_a_browser(demo):
    with chromium() as browser, opened(browser, demo[0] / "report.html") as page:
        assert "cvr" in page.locator("#verdict").text_content()
        leads = page.locator(".incident > div > ol strong").all_text_contents()
        assert {"cvr", "past_orders", "price"} <= set(leads)
        for name in ("attribution", "drift", "kpi", "performance", "segments", "outliers"):
            assert page.locator(f"#check-{name} .js-plotly-plot").count(), name
        assert page.locator(".empty").count() == 0


def test_each_fault_is_found_and_blamed_and_the_other_days_are_quiet(tmp_path):
    results = run(write_demo(tmp_path, seed=1, end=END))
    assert {result.status for result in results} == {"ok", "alert"}
    assert detections(results, END) == {
        UNIT_BUG: Detection(2, 2, ["price"]),
        DEAD_FEATURE: Detection(3, 3, ["past_orders"]),
        SALE: Detection(3, 0, []),
        BROKEN_CHECKOUT: Detection(3, 3, ["cvr"]),
        None: Detection(19, 0, []),
    }
    assert sum(result.event == "flash sale" for result in results if result.check == "kpi") == 3


def test_the_weekday_on_which_it_runs_changes_only_the_times():
    def log(days_later):
        rows = visits(3, END + timedelta(days=days_later), np.random.default_rng(0))
        return rows.assign(ts=rows["ts"] - timedelta(days=days_later))

    for days_later in range(1, 7):
        pd.testing.assert_frame_equal(log(days_later), log(0))


def test_writing_it_again_gives_the_same_month_and_keeps_other_files(tmp_path):
    write_demo(tmp_path, end=END)
    first = pd.read_parquet(tmp_path / "predictions.parquet")
    (tmp_path / "notes.txt").write_text("mine")
    manifest = write_demo(tmp_path, end=END)
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "predictions.parquet"), first)
    assert first["ts"].max().date() == END - timedelta(days=1)
    assert (tmp_path / "notes.txt").read_text() == "mine"
    assert load_model(load_monitor(manifest).spec.model).version == "2"


@pytest.mark.parametrize("change", ["edit", "link"])
def test_it_keeps_a_file_of_its_own_that_someone_changed(demo, tmp_path, change):
    folder = shutil.copytree(demo[0], tmp_path / "demo")
    mine = folder / "monitor.yaml"
    if change == "link":
        mine = tmp_path / "mine.html"
        (folder / "report.html").unlink()
        (folder / "report.html").symlink_to(mine)
    mine.write_text("mine")
    with pytest.raises(UsageError, match="no longer the file that the demo wrote"):
        write_demo(folder)
    assert mine.read_text() == "mine"


@pytest.mark.parametrize("target", [".", "monitor.yaml"])
def test_it_refuses_a_place_that_holds_someone_elses_files(tmp_path, target):
    (tmp_path / "monitor.yaml").write_text("mine")
    with pytest.raises(UsageError, match="--folder"):
        write_demo(tmp_path / target)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"monitor.yaml": "mine"}
