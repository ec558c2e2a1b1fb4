"""The manifest's validators, said again in CEL so that `kubectl apply` refuses a bad monitor.

A validator needs no rule, and a rule may let through what it cannot decide: the controller
validates every spec as well. But no rule may refuse a spec that could run.
tests/platform/test_validation.py compares the two.
"""

from collections.abc import Callable
from typing import Any, get_args

from pydantic import BaseModel

from driftgauge.api.job import OneOf
from tools.rules import checks, monitor
from tools.rules.cel import Rule, exactly_one

_MODELS = monitor.MODELS | checks.MODELS


def of_model(model: type[BaseModel]) -> list[Rule]:
    """Return the rules for a part of the manifest, with those of its base classes."""
    if issubclass(model, OneOf):
        return [exactly_one(*model.choices().values())]
    return [rule for base in model.__mro__ for rule in _MODELS.get(base, [])]


def of_validator(validator: Callable[..., Any]) -> list[Rule]:
    """Return the rules that stand for the last validator of a field type."""
    return [rule for kind, rule in monitor.FIELD_TYPES if get_args(kind)[-1].func is validator]
