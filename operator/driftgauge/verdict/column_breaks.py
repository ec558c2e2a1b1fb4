"""Did a column break? Compare its summary with its own recent ones, and say how. Pure."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import cached_property
from itertools import compress

import numpy as np

from driftgauge.api.reasons import Reason
from driftgauge.api.result import Finding
from driftgauge.serialization import Array
from driftgauge.sources.values import Flags
from driftgauge.verdict import column_figures, recent
from driftgauge.verdict.band import FEWEST_ROWS
from driftgauge.verdict.column_figures import (
    FAR,
    FIGURES,
    FRACTIONAL,
    MISSING,
    NEW,
    SHAPE,
    SPIKE,
    Summaries,
)
from driftgauge.verdict.column_summary import (
    COLUMN,
    DECIMALS,
    ColumnValues,
    has_decimals,
    summarize,
)
from driftgauge.verdict.history import Memory, SubjectKey
from driftgauge.verdict.incidents import Evidence
from driftgauge.verdict.lookback import Keyed, Lookback, Signs
from driftgauge.verdict.naming import RISE_PREFERENCE
from driftgauge.verdict.shares import share_of, stabilized
from driftgauge.verdict.wording import listed, number, percent, percent_range, quoted

_BUDGET = 0.45
"""Of the check's false-alarm budget. Its shares have as much, and correlations a tenth."""
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class ColumnSet:
    """The columns that a check watches, and the whole reference's summary of each."""

    names: list[str]
    features: list[str]
    """The feature that each belongs to."""
    is_numeric: Flags
    is_date: Flags
    reference: Summaries
    min_change: float
    dated: Collection[str] = ()
    """The columns whose shape the check has already said is not judged."""

    @cached_property
    def keys(self) -> list[SubjectKey]:
        return [SubjectKey(name) for name in self.features]


@dataclass(frozen=True)
class Counted:
    """The rows of a column that a finding counts."""

    column: int
    words: str
    """As in "age ... in 41% of rows"."""
    share: float
    holds: Callable[[Array], Flags] | None = None
    """Marks them among float32 numbers, or among keys. None stands for the missing ones."""
    is_tail: bool = False
    """Whether they are the numbers beyond a cut."""
    usual: float = 0.0
    middle: float | None = None
    """The column's usual median."""


@dataclass(frozen=True)
class WindowColumns:
    """One window's values of those columns."""

    columns: ColumnSet
    values: Sequence[ColumnValues]
    spell: Callable[[int, int], str | None]
    """Gives the category of a column that has this key, if the window or the reference holds it."""
    trace: Callable[[Finding, Counted], None] | None = None
    """Adds to a finding which rows hold the change."""


@dataclass(frozen=True)
class _Told:
    size: float
    finding: Finding
    counted: Counted | None = None

    @property
    def precedence(self) -> tuple[bool, float]:
        return self.finding["reason"] is not Reason.DISTRIBUTION_SHIFT, self.size


class ColumnBreaks:
    """The comparison of one window. `summaries` is what its memory keeps."""

    def __init__(self, window: WindowColumns, lookback: Lookback) -> None:
        self._window, self._columns = window, window.columns
        columns, past = window.columns, lookback.past
        self.summaries = summarize(list(window.values))
        held, alerted = past.marks(columns.keys)
        self._figures = figures = column_figures.derive(
            _stacked(columns, past.memories, self.summaries),
            held,
            alerted,
            is_numeric=columns.is_numeric,
            is_date=columns.is_date,
            min_change=columns.min_change,
        )
        self.summaries["novelty"] = figures.novelty
        values, count = figures.values.copy(), len(columns.names)
        if lookback.is_partial:
            values[:, SPIKE:] = np.nan  # Part of a day has a shape of its own.
            figures.skewed[:, SPIKE:] = False
        flat = len(past.memories), count * FIGURES
        found = recent.judge(
            figures.history.reshape(flat),
            figures.history_variances.reshape(flat),
            past.starts,
            np.repeat(alerted, FIGURES, axis=1),
            values.ravel(),
            figures.variances.ravel(),
            lookback.start,
            floor=figures.floor.ravel(),
            direction=np.tile(column_figures.DIRECTIONS, count),
            alpha=lookback.alpha * _BUDGET,
            weights=np.tile(column_figures.WEIGHTS, count),
        )
        self._found = recent.Comparison(*(a.reshape(count, FIGURES) for a in vars(found).values()))
        # A vector's length is constant as a rule, so it is stuck only while all its components are.
        varying = set(compress(columns.keys, ~self.summaries["constant"]))
        self._constant = [key not in varying for key in columns.keys]
        self._open = {key for key in past.troubled if past.state(key).lasts_while}

    @property
    def timely(self) -> list[str]:
        """The features that follow the clock, or hold one value in each window."""
        columns = zip(self._columns.names, self._columns.features, strict=True)
        shapeless = compress(columns, ~self._figures.has_shape)
        return [name for name, feature in shapeless if name == feature]  # No vector's component.

    def signs(self) -> Signs:
        has_rows = self.summaries["rows"] >= FEWEST_ROWS
        judged = set(compress(self._columns.keys, has_rows))
        has_history = ~np.isnan(self._found.expected[:, MISSING])
        is_blind = has_rows & has_history & ~self._could_show_a_fault()
        timely = [name for name in self.timely if name not in self._columns.dated]
        what = "Following time, so their shape is not judged"
        return Signs(
            self._evidence(has_rows),
            judged=lambda key: key in judged,
            findings=self._findings,
            has_history=bool(has_history.any()),
            blind=list(compress(self._columns.names, is_blind)),
            notes=[f"{what}: {listed(timely)}."] if timely else [],
        )

    def _evidence(self, has_rows: Flags) -> dict[SubjectKey, Evidence]:
        """Return what each feature shows, unless it is quiet and in no lasting incident."""
        found, figures = self._found, self._figures
        is_sure = figures.stuck | figures.skewed.any(axis=1)
        moved = found.moved.any(axis=1) | is_sure
        lingering = np.asarray(found.lingering.any(axis=1))
        gross = (found.gross & figures.may_be_gross).any(axis=1) | is_sure
        evidence: dict[SubjectKey, Evidence] = {}
        for index, key in enumerate(self._columns.keys):
            if has_rows[index] and (moved[index] or lingering[index] or key in self._open):
                evidence[key] = evidence.get(key, Evidence()) | Evidence(
                    moved=bool(moved[index]),
                    gross=bool(gross[index]),
                    lingering=bool(lingering[index]),
                    blank=bool(self.summaries["missing"][index] == 1),
                    constant=self._constant[index],
                    stuck=bool(figures.stuck[index]),
                )
        return evidence

    def _could_show_a_fault(self) -> Flags:
        """Mark the columns in which every value being missing, far out or new would alert.

        A column that is nearly always empty has nothing to lose. Its gross fault is to fill up.
        """
        in_all_rows = self._found.could_show(float(stabilized(1)))[:, :SPIKE].any(axis=1)
        filling_up = self._found.could_show(0)[:, MISSING]
        is_sparse = self.summaries["sampled"] < FEWEST_ROWS
        return np.asarray(in_all_rows | (is_sparse & filling_up) | (self.summaries["missing"] == 1))

    def _findings(self, alerting: Collection[SubjectKey], explained: Collection[str]) -> Keyed:
        """Return one finding for each feature: of a vector, for the component that moved most."""
        best: dict[SubjectKey, _Told] = {}
        for index, key in enumerate(self._columns.keys):
            if key in alerting and (told := self._most_telling(index)):
                best[key] = max(best.get(key, told), told, key=lambda each: each.precedence)
        for told in sorted(best.values(), key=lambda each: -each.size):
            if self._window.trace and told.counted:
                self._window.trace(told.finding, told.counted)
        return [(told.size, key, told.finding) for key, told in best.items()]

    def _most_telling(self, index: int) -> _Told | None:
        found, figures, now = self._found, self._figures, self.summaries[index]
        feature, rows = self._columns.features[index], int(now["rows"])
        stays_stuck = self._constant[index] and self._columns.keys[index] in self._open
        values = self._window.values[index].numbers
        if (figures.stuck[index] or stays_stuck) and values is not None and len(values):
            present = round(rows * (1 - float(now["missing"])))
            name, value = self._columns.names[index], self._written(index, values[0], digits=6)
            message = f"{name} is stuck at {value} in all {present:,} rows; it usually varies"
            stuck = Finding(reason=Reason.STUCK_VALUE, labels={"feature": feature}, message=message)
            # As large as a share that went from no rows to all of them.
            return _Told(np.pi * np.sqrt(rows), stuck)
        shown = (found.moved if found.moved[index].any() else found.lingering)[index].copy()
        shown |= figures.skewed[index]
        shown[MISSING] |= now["missing"] == 1
        if shown[FAR] or shown[SPIKE] or shown[SHAPE].any():
            shown[FRACTIONAL] = False  # How far the values moved says more than their digits.
        if not shown.any():
            return None
        is_early = np.isnan(found.expected[index])
        expected = np.where(is_early, figures.early_usual[index], found.expected[index])
        change = figures.values[index] - expected
        sizes = np.abs(change) / np.sqrt(figures.variances[index])
        preferred = np.where(shown, sizes * np.where(change > 0, RISE_PREFERENCE, 1), -1)
        figure = next((f for f in (MISSING, NEW) if shown[f]), int(preferred.argmax()))
        reason = {MISSING: Reason.MISSING_VALUES, NEW: Reason.NEW_CATEGORY}.get(
            figure, Reason.DISTRIBUTION_SHIFT
        )
        name = feature if figure == MISSING else self._columns.names[index]
        usual, usual_words = self._usual(index, figure)
        counted = replace(self._counted(index, figure), usual=usual)
        message = f"{name} {counted.words} in {percent(counted.share)} of rows; {usual_words}"
        finding = Finding(reason=reason, labels={"feature": feature}, message=message)
        return _Told(float(sizes[figure]), finding, counted)

    @np.errstate(over="ignore")  # A sentinel may become infinite, and still lies beyond any cut.
    def _counted(self, index: int, figure: int) -> Counted:
        """Return which rows a figure counts."""
        figures, now, values = self._figures, self.summaries[index], self._window.values[index]
        share = float(share_of(figures.values[index, figure]))
        if figure == MISSING:
            return Counted(index, "is missing", float(now["missing"]))
        if figure == NEW:
            return self._new_values(index, share)
        if FRACTIONAL.start <= figure < FRACTIONAL.stop:
            words = ("has decimals", "has over three decimals")[figure - FRACTIONAL.start]
            digits = DECIMALS[figure - FRACTIONAL.start]
            return Counted(index, words, share, lambda numbers: has_decimals(numbers, digits))
        if values.numbers is None:
            picked = {FAR: figures.stray_key[index], SPIKE: figures.spike_key[index]}
            key = (picked | dict(enumerate(figures.category_keys[index], SHAPE.start)))[figure]
            words, share = f"is {self._category(index, int(key))}", np.mean(values.keys == key)
            return Counted(index, words, share, lambda keys: keys == key)
        if figure == SPIKE:
            value = figures.spike_key[index].view(np.float32)
            words, share = f"is exactly {self._written(index, value)}", float(now["top_shares"][0])
            return Counted(index, words, share, lambda numbers: numbers == value)
        return self._range(index, figure, values.numbers.astype(np.float32))

    def _new_values(self, index: int, share: float) -> Counted:
        now, values = self.summaries[index], self._window.values[index]
        assert values.keys is not None
        new = np.setdiff1d(values.keys[values.is_unknown], self._figures.seen_keys(index))
        # A value that one row holds may be someone's own.
        repeated = now["unknown_keys"][now["unknown_shares"] * now["sampled"] > 1.5]
        names = [self._category(index, key) for key in repeated[np.isin(repeated, new)].tolist()]
        words = "is a new value" + (f" ({listed(names, most=3)})" if names else "")
        return Counted(index, words, share, lambda keys: np.isin(keys, new))

    def _range(self, index: int, figure: int, values: Array) -> Counted:
        cuts, place = self._figures.cuts[index], figure - SHAPE.start
        if figure == FAR:
            low, high = self._figures.fences[index]
            is_below = np.mean(values < low) > np.mean(values > high)
            cut = low if is_below else high
        elif place < len(cuts):
            cut, is_below = cuts[place], place < len(cuts) // 2
        else:
            low, high = cuts[place - len(cuts) + 1], cuts[-2 - place + len(cuts)]

            def is_between(numbers: Array) -> Flags:
                return np.asarray((numbers >= low) & (numbers <= high))

            words = f"is between {self._written(index, low)} and {self._written(index, high)}"
            return Counted(index, words, float(is_between(values).mean()), is_between)

        def is_beyond(numbers: Array) -> Flags:
            return np.asarray(numbers < cut if is_below else numbers > cut)

        words = f"is {'below' if is_below else 'above'} {self._written(index, cut)}"
        share, middle = float(is_beyond(values).mean()), float(cuts[len(cuts) // 2])
        return Counted(index, words, share, is_beyond, is_tail=True, middle=middle)

    def _usual(self, index: int, figure: int) -> tuple[float, str]:
        """Return a figure's usual share, and the words for it."""
        found = self._found
        if np.isnan(found.expected[index, figure]):
            usual = float(share_of(self._figures.early_usual[index, figure]))
            known = percent(usual)
            return (
                usual,
                f"the reference has {known}" if figure < SPIKE else f"about {known} is usual",
            )
        if figure == SPIKE:
            share = stabilized(self.summaries[index]["top_shares"][0])
            usual = float(share_of(share - self._figures.values[index, SPIKE]))
            return usual, f"about {percent(usual)} is usual"
        band, rows = share_of(found.band((index, figure))), self.summaries["sampled"][index]
        if figure >= SHAPE.start:
            band = np.clip(band + (band * 3 / 4 - 3 / 8) / rows, 0, 1)  # Undoes Anscombe's.
        usual, low, high = band.tolist()
        return usual, f"{percent_range(low, high)} is usual"

    def _category(self, index: int, key: int) -> str:
        text = self._window.spell(index, key)
        return "one of its usual values" if text is None else quoted(text)

    def _written(self, index: int, value: float, digits: int = 4) -> str:
        if self._columns.is_date[index]:
            return f"{_EPOCH + timedelta(days=float(value)):%Y-%m-%d}"
        return number(float(value), digits)


def _stacked(columns: ColumnSet, memories: Sequence[Memory], now: Summaries) -> Summaries:
    """Return the reference, the earlier windows and this one, as `[windows, columns]`.

    A column that a window did not keep has no rows there.
    """
    names = columns.names
    found = np.zeros((len(memories) + 2, len(names)), COLUMN)
    # Copying whole records as bytes is many times faster than field by field.
    records = found.view(f"V{COLUMN.itemsize}")
    records[0], records[-1] = columns.reference.view(records.dtype), now.view(records.dtype)
    for index, memory in enumerate(memories, 1):
        if memory.summaries.dtype != COLUMN:
            continue
        kept = memory.summaries.view(records.dtype)
        if memory.columns == names:
            records[index] = kept
            continue
        places = {name: place for place, name in enumerate(memory.columns)}
        shared = [at for at, name in enumerate(names) if name in places]
        records[index, shared] = kept[[places[names[at]] for at in shared]]
    return found
