"""Run the rules' unit tests, which are written in promtool's own format."""

from pathlib import Path

from tests.support.monitors import ROOT
from tests.support.prometheus import promtool


def test_the_rules_pass_their_unit_tests():
    assert "SUCCESS" in promtool("test", "rules", Path(__file__).with_name("rules_test.yaml"))


def test_the_example_configuration_and_its_rules_are_valid():
    assert "rules found" in promtool("check", "config", ROOT / "examples/alerting/prometheus.yaml")
