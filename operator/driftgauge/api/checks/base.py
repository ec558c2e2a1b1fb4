"""The settings that every check takes."""

from pydantic import Field

from driftgauge.api.base import Duration, Spec, WindowLength


class CheckSpec(Spec):
    """The settings that every check takes."""

    enabled: bool = True
    """Set to false to turn the check off."""
    every: WindowLength | None = None
    """How often this check runs. Default: `schedule.every`."""
    window: WindowLength | None = None
    """How much data each run of this check covers. Default: its `every`, else the schedule's."""
    delay: Duration | None = None
    """How long this check waits after a window ends. Default: `schedule.delay`."""
    min_change: float | None = Field(None, ge=0)
    """The smallest change that matters, on the check's own scale."""
