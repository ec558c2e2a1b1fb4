"""The memories of earlier windows: loaded from the store, kept during a run, and written back."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cache

from driftgauge.api.result import Window
from driftgauge.errors import StoreError
from driftgauge.sources.periods import Period
from driftgauge.store.names import memory_path
from driftgauge.store.store import Store
from driftgauge.verdict.history import Memory, Past, looks_back_by_day
from driftgauge.verdict.recent import HISTORY_DAYS, LONG_HISTORY, SHORT_HISTORY
from driftgauge.windows import Cadence

_MICROSECOND = timedelta(microseconds=1)


class History:
    """For the windows of one cadence, which must be asked for in order of time."""

    def __init__(self, store: Store | None, cadence: Cadence) -> None:
        self._store, self._cadence = store, cadence
        self._known: dict[str, dict[datetime, Memory | None]] = {}
        """By check, and by the end of the window."""
        self._unsaved: dict[str, Memory] = {}
        self._before = cache(lambda end: cadence.floor(end - _MICROSECOND))

    def lacking(self, check: str, periods: Sequence[Period], most: int) -> list[Period]:
        """Return the windows with no memory that `periods` look back on, up to `most` each."""
        own = {period.window.end for period in periods if isinstance(period.window, Window)}
        # A window far enough into an unbroken run looks back only on that run.
        openers = [end for end in own if not own >= {self._reach(end), self._before(end)}]
        wanted = sorted({past for end in openers for past in self._earlier(end)[::-1][:most]} - own)
        found = self._load(check, wanted)
        missing = (end for end, memory in zip(wanted, found, strict=True) if memory is None)
        return [Period.of(self._cadence.ending(end), self._cadence.zone) for end in missing]

    def earlier(self, check: str, period: Period, seeds: Sequence[Memory]) -> list[Memory]:
        """Return what a window looks back on. `seeds` stand in for the time before the first."""
        assert isinstance(period.window, Window) and period.local_start
        ends = self._earlier(period.window.end)
        own = [memory for memory in self._load(check, ends) if memory]
        known = self._known[check]
        # Forgetting what no later window needs keeps a backfill's memory flat.
        if len(known) > 2 * len(ends) and min(known) < ends[0]:
            self._known[check] = {end: memory for end, memory in known.items() if end >= ends[0]}
        if seeds and any(memory.basis != seeds[0].basis for memory in own):
            own = _with_figures_of(seeds, own)
        if len(own) == len(ends):
            return own
        first = own[0].start if own else period.local_start
        before = [seed for seed in seeds if seed.start < first]
        return Past.choose([*before, *own], period.local_start, self._cadence.every)

    def remember(self, check: str, period: Period, memory: Memory | None, *, replace: bool) -> None:
        """Keep a window's memory. Without `replace`, one that the store has stays."""
        if memory is None or not isinstance(period.window, Window):
            return
        end = period.window.end
        if replace or self._load(check, [end]) == [None]:
            self._known.setdefault(check, {})[end] = memory
            if self._store:
                self._unsaved[self._path(check, end)] = memory

    def save(self) -> None:
        """Write the new memories. A store that fails will also fail the results, which say so."""
        if self._store and self._unsaved:
            with suppress(StoreError):
                self._store.put_memories(self._unsaved)
            self._unsaved = {}

    def _earlier(self, end: datetime) -> list[datetime]:
        """Return the ends of the windows that one looks back on, oldest first."""
        by_day = looks_back_by_day(self._cadence.every)
        ends = [end]
        for _ in range(SHORT_HISTORY if by_day else LONG_HISTORY):
            ends.append(self._before(ends[-1]))
        if by_day:
            ends += [self._days_before(end, days) for days in range(1, HISTORY_DAYS + 1)]
        return sorted(set(ends[1:]))

    def _reach(self, end: datetime) -> datetime:
        """Return about the end of the oldest window that one looks back on."""
        if looks_back_by_day(self._cadence.every):
            return self._days_before(end, HISTORY_DAYS)
        return self._earlier(end)[0]

    def _days_before(self, end: datetime, days: int) -> datetime:
        """Count on the wall clock, so that the time of day survives a change of the clocks."""
        return (end.astimezone(self._cadence.zone) - timedelta(days=days)).astimezone(UTC)

    def _load(self, check: str, ends: Iterable[datetime]) -> list[Memory | None]:
        """Return the memories of the windows that end at `ends`. The store is asked once."""
        known, ends = self._known.setdefault(check, {}), list(ends)
        paths = {self._path(check, end): end for end in ends if end not in known}
        known |= dict.fromkeys(paths.values())
        with suppress(StoreError):
            if self._store and paths:
                found = self._store.memories(list(paths), Memory)
                known |= {paths[path]: memory for path, memory in found.items()}
        return [known[end] for end in ends]

    def _path(self, check: str, end: datetime) -> str:
        return memory_path(check, end, self._cadence.length)


def _with_figures_of(seeds: Sequence[Memory], own: Sequence[Memory]) -> list[Memory]:
    """A window that is now part of the reference has been measured against it too."""
    by_start = {seed.start: seed for seed in seeds}
    return [
        memory.model_copy(
            update={"basis": seed.basis, "figures": memory.figures | seed.figures, "outcomes": {}}
        )
        if (seed := by_start.get(memory.start)) and seed.basis != memory.basis
        else memory
        for memory in own
    ]
