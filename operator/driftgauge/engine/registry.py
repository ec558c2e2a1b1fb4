"""Find a check by its name in the manifest, and gather what the checks need."""

from importlib import import_module
from typing import Any

from driftgauge.api.monitor import MonitorSpec
from driftgauge.checks.base import Check

AnyCheck = Check[Any, Any]


def check_type(name: str) -> type[AnyCheck]:
    found: type[AnyCheck] = import_module(f"driftgauge.checks.{name}").CHECK
    return found


def sample_rows(spec: MonitorSpec) -> int:
    checks = spec.enabled_checks().items()
    return max((check_type(name).serving(spec).sample_rows(own) for name, own in checks), default=0)


def sample_columns(spec: MonitorSpec) -> list[str]:
    checks = spec.enabled_checks().items()
    return [column for name, own in checks for column in check_type(name).sample_columns(own)]


def role_columns(spec: MonitorSpec) -> list[str]:
    checks = spec.enabled_checks().items()
    return [column for name, own in checks for column in check_type(name).role_columns(own)]
