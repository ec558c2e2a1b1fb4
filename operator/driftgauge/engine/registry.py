"""Find a check by its name in the manifest, and give it its part of the false-alarm budget."""

from importlib import import_module
from typing import Any

from driftgauge.api.monitor import MonitorSpec
from driftgauge.checks.base import Check

AnyCheck = Check[Any, Any]

_BUDGET_SHARE = 1 / 8


def check_type(name: str) -> type[AnyCheck]:
    found: type[AnyCheck] = import_module(f"driftgauge.checks.{name}").CHECK
    return found


def alpha_of(spec: MonitorSpec, name: str) -> float:
    """Each check has a fixed share, so that its bands do not depend on which others are on.

    The exception is drift, which makes hundreds of tests and takes what is left.
    """
    others = len(spec.enabled_checks().keys() - {"drift"})
    left = 1 - others * _BUDGET_SHARE if name == "drift" else 0
    return spec.alerts.false_alarm_rate * max(left, _BUDGET_SHARE)


def sample_rows(spec: MonitorSpec) -> int:
    checks = spec.enabled_checks().items()
    return max((check_type(name).sample_rows(settings) for name, settings in checks), default=0)


def sample_columns(spec: MonitorSpec) -> list[str]:
    checks = spec.enabled_checks().items()
    return [column for name, own in checks for column in check_type(name).sample_columns(own)]


def role_columns(spec: MonitorSpec) -> list[str]:
    checks = spec.enabled_checks().items()
    return [column for name, own in checks for column in check_type(name).role_columns(own)]
