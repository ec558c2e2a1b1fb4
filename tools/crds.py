"""The CustomResourceDefinitions, derived from the pydantic types."""

import yaml

from driftgauge.api.base import GROUP, VERSION
from driftgauge.api.monitor import ModelMonitor, MonitorSpec
from driftgauge.api.run import MonitorRunSpec, MonitorRunStatus
from driftgauge.api.status import MonitorStatus
from tools.schema import RULES, Schema, structural

# Helm reads no file outside a chart, so the chart has its own copy.
_FOLDERS = ("crds", "charts/driftgauge/definitions")
_HEADER = "# Generated from the types in driftgauge.api by `make generate`. Do not edit.\n"


def files() -> dict[str, str]:
    return {
        f"{folder}/{definition['spec']['names']['plural']}.yaml": _HEADER + _as_yaml(definition)
        for definition in (model_monitor(), monitor_run())
        for folder in _FOLDERS
    }


def model_monitor() -> Schema:
    return _definition(
        kind="ModelMonitor",
        short_name="mm",
        description=ModelMonitor.__doc__,
        spec=structural(MonitorSpec),
        status=structural(MonitorStatus),
        columns=[
            _column("Ready", _condition("Ready", "status")),
            _column("Alerting", _condition("Alerting", "status")),
            _column("Last window", ".status.lastWindow"),
            _column("nDCG", ".status.ndcg", "number"),
            # As a `date`, a time that is still to come would print as <invalid>.
            _column("Next run", ".status.nextRun"),
            _column("Reason", _condition("Ready", "reason")),
            _column("Message", _condition("Ready", "message"), wide=True),
            _column("Findings", _condition("Alerting", "message"), wide=True),
        ],
    )


def monitor_run() -> Schema:
    spec = structural(MonitorRunSpec)
    spec[RULES] = [{"rule": "self == oldSelf", "message": "a run's spec cannot be changed"}]
    return _definition(
        kind="MonitorRun",
        short_name="mmrun",
        description="One attempt at a monitor's checks over some windows. The operator makes it.",
        spec=spec,
        status=structural(MonitorRunStatus),
        columns=[
            _column("Monitor", ".spec.monitor"),
            _column("Phase", ".status.phase"),
            _column("Reason", ".status.reason"),
            _column("Message", ".status.message", wide=True),
        ],
    )


def _definition(
    *,
    kind: str,
    short_name: str,
    description: str | None,
    spec: Schema,
    status: Schema,
    columns: list[Schema],
) -> Schema:
    plural = f"{kind.lower()}s"
    schema = {
        "description": description,
        "type": "object",
        "required": ["spec"],
        "properties": {
            "apiVersion": {"description": f"Always `{GROUP}/{VERSION}`.", "type": "string"},
            "kind": {"description": f"Always `{kind}`.", "type": "string"},
            "metadata": {"type": "object"},
            "spec": spec,
            "status": status,
        },
    }
    version = {
        "name": VERSION,
        "served": True,
        "storage": True,
        "subresources": {"status": {}},
        "additionalPrinterColumns": [
            *columns,
            _column("Age", ".metadata.creationTimestamp", "date"),
        ],
        "schema": {"openAPIV3Schema": schema},
    }
    names = {
        "kind": kind,
        "plural": plural,
        "singular": kind.lower(),
        "shortNames": [short_name],
        "categories": ["driftgauge"],
    }
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{GROUP}"},
        "spec": {"group": GROUP, "scope": "Namespaced", "names": names, "versions": [version]},
    }


def _column(name: str, path: str, kind: str = "string", wide: bool = False) -> Schema:
    return {"name": name, "jsonPath": path, "type": kind} | ({"priority": 1} if wide else {})


def _condition(kind: str, field: str) -> str:
    return f'.status.conditions[?(@.type=="{kind}")].{field}'


class _WithoutAliases(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True


def _as_yaml(definition: Schema) -> str:
    return yaml.dump(
        definition, Dumper=_WithoutAliases, sort_keys=False, allow_unicode=True, width=120
    )
