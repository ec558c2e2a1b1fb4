"""The manifest's validators, said again in CEL so that `kubectl apply` refuses a bad monitor.

A rule may let through what it cannot decide, since the controller validates every spec as well.
It must never refuse what the types accept. tests/platform/test_validation.py compares the two.
"""

from collections.abc import Callable
from typing import Any, get_args

from pydantic import BaseModel

from driftgauge.api.alerts import LABEL_NAME_PATTERN, RESERVED_LABELS, Alerts
from driftgauge.api.base import Duration, Moment, WindowLength
from driftgauge.api.checks import CHECK_NAMES
from driftgauge.api.job import EnvVar, OneOf
from driftgauge.api.monitor import ModelSpec, MonitorSpec, StoreSpec
from driftgauge.api.schedule import Schedule, Stretch
from driftgauge.api.sources import Data, ReferenceSource, Source

Rule = dict[str, str]


def of_model(model: type[BaseModel]) -> list[Rule]:
    """Return the rules for a part of the manifest, with those of its base classes."""
    if issubclass(model, OneOf):
        return [_exactly_one(*model.choices().values())]
    return [rule for base in model.__mro__ for rule in _MODELS.get(base, [])]


def of_validator(validator: Callable[..., Any]) -> list[Rule]:
    """Return the rules that stand for the validator of a field type."""
    return [rule for kind, rule in _FIELD_TYPES if get_args(kind)[-1].func is validator]


def _rule(expression: str, message: str, field: str = "") -> Rule:
    return {"rule": expression, "message": message} | ({"fieldPath": f".{field}"} if field else {})


def _has(path: str) -> str:
    """Test for a field whose parents may be absent too.

    >>> _has("data.labels")
    '(has(self.data) && has(self.data.labels))'
    """
    parts = path.split(".")
    steps = [f"has(self.{'.'.join(parts[: n + 1])})" for n in range(len(parts))]
    return f"({' && '.join(steps)})" if len(steps) > 1 else steps[0]


def _any(*conditions: str) -> str:
    return f"({' || '.join(conditions)})"


def _filled(path: str) -> str:
    return f"({_has(path)} && size(self.{path}) > 0)"


def _exactly_one(*fields: str) -> Rule:
    given = ", ".join(map(_has, fields))
    return _rule(f"[{given}].exists_one(given, given)", f"set exactly one of {', '.join(fields)}")


def _needs(field: str, needed: str, when: str = "", given: str = "") -> Rule:
    return _rule(f"!({when or _has(field)}) || {given or _has(needed)}", f"{field} needs {needed}")


def _turned_on(check: str) -> str:
    place = f"self.checks.{check}"
    return f"({_has(f'checks.{check}')} && (!has({place}.enabled) || {place}.enabled))"


def _not_relative(field: str) -> Rule:
    anchored = r"(/|\$\{|[A-Za-z][\w+.-]*:(/|\\|:)|databricks(-uc)?$)"
    sqlite, uri = r"^sqlite(\+\w+)?:///", f"self.{field}"
    return _rule(
        f"!has({uri}) || ({uri}.matches(r'{sqlite}.') "
        f"? {uri}.matches(r'{sqlite}{anchored}') : {uri}.matches(r'^{anchored}'))",
        "a relative path means nothing in a cluster; give a URL, or an absolute path on a volume",
        field,
    )


_SECONDS = (
    "int(self.substring(0, size(self) - 1)) * (self.endsWith('s') ? 1 : self.endsWith('m') ? 60 "
    ": self.endsWith('h') ? 3600 : self.endsWith('d') ? 86400 : 604800)"
)
_FIELD_TYPES: list[tuple[Any, Rule]] = [
    (Duration, _rule(f"{_SECONDS} <= 3660 * 86400", "must be at most ten years")),
    (WindowLength, _rule(f"{_SECONDS} >= 60", "must be at least 1m")),
    (
        Moment,
        _rule(
            "self >= '1900' && self < '2201' && timestamp(self.substring(0, 10) + 'T' + "
            "(size(self) > 10 ? self.substring(11, 16) : '00:00') + ':00Z').getFullYear() > 0",
            "must be on the calendar, between the years 1900 and 2200",
        ),
    ),
]

# Two moments without an offset sort as text, and two in RFC 3339 as timestamps. A mixed pair
# depends on the schedule's zone, and is left to the controller.
_LOCAL, _RFC_3339 = "^.{10}(T[0-9:.]+)?$", "^.{10}T.{5}:.*(Z|[+-].{5})$"
_RUNS_FORWARD = _rule(
    "!has(self.from) || !has(self.to) || "
    f"(self.from.matches('{_LOCAL}') && self.to.matches('{_LOCAL}') ? self.from < self.to : "
    f"!self.from.matches('{_RFC_3339}') || !self.to.matches('{_RFC_3339}') || "
    "timestamp(self.from) < timestamp(self.to))",
    "from must be before to, which is exclusive",
)

_STRETCH = _any(_has("data.reference.from"), _has("data.reference.to"))
_WITHOUT_REFERENCE = ("kpi", "text")
_PARTS_AGREE = [
    _needs("data.reference.artifact", "model"),
    _needs("data.reference.from", "columns.timestamp", when=_STRETCH),
    _needs("data.labels", "columns.id"),
    _needs("data.labels", "columns.label"),
    _needs("schedule.events", "columns.timestamp", when=_filled("schedule.events")),
    _needs("alerts.accepted", "columns.timestamp", when=_filled("alerts.accepted")),
    _needs("task: ranking", "columns.group", when="has(self.task) && self.task == 'ranking'"),
    _needs("checks.attribution", "model", when=_turned_on("attribution")),
    _needs("checks.performance", "columns.label", when=_turned_on("performance")),
    _needs(
        "checks.performance",
        "columns.prediction",
        when=_turned_on("performance"),
        given=_any(_has("columns.prediction"), _has("model")),
    ),
    _needs(
        "a monitor with the default checks",
        "data.reference",
        when=f"!{_any(*map(_turned_on, CHECK_NAMES))}",
    ),
    *(
        _needs(f"checks.{check}", "data.reference", when=_turned_on(check))
        for check in CHECK_NAMES
        if check not in _WITHOUT_REFERENCE
    ),
]

_MODELS: dict[type, list[Rule]] = {
    MonitorSpec: _PARTS_AGREE,
    Data: [_rule(_has("current"), "a monitor in a cluster needs data.current")],
    ModelSpec: [_not_relative("uri"), _not_relative("trackingUri")],
    StoreSpec: [_not_relative("uri")],
    Source: [_not_relative("uri")],
    ReferenceSource: [
        _not_relative("uri"),
        _RUNS_FORWARD,
        _rule(
            "!has(self.artifact) || !(has(self.uri) || has(self.from) || has(self.to))",
            "artifact cannot be combined with uri, from or to",
        ),
        _rule(
            "has(self.uri) || has(self.artifact) || (has(self.from) && has(self.to))",
            "set uri, or artifact, or both from and to",
        ),
        _rule(
            "has(self.uri) || has(self.artifact) || !(has(self.query) || has(self.partition) || "
            "(has(self.format) && size(dyn(self.format)) > 0))",
            "a stretch of current takes no query, partition or format",
        ),
    ],
    Stretch: [_RUNS_FORWARD],
    Schedule: [
        # getHours fails on a zone that it does not know, but takes offsets and Go's `Local`.
        _rule(
            "!has(self.timeZone) || (!self.timeZone.contains(':') && self.timeZone != 'Local' && "
            "timestamp('2000-01-01T00:00:00Z').getHours(self.timeZone) >= 0)",
            "timeZone must be an IANA time zone, such as Asia/Tokyo",
        )
    ],
    Alerts: [
        _rule(
            f"!has(self.labels) || self.labels.all(name, name.matches('{LABEL_NAME_PATTERN}'))",
            "a label's name is a letter, then letters, digits and underscores",
            "labels",
        ),
        _rule(
            f"!has(self.labels) || self.labels.all(name, !(name in {list(RESERVED_LABELS)}))",
            f"these labels belong to driftgauge or Prometheus: {', '.join(RESERVED_LABELS)}",
            "labels",
        ),
    ],
    EnvVar: [
        _rule(
            "!(has(self.value) && has(self.valueFrom))", "value cannot be combined with valueFrom"
        )
    ],
}
