"""The Grafana dashboards. Only their modules import the SDK, which is a development dependency."""

FLEET_UID = "driftgauge-fleet"
MONITOR_UID = "driftgauge-monitor"
OPERATOR_UID = "driftgauge-operator"
