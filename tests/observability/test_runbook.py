import re

import pytest

from driftgauge.api.conditions import ConditionReason
from driftgauge.api.reasons import Reason
from driftgauge.export import metrics
from driftgauge.export.rules import rule_file
from tests.support.monitors import ROOT

RUNBOOK = (ROOT / "docs/runbook.md").read_text()
ALERTS = [rule for rule in rule_file()["groups"][0]["rules"] if "alert" in rule]


@pytest.mark.parametrize("alert", ALERTS, ids=lambda alert: alert["alert"])
def test_each_alert_links_to_a_heading_that_exists(alert):
    page, anchor = alert["annotations"]["runbook_url"].split("#")
    headings = re.findall(r"^#+ (.+)$", (ROOT / page).read_text(), re.MULTILINE)
    assert anchor in map(str.lower, headings)


def test_the_runbook_has_one_entry_for_each_reason_and_no_other():
    entries = re.findall(r"^\| `([A-Z]\w+)` \|", RUNBOOK, re.MULTILINE)
    assert sorted(entries) == sorted([*Reason, *ConditionReason])


def test_each_metric_is_documented():
    page = (ROOT / "docs/metrics.md").read_text()
    names = [found.name for found in vars(metrics).values() if isinstance(found, metrics.Metric)]
    assert names
    assert [name for name in names if f"`{name}`" not in page] == []
