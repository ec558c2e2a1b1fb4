"""Choose the reader for a database's URL, and what each database needs beyond SQLAlchemy."""

import re
from collections.abc import Sequence
from datetime import datetime
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from driftgauge.api.environment import expand
from driftgauge.errors import needs_extra
from driftgauge.sources.connection import CONNECT_SECONDS, Database
from driftgauge.sources.mysql import MySql
from driftgauge.sources.postgres import Postgres
from driftgauge.sources.request import ReadRequest
from driftgauge.sources.source import Span
from driftgauge.sources.sql import bounds, outline, rewritten


def open_database(reading: ReadRequest, query: str) -> Database:
    try:
        url = sa.make_url(re.sub("^postgres:", "postgresql:", expand(reading.source.uri)))
    except (sa.exc.ArgumentError, ValueError):
        raise reading.error("it is not a valid database URL") from None
    if "@" in (url.host or ""):
        raise reading.error("its password has an @; write it as %40, or use ${NAME}")
    dialect = url.get_backend_name()
    if ";" in outline(rewritten(query, ":{}", dialect), dialect):
        raise reading.error("its query must be one statement")
    if url.drivername in ("postgresql", "postgresql+psycopg"):
        return Postgres(reading, query, url)
    if dialect in ("postgresql", "mysql", "mariadb"):
        url = url.update_query_dict({"connect_timeout": CONNECT_SECONDS, **url.query})
    if url.drivername in ("mysql", "mariadb") and not find_spec("MySQLdb"):
        with needs_extra("mysql", "Reading MySQL"):
            import_module("pymysql")
        url = url.set(drivername=f"{dialect}+pymysql")
    try:
        url.get_dialect().import_dbapi()
    except (ImportError, sa.exc.NoSuchModuleError) as error:
        cause = f"its driver is missing ({error}); install it, or check the URL's scheme"
        raise reading.error(cause) from error
    return _READERS.get(dialect, Database)(reading, query, url)


class _Sqlite(Database):
    session = ("pragma query_only = on",)

    def _connect(self, span: Span) -> sa.Connection:
        file = None if "uri" in self.url.query else self.url.database
        if file and file != ":memory:" and not Path(file).exists():  # SQLite would create it.
            raise self.reading.error("it does not exist; check the URI")
        return super()._connect(span)

    def _bound_value(self, moment: datetime) -> str:
        return str(self.wall(moment))


class _OtherPostgresDriver(Database):
    session = ("set transaction read only", "set local time zone '{zone}'")
    takes_instants = True


class _Snowflake(Database):
    session = ("alter session set timezone = '{zone}'",)


class _BigQuery(Database):
    """Only text compares with both TIMESTAMP and DATETIME. It is read in the job's zone."""

    def bound(self, query: str, span: Span) -> sa.TextClause:
        bound = super().bound(query, span)
        names = bounds(query, span, self.dialect)
        # A bare date also compares with a DATE.
        walls = {k: str(self.wall(at)).removesuffix(" 00:00:00") for k, at in names.items()}
        return bound.bindparams(
            *(sa.bindparam(*pair, literal_execute=True) for pair in walls.items())
        )

    def _connect(self, span: Span) -> sa.Connection:
        from google.cloud.bigquery import ConnectionProperty, QueryJobConfig

        def execute(cursor: Any, statement: str, parameters: Any, _: Any) -> bool:
            zone = ConnectionProperty("time_zone", self.reading.zone.key)
            config = QueryJobConfig(connection_properties=[zone])
            cursor.execute(statement, parameters, job_config=config)
            return True

        connection = super()._connect(span)
        sa.event.listen(connection.engine, "do_execute", execute)
        return connection


class _SqlServer(Database):
    def select(self, columns: Sequence[Any], span: Span) -> sa.Select[Any]:
        """A subquery may have no WITH, and no ORDER BY without TOP or OFFSET."""
        query = rewritten(self.query, ":{}", self.dialect)
        top = outline(query, self.dialect)
        if re.search(r"\border\s+by\b", top) and not re.search(r"\b(top|offset)\b", top):
            query += "offset 0 rows"
        tables = re.match(r"\s*with\b(.*?)\bselect\b", top, re.DOTALL)
        body = self.bound(query[tables.end(1) if tables else 0 :], span)
        statement = sa.select(*columns).select_from(body.columns().subquery("source"))
        if not tables:
            return statement
        # SQLAlchemy writes WITH only for a table of its own, which the query's then follow.
        own = sa.select(sa.literal_column("1").label("one")).cte("driftgauge_unused")
        others = self.bound("," + query[tables.start(1) : tables.end(1)], span)
        return statement.add_cte(own.suffix_with(others))


_READERS: dict[str, type[Database]] = {
    "sqlite": _Sqlite,
    "postgresql": _OtherPostgresDriver,
    "snowflake": _Snowflake,
    "bigquery": _BigQuery,
    "mssql": _SqlServer,
    "mysql": MySql,
    "mariadb": MySql,
}
