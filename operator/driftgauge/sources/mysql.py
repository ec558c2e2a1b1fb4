"""MySQL and MariaDB. A TIMESTAMP is an instant, but is sent and compared on the session's clock."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from driftgauge.sources.connection import Database, Tables, documents
from driftgauge.sources.kinds import INSTANT
from driftgauge.sources.source import DAY, Span
from driftgauge.sources.sql import bounds

_TIMESTAMP, _DATE, _DATETIME, _BIT, _JSON = 7, 10, 12, 16, 245
_READ_AS: dict[int, Callable[[Any], Any]] = {
    _TIMESTAMP: lambda c: sa.func.nullif(sa.cast(sa.func.unix_timestamp(c) * 10**6, sa.Integer), 0),
    # Arithmetic turns a zero date into null.
    **dict.fromkeys((_DATE, _DATETIME), lambda c: sa.func.adddate(c, 0)),
    _BIT: lambda c: sa.cast(c, sa.Integer),
}
"""By the protocol's code for a type."""
# By default the server drops a client that takes a minute over one batch, and it looks for zero
# dates by turning each TIMESTAMP that it copies into a wall time.
_SETTINGS = """net_write_timeout = 3600,
    sql_mode = replace(replace(@@sql_mode, 'NO_ZERO_IN_DATE', ''), 'NO_ZERO_DATE', '')"""
_NAMED_TIMESTAMP = sa.text(
    "select column_name from information_schema.columns "
    "where data_type = 'timestamp' and table_name in :words and column_name in :words"
)


class MySql(Database):
    session = ("set session transaction read only",)
    compares_instants = False
    usable = Span(start=2 * DAY)  # A zero date is taken to equal any time before 1970.

    def _connect(self, span: Span) -> sa.Connection:
        connection = super()._connect(span)
        zone = self._session_zone(connection, span)
        connection.info["has_rules"] = zone[0] not in "+-"
        connection.exec_driver_sql(f"set time_zone = '{zone}', {_SETTINGS}")
        return connection

    def _session_zone(self, connection: sa.Connection, span: Span) -> str:
        """Return the server's name for the schedule's zone, or else its offset at the bounds."""
        now, zone = datetime.now(UTC), self.reading.zone
        used = bounds(self.query, span, self.dialect).values()
        ends = [at for at in used if 0 < at.timestamp() < 2**31]  # The range of a TIMESTAMP.
        probes = [*ends, *(datetime(now.year, month, 1, tzinfo=UTC) for month in (1, 7))]
        for name in (zone.key, "SYSTEM") if zone.key != "UTC" else ():
            walls = (sa.func.convert_tz(at.replace(tzinfo=None), "+00:00", name) for at in probes)
            if list(connection.execute(sa.select(*walls)).one()) == [*map(self.wall, probes)]:
                return name
        offsets = [at.astimezone(zone).isoformat()[-6:] for at in ends or [now]]
        words: Any = sa.bindparam("words", re.findall(r"\w+", self.query), expanding=True)
        stamp = len(set(offsets)) > 1 and connection.scalar(_NAMED_TIMESTAMP.bindparams(words))
        if stamp:
            raise self.reading.error(
                f"the clocks change between :start and :end, and the server does not know {zone}, "
                f"so it would misplace the TIMESTAMP {stamp!r}; load its zones with "
                "mysql_tzinfo_to_sql"
            )
        return offsets[0]

    def _streamed(self, connection: sa.Connection, statement: Any, at_once: int) -> Tables:
        if not isinstance(statement, sa.Select):  # A KPI's number needs no conversion.
            yield from super()._streamed(connection, statement, at_once)
            return
        with connection.execute(statement.limit(0)) as described:
            kinds: dict[str, Any] = {name: kind for name, kind, *_ in described.cursor.description}
        columns = (_READ_AS.get(k, lambda c: c)(sa.column(n)).label(n) for n, k in kinds.items())
        typed = sa.select(*columns).select_from(statement.subquery("typed"))
        if _TIMESTAMP in kinds.values() and connection.info["has_rules"]:
            # Through a merged subquery a TIMESTAMP is a wall time, of which an hour may repeat.
            typed = typed.prefix_with("/*+ no_merge(typed) */")
        convert = {_TIMESTAMP: lambda micros: micros.cast(INSTANT), _JSON: documents}
        for table in super()._streamed(connection, typed, at_once):
            yield pa.table({n: convert.get(k, lambda c: c)(table[n]) for n, k in kinds.items()})
