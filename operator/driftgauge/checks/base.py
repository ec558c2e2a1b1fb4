"""What the engine gives a check, and what a check does with it.

A check never reads a source and never decides what is usual. It measures each window, of the
reference and of the current data alike, and the judge compares the figures.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any, ClassVar, Generic, Literal, TypeVar, cast

import pyarrow as pa

from driftgauge.api.alerts import Accepted
from driftgauge.api.checks.base import CheckSpec
from driftgauge.api.monitor import MonitorSpec
from driftgauge.api.result import Window
from driftgauge.api.sources import SourceSpec
from driftgauge.models.model import Model
from driftgauge.profile.accumulator import Accumulator
from driftgauge.profile.reference import Reference
from driftgauge.profile.sampling import Copies
from driftgauge.profile.summary import Counts, Shape
from driftgauge.rows.challenger import Challenger
from driftgauge.rows.labels import LabelStatus
from driftgauge.rows.roles import Roles
from driftgauge.rows.rows import Outline
from driftgauge.rows.slices import ALL_ROWS, Slices
from driftgauge.serialization import Plain
from driftgauge.sources.periods import Period
from driftgauge.sources.source import Span
from driftgauge.verdict.history import Past
from driftgauge.verdict.outcome import Outcome
from driftgauge.verdict.rule import Verdict

NO_ROWS = "The window has no rows."

Settings = TypeVar("Settings", bound=CheckSpec)
Fitted = TypeVar("Fitted", bound=Plain)
Verdicts = Mapping[str, Verdict]


@dataclass(frozen=True)
class Context:
    """What all windows of one pass share."""

    spec: MonitorSpec
    roles: Roles
    model: Model | None
    current: Outline
    reference: Reference | None
    now: datetime
    budget: float
    """This check's part of `alerts.falseAlarmRate`, for findings that it makes directly."""
    query: Callable[[SourceSpec, Window | None], float | None]
    """Gives the one number that another source's query has for a window."""
    challenger: Challenger | None = None

    @property
    def slices(self) -> Slices:
        return self.reference.layout.slices if self.reference else Slices()


@dataclass
class Observed:
    """One window, after the scan."""

    period: Period
    counts: Counts
    draw_sample: Callable[[], pa.Table]
    shape: Shape | None = None
    """The fine distributions, which a window of the reference lacks."""
    reference_index: int | None = None
    """For a window of the reference, its place in `Reference.periods`; -1 for an empty one."""
    accumulated: Any = None
    """What the check's accumulator kept of it, if anything."""
    labels: LabelStatus = field(default_factory=LabelStatus)
    partial: bool = False
    """Whether the data plainly covers only a part of the window."""
    has_past: bool = False
    """Whether it is judged against earlier windows too, as every window of time is."""
    past: Past | None = None
    """Those earlier windows, for a monitored one."""
    is_rebuilt: bool = False
    """Whether it is measured only for the history of later windows."""
    copies: Copies | None = None
    unplaced: int = 0
    """The rows with no usable timestamp that were logged among its own, or straight after them."""
    unscored: int = 0
    """The rows that have no prediction. A window of the reference does not count them."""
    join_labels: Callable[[], pa.Table] | None = None
    """Gives `labelled_sample`, for a check that reads labels."""

    @property
    def rows(self) -> int:
        return int(self.counts.rows[ALL_ROWS])

    @property
    def in_reference(self) -> bool:
        """Only the figures of such a window are used."""
        return self.reference_index is not None

    @cached_property
    def sample(self) -> pa.Table:
        """Rows in an order fixed by their hash, so that any prefix is a fair sample too."""
        return self.draw_sample()

    @property
    def labelled_sample(self) -> pa.Table:
        """The sample with its late labels. They are joined when a window is first asked."""
        return self.join_labels() if self.join_labels else self.sample


@dataclass(frozen=True)
class ReferenceRows:
    """The reference's rows beyond what its summary holds, with their late labels."""

    outline: Outline
    labelled_sample: Callable[[], pa.Table]
    spans: list[Span]
    """Its windows and their edges, without those whose labels have not matured."""
    accepted: Mapping[str, pa.Table] = field(default_factory=dict)
    """The sample of the stretch that stands in for it, by column."""


class Check(ABC, Generic[Settings, Fitted]):
    """Only `measure` must be written.

    A `DriftgaugeError` from any step fails this check alone, with its message. An
    `InsufficientDataError` makes it `insufficient-data` instead.
    """

    fitted_type: ClassVar[type[Plain]] = Plain
    revision: ClassVar[int] = 1
    """Raise it when what is fitted or measured changes, so that baselines are learned again."""
    learns: ClassVar[bool] = True
    """False for a check that has no use for the reference. `fit` then gets None."""
    needs_model: ClassVar[bool] = False
    needs_prediction: ClassVar[bool] = False
    reads_prediction: ClassVar[bool] = False
    """Whether it uses the prediction where there is one, so that rows without one affect it."""
    reads_features: ClassVar[bool] = True
    """False where it takes only row counts and its accumulator's columns from a window."""
    reads_labels: ClassVar[Literal["sample", "all"] | None] = None
    """Which rows need their late labels. With all, a window is judged again when they mature."""
    accepts: ClassVar[Literal["feature", "kpi", "metric", "gap"] | None] = None
    """The kind of subject whose `alerts.accepted` it follows."""
    sees_whole_rows: ClassVar[bool] = False
    """Whether it cannot single a subject out, and so takes an accepted stretch as its reference."""
    judges_empty_windows: ClassVar[bool] = False
    """Unless set, the engine answers for an empty window and `measure` never sees one."""

    rebuilt_windows: ClassVar[int] = 56
    """How many earlier windows a run measures again, where the store lacks their history."""

    fitted: Fitted
    """What `fit` returned, now or in an earlier run."""

    def __init__(self, settings: Settings, context: Context) -> None:
        self.settings = settings
        self.context = context

    @classmethod
    def serving(cls, spec: MonitorSpec) -> "type[Check[Settings, Any]]":
        """Return the class that does this check's work for a monitor: by default, this one."""
        return cls

    @classmethod
    def follows(cls, change: Accepted, roles: Roles) -> bool:
        """Return whether an accepted change is of one of this check's subjects."""
        return change.label == cls.accepts

    @classmethod
    def accepted_subjects(cls, change: Accepted, roles: Roles) -> list[str]:
        """Return the subjects that get a new normal from a change that this check follows."""
        return [change.subject]

    @classmethod
    def sample_rows(cls, settings: Settings) -> int:
        """Return how many rows of each window the scan must keep."""
        return 2000

    @classmethod
    def sample_columns(cls, settings: Settings) -> list[str]:
        """Return other columns that the check reads. They are kept as written, and in samples."""
        return []

    @classmethod
    def role_columns(cls, settings: Settings) -> list[str]:
        """Return the columns that the settings give a role, so that they are not features."""
        return []

    @classmethod
    def streamed_columns(cls, settings: Settings, roles: Roles, rows: Outline) -> list[str]:
        """Return the columns that the accumulator reads, if it also runs on the reference."""
        return []

    @property
    def reference(self) -> Reference:
        """The reference, for the checks that the manifest does not allow without one."""
        assert self.context.reference is not None
        return self.context.reference

    def fingerprint(self) -> str:
        """Return a text that follows what `fit` reads besides the reference, model and spec."""
        return ""

    def fit(self, rows: ReferenceRows | None) -> Fitted:
        """Return what stays fixed for a reference and a model version, such as a detector."""
        return cast(Fitted, Plain())

    def assumed(self) -> dict[str, str]:
        """Return what `fit` took for the settings that may be left out, for people."""
        return {}

    def accumulator(self, rows: Outline, spans: Sequence[Span]) -> Accumulator[Any] | None:
        """Return what must see every row of `spans`, where a sample is not enough."""
        return None

    def refine(self, windows: Sequence[Observed]) -> Fitted:
        """Return `fitted`, with what the accumulator found in the reference's windows and edges."""
        return self.fitted

    def accept(self, subjects: Sequence[str], windows: Sequence[Observed]) -> Fitted:
        """Return `fitted`, with what an accepted stretch's windows show of its `subjects`."""
        return self.fitted

    @abstractmethod
    def measure(self, window: Observed) -> Outcome:
        """Return the window's measurements and figures."""

    def measure_all(self, windows: Sequence[Observed]) -> Iterator[Outcome]:
        """Yield one outcome for each window, in order. Override it to share work among them."""
        return map(self.measure, windows)

    def annotate(self, window: Observed, outcome: Outcome, verdicts: Verdicts) -> None:
        """Add what only the verdicts show, such as bands and p-values."""
