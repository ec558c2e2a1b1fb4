"""A model as the rest of the product sees it: called and read in one way, wherever it came from."""

import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, redirect_stdout
from dataclasses import replace
from threading import RLock

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from driftgauge.api.base import MAX_CLASSES
from driftgauge.errors import DriftgaugeError, ModelError, ModelLostError, first_line
from driftgauge.models.answers import UNNAMED, Answer, answer_of
from driftgauge.models.choosing import choose_reading
from driftgauge.models.hints import Hints
from driftgauge.models.inputs import is_vector
from driftgauge.models.logged_times import LoggedTime
from driftgauge.models.ordering import is_reordered
from driftgauge.models.predictor import Predictor
from driftgauge.models.reading import Part, Reading, likeliest
from driftgauge.models.refusals import accepted_rows
from driftgauge.models.thresholds import Decisions, decisions_of
from driftgauge.sources.values import Flags, Floats

_ONE_CALLER = RLock()


@contextmanager
def quietly() -> Iterator[None]:
    """Send what a model prints to standard error, since standard output holds results."""
    with _ONE_CALLER, redirect_stdout(sys.stderr), warnings.catch_warnings(action="ignore"):
        yield


class Model:
    """One loaded version of a model. Failures are `ModelError`s.

    A subclass sets `name`, `version` and `fingerprint`, and passes its `Predictor` to `_use`.
    """

    name: str
    """The registered name, else the last part of the URI."""
    version: str | None = None
    """The registry version, where it has one."""
    fingerprint: str
    """Changes whenever the model does."""
    _advice = ""
    """A clause on what may help when it fails."""

    def _use(self, predictor: Predictor) -> None:
        self._predictor, self._hints = predictor, Hints()
        self.traits = predictor.traits
        self.inputs = predictor.form.names
        """The columns that it takes, in order, where it says."""
        self.optional_inputs = predictor.form.optional
        """Those of them that it can do without."""
        self.text_inputs = predictor.form.text_names
        """Those that it takes as text, and so must get as they were written."""
        self.logged_times: Mapping[str, LoggedTime] = {}
        """The inputs that hold times. It gets them as they were logged."""
        self.classes = list(self.traits.spelled_classes or ()) or None
        """A classifier's classes, as text. A custom model's are learned from its answers."""
        self.reading: Reading | None = None
        """How its answers are read, once it has given one."""

    @property
    def identity(self) -> object:
        """Changes whenever its predictions may: with the model, or with how it is called."""
        return [self.fingerprint, self.reading, sorted(self.logged_times.items())]

    def settle(self, hints: Hints, rows: pa.Table | None) -> None:
        """Decide how its answers are read, by its answer for `rows`, or else by its next one."""
        self._hints, self.reading = replace(hints, labels=None, logged=None), None
        if rows:
            answer, accepted = self._answer(rows)
            self._choose(answer, hints.of_rows(accepted))
            self._require_row_order(rows.filter(accepted), self._read(answer))

    def outputs(self, rows: pa.Table) -> Floats:
        """Return a matrix with one row for each of `rows`.

        It has one column for a value or the positive class's probability, else one for each class.
        A model with no `inputs` gets every column of `rows`. A row that the model refuses, for a
        null, an unknown category or a number out of range, is NaN here and null in `predictions`.
        """
        matrix = self._as_matrix(self._predict(rows)[0])
        # Where classes are learned from answers, a third may yet come.
        is_binary = self._knows_its_classes and matrix.shape[1] == 2
        return matrix[:, 1:] if is_binary else matrix

    def predictions(self, rows: pa.Table) -> pa.Array:
        """Return the prediction column: a value, the positive class's probability, or a class."""
        found, served = self._predict(rows)
        if not isinstance(found, np.ndarray):
            return found
        if self.classes and len(self.classes) > 2:
            return likeliest(found, self.classes) if served is None else served
        return pa.array(found[:, 1 if self.classes else 0], from_pandas=True)

    def classified(self, rows: pa.Table) -> tuple[pa.Array, Floats]:
        """Return a classifier's class for each row, and a column of chances for every class."""
        found, served = self._predict(rows)
        chances = self._as_matrix(found)
        if served is None:
            served = likeliest(chances, self.classes or [])
        return served, chances

    def decisions(self, rows: pa.Table) -> Decisions | None:
        """Return what it serves for the rows that it takes, if it serves one of two classes."""
        reading, decide = self.reading, self._predictor.decide
        if reading is None or reading.gives_labels or reading.served_as:
            return None
        parts = (reading.decision,) if reading.decision else reading.possible_decisions
        if not (parts or (decide and reading.classes)):
            return None
        answer, accepted = self._answer(rows)
        scores = np.asarray(self._read(answer))[:, -1]
        if decide:
            taken = self._prepared(rows).filter(accepted)
            with self._contained(), self._explained():
                answer = answer_of(decide(self._predictor.form.spread(taken)), taken)
        classes = self.traits.spelled_classes or reading.classes
        first, *others = (
            decisions_of(scores, part.texts(answer), classes) for part in parts or [Part(UNNAMED)]
        )
        if all(np.array_equal(first.is_high, other.is_high) for other in others):
            return first
        return replace(first, rivals=tuple(part.output for part in parts))

    def artifact_uri(self, path: str) -> str:
        """Return a readable URI for an artifact of the MLflow run that made this version."""
        raise ModelError(
            f"The model {self.name} was not logged by an MLflow run, so it has no artifacts; "
            "set data.reference.uri instead."
        )

    @property
    def _knows_its_classes(self) -> bool:
        return bool(self.reading.classes if self.reading else self.traits.classes)

    def _as_matrix(self, found: Floats | pa.Array) -> Floats:
        """Turn labels into a column for each class: 1 where it is the label, and NaN with none."""
        if isinstance(found, np.ndarray):
            return found
        classes = pa.array(self.classes or [], pa.string())
        places = pc.index_in(found, classes).to_numpy(zero_copy_only=False)[:, None]
        return np.where(np.isnan(places), np.nan, places == np.arange(len(classes)))

    def _predict(self, rows: pa.Table) -> tuple[Floats | pa.Array, pa.Array | None]:
        """Return the reading of the answer, and which of more than two classes it also names.

        Both have gaps for the rows that the model refuses.
        """
        if not len(rows):
            self._prepared(rows)  # It raises where a column is missing.
            if (self.reading or self.traits).gives_labels:
                return pa.array([], pa.string()), None
            width = len(self.classes or (self.reading.parts if self.reading else [0]))
            return np.empty((0, width)), None
        answer, accepted = self._answer(rows)
        if self.reading is None:
            self._choose(answer, self._hints)
        found, served = self._read(answer), None
        if self.reading and self.reading.served_as:
            with self._explained():
                served = _with_gaps(self.reading.served(answer, found), accepted)
        return found if accepted.all() else _with_gaps(found, accepted), served

    def _require_row_order(self, rows: pa.Table, found: Floats | pa.Array) -> None:
        """Raise if it sorts its answers. `found` is the reading of its answer for `rows`."""
        backward, _ = self._predict(rows.take(np.arange(len(rows))[::-1]))
        if is_reordered(found, backward):
            raise ModelError(
                f"The model {self.name} returns its answers in another order than its rows; have "
                "it keep their order, or their index."
            )

    def _answer(self, rows: pa.Table) -> tuple[Answer, Flags]:
        """Return the answer for the rows that the model accepts, and which those are."""
        rows = self._prepared(rows)
        with self._contained(), self._explained():
            try:
                return self._call(rows), np.ones(len(rows), bool)
            except Exception:
                accepted = accepted_rows(rows, self._accepts)
                if accepted.all() or not accepted.any():
                    raise
                return self._call(rows.filter(accepted)), accepted

    def _choose(self, answer: Answer, hints: Hints) -> None:
        try:
            self.reading = choose_reading(answer, self.traits, hints, self.inputs or ())
        except ModelError as error:
            raise type(error)(f"The model {self.name} cannot be read: {error}.") from None
        self.classes = list(self.reading.classes or ()) or None

    def _read(self, answer: Answer) -> Floats | pa.Array:
        assert self.reading is not None
        with self._explained():
            found = self.reading.read(answer)
        if not (isinstance(found, np.ndarray) or self._knows_its_classes):
            self._learn_classes(found)
        return found

    def _prepared(self, rows: pa.Table) -> pa.Table:
        """Return the model's own columns, with times as logged and unfit vectors as null."""
        rows = self._own_columns(rows)
        for place, name in enumerate(rows.column_names):
            if name in self.logged_times and pa.types.is_timestamp(rows.field(place).type):
                as_text = name in self.text_inputs
                column = self.logged_times[name].restore(rows[name], as_text=as_text)
                rows = rows.set_column(place, name, column)
        return self._predictor.form.fitted(rows)

    def _own_columns(self, rows: pa.Table) -> pa.Table:
        if self.inputs is None:
            width = len(self._predictor.form.types)
            if width and width != rows.num_columns and not any(map(is_vector, rows.columns)):
                raise ModelError(
                    f"The model {self.name} takes {width} unnamed columns and was given "
                    f"{rows.num_columns}; list them, in its order, in columns.features."
                )
            return rows
        present = set(rows.column_names)
        for name in self.inputs:
            if name not in present and name not in self.optional_inputs:
                raise ModelError(f"The data has no column {name!r}, which the model takes.")
        return rows.select([name for name in self.inputs if name in present])

    def _call(self, rows: pa.Table) -> Answer:
        returned = self._predictor.call(self._predictor.form.spread(rows))
        return answer_of(returned, rows, self.traits.output_names)

    def _accepts(self, rows: pa.Table) -> bool:
        try:
            self._predictor.call(self._predictor.form.spread(rows))
        except ModelLostError:
            raise
        except Exception:  # noqa: BLE001 (the model's own code may raise anything)
            return False
        return True

    def _learn_classes(self, labels: pa.Array) -> None:
        # New classes go last, so that a column of `outputs` keeps its meaning.
        named = sorted(labels.drop_null().unique().to_pylist())
        self.classes = list(dict.fromkeys([*(self.classes or []), *named]))
        if len(self.classes) > MAX_CLASSES:
            raise ModelError(
                f"The model {self.name} returns free text (over {MAX_CLASSES:,} different "
                "answers); it must return a number, probabilities or a class."
            )

    def _contained(self) -> AbstractContextManager[None]:
        """Return the context in which the model's own code runs."""
        return quietly()

    @contextmanager
    def _explained(self, what: str = "failed on these rows") -> Iterator[None]:
        """Turn any error of the model's code into a `ModelError` that quotes it."""
        try:
            yield
        except DriftgaugeError:
            raise
        except Exception as error:  # The model's own code may raise anything.
            cause = f"{type(error).__name__}: {first_line(error)[:300].rstrip('.')}"
            raise ModelError(f"The model {self.name} {what} ({cause}){self._advice}.") from error


def _with_gaps(found: Floats | pa.Array, accepted: Flags) -> Floats | pa.Array:
    """Spread the readings of the accepted rows over all rows, with NaN or null for the others."""
    place = np.cumsum(accepted) - 1
    if isinstance(found, np.ndarray):
        return np.where(accepted[:, None], found[place], np.nan)
    return found.take(pa.array(place, mask=~accepted))
