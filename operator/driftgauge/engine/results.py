"""Turn a check's outcome into a `Result`: its status, and which findings stand. Pure."""

from driftgauge.api.environment import redact
from driftgauge.api.monitor import ModelMonitor
from driftgauge.api.reasons import SCHEMA_AND_SET_BOUNDS, Reason
from driftgauge.api.result import Result, Status, Window
from driftgauge.engine.inputs import span_of
from driftgauge.engine.judging import Judgement
from driftgauge.models.model import Model

_STAND_IN_A_PARTIAL_WINDOW = SCHEMA_AND_SET_BOUNDS | {Reason.MISPLACED_TEXT}
_PARTIAL = "The data covers only part of this window, so it is not judged against whole ones."


def result_of(
    monitor: ModelMonitor,
    check: str,
    judgement: Judgement,
    model: Model | None = None,
    baseline: str | None = None,
    *,
    scheduled: bool = False,
) -> Result:
    spec, period, outcome = monitor.spec, judgement.period, judgement.outcomes[check]
    findings, notes, judged = outcome.findings, outcome.notes, outcome.judged
    event = None
    if isinstance(period.window, Window):
        events = (e.name for e in spec.schedule.events if span_of(spec, e).overlaps(period.span))
        if event := next(events, None):
            findings = [f for f in findings if f["reason"] in SCHEMA_AND_SET_BOUNDS]
        if judged and (judgement.starts_late or judgement.ends_early):
            # A window that a schedule says is over, and whose data stops early, has lost rows.
            lost = {Reason.ROW_COUNT_CHANGE} if scheduled and not judgement.starts_late else set()
            findings = [f for f in findings if f["reason"] in _STAND_IN_A_PARTIAL_WINDOW | lost]
            notes, judged = [_PARTIAL, *notes], bool(findings)
    status = Status.ALERT if findings else Status.OK
    if outcome.failed or not judged:
        status = Status.FAILED if outcome.failed else Status.INSUFFICIENT_DATA
    return Result.model_construct(
        monitor=monitor.metadata.name,
        check=check,
        status=status,
        rows=judgement.rows,
        message=redact(" ".join(notes), spec) if notes else "",
        window=period.window,
        measurements=outcome.measurements,
        findings=findings,
        details=outcome.details,
        model=redact(model.name, spec) if model else None,
        model_version=model.version if model else None,
        baseline=baseline,
        event=event,
    )
