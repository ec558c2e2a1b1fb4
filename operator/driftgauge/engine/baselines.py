"""Make each check of a pass ready: what it fitted, and what is usual for its figures."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from typing import Any, Generic

from driftgauge.api.alerts import Accepted
from driftgauge.api.checks.fairness import GAPS
from driftgauge.api.checks.performance import METRICS
from driftgauge.api.monitor import WORK_WITHOUT_REFERENCE
from driftgauge.checks.base import Context, Fitted, Observed
from driftgauge.engine import registry
from driftgauge.engine.caching import digest, key_of, remembered
from driftgauge.engine.inputs import span_of
from driftgauge.engine.passes import Pass
from driftgauge.engine.references import ReferenceReader
from driftgauge.engine.registry import AnyCheck
from driftgauge.errors import DataError, DriftgaugeError, InsufficientDataError, suggestion
from driftgauge.profile.layout import Layout
from driftgauge.profile.reference import Reference
from driftgauge.profile.scan import Scanner
from driftgauge.rows.conventions import Conventions
from driftgauge.serialization import Plain
from driftgauge.sources.opening import query_value
from driftgauge.sources.source import DAY, Span
from driftgauge.verdict.band import Band
from driftgauge.verdict.figures import Figures
from driftgauge.verdict.hearing import Occasion
from driftgauge.verdict.history import Memory, Past, looks_back_by_day
from driftgauge.verdict.judge import Judge, budget_share, learn_bands, only_subjects
from driftgauge.verdict.outcome import Outcome
from driftgauge.verdict.recent import HISTORY_DAYS, LONG_HISTORY

_MOST_SEEDS = 1400
"""Four weeks of half hours. Shorter windows get fewer days."""


class Baseline(Plain, Generic[Fitted]):
    """All that one check learns from the reference."""

    fitted: Fitted
    bands: dict[str, Band]
    seeds: list[Memory]
    """Of its newest windows, which stand in for the history until the monitor has its own."""


@dataclass(frozen=True)
class ReadyCheck:
    check: AnyCheck
    judge: Judge
    key: str
    """Of its baseline."""
    notes: list[str]
    seeds: list[Memory]
    past: Past
    """What the pasts of all its windows share."""


@dataclass(frozen=True)
class _AcceptedStretch:
    """A stretch of `current` that is the new normal for some subjects."""

    reader: ReferenceReader
    changes: list[Accepted]
    subjects: Sequence[str] = ()
    """Those of one check, once the stretch has been chosen for it."""

    def features(self, prediction: str | None) -> list[str]:
        """A change in a feature moves the prediction, so that follows the stretch too."""
        named = [change.feature for change in self.changes if change.feature]
        return [*named, prediction] if named and prediction else named


class Baselines:
    """Reads the reference when it is made. One that is lost fails only the checks that need it."""

    def __init__(self, work: Pass, scanner: Scanner, accepted: Sequence[Accepted]) -> None:
        self._work, self._scanner = work, scanner
        self._stretches: list[_AcceptedStretch] = []
        self.reader: ReferenceReader | None = None
        self.error: DriftgaugeError | None = None
        self._misnamed: dict[str, DataError] = {}
        """For each kind of subject, what `alerts.accepted` names that is not of that kind."""
        self.notes: list[str] = []
        try:
            if work.spec.data.reference:
                self.reader = ReferenceReader.of(work, scanner)
        except DriftgaugeError as error:
            self.error = error
        self.reference = self._with_accepted(self.reader.summary, accepted) if self.reader else None
        """With the columns of each accepted change taken from its stretch."""
        conventions = self.reference.conventions if self.reference else Conventions()
        load = work.inputs.challenger if "performance" in work.checks else None
        self._challenger = load() if load else None
        scorer = self._challenger.scorer if self._challenger else None
        self.current = replace(work.current, conventions=conventions, challenger=scorer)

    def ready(self, name: str) -> ReadyCheck:
        """Return the check with its baseline, which is loaded or else learned."""
        work, kind = self._work, registry.check_type(name).serving(self._work.spec)
        spec, inputs = work.spec, work.inputs
        lacks_prediction = kind.needs_prediction and inputs.roles.prediction is None
        if inputs.model_error and (kind.needs_model or lacks_prediction):
            raise inputs.model_error
        if self.error and name not in WORK_WITHOUT_REFERENCE:
            raise self.error
        if kind.accepts in self._misnamed:
            raise self._misnamed[kind.accepts]
        reader, reference = (self.reader, self.reference) if kind.learns else (None, None)
        stretches = accepted = self._stretches_of(kind)
        if stretches and kind.sees_whole_rows:
            reader, reference, stretches = stretches[-1].reader, stretches[-1].reader.summary, []
        context = Context(
            spec=spec,
            roles=inputs.roles,
            model=inputs.model,
            current=self.current.labelled_outline if kind.reads_labels else self.current.outline,
            reference=reference,
            now=work.request.now,
            budget=spec.alerts.false_alarm_rate * budget_share(name, spec.enabled_checks()),
            query=partial(query_value, zone=work.zone),
            challenger=self._challenger,
        )
        check = kind(spec.enabled_checks()[name], context)
        readers = [*filter(None, [reader]), *(stretch.reader for stretch in stretches)]
        key = key_of(
            [
                (each.key, kind.reads_labels == "all" and each.labels_fingerprint())
                for each in readers
            ],
            [stretch.subjects for stretch in stretches],
            inputs.model and inputs.model.identity,
            (work.every, context.budget),
            (kind.revision, check.settings, spec.task, spec.data.labels, check.fingerprint()),
        )
        past = self._empty_past(check, accepted, readers)
        judge = Judge({}, context.slices, context.budget, check.settings.min_change)
        learning = _Learning(check, judge, past, reader, stretches, work.every)
        of_type = Baseline[kind.fitted_type]  # type: ignore[name-defined]
        baseline = remembered(work.store, name, key, of_type, lambda: of_type(**learning.learn()))
        check.fitted = baseline.fitted
        notes = [_accepted_note(change) for stretch in accepted for change in stretch.changes]
        return ReadyCheck(
            check, replace(judge, bands=baseline.bands), key, notes, baseline.seeds, past
        )

    def _stretches_of(self, kind: type[AnyCheck]) -> list[_AcceptedStretch]:
        """Return the stretches that a check follows, oldest first. A subject is in its newest."""
        roles, followed, taken = self._work.inputs.roles, list[_AcceptedStretch](), set[str]()
        for stretch in reversed(self._stretches):
            changes = [change for change in stretch.changes if kind.follows(change, roles)]
            named = (name for change in changes for name in kind.accepted_subjects(change, roles))
            if subjects := [name for name in dict.fromkeys(named) if name not in taken]:
                followed.insert(0, _AcceptedStretch(stretch.reader, changes, subjects))
                taken.update(subjects)
        return followed

    def _empty_past(
        self,
        check: AnyCheck,
        accepted: Sequence[_AcceptedStretch],
        readers: Sequence[ReferenceReader],
    ) -> Past:
        spec, inputs = self._work.spec, self._work.inputs
        read_as = (spec.model.output, spec.model.classes) if spec.model else ()
        model = digest([inputs.model.fingerprint, *read_as]) if inputs.model else ""
        stretches = {
            subject: (spec.moment(stretch.changes[0].start), spec.moment(stretch.changes[0].end))
            for stretch in accepted
            for subject in stretch.subjects
        }
        prediction = list(filter(None, [inputs.roles.prediction]))
        if check.accepts == "feature" and accepted:
            stretches |= dict.fromkeys(prediction, max(stretches.values()))
        # A reference that was only saved again, or a new minChange or bound, keeps the history.
        basis = digest(
            [
                [each.summary.content_digest() for each in readers],
                (model, check.context.slices.labels, sorted(stretches), check.revision, spec.task),
                check.settings.model_dump(exclude={"min_change", "delay", "min", "max"}),
            ]
        )
        return Past([], basis, model, accepted=stretches, renewed=prediction)

    def _with_accepted(self, reference: Reference, accepted: Sequence[Accepted]) -> Reference:
        work, roles = self._work, self._work.inputs.roles
        monitored = [*roles.monitored, *filter(None, [roles.label])]
        kpis = [kpi.name for kpi in work.spec.checks.kpi.metrics] if work.spec.checks.kpi else []
        known = {"feature": monitored, "kpi": kpis, "metric": (*METRICS, *GAPS), "gap": GAPS}
        by_span: dict[Span, list[Accepted]] = {}
        for change in accepted:
            if change.subject in known[change.label]:
                by_span.setdefault(span_of(work.spec, change), []).append(change)
                continue
            hint = suggestion(change.subject, known[change.label]) or "."
            cause = f"alerts.accepted names {change.subject!r}, which is no {change.label}{hint}"
            self._misnamed[change.label] = DataError(cause)
            self.notes.append(cause)
        for span, changes in by_span.items():
            try:
                reader = ReferenceReader(work, self._scanner, work.current, span, reference)
                self._stretches.append(_AcceptedStretch(reader, changes))
            except InsufficientDataError:
                self.notes.append(f"The accepted stretch from {changes[0].start} has no rows yet.")
        if not self._stretches:
            return reference
        columns = {column.name: column for column in reference.layout.columns}
        for stretch in self._stretches:
            named = stretch.features(work.inputs.roles.prediction)
            columns |= {
                c.name: c for c in stretch.reader.summary.layout.columns if c.feature in named
            }
        layout = Layout(columns=list(columns.values()), slices=reference.layout.slices)
        combined = reference.on(layout)
        for stretch in self._stretches:
            combined = combined.with_totals_of(stretch.reader.summary.on(layout))
        return combined


@dataclass(frozen=True)
class _Learning:
    """Learns one check's baseline."""

    check: AnyCheck
    judge: Judge
    past: Past
    reader: ReferenceReader | None
    stretches: Sequence[_AcceptedStretch]
    every: timedelta

    def learn(self) -> dict[str, Any]:
        """Return the fields of the `Baseline`."""
        check, reader = self.check, self.reader
        if reader is None:
            return {"fitted": check.fit(None), "bands": {}, "seeds": []}
        reference, prediction = check.reference, check.context.roles.prediction
        samples = {
            reference.layout.columns[index].name: stretch.reader.summary.sample
            for stretch in self.stretches
            for name in stretch.features(prediction)
            if name in stretch.reader.summary.layout.features
            for index in reference.layout.features[name]
        }
        rows = reader.rows(labelled=check.reads_labels == "all")
        check.fitted = check.fit(replace(rows, accepted=samples))
        accumulate = check.accumulator if check.reads_labels == "all" else None
        windows = reader.windows(reference, accumulate)
        check.fitted = check.refine(windows)
        windows += reader.pauses(reference) if check.judges_empty_windows else []
        measured = self._measured(windows, seeding=True)

        accepted = [subject for stretch in self.stretches for subject in stretch.subjects]
        usual = _figures(measured, accepted, others=True)
        for stretch in self.stretches:
            windows = stretch.reader.windows(
                stretch.reader.summary.on(reference.layout), accumulate
            )
            check.fitted = check.accept(stretch.subjects, windows)
            named = [*stretch.subjects, *stretch.features(prediction)]
            usual += _figures(self._measured(windows, seeding=False), named, others=False)
        bands = learn_bands(usual, check.settings.min_change)
        return {"fitted": check.fitted, "bands": bands, "seeds": self._seeds(measured, bands)}

    def _measured(
        self, windows: Sequence[Observed], *, seeding: bool
    ) -> list[tuple[Observed, Outcome]]:
        """Measure the windows that are whole, oldest first."""
        whole = sorted((w for w in windows if not w.partial), key=lambda w: w.period.span)
        for window in self._seeding(whole) if seeding else ():
            window.has_past = window.period.local_start is not None
        return list(zip(whole, self.check.measure_all(whole), strict=True))

    def _seeding(self, windows: Sequence[Observed]) -> Sequence[Observed]:
        """Return those of the reference's windows that a first verdict looks back on."""
        if not looks_back_by_day(self.every):
            return windows[-LONG_HISTORY:]
        oldest = windows[-1].period.span.start - HISTORY_DAYS * DAY
        return [window for window in windows[-_MOST_SEEDS:] if window.period.span.start >= oldest]

    def _seeds(
        self, measured: Sequence[tuple[Observed, Outcome]], bands: dict[str, Band]
    ) -> list[Memory]:
        """Judge the reference's newest windows in turn, so that its incidents excuse no others."""
        judge, seeds = replace(self.judge, bands=bands), list[Memory]()
        for window, outcome in measured:
            if window.has_past and (start := window.period.local_start):
                earlier = Past.choose(seeds, start, self.every)
                past = replace(self.past, memories=earlier, is_seeding=True)
                judge.judge(outcome, Occasion(start, past, days=window.period.days))
                seeds += filter(None, [outcome.memory])
        return seeds


def _figures(
    measured: Sequence[tuple[Observed, Outcome]], subjects: Sequence[str], *, others: bool
) -> list[tuple[datetime | None, dict[str, Figures]]]:
    """Return each window's start and its figures: of `subjects`, or of all the `others`."""

    def keep(figures: Figures) -> Figures:
        return only_subjects(figures, subjects, others=others) if subjects else figures

    return [
        (window.period.local_start, {name: keep(each) for name, each in outcome.figures.items()})
        for window, outcome in measured
    ]


def _accepted_note(change: Accepted) -> str:
    reason = f" ({change.reason})" if change.reason else ""
    return f"{change.subject} is compared with {change.start} to {change.end}{reason}."
