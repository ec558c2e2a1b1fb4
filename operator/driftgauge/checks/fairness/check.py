"""Measure each window's rates by group, and hand their gaps to the judge."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce

import numpy as np
import pyarrow as pa
from pydantic import Field

from driftgauge.api.checks.fairness import FairnessSpec
from driftgauge.api.reasons import Reason
from driftgauge.api.result import Finding
from driftgauge.checks.base import Check, Observed, ReferenceRows, Verdicts
from driftgauge.checks.fairness.deciding import target_of
from driftgauge.checks.fairness.gaps import RATES, SELECTION, Compared, clumping, figures_of
from driftgauge.checks.fairness.tallies import (
    MAX_GROUPS,
    MISSING,
    Groups,
    Tallies,
    Tally,
    columns_read,
)
from driftgauge.checks.meaning.target import Target
from driftgauge.errors import DataError, InsufficientDataError
from driftgauge.rows.conventions import respelled
from driftgauge.rows.roles import Roles, require_columns
from driftgauge.rows.rows import Outline
from driftgauge.rows.slices import ALL_ROWS
from driftgauge.rows.weights import unweighted_note
from driftgauge.serialization import Plain
from driftgauge.sources.source import Span
from driftgauge.verdict.figures import Figures
from driftgauge.verdict.outcome import Outcome
from driftgauge.verdict.parity import Parity, Selections, judge_parity
from driftgauge.verdict.wording import listed, percent, told_apart

_FLAWLESS = 0.999
"""A model that is right on this share of the reference was likely trained on it."""


class FairnessFit(Plain):
    """What the reference shows of the decisions and the groups."""

    target: Target
    may_be_training_rows: bool
    """On those a model errs so seldom that its error rates show no gap."""
    groups: dict[str, dict[str, float]] = Field({})
    """For each column, the weight of each group in the reference."""
    clumping: dict[str, float] = Field({})
    """The factor on each segment's variance, where the reference has the windows to show one."""


class FairnessCheck(Check[FairnessSpec, FairnessFit]):
    """One column's failure fails the result, but the others are still judged."""

    fitted_type = FairnessFit
    needs_prediction = True
    reads_labels = "all"
    accepts = "gap"
    sees_whole_rows = True

    @classmethod
    def sample_rows(cls, settings: FairnessSpec) -> int:
        return 0

    @classmethod
    def streamed_columns(cls, settings: FairnessSpec, roles: Roles, rows: Outline) -> list[str]:
        return columns_read(settings.by, roles, rows)

    def fingerprint(self) -> str:
        given = self.context.spec.checks.performance
        named = ("threshold", "direction", "positive_class")
        return repr([getattr(given, name, None) for name in named])

    def fit(self, rows: ReferenceRows | None) -> FairnessFit:
        assert rows is not None
        target = target_of(self.context, rows)
        return FairnessFit(target=target, may_be_training_rows=not rows.outline.timed)

    def assumed(self) -> dict[str, str]:
        return self.fitted.target.assumed

    def accumulator(self, rows: Outline, spans: Sequence[Span]) -> Tallies:
        roles = self.context.roles
        if roles.prediction not in rows.schema.names:
            raise InsufficientDataError(f"{rows.name} lacks the prediction {roles.prediction!r}.")
        return Tallies(self._by, self.fitted.target, roles, rows)

    def refine(self, windows: Sequence[Observed]) -> FairnessFit:
        whole: Tally = reduce(Tally.merge, (w.accumulated for w in windows if w.accumulated))
        groups, is_flawless = {}, False
        for column, found in whole.columns.items():
            if found:
                named = sorted(found.keys() - {MISSING})
                groups[column] = {name: float(found[name][..., 0].sum()) for name in named}
                confusion = np.sum(list(found.values()), axis=0)[:2, :, 0]
                is_flawless |= bool(np.trace(confusion) > _FLAWLESS * confusion.sum())
        flatters = is_flawless or self.fitted.may_be_training_rows
        tallies = (w.accumulated for w in windows if w.accumulated and not w.partial)
        clumps = clumping([_compared(tally, groups) for tally in tallies])
        learned = {"may_be_training_rows": flatters, "groups": groups, "clumping": clumps}
        return self.fitted.model_copy(update=learned)

    def measure(self, window: Observed) -> Outcome:
        tally: Tally = window.accumulated
        if tally.strange_predictions:
            cause = self.fitted.target.strange_sentence(
                self.context.roles.prediction, tally.strange_predictions
            )
            return Outcome(notes=[cause], failed=True, judged=False)
        withheld = self._withheld(window)
        rates = RATES if tally.labelled and not withheld else (SELECTION,)
        columns = _compared(tally, self.fitted.groups)
        outcome = Outcome(figures=self._figures(columns, rates), notes=withheld)
        if window.in_reference:
            return outcome
        outcome.lacks_labels = len(rates) == 1
        outcome.failed = bool(tally.strange_labels)
        for problem in filter(None, (self._problem(name, tally) for name in self._by)):
            outcome.notes.append(problem)
            outcome.failed = True
        for compared in columns:
            outcome.measurements += compared.measurements(rates)
            outcome.notes += self._notes_on_groups(window, compared)
            if self.settings.min_ratio:
                self._hold_to_bound(window, compared, self.settings.min_ratio, outcome)
        if tally.unweighted:
            weight = self.context.roles.weight
            outcome.notes.append(unweighted_note(weight, tally.unweighted, window.rows))
        return outcome

    def annotate(self, window: Observed, outcome: Outcome, verdicts: Verdicts) -> None:
        if not outcome.judged:
            return
        has_verdict = {
            rate: set(np.array(self._segments)[~np.isnan(verdict.change[ALL_ROWS])])
            for rate, verdict in verdicts.items()
        }
        judged = set().union(*has_verdict.values())
        if not self.settings.min_ratio:
            outcome.is_unsure |= any(judged.isdisjoint(self._watched(name)) for name in self._by)
        measured = {each["labels"].get("segment") for each in outcome.measurements}
        present = [segment for segment in self._segments if segment in measured]
        outcome.notes += _too_small_over_time(present, outcome.figures, has_verdict)
        outcome.findings = _one_for_each_subject(outcome.findings)
        for finding in outcome.findings:
            if self.context.current.late and finding["reason"] is Reason.ERROR_GAP:
                finding["needsLabels"] = True
        outcome.notes += self.fitted.target.notes

    @property
    def _by(self) -> list[str]:
        return list(dict.fromkeys(self.settings.by))

    def _watched(self, column: str) -> list[str]:
        """Return the segments that are judged over time. Of two, the smaller speaks for both."""
        sizes = self.fitted.groups.get(column, {})
        groups = [min(sizes, key=lambda group: sizes[group])] if len(sizes) == 2 else sizes
        return [f"{column}={group}" for group in groups] if len(sizes) > 1 else []

    @property
    def _segments(self) -> list[str]:
        return [segment for column in self._by for segment in self._watched(column)]

    def _figures(self, columns: Sequence[Compared], rates: Sequence[str]) -> dict[str, Figures]:
        clumps = {segment: self.fitted.clumping.get(segment, 1.0) for segment in self._segments}
        if not clumps:
            return {}
        # `minRatio` takes half of the check's false alarms, and the rates share the rest.
        budget = (0.5 if self.settings.min_ratio else 1) / len(RATES)
        flatters = self.fitted.may_be_training_rows
        return {
            rate: figures_of(
                rate, columns, clumps, budget=budget, flattered=flatters and rate != SELECTION
            )
            for rate in rates
        }

    def _problem(self, column: str, tally: Tally) -> str | None:
        """Return why a column of `by` could not be counted, if it could not."""
        try:
            require_group_column(self.context.current, column)
        except DataError as error:
            return str(error)
        if tally.columns[column] is None:
            return (
                f"{column!r} has more than {MAX_GROUPS} values, the limit of checks.fairness.by; "
                "band them in the source's query."
            )
        return None

    def _withheld(self, window: Observed) -> list[str]:
        """Return why the window's labels would mislead or show nothing, if they would."""
        tally: Tally = window.accumulated
        if not (label := self.context.roles.label):
            return []
        if tally.strange_labels:
            return [self.fitted.target.strange_sentence(label, tally.strange_labels)]
        return window.labels.withheld("error rates", tally.labelled, window.rows)

    def _hold_to_bound(
        self, window: Observed, compared: Compared, min_ratio: float, outcome: Outcome
    ) -> None:
        """Judge one column against `minRatio`, and add the verdict to `outcome`.

        Only windows of the same model, whose decisions were read in the same way, are pooled.
        """
        if not compared.names:
            outcome.is_unsure = True
            return
        column, past = compared.column, window.past
        key = repr([column, min_ratio, self.context.roles.weight, self.fingerprint()])
        memories = [each for each in past.own if each.model == past.model] if past else []
        earlier = filter(None, (Selections.from_arrays(key, each.figures) for each in memories))
        sums = dict(zip(compared.names, compared.rates(SELECTION).sums, strict=True))
        alpha = self.context.budget / 2 / len(self._by)
        parity = judge_parity(Selections(window.period.span, sums), list(earlier), min_ratio, alpha)
        outcome.remembered |= parity.kept.to_arrays(key)
        if parity.kept.pair:
            outcome.findings.append(_finding(compared, parity, min_ratio))
        if parity.too_small:
            small = listed([compared.segment(name) for name in parity.too_small])
            outcome.notes.append(f"Too few rows are selected to hold {small} to minRatio.")
        if parity.is_doubtful:
            outcome.notes.append(
                f"By {column}, the ratio is below minRatio, but that may be chance."
            )
        outcome.is_unsure |= len(compared.names) - len(parity.too_small) < 2

    def _notes_on_groups(self, window: Observed, compared: Compared) -> Iterator[str]:
        """Yield a sentence on each kind of rows that has no gap to judge."""
        column, usual = compared.column, compared.usual
        counted = " with a weight above 0" if self.context.roles.weight else ""
        if MISSING in compared.groups:
            yield f"Rows with no {column} are in no gap."
        if len(compared.names) < 2:
            among = ", among its rows that have a prediction" if window.unscored else ""
            yield f"The window has fewer than two groups of {column}{counted}{among}."
        elif new := [compared.segment(name) for name in compared.names if name not in usual]:
            yield f"The reference has no rows of {listed(new)}{counted}, so no gap is usual there."


def require_group_column(rows: Outline, column: str) -> None:
    """Raise a `DataError` unless the rows have the column from the start, before any label."""
    own = pa.schema(field for field in rows.schema if field.name not in rows.late)
    require_columns(own, rows.name, "checks.fairness.by", [column])


def _compared(tally: Tally, usual: Mapping[str, Mapping[str, float]]) -> list[Compared]:
    """Return the columns that could be counted, with each group spelled as in `usual`."""
    found = []
    for column, groups in tally.columns.items():
        if groups is None:
            continue
        sizes = usual.get(column, {})
        names = respelled(pa.array(list(groups), pa.string()), pa.array(list(sizes), pa.string()))
        joined: Groups = {}
        for name, sums in zip(names.to_pylist(), groups.values(), strict=True):
            joined[name] = joined.get(name, 0) + sums
        found.append(Compared(column, joined, sizes))
    return found


def _finding(compared: Compared, parity: Parity, min_ratio: float) -> Finding:
    pool, pair = parity.pool, parity.kept.pair
    low, high = map(compared.segment, pair)
    low_rate, high_rate = (percent(pool.rate(group)) for group in pair)
    ratio, bound = told_apart(pool.ratio(pair), min_ratio)
    over = f"over the last {pool.windows} windows, " if pool.windows > 1 else ""
    return Finding(
        reason=Reason.PARITY_OUT_OF_BOUNDS,
        labels={"feature": compared.column},
        message=f"{over}{low} is selected in {low_rate} of rows and {high} in {high_rate}: "
        f"a ratio of {ratio}, below its minimum of {bound}",
    )


def _too_small_over_time(
    segments: Sequence[str], rates: Iterable[str], has_verdict: Mapping[str, set[str]]
) -> list[str]:
    """Return sentences on the groups that lack a verdict on one of the `rates`."""
    lacking = {rate: set(segments) - has_verdict.get(rate, set()) for rate in rates}
    of_selection = lacking.pop(SELECTION, set())
    of_errors = set().union(*lacking.values()) - of_selection
    return [
        f"The window or the reference has too few rows to judge {what} of {listed(sorted(names))} "
        "over time."
        for what, names in (("the selection rate", of_selection), ("both error rates", of_errors))
        if names
    ]


def _one_for_each_subject(findings: Sequence[Finding]) -> list[Finding]:
    """Join the findings on a group's two error rates, which share their reason and labels."""
    joined: dict[str, Finding] = {}
    for finding in findings:
        first = joined.setdefault(repr([finding["reason"], finding["labels"]]), finding)
        if first is not finding:
            first["message"] += f"; {finding['message']}"
    return list(joined.values())
