"""The accumulators that measure every window and segment against its labels."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from driftgauge.checks.performance.labels import LabelCounts, LabelShape
from driftgauge.checks.performance.pairing import Difference
from driftgauge.checks.performance.ranking import Ranked, mean_ndcg
from driftgauge.checks.performance.scoring import Scoring, start_scoring
from driftgauge.checks.performance.setup import Setup
from driftgauge.checks.performance.tallies import EXACT_SCORES, Measured
from driftgauge.profile.accumulator import Accumulator, Batch, Sink
from driftgauge.rows.slices import ALL_ROWS, Slices
from driftgauge.sources.periods import split
from driftgauge.sources.source import Span

_SCORES_OF_A_SEGMENT = 2048


@dataclass
class Comparison:
    """The challenger beside the champion, in one window."""

    offered: int = 0
    """The rows that the champion is measured on."""
    rows: int = 0
    """Those of them that the challenger answered."""
    differs: bool = False
    """Whether the two may have said different things of any."""
    differences: dict[str, Difference] = field(default_factory=dict)
    problem: str | None = None
    """Why its answers cannot be read."""


@dataclass
class Realized:
    """What the labels of one window show. Its entries go by slice."""

    labels: LabelCounts = field(default_factory=LabelCounts)
    """Of the rows that have a label, whether or not they have a prediction."""
    rows: int = 0
    """Those that are in `scorings`."""
    scorings: dict[int, Scoring] = field(default_factory=dict)
    rankings: dict[int, Ranked] = field(default_factory=dict)
    problem: str | None = None
    """Why the window's labels or predictions cannot be read."""
    comparison: Comparison | None = None

    def merge(self, other: "Realized") -> "Realized":
        self.labels = self.labels.merge(other.labels)
        self.rows += other.rows
        self.problem = self.problem or other.problem
        for number, scoring in other.scorings.items():
            if number in self.scorings:
                self.scorings[number].merge(scoring)
            else:
                self.scorings[number] = scoring
        return self

    def metrics(self) -> dict[int, Measured]:
        """Return the metrics of each slice that has any."""
        slices = {} if self.problem else self.scorings | self.rankings
        return {number: each.measured() for number, each in slices.items()}


class Tallies(Accumulator[Realized]):
    """Adds up each window's rows. Of a ranking it counts only the labels, until `of_sink`."""

    def __init__(
        self, setup: Setup, label: LabelShape, slices: Slices, segments: Sequence[str]
    ) -> None:
        super().__init__([*setup.columns, *segments])
        self.setup, self._label, self._slices = setup, label, slices

    def summarize(self, batch: Batch) -> dict[int, Realized]:
        return {index: self._tally(rows) for index, rows in batch.windows(self.columns)}

    def of_sink(self, sink: Sink, spans: Sequence[Span]) -> dict[int, Realized]:
        """Return what the rows that wait in `sink` show."""
        for table in sink.tables():
            self.merge({index: self._tally(rows) for index, rows in split(table, spans)})
        if self.setup.group:
            tables = sink.by_slice(spans, self._slices)
            scorable = (rows.filter(self.setup.can_score(rows)) for rows in tables)
            for tag, ranked in mean_ndcg(scorable, self.setup).items():
                window, number = divmod(tag, len(self._slices))
                self.parts[window].rankings[number] = ranked
        return self.parts

    def _tally(self, rows: pa.Table) -> Realized:
        setup = self.setup
        rows = rows.filter(setup.has_label(rows))
        found = Realized(self._label.count(rows, setup.weights(rows)))
        if setup.group:
            return found
        rows = rows.filter(setup.has_prediction(rows) & setup.has_weight(rows))
        found.rows, found.problem = len(rows), setup.strange_classes(rows)
        if len(rows) and not found.problem:
            for number, part in self._slices.split(rows):
                resolution = EXACT_SCORES if number == ALL_ROWS else _SCORES_OF_A_SEGMENT
                found.scorings[number] = start_scoring(setup, resolution)
                found.scorings[number].realize(part)
        return found


class Deferred(Sink):
    """Tallies after the scan, for a ranking: the rows of one query may lie in any batch."""

    def __init__(self, tallies: Tallies, spans: Sequence[Span]) -> None:
        super().__init__(tallies.columns)
        self._tallies, self._spans = tallies, spans

    def finish(self) -> dict[int, Realized]:
        return self._tallies.of_sink(self, self._spans)
