"""What a check remembers of each window, and the past that one is judged against. Pure."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field, PlainSerializer, PlainValidator

from driftgauge.api.result import Finding
from driftgauge.serialization import Array, Plain
from driftgauge.sources.values import Flags
from driftgauge.verdict.incidents import Mark, State, history_marks
from driftgauge.verdict.pooling import Pooled
from driftgauge.verdict.recent import HISTORY_DAYS, LONG_HISTORY, SHORT_HISTORY

_DAY = timedelta(days=1)


class SubjectKey(NamedTuple):
    """What a state is kept for: a subject, in all rows or in one segment."""

    subject: str
    segment: str | None = None


# JSON allows only text as an object's key.
_StoredKey = Annotated[
    SubjectKey,
    PlainValidator(lambda key: SubjectKey(*json.loads(key)) if isinstance(key, str) else key),
    PlainSerializer(lambda key: json.dumps(key), return_type=str),
]


def looks_back_by_day(every: timedelta) -> bool:
    """Return whether windows are compared with those at the same time on earlier days."""
    return every < _DAY and not _DAY % every


class OutcomeState(Plain):
    """Where one KPI or metric stands."""

    pooled: Pooled = Pooled()
    own_level: list[tuple[float, float]] = Field([])
    """Where the reference may flatter it: its first changes and their variances."""


class Memory(Plain):
    """What one check keeps of one window."""

    start: datetime
    """On the schedule's wall clock."""
    days: float = 0
    """The window's length."""
    basis: str = ""
    """A digest of what gives `figures` and `outcomes` their meaning, such as the reference."""
    model: str = ""
    in_reference: bool = False
    teaches: bool = True
    """False for a window that is not complete, or lies in a declared event."""
    margins: tuple[float, float] | None = None
    """The shares of the window before its first row and after its last."""
    figures: dict[str, Array] = Field({})
    """By name, `[2, slices, figures]`: their changes from the reference, and sampling deviations.
    Figures that are never compared with the reference have their values there."""
    columns: list[str] = Field([])
    summaries: Array = np.empty(0)
    """One `column_summary.COLUMN` for each of `columns`."""
    states: dict[_StoredKey, State] = Field({})
    """Of the subjects that are not quiet."""
    outcomes: dict[str, OutcomeState] = Field({})
    """For each KPI or metric that was judged in this window."""
    settled: dict[_StoredKey, tuple[datetime, Finding]] = Field({})
    """The incidents that became notices, and when they did."""
    off_reference: list[_StoredKey] = Field([])
    """The settled subjects that differ from the reference in this window."""
    needing_labels: list[Finding] | None = None
    """Its findings that rest on late labels. None until those are complete."""
    since: dict[str, str] = Field({})
    """When each of the window's findings and notices began."""


@dataclass(frozen=True)
class Past:
    """The earlier windows that one window is compared with, oldest first."""

    memories: Sequence[Memory]
    basis: str
    model: str
    is_seeding: bool = False
    """Whether the window is itself one of the reference's."""
    accepted: Mapping[str, tuple[datetime, datetime]] = field(default_factory=dict)
    """The stretch, by subject, before which nothing counts and in which everything is usual."""
    renewed: Collection[str] = ()
    """The subjects whose past belongs to one model, as the prediction's does."""

    @staticmethod
    def choose(memories: Sequence[Memory], start: datetime, every: timedelta) -> list[Memory]:
        """Return those of `memories` that the window at `start` looks back on."""
        if not looks_back_by_day(every):
            return list(memories[-LONG_HISTORY:])
        older, latest = memories[:-SHORT_HISTORY], memories[-SHORT_HISTORY:]
        same_time = [memory for memory in older if memory.start.time() == start.time()]
        wanted = HISTORY_DAYS - sum(memory.start.time() == start.time() for memory in latest)
        return [*same_time[max(len(same_time) - wanted, 0) :], *latest]

    @cached_property
    def starts(self) -> list[datetime]:
        return [memory.start for memory in self.memories]

    @cached_property
    def own(self) -> list[Memory]:
        """The monitored windows, without the reference's."""
        return [memory for memory in self.memories if not memory.in_reference]

    def state(self, key: SubjectKey) -> State:
        """Return a subject's state in the previous window. The reference opens no incident."""
        latest = self.memories[-1:] if self.is_seeding else self.own[-1:]
        return self._state_in(latest[0], key) if latest else State()

    def marks(self, keys: Sequence[SubjectKey]) -> tuple[Flags, Flags]:
        """Return `[windows, keys]` twice: which are held out of the history, and which alerted."""
        held = np.tile(~self._teaching[:, None], len(keys))
        alerted = np.zeros_like(held)
        troubled = {key: self._marks_of(key) for key in self.troubled.intersection(keys)}
        for index, key in enumerate(keys):
            if key in troubled:
                own_held, alerted[:, index] = troubled[key]
                held[:, index] |= own_held
        return held, alerted

    def figures(self, name: str, slices: Array, places: Array) -> Array:
        """Return `[2, windows, tests]`: the values and variances of some figures, or NaN."""
        found = np.full((2, len(self.memories), len(slices)), np.nan)
        last_slice = slices.max()
        for index, memory in enumerate(self.memories):
            if (kept := self.kept_figures(memory, name)) is not None:
                has = slices < kept.shape[1] if kept.shape[1] <= last_slice else slice(None)
                found[:, index, has] = kept[:, slices[has], places[has]]
        found[1] **= 2
        return found

    def kept_figures(self, memory: Memory, name: str) -> Array | None:
        """Return a window's figures, unless they were measured against something else."""
        return memory.figures.get(name) if memory.basis == self.basis else None

    @cached_property
    def _teaching(self) -> Flags:
        return np.array([memory.teaches for memory in self.memories], bool)

    @cached_property
    def troubled(self) -> set[SubjectKey]:
        """The subjects with a window that is not plainly usual."""
        reset = map(SubjectKey, (*self.accepted, *self.renewed))
        return {*reset, *(key for memory in self.memories for key in memory.states)}

    def _marks_of(self, key: SubjectKey) -> tuple[Flags, Flags]:
        states = [self._state_in(memory, key) for memory in self.memories]
        held, alerted = history_marks(states, self.starts)
        ends_in_incident = bool(states) and states[-1].mark is Mark.INCIDENT
        if ends_in_incident and self.state(key).mark is not Mark.INCIDENT:
            # The incident is the reference's, and ends with it: add a quiet window to close it.
            held, alerted = (marks[:-1] for marks in history_marks([*states, State()], self.starts))
        is_void = np.array([self._is_void(memory, key) for memory in self.memories], bool)
        return held | is_void, alerted

    def _state_in(self, memory: Memory, key: SubjectKey) -> State:
        state = memory.states.get(key)
        if state is None or self._is_void(memory, key):
            return State()
        stretch = self.accepted.get(key.subject)
        is_accepted = stretch and (state.since or memory.start) < stretch[1]
        return State() if is_accepted and state.lasts_while != "blank" else state

    def _is_void(self, memory: Memory, key: SubjectKey) -> bool:
        """Whether the window is from before an accepted change, or of another model."""
        if key.subject in self.renewed and memory.model != self.model:
            return True
        return key.subject in self.accepted and memory.start < self.accepted[key.subject][0]
