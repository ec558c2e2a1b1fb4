"""Measure many windows against their labels, in one scan of all their rows."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from driftgauge.checks.performance.ranking import rank_scores
from driftgauge.checks.performance.scoring import Setup
from driftgauge.checks.performance.tallies import Score
from driftgauge.data.dataset import POSITION, Span
from driftgauge.data.periods import split
from driftgauge.errors import DataError


@dataclass
class Measured:
    """One window's metrics."""

    scores: dict[str, Score] = field(default_factory=dict)
    rows: int = 0
    """The rows behind them."""
    labelled: int = 0
    """The rows that have a label, whether or not they have a prediction."""
    problem: str | None = None
    """Why the window's labels or predictions cannot be read."""


def realize(tables: Iterable[pa.Table], spans: Sequence[Span], setup: Setup) -> list[Measured]:
    """Return each span's metrics. `tables` hold `setup.columns`."""
    found = [Measured() for _ in spans]

    def counted() -> Iterator[pa.Table]:
        for rows in tables:
            rows = rows.filter(setup.has_label(rows))
            for index, part in split(rows.select([POSITION]), spans):
                found[index].labelled += len(part)
            yield rows.filter(setup.has_prediction(rows))

    if setup.group:
        for index, ranked in rank_scores(counted(), spans, setup).items():
            found[index].rows, found[index].scores = ranked
        return found
    scorings = [setup.scoring() for _ in spans]
    for rows in counted():
        for index, part in split(rows, spans):
            found[index].rows += len(part)
            try:
                scorings[index].realize(part)
            except DataError as error:
                found[index].problem = str(error)
    for measured, scoring in zip(found, scorings, strict=True):
        measured.scores = {} if measured.problem else scoring.scores()
    return found
