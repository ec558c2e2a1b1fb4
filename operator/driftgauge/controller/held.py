"""The runs that a check's current measurements come from. Pure."""

from collections.abc import Sequence
from itertools import chain

from driftgauge.api.outcomes import newest_measurements
from driftgauge.api.result import Measurement
from driftgauge.api.run import CheckSummary
from driftgauge.api.status import MAX_HELD_RUNS, CheckState
from driftgauge.controller.objects import Run


class Summaries:
    """The summaries of one monitor's runs, each unpacked at most once."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self._runs = {run.key.name: run for run in runs}
        self._unpacked: dict[str, dict[str, CheckSummary]] = {}

    def of(self, run: str, check: str) -> CheckSummary | None:
        if run not in self._unpacked:
            summary = self._runs[run].summary() if run in self._runs else None
            self._unpacked[run] = {found.name: found for found in summary.checks} if summary else {}
        return self._unpacked[run].get(check)

    def measurements(self, state: CheckState) -> list[Measurement]:
        """Return each of a check's measurements from the newest run that has it."""
        held = filter(None, (self.of(run, state.name) for run in state.runs))
        return list(chain(*newest_measurements(found.measurements() for found in held)))

    def left_out(self, state: CheckState) -> int:
        newest = self.of(state.runs[0], state.name) if state.runs else None
        return newest.left_out if newest else 0

    def held_after(self, state: CheckState, run: Run, newest: CheckSummary) -> list[str]:
        """Return `run`, then the older runs that have a measurement which no newer one has.

        Those of another spec or model version are let go, so that their series do not linger.
        """
        older = {
            name: found.measurements()
            for name in state.runs
            if (found := self.of(name, state.name))
            and self._runs[name].revision == run.revision
            and newest.model_version in (None, found.model_version)
        }
        _, *supplied = newest_measurements([newest.measurements(), *older.values()])
        needed = [name for name, own in zip(older, supplied, strict=True) if own]
        return [run.key.name, *needed][:MAX_HELD_RUNS]
