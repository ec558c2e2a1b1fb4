"""Run one statement on a SQL database: streamed as Arrow, and never waiting without end.

This is what all databases share, through SQLAlchemy. `dialects` and `postgres` have the rest.
"""

import json
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from datetime import datetime
from decimal import Decimal
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from sqlalchemy import URL, Connection, NullPool, Select, TextClause, create_engine, select, text

from driftgauge.api.base import duration
from driftgauge.errors import DriftgaugeError
from driftgauge.sources.conversion import column_of
from driftgauge.sources.request import ReadRequest, folded
from driftgauge.sources.source import EVERYTHING, Span
from driftgauge.sources.sql import bounds, rewritten
from driftgauge.sources.values import Column

CONNECT_SECONDS = "10"
_DEFAULT_TIMEOUT = "60s"

Tables = Generator[pa.Table, None, None]


class Database:
    placeholder = "(:{})"
    session: Sequence[str] = ()
    """The statements that prepare a connection, in which `{zone}` is the schedule's."""
    takes_instants = False
    """Whether `:start` and `:end` are given with their offset, and not as wall times."""
    compares_instants = True
    """Whether a column of instants can be compared with a time that has an offset."""
    usable = EVERYTHING
    """A stamp outside this may stand for no time at all."""

    def __init__(self, reading: ReadRequest, query: str, url: URL) -> None:
        self.reading, self.query, self.url = reading, query, url
        self.dialect = url.get_backend_name()
        self.timeout = reading.source.timeout or _DEFAULT_TIMEOUT
        self.on_timeout: Callable[[], None] = lambda: None

    def bound(self, query: str, span: Span) -> TextClause:
        """Return `query` with the values of its bounds."""
        # SQLAlchemy takes any colon for a parameter, so only those of the bounds stay bare.
        marked = rewritten(query, self.placeholder.replace(":", "\0"), self.dialect)
        values = {k: self._bound_value(at) for k, at in bounds(query, span, self.dialect).items()}
        return text(marked.replace(":", "\\:").replace("\0", ":")).bindparams(**values)

    def select(self, columns: Sequence[Any], span: Span) -> Select[Any]:
        """Return a statement that takes `columns` from the query."""
        source = self.bound(self.query, span).columns().subquery("source")
        return select(*columns).select_from(source)

    def wall(self, moment: datetime) -> datetime:
        return moment.astimezone(self.reading.zone).replace(tzinfo=None)

    def tables(self, statement: Any, span: Span, at_once: int) -> Tables:
        """Yield at least one table, of about `at_once` rows. `span` gave the statement its bounds.

        Few drivers can time out a server that has gone silent, so a thread waits in their place.
        It also fetches the next rows while these are in use.
        """
        seconds = duration(self.timeout).total_seconds()
        wanted: SimpleQueue[bool] = SimpleQueue()
        answers: SimpleQueue[pa.Table | Exception | None] = SimpleQueue()

        def work() -> None:
            try:
                with closing(self._fetch(statement, span, at_once)) as tables:
                    for table in tables:
                        answers.put(table)
                        if not wanted.get():
                            break
            except Exception as error:  # noqa: BLE001 (drivers and their sign-ins raise any kind)
                answers.put(error)
            answers.put(None)

        Thread(target=work, daemon=True).start()
        try:
            while (answer := answers.get(timeout=seconds)) is not None:
                if isinstance(answer, DriftgaugeError):
                    raise answer
                if isinstance(answer, Exception):
                    raise self.reading.error(getattr(answer, "orig", None) or answer) from None
                wanted.put(True)
                yield answer
        except Empty:
            self.on_timeout()
            raise self.reading.error(
                f"the database timed out after {self.timeout}; check that it is up, or raise "
                "the source's timeout"
            ) from None
        finally:
            wanted.put(False)

    def _fetch(self, statement: Any, span: Span, at_once: int) -> Tables:
        with self._connect(span) as connection:
            yield from self._streamed(connection, statement, at_once)

    def _connect(self, span: Span) -> Connection:
        connection = create_engine(self.url, poolclass=NullPool).connect()
        for statement in self.session:
            connection.exec_driver_sql(statement.format(zone=self.reading.zone.key))
        return connection

    def _bound_value(self, moment: datetime) -> Any:
        return moment if self.takes_instants else self.wall(moment)

    def _streamed(self, connection: Connection, statement: Any, at_once: int) -> Tables:
        result = connection.execute(statement, execution_options={"yield_per": at_once})
        names = list(result.keys())
        tables = (self._table(names, rows) for rows in result.partitions(at_once))
        yield next(tables, pa.table([[]] * len(names), names))
        yield from tables

    def _table(self, names: list[str], rows: Sequence[Sequence[Any]]) -> pa.Table:
        arrays = []
        for name, values in zip(names, zip(*rows, strict=True), strict=True):
            if isinstance(next((value for value in values if value is not None), None), Decimal):
                digits = [None if value is None else f"{Decimal(value):f}" for value in values]
                arrays.append(self._decimals(name, pa.array(digits)))
            else:
                arrays.append(column_of(values))
        return pa.table(arrays, names)

    def _decimals(self, name: str, digits: Column) -> Column:
        """Return decimals as floats, or in an id or a code as text that keeps every digit."""
        if folded(name) in map(folded, self.reading.text):
            return pc.replace_substring_regex(digits, r"\.0*$|(\.\d*[1-9])0+$", r"\1")
        return digits.cast(pa.float64())


def documents(texts: Column) -> Column:
    """Return JSON texts as nested values."""
    return column_of([text and json.loads(text) for text in texts.to_pylist()])
