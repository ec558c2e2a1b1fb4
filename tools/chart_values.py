"""The chart's values.schema.json. What each value means is said in values.yaml."""

import json
from typing import Annotated, Any, Literal

from pydantic import Field
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import core_schema

from driftgauge.api.base import Document
from driftgauge.api.job import JobSpec, Resources, Toleration
from tools.descriptions import WithDescriptions

Namespace = Annotated[str, Field(pattern=r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?$", max_length=63)]
UrlOrEmpty = Annotated[str, Field(pattern=r"^(https?://\S+)?$")]
NotRelative = Annotated[str, Field(pattern=r"^($|/|\$\{|[A-Za-z][\w+.-]*:[/:]|databricks(-uc)?$)")]
Labels = dict[str, str]
Positive = Annotated[int, Field(ge=1)]


class Switch(Document):
    enabled: bool


class Image(Document):
    repository: Annotated[str, Field(pattern=r"^\S+$")]
    tag: str
    digest: Annotated[str, Field(pattern=r"^(sha256:[0-9a-f]{64})?$")]
    pull_policy: Literal["Always", "IfNotPresent", "Never"]


class PullSecret(Document):
    name: str


class Defaults(Document):
    tracking_uri: NotRelative
    store_uri: NotRelative
    job: JobSpec


class Limits(Document):
    namespace_runs: Positive
    cluster_runs: Positive


class Metrics(Document):
    port: Annotated[int, Field(ge=1024, le=65535)]
    service_annotations: Labels


class NetworkPolicy(Switch):
    peers: list[dict[str, Any]] = Field(alias="from")


class PrometheusRule(Switch):
    labels: Labels


class ServiceMonitor(PrometheusRule):
    interval: Annotated[str, Field(pattern=r"^([0-9]+(ms|s|m|h))+$")]
    scrape_timeout: Annotated[str, Field(pattern=r"^([0-9]+(ms|s|m|h))*$")]
    annotations: Labels
    namespace: Namespace | Literal[""]
    relabelings: list[dict[str, Any]]
    metric_relabelings: list[dict[str, Any]]


class Dashboards(PrometheusRule):
    annotations: Labels


class Alerting(Document):
    grafana_url: UrlOrEmpty
    runbook_url: UrlOrEmpty


class Serve(Switch):
    url: UrlOrEmpty
    store_uri: NotRelative
    env: list[dict[str, Any]]
    env_from: list[dict[str, Any]]
    volumes: list[dict[str, Any]]
    volume_mounts: list[dict[str, Any]]
    service_account_annotations: Labels
    pod_labels: Labels
    pod_annotations: Labels
    resources: Resources | None = None


class Values(Document):
    image: Image
    image_pull_secrets: list[PullSecret]
    common_labels: Labels
    enrolled_namespaces: list[Namespace]
    self_enrolment: Switch
    defaults: Defaults
    limits: Limits
    crds: Switch
    aggregated_roles: Switch
    metrics: Metrics
    network_policy: NetworkPolicy
    service_monitor: ServiceMonitor
    prometheus_rule: PrometheusRule
    dashboards: Dashboards
    alerting: Alerting
    serve: Serve
    resources: Resources | None = None
    extra_env: list[dict[str, Any]]
    pod_labels: Labels
    pod_annotations: Labels
    node_selector: Labels
    tolerations: list[Toleration]
    affinity: dict[str, Any]
    priority_class_name: str
    # As a subchart, it is also given the value behind its `condition`, and the parent's globals.
    enabled: bool = True
    parent_values: dict[str, Any] = Field({}, alias="global")


class _Closed(WithDescriptions):
    """A misspelt value is an error, where Helm would ignore it."""

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        return super().model_schema(schema) | {"additionalProperties": False}

    def field_title_should_be_set(self, schema: object) -> bool:
        return False


def files() -> dict[str, str]:
    schema = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "$comment": "Generated from tools/chart_values.py by `make generate`. Do not edit.",
        **Values.model_json_schema(schema_generator=_Closed),
    }
    return {"charts/driftgauge/values.schema.json": json.dumps(schema, indent=2) + "\n"}
