"""Take a finished run's outcome into its monitor's status. Pure."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import groupby

from driftgauge.api.conditions import Cause, ConditionReason
from driftgauge.api.result import Status
from driftgauge.api.run import CheckSummary, CheckWork, WindowOutcome
from driftgauge.api.status import CheckState, Gap, MonitorStatus, Retry, Streak
from driftgauge.controller.conditions import quote
from driftgauge.controller.diagnosis import cause, no_summary
from driftgauge.controller.held import Summaries
from driftgauge.controller.lateness import NO_PATIENCE, Patience, await_rows, held_back
from driftgauge.controller.manifests import Note
from driftgauge.controller.objects import Monitor, Run
from driftgauge.controller.schedule import with_gap, without
from driftgauge.controller.verdicts import missed_alerts, with_verdicts

BACKOFFS = (timedelta(seconds=10), timedelta(minutes=1), timedelta(minutes=10))


@dataclass
class Recorded:
    status: MonitorStatus
    failure: Cause | None = None
    """Why the run failed, in whole or in part."""
    notes: list[Note] = field(default_factory=list)


def record(
    monitor: Monitor, run: Run, summaries: Summaries, job_failure: Cause | None, now: datetime
) -> Recorded:
    """Return the monitor's status after `run`, with the Events to post.

    A check that the run's summary covers is taken from there, whatever became of the Job. Any other
    has failed, with `job_failure` as its cause.
    """
    status, spec, written = monitor.status, run.spec(), run.summary()
    after = spec.monitor_spec.get("alerts", {}).get("after", 1)
    states = {state.name: state for state in status.checks}
    recorded = Recorded(status)
    for work in spec.checks:
        summary = summaries.of(run.key.name, work.name)
        if summary and [o.end for o in summary.outcomes] == [w.end for w in work.windows]:
            failure = _check_failure(summary)
        else:
            failure = job_failure or no_summary(run.key.name)
            outcomes = [WindowOutcome(end=w.end, status=Status.FAILED) for w in work.windows]
            summary = CheckSummary(name=work.name, outcomes=outcomes)
        state = states.get(work.name) or CheckState(name=work.name)
        # A rerun or a retry of older windows changes the store, not the present.
        is_newest = work.latest or not state.window_end or work.windows[-1].end >= state.window_end
        state, missed = _judged(monitor, state, work, summary, after, now, is_newest=is_newest)
        recorded.notes += _missed_notes(monitor, work.name, missed)
        if is_newest and (summary.readings or summary.outcomes[-1].status != Status.FAILED):
            state = state.model_copy(update={"runs": summaries.held_after(state, run, summary)})
            _note_model(recorded, summary)
        states[work.name] = _with_progress(state, work, summary, failure, now)
        recorded.failure = recorded.failure or failure
        if failure and not states[work.name].retry:
            message = f"{work.name} gave up on {_describe(work)} after {work.attempt} tries."
            recorded.notes.append(Note("WindowsGivenUp", message, warning=True))
    recorded.notes.insert(0, _outcome_note(run, spec.checks, recorded.failure))
    if written and written.warning:
        recorded.notes.append(Note("PublishFailed", written.warning, warning=True))
    changes = {"checks": list(states.values()), "last_run_time": now}
    if run.revision == status.untried_revision:
        changes["untried_revision"] = None
    if attribution := states.get("attribution"):
        found = summaries.measurements(attribution)
        scores = (m["value"] for m in found if m["name"] == "ndcg" and not m["labels"])
        changes["ndcg"] = next((round(score, 4) for score in scores), None)
    recorded.status = recorded.status.model_copy(update=changes)
    return recorded


def _judged(
    monitor: Monitor,
    state: CheckState,
    work: CheckWork,
    summary: CheckSummary,
    after: int,
    now: datetime,
    *,
    is_newest: bool,
) -> tuple[CheckState, list[Streak]]:
    """Return the state with the run's verdicts, and the findings that will never alert."""
    patience = NO_PATIENCE
    if monitor.spec and work.name in monitor.spec.enabled_checks():
        patience = Patience.of(monitor.spec, work.name)
    awaited = await_rows(state, work, summary.outcomes, patience, now)
    missed = missed_alerts(state, work, awaited, after, is_newest=is_newest)
    if not is_newest:
        return awaited.state, missed
    belated = held_back(missed, state.wait, patience, now) if work.latest else []
    judged = with_verdicts(awaited, work, after, belated)
    return judged, [streak for streak in missed if streak not in belated]


def _missed_notes(monitor: Monitor, check: str, missed: list[Streak]) -> list[Note]:
    if monitor.spec and monitor.spec.schedule.backfill_from:
        # What was over before the monitor existed is history.
        missed = [streak for streak in missed if streak.last > monitor.created]
    if not missed:
        return []
    first = min(streak.first for streak in missed).astimezone(UTC)
    last = max(streak.last for streak in missed).astimezone(UTC)
    quoted = quote([streak.message or streak.reason for streak in missed])
    message = (
        f"{check} had findings that were over before they could alert, in the windows that end "
        f"from {first:%Y-%m-%d %H:%M} to {last:%Y-%m-%d %H:%M} UTC: {quoted}"
    )
    return [Note("MissedAlert", message, warning=True)]


def _check_failure(summary: CheckSummary) -> Cause | None:
    failed = [outcome for outcome in summary.outcomes if outcome.status == Status.FAILED]
    if not failed:
        return None
    return cause(ConditionReason.CHECK_FAILED, f"{summary.name} failed: {failed[-1].message}")


def _with_progress(
    state: CheckState, work: CheckWork, summary: CheckSummary, failure: Cause | None, now: datetime
) -> CheckState:
    """Move the cursors past what is finished, and have what failed retried or given up."""
    end = work.windows[-1].end
    finished = [outcome.end for outcome in summary.outcomes if outcome.status != Status.FAILED]
    gaps, retry = without(state.gaps, work.after, end), None
    failed = _failed_stretches(work, summary)
    if failure and work.attempt <= len(BACKOFFS):
        # A check that runs often must not wait so long that it falls behind.
        pause = min(BACKOFFS[work.attempt - 1], (end - work.after) / len(work.windows) / 2)
        at = (now + pause).replace(microsecond=0)
        retry = Retry(start=failed[0][0], end=failed[-1][1], failures=work.attempt, at=at)
    elif failure:
        finished.append(end)
        for start, until in failed:
            gaps = with_gap(gaps, Gap(start=start, end=until, reason=failure.reason))
    rerun_from = state.rerun_from
    if rerun_from and work.attempt == 1:
        has_caught_up = work.latest or not state.cursor or end >= state.cursor
        rerun_from = None if has_caught_up else end
    if not failure and state.status == Status.FAILED:
        failure = state.failure
    return state.model_copy(
        update={
            "cursor": max(filter(None, [state.cursor, *finished]), default=None),
            "rerun_from": rerun_from,
            "retry": retry,
            "gaps": gaps,
            "failure": failure if retry or state.status == Status.FAILED else None,
        }
    )


def _failed_stretches(work: CheckWork, summary: CheckSummary) -> list[tuple[datetime, datetime]]:
    stretches, start = [], work.after
    for is_failed, outcomes in groupby(summary.outcomes, lambda o: o.status == Status.FAILED):
        end = list(outcomes)[-1].end
        if is_failed:
            stretches.append((start, end))
        start = end
    return stretches


def _note_model(recorded: Recorded, summary: CheckSummary) -> None:
    if not summary.model:
        return
    old, new = recorded.status.model_version, summary.model_version
    if old and new and old != new:
        message = f"Now monitoring version {new} of {summary.model}, after version {old}."
        recorded.notes.append(Note("NewModelVersion", message))
    changes = {"model": summary.model, "model_version": new}
    recorded.status = recorded.status.model_copy(update=changes)


def _outcome_note(run: Run, checks: list[CheckWork], failure: Cause | None) -> Note:
    if failure:
        return Note(failure.reason, f"Run {run.key.name}: {failure.message}", warning=True)
    names = ", ".join(work.name for work in checks)
    widest = max(checks, key=lambda work: len(work.windows))
    return Note(ConditionReason.SUCCEEDED, f"Run {run.key.name}: {names} on {_describe(widest)}.")


def _describe(work: CheckWork) -> str:
    count, end = len(work.windows), f"{work.windows[-1].end:%Y-%m-%d %H:%M} UTC"
    return f"the window that ends {end}" if count == 1 else f"{count} windows up to {end}"
