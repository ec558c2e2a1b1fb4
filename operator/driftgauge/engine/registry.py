"""Find a check by its name in the manifest, and give it its part of the false-alarm budget."""

from importlib import import_module
from typing import Any

from driftgauge.api.monitor import MonitorSpec
from driftgauge.checks.base import Check

AnyCheck = Check[Any, Any]

# Drift makes hundreds of tests where the others make a few.
_BUDGET_WEIGHTS = {"drift": 6}


def check_type(name: str) -> type[AnyCheck]:
    found: type[AnyCheck] = import_module(f"driftgauge.checks.{name}").CHECK
    return found


def alpha_of(spec: MonitorSpec, name: str) -> float:
    """The parts are fixed by the manifest, so running one check alone changes no verdict."""
    weights = {check: _BUDGET_WEIGHTS.get(check, 1) for check in spec.enabled_checks()}
    return spec.alerts.false_alarm_rate * weights[name] / sum(weights.values())


def sample_rows(spec: MonitorSpec) -> int:
    checks = spec.enabled_checks().items()
    return max((check_type(name).sample_rows(settings) for name, settings in checks), default=0)


def sample_columns(spec: MonitorSpec) -> list[str]:
    checks = spec.enabled_checks().items()
    return [column for name, own in checks for column in check_type(name).sample_columns(own)]


def role_columns(spec: MonitorSpec) -> list[str]:
    checks = spec.enabled_checks().items()
    return [column for name, own in checks for column in check_type(name).role_columns(own)]
