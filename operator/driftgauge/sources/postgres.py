"""PostgreSQL through its ADBC driver, which turns a binary COPY into Arrow with no Python rows."""

from contextlib import suppress
from threading import Thread
from typing import Any
from urllib.parse import quote, urlencode

import pyarrow as pa
from sqlalchemy.dialects.postgresql.psycopg import dialect

from driftgauge.errors import first_line, needs_extra
from driftgauge.sources.connection import CONNECT_SECONDS, Database, Tables, documents
from driftgauge.sources.source import Span
from driftgauge.sources.sql import quoted

_FINITE = "case when isfinite({0}) then {0} end"
_READ_AS = {
    **dict.fromkeys(("timestamptz", "timestamp", "date"), _FINITE),
    **dict.fromkeys(("numeric", "json", "jsonb"), "{0}"),
    **dict.fromkeys(("uuid", "record"), "{0}::text"),
    "bpchar": "{0}::text",  # This drops the spaces that fill a char(n).
    # As in a file, a year is twelve months of 30 days. PostgreSQL's own has 365.25.
    "interval": "(extract(epoch from {0}) - extract(year from {0}) * 5.25 * 86400)::float8",
    "money": "{0}::numeric",
    "_numeric": "{0}::float8[]",
}
"""By the name of a type. Others that the driver would leave as bytes are read as text."""
# A statement's timeout would cover the whole COPY, so the source's timeout cancels it instead.
_SETTINGS = """select set_config('transaction_read_only', 'on', true),
    set_config('statement_timeout', '0', true), set_config('TimeZone', $1, true)"""
_BATCH_BYTES = 2**23


class Postgres(Database):
    placeholder = "(cast(:{} as timestamptz))"
    takes_instants = True

    def _fetch(self, statement: Any, span: Span, at_once: int) -> Tables:
        with needs_extra("postgres", "Reading PostgreSQL"):
            from adbc_driver_postgresql import StatementOptions, dbapi

        syntax: Any = dialect(paramstyle="named")  # type: ignore[no-untyped-call]
        settings = {"connect_timeout": CONNECT_SECONDS} | syntax.create_connect_args(self.url)[1]
        # COPY takes no parameters. The only values are times and numbers of our own.
        sql = str(statement.compile(dialect=syntax, compile_kwargs={"literal_binds": True}))
        options = {StatementOptions.BATCH_SIZE_HINT_BYTES.value: _BATCH_BYTES}
        try:
            with (
                dbapi.connect(f"postgresql://?{urlencode(settings, quote_via=quote)}") as session,
                session.cursor(adbc_stmt_kwargs=options) as cursor,
            ):
                self.on_timeout = lambda: _cancel(session)
                session.execute(_SETTINGS, [self.reading.zone.key]).close()
                cursor.execute(_readable(sql, cursor.adbc_execute_schema(sql)))
                reader = cursor.fetch_record_batch()
                yield self._plain(pa.table(next(reader, reader.schema.empty_table())))
                yield from (self._plain(pa.table(batch)) for batch in reader)
        except (dbapi.Error, OSError) as error:
            cause = first_line(error).rpartition("ERROR:  ")[2].rpartition("[libpq] ")[2]
            raise self.reading.error(cause) from None

    def _plain(self, table: pa.Table) -> pa.Table:
        columns = []
        for field, column in zip(table.schema, table.columns, strict=True):
            if isinstance(field.type, pa.JsonType):
                column = documents(column)
            elif isinstance(field.type, pa.OpaqueType):
                column = self._decimals(field.name, column.cast(pa.string()))
            columns.append(column)
        return pa.table(columns, table.column_names)


def _readable(sql: str, schema: pa.Schema) -> str:
    """Nest `sql` in a statement that gives each of its columns a type that Arrow has."""
    places, columns = [f"c{index}" for index in range(len(schema))], []
    for place, field in zip(places, schema, strict=True):
        is_unknown = "extension" in str(field.type) or pa.types.is_struct(field.type)
        kind = field.metadata[b"POSTGRESQL:type"].decode()
        form = _READ_AS.get(kind, "{0}::text" if is_unknown else "{0}")
        columns.append(f"{form.format(place)} as {quoted(field.name)}")
    return f"select {', '.join(columns)} from ({sql}) typed ({', '.join(places)})"


def _cancel(session: Any) -> None:
    """Stop the server's work. One that has gone silent does not answer this either."""

    def ask() -> None:
        with suppress(Exception):
            session.adbc_cancel()

    thread = Thread(target=ask, daemon=True)
    thread.start()
    thread.join(1)
