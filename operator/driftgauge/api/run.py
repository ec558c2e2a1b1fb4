"""The MonitorRun: what one Job is asked to do, and the summary that it writes back."""

from enum import StrEnum
from typing import Annotated, Any

from pydantic import AfterValidator, AwareDatetime, Field, StringConstraints

from driftgauge.api.base import Document, Name
from driftgauge.api.conditions import MAX_MESSAGE, ConditionReason, shorten
from driftgauge.api.result import Measurement, Status, Window

MAX_SUMMARY_BYTES = 256 * 1024
MAX_CHECKS = 16
MAX_RUN_WINDOWS = 100
MAX_FINDINGS = 100
MAX_NOTICES = 50
MAX_FINDING_MESSAGE = 400
MAX_READINGS = 5000
MAX_LABEL_VALUE = 256
FORBIDDEN_EXIT_STATUS = 77
"""How a Job that may not read its run or write its summary tells the operator so."""
SUBJECT_LABELS = ("feature", "segment", "kpi", "metric", "domain", "group", "rule")
"""The labels that a measurement or a finding may carry into Prometheus."""


def subject(labels: dict[str, str]) -> dict[str, str]:
    """Keep the labels that may reach Prometheus, where an empty value is the same as none.

    >>> subject({"namespace": "another", "segment": "", "feature": "age"})
    {'feature': 'age'}
    """
    return {n: shorten(labels[n], MAX_LABEL_VALUE) for n in SUBJECT_LABELS if labels.get(n)}


Subject = Annotated[
    dict[str, Annotated[str, StringConstraints(max_length=MAX_LABEL_VALUE)]],
    Field(max_length=16),
    AfterValidator(subject),
]


class CheckWork(Document):
    """The windows that a run judges with one check."""

    name: Name
    """The check's name, such as `drift`."""
    after: AwareDatetime
    """The end of the window before the first of `windows`."""
    windows: list[Window] = Field(min_length=1, max_length=MAX_RUN_WINDOWS)
    """The windows to judge, oldest first. A monitor with no timestamp column reads all its rows,
    and the window only marks its turn in the schedule."""
    attempt: int = 1
    """Which try at these windows this is, from 1."""
    latest: bool = True
    """Whether no later window was due when the run was made."""


class MonitorRunSpec(Document):
    """What one Job is asked to do. The operator writes it once."""

    monitor: str = Field(max_length=253)
    """The name of the ModelMonitor."""
    sequence: int
    """The run's place among the monitor's runs, from 1."""
    revision: Name
    """A digest of `monitorSpec`."""
    monitor_spec: dict[str, Any]
    """The monitor's spec when the run was made, with the cluster's defaults filled in."""
    checks: list[CheckWork] = Field(min_length=1, max_length=MAX_CHECKS)
    """The checks to run, each with its windows."""


class NotedFinding(Document):
    """One change that a check found."""

    reason: str = Field(pattern=r"^[A-Z][A-Za-z0-9]*$", max_length=64)
    """The kind of change, such as `DistributionShift`. The runbook has an entry for each."""
    labels: Subject = Field({})
    """What changed, such as `{feature: age}` or `{kpi: cvr}`."""
    message: str = Field("", max_length=MAX_FINDING_MESSAGE)
    """What changed, what it is now and what is usual, in a sentence."""
    where: str | None = Field(None, max_length=MAX_FINDING_MESSAGE)
    """A SQL condition for the rows that hold most of the change, if one slice of them does."""
    needs_labels: bool = False
    """Whether the change could only be found once the window's late labels were complete."""
    since: AwareDatetime | None = None
    """The start of the first window from which the change has lasted without a break. It is absent
    where the data has no timestamps."""
    model_version: Name | None = None
    """The model version that the newest window with this change was judged with."""

    @property
    def key(self) -> tuple[str, ...]:
        """What makes it the same finding in another window."""
        return (self.reason, *(self.labels.get(name, "") for name in SUBJECT_LABELS))


class Fill(StrEnum):
    """What is odd about how many rows a window holds."""

    EMPTY = "Empty"
    PARTIAL = "Partial"
    """Its rows cover only part of its time."""
    UNUSUAL = "Unusual"
    """It, or one of its segments, holds far more or far fewer rows than usual."""
    PAUSE = "Pause"
    """It is empty, as is usual at that time."""


class WindowOutcome(Document):
    """What one check concluded about one window of the run."""

    end: AwareDatetime
    """When the window ends."""
    status: Status
    """What the check concluded about the window."""
    message: str = Field("", max_length=MAX_MESSAGE)
    """Why the check could not judge the window, if it could not."""
    rows: int | None = Field(None, ge=0, le=10**15)
    """How many rows the window held."""
    fill: Fill | None = None
    """What is odd about the window's row count, if anything. `Partial` rows cover only part of its
    time, and a `Pause` is empty as usual."""
    labelled_end: AwareDatetime | None = None
    """The end of the window that was judged on its labels. With late labels, that is an earlier
    window whose labels had just become complete. It is absent where there was none."""
    findings: list[NotedFinding] = Field([], max_length=MAX_FINDINGS)
    """The changes that the check found in the window, largest first."""
    notices: list[NotedFinding] = Field([], max_length=MAX_NOTICES)
    """How the data has moved away from the reference, largest first. Only a run's last window lists
    notices, and it lists all that still stand."""


class SubjectValues(Document):
    """The measurements of one subject."""

    labels: Subject = Field({})
    """What was measured, such as a feature or a KPI."""
    values: dict[str, float] = Field(max_length=64)
    """The measurements by name, such as `{ks: 0.21}`."""


class CheckSummary(Document):
    """What one check found in a run."""

    name: Name
    """The check's name, such as `drift`."""
    model: Name | None = None
    """The name of the model that the newest window was judged with."""
    model_version: Name | None = None
    """The model version that the newest window was judged with."""
    outcomes: list[WindowOutcome] = Field(max_length=MAX_RUN_WINDOWS)
    """What the check concluded about each window, oldest first."""
    readings: list[SubjectValues] = Field([], max_length=MAX_READINGS)
    """Each measurement, from the newest window that has it. Drifted and important features come
    first."""
    left_out: int = Field(0, ge=0, le=10**9)
    """How many measurements did not fit in the summary. The store has them all."""

    def measurements(self) -> list[Measurement]:
        return [
            {"name": name, "labels": reading.labels, "value": value}
            for reading in self.readings
            for name, value in reading.values.items()
        ]


class RunSummary(Document):
    """What a run found, in at most 256 KiB and with no rows of data."""

    checks: list[CheckSummary] = Field(max_length=MAX_CHECKS)
    """What each check found."""
    warning: str = Field("", max_length=MAX_MESSAGE)
    """Why the report, or the copy of the results in MLflow, could not be written."""


class Phase(StrEnum):
    """How far a run has come."""

    RUNNING = "Running"
    SUCCEEDED = "Succeeded"
    FAILED = "Failed"


class MonitorRunStatus(Document):
    """How a run went. The namespace's pods can write it, so the operator reads only `summary`."""

    phase: Phase | None = None
    """How far the run has come. Absent until its Job exists."""
    reason: ConditionReason | None = None
    """Why the run failed, in one word. The runbook has an entry for each."""
    message: str | None = Field(None, max_length=MAX_MESSAGE)
    """Why the run failed, in a sentence."""
    summary: RunSummary | None = None
    """What the Job found."""
