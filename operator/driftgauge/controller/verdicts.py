"""Take a run's verdicts into one check's state: its findings, notices and blindness. Pure."""

from collections.abc import Sequence
from datetime import datetime

from driftgauge.api.outcomes import has_verdict, replay, standing_notices
from driftgauge.api.result import Status
from driftgauge.api.run import MAX_FINDINGS, CheckWork, Fill, NotedFinding, WindowOutcome
from driftgauge.api.status import BLIND_WINDOWS, CheckState, Streak
from driftgauge.controller.lateness import Awaited


def with_verdicts(
    awaited: Awaited, work: CheckWork, after: int, held_back: Sequence[Streak]
) -> CheckState:
    """Return a check's state with the findings and notices of a run's outcomes.

    `after` is `alerts.after`. What a wait has `held_back` alerts until the next verdict, or a short
    outage would page nobody.
    """
    state, outcomes = awaited.state, awaited.outcomes
    streaks, _ = replay(state.streaks, outcomes, after)
    lasting = {streak.key for streak in streaks}
    belated = {streak.key: streak for streak in held_back if streak.key not in lasting}
    streaks = [*streaks, *belated.values()][:MAX_FINDINGS]
    unjudged, why = _unjudged(state, awaited.complete)
    if not work.latest:
        # What a backfill passes on its way may be long over, and must page nobody.
        firing = {streak.key for streak in state.streaks if streak.firing}
        streaks = [s.model_copy(update={"firing": s.firing and s.key in firing}) for s in streaks]
        if not state.is_blind:
            unjudged = unjudged[1 - BLIND_WINDOWS :]  # One short of raising that alert.
    ran = [outcome.end for outcome in outcomes if outcome.status != Status.FAILED]
    return state.model_copy(
        update={
            "streaks": streaks,
            "notices": _notices(state, outcomes),
            "unjudged": unjudged,
            "why_unjudged": why,
            "status": outcomes[-1].status,
            "window_end": max(filter(None, [state.window_end, *ran]), default=None),
        }
    )


def missed_alerts(
    state: CheckState, work: CheckWork, awaited: Awaited, after: int, *, is_newest: bool
) -> list[Streak]:
    """Return what would have alerted, had these windows been judged as they fell due.

    `state` is from before the run. Unless the run `is_newest`, newer windows have been judged
    already, so what it leaves open will not alert either. A rerun misses nothing.
    """
    if is_newest:
        _, missed = replay(state.streaks, awaited.outcomes, after)
    else:
        still_open, ended = replay([], awaited.outcomes, after)
        known = {streak.key for streak in state.streaks if streak.firing}
        missed = ended + [s for s in still_open if s.firing and s.key not in known]
    new = [o for o in awaited.complete if _is_first_verdict(state, work, o.end)]
    seen = {found.key for outcome in new for found in outcome.findings}
    seen |= {streak.key for streak in state.streaks if new and work.attempt == 1}
    alerted = {(streak.key, streak.first) for streak in state.streaks if streak.firing}
    return [s for s in missed if s.key in seen and (s.key, s.first) not in alerted]


def _is_first_verdict(state: CheckState, work: CheckWork, end: datetime) -> bool:
    if state.cursor is None or end > state.cursor or work.attempt > 1:
        return True
    return state.wait is not None and state.wait.has(end)


def _notices(state: CheckState, outcomes: Sequence[WindowOutcome]) -> list[NotedFinding]:
    """Return the notices that stand after a run.

    Only its last window carries notices, but a verdict on any window ends the earlier ones.
    """
    notices, standing = state.notices, outcomes[-1].notices
    for outcome in outcomes:
        notices = standing_notices(notices, outcome.model_copy(update={"notices": standing}))
    return notices


def _unjudged(
    state: CheckState, outcomes: Sequence[WindowOutcome]
) -> tuple[list[datetime], str | None]:
    """Return the ends of the latest windows in a row that got no verdict, and the newest cause.

    A failure has its own alert, and a window that is usually empty does not count.
    """
    ends, why = set(state.unjudged), state.why_unjudged
    for outcome in outcomes:
        if has_verdict(outcome) or outcome.labelled_end:
            ends = {end for end in ends if end > outcome.end}
        elif outcome.status == Status.INSUFFICIENT_DATA and outcome.fill != Fill.PAUSE:
            ends.add(outcome.end)
            why = outcome.message or why
    return sorted(ends)[-BLIND_WINDOWS:], why if ends else None
