"""What a check hands to the judge: the numbers of one window, and what they mean. Pure."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from driftgauge.api.reasons import Reason
from driftgauge.api.result import Finding
from driftgauge.sources.values import Floats
from driftgauge.verdict.rule import Direction, Verdict
from driftgauge.verdict.wording import number, percent, percent_range, told_apart


class Scale(Enum):
    """What kind of number a figure is, which decides how chance moves it."""

    SHARE = auto()
    """A share of rows. It is judged as `2·asin(√share)`, and `minChange` is on that scale."""
    COUNT = auto()
    """A number of rows. It is judged against recent windows alone, and `minChange` is relative."""
    AMOUNT = auto()
    """An outcome: a mean, a sum or an error. It spreads as it grows; `minChange` is relative."""
    PLAIN = auto()
    """Any other number. `minChange` is a difference."""


@dataclass(frozen=True)
class Shift:
    """One figure that moved, in its own units, for a sentence. A side that is open is infinite."""

    figure: int
    subject: str
    segment: str | None
    value: float
    expected: float
    lower: float
    upper: float

    def share_sentence(self, before: str = "", after: str = " of rows") -> str:
        """Write a share between two parts of a statement, and then what is usual.

        >>> Shift(0, "age", None, 0.41, 0.25, 0.22, 0.28).share_sentence("age is above 48 in ")
        'age is above 48 in 41% of rows; 22–28% is usual'
        """
        where = f" with {self.segment}" if self.segment else ""
        usual = percent_range(max(self.lower, 0), min(self.upper, 1))
        return f"{before}{percent(self.value)}{after}{where}; {usual} is usual"

    def amount_sentence(self) -> str:
        """Write an amount, with the bound that it crossed.

        >>> Shift(0, "cvr", "os=iOS", 0.015, 0.02, 0.018, 0.022).amount_sentence()
        'cvr is 0.015 where os=iOS, below 0.018; about 0.02 is usual'
        """
        side, bound = ("below", self.lower) if self.value < self.expected else ("above", self.upper)
        # A figure that is always 0 has a bound that only keeps clear of rounding.
        value, limit = told_apart(self.value, round(bound, 100))
        where = f" where {self.segment}" if self.segment else ""
        usual = f"about {number(self.expected)} is usual"
        return f"{self.subject} is {value}{where}, {side} {limit}; {usual}"


class Choice(NamedTuple):
    """A figure that becomes a finding, and the subject that the finding names."""

    slice: int
    figure: int
    subject: str

    @property
    def place(self) -> tuple[int, int]:
        """Its index into arrays of `[slices, figures]`."""
        return self.slice, self.figure


@dataclass(frozen=True, kw_only=True)
class Figures:
    """Some figures of one window. Arrays are `[slices, figures]`, with NaN for no value.

    They have a row for all rows, and may have one for each segment. A check gives the same
    figures, in the same order, for every window that it judges against one baseline.
    """

    scale: Scale
    values: Floats
    variances: Floats | None = None
    """What the choice of rows alone gives each value. A share's and a count's are known."""
    rows: Floats | None = None
    """The rows that each value averages over. NaN for a total, which fewer rows make no noisier."""

    reason: Reason | Sequence[Reason]
    """One for all, or one for each figure."""
    sentence: Callable[[Shift], str] = Shift.amount_sentence
    trace: Callable[[Finding, Shift], None] | None = None
    """Adds to a finding on all rows which of them hold the change."""
    label: str | None = None
    """The label under which a finding names its subject, such as `feature`."""
    subjects: Sequence[str] = ("",)
    subject_of: NDArray[np.intp] | None = None
    """Each figure's place in `subjects`, in rising order. Default: one figure for each subject."""
    choose: Callable[[Verdict, Collection[str]], list[Choice]] | None = None
    """Picks the findings, given the subjects that have one. Default: each subject's largest."""

    direction: Direction | ArrayLike = "both"
    ideal: ArrayLike = np.nan
    """The best value of an outcome that can err to both sides, as 0 is for a bias. A change
    counts only where it leaves the value further from that than is usual."""
    min_change: ArrayLike
    """The default of the check's `minChange`."""
    floor: Callable[[Floats, Floats], Floats] | None = None
    """Turns `minChange` and the expected values into floors, where the scale's own do not fit."""
    doubles_when_unsure: bool = True
    """Whether the default is doubled where the reference does not show the usual variation."""
    swings: NDArray[np.bool_] | None = None
    """The figures that go up and down together with others of their subject."""
    min_coverage: float = 0.0
    """A figure is judged only if it has a value in this share of the reference's windows."""
    has_reference: bool = True
    """False for figures that are compared with recent windows alone."""
    watched: NDArray[np.bool_] | bool = True
    """The figures in which a break is looked for. The others only make notices."""
    skew: float | None = None
    """With no recent windows yet, a rise that is this large is a finding all the same."""
    flattered: bool = False
    """Whether an outcome may be too good in the reference, as on the model's training rows."""
    gross: Callable[[Floats], Floats] = np.abs
    """Turns an outcome's expected values into the changes that a gross fault would make."""
    budget: float = 1.0
    """Their share of the check's false-alarm budget."""
    band: str | None = None
    """The name of other figures, whose usual values these are judged against."""
    alerts: bool = True
    """False for figures that are only compared, for `Check.annotate` to read."""

    @classmethod
    def share(
        cls, reason: Reason | Sequence[Reason], *, hits: ArrayLike, rows: ArrayLike, **rest: Any
    ) -> "Figures":
        """Return shares of rows. `what` ends the sentence "12% of ..."; `rest` are fields."""
        totals = np.atleast_2d(np.asarray(rows, float))
        shares = np.atleast_2d(hits) / np.where(totals > 0, totals, np.nan)
        if what := rest.pop("what", None):
            rest["sentence"] = lambda shift: shift.share_sentence(after=f" of {what}")
        known_rows = np.where(np.isnan(shares), np.nan, totals)
        fields: dict[str, Any] = {"min_change": 0.15, "rows": known_rows} | rest
        return cls(scale=Scale.SHARE, reason=reason, values=shares, **fields)

    @property
    def owners(self) -> NDArray[np.intp]:
        """Each figure's place in `subjects`."""
        return np.arange(self.values.shape[1]) if self.subject_of is None else self.subject_of

    def reason_of(self, figure: int) -> Reason:
        return self.reason if isinstance(self.reason, Reason) else self.reason[figure]


@dataclass(frozen=True)
class Bound:
    """A value beside the limits that the manifest sets for it. They are honoured as written."""

    reason: Reason
    labels: dict[str, str]
    name: str
    value: float
    minimum: float | None = None
    maximum: float | None = None
    detail: str = ""
    """The end of the finding's message."""

    def breach(self) -> str | None:
        """Return the message, if the value lies outside.

        >>> Bound(Reason.KPI_OUT_OF_BOUNDS, {}, "cvr", 0.015, minimum=0.02).breach()
        'cvr is 0.015, below its minimum of 0.02'
        """
        if self.minimum is not None and self.value < self.minimum:
            side, limit = "below its minimum", self.minimum
        elif self.maximum is not None and self.value > self.maximum:
            side, limit = "above its maximum", self.maximum
        else:
            return None
        value, shown = told_apart(self.value, limit)
        return f"{self.name} is {value}, {side} of {shown}{self.detail}"
