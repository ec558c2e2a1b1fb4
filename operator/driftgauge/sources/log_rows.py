"""Turn logged requests and responses into rows with the monitor's column names. Pure.

A request that cannot be read stays as one row of missing values, so that many of them are a finding
in their own window. Every such fault is reported too.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from driftgauge.api.monitor import Columns
from driftgauge.sources.log_formats import Body, Exchange, Report
from driftgauge.sources.payloads import Row, aligned, as_vector, rows_in
from driftgauge.sources.request import LogNames, ReadRequest
from driftgauge.sources.source import moment_at

TIME, ID, PREDICTION, LABEL = "inference_time", "inference_id", "prediction", "label"
"""What the columns are called where the manifest gives their roles no name."""

_MOST_CLASSES = 100
"""A longer list in an answer is a vector, and not a value for each class."""
_SETTLING_REQUESTS = 200
_NUMBERED = re.compile(r"column\d+")


class RowMaker:
    def __init__(self, reading: ReadRequest, report: Report) -> None:
        self.has_read = False
        self.remarks: list[str] = []
        self.inputs: Sequence[str] = reading.source.format.inputs or ()
        """The names of a request's unnamed values, once they are settled."""
        self._reading, self._report = reading, report
        self._set_inputs = reading.source.format.inputs or []
        given = reading.log_names or LogNames(Columns())
        self._choices = _choices(given)
        self._known = {*reading.names, *self._set_inputs}
        # The manifest's roles name the columns of a query's result, not of its input.
        keeps_all = bool(reading.source.query) or not reading.log_names
        roles = Columns() if reading.source.query else given.columns
        self._time, self._id = roles.timestamp or TIME, roles.id or ID
        self._prediction, self._label = roles.prediction or PREDICTION, roles.label or LABEL
        self._unasked = set() if keeps_all else {self._time, self._id} - self._known
        self._keeps_answers = keeps_all or not given.reference

    def rows(self, exchanges: Sequence[Exchange]) -> Iterator[dict[str, Any]]:
        """Yield the rows of each. The n-th of several has the id `<request's id>/<n>`."""
        requests = [self._decoded(e, e.request or e.label, "request") for e in exchanges]
        served = (rows for e, rows in zip(exchanges, requests, strict=True) if not e.label)
        unnamed = ([row for row in rows if isinstance(row, list)] for rows in served)
        self._settle(islice(filter(None, unnamed), _SETTLING_REQUESTS))
        for exchange, request in zip(exchanges, requests, strict=True):
            if not (exchange.request or exchange.label):
                self._fault(exchange, "a response has no request, and is left out")
                continue
            inputs = [self._named_input(exchange, row) for row in request]
            self.has_read |= any(inputs)
            answers = self._answers(exchange, len(inputs)) if any(inputs) else []
            time = None if exchange.time is None else moment_at(exchange.time)
            for index, values in enumerate(inputs or [{}]):
                name = f"{exchange.id}/{index}" if len(inputs) > 1 else exchange.id
                row = {self._id: name} if exchange.label else {self._time: time, self._id: name}
                row = {key: row[key] for key in row if key not in self._unasked} | values
                for key, value in answers[index].items() if answers else ():
                    row[f"output.{key}" if key in row else key] = value
                yield row

    def _settle(self, unnamed: Iterable[list[list[Any]]]) -> None:
        """Choose the names that fit most of these requests' rows, unless that was done before."""
        if self.inputs or not (widths := Counter(len(row) for rows in unnamed for row in rows)):
            return
        [(width, _)] = widths.most_common(1)
        origin, self.inputs = next(((o, n) for o, n in self._choices if len(n) == width), ("", ()))
        if not self.inputs and (self._reading.source.query or not self._choices):
            self.inputs = [f"column{index}" for index in range(width)]
        subject = f"The requests in {self._reading.name} do not name their values, which are"
        if self.inputs and all(map(_NUMBERED.fullmatch, self.inputs)):
            self.remarks.append(f"{subject} numbered from {self.inputs[0]}; set format.inputs.")
        elif self.inputs and not origin.endswith("signature"):
            self.remarks.append(
                f"{subject} taken in the order of {origin} ({_listed(self.inputs)}); confirm that "
                "with format.inputs."
            )

    def _named_input(self, exchange: Exchange, row: Row) -> dict[str, Any]:
        if isinstance(row, list) and exchange.label:
            return {self._label: row[0] if len(row) == 1 else as_vector(row)}
        if isinstance(row, list) and len(self._set_inputs) == 1 and len(row) > 1:
            row = [as_vector(row)]
        if isinstance(row, list) and len(row) != len(self.inputs):
            origin, names = ("the others", self.inputs) if self.inputs else self._choices[0]
            origin = "format.inputs" if self._set_inputs else origin
            fault = f"a request has {len(row)} unnamed values, against {len(names)} in {origin}"
            fix = "" if self.inputs else f" ({_listed(names)}); name them in format.inputs"
            self._fault(exchange, fault + fix)
            return {}
        values = row if isinstance(row, dict) else dict(zip(self.inputs, row, strict=True))
        if self._time in values:
            fault = f"a request has a field {self._time!r}; set columns.timestamp to another name"
            self._fault(exchange, fault)
            return {}
        return values

    def _answers(self, exchange: Exchange, count: int) -> list[dict[str, Any]]:
        if not exchange.response and self._prediction in self._known:
            self._fault(exchange, "a request has no response")
        if not (rows := self._decoded(exchange, exchange.response, "response")):
            return []
        try:
            answers = list(map(self._named_answer, aligned(rows, count)))
        except ValueError as error:
            self._fault(exchange, f"a response {error}")
            return []
        if self._prediction in self._known and self._prediction not in answers[0]:
            fault = f"a response has no {self._prediction!r}, but {_listed(list(answers[0]))}"
            self._fault(exchange, f"{fault}; set format.outputs")
        if self._keeps_answers:
            return answers
        return [{key: row[key] for key in row if key in self._known} for row in answers]

    def _named_answer(self, row: Row) -> dict[str, Any]:
        """A list gives a column for each class, and a lone value is the prediction."""
        if isinstance(row, list):
            row = {PREDICTION: row[0] if len(row) == 1 else row}
        values: dict[str, Any] = {}
        for key, value in row.items():
            if isinstance(value, list) and len(value) <= _MOST_CLASSES:
                values |= {f"{key}_{index}": each for index, each in enumerate(value)}
            else:
                values[key] = as_vector(value) if isinstance(value, list) else value
        names = self._reading.source.format.outputs
        if names and len(names) != len(values):
            raise ValueError(f"has {len(values)} values, against {len(names)} in format.outputs")
        if not names and len(values) == 1 and not values.keys() <= self._known - {PREDICTION}:
            names = [self._prediction]
        return dict(zip(names or values, values.values(), strict=True))

    def _decoded(self, exchange: Exchange, body: Body | None, noun: str) -> list[Row]:
        try:
            return rows_in(body.content, body.content_type, self._known) if body else []
        except ValueError as error:
            start = body.content[:40].decode(errors="replace") if body else ""
            self._fault(exchange, f"a {'label' if exchange.label else noun} {error}", start)
            return []

    def _fault(self, exchange: Exchange, fault: str, example: str = "") -> None:
        """A file at the edge of the reading's time may hold half of a pair from beyond it."""
        within = self._reading.within
        if exchange.time is None or within.holds(exchange.time) or not self.has_read:
            self._report(fault, exchange.place, example)


def _choices(given: LogNames) -> list[tuple[str, Sequence[str]]]:
    """Return what unnamed values may be called, the surest first, each with where it is from."""
    if given.signature:
        return [("the model's signature", given.signature)]
    columns = given.columns
    roles = {columns.timestamp, columns.id, columns.prediction, columns.label, columns.weight}
    roles |= {columns.model_version, columns.group, *columns.probabilities.values()}
    rest = [name for name in given.reference if name not in roles]
    choices = [
        ("columns.features", columns.features),
        ("the reference's columns", [name for name in rest if name not in columns.ignore]),
        ("the reference's columns", rest),
        ("the reference's columns", list(filter(_NUMBERED.fullmatch, rest))),
    ]
    return [(origin, names) for origin, names in choices if names]


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:8]) + (", …" if len(names) > 8 else "")
