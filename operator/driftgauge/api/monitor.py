"""The ModelMonitor: the one manifest that a team writes."""

from datetime import datetime
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import Field, field_validator, model_validator

from driftgauge.api.alerts import Alerts
from driftgauge.api.base import (
    MAX_CLASSES,
    ClassName,
    Document,
    Name,
    Names,
    Spec,
    Uri,
    WindowLength,
)
from driftgauge.api.checks import CHECK_NAMES, Checks
from driftgauge.api.checks.attribution import AttributionSpec
from driftgauge.api.checks.base import CheckSpec
from driftgauge.api.checks.drift import DriftSpec
from driftgauge.api.checks.performance import PerformanceSpec
from driftgauge.api.checks.statistics import StatisticsSpec
from driftgauge.api.endpoint import ENDPOINT_ATTRIBUTION_ROWS, EndpointSpec
from driftgauge.api.job import JobSpec
from driftgauge.api.schedule import Schedule
from driftgauge.api.sources import Data

Task = Literal["regression", "binary", "multiclass", "ranking"]

# Names become folders of the store. A cluster applies its own, stricter rule.
NAME_PATTERN = r"^[A-Za-z0-9][-_.A-Za-z0-9]*$"
WORK_WITHOUT_REFERENCE = ("kpi", "text", "quality")


class ModelSpec(Spec):
    """The model to monitor: one that MLflow saved, or one behind a URL."""

    uri: Uri | None = None
    """The MLflow model to load: a URI such as `models:/cvr@champion`, or the folder that it was
    saved to. Set either this or `endpoint`."""
    tracking_uri: Uri | None = None
    """The MLflow server that `models:/` and `runs:/` URIs refer to, such as
    `https://mlflow.example.com`. Default: the chart's `defaults.trackingUri`, else the environment
    variable `MLFLOW_TRACKING_URI`."""
    endpoint: EndpointSpec | None = None
    """A server that runs the model. driftgauge sends it rows, and does not load the model itself.
    Set either this or `uri`."""
    challenger: Uri | None = None
    """A second MLflow model, such as `models:/cvr@challenger`. It scores the same rows, and the
    `performance` check says which model does better. With no `uri` or `endpoint`, it is compared
    with the logged predictions."""
    output: Name | Annotated[int, Field(ge=0)] | None = None
    """Which output is the prediction, for a model that returns several: a name such as `yhat`, or
    an index from 0. Default: the one that the outputs' names and the reference's labels single
    out."""
    classes: list[ClassName] = Field([], max_length=MAX_CLASSES)
    """What the labels call each class, in the model's own order, such as `[low, mid, high]`. Set it
    for a model that knows its classes only by codes such as 0, 1 and 2."""
    environment: Literal["auto", "current", "own"] | None = None
    """Which Python packages run the model. `current` uses driftgauge's. `own` installs the versions
    that the model was saved with, and runs it in a child process. Default: `auto`, which is `own`
    only where the versions differ."""

    @model_validator(mode="after")
    def _one_place(self) -> Self:
        if (self.uri and self.endpoint) or not (self.uri or self.endpoint or self.challenger):
            raise ValueError("set exactly one of uri, endpoint")
        if self.environment and not (self.uri or self.challenger):
            raise ValueError("environment needs uri")
        return self


class Columns(Spec):
    """The role of each column, such as the timestamp, the prediction and the label."""

    timestamp: Name | None = None
    """The column that says when each row happened, such as `created_at`. It sorts the rows into
    windows. The reference need not have it. Default: none, so all of `data.current` is one
    window."""
    id: Name | None = None
    """The column that identifies a row, such as `request_id`. Results name rows by it, and
    `data.labels` is joined on it."""
    prediction: Name | None = None
    """The column that holds the model's answer: a value, a class, or the probability of the
    positive class. If the data lacks it, `spec.model` computes it."""
    probabilities: dict[ClassName, Name] = Field({}, max_length=MAX_CLASSES)
    """For each class, the column that holds its probability, such as `{low: p_low, high: p_high}`.
    If the data has no prediction column, the prediction is worked out from these."""
    label: Name | None = None
    """The column that holds what really happened, such as `converted`. The `performance` check
    compares the prediction with it."""
    weight: Name | None = None
    """How much each row counts in the metrics of `performance` and `fairness`. A row whose weight
    is missing or negative is left out, and the result says so."""
    features: Names = Field([])
    """The columns that are the model's inputs, such as `[age, income]`. Default: those in the
    model's signature, else every column that has no other role."""
    categorical: Names = Field([])
    """Numeric columns to treat as categories because their numbers are codes, such as `[postcode]`.
    Text and boolean columns are categories already."""
    ignore: Names = Field([])
    """Columns to leave unmonitored, such as `[session_id]`. The model still gets those that it
    takes as inputs."""
    segments: list[Name] = Field([], max_length=8)
    """Columns that split the rows into groups, such as `[country]`. Each group, called a segment,
    is also judged on its own."""
    model_version: Name | None = None
    """The column that holds the registry version that served each row. Each window is then judged
    with the model version that served most of its rows."""
    group: Name | None = None
    """For a ranking model, the column that says which query a row belongs to, such as
    `search_id`."""

    @field_validator("probabilities")
    @classmethod
    def _one_column_for_each_class(cls, columns: dict[str, str]) -> dict[str, str]:
        if len(columns) == 1:
            raise ValueError("needs every class; a single probability is columns.prediction")
        if len(set(columns.values())) < len(columns):
            raise ValueError("names one column for two classes")
        return columns


class StoreSpec(Spec):
    """Where results and baselines are kept."""

    uri: Uri | None = None
    """The folder that keeps results, baselines and the report, such as
    `s3://monitoring/driftgauge`. Monitors can share it, as each writes under `<namespace>/<name>/`.
    Default: the chart's `defaults.storeUri`; without that, nothing is kept."""
    mlflow_experiment: Name | None = None
    """The name of an MLflow experiment that also gets each window's measurements as metrics, such
    as `cvr-monitoring`. Default: none."""
    keep: WindowLength | None = None
    """How long the store keeps a window's results before they are deleted, such as `400d`. Default:
    for ever."""


class SparkSpec(Spec):
    """Spread the scan of Parquet files over Spark."""

    remote: Uri | None = None
    """The URL of a Spark Connect server, such as `sc://spark:15002`. Default: a local Spark
    session."""


class EngineSpec(Spec):
    """Where the scan runs."""

    spark: SparkSpec | None = None
    """Reads Parquet files or a Delta or Iceberg table on Spark's executors. It pays from hundreds
    of millions of rows a window. Default: the run's own process reads the data."""


class MonitorSpec(Spec):
    """What to monitor, how often, and when to alert."""

    model: ModelSpec | None = None
    """The model to monitor. With it, driftgauge can rank the features and compute predictions that
    were not logged. Default: none, so only the data is monitored."""
    data: Data
    """Where the rows come from: those to monitor, those that count as normal, and late labels."""
    columns: Columns = Columns()
    """The role of each column, such as the timestamp, the prediction and the label."""
    task: Task | None = None
    """What kind of prediction the model makes, which decides the metrics of `performance`. Default:
    inferred from the predictions and the labels."""
    schedule: Schedule = Schedule()
    """How time is cut into windows, and when each is checked. A window is the stretch of time that
    one result is about. Default: one window a day, in UTC."""
    suspend: bool = False
    """Set to true to pause the monitor. The operator then starts no new runs, and catches up when
    you set it back."""
    checks: Checks = Checks()
    """The checks to run, and their settings. Naming a check turns it on, as in `outliers: {}`.
    Default: `statistics` and `drift`, with `attribution` if there is a model and `performance` if
    there are labels."""
    alerts: Alerts = Alerts()
    """How readily a change alerts, and how its alert is routed."""
    store: StoreSpec = StoreSpec()
    """Where results, the report and what was learned from the reference are kept between runs."""
    engine: EngineSpec = EngineSpec()
    """What reads the data. Default: the run's own process."""
    job: JobSpec = JobSpec()
    """Settings of the pods that run the checks in a cluster, such as their credentials and memory.
    The chart's `defaults.job` fills in what is left out."""

    @property
    def champion(self) -> ModelSpec | None:
        """`model`, unless that names only a challenger."""
        return self.model if self.model and (self.model.uri or self.model.endpoint) else None

    @property
    def is_predicted(self) -> bool:
        """Whether rows have a prediction, which is logged or can be computed."""
        return bool(self.columns.prediction or self.columns.probabilities or self.champion)

    def enabled_checks(self) -> dict[str, CheckSpec]:
        """Return the checks that run, by name: those that are named, and those on by default."""
        defaults: dict[str, CheckSpec] = {}
        if self.data.reference:
            defaults = {"statistics": StatisticsSpec(), "drift": DriftSpec()}
            if self.champion:
                rows = {"rows": ENDPOINT_ATTRIBUTION_ROWS} if self.champion.endpoint else {}
                defaults["attribution"] = AttributionSpec.model_validate(rows)
            if self.columns.label and (self.is_predicted or self.data.labels):
                defaults["performance"] = PerformanceSpec()
        chosen = {name: getattr(self.checks, name) or defaults.get(name) for name in CHECK_NAMES}
        return {name: check for name, check in chosen.items() if check and check.enabled}

    def moment(self, text: str) -> datetime:
        """Read a `Moment`. One without an offset is in the schedule's time zone."""
        parsed = datetime.fromisoformat(text)
        return parsed if parsed.tzinfo else parsed.replace(tzinfo=ZoneInfo(self.schedule.time_zone))

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        columns, reference, checks = self.columns, self.data.reference, self.enabled_checks()
        stretch = reference and (reference.start or reference.end)
        rolling = reference and reference.last
        may_be_binary = self.task in (None, "binary")
        predicted, is_saved = self.is_predicted, self.model and self.model.uri
        bounds = self.checks.performance if "performance" in checks else None
        challenger = self.model and self.model.challenger
        needs = [
            ("data.reference.artifact", reference and reference.artifact, "model.uri", is_saved),
            ("data.reference.from", stretch, "columns.timestamp", columns.timestamp),
            ("data.reference.last", rolling, "columns.timestamp", columns.timestamp),
            ("data.labels", self.data.labels, "columns.id", columns.id),
            ("data.labels", self.data.labels, "columns.label", columns.label),
            ("schedule.events", self.schedule.events, "columns.timestamp", columns.timestamp),
            ("alerts.accepted", self.alerts.accepted, "columns.timestamp", columns.timestamp),
            ("task: ranking", self.task == "ranking", "columns.group", columns.group),
            ("checks.attribution", "attribution" in checks, "model", self.champion),
            ("model.challenger", challenger, "columns.label", columns.label),
            ("model.challenger", challenger, "data.reference", reference),
            ("model.challenger", challenger, "model.uri or columns.prediction", predicted),
            ("model.challenger", challenger, "checks.performance", "performance" in checks),
            ("checks.performance", "performance" in checks, "columns.label", columns.label),
            ("a bound on a metric", bounds and bounds.bounded, "columns.prediction", predicted),
            ("checks.fairness", "fairness" in checks, "columns.prediction", predicted),
            ("checks.fairness", "fairness" in checks, "a binary task", may_be_binary),
            ("a monitor with the default checks", not checks, "data.reference", reference),
            *(
                (f"checks.{name}", name not in WORK_WITHOUT_REFERENCE, "data.reference", reference)
                for name in checks
            ),
        ]
        for field, is_set, needed, is_given in needs:
            if is_set and not is_given:
                raise ValueError(f"{field} needs {needed}")
        if reference and not (reference.uri or reference.artifact or self.data.current):
            raise ValueError("data.reference.from needs data.current or data.reference.uri")
        return self

    @model_validator(mode="after")
    def _stretches_run_forward(self) -> Self:
        for stretch in (self.data.reference, *self.schedule.events, *self.alerts.accepted):
            start, end = (stretch.start, stretch.end) if stretch else (None, None)
            if start and end and self.moment(start) >= self.moment(end):
                raise ValueError(f"from ({start}) must be before to ({end}), which is exclusive")
        return self


class Metadata(Document):
    """The parts of an object's metadata that name it."""

    name: str = Field(pattern=NAME_PATTERN, max_length=253)
    namespace: str = Field("default", pattern=NAME_PATTERN, max_length=63)


class ModelMonitor(Document):
    """A model, its data, and the checks that the operator runs on them on a schedule."""

    api_version: Literal["driftgauge.dev/v1alpha1"]
    kind: Literal["ModelMonitor"]
    metadata: Metadata
    spec: MonitorSpec
