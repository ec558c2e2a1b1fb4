"""Gather the losses that `performance` kept, and rank the period's worst slices."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from driftgauge.api.result import Result
from driftgauge.report.spans import AnyWindow, bounds

if TYPE_CHECKING:
    from driftgauge.slicing.losses import Losses
    from driftgauge.slicing.worst import WorstSlice

_MOST_WINDOWS = 2000
"""The newest are ranked. Older ones would add time, and no rows to the search's sample."""

_Model = tuple[str | None, str | None, str]
"""Its name, its version, and the metric of its losses."""


@dataclass(frozen=True)
class Ranking:
    metric: str
    version: str | None
    windows: int
    rows: int
    slices: list["WorstSlice"]


class LossLog:
    """Takes results in any order. A later one for a window replaces the earlier."""

    def __init__(self) -> None:
        self._windows: dict[AnyWindow, tuple[_Model, Losses]] = {}

    def add(self, result: Result) -> None:
        if losses := result.details.get("losses"):
            model = result.model, result.model_version, losses["metric"]
            self._windows[result.window] = model, losses
        if len(self._windows) > 2 * _MOST_WINDOWS:
            self._windows = {window: self._windows[window] for window in self._newest()}

    def ranking(self) -> Ranking | None:
        """Rank the slices of the newest model version. Return None where no window has labels."""
        kept = [self._windows[window] for window in self._newest()]
        if not kept:
            return None
        from driftgauge.slicing.worst import worst_slices  # It imports Arrow and scipy.

        newest, _ = kept[-1]
        _, version, metric = newest
        windows = [losses for model, losses in kept if model == newest]
        rows = sum(window["rows"] for window in windows)
        return Ranking(metric, version, len(windows), rows, worst_slices(windows))

    def _newest(self) -> list[AnyWindow]:
        return sorted(self._windows, key=bounds)[-_MOST_WINDOWS:]
