"""The real engine's results for late labels, through the summary and into alerts."""

from driftgauge.api.monitor import ModelMonitor
from driftgauge.engine import Request, run_monitor
from tests.controller.world import DAY, World
from tests.support.cluster import monitor
from tests.support.conversions import COLUMNS, at_day, day_of, traffic


def test_a_drop_in_late_conversions_alerts_from_its_maturity_until_a_good_day_matures(tmp_path):
    rows = traffic(1, days=26)
    converted = rows[(rows.converted == 1) & ~(day_of(rows).isin([19, 20]) & (rows.id % 4 > 0))]
    rows.drop(columns="converted").to_parquet(tmp_path / "requests.parquet")
    converted[["id", "converted"]].to_parquet(tmp_path / "conversions.parquet")
    off = {name: {"enabled": False} for name in ("statistics", "drift", "performance")}
    world = World(
        at_day(21),
        data={
            "reference": {"from": at_day(0).isoformat(), "to": at_day(16).isoformat()},
            "current": {"uri": str(tmp_path / "requests.parquet")},
            "labels": {
                "uri": str(tmp_path / "conversions.parquet"),
                "maturity": "2d",
                "default": 0,
            },
        },
        columns=COLUMNS,
        checks=off | {"kpi": {"metrics": [{"name": "cvr", "expression": "avg(converted)"}]}},
    )
    manifest = ModelMonitor.model_validate(monitor("cvr", **world.body["spec"]))
    world.judge = lambda check, window: list(
        run_monitor(manifest, Request(scheduled={check: [window]}, now=world.now))
    )
    seen = []
    for _ in range(4):
        ((_, value),) = world.settle().series("kpi_value")
        seen.append((world.alerts(), value))
        world.now += DAY
    rates = day_of(converted).value_counts() / 500
    alerts = [[], ["KpiShift"], ["KpiShift"], []]
    assert seen == [(found, rates[day]) for day, found in enumerate(alerts, 18)]
