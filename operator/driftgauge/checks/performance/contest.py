"""The accumulator that measures the champion, and compares the challenger with it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from driftgauge.api.checks.performance import PerformanceSpec
from driftgauge.checks.base import Context
from driftgauge.checks.meaning.describing import describe_target, known_classes
from driftgauge.checks.performance.pairing import FEWEST_ROWS, Difference, Pairing
from driftgauge.checks.performance.ranking import mean_ndcg
from driftgauge.checks.performance.realized import Comparison, Deferred, Realized, Tallies
from driftgauge.checks.performance.setup import Setup
from driftgauge.errors import DriftgaugeError, InsufficientDataError, first_line
from driftgauge.profile.accumulator import Sink
from driftgauge.rows.challenger import CHALLENGER, CHALLENGER_CHANCES, Challenger
from driftgauge.rows.slices import Slices
from driftgauge.sources.periods import split
from driftgauge.sources.source import Span

_DESCRIBED_ROWS = 50_000


class Contest(Deferred):
    """Sets aside the few columns that both models need, as a paired interval reads them twice."""

    def __init__(self, champion: Tallies, context: Context, spans: Sequence[Span]) -> None:
        super().__init__(champion, spans)
        assert context.challenger and context.challenger.scorer
        self.columns += [column.name for column in context.challenger.scorer.fields]
        self._setup, self._context, self._challenger = champion.setup, context, context.challenger

    def __reduce__(self) -> tuple[Any, ...]:
        """Spark's executors only set rows aside."""
        return Sink, (self.columns,)

    def finish(self) -> dict[int, Realized]:
        found = super().finish()
        sound = {index for index, window in found.items() if not window.problem}
        compared: dict[int, Comparison] = defaultdict(Comparison)
        try:
            self._compare(sound, compared)
        except InsufficientDataError:
            pass  # The labels are of one class, as each window's note will say.
        except Exception as error:  # noqa: BLE001 (nothing about the challenger fails the champion)
            is_explained = isinstance(error, DriftgaugeError)
            problem = str(error) if is_explained else f"{type(error).__name__}: {first_line(error)}"
            compared = {index: Comparison(problem=problem) for index in sound}
        for index, comparison in compared.items():
            found[index].comparison = comparison
        return found

    def _compare(self, windows: set[int], compared: dict[int, Comparison]) -> None:
        setup, described = self._setup, list[pa.Table]()
        for index, rows in self._windows(windows):
            comparison, answered = compared[index], _answered(rows)
            comparison.offered += len(rows)
            comparison.rows += len(answered)
            comparison.differs |= not _say_the_same(answered, setup.prediction)
            if sum(map(len, described)) < _DESCRIBED_ROWS:
                described.append(answered[:_DESCRIBED_ROWS])
        if not any(map(len, described)):
            return
        other = _setup_of(self._challenger, setup, self._context, pa.concat_tables(described))
        found = self._ranked(other) if setup.group else self._paired(other, windows)
        for index, differences in found.items():
            compared[index].differences = differences

    def _windows(self, windows: set[int]) -> Iterator[tuple[int, pa.Table]]:
        """Yield the rows that the champion is measured on."""
        for table in self.tables():
            for index, rows in split(table.filter(self._setup.can_score(table)), self._spans):
                if index in windows and len(rows):
                    yield index, rows

    def _paired(self, other: Setup, windows: set[int]) -> dict[int, dict[str, Difference]]:
        pairings: dict[int, Pairing] = defaultdict(lambda: Pairing(self._setup, other))
        for look in (Pairing.count, Pairing.weigh):
            for index, rows in self._windows(windows):
                if len(rows := rows.filter(other.has_prediction(rows))):
                    look(pairings[index], rows)
        return {index: pairing.differences() for index, pairing in pairings.items()}

    def _ranked(self, other: Setup) -> dict[int, dict[str, Difference]]:
        def items() -> Iterable[pa.Table]:
            for rows in self.by_slice(self._spans, Slices()):
                yield rows.filter(self._setup.can_score(rows) & other.has_prediction(rows))

        own, found = mean_ndcg(items(), self._setup), {}
        for index, gained in mean_ndcg(items(), self._setup, other).items():
            champion, (gain, variance) = own[index].ndcg.value, gained.ndcg
            spread = (variance, gained.queries - 1) if gained.queries >= FEWEST_ROWS else ()
            found[index] = {"ndcg_at_10": Difference(champion, champion + gain, *spread)}
        return found


def _answered(rows: pa.Table) -> pa.Table:
    return rows.filter(~np.asarray(rows[CHALLENGER].is_null(nan_is_null=True)))


def _say_the_same(rows: pa.Table, prediction: str) -> bool:
    """Return whether both gave the same numbers. Equal classes may hide unequal probabilities."""
    if not all(pa.types.is_floating(rows[name].type) for name in (CHALLENGER, prediction)):
        return False
    # A log may hold its scores in single precision.
    return bool(np.allclose(rows[CHALLENGER], rows[prediction], rtol=1e-6, atol=0))


def _setup_of(challenger: Challenger, champion: Setup, context: Context, rows: pa.Table) -> Setup:
    """Read the challenger's answers for the champion's task and positive class.

    A set threshold holds for both where both give probabilities. Else the challenger has its own.
    """
    assert challenger.scorer is not None
    spec, model, target = context.spec, challenger.scorer.model, champion.target
    is_number = pa.types.is_floating(rows[CHALLENGER].type)
    rises = is_number and not target.lower_wins and (target.scored or bool(champion.group))
    given = spec.checks.performance or PerformanceSpec()
    settings = PerformanceSpec(
        positive_class=target.positive,
        direction="higher" if rises else None,
        threshold=given.threshold if rises and target.probability else None,
    )
    changes = {
        "task": target.task,
        "columns": spec.columns.model_copy(update={"probabilities": {}}),
        "checks": spec.checks.model_copy(update={"performance": settings}),
    }
    spec, roles = spec.model_copy(update=changes), context.roles
    roles = roles.model_copy(update={"prediction": CHALLENGER})
    own = describe_target(spec, roles, model, rows, computed=True, decisions=challenger.decisions)
    classes = known_classes(spec, model) if CHALLENGER_CHANCES in rows.column_names else []
    return replace(
        champion,
        target=own,
        prediction=CHALLENGER,
        model_classes=own.labels_of(classes),
        computed=True,
        chances_column=CHALLENGER_CHANCES,
    )
